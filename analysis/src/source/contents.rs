//! From the bytes of a file to its text, or to the reason why it has none.

use std::{fmt, io};

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// Why a file gives no program. It displays as a phrase to follow "cannot read FILE: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// There is no such file.
    Missing,
    /// It is a directory.
    Directory,
    /// It is a pipe or a device.
    NotRegular,
    /// It has more than [`MAX_FILE_BYTES`].
    TooLarge,
    /// It holds NUL bytes.
    Binary,
    /// Neither a `#lang` line nor its extension tells its dialect.
    UnknownDialect,
    /// Any other reason, in words.
    Other(String),
}

/// Bytes as text, without any byte order mark. Undecodable bytes become U+FFFD, which is
/// harmless in a comment and a syntax error anywhere else.
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xFFFD, unit));
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    refusal(&text).map_or(Ok(text), Err)
}

/// Why a text is not worth parsing, if it is not.
pub(super) fn refusal(text: &str) -> Option<ReadError> {
    if text.len() > MAX_FILE_BYTES {
        Some(ReadError::TooLarge)
    } else {
        text.contains('\0').then_some(ReadError::Binary)
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            kind => Self::Other(kind.to_string()),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Missing => "there is no such file",
            Self::Directory => "it is a directory",
            Self::NotRegular => "it is a pipe or a device, not a regular file",
            Self::TooLarge => {
                return write!(formatter, "it is larger than {} MB", MAX_FILE_BYTES >> 20);
            }
            Self::Binary => "it holds NUL bytes, so it is binary or not saved as UTF-8",
            Self::UnknownDialect => {
                "its name does not tell its dialect; pass --dialect probalog or --dialect problog"
            }
            Self::Other(reason) => reason,
        })
    }
}

impl std::error::Error for ReadError {}

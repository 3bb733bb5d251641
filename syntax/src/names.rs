//! From the spelling of a name or a string to what it stands for, and back.

use std::borrow::Cow;

/// The name that an atom's token stands for. Escapes stay as written, as in ProbLog.
#[inline]
pub fn atom_name(token: &str) -> Cow<'_, str> {
    match token.as_bytes() {
        [b'\'', .., b'\''] => string_text(token),
        _ => Cow::Borrowed(token),
    }
}

/// The text that a string's token stands for. Escapes stay as written.
#[inline]
pub fn string_text(token: &str) -> Cow<'_, str> {
    with_plain_line_ends(&token[1..token.len() - 1])
}

/// How ProbLog spells an atom: in quotes unless it is a lowercase word.
pub fn atom_spelling(name: &str) -> Cow<'_, str> {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase())
        && name.chars().all(continues_word);
    if is_word { Cow::Borrowed(name) } else { Cow::Owned(format!("'{name}'")) }
}

pub(crate) fn continues_word(character: char) -> bool {
    let is_combining_accent = ('\u{300}'..='\u{36f}').contains(&character);
    character.is_alphanumeric() || character == '_' || is_combining_accent
}

/// Quoted text means the same however the file's lines end.
#[inline]
fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    let has_return = text.bytes().fold(false, |found, byte| found | (byte == b'\r'));
    if has_return { text.replace("\r\n", "\n").into() } else { text.into() }
}

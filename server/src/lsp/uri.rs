//! Between URIs and the paths that documents are known by.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

/// What some editors leave raw although a URI's path may not hold it.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// The same path for every spelling of a URI. What is not a file is known by its whole URI.
pub(super) fn path(uri: &Uri) -> PathBuf {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    match uri.to_file_path().filter(|_| is_file) {
        Some(path) => with_uppercase_drive(&path),
        None => percent_decode_str(uri.as_str()).decode_utf8_lossy().into_owned().into(),
    }
}

/// Encodes what is illegal in any `uri` of a message, which would otherwise be dropped.
pub(super) fn mend_all(message: &mut Value) {
    match message {
        Value::Array(items) => items.iter_mut().for_each(mend_all),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Value::String(uri) if name == "uri" || name == "rootUri" => mend(uri),
                    _ => mend_all(value),
                }
            }
        }
        _ => {}
    }
}

fn mend(uri: &mut String) {
    if uri.parse::<Uri>().is_ok() {
        return;
    }
    let encoded = utf8_percent_encode(uri, FORBIDDEN).to_string();
    let mut pieces = encoded.split('%');
    *uri = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        uri.extend([if is_escape { "%" } else { "%25" }, piece]);
    }
}

/// VS Code writes `c%3A` where other editors write `C:`.
fn with_uppercase_drive(path: &Path) -> PathBuf {
    let mut text = path.to_string_lossy().into_owned();
    let start = usize::from(text.starts_with('/'));
    if let [b'a'..=b'z', b':', b'/' | b'\\', ..] = text.as_bytes()[start..] {
        text[start..=start].make_ascii_uppercase();
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of(uri: &str) -> PathBuf {
        let mut uri = uri.to_owned();
        mend(&mut uri);
        path(&uri.parse().unwrap())
    }

    #[test]
    fn spellings_of_one_file_agree() {
        assert_eq!(path_of("file:///a/%c3%a9.pl"), path_of("file:///a/é.pl"));
        assert_eq!(path_of("file:///a/[x] 5%.pl"), path_of("file:///a/%5Bx%5D%205%25.pl"));
        assert_eq!(path_of("file:///c%3A/m.pl"), path_of("file:///C:/m.pl"));
    }

    #[test]
    fn another_scheme_is_not_the_file() {
        assert_ne!(path_of("git:/a/m.pl?ref"), path_of("file:///a/m.pl"));
    }
}

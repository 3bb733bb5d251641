//! Between URIs and the paths that documents are known by.

use std::path::PathBuf;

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

/// A cell is taken for a file beside its notebook, so that its model can load the others there.
const CELL_SCHEME: &str = "vscode-notebook-cell";

/// The same for every spelling of a URI, and different for different URIs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key([Vec<u8>; 5]);

impl Key {
    pub(super) fn of(uri: &Uri) -> Self {
        let decoded = |part: Option<&str>| percent_decode_str(part.unwrap_or_default()).collect();
        let host = uri.authority().map(|it| it.as_str()).filter(|&host| host != "localhost");
        let mut path: Vec<u8> = decoded(Some(uri.path().as_str()));
        if let Some(letter) = drive_letter(&path) {
            path[letter].make_ascii_uppercase();
        }
        Self([
            uri.scheme().as_str().to_ascii_lowercase().into(),
            decoded(host),
            path,
            decoded(uri.query().map(|it| it.as_str())),
            decoded(uri.fragment().map(|it| it.as_str())),
        ])
    }
}

/// The file that a URI names. Anything else, such as the old side of a diff, gets a relative
/// path that starts with its scheme, so that it stands in for no file.
pub(super) fn path(uri: &Uri) -> PathBuf {
    let scheme = uri.scheme().as_str();
    if scheme == CELL_SCHEME
        && let Ok(cell) = format!("file://{}%20cell", uri.path()).parse()
    {
        return path(&cell);
    }
    let is_file = scheme.eq_ignore_ascii_case("file") && !uri.has_query() && !uri.has_fragment();
    let Some(path) = uri.to_file_path().filter(|_| is_file) else {
        let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
        return format!("{scheme}:{path}").into();
    };
    let mut path = path.to_string_lossy().into_owned();
    if let Some(letter) = drive_letter(path.as_bytes()) {
        path[letter..=letter].make_ascii_uppercase();
    }
    path.into()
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

/// Where a path has a drive letter in lower case. VS Code writes `c%3A` where others write `C:`.
fn drive_letter(path: &[u8]) -> Option<usize> {
    let start = usize::from(path.starts_with(b"/"));
    matches!(path[start..], [b'a'..=b'z', b':', b'/' | b'\\', ..]).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of(uri: &str) -> (Key, PathBuf) {
        let mut uri = uri.to_owned();
        mend(&mut uri);
        let uri = uri.parse().unwrap();
        (Key::of(&uri), path(&uri))
    }

    #[test]
    fn spellings_of_one_file_agree() {
        assert_eq!(path_of("file:///a/%c3%a9.pl"), path_of("file:///a/é.pl"));
        assert_eq!(path_of("file:///a/[x] 5%.pl"), path_of("file:///a/%5Bx%5D%205%25.pl"));
        assert_eq!(path_of("file:///c%3A/m.pl"), path_of("file:///C:/m.pl"));
    }

    #[test]
    fn another_scheme_is_not_the_file() {
        assert_ne!(path_of("git:/a/m.pl?ref").1, path_of("file:///a/m.pl").1);
    }
}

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

/// A cell is taken for a file beside its notebook, so that its model can load the others there.
const CELL_SCHEME: &str = "vscode-notebook-cell";

/// What would mean something else in the URI of a file.
const RESERVED: &AsciiSet = &FORBIDDEN.add(b'%').add(b'?').add(b'#').add(b'@');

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
    path_on(cfg!(windows), uri).into()
}

/// The URI of a file that is not open.
pub(super) fn of_path(path: &Path) -> Option<Uri> {
    uri_on(cfg!(windows), std::path::absolute(path).ok()?.to_str()?).parse().ok()
}

/// The protocol library would take the host of `file://server/share` for a drive.
fn path_on(is_windows: bool, uri: &Uri) -> String {
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let (scheme, mut path) = (uri.scheme().as_str(), decoded(uri.path().as_str()));
    if scheme == CELL_SCHEME
        && let Ok(cell) = format!("file://{}%20cell", uri.path()).parse()
    {
        return path_on(is_windows, &cell);
    }
    let host = uri.authority().map(|it| decoded(it.as_str())).filter(|it| it != "localhost");
    let drive = drive_letter(path.as_bytes()).filter(|_| is_windows);
    // VS Code calls a file `untitled:/dir/new.pl` until it is first saved there.
    let is_file = ["file", "untitled"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
    let is_absolute = path.starts_with('/') || drive.is_some();
    if !is_file || !is_absolute || uri.has_query() || uri.has_fragment() {
        return format!("{scheme}:{path}");
    }
    if let Some(letter) = drive_letter(path.as_bytes()) {
        path[letter..=letter].make_ascii_uppercase();
    }
    match (is_windows, drive, host.filter(|it| !it.is_empty())) {
        (false, ..) => path,
        (true, _, Some(host)) => format!("//{host}{path}").replace('/', "\\"),
        (true, drive, None) => path[drive.unwrap_or(0)..].replace('/', "\\"),
    }
}

fn uri_on(is_windows: bool, absolute: &str) -> String {
    let encoded = |path: &str| utf8_percent_encode(path, RESERVED).to_string();
    if !is_windows {
        return format!("file://{}", encoded(absolute));
    }
    let path = absolute.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    match path.strip_prefix("//") {
        Some(host_and_path) => format!("file://{}", encoded(host_and_path)),
        None => format!("file:///{}", encoded(&path)),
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

/// Where a path has a drive letter. VS Code writes `c%3A` where others write `C:`.
fn drive_letter(path: &[u8]) -> Option<usize> {
    let start = usize::from(path.starts_with(b"/"));
    matches!(path[start..], [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]).then_some(start)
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
    fn windows_has_drives_shares_and_wsl() {
        for (uri, path) in [
            ("file:///C:/a%20b/m%23.pl", r"C:\a b\m#.pl"),
            ("file://server/share/m.pl", r"\\server\share\m.pl"),
            ("file://wsl$/Debian/m.pl", r"\\wsl$\Debian\m.pl"),
            ("file://wsl.localhost/Debian/m.pl", r"\\wsl.localhost\Debian\m.pl"),
        ] {
            assert_eq!(path_on(true, &uri.parse().unwrap()), path);
            assert_eq!(uri_on(true, path), uri);
        }
        let read = |uri: &str| path_on(true, &uri.parse().unwrap());
        assert_eq!(read("file://wsl%24/Debian/m.pl"), r"\\wsl$\Debian\m.pl");
        assert_eq!(read("file:////server/share/m.pl"), r"\\server\share\m.pl");
        assert_eq!(read("untitled:c%3A%5Cdir%5Cnew.pl"), r"C:\dir\new.pl");
        assert_eq!(uri_on(true, r"\\?\C:\m.pl"), "file:///C:/m.pl");
        assert_eq!(uri_on(true, r"\\?\UNC\server\share\m.pl"), "file://server/share/m.pl");
    }

    #[test]
    fn another_scheme_is_not_the_file() {
        assert_ne!(path_of("git:/a/m.pl?ref").1, path_of("file:///a/m.pl").1);
    }
}

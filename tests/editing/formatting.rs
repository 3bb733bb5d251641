//! The formatter's two front ends. Its layout is tested beside it, in the syntax crate.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::fixture::problog;
use crate::support::command::{BINARY, Folder};

fn options() -> Value {
    json!({"options": {"tabSize": 2, "insertSpaces": true}})
}

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path(name)).unwrap()
}

#[test]
fn the_editor_gets_edits_to_white_space_only() {
    let mut fixture = problog("p('é😀',b):-q. \r\nfine.\r\n");
    let edits = fixture.ask("formatting", options());
    assert_eq!(fixture.marked(&edits), "p('é😀',«»b)«»:-«»q.« »\r\nfine.\r\n");
    assert_eq!(fixture.editor.applied("m.pl", &edits), "p('é😀', b) :- q.\r\nfine.\r\n");
}

#[test]
fn a_range_is_formatted_alone() {
    let (mut fixture, mut params) = (problog("a:-b.\nc:-d.\n"), options());
    params["range"] = fixture.editor.range("m.pl", 6..11);
    let edits = fixture.ask("rangeFormatting", params);
    assert_eq!(fixture.editor.applied("m.pl", &edits), "a:-b.\nc :- d.\n");
}

#[test]
fn fmt_rewrites_a_folder_and_check_only_reports() {
    let folder = Folder::with(&[
        ("a.pl", "\u{feff}0.5::a:-b.\r\n"),
        ("sub/b.probalog", "?B( )."),
        ("c.pl", "c.\n"),
    ]);
    let checked = folder.problens(&["fmt", "--check", "."]);
    let listed = "./a.pl\n./sub/b.probalog\n".replace('/', std::path::MAIN_SEPARATOR_STR);
    assert_eq!((checked.status, checked.stdout), (1, listed));
    assert_eq!(read(&folder, "sub/b.probalog"), b"?B( ).");

    assert_eq!(folder.problens(&["fmt", "."]).status, 0);
    assert_eq!(read(&folder, "a.pl"), "\u{feff}0.5::a :- b.\r\n".as_bytes());
    assert_eq!(read(&folder, "sub/b.probalog"), b"? B().\n");
    assert_eq!(folder.problens(&["fmt", "--check", "."]).status, 0);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn fmt_refuses_a_file_that_it_cannot_decode_and_goes_on() {
    let folder = Folder::with(&[("fine.pl", "a:-b.")]);
    folder.write("latin.pl", b"a:-b. % caf\xe9\n");
    folder.write("wide.pl", b"\xff\xfea\0:\0-\0b\0.\0");
    let output = folder.problens(&["fmt", "latin.pl", "wide.pl", "missing.pl", "fine.pl"]);
    assert_eq!((output.status, output.stderr.matches("not valid UTF-8").count()), (2, 2));
    assert_eq!(read(&folder, "latin.pl"), b"a:-b. % caf\xe9\n");
    assert_eq!(read(&folder, "fine.pl"), b"a :- b.\n");
}

#[test]
fn fmt_filters_standard_input() {
    let mut command = Command::new(BINARY);
    command.args(["fmt", "--dialect", "problog", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    process.stdin.take().unwrap().write_all(b"a:-b.").unwrap();
    assert_eq!(process.wait_with_output().unwrap().stdout, b"a :- b.\n");
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real/a.pl", "a:-b."), ("locked.pl", "a:-b.")]);
    let set_mode =
        |name, mode| fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode));
    set_mode("real/a.pl", 0o654).and(set_mode("locked.pl", 0o444)).unwrap();
    symlink("real/a.pl", folder.path("link.pl")).unwrap();

    assert_eq!(folder.problens(&["fmt", "link.pl"]).status, 0);
    assert!(folder.path("link.pl").is_symlink());
    assert_eq!(read(&folder, "real/a.pl"), b"a :- b.\n");
    assert_eq!(folder.path("real/a.pl").metadata().unwrap().permissions().mode() & 0o777, 0o654);

    assert_eq!(folder.problens(&["fmt", "locked.pl"]).status, 2);
    assert_eq!(read(&folder, "locked.pl"), b"a:-b.");
}

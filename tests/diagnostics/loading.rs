//! Files: how they are saved, and how they load one another.

use crate::support::command::{Folder, Output, run};

fn run_main(folder: &Folder) -> Output {
    folder.problens(&["run", "--json", "main.pl"])
}

#[track_caller]
fn assert_refused(output: &Output, code: &str, words: &str) {
    assert_eq!((output.status, output.codes()), (1, vec![code.to_owned()]), "{}", output.stdout);
    assert!(output.stdout.contains(words), "{}", output.stdout);
    output.assert_answers(&[]);
}

#[test]
fn each_file_loads_once_relative_to_the_one_that_names_it() {
    let folder = Folder::with(&[
        ("main.pl", ":- consult('parts/a'), use_module(parts/b).\n0.5::c.\nquery(b). query(c)."),
        ("parts/a.pl", ":- [b, '../parts/b.pl', '../main']."),
        ("parts/b.pl", ":- consult(a).\n0.5::b."),
    ]);
    run_main(&folder).assert_answers(&[("b", 0.5), ("c", 0.5)]);
}

#[test]
fn consulted_clauses_stand_where_the_directive_does() {
    let main = "n(1).\n:- consult(more).\nn(3).\nok :- findall(X, n(X), [1, 2, 3]).\nquery(ok).";
    run_main(&Folder::with(&[("main.pl", main), ("more.pl", "n(2).")]))
        .assert_answers(&[("ok", 1.0)]);
}

#[test]
fn a_library_predicate_can_be_imported_under_another_name() {
    let text =
        ":- use_module(library(lists), [member/2 as in]).\nmember(x, y).\nquery(in(_, [1])).";
    run("main.pl", text).assert_answers(&[("in(1,[1])", 1.0)]);
}

#[test]
fn a_name_that_a_module_exports_and_another_file_defines_is_refused() {
    let main = ":- use_module(dice).\n0.5::helper.\n0.1::own.\nquery(roll). query(own).";
    let module = ":- module(dice, [roll/0, helper/0]).\nroll :- helper.\nhelper.";
    let output = run_main(&Folder::with(&[("main.pl", main), ("dice.pl", module)]));
    assert_eq!(output.codes(), ["unsupported@2"]);
    output.assert_answers(&[("own", 0.1)]);
}

#[test]
fn a_quote_in_a_cell_matches_an_escaped_one() {
    let main = ":- csv_load('t.csv', name).\nok :- name('O\\'Neil').\nquery(ok).";
    let folder = Folder::with(&[("main.pl", main), ("t.csv", "name\nO'Neil\n")]);
    run_main(&folder).assert_answers(&[("ok", 1.0)]);
}

#[test]
fn what_is_not_a_text_file_is_refused() {
    let folder = Folder::with(&[("folder/a.pl", ""), ("binary.pl", "a.\0")]);
    let mut cases = vec![("none", "no such file"), ("folder", "directory"), ("binary", "NUL")];
    if cfg!(unix) {
        let made = std::process::Command::new("mkfifo").arg(folder.path("pipe.pl")).status();
        assert!(made.unwrap().success());
        cases.push(("pipe", "a pipe or a device"));
    }
    let large = std::fs::File::create(folder.path("large.pl")).unwrap();
    large.set_len(problens_analysis::MAX_FILE_BYTES as u64 + 1).unwrap();
    cases.push(("large", "larger than"));
    for (name, reason) in cases {
        folder.write("main.pl", format!("0.5::a. query(a).\n:- consult({name}).\n"));
        assert_refused(&run_main(&folder), "unreadable-file@2", reason);
    }
}

#[test]
fn a_python_module_withholds_only_what_it_might_define() {
    let output = run("main.pl", ":- use_module('x.py').\n0.5::a.\nb :- f(1).\nquery(a). query(b).");
    assert_eq!((output.status, output.codes()), (1, vec!["unsupported@1".to_owned()]));
    output.assert_answers(&[("a", 0.5)]);
}

#[test]
fn a_program_means_the_same_however_it_is_saved() {
    let text = "% café\n0.5::a('é').\nquery(a(_)).";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_comment = [b"% caf\xe9\n", text.as_bytes()].concat();
    let (bom, crlf, cr) =
        (format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r"));
    let folder = Folder::with(&[]);
    for bytes in [bom.into_bytes(), crlf.into_bytes(), cr.into_bytes(), utf16, latin_comment] {
        folder.write("main.pl", bytes);
        run_main(&folder).assert_answers(&[("a(é)", 0.5)]);
    }
    folder.write("main.pl", b"0.5::a('\xe9').\nquery(a(_)).");
    assert_refused(&run_main(&folder), "syntax-error@1", "UTF-8");
}

#[test]
fn a_foreign_source_is_an_error_only_if_an_answer_needs_it() {
    let text = ":- use_module(library(clpfd)).\n0.5::a.\nb :- label(1).\nquery(a).";
    let output = run("main.pl", text);
    assert_eq!((output.status, output.codes()), (0, vec!["unsupported@1".to_owned()]));
    output.assert_answers(&[("a", 0.5)]);
    assert_refused(&run("main.pl", &format!("{text}\n:- set_up.")), "unsupported@1", "clpfd");
}

#[test]
fn a_program_that_calls_do_keeps_its_meaning() {
    let output = run("main.pl", "0.5::do(go, 0).\nmoves :- do(go, _).\nquery(moves).");
    assert_eq!(output.codes(), [""; 0]);
    output.assert_answers(&[("moves", 0.5)]);
}

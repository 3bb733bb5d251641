//! A program follows the files that it loads, in buffers and on disk.

use serde_json::json;

use crate::support::editor::{Editor, labels};

const MAIN: &str = ":- consult(lib).\nquery(a).\n";

#[test]
fn a_buffer_stands_in_for_its_file_until_it_is_closed() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("lib.pl", "0.5::a.\n")]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);

    editor.open("lib.pl", "0.5::a.\n");
    editor.replace("lib.pl", "0.5", "0.25");
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").next().is_some());
    assert_eq!(editor.hints("m.pl"), ["2: = 0.25"]);

    editor.close("lib.pl");
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);
}

#[test]
fn a_network_is_followed_from_its_buffer() {
    let network = "variable a { type discrete [2] { y, n }; }\nprobability (a) { table 0.5, 0.5; }";
    let main = ":- consult('n.bif').\nquery(a(y)).\n";
    let mut editor = Editor::among(&[("m.pl", main), ("n.bif", network)]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);

    editor.open("n.bif", network);
    editor.replace("n.bif", "0.5,", "0.25,");
    assert_eq!(editor.codes("n.bif"), ["unreadable-file@2"]);
    assert_eq!(editor.codes("m.pl"), ["unreadable-file@1"]);
    editor.replace("n.bif", "0.5;", "0.75;");
    assert_eq!(editor.codes("n.bif"), [""; 0]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.25"]);
}

#[test]
fn a_mistake_is_published_for_the_file_that_has_it_once() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("lib.pl", "0.5::a.\n1.5::a.\n")]);
    assert_eq!(editor.codes("lib.pl"), ["invalid-probability@2"]);
    assert_eq!(editor.codes("m.pl"), [""; 0]);

    editor.open("other.pl", MAIN);
    assert_eq!(editor.codes("lib.pl"), ["invalid-probability@2"]);
    editor.close("other.pl");
    assert_eq!(editor.codes("lib.pl"), ["invalid-probability@2"]);
    editor.replace("m.pl", ":- consult(lib).", "a.");
    assert_eq!(editor.codes("lib.pl"), [""; 0]);
}

#[test]
fn a_consulted_file_is_judged_as_part_of_its_program() {
    let library = "0.5::spare.\na :- base.\n";
    let main = ":- consult(lib).\nbase :- spare.\nquery(a).\n";
    let mut editor = Editor::among(&[("lib.pl", library)]);
    assert!(editor.codes("lib.pl").contains(&"undefined-predicate@2".to_owned()));
    editor.open("m.pl", main);
    assert_eq!(editor.codes("lib.pl"), [""; 0]);
    editor.replace("m.pl", "base :-", "other :-");
    assert_eq!(editor.codes("lib.pl"), ["undefined-predicate@2"]);
}

#[test]
fn a_file_that_changed_while_nothing_read_it_is_read_again() {
    let mut editor = Editor::among(&[("m.pl", MAIN), ("lib.pl", "0.5::a.\n")]);
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);
    editor.close("m.pl");
    editor.settle();
    editor.folder.write("lib.pl", "0.25::a.\n");
    editor.open("m.pl", MAIN);
    let first = editor.request("textDocument/inlayHint", editor.throughout("m.pl"));
    assert_eq!(labels(&first), ["2: = 0.25"]);
}

#[test]
fn a_change_on_disk_is_seen_when_the_editor_reports_it() {
    let main = ":- csv_load('t.csv', row).\nP::a :- row(P).\nquery(a).\n";
    let mut editor = Editor::among(&[("m.pl", main), ("t.csv", "p\n0.5\n")]);
    assert_eq!(editor.hints("m.pl"), ["3: = 0.5"]);
    assert_eq!(editor.params_of("client/registerCapability").count(), 1);

    editor.folder.write("t.csv", "p\n0.25\n");
    let changes = json!([{"uri": editor.uri("t.csv"), "type": 2}]);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(editor.hints("m.pl"), ["3: = 0.25"]);

    editor.open_as("t.csv", "csv", "p\n0.125\n");
    assert_eq!((editor.hints("m.pl"), editor.codes("t.csv")), (vec!["3: = 0.125".into()], vec![]));
}

#[test]
fn a_file_that_appears_is_seen_though_nobody_reports_it() {
    let mut editor = Editor::on("m.pl", MAIN);
    assert_eq!(editor.codes("m.pl"), ["unreadable-file@1"]);
    editor.folder.write("lib.pl", "0.5::a.\n");
    editor.wait_until(|it| it.published("m.pl").last().unwrap()["diagnostics"] == json!([]));
    assert_eq!(editor.hints("m.pl"), ["2: = 0.5"]);
}

#[test]
fn loaded_files_are_listed_and_followed_whatever_their_language() {
    let main = ":- consult('rules.txt').\n:- csv_load('t.dat', row).\nquery(a).\n";
    let (rules, table) = ("P::a :- row(_, P).\n", "name\tp\nx\t0.5\n");
    let mut editor = Editor::among(&[("m.pl", main), ("rules.txt", rules), ("t.dat", table)]);
    editor.open_as("rules.txt", "plaintext", rules);
    editor.open_as("t.dat", "plaintext", table);
    assert_eq!(editor.hints("m.pl"), ["3: = 0.5"]);

    editor.replace("t.dat", "0.5", "0.25");
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").next().is_some());
    assert_eq!(editor.hints("m.pl"), ["3: = 0.25"]);
    editor.replace("rules.txt", "P).", "Q), P is Q / 2.");
    assert_eq!(editor.hints("m.pl"), ["3: = 0.125"]);
    assert_eq!(editor.params_of("window/showMessage").count(), 0);

    editor.close("m.pl");
    editor.settle();
    let loaded = json!({"programs": [editor.uri("rules.txt")], "tables": [editor.uri("t.dat")]});
    let lists: Vec<_> = editor.params_of("problens/loadedFiles").collect();
    assert_eq!(lists, [&loaded, &json!({"programs": [], "tables": []})]);
}

#[test]
fn a_table_that_changes_on_disk_refreshes_the_hints() {
    let main = ":- csv_load('t.tsv', row).\nP::a :- row(_, P).\nquery(a).\n";
    let mut editor = Editor::among(&[("m.pl", main), ("t.tsv", "name\tp\nx\t0.5\n")]);
    assert_eq!(editor.hints("m.pl"), ["3: = 0.5"]);
    editor.folder.write("t.tsv", "name\tp\nx\t0.25\n");
    editor.wait_until(|it| it.params_of("workspace/inlayHint/refresh").next().is_some());
    assert_eq!(editor.hints("m.pl"), ["3: = 0.25"]);
}

#[test]
fn an_edit_to_a_library_reaches_each_of_many_programs() {
    let mut editor = Editor::among(&[("lib.pl", "0.5::a.\n")]);
    let names: Vec<_> = (0..200).map(|number| format!("{number}.pl")).collect();
    names.iter().for_each(|name| editor.open(name, MAIN));
    editor.replace("lib.pl", "0.5::a.", "0.25::a. 2::b.");
    assert_eq!(editor.codes("lib.pl").iter().filter(|it| it.starts_with("invalid")).count(), 1);
    editor.replace("lib.pl", " 2::b.", "");
    assert_eq!(editor.codes("lib.pl"), [""; 0]);
    names.iter().for_each(|name| assert_eq!(editor.hints(name), ["2: = 0.25"]));
}

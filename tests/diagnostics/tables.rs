//! CSV tables, as people and spreadsheets write them.

use crate::support::command::{Folder, Output};

const READER: &str = ":- use_module(library(db)).\n:- csv_load('t.csv', row).
P::hit(Name, N) :- row(Name, N, P).\nquery(hit(_, _)).";

fn run(program: &str, table: &str) -> Output {
    Folder::with(&[("main.pl", program), ("t.csv", table)]).problens(&["run", "--json", "main.pl"])
}

#[test]
fn a_table_means_the_same_however_it_is_saved() {
    for table in [
        "name,n,p\nann,1,0.5\nbob,2,0.25\n",
        "\u{feff}\"name\",\"n\",\"p\"\r\n\"ann\" ,1, 0.5\r\n\r\nbob,2,.25\r\n,,",
        ",,\nname,n,p\nann,1,0.5\nbob,2,0.25\n",
        "name;n;p\nann;1;0,5\nbob;2;0,25\n",
        "\"name\";\"n\";\"p\"\n\"ann\";\"1\";\"0,5\"\n\"bob\";\"2\";\"0,25\"\n",
        "name;n;p;\nann;1;0.5;\nbob;2;0.25;\n",
        "name\tn\tp\nann\t1\t0.5\nbob\t2\t2.5e-1\n",
        "sep=;\r\nname;n;p\r\nann;1;0,5\r\nbob;2;0,25\r\n",
        "sep=|\nname|n|p\nann|1|0.5\nbob|2|0.25\n",
        "name,n,p\nann,1,50%\nbob,2,25.0 %\n",
        "name;n;p, in %\nann;1;50,0%\nbob;2;25%\n",
        "name (x;y;z;w),n,p\nann,1,0.5\nbob,2,0.25\n",
        "name,2023,2024\nann,1,0.5\nbob,2,0.25\n",
        "ann,bob,p\nann,1,0.5\nbob,2,0.25\n",
    ] {
        run(READER, table).assert_answers(&[("hit(ann,1)", 0.5), ("hit(bob,2)", 0.25)]);
    }
}

#[test]
fn a_percentage_is_the_decimal_that_it_means() {
    let program = ":- csv_load('t.csv', share).\nquery(share(0.071)).";
    run(program, "share\n7.1%\n").assert_answers(&[("share(0.071)", 1.0)]);
}

#[test]
fn a_comma_in_a_quoted_cell_is_text_beside_decimal_points() {
    run(READER, "name;n;p\n\"room 1,2\";1;0.5\n").assert_answers(&[("hit('room 1,2',1)", 0.5)]);
    run(READER, "name;n;p\n\"1,2\";1;0.5\n").assert_answers(&[("hit('1,2',1)", 0.5)]);
}

#[test]
fn a_header_may_share_a_word_with_the_data() {
    let program = ":- csv_load('t.csv', is_a).\nquery(is_a(_, node)).";
    run(program, "node,type\nn1,node\nn2,leaf\n").assert_answers(&[("is_a(n1,node)", 1.0)]);
}

#[test]
fn a_mistake_is_marked_in_the_table_and_where_it_is_loaded() {
    for (table, line, reason) in [
        ("name,n,p\nann,1,0.5\nbob,2\n", 3, "this row has 2"),
        ("name,n,p\nann,1,0.5\nbob,\"2,000\",0.5\n", 3, "`2,000` in column `n` is not a plain"),
        ("name;n;p\nann;1;0,5\nbob;2.000;0,5\n", 3, "decimal comma"),
        ("name,n,p\nann,1,0.5\nbob,2,\"0.5\ncy,3,0.5\n", 3, "never closed"),
        ("ann,1,0.5\nbob,2,0.25\n", 1, "this one is data: `1` is a number"),
        ("ann,x,0.5\n", 1, "this one is data"),
        ("ann,bob\nbob,cy\ncy,dan\n", 1, "`bob` is also a value below"),
        ("Rates\n\nname;n;p\nann;1;0,5\n", 1, "is a title"),
        ("Rates,,\nMay,,\n,,\nname,n,p\nann,1,0.5\n", 1, "are a title"),
        ("name,n,p\n,,per day\nann,1,0.5\nbob,2,1\n", 2, "`per day` is text"),
        ("last, first;p\nDoe, J;0.5\n", 1, "`sep=;`"),
    ] {
        let output = run(READER, table);
        let diagnostics = &output.json()["diagnostics"];
        let codes = [format!("unreadable-file@{line}"), "unreadable-file@2".to_owned()];
        assert_eq!((output.status, output.codes()), (1, codes.to_vec()), "{table}");
        assert_eq!([&diagnostics[0]["file"], &diagnostics[1]["file"]], ["t.csv", "main.pl"]);
        assert!(output.stdout.contains(reason), "{}", output.stdout);
        output.assert_answers(&[]);
    }
}

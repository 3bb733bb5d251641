//! Bayesian networks in BIF files.

use crate::support::command::{Folder, run};

const VARIABLES: &str = "network n {\n}
variable A { type discrete [ 2 ] { a0, a1 }; }
variable B { type discrete [ 3 ] { b0, b1, b2 }; }
variable C { type discrete [ 2 ] { c0, c1 }; }
probability ( A ) { table 0.25, 0.75; }
probability ( B ) { table 0.2, 0.3, 0.5; }\n";

const ROWS: &str = "probability ( C | A, B ) {
  (a0, b0) 0.1, 0.9;
  (a1, b0) 0.4, 0.6;
  (a0, b1) 0.0, 1.0;
  (a1, b1) 0.5, 0.5;
  (a0, b2) 0.3, 0.7;
  (a1, b2) 0.5, 0.5;
}";

/// 0.25 (0.2 * 0.1 + 0.5 * 0.3) + 0.75 (0.2 * 0.4 + 0.8 * 0.5)
const C0: f64 = 0.4025;

#[test]
fn a_table_means_the_same_however_it_is_written() {
    for table in [
        ROWS,
        "probability(C|A,B){table 0.1,0,0.3,0.4,0.5,0.5,0.9,1,0.7,0.6,0.5,0.5;}",
        "probability (\"C\" \"A\" \"B\") { // 12 values\r\n table .1 0 .3 .4 .5 .5\r\n .9 1 .7 .6 .5 .5 ;\r\n}",
        "probability ( C | B, A ) { property note = \"a; b\" ; default 0.5 0.5; /* } */
           ( b0 a0 ) 1e-1 0.9; (\"b0\", a1) 0.4 0.6; (b1,a0) 0 1; (b2, a0) 0.3 0.7; }",
    ] {
        run("n.bif", &format!("{VARIABLES}{table}")).assert_answers(&[
            ("'A'(a0)", 0.25),
            ("'A'(a1)", 0.75),
            ("'B'(b0)", 0.2),
            ("'B'(b1)", 0.3),
            ("'B'(b2)", 0.5),
            ("'C'(c0)", C0),
            ("'C'(c1)", 1.0 - C0),
        ]);
    }
}

#[test]
fn a_network_can_be_asked_or_consulted() {
    let model = ":- consult('n.bif').\nevidence('C'(c0)).\nquery('A'(a0)).";
    let folder = Folder::with(&[("n.bif", &format!("{VARIABLES}{ROWS}")), ("m.pl", model)]);
    let asked = folder.problens(&["run", "--json", "n.bif", "--query", "'C'(c0)"]);
    asked.assert_answers(&[("'C'(c0)", C0)]);
    let consulted = folder.problens(&["run", "--json", "m.pl"]);
    consulted.assert_answers(&[("'A'(a0)", 0.0425 / C0)]);
    assert_eq!(consulted.codes(), [""; 0]);
    let explained = folder.problens(&["explain", "m.pl", "'A'(a0)"]);
    assert!(explained.stdout.contains("n.bif line 13"), "{}", explained.stdout);
    assert_eq!(folder.problens(&["fmt", "--dialect", "problog", "n.bif"]).status, 2);
}

#[test]
fn a_state_that_the_tables_rule_out_is_no_mistake_but_a_misspelt_one_is() {
    let network = format!("{VARIABLES}probability ( C | A ) {{ (a0) 1, 0; (a1) 1, 0; }}");
    let model = ":- consult('n.bif').\nquery('C'(c1)).\nquery('C'(c2)).";
    let folder = Folder::with(&[("n.bif", &network), ("m.pl", model)]);
    let output = folder.problens(&["run", "--json", "m.pl"]);
    output.assert_answers(&[("'C'(c1)", 0.0), ("'C'(c2)", 0.0)]);
    assert_eq!(output.codes(), ["never-derived@3"]);
}

#[test]
fn odd_names_and_rounded_rows_survive_conversion() {
    let network = r#"variable blood pressure {
          property position = (1, 2) ;
          type discrete [ 3 ] { very, very high, (0,5] };
        }
        variable "it's" { type discrete[7] {<5 0 12+ a/b "x, y" is a\}; }
        probability ( blood pressure ) { table 0.33, 0.33, 0.33; }
        probability ( "it's" | blood pressure ) {
          (very) 0.25 0.25 0.25 0.25 0 0 0;
          (very high) 0 0 0 0 0.5 0.5 0;
          ((0,5]) 0 0 0 0 0 0 0.9999999;
        }"#;
    let folder = Folder::with(&[("n.bif", network)]);
    folder.write("n.pl", folder.problens(&["convert", "n.bif"]).stdout);
    let [direct, converted] = ["n.bif", "n.pl"].map(|it| folder.problens(&["run", "--json", it]));
    assert_eq!((direct.answers().len(), converted.codes()), (10, vec![]));
    assert_eq!(direct.answers(), converted.answers());
    for (query, probability) in [
        ("'blood pressure'('very high')", 1.0 / 3.0),
        (r"'it\'s'('0')", 1.0 / 12.0),
        (r"'it\'s'('x, y')", 1.0 / 6.0),
        (r"'it\'s'('a\\')", 1.0 / 3.0),
    ] {
        let output = folder.problens(&["run", "--json", "n.bif", "--query", query]);
        output.assert_answers(&[(query, probability)]);
    }
}

#[test]
fn a_mistake_is_reported_at_its_line() {
    let sound = format!("{VARIABLES}{ROWS}");
    for (right, wrong, line, reason) in [
        ("C | A, B", "C | A, D", 8, "no variable `D`"),
        ("C | A, B", "C | A, A", 8, "`A` is a parent twice"),
        ("(a1, b0)", "(a1, b7)", 10, "a state of `B`, found `b7`"),
        ("(a1, b0)", "(a1)", 10, "a state of `B`, found `)`"),
        ("(a1, b1)", "(a0, b0)", 12, "a row for `(a0, b0)` already"),
        ("(a0, b2) 0.3, 0.7;", "", 8, "no row for `(a0, b2)`"),
        ("0.4, 0.6", "0.4, 0.3, 0.3", 10, "3 numbers, but `C` has 2 states"),
        ("0.4, 0.6", "0.4, 0.59", 10, "add up to 0.99"),
        ("0.4, 0.6", "-0.4, 1.4", 10, "`-0.4` is not a probability"),
        ("0.4, 0.6", "NaN, 0.6", 10, "`NaN` is not a probability"),
        ("0.4, 0.6", "1e-400, 1", 10, "too small"),
        ("0.4, 0.6;", "0.4, 0.6", 10, "no `;`"),
        ("( A ) { table 0.25, 0.75;", "( A | C ) { default 0.25, 0.75;", 6, "`A -> C -> A`"),
        ("( A ) { table", "( A | A ) { default", 6, "`A -> A`"),
        ("probability ( A ) { table 0.25, 0.75; }", "", 3, "`A` has no `probability` block"),
        ("( B ) { table 0.2, 0.3,", "( A ) { table 0.5,", 7, "block already"),
        ("[ 3 ]", "[ 4 ]", 4, "lists 3 states, but says 4"),
        ("b1, b2 }", "b1, b1 }", 4, "`b1` is listed twice"),
        ("variable B", "variable A", 4, "`A` is declared twice"),
        ("variable B", "variable evidence", 4, "rename the variable"),
        ("discrete [ 3 ]", "continuous", 4, "expected `type discrete`"),
        ("0.5, 0.5;\n}", "0.5, 0.5;\n", 14, "the file ends"),
    ] {
        let folder = Folder::with(&[("n.bif", &sound.replace(right, wrong))]);
        for command in ["run", "convert"] {
            let output = folder.problens(&[command, "--json", "n.bif"]);
            let wanted = (1, vec![format!("unreadable-file@{line}")]);
            assert_eq!((output.status, output.codes()), wanted, "{}", output.stdout);
            assert!(output.stdout.contains(reason), "{}", output.stdout);
        }
    }
}

#[test]
fn a_default_row_cannot_stand_for_more_than_fits_in_memory() {
    let names: Vec<_> = (0..40).map(|index| format!("v{index}")).collect();
    let variables =
        names.iter().map(|it| format!("variable {it} {{ type discrete [2] {{a b}}; }}\n"));
    let table = format!("probability ({}) {{ default 0.5 0.5; }}", names.join(" "));
    let output = run("n.bif", &(variables.collect::<String>() + &table));
    assert_eq!(output.codes(), ["unreadable-file@41"]);
    assert!(output.stdout.contains("too many to hold"), "{}", output.stdout);
}

#[test]
fn a_network_that_is_cut_off_anywhere_is_refused() {
    use problens_analysis::{AnalysisHost, Code, Dialect};
    let sound = format!("{VARIABLES}/* é */ {ROWS}");
    let mut host = AnalysisHost::default();
    let file = host.open("n.bif", Dialect::Problog, &*sound);
    for (end, _) in sound.char_indices() {
        host.replace(file, &sound[..end]);
        let diagnostics = host.analysis().diagnostics(file).unwrap();
        assert_eq!(diagnostics[0].code, Code::UnreadableFile, "{}", &sound[..end]);
    }
}

#[test]
fn the_likeliest_state_has_the_variables_whose_rows_are_certain() {
    let network = "variable Rain { type discrete [ 2 ] { yes, no }; }
        variable Lawn { type discrete [ 2 ] { wet, dry }; }
        probability ( Rain ) { table 1.0, 0.0; }
        probability ( Lawn | Rain ) { (yes) 0.0, 1.0; (no) 0.1, 0.9; }";
    let output = Folder::with(&[("lawn.bif", network)]).problens(&["mpe", "lawn.bif"]);
    let state = "'Rain'(yes): taken (line 3)\n'Lawn'(dry): taken (line 4)\n";
    assert_eq!(output.stdout, format!("{state}probability given the evidence: 1\n"));
}

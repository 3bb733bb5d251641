//! A broken statement never changes a number: each answer is right or withheld.

use crate::support::command::run;

const PROBLOG: &str = "0.5::edge(a, b).
0.4::edge(b, 'C').
0.3::edge(a, 'C'); 0.2::other(\"x\").
path(X, Y) :- edge(X, Y).
path(X, Z) :-
    path(X, Y),
    edge(Y, Z).
0.9::seen :- edge(a, b), \\+ other(_).
0.1::seen.
evidence(seen, true).
query(path(a, 'C')).
query(other(\"x\")).
";

const PROBALOG: &str = "Edge(\"a\", \"b\") :: 0.5.
Edge(\"b\", \"c\") :: 0.4.
Other(1) :: 0.2.
Path(x, y) :- Edge(x, y).
Path(x, z) :-
    Path(x, y),
    Edge(y, z).
Seen() :- Edge(\"a\", \"b\"), ~Other(1).
Seen() :: 0.1.
! Seen().
? Path(\"a\", \"c\").
? Other(1).
";

#[test]
fn a_lost_piece_of_punctuation_changes_no_answer() {
    for (name, text) in [("model.pl", PROBLOG), ("model.probalog", PROBALOG)] {
        let right = run(name, text).answers();
        assert_eq!(right.len(), 2);
        for (index, _) in text.match_indices(|it: char| "().,;:-'\"".contains(it)) {
            let damaged = format!("{}{}", &text[..index], &text[index + 1..]);
            let output = run(name, &damaged);
            let is_right = |(atom, probability): &(String, f64)| {
                right
                    .iter()
                    .all(|(own, wanted)| own != atom || (probability - wanted).abs() < 1e-12)
            };
            // `a : b.` is a valid fact, though one that a hint points out.
            let is_other_program = output.status == 0 && !output.codes().is_empty();
            assert!(is_other_program || output.answers().iter().all(is_right), "{damaged}");
        }
    }
}

#[test]
fn answers_that_cannot_depend_on_a_broken_statement_stay() {
    let text = "0.5::a.\n0.3::b.\nb :- a(,\n0.2::c.\nquery(a).\nquery(b).\nquery(c\nquery(c).\n";
    run("model.pl", text).assert_answers(&[("a", 0.5), ("c", 0.2)]);
    let text = "A() :: 0.5.\nB(1) :: 0.3.\nB(1, 2).\n? A().\n? B(1).\n? A(1).\n";
    run("model.probalog", text).assert_answers(&[("A()", 0.5)]);
}

#[test]
fn a_head_is_withheld_wherever_it_stands() {
    for rest in ["0.2::(a); 0.9::b.", "\\+ (a) :- 3.", "0.5:a.", "h :- c a."] {
        run("model.pl", &format!("0.5::a.\nquery(a).\n{rest}")).assert_answers(&[]);
    }
}

#[test]
fn what_a_dangling_comma_swallows_is_withheld() {
    let facts = "0.5::a.\n0.5::b.\nquery(a).\nquery(b).\n";
    run("model.pl", &format!("{facts}h :- a,\n0.5::b.\n")).assert_answers(&[]);
    run("model.pl", &format!("{facts}h :- true,\n0.5::b.\n")).assert_answers(&[("a", 0.5)]);
    run("model.pl", &format!("{facts}h :- true,\nevidence(b).\n")).assert_answers(&[]);
}

#[test]
fn what_an_open_quote_or_comment_swallows_is_withheld() {
    for rest in ["p('x). 0.5::a.\n", "p(\"x). 0.5::a. p(\"y\").\n", "/* note\n0.5::a.\n"] {
        run("model.pl", &format!("0.5::a.\nquery(a).\n{rest}")).assert_answers(&[]);
    }
}

use super::*;
use crate::Dialect::{Probalog, Problog};

#[track_caller]
fn check(dialect: Dialect, before: &str, after: &str) {
    assert_eq!(format(dialect, before), after);
    assert_eq!(respacings(dialect, after), [], "formatting again should change nothing");
}

#[test]
fn spaces_problog() {
    check(Problog, "0.5 :: edge( a,b ) .", "0.5::edge(a, b).\n");
    check(Problog, "1/3::a ;2/3 ::b<-c;d.", "1/3::a; 2/3::b <- c ; d.\n");
    check(
        Problog,
        "p([H | T],N):-M is N-1,K is M *2,K>=0.",
        "p([H|T], N) :- M is N-1, K is M * 2, K >= 0.\n",
    );
    check(Problog, ":-use_module( library(lists) ).", ":- use_module(library(lists)).\n");
    check(Problog, "total(sum < X >):-n(X).", "total(sum<X>) :- n(X).\n");
    check(Problog, "a.   b.", "a. b.\n");
}

#[test]
fn keeps_branches_lined_up() {
    let text = "p(X) :-\n    (   X > 0\n    ->  q(a -> b), !\n    ;   r\n    ).\n";
    check(Problog, text, text);
}

#[test]
fn spaces_probalog() {
    check(
        Probalog,
        "#lang probalog\nEdge (\"a\",1)::0.5.\nP(x):-Edge(x,y),~ Q(y),x!=y.\n?P(\"a\").!~ Q(1).",
        "#lang probalog\nEdge(\"a\", 1) :: 0.5.\nP(x) :- Edge(x, y), ~Q(y), x != y.\n? P(\"a\"). ! ~Q(1).\n",
    );
}

#[test]
fn keeps_spaces_that_mean_something() {
    check(
        Problog,
        "p(-  1, -1) :- \\+  (a,b), \\+c, q(' a  b').",
        "p(- 1, -1) :- \\+ (a, b), \\+c, q(' a  b').\n",
    );
}

#[test]
fn indents_the_lines_that_the_author_chose() {
    let before = "
  path(X, Y) :-
edge(X, Z),  % one step
 % then the rest
\t( Z = Y
; path(Z,
Y)
).
0.5::a;
   0.5::b :-
 c.
";
    let after = "\
path(X, Y) :-
    edge(X, Z),  % one step
    % then the rest
    ( Z = Y
    ; path(Z,
        Y)
    ).
0.5::a;
0.5::b :-
    c.
";
    check(Problog, before, after);
}

#[test]
fn keeps_one_blank_line_and_no_trailing_space() {
    check(Problog, "\n\na.  \n\n\n\n% b\n\n\nb.\n\n\n", "a.\n\n% b\n\nb.\n");
    check(Problog, " \n", "");
}

#[test]
fn keeps_line_ends_and_the_byte_order_mark() {
    check(Problog, "\u{feff} a:-\r\nb. \r\n\r\n\r\nc.", "\u{feff}a :-\r\n    b.\r\n\r\nc.\r\n");
}

#[test]
fn leaves_broken_statements_alone() {
    check(Problog, "a( 1 ).\n  b( 1 , .\nc( 2 ).\n", "a(1).\n  b( 1 , .\nc(2).\n");
    check(Problog, "b( 1 \nc( 2 ):-\nd.\n", "b( 1 \nc(2) :-\n    d.\n");
}

#[test]
fn changes_touch_no_line_end_that_stays() {
    let changes = respacings(Problog, "a :-\r\n b. \r\n");
    let changes: Vec<_> =
        changes.iter().map(|it| format!("{:?} {:?}", it.range, it.text)).collect();
    assert_eq!(changes, ["6..7 \"    \"", "9..10 \"\""]);
}

#[test]
fn any_text_keeps_its_tokens_and_settles_at_once() {
    let pieces = [
        "a", "P", "X", "x", "1", "0.5", "\"s\"", "'q'", "p(", "P(", "(", ")", "[", "]", "|", ",",
        ";", ".", ". ", ".\n", "a.\n", "P().\n", ":-", "::", "-", "+", "\\+", "=", "<", ">", "is",
        "?", "!", "~", " ", "  ", "\t", "\n", "\r\n", "\r", "% c", "/* c */", "#lang", "\u{feff}",
        "'",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..20_000 {
        let dialect = [Problog, Probalog][round % 2];
        let text: String = (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect();
        let formatted = format(dialect, &text);
        let [before, after] = [&text, &formatted].map(|text| parse(dialect, text).syntax());
        assert!(shape(&before).eq(shape(&after)), "{dialect:?} {text:?} became {formatted:?}");
        assert_eq!(format(dialect, &formatted), formatted, "{dialect:?} {text:?}");
    }
}

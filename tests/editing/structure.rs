use serde_json::Value;

use super::fixture::{problog, string};

#[test]
fn folds_comments_predicates_and_long_statements() {
    let text = "\
% 0: two lines
% of comment
edge(a, b). % 2: not a block
edge(b, c). % with this
path(X, Y) :- edge(X, Y).
path(X, Z) :-
    edge(X, Y),
    path(Y, Z).
/* 8
*/
query(path(a, c)).
";
    let fold =
        |it: &Value| format!("{}-{} {}", it["startLine"], it["endLine"], string(&it["kind"]));
    let folds: Vec<_> = problog(text).ask("foldingRange", Value::Null).iter().map(fold).collect();
    assert_eq!(folds, ["0-1 comment", "2-3 ", "4-7 ", "5-7 ", "8-9 comment"]);
}

#[test]
fn a_fold_spans_the_chunks_of_a_large_file() {
    let facts: String = (0..5000).map(|number| format!("node({number}).\n")).collect();
    let folds = problog(&facts).ask("foldingRange", Value::Null);
    assert_eq!((folds.len(), folds[0]["endLine"].as_u64()), (1, Some(4999)));
}

#[test]
fn a_selection_grows_term_by_term() {
    let mut fixture = problog("a. p :- q(f(x‸)), r.");
    let innermost = fixture.ask("selectionRange", Value::Null).remove(0);
    let chain = std::iter::successors(Some(&innermost), |range| range.get("parent"));
    assert_eq!(
        chain.map(|it| fixture.text_of(&it["range"])).collect::<Vec<_>>(),
        [
            "x",
            "f(x)",
            "q(f(x))",
            "q(f(x)), r",
            "p :- q(f(x)), r",
            "p :- q(f(x)), r.",
            "a. p :- q(f(x)), r."
        ]
    );
}

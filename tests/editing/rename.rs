use serde_json::{Value, json};

use super::fixture::{Fixture, probalog, problog, string};

/// The changed files, or the reason for refusing.
fn renamed(mut fixture: Fixture, name: &str) -> String {
    match fixture.try_ask("rename", json!({"newName": name})) {
        Ok(edit) => fixture.edited(&edit),
        Err(error) => format!("refused: {}", string(&error["message"])),
    }
}

#[test]
fn renames_a_predicate_wherever_it_is_one() {
    let text = ":- dynamic p/1. ‸p(p). p(1, 2). q(L) :- \\+ 'p'(2), maplist(p, L). query(p(_)).";
    assert_eq!(
        renamed(problog(text), "r"),
        ":- dynamic r/1. r(p). p(1, 2). q(L) :- \\+ r(2), maplist(r, L). query(r(_))."
    );
    assert_eq!(
        renamed(probalog("‸P(1). Q(x) :- P(x). ! ~P(2)."), "Été"),
        "Été(1). Q(x) :- Été(x). ! ~Été(2)."
    );
}

#[test]
fn renames_the_atom_of_a_task_unless_the_program_reads_that_as_data() {
    assert_eq!(renamed(problog("0.5::‸a(1). do(\\+a(1))."), "b"), "0.5::b(1). do(\\+b(1)).");
    assert_eq!(
        renamed(problog("decision(a). w :- a. utility(‸a, 1). utility(w, 2)."), "b"),
        "decision(b). w :- b. utility(b, 1). utility(w, 2)."
    );
    assert_eq!(renamed(problog("0.5::‸a. do(a). x :- do(a)."), "b"), "0.5::b. do(a). x :- do(a).");
}

#[test]
fn renames_constants_and_variables() {
    assert_eq!(
        renamed(problog("a(‸a). b(f(a), \"a\")."), "'New York'"),
        "a('New York'). b(f('New York'), \"a\")."
    );
    assert_eq!(renamed(probalog("P(‸\"a\"). ? P(\"a\")."), "b c"), "P(\"b c\"). ? P(\"b c\").");
    assert_eq!(renamed(problog("o(X). X::p(‸X) :- q(X)."), "W"), "o(X). W::p(W) :- q(W).");
}

#[test]
fn renames_in_every_program_that_shares_the_definition() {
    let files = [
        ("a.pl", ":- consult(lib). query(‸p)."),
        ("lib.pl", "0.5::p."),
        ("b.pl", ":- consult(lib). evidence(p)."),
        ("stranger.pl", "p."),
    ];
    assert_eq!(
        renamed(Fixture::new(&files), "q"),
        "[a.pl] :- consult(lib). query(q).\n[lib.pl] 0.5::q.\n[b.pl] :- consult(lib). evidence(q)."
    );
}

#[test]
fn refuses_captures_and_clashes() {
    assert_eq!(
        renamed(problog("p(‸X, Y)."), "Y"),
        "refused: `Y` is already a variable of this statement"
    );
    assert_eq!(
        renamed(problog("‸p(1). r :- q(2)."), "q"),
        "refused: `q/1` is already a predicate of this program"
    );
    assert_eq!(
        renamed(probalog("‸P(1). Q(1, 2)."), "Q"),
        "refused: `Q` is already a predicate of this program"
    );
    assert_eq!(
        renamed(problog("p(‸a).\np(b)."), "'b'"),
        "refused: `b` is already a constant, on line 2"
    );
    assert_eq!(renamed(problog("‸p(1)."), "query"), "refused: `query/1` is built in");
    assert_eq!(renamed(problog("‸p(1)."), "number"), "refused: `number/1` is built in");
    assert_eq!(renamed(problog("‸p(1). q(1, 2)."), "q"), "q(1). q(1, 2).");
}

#[test]
fn refuses_a_name_of_the_wrong_kind() {
    for (fixture, name) in [
        (problog("‸p."), "P"),
        (problog("‸p."), "p. q"),
        (problog("‸p."), "is"),
        (problog("‸p."), ""),
        (problog("p(‸X, X)."), "_"),
        (problog("p(‸a)."), "pi"),
        (probalog("‸P()."), "p"),
        (probalog("P(‸\"a\")."), "a\"b"),
    ] {
        assert!(renamed(fixture, name).starts_with(&format!("refused: `{name}` ")), "{name}");
    }
}

#[test]
fn refuses_what_is_not_the_users_to_rename() {
    let prepared = |mut fixture: Fixture| match fixture.try_ask("prepareRename", Value::Null) {
        Ok(range) => fixture.text_of(&range),
        Err(error) => string(&error["message"]).to_owned(),
    };
    assert_eq!(prepared(problog("ra‸in.")), "rain");
    assert_eq!(prepared(problog("p(X) :- ‸between(1, 2, X).")), "`between` is built in");
    assert_eq!(
        prepared(problog(":- use_module(library(lists)). p :- ‸member(1, []).")),
        "`member` belongs to a library"
    );
    let imported = ":- use_module(library(lists), [member/2]). p :- ‸member(1, []).";
    assert_eq!(prepared(problog(imported)), "`member` belongs to a library");
    for text in ["p :- ‸not(q).", "p(‸1).", "‸query(p).", "evidence(p, ‸true).", "p. ‸ q."]
    {
        assert_eq!(
            prepared(problog(text)),
            "Only a predicate, a constant or a variable can be renamed"
        );
    }
}

#[test]
fn refuses_what_could_change_an_answer_unseen() {
    let listed = "?::‸a. pays(a, 1). utility(X, U) :- pays(X, U).";
    assert!(renamed(problog(listed), "b").starts_with("refused: `a` is also data"));
    assert_eq!(
        renamed(problog("‸rain. holds(G) :- call(G).\nquery(holds(rain))."), "snow"),
        "refused: `rain` is also data on line 2, and the program calls data as goals"
    );
    assert_eq!(
        renamed(problog("‸p(1).\nq :- (, p(1)."), "r"),
        "refused: Mend the syntax error on line 2 first"
    );
    let ordered = "n(‸a). n(k). first(X) :- n(X), n(Y), X @< Y.";
    assert_eq!(
        renamed(problog(ordered), "z"),
        "refused: The program orders names with `@<`, and this one would move past `k`"
    );
    assert!(renamed(problog(ordered), "b").starts_with("n(b)."));
    let files = [("m.pl", ":- csv_load('t.csv', t). query(t(‸kale))."), ("t.csv", "food\nkale\n")];
    assert_eq!(renamed(Fixture::new(&files), "leek"), "refused: `kale` is also in the table t.csv");
}

#[test]
fn refuses_a_name_that_the_program_may_build_or_take_apart() {
    let library = ":- use_module(library(string)).";
    for (text, builder) in [
        ("p(‸ab). q :- concat([a, b], X), p(X).", "concat"),
        ("p(‸\"ab\"). q(L) :- p(X), str2lst(X, L).", "str2lst"),
        ("p(‸ab). q(X) :- G = lst2str, call(G, [a, b], X).", "lst2str"),
        ("p(‸f). q(f(1)). r :- p(N), T =.. [N, 1], q(T).", "=.."),
        ("p(‸f). q :- functor(f(1), N, _), p(N).", "functor"),
        ("‸ab. q :- join('', [a, b], G), call(G).", "join"),
    ] {
        let refusal = renamed(problog(&format!("{library} {text}")), "cd");
        let start = format!("refused: The program builds or takes apart names with `{builder}`");
        assert!(refusal.starts_with(&start), "{text}: {refusal}");
    }
    assert_eq!(renamed(problog("join(‸a, b, c)."), "d"), "join(d, b, c).");
    let unaffected = format!("{library} ‸p(X) :- concat([a], X).");
    assert!(renamed(problog(&unaffected), "q").ends_with("q(X) :- concat([a], X)."));
}

use serde_json::Value;

use super::fixture::{Fixture, probalog, problog, string};

/// The active signature with its active parameter marked, and its documentation.
fn help(mut fixture: Fixture) -> Option<String> {
    let help = fixture.ask("signatureHelp", Value::Null).pop()?;
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let signature = &help["signatures"][number(&help["activeSignature"])];
    let parameter = &signature["parameters"][number(&help["activeParameter"])]["label"];
    let mut label: Vec<_> = string(&signature["label"]).encode_utf16().collect();
    label.insert(number(&parameter[1]), '»' as u16);
    label.insert(number(&parameter[0]), '«' as u16);
    let label = String::from_utf16(&label).unwrap();
    Some(format!("{label} {}", string(&signature["documentation"])).trim().to_owned())
}

#[test]
fn shows_the_argument_being_typed() {
    let rule = "% Who can reach whom.\nPrès(dépôt, to) :- Edge(dépôt, to).\n";
    let help = help(probalog(&format!("{rule}? Près(\"a\", ‸")));
    assert_eq!(help.unwrap(), "Près(dépôt, «to») Who can reach whom.");
}

#[test]
fn commas_of_inner_terms_do_not_count() {
    let help = help(problog("p(A, B) :- q(A, B).\nr :- p([1, 2, f(3, ‸"));
    assert_eq!(help.unwrap(), "p(«A», B)");
}

#[test]
fn picks_the_arity_that_has_the_argument() {
    assert_eq!(
        help(problog("p(A) :- p(A, A).\np(X, Y) :- X = Y.\nr :- p(1, ‸")).unwrap(),
        "p(X, «Y»)"
    );
}

#[test]
fn knows_builtins() {
    assert!(help(problog("r :- between(1, ‸")).unwrap().starts_with("between(Low, «High», X) "));
}

#[test]
fn is_silent_outside_a_known_call() {
    assert_eq!(help(problog("p(1).\nr :- p(1), ‸")), None);
    assert_eq!(help(problog("fresh(‸")), None);
}

use serde_json::{Value, json};

use super::fixture::{Fixture, probalog, problog, string};

/// Each action of a kind, as its title and the text that it leaves.
fn actions(mut fixture: Fixture, kind: &str) -> Vec<String> {
    fixture.editor.settle();
    let actions =
        fixture.ask("codeAction", json!({"context": {"diagnostics": [], "only": [kind]}}));
    let describe =
        |it: &Value| format!("{} => {}", string(&it["title"]), fixture.edited(&it["edit"]));
    actions.iter().filter(|action| action.get("edit").is_some()).map(describe).collect()
}

#[test]
fn a_diagnostic_offers_its_fix() {
    let fixes = actions(problog("0.5::rain.\nquery(‸rian).\n"), "quickfix");
    assert!(fixes[0].ends_with("=> 0.5::rain.\nquery(rain).\n"), "{fixes:?}");
    assert_eq!(actions(problog("0.5::‸rain.\nquery(rian).\n"), "quickfix"), [""; 0]);
}

#[test]
fn inference_offers_its_fixes_too() {
    let fixes = actions(problog("0.5::a.\nevidence(a).\nevidence(‸a, false).\n"), "quickfix");
    assert!(
        fixes.iter().any(|fix| fix.trim_end().ends_with("=> 0.5::a.\nevidence(a).")),
        "{fixes:?}"
    );
}

#[test]
fn facts_that_sum_to_one_can_become_a_choice() {
    let assists = actions(problog("0.4::side(‸heads).\n0.6::side(tails).\n"), "refactor.rewrite");
    assert!(assists[0].contains("0.4::side(heads);"), "{assists:?}");
}

#[test]
fn an_atom_can_be_queried_or_observed() {
    assert_eq!(
        actions(problog("0.5::e(‸a).\r\n% end"), "refactor"),
        [
            "Query e(a) => 0.5::e(a).\r\n% end\r\nquery(e(a)).\r\n",
            "Observe e(a) true => 0.5::e(a).\r\n% end\r\nevidence(e(a), true).\r\n",
            "Observe e(a) false => 0.5::e(a).\r\n% end\r\nevidence(e(a), false).\r\n",
            "Intervene: make e(a) true => 0.5::e(a).\r\n% end\r\ndo(e(a), true).\r\n",
            "Intervene: make e(a) false => 0.5::e(a).\r\n% end\r\ndo(e(a), false).\r\n",
        ]
    );
    assert_eq!(
        actions(problog("p(X) :- ‸e(X).\n"), "refactor"),
        ["Query e(X) => p(X) :- e(X).\nquery(e(X)).\n"]
    );
    assert_eq!(actions(problog(":- ‸use_module(library(lists)).\n"), "refactor"), [""; 0]);
    assert_eq!(actions(problog("p :- ‸succ(1, 2).\n"), "refactor"), [""; 0]);
}

#[test]
fn an_observation_goes_above_the_queries_that_it_should_move() {
    assert_eq!(
        actions(probalog("E() :: 0.5.\n? F().\n? ‸E().\n"), "refactor"),
        [
            "Observe E() true => E() :: 0.5.\n! E().\n? F().\n? E().\n",
            "Observe E() false => E() :: 0.5.\n! ~E().\n? F().\n? E().\n",
        ]
    );
}

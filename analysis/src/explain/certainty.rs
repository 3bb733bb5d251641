//! What is the same in every world, so that proofs and pictures can show the rest.

use problens_engine::budget::Budget;
use problens_engine::explain::{Evaluator, PartialModel};
use problens_engine::logic::{Atom, Literal, Logic};

/// What the rules settle with no choice known. It takes linear time, and so needs no budget.
pub(super) fn certain(logic: &Logic) -> PartialModel {
    Evaluator::new(logic).model(&[], &Budget::untimed()).expect("there is no limit")
}

/// The goals that together say that `atom` fails, if each of its rules hangs on one.
///
/// `forall(input(g, X), fails(X))` is grounded as the failure of a helper with a rule
/// `input(g, x), \+fails(x)` for each input. This gives back each `fails(x)`.
pub(super) fn denial(logic: &Logic, certain: &PartialModel, atom: Atom) -> Option<Vec<Literal>> {
    let possible = logic.rules(atom).map(|it| logic.body(it));
    let possible = possible.filter(|body| !body.iter().any(|it| certain.holds(!*it)));
    let goals = possible.map(|body| {
        let mut open = body.iter().filter(|it| !certain.holds(**it));
        open.next().filter(|it| it.atom().is_some() && open.next().is_none()).map(|it| !*it)
    });
    goals.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}

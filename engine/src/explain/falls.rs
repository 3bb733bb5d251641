//! The ways that a choice can fall, and how likely they are.

use crate::logic::{Choice, Literal, Logic, Outcome, Subject};
use crate::real::{Probability, Real};

/// Each outcome of `choice`, and then `None` if it may fall on no outcome.
pub(super) fn falls(logic: &Logic, choice: Choice) -> impl Iterator<Item = Option<Outcome>> {
    logic.outcomes(choice).map(Some).chain((!logic.is_exhaustive(choice)).then_some(None))
}

/// The probability of each of the [`falls`] of `choice`.
pub(super) fn weights(
    logic: &Logic,
    choice: Choice,
    probabilities: &[f64],
) -> impl Iterator<Item = f64> {
    let sum: f64 = logic.outcomes(choice).map(|it| probabilities[it.index()]).sum();
    let scale = if logic.is_exhaustive(choice) { sum } else { 1.0 };
    // Changed probabilities may add up to 1, and what rounding leaves of that is no chance.
    let rounding = f64::EPSILON * (logic.outcomes(choice).len() - 1) as f64;
    falls(logic, choice).map(move |fall| match fall {
        Some(outcome) => probabilities[outcome.index()] / scale,
        None if sum >= 1.0 - rounding => 0.0,
        None => 1.0 - sum,
    })
}

/// The outcome that a literal of a witness or a cut is about.
pub(super) fn outcome_of(literal: Literal) -> Outcome {
    match literal.subject() {
        Subject::Outcome(outcome) => outcome,
        _ => unreachable!("a set of facts holds only outcomes"),
    }
}

/// Sorted literals about outcomes, split by the choice that they are about.
pub(super) fn by_choice<'a>(
    logic: &'a Logic,
    literals: &'a [Literal],
) -> impl Iterator<Item = (Choice, &'a [Literal])> {
    let choice = |literal: &Literal| logic.choice_of(outcome_of(*literal));
    literals.chunk_by(move |a, b| choice(a) == choice(b)).map(move |run| (choice(&run[0]), run))
}

/// Whether sorted literals about one choice, that some fall satisfies, allow this fall.
pub(super) fn allows(literals: &[Literal], fall: Option<Outcome>) -> bool {
    let fall = fall.map(Literal::from);
    match literals {
        [only] if !only.is_negated() => fall == Some(*only),
        denials => fall.is_none_or(|it| denials.binary_search(&!it).is_err()),
    }
}

/// The probability that all of some sorted literals about outcomes hold.
pub(super) fn probability_of_all(
    logic: &Logic,
    probabilities: &[f64],
    literals: &[Literal],
) -> Probability {
    let mut all = Probability::CERTAIN;
    for (choice, literals) in by_choice(logic, literals) {
        let (mut holds, mut fails) = (0.0, 0.0);
        for (fall, weight) in falls(logic, choice).zip(weights(logic, choice, probabilities)) {
            *(if allows(literals, fall) { &mut holds } else { &mut fails }) += weight;
        }
        all.fails += all.holds * Real::from(fails);
        all.holds *= Real::from(holds);
    }
    all
}

//! The shortest proof of a goal from a witness.

use super::derivations::Derivations;
use super::model::{Evaluator, PartialModel};
use super::readers::affirmed;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, OutcomeWeights, Rule};

/// A proof tree, as the rule that proves each of its atoms.
///
/// A witness may suffice only by cases, with a different proof in each. This is then the proof
/// of the likeliest case, and some of its leaves are not [`Proof::is_given`].
pub struct Proof {
    derivations: Derivations,
    given: PartialModel,
}

/// The price of a leaf that the witness does not settle, in proof steps.
const ASSUMPTION_COST: f64 = 1e6;

impl Proof {
    /// The proof of `goal` with the fewest steps, where all of `witness` holds.
    pub fn shortest(
        evaluator: &Evaluator,
        goal: Literal,
        witness: &[Literal],
        weights: &OutcomeWeights,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let given = evaluator.model(witness, budget)?;
        let case = match given.holds(goal) {
            true => None,
            false => Some(evaluator.model(&likeliest_case(evaluator, &given, weights), budget)?),
        };
        let world = case.as_ref().unwrap_or(&given);
        let leaf_cost =
            |leaf| world.holds(leaf).then(|| if given.holds(leaf) { 0.0 } else { ASSUMPTION_COST });
        let derivations = Derivations::cheapest(evaluator.logic, 1.0, leaf_cost, budget)?;
        let is_proved =
            affirmed(goal).map_or(world.holds(goal), |it| derivations.rule(it).is_some());
        Ok(is_proved.then_some(Self { derivations, given }))
    }

    /// The rule that proves `atom`, which an atom in the proof always has.
    pub fn rule(&self, atom: Atom) -> Option<Rule> {
        self.derivations.rule(atom)
    }

    /// Whether the witness alone settles that `literal` holds.
    pub fn is_given(&self, literal: Literal) -> bool {
        self.given.holds(literal)
    }

    /// The rules and leaves of the proof.
    #[cfg(test)]
    pub(super) fn derivations(&self) -> &Derivations {
        &self.derivations
    }
}

/// Literals that settle every choice, each on its likeliest way that `given` allows.
fn likeliest_case(
    evaluator: &Evaluator,
    given: &PartialModel,
    weights: &OutcomeWeights,
) -> Vec<Literal> {
    let logic = evaluator.logic;
    let likeliest = |choice| {
        let is_open = !logic.outcomes(choice).any(|it| given.holds(it.into()));
        let ways = weights.ways(logic, choice);
        ways.filter(|(way, _)| way.map_or(is_open, |it| !given.holds(!Literal::from(it))))
            .max_by_key(|(_, weight)| *weight)
            .and_then(|(way, _)| way)
    };
    logic.literals_of(&logic.choices().map(likeliest).collect::<Vec<_>>())
}

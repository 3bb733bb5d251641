//! The most probable explanation (MPE), and marginal MAP.

use problens_engine::ground::{Detail, Goals};
use problens_engine::real::{Probability, Real};
use serde::Serialize;

use super::setup::{Assigned, Needs, Solved, solve};
use crate::inference::Doubt;
use crate::number;
use crate::settings::Limits;
use crate::source::{Db, FileId};

/// The likeliest of some states, given the evidence.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MostProbable {
    /// The nearest double to the probability of this state.
    pub probability: Option<f64>,
    /// Its decimal logarithm, which keeps values too small for a double.
    pub log10: Option<f64>,
    /// False if time ran out before it was proved the likeliest.
    pub exact: bool,
    /// The most that any state can have, if it is not `exact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    /// The state.
    pub assignment: Vec<Assigned>,
    #[serde(skip)]
    value: Option<(Probability, Option<Real>)>,
}

impl MostProbable {
    fn new(assignment: Vec<Assigned>, probability: Probability, upper: Option<Real>) -> Self {
        Self {
            probability: Some(probability.to_f64()),
            log10: Some(probability.holds.log10()),
            exact: upper.is_none(),
            upper: upper.map(|it| it.to_f64().max(f64::MIN_POSITIVE)),
            assignment,
            value: Some((probability, upper)),
        }
    }

    /// The probability for a reader. Only that of a state proved the likeliest is a bare number.
    pub fn display(&self, digits: usize) -> String {
        let shown = |(value, upper)| number::best(number::probability(value, digits), upper);
        self.value.map(shown).unwrap_or_default()
    }
}

/// How each weighted clause that the evidence or a goal reaches most likely came out.
pub(crate) fn most_probable_world(
    db: &dyn Db,
    root: FileId,
    goals: Goals,
    limits: Limits,
) -> Solved<MostProbable> {
    // Simplifying would drop a clause whose head is certain anyway, and so change the product.
    let needs = Needs { detail: Detail::AsWritten, ..Needs::of(goals) };
    solve(db, root, limits, needs, |setup| {
        let asked: Vec<_> = setup.asked()?.iter().map(|it| it.0.literal).collect();
        let world = setup.inference.solver.most_probable_world(&asked, setup.budget);
        let world = world.map_err(|_| Doubt::TooCostly)?.ok_or(Doubt::Contradicted)?;
        let heads = world.taken.iter().flat_map(|taken| {
            taken.heads(&setup.grounding().logic).map(|it| (it, taken.outcome.is_some()))
        });
        Ok(MostProbable::new(setup.heads(heads, &world.derived), world.probability, None))
    })
}

/// The likeliest joint truth of the goals' instances, with all else summed out.
pub(crate) fn most_probable_truth(
    db: &dyn Db,
    root: FileId,
    goals: Goals,
    limits: Limits,
) -> Solved<MostProbable> {
    let needs = Needs::of(goals);
    solve(db, root, limits, needs, |setup| {
        let asked = setup.asked()?;
        let literals: Vec<_> = asked.iter().map(|it| it.0.literal).collect();
        let truth = setup.inference.solver.most_probable_truth(&literals, setup.budget);
        let truth = truth.map_err(|_| Doubt::TooCostly)?.ok_or(Doubt::Contradicted)?;
        let assignment = asked.iter().zip(truth.holds).map(|(&(instance, line), holds)| Assigned {
            atom: setup.name(instance.term),
            line,
            holds,
            bindings: None,
        });
        Ok(MostProbable::new(assignment.collect(), truth.probability, truth.upper))
    })
}

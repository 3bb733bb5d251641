//! Checks the weights that a scenario gives, and finds the outcomes that they are for.

use problens_engine::ground::{Detail, Goals, GroundRequest, Grounding};
use problens_engine::logic::{Outcome, OutcomeWeights};
use problens_engine::program::Term;
use problens_engine::solver::{OpenWeights, UnsoundSum};
use rustc_hash::FxHashSet;

use crate::inference::{self, Grounder};
use crate::number;
use crate::phrase::quoted;
use crate::settings::Limits;
use crate::source::{self, Db, FileId};

/// Whether each of a root's open weights, whose `atoms` these are, is that of one head and can take
/// its value. Only grounding tells, since `P::fails(X) :- rate(X, P)` has no head for a misspelt `X`.
pub(crate) fn check_weights(
    db: &dyn Db,
    root: FileId,
    atoms: &[&str],
    values: Option<&[f64]>,
    limits: Limits,
) -> Result<(), String> {
    if atoms.is_empty() {
        return Ok(());
    }
    let (grounder, goals) = (Grounder::prepared(db, root, limits), open_atoms(db, root));
    let request = GroundRequest {
        goals: Goals::These(&goals),
        observations: false,
        detail: Detail::AsWritten,
    };
    let grounding = inference::budget(db, limits, |it| grounder.ground(&request, it)).grounding;
    let (outcomes, mut seen) = (grounding.outcomes_of(&goals), FxHashSet::default());
    for ((atom, own), query) in atoms.iter().zip(&outcomes).zip(&grounding.queries) {
        let refusal = |why: &str| Err(format!("cannot weigh {}: {why}", quoted(atom)));
        let line = |it: &Outcome| source::line(db, root, grounding.origin(*it).head);
        let head = |it: &Outcome| grounding.origin(*it).head;
        // A query that reaches the atom reports what keeps it from being grounded.
        let is_spoilt = query.faults.iter().any(|it| grounding.faults[*it].site.is_some());
        match own.first() {
            None if is_spoilt => {}
            None => return refusal("it is no fact, nor the head of a weighted rule that applies"),
            Some(_) if !seen.insert(query.term) => return refusal("it is given two weights"),
            Some(first) => {
                if let Some(other) = own.iter().find(|it| head(it) != head(first)) {
                    let (first, other) = (line(first), line(other));
                    return refusal(&format!(
                        "it has several weights, as on lines {first} and {other}"
                    ));
                }
            }
        }
    }
    let mut weights = grounding.weights(source::weights(db, root));
    let open = OpenWeights::new(&grounding, &weights, &outcomes);
    values.map_or(Ok(()), |values| set(&open, atoms, values, &mut weights))
}

/// The parameters of a grounding that are the root's open weights.
pub(super) fn open_weights(
    db: &dyn Db,
    root: FileId,
    grounding: &Grounding,
    written: &OutcomeWeights,
) -> OpenWeights {
    match &open_atoms(db, root)[..] {
        [] => OpenWeights::default(),
        atoms => OpenWeights::new(grounding, written, &grounding.outcomes_of(atoms)),
    }
}

fn open_atoms(db: &dyn Db, root: FileId) -> Vec<Term<'_>> {
    let set = source::set_weights(db, root).into_iter();
    set.filter(|it| it.1.value().is_none()).map(|it| it.0).collect()
}

/// Gives each of the `atoms` its value. The error is a message.
pub(super) fn set(
    open: &OpenWeights,
    atoms: &[impl AsRef<str>],
    values: &[f64],
    weights: &mut OutcomeWeights,
) -> Result<(), String> {
    let refusal =
        |at: usize, why: String| format!("cannot weigh {}: {why}", quoted(atoms[at].as_ref()));
    if let Some(at) = values.iter().position(|it| !(0.0..=1.0).contains(it)) {
        return Err(refusal(at, format!("{} is not between 0 and 1", values[at])));
    }
    open.set(values, weights).map_err(|UnsoundSum { parameter, sum }| {
        let limit = if sum > 1.0 { "more than 1" } else { "where they are written to add up to 1" };
        let sum = number::real(sum.into(), 8);
        refusal(parameter, format!("the heads of its disjunction would add up to {sum}, {limit}"))
    })
}

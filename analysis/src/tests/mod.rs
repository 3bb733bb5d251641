//! From text to ground logic, which no front end shows.

mod large;
mod prolog;
mod random;
mod rewriting;
mod unfolding;
mod weights;

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, GroundRequest, Grounding, Index, ground};
use problens_engine::program::Weights;

use crate::inference::OWN_QUERIES;
use crate::source::{self, Database, Dialect};

/// The grounding of a ProbLog text's queries, and the weights that it writes.
fn ground_with_weights(text: &str, detail: Detail, budget: &Budget) -> (Grounding, Weights) {
    let mut db = Database::default();
    let root = db.open("/model.pl", Dialect::Problog, text);
    let index = Index::new(source::program(&db, root), &|| ()).into();
    let weights = source::weights(&db, root).clone();
    (ground(&index, &GroundRequest { detail, ..OWN_QUERIES }, &weights, budget), weights)
}

/// The same, with the probability of each outcome.
fn ground_text(text: &str, detail: Detail, budget: &Budget) -> (Grounding, Vec<f64>) {
    let (grounding, weights) = ground_with_weights(text, detail, budget);
    let probabilities = grounding.weights(&weights).outcomes.iter().map(|it| it.to_f64()).collect();
    (grounding, probabilities)
}

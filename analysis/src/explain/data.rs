//! An explanation as plain data. `docs/protocol.md` describes its JSON.
//!
//! Each number has a twin that ends in `_text`, which is what to show: it keeps values that are too
//! small for a double, and tells bounds from exact values. All text may hold anything a user wrote.

use std::sync::Arc;

use problens_engine::explain::SetOrder;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::graph::DerivationGraph;
use super::place::SourcePlace;
use super::semirings::Provenance;
use super::weight_id::WeightId;
use crate::diagnostic::Diagnostic;
use crate::inference::Doubt;

/// All there is to say of one goal under all the evidence.
#[derive(Default, Serialize)]
pub struct Explanation {
    /// The goal.
    pub atom: String,
    /// Why there is no answer, and so nothing else.
    #[serde(serialize_with = "reason")]
    pub withheld: Option<Doubt>,
    /// Whether `probability` is exact.
    pub exact: bool,
    /// Whether a limit kept something that was asked for from being found.
    pub partial: bool,
    /// Given the evidence. If it is not exact, a sampled estimate or nothing.
    pub probability: Option<f64>,
    /// The same, for a reader.
    pub probability_text: Option<String>,
    /// The decimal logarithm of an exact probability above 0.
    pub log10: Option<f64>,
    /// A guaranteed bound on a probability that is not exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<f64>,
    /// The other bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    /// The probability without the evidence, if there is any.
    pub prior: Option<f64>,
    /// The same, for a reader.
    pub prior_text: Option<String>,
    /// The first observations.
    pub evidence: Vec<EvidenceAtom>,
    /// How many there are in all.
    pub evidence_count: usize,
    /// The likeliest instances of a goal with variables.
    pub instances: Vec<GoalInstance>,
    /// How many instances may hold, if the goal has variables.
    #[serde(skip)]
    pub instance_count: Option<usize>,
    /// Whether the smallest witnesses and cuts come first, and not the likeliest.
    pub by_size: bool,
    /// Minimal sets of facts that make the goal hold.
    #[serde(flatten, serialize_with = "witness_keys")]
    pub witnesses: FactSets,
    /// Minimal sets of facts that make it fail.
    #[serde(flatten, serialize_with = "cut_keys")]
    pub cuts: FactSets,
    /// One for each ground fact or choice, largest first.
    pub influence: Vec<FactInfluence>,
    /// The same by Fussell-Vesely importance, with the facts that have none.
    pub importance: Vec<FactInfluence>,
    /// One for each weight that can be changed, largest derivative first.
    pub weights: Vec<WrittenWeight>,
    /// Whether text lists them even if they only repeat `influence`.
    #[serde(skip)]
    pub(super) lists_weights: bool,
    /// The sweep that was asked for.
    pub sweep: Option<WeightSweep>,
    /// The most telling first, if they were asked for.
    pub observations: Option<Vec<Telling>>,
    /// Where its proofs stop, or the observations that rule it out.
    pub why_not: Vec<TreeLine>,
    /// Whether `why_not` is of the second kind.
    #[serde(skip)]
    pub is_ruled_out: bool,
    /// The most probable explanation of the evidence.
    pub most_probable_world: Option<FactSet>,
    /// Its value in the semiring that was asked for.
    #[serde(flatten)]
    pub provenance: Option<Provenance>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// The derivation graph, if it was asked for.
    #[serde(skip)]
    pub graph: Option<DerivationGraph>,
    /// The mistakes of the program.
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
}

/// One instance of an observation.
#[derive(Serialize)]
pub struct EvidenceAtom {
    /// Without any negation.
    pub atom: String,
    /// What it is observed to be.
    pub holds: bool,
    /// Of the observation.
    #[serde(flatten)]
    pub place: Option<SourcePlace>,
}

/// One instance of a goal with variables.
#[derive(Serialize)]
pub struct GoalInstance {
    /// The instance.
    pub atom: String,
    /// Given the evidence.
    pub probability: Option<f64>,
    /// The same, for a reader.
    pub probability_text: String,
}

/// Witnesses or cuts.
#[derive(Default)]
pub struct FactSets {
    /// The first in `order`, with those that the evidence rules out last.
    pub sets: Vec<FactSet>,
    /// Which come first.
    pub order: SetOrder,
    /// Whether sets that the evidence rules out could have come before these.
    pub(super) has_evidence: bool,
    /// How many there are of each size, smallest first, if they were counted.
    pub sizes: Option<Vec<SetSize>>,
    /// Whether no other set comes before one of these.
    pub is_ranked: bool,
    /// The decimal digits of how many there are in all, if they were counted.
    pub count_digits: Option<String>,
    /// `2,176,782,336`, `about 6.533e77` or `at least 5`.
    pub count_text: String,
    /// The count as a JSON number, if the reader's numbers can hold it.
    pub(super) count: Option<Box<RawValue>>,
    /// A warning against adding up the sets, if all are listed and they overlap.
    pub overlap: Option<String>,
}

/// How many witnesses or cuts have one size.
#[derive(Serialize)]
pub struct SetSize {
    /// The number of facts.
    pub size: usize,
    /// The decimal digits of the number of sets.
    pub count_digits: String,
    /// The same, for a reader.
    pub count_text: String,
}

/// Facts that hold together.
#[derive(Serialize)]
pub struct FactSet {
    /// That all of them hold.
    pub probability: f64,
    /// The same, for a reader.
    pub probability_text: String,
    /// Its decimal logarithm.
    pub log10: f64,
    /// The first ones.
    #[serde(serialize_with = "shared")]
    pub facts: Vec<Arc<Fact>>,
    /// How many there are in all.
    pub size: usize,
    /// Whether no world has both these facts and the evidence.
    pub ruled_out: bool,
    /// How a witness proves the goal.
    pub proof: Vec<TreeLine>,
}

/// An uncertain fact, or one head of an instance of a probabilistic rule.
#[derive(Serialize)]
pub struct Fact {
    /// The head.
    pub atom: String,
    /// The variables of the rule that are not in its head, as `Y = b`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bindings: Option<String>,
    /// Those of them that a reader needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bindings_text: Option<String>,
    /// Its probability before any evidence.
    pub weight: f64,
    /// The same, for a reader.
    pub weight_text: String,
    /// Whether a rule computes that, or reads it from a table.
    pub computed: bool,
    /// Whether it is the coin of a rule for `atom`, and not `atom` itself.
    pub rule: bool,
    /// False if it is denied.
    pub holds: bool,
    /// Of its row, if it stands for one. Nothing in a library's code.
    #[serde(flatten)]
    pub place: Option<SourcePlace>,
}

/// A line of a tree that lists parents first.
#[derive(Serialize)]
pub struct TreeLine {
    /// How many lines it is under.
    pub depth: usize,
    /// The goal, if the line is about one.
    pub atom: Option<String>,
    /// The whole line.
    pub text: String,
    /// Our own words, with any of the user's between backticks.
    #[serde(skip)]
    pub(super) remark: String,
    /// Nothing in a library's code.
    #[serde(flatten)]
    pub place: Option<SourcePlace>,
}

/// What one fact does to the goal.
#[derive(Serialize)]
pub struct FactInfluence {
    /// The fact.
    #[serde(flatten)]
    pub fact: Fact,
    /// Of the goal's probability, by the fact's.
    pub derivative: f64,
    /// The same, for a reader.
    pub derivative_text: String,
    /// The goal's probability given the fact, unless the evidence rules that out.
    pub if_true: Option<f64>,
    /// The same, for a reader.
    pub if_true_text: String,
    /// The goal's probability given that the fact is false.
    pub if_false: Option<f64>,
    /// The same, for a reader.
    pub if_false_text: String,
    /// The fact's own probability given the evidence.
    pub posterior: f64,
    /// The same, for a reader.
    pub posterior_text: String,
    /// `1 - if_false / probability`, if that is defined.
    pub fussell_vesely: Option<f64>,
    /// The same, for a reader.
    pub fussell_vesely_text: String,
    /// `if_true / probability`, if that is defined.
    pub risk_achievement: Option<f64>,
    /// The same, for a reader.
    pub risk_achievement_text: String,
    /// `probability / if_false`, if that is defined and finite.
    pub risk_reduction: Option<f64>,
    /// The same, for a reader.
    pub risk_reduction_text: String,
}

/// A probability that can be changed.
#[derive(Serialize)]
pub struct WrittenWeight {
    /// Names it to [`Analysis::what_if`](crate::Analysis::what_if), until the next edit.
    pub id: WeightId,
    /// The head as written, or the fact if the weight is a cell or computed.
    pub atom: String,
    /// What tells it from others with that head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bindings_text: Option<String>,
    /// As written.
    pub value: f64,
    /// The same, for a reader.
    pub value_text: String,
    /// The probability of its one coin given the evidence, if there is any.
    pub posterior_text: Option<String>,
    /// Whether it is a number of its own in a file, so that another can be written there.
    pub writable: bool,
    /// Whether it is so small that its slider and its curve go by powers of ten.
    pub logarithmic: bool,
    /// The answer over a range of it, if curves were asked for.
    pub curve: Vec<SweepPoint>,
    /// Below 1 if other heads of a disjunction take the rest.
    pub max: f64,
    /// How many ground facts or choices share it.
    pub coins: usize,
    /// Of the goal's probability, by this one.
    pub derivative: f64,
    /// The same, for a reader.
    pub derivative_text: String,
    /// Of the number, or else of the row or the rule that it is computed from.
    #[serde(flatten)]
    pub place: SourcePlace,
}

/// The answer over a range of one weight.
#[derive(Serialize)]
pub struct WeightSweep {
    /// The head as written, or the fact.
    pub atom: String,
    /// What the weight is now.
    pub value: f64,
    /// The same, for a reader.
    pub value_text: String,
    /// How many ground facts or choices share it.
    pub coins: usize,
    /// In the order that was asked for.
    pub curve: Vec<SweepPoint>,
    /// Of the weight.
    #[serde(flatten)]
    pub place: SourcePlace,
}

/// The answer at one value of a weight.
#[derive(Serialize)]
pub struct SweepPoint {
    /// Of the weight.
    pub value: f64,
    /// The same, for a reader.
    pub value_text: String,
    /// Nothing if the evidence becomes impossible.
    pub probability: Option<f64>,
    /// The same, for a reader.
    pub probability_text: String,
}

/// What observing an atom would tell about the goal.
#[derive(Serialize)]
pub struct Telling {
    /// The atom.
    pub atom: String,
    /// Its mutual information with the goal, given the evidence.
    pub bits: f64,
    /// The same, for a reader.
    pub bits_text: String,
    /// That it is seen to hold.
    pub probability: f64,
    /// The same, for a reader.
    pub probability_text: String,
    /// The goal's probability then.
    pub if_true: f64,
    /// The same, for a reader.
    pub if_true_text: String,
    /// The goal's probability if it is seen not to hold.
    pub if_false: f64,
    /// The same, for a reader.
    pub if_false_text: String,
}

fn shared<S: Serializer>(facts: &[Arc<Fact>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(facts.iter().map(Arc::as_ref))
}

fn reason<S: Serializer>(doubt: &Option<Doubt>, serializer: S) -> Result<S::Ok, S::Error> {
    doubt.map(Doubt::reason).serialize(serializer)
}

fn witness_keys<S: Serializer>(sets: &FactSets, serializer: S) -> Result<S::Ok, S::Error> {
    sets.with_keys(["witness", "witnesses"], serializer)
}

fn cut_keys<S: Serializer>(sets: &FactSets, serializer: S) -> Result<S::Ok, S::Error> {
    sets.with_keys(["cut", "cuts"], serializer)
}

impl FactSets {
    fn with_keys<S: Serializer>(&self, [one, many]: [&str; 2], to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        map.serialize_entry(many, &self.sets)?;
        map.serialize_entry(&format!("{many}_ranked"), &self.is_ranked)?;
        map.serialize_entry(&format!("{one}_count"), &self.count)?;
        map.serialize_entry(&format!("{one}_count_digits"), &self.count_digits)?;
        map.serialize_entry(&format!("{one}_count_text"), &self.count_text)?;
        map.serialize_entry(&format!("{one}_sizes"), &self.sizes)?;
        map.end()
    }
}

//! An explanation as plain data. `docs/protocol.md` describes its JSON.
//!
//! Each number has a twin that ends in `_text`, which is what to show: it keeps values that are too
//! small for a double, and tells bounds from exact values. All text may hold anything a user wrote.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::graph::DerivationGraph;
use super::place::SourcePlace;
use super::rows::WeightId;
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
    /// The likeliest instances of a goal with variables.
    pub instances: Vec<GoalInstance>,
    /// How many instances may hold, if the goal has variables.
    #[serde(skip)]
    pub instance_count: Option<usize>,
    /// Minimal sets of facts that make the goal hold.
    #[serde(flatten, serialize_with = "witness_keys")]
    pub witnesses: FactSets,
    /// Minimal sets of facts that make it fail.
    #[serde(flatten, serialize_with = "cut_keys")]
    pub cuts: FactSets,
    /// One for each ground fact or choice, largest first.
    pub influence: Vec<FactInfluence>,
    /// One for each written probability, largest first.
    pub weights: Vec<WrittenWeight>,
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
    /// The likeliest first.
    pub sets: Vec<FactSet>,
    /// Whether no other set is likelier than these.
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
    pub facts: Vec<Fact>,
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
    /// Whether a reader can do without the bindings, since at most they repeat the weight.
    #[serde(skip)]
    pub(super) is_plain: bool,
    /// Whether it is the coin of a rule for `atom`, and not `atom` itself.
    pub rule: bool,
    /// False if it is denied.
    pub holds: bool,
    /// Nothing in a library's code.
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
}

/// A written probability.
#[derive(Serialize)]
pub struct WrittenWeight {
    /// Names it to [`Analysis::what_if`](crate::Analysis::what_if), until the next edit.
    pub id: WeightId,
    /// The head, as written.
    pub atom: String,
    /// As written.
    pub value: f64,
    #[serde(skip)]
    pub(super) value_text: String,
    /// Below 1 if other heads of a disjunction take the rest.
    pub max: f64,
    /// How many ground facts or choices share it.
    pub coins: usize,
    /// Of the goal's probability, by this one.
    pub derivative: f64,
    /// The same, for a reader.
    pub derivative_text: String,
    /// Of the number.
    #[serde(flatten)]
    pub place: SourcePlace,
}

/// The value of a goal in a semiring.
#[derive(Serialize)]
pub struct Provenance {
    /// Which one.
    #[serde(skip)]
    pub semiring: SemiringName,
    /// The value.
    pub value: Annotation,
    /// The same, for a reader.
    pub value_text: String,
    /// Whether the value is too large, and only its start is given.
    pub value_cut: bool,
}

/// An element of a semiring.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Annotation {
    /// Of `boolean`.
    Truth(bool),
    /// Of `which`.
    Facts(Vec<String>),
    /// Of `why`.
    Sets(Vec<Vec<String>>),
    /// Of `polynomial`.
    Text(String),
    /// Of `confidence` and `viterbi`.
    Number(f64),
}

/// A way to sum up the derivations of a goal; [`SemiringName::summary`] tells what each gives.
#[expect(missing_docs, reason = "each has a summary")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SemiringName {
    Boolean,
    Which,
    Why,
    Polynomial,
    Confidence,
    Viterbi,
}

impl SemiringName {
    /// Each of them.
    pub const ALL: [Self; 6] =
        [Self::Boolean, Self::Which, Self::Why, Self::Polynomial, Self::Confidence, Self::Viterbi];

    /// The name that users ask for it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Which => "which",
            Self::Why => "why",
            Self::Polynomial => "polynomial",
            Self::Confidence => "confidence",
            Self::Viterbi => "viterbi",
        }
    }

    /// What its value tells about an atom.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Boolean => "Whether there is a derivation",
            Self::Which => "The facts that take part in some derivation",
            Self::Why => "The set of facts of each derivation",
            Self::Polynomial => "How many derivations use which facts, how often",
            Self::Confidence => "The best derivation's weakest fact: max and min",
            Self::Viterbi => "The best derivation's product: max and times",
        }
    }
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
        map.end()
    }
}

//! The semirings that users can ask for, and their values as data.

use serde::Serialize;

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

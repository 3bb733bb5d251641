//! What to gather for an explanation, and how much of it.

pub use problens_engine::explain::SetOrder;

use super::semirings::SemiringName;
use crate::source::Span;

/// The most facts of one set that text lists.
pub(super) const FEW_FACTS: usize = 8;

/// What to gather, and how much of it. The probability is always given.
#[derive(Clone, Copy)]
pub struct ExplainOptions<'a> {
    /// No work is done for a part that is not here.
    pub parts: &'a [ExplanationPart],
    /// The length of each list.
    pub top: usize,
    /// Which witnesses and cuts come first.
    pub order: SetOrder,
    /// The most facts kept of one set.
    pub facts: usize,
    /// The most steps kept of one proof.
    pub steps: usize,
    /// The most work for counting the witnesses, and again for the cuts and for the curves.
    pub counting: u64,
    /// The most bits of a count that is written as a JSON number.
    pub count_bits: u64,
    /// The goals whose instances could be observed. With none, any atom could.
    pub observable: &'a [String],
    /// A fact whose weight is to be swept, and over which values.
    pub sweep: Option<(&'a str, SweepValues<'a>)>,
    /// In which to give the goal's provenance.
    pub semiring: Option<SemiringName>,
    /// Whether to draw the derivation graph.
    pub picture: bool,
    /// Gives the `location` of each place.
    pub locate: &'a dyn Fn(Span) -> Option<serde_json::Value>,
}

/// As much as a person reads at once.
impl Default for ExplainOptions<'_> {
    fn default() -> Self {
        Self {
            parts: &ExplanationPart::USUAL,
            top: 5,
            order: SetOrder::Probability,
            facts: FEW_FACTS,
            steps: 28,
            // About a second's worth.
            counting: 8_000_000,
            count_bits: f64::MANTISSA_DIGITS.into(),
            observable: &[],
            sweep: None,
            semiring: None,
            picture: false,
            locate: &|_| None,
        }
    }
}

impl ExplainOptions<'_> {
    /// Whether any of `parts` is asked for.
    pub(super) fn wants(&self, parts: &[ExplanationPart]) -> bool {
        parts.iter().any(|it| self.parts.contains(it))
    }
}

/// The values that a weight is swept over.
#[derive(Clone, Copy)]
pub enum SweepValues<'a> {
    /// From 0 to 1, or some powers of ten on both sides of a rare weight.
    Around,
    /// From one value to another.
    Between(f64, f64),
    /// Just these.
    These(&'a [f64]),
}

/// A part of an explanation; [`ExplanationPart::summary`] tells what each is.
#[expect(missing_docs, reason = "each has a summary")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExplanationPart {
    Witnesses,
    Proofs,
    Cuts,
    Influence,
    Importance,
    Weights,
    Curves,
    Observations,
    WhyNot,
    World,
}

impl ExplanationPart {
    /// Each of them.
    pub const ALL: [Self; 10] = {
        use ExplanationPart::*;
        [
            Witnesses,
            Proofs,
            Cuts,
            Influence,
            Importance,
            Weights,
            Curves,
            Observations,
            WhyNot,
            World,
        ]
    };

    /// Those that are given unless others are asked for.
    pub const USUAL: [Self; 7] = {
        use ExplanationPart::*;
        [Witnesses, Proofs, Cuts, Influence, Weights, WhyNot, World]
    };

    /// The name that users ask for it by.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it tells about an atom.
    pub fn summary(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Witnesses => {
                ("witnesses", "Minimal sets of facts that make it hold: minimal cut sets")
            }
            Self::Proofs => ("proofs", "The witnesses, each with its proof"),
            Self::Cuts => ("cuts", "Minimal sets of facts that make it fail"),
            Self::Influence => ("influence", "The facts with the largest derivatives"),
            Self::Importance => {
                ("importance", "Fussell-Vesely, risk achievement and risk reduction worth")
            }
            Self::Weights => ("weights", "The derivative by each written probability"),
            Self::Curves => ("curves", "The weights, each with its sweep, in JSON and HTML"),
            Self::Observations => ("observations", "The observations that would tell most"),
            Self::WhyNot => ("why-not", "Why its probability is 0"),
            Self::World => ("world", "The most probable world of the evidence"),
        }
    }
}

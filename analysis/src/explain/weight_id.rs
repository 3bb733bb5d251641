//! How a weight is named between an explanation and a what-if.

use std::str::FromStr;

use problens_engine::logic::Outcome;
use problens_engine::program::{NodeId, Site};
use serde::{Serialize, Serializer};

/// A probability that can be changed. It is valid until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WeightId(pub(super) WeightSource);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum WeightSource {
    /// A number in the text, which its coins share: the site of its head, or of its cell.
    Written(Site),
    /// What a rule computes for one coin.
    Computed(Outcome),
}

impl std::fmt::Display for WeightId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            WeightSource::Written(Site { block, node }) => write!(f, "{block}:{}", node.0),
            WeightSource::Computed(coin) => write!(f, "coin:{}", coin.0),
        }
    }
}

impl Serialize for WeightId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for WeightId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(kind, number): (&str, &str)| {
            let number = number.parse().ok()?;
            Some(Self(match kind {
                "coin" => WeightSource::Computed(Outcome(number)),
                _ => {
                    WeightSource::Written(Site { block: kind.parse().ok()?, node: NodeId(number) })
                }
            }))
        };
        text.split_once(':').and_then(parse).ok_or_else(|| format!("there is no weight {text}"))
    }
}

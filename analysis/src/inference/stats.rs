//! The time and size of each stage of inference, for `--stats`.

use std::fmt;

use problens_engine::stats::Stage;
use serde::{Serialize, Serializer};

use super::grounding::Grounder;

/// What each stage has taken so far for one program. It displays as a table.
#[derive(Clone, Debug)]
pub struct Stats(Vec<Stage>);

impl Stats {
    pub(crate) fn of(grounder: Grounder) -> Self {
        Self(grounder.compiler.stats.stages())
    }
}

fn milliseconds(stage: &Stage) -> f64 {
    stage.time.as_micros() as f64 / 1000.0
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|stage| {
            write!(f, "{:9}{:10.3} ms", stage.name, milliseconds(stage))?;
            stage.counts.iter().try_for_each(|(name, count)| write!(f, "  {name} {count}"))?;
            writeln!(f)
        })
    }
}

/// An object with an object for each stage, which has its time as `ms` and its counts.
impl Serialize for Stats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry {
            ms: f64,
            #[serde(flatten)]
            counts: std::collections::BTreeMap<&'static str, u64>,
        }
        let entry = |it: &Stage| Entry {
            ms: milliseconds(it),
            counts: it.counts.iter().copied().collect(),
        };
        serializer.collect_map(self.0.iter().map(|stage| (stage.name, entry(stage))))
    }
}

//! What a user can set, and the defaults.

use std::time::Duration;

use problens_engine::compile::Method;
use serde::Deserialize;

/// The `problens` section of an editor's settings; the command line fills in the same.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Which inlay hints are shown.
    pub hints: Hints,
    /// Significant digits of a probability; never fewer than four are shown.
    pub digits: usize,
    /// How many witness sets a hover lists.
    pub witnesses: usize,
    /// Seconds for all the inference on one file.
    pub timeout: f64,
    /// Megabytes for inference.
    pub memory: usize,
    /// Compiles by this method alone wherever it applies, for measuring it.
    #[serde(skip)]
    pub method: Option<Method>,
}

/// Which inlay hints are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Hints {
    /// Each query's answer.
    pub queries: bool,
    /// How likely each observation was beforehand.
    pub observations: bool,
    /// The probability of each fact that the evidence moves.
    pub facts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hints: Hints::default(),
            digits: 4,
            witnesses: 3,
            timeout: 10.0,
            memory: 2000,
            method: None,
        }
    }
}

impl Default for Hints {
    fn default() -> Self {
        Self { queries: true, observations: true, facts: true }
    }
}

/// The limits that inference runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// For all the inference on one file.
    pub time: Duration,
    /// The memory that it may use.
    pub bytes: usize,
    /// The one method of compiling that it may use.
    pub method: Option<Method>,
}

impl Settings {
    /// The limits that `timeout` and `memory` set.
    pub fn limits(&self) -> Limits {
        Limits {
            time: Duration::try_from_secs_f64(self.timeout.max(0.0)).unwrap_or(Duration::MAX),
            bytes: self.memory.saturating_mul(1_000_000),
            method: self.method,
        }
    }
}

//! The answers of a program, as `run` gives them.

use problens_engine::estimate::{Estimate, Marginal};
use problens_engine::ground::{GroundQuery, TermId};
use problens_engine::real::{Probability, Real};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::doubt::Doubt;
use super::grounding::{budget, notation};
use super::run::Inference;
use crate::number;
use crate::settings::Limits;
use crate::source::{self, Db, Dialect, FileId};

/// The answers to some queries.
#[derive(Clone, Debug, Serialize)]
pub struct Answers {
    /// In the order of the queries.
    pub answers: Vec<Answer>,
    /// The probability of all the evidence together, if it is known exactly.
    pub evidence: Option<Likelihood>,
    /// How many queries have no answer, since an error could change it.
    #[serde(skip)]
    pub withheld: usize,
    /// Whether some are unknown because they depend on a decision.
    #[serde(skip)]
    pub is_undecided: bool,
}

/// The probability of one atom.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// As the dialect writes it.
    pub atom: String,
    /// The line of its query, from 1, if that is in a file.
    pub line: Option<u32>,
    /// The nearest double. If it is not `exact`, a sampled estimate or nothing.
    pub probability: Option<f64>,
    /// Its decimal logarithm, which keeps values too small for a double. Nothing for 0.
    pub log10: Option<f64>,
    /// False when a limit was reached.
    pub exact: bool,
    /// What is known instead, if it is not `exact`.
    #[serde(flatten)]
    pub bounds: Option<Bounds>,
    #[serde(skip)]
    marginal: Marginal,
}

/// What is known of a probability that is out of reach.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bounds {
    /// It is guaranteed to be at least this.
    pub lower: f64,
    /// It is guaranteed to be at most this.
    pub upper: f64,
    /// The 95% interval of the estimate.
    pub interval: Option<[f64; 2]>,
    /// How many sampled worlds the estimate rests on.
    pub samples: Option<u64>,
}

/// The probability of some evidence.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Likelihood {
    /// The nearest double.
    pub probability: f64,
    /// Its decimal logarithm. Nothing for 0.
    pub log10: Option<f64>,
}

impl Answer {
    /// The probability for a reader. Only an exact one is a bare number.
    pub fn display(&self, digits: usize) -> String {
        number::marginal(self.marginal, digits)
    }

    pub(crate) fn new(atom: String, line: Option<u32>, marginal: Marginal) -> Self {
        let (best, bounds) = match marginal {
            Marginal::Exact(exact) => (Some(exact.holds), None),
            Marginal::Estimate(it) => (it.sample.map(|it| it.mean.into()), Some(Bounds::of(it))),
            Marginal::Contradicted => (None, Some(Bounds::of(Estimate::UNKNOWN))),
        };
        let (probability, log10) = (best.map(Real::to_f64), best.and_then(log10));
        Self { atom, line, probability, log10, exact: bounds.is_none(), bounds, marginal }
    }
}

impl Bounds {
    fn of(Estimate { lower, upper, sample }: Estimate) -> Self {
        Self {
            lower: lower.to_f64(),
            // An upper bound that is too small for a double must not become 0.
            upper: upper.to_f64().max(if upper.is_impossible() { 0.0 } else { f64::MIN_POSITIVE }),
            interval: sample.map(|it| [it.low, it.high]),
            samples: sample.map(|it| it.worlds),
        }
    }
}

fn log10(value: Real) -> Option<f64> {
    (!value.is_zero()).then(|| value.log10())
}

impl Inference {
    pub(crate) fn answers(&self, db: &dyn Db, root: FileId, limits: Limits) -> Answers {
        let (grounding, notation) = (self.grounding(), notation(db, root));
        // In Probalog the evidence may differ between two askings, so it answers both.
        let answers_once = root.dialect(db) == Dialect::Problog && grounding.queries.len() > 1;
        let (mut answers, mut withheld, mut positions) =
            (Vec::<Answer>::new(), 0, FxHashMap::default());
        for (query, marginals) in self.queries() {
            let Some(instances) = self.instances(query, marginals) else {
                withheld += 1;
                continue;
            };
            let line = query.goal.map(|goal| source::line(db, root, goal));
            for (term, marginal) in instances {
                let answer =
                    || Answer::new(grounding.display(term, notation).to_string(), line, marginal);
                let first = answers_once.then(|| *positions.entry(term).or_insert(answers.len()));
                match first.and_then(|position| answers.get_mut(position)) {
                    None => answers.push(answer()),
                    // Goals run left to right, so `p(X)` may find `p(2)` with another probability
                    // than the call `p(2)` has. The latter is the atom's own.
                    Some(first) if query.is_ground && first.marginal != marginal => {
                        *first = answer()
                    }
                    Some(_) => {}
                }
            }
        }
        let evidence = budget(db, limits, |budget| self.solver.evidence(budget));
        let evidence = evidence.filter(|_| self.has_sound_evidence());
        let evidence = evidence.map(|it| Likelihood { probability: it.to_f64(), log10: log10(it) });
        let is_undecided = self.queries().any(|it| self.doubt(it.0) == Some(Doubt::Undecided));
        Answers { answers, evidence, withheld, is_undecided }
    }

    /// The instances of a query that can hold, or else the query itself. `None` if it is withheld.
    fn instances(
        &self,
        query: &GroundQuery,
        marginals: &[Marginal],
    ) -> Option<Vec<(TermId, Marginal)>> {
        let all = query.instances.iter().map(|it| it.term).zip(marginals.iter().copied());
        let possible: Vec<_> = all.filter(|(_, marginal)| !marginal.is_impossible()).collect();
        match self.doubt(query) {
            Some(Doubt::TooCostly | Doubt::Undecided) => {
                Some(vec![(query.term, Marginal::UNKNOWN)])
            }
            Some(_) => None,
            None if possible.is_empty() => {
                Some(vec![(query.term, Marginal::Exact(Probability::IMPOSSIBLE))])
            }
            None => Some(possible),
        }
    }
}

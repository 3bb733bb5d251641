//! The answers of a program, as `run` gives them.

use std::fmt::Write;

use problens_engine::estimate::{Estimate, Marginal};
use problens_engine::ground::{GroundQuery, Grounding, Notation, TermId};
use problens_engine::real::{Probability, Real};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::doubt::Doubt;
use super::grounding::{budget, notation};
use super::run::Inference;
use crate::number;
use crate::settings::Limits;
use crate::source::{self, Db, FileId};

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
    pub bounds: Option<Box<Bounds>>,
    #[serde(skip)]
    value: AnswerValue,
    #[serde(skip)]
    is_ground: bool,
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

/// What is known of one probability.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerValue(pub(crate) Marginal);

impl AnswerValue {
    /// The nearest double, unless a limit was reached or the evidence is impossible.
    pub fn exact(&self) -> Option<f64> {
        self.0.exact().map(Probability::to_f64)
    }

    /// The natural logarithm of that, which keeps values too small for a double.
    pub fn ln(&self) -> Option<f64> {
        self.0.exact().map(|it| match it.fails < it.holds {
            true => (-it.fails.to_f64()).ln_1p(),
            false => it.holds.log10() * std::f64::consts::LN_10,
        })
    }

    /// What it is guaranteed to be between, unless the evidence is impossible.
    pub fn bounds(&self) -> Option<[f64; 2]> {
        match &self.0 {
            Marginal::Exact(exact) => Some([exact.to_f64(); 2]),
            Marginal::Estimate(estimate) => {
                Some(Bounds::of(estimate)).map(|it| [it.lower, it.upper])
            }
            Marginal::Contradicted => None,
        }
    }

    /// For a reader. Only an exact one is a bare number.
    pub fn display(&self, digits: usize) -> String {
        number::marginal(&self.0, digits)
    }

    /// For a cell of a table: an exact one as a plain number, and nothing if there is no answer.
    pub fn cell(&self, digits: usize) -> String {
        match self.0 {
            Marginal::Exact(exact) => number::plain_probability(exact, digits),
            Marginal::Estimate(_) => self.display(digits),
            Marginal::Contradicted => String::new(),
        }
    }
}

impl Answers {
    /// Puts the likeliest first, and the impossible last.
    pub fn sort_by_probability(&mut self) {
        let (impossible, possible): (Vec<_>, Vec<_>) =
            self.answers.drain(..).partition(|it| it.marginal().is_impossible());
        let marginals: Vec<_> = possible.iter().map(Answer::marginal).cloned().collect();
        let ranked = Marginal::ranked(possible.into_iter().zip(marginals));
        self.answers.extend(ranked.into_iter().map(|it| it.0).chain(impossible));
    }
}

impl Likelihood {
    /// Its natural logarithm.
    pub fn ln(self) -> f64 {
        self.log10.map_or(f64::NEG_INFINITY, |it| it * std::f64::consts::LN_10)
    }

    pub(crate) fn of(value: Real) -> Self {
        Self { probability: value.to_f64(), log10: log10(value) }
    }
}

impl Answer {
    /// The probability for a reader. Only an exact one is a bare number.
    pub fn display(&self, digits: usize) -> String {
        number::instance(self.marginal(), self.is_ground, digits)
    }

    /// What is known of its probability.
    pub fn value(&self) -> &AnswerValue {
        &self.value
    }

    pub(crate) fn new(atom: String, line: Option<u32>, marginal: Marginal) -> Self {
        let (best, bounds) = match &marginal {
            Marginal::Exact(exact) => (Some(exact.holds), None),
            Marginal::Estimate(it) => (it.sample.map(|it| it.mean.holds), Some(Bounds::of(it))),
            Marginal::Contradicted => (None, Some(Bounds::of(&Estimate::UNKNOWN))),
        };
        let (least, most) =
            if bounds.is_some() { (f64::MIN_POSITIVE, 1f64.next_down()) } else { (0.0, 1.0) };
        let (probability, log10) =
            (best.map(|it| it.to_f64().clamp(least, most)), best.and_then(log10));
        Self {
            atom,
            line,
            probability,
            log10,
            exact: bounds.is_none(),
            bounds: bounds.map(Box::new),
            value: AnswerValue(marginal),
            is_ground: true,
        }
    }

    fn marginal(&self) -> &Marginal {
        &self.value.0
    }
}

impl Bounds {
    fn of(&Estimate { lower, upper, sample }: &Estimate) -> Self {
        // What a double cannot tell from 0 or 1 must not become that.
        let at_least =
            |it: Probability| if it.is_certain() { 1.0 } else { it.to_f64().min(1f64.next_down()) };
        let at_most = |it: Probability| {
            if it.is_impossible() { 0.0 } else { it.to_f64().max(f64::MIN_POSITIVE) }
        };
        Self {
            lower: at_least(lower),
            upper: at_most(upper),
            interval: sample.map(|it| [at_least(it.low), at_most(it.high)]),
            samples: sample.map(|it| it.worlds),
        }
    }
}

fn log10(value: Real) -> Option<f64> {
    (!value.is_zero()).then(|| value.log10())
}

/// Which answers the queries of a grounding give, apart from their values.
pub(crate) struct Listing<'a> {
    inference: &'a Inference,
    notation: Notation,
    /// For each query.
    lines: &'a [Option<u32>],
}

/// An answer, with its position among the instances of all the queries if it is one of them.
pub(crate) struct Listed {
    pub(crate) answer: Answer,
    pub(crate) instance: Option<usize>,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(
        inference: &'a Inference,
        notation: Notation,
        lines: &'a [Option<u32>],
    ) -> Self {
        Self { inference, notation, lines }
    }

    pub(crate) fn lines(db: &dyn Db, root: FileId, grounding: &Grounding) -> Vec<Option<u32>> {
        grounding
            .queries
            .iter()
            .map(|it| it.goal.map(|goal| source::line(db, root, goal)))
            .collect()
    }

    /// The answers, from the marginal of each instance and the probability of the evidence.
    pub(crate) fn answers(&self, marginals: &[Marginal], evidence: Option<Real>) -> Answers {
        let (inference, queries) = (self.inference, &self.inference.names().queries);
        let doubts = || queries.iter().filter_map(|it| inference.doubt(it));
        Answers {
            answers: self.list(marginals).into_iter().map(|it| it.answer).collect(),
            evidence: evidence.filter(|_| inference.has_sound_evidence()).map(Likelihood::of),
            withheld: doubts().filter(|it| !is_unknown(*it)).count(),
            is_undecided: doubts().any(|it| it == Doubt::Undecided),
        }
    }

    /// For each query that is not withheld, its instances that can hold, or else the query itself.
    pub(crate) fn list(&self, marginals: &[Marginal]) -> Vec<Listed> {
        let grounding = self.inference.names();
        // In Probalog the evidence may differ between two askings, so it answers both.
        let answers_once = self.notation == Notation::Prolog && grounding.queries.len() > 1;
        let mut listed = Vec::<Listed>::with_capacity(marginals.len());
        let (mut positions, mut next, mut atom) = (FxHashMap::default(), 0, String::new());
        for (query, &line) in grounding.queries.iter().zip(self.lines) {
            let first = next;
            next += query.instances.len();
            for (term, instance, marginal) in self.instances(query, first, marginals) {
                let mut own = || {
                    // A buffer that has grown once spares each answer its own growing.
                    atom.clear();
                    write!(atom, "{}", grounding.display(term, self.notation)).ok();
                    let answer = Answer::new(atom.clone(), line, marginal.clone());
                    Listed { answer: Answer { is_ground: term.is_ground(), ..answer }, instance }
                };
                let first = answers_once.then(|| *positions.entry(term).or_insert(listed.len()));
                match first.and_then(|position| listed.get_mut(position)) {
                    None => listed.push(own()),
                    // Goals run left to right, so `p(X)` may find `p(2)` with another probability
                    // than the call `p(2)` has. The latter is the atom's own.
                    Some(first) if query.is_ground && first.answer.marginal() != &marginal => {
                        *first = own()
                    }
                    Some(first) if query.is_ground => first.instance = instance,
                    Some(_) => {}
                }
            }
        }
        listed
    }

    /// `first` is the position of the query's first instance.
    fn instances(
        &self,
        query: &GroundQuery,
        first: usize,
        marginals: &[Marginal],
    ) -> impl Iterator<Item = (TermId, Option<usize>, Marginal)> {
        let doubt = self.inference.doubt(query);
        let shown = if doubt.is_none() { &query.instances[..] } else { &[] };
        let all = (first..).zip(shown).map(|(at, it)| (it.term, Some(at), marginals[at].clone()));
        let mut possible = all.filter(|it| !it.2.is_impossible()).peekable();
        let of_query = match doubt {
            Some(doubt) => is_unknown(doubt).then(Marginal::unknown),
            None => possible.peek().is_none().then_some(Marginal::Exact(Probability::IMPOSSIBLE)),
        };
        possible.chain(of_query.map(|marginal| (query.term, None, marginal)))
    }
}

/// Whether a query with this doubt is answered with the widest bounds, rather than withheld.
fn is_unknown(doubt: Doubt) -> bool {
    matches!(doubt, Doubt::TooCostly | Doubt::Undecided | Doubt::Continuous)
}

impl Inference {
    pub(crate) fn answers(&self, db: &dyn Db, root: FileId, limits: Limits) -> Answers {
        let evidence = budget(db, limits, |budget| self.solver.evidence(budget));
        let lines = Listing::lines(db, root, self.grounding());
        Listing::new(self, notation(db, root), &lines).answers(self.marginals(), evidence)
    }
}

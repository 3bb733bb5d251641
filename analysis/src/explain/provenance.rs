//! The value of a goal in a semiring, with every base fact as a token.

use problens_engine::budget::Budget;
use problens_engine::compile::Question;
use problens_engine::explain::semiring::{self, Failure, Labels, Polynomial, Token};
use problens_engine::explain::semiring::{Boolean, Confidence, Viterbi, Which, Why};
use problens_engine::logic::{Atom, Literal, Rule};
use problens_engine::real::Real;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Namer, outcome_of};
use super::subject::Subject;
use crate::inference::{self, Value};

/// To add one, give it a variant here and an arm in [`evaluate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semiring {
    Boolean,
    Which,
    Why,
    Polynomial,
    Confidence,
    Viterbi,
}

impl Semiring {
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

pub struct Provenance {
    pub(super) semiring: Semiring,
    pub(super) value: Annotation,
    /// Whether the value is too large, and only its start is given.
    pub(super) is_cut: bool,
}

pub(super) enum Annotation {
    Truth(bool),
    Facts(Vec<String>),
    Sets(Vec<Vec<String>>),
    Text(String),
    Number(Real),
}

/// The value of the goal of a written subject, or `None` if the budget ends first.
pub(super) fn evaluate(
    subject: &Subject,
    semiring: Semiring,
    budget: &Budget,
) -> Option<Provenance> {
    let tokens = Tokens::of(subject, budget)?;
    let (value, is_cut) = match semiring {
        Semiring::Boolean => {
            (Annotation::Truth(tokens.sum::<Boolean>(budget).ok()?.is_some()), false)
        }
        Semiring::Which => {
            let (facts, is_cut) = tokens
                .sum::<Which>(budget)
                .ok()?
                .map(|it| (it.facts, it.is_cut))
                .unwrap_or_default();
            (Annotation::Facts(tokens.names(&facts)), is_cut)
        }
        Semiring::Why => {
            // On tangled cycles, fewer sets take far fewer rounds to settle.
            let (mut sets, is_cut) =
                tokens.why::<100>(&budget.share(3)).or_else(|| tokens.why::<5>(budget))?;
            sets.sort();
            (Annotation::Sets(sets.iter().map(|set| tokens.names(set)).collect()), is_cut)
        }
        Semiring::Polynomial => match tokens.sum::<Polynomial>(budget) {
            Ok(Some(polynomial)) => {
                (Annotation::Text(tokens.polynomial(&polynomial)), polynomial.is_cut)
            }
            Ok(None) => (Annotation::Text("0".to_owned()), false),
            Err(Failure::Cycle(atoms)) => (Annotation::Text(tokens.cycle(&atoms)), false),
            Err(Failure::Stopped(_)) => return None,
        },
        Semiring::Confidence => (
            Annotation::Number(
                tokens.sum::<Confidence>(budget).ok()?.map_or(Real::ZERO, |it| it.0),
            ),
            false,
        ),
        Semiring::Viterbi => match tokens.sum::<Viterbi>(budget).ok()? {
            Some(lost) if lost.0.is_zero() => return None,
            best => (Annotation::Number(best.map_or(Real::ZERO, |it| it.0)), false),
        },
    };
    Some(Provenance { semiring, value, is_cut })
}

/// A base fact is a written fact, the coin of a probabilistic rule, or a negated goal that is
/// neither certain nor impossible. Those that print alike are one token.
struct Tokens<'a> {
    subject: &'a Subject<'a>,
    namer: Namer<'a>,
    /// By rank.
    names: Vec<String>,
    tokens: FxHashMap<Base, Token>,
    impossible: FxHashSet<Literal>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Leaf(Literal),
    Fact(Rule),
}

impl<'a> Tokens<'a> {
    fn of(subject: &'a Subject<'a>, budget: &Budget) -> Option<Self> {
        let (logic, namer) = (subject.logic(), subject.namer());

        let is_fact = |rule: &Rule| {
            let site = subject.grounding.rule_site(*rule).filter(|it| !namer.is_library(*it));
            site.is_some_and(|it| !namer.is_rule(it))
                && !logic.body(*rule).iter().any(|it| outcome_of(*it).is_some())
        };
        let mut named: Vec<(String, Base, Real)> = Vec::new();
        let mut negations = FxHashSet::from_iter(Some(subject.goal).filter(|it| it.is_negated()));
        for atom in reached(subject) {
            budget.spend(16).ok()?;
            let name = || namer.literal(atom.into());
            named.extend(
                logic.rules(atom).filter(is_fact).map(|it| (name(), Base::Fact(it), Real::ONE)),
            );
            for &leaf in logic.bodies(atom) {
                match outcome_of(leaf) {
                    _ if leaf.is_negated() => _ = negations.insert(leaf),
                    Some(it) => named.push((
                        namer.fact(it, true).name(),
                        Base::Leaf(leaf),
                        subject.probabilities[it.index()].into(),
                    )),
                    None => {}
                }
            }
        }
        let questions: Vec<_> =
            negations.into_iter().map(|literal| Question { literal, given: 0 }).collect();
        let values = inference::solve(
            (logic, subject.probabilities),
            &questions,
            &[],
            None,
            &budget.share(2),
        );
        let mut impossible = FxHashSet::default();
        for (Question { literal, .. }, value) in questions.into_iter().zip(values) {
            match value {
                Value::Exact(it) if it.is_impossible() => _ = impossible.insert(literal),
                Value::Exact(it) if it.is_certain() => {}
                Value::Exact(it) => {
                    named.push((namer.literal(literal), Base::Leaf(literal), it.holds))
                }
                _ => return None,
            }
        }
        Some(Self::ranked(subject, named, impossible))
    }

    fn ranked(
        subject: &'a Subject<'a>,
        mut named: Vec<(String, Base, Real)>,
        impossible: FxHashSet<Literal>,
    ) -> Self {
        named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (mut names, mut tokens) = (Vec::new(), FxHashMap::default());
        for (name, base, probability) in named {
            if names.last() != Some(&name) {
                names.push(name);
            }
            tokens.insert(base, Token { rank: names.len() as u32 - 1, probability });
        }
        Self { subject, namer: subject.namer(), names, tokens, impossible }
    }

    fn sum<S: semiring::Semiring>(&self, budget: &Budget) -> Result<Option<S>, Failure> {
        semiring::evaluate(self.subject.logic(), self.subject.goal, self, budget)
    }

    fn why<const MOST: usize>(&self, budget: &Budget) -> Option<(Vec<Vec<u32>>, bool)> {
        Some(self.sum::<Why<MOST>>(budget).ok()?.map(|it| (it.sets, it.is_cut)).unwrap_or_default())
    }

    fn names(&self, ranks: &[u32]) -> Vec<String> {
        ranks.iter().map(|rank| self.names[*rank as usize].clone()).collect()
    }

    /// `t + r·s + 2·r^2·s`
    fn polynomial(&self, polynomial: &Polynomial) -> String {
        let power = |run: &[u32]| match (&self.names[run[0] as usize], run.len()) {
            (name, 1) => name.clone(),
            (name, exponent) => format!("{name}^{exponent}"),
        };
        let terms = polynomial.terms.iter().map(|(facts, coefficient)| {
            let coefficient =
                (coefficient.bits() > 1 || facts.is_empty()).then(|| coefficient.to_string());
            coefficient
                .into_iter()
                .chain(facts.chunk_by(u32::eq).map(power))
                .collect::<Vec<_>>()
                .join("·")
        });
        terms.chain(polynomial.is_cut.then(|| "…".to_owned())).collect::<Vec<_>>().join(" + ")
    }

    fn cycle(&self, atoms: &[Atom]) -> String {
        const MOST: usize = 12;
        let terms: Vec<_> =
            atoms.iter().filter_map(|it| self.subject.grounding.atom_term(*it)).collect();
        let more = (terms.len() > MOST).then(|| format!("… {} more", terms.len() - MOST));
        let name = |term: &_| self.namer.term(*term);
        let steps: Vec<_> =
            terms.iter().take(MOST).map(name).chain(more).chain(terms.first().map(name)).collect();
        format!("infinitely many derivations, through the cycle {}", steps.join(" <- "))
    }
}

/// The atoms that the goal reaches through no negation.
fn reached(subject: &Subject) -> Vec<Atom> {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![subject.goal]);
    while let Some(literal) = stack.pop() {
        if let Some(atom) = literal.atom().filter(|it| !literal.is_negated() && seen.insert(*it)) {
            stack.extend(subject.logic().bodies(atom));
        }
    }
    seen.into_iter().collect()
}

impl Labels for Tokens<'_> {
    fn is_possible(&self, leaf: Literal) -> bool {
        !self.impossible.contains(&leaf)
    }

    fn leaf(&self, leaf: Literal) -> Option<Token> {
        self.tokens.get(&Base::Leaf(leaf)).copied()
    }

    fn rule(&self, rule: Rule) -> Option<Token> {
        self.tokens.get(&Base::Fact(rule)).copied()
    }
}

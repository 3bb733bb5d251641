//! The grounder's result: a ground program, with the way back to the source.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::Fault;
use super::origins::{Chance, Origin, Origins};
use super::terms::{Notation, TermId, Terms};
use super::warning::Warning;
use crate::logic::{Atom, Literal, Logic, Outcome, OutcomeWeights, Rule};
use crate::program::{Leaf, Program, Shape, Site, Term, Weights};
use crate::real::Real;

/// The part of a program that some goals depend on.
pub struct Grounding {
    pub logic: Logic,
    pub queries: Vec<GroundQuery>,
    pub observations: Vec<GroundObservation>,
    /// Only with the program's own queries.
    pub utilities: Vec<GroundUtility>,
    /// Positions in `faults` of those that the utilities reach.
    pub utility_faults: Vec<usize>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<Warning>,
    pub(super) program: Program,
    pub(super) terms: Terms,
    pub(super) sources: Sources,
    /// Every answer of a call to one of the program's predicates, with `_` for what went unread.
    pub(super) reached: Vec<Instance>,
    pub(super) reads_weights: bool,
    /// The last atoms of the logic are copies of these, in the world that interventions change.
    pub(super) originals: Vec<Atom>,
}

/// Where the atoms, rules and outcomes of a [`Logic`] come from.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) atoms: Vec<Option<TermId>>,
    pub(super) rules: Vec<Option<Site>>,
    pub(super) origins: Origins,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroundQuery {
    /// `None` for a goal of the request.
    pub goal: Option<Site>,
    /// The goal itself, with its variables.
    pub term: TermId,
    /// How many of the observations, from the first, it is conditioned on.
    pub given: usize,
    pub is_ground: bool,
    /// In printing order. A ground goal has one even if nothing derives it; a goal with
    /// variables may have none. Any fault but a left-out statement leaves none.
    pub instances: Vec<Instance>,
    /// Whether some instance holds. Only for goals of the request; otherwise false.
    pub any: Literal,
    /// Positions in [`Grounding::faults`], with those of the observations that it is given.
    pub faults: Vec<usize>,
}

impl GroundQuery {
    pub(super) fn literals_mut(&mut self) -> impl Iterator<Item = &mut Literal> {
        self.instances.iter_mut().map(|it| &mut it.literal).chain([&mut self.any])
    }
}

/// An answer to a goal, and the worlds in which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub term: TermId,
    pub literal: Literal,
}

/// One instance of an observation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroundObservation {
    pub goal: Site,
    /// The atom, without any negation.
    pub term: TermId,
    pub holds: bool,
    /// What must be true, sign included. Any fault but a left-out statement makes it `TRUE`.
    pub literal: Literal,
    /// Positions in [`Grounding::faults`].
    pub faults: Vec<usize>,
}

/// What it is worth that a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroundUtility {
    /// The first argument of its `utility/2`.
    pub goal: Site,
    /// With any negation.
    pub term: TermId,
    pub literal: Literal,
    pub worth: Real,
}

impl Grounding {
    /// The probability of each way that each choice can come out.
    pub fn weights(&self, weights: &Weights) -> OutcomeWeights {
        self.sources.origins.weigh(&self.logic, weights)
    }

    /// Whether the logic itself depends on the written probabilities, as it does through
    /// `subquery`. Other probabilities then need another grounding.
    pub fn reads_weights(&self) -> bool {
        self.reads_weights
    }

    /// What the first `given` observations say is true.
    pub fn evidence(&self, given: usize) -> Vec<Literal> {
        self.observations[..given].iter().map(|it| it.literal).collect()
    }

    pub fn origin(&self, outcome: Outcome) -> Origin {
        self.sources.origins.outcomes[outcome.index()]
    }

    /// For each of some ground atoms, the outcomes that make it true by chance.
    pub fn outcomes_of(&self, atoms: &[Term<'_>]) -> Vec<Vec<Outcome>> {
        let (mut terms, mut found) = (self.terms.clone(), FxHashMap::<_, Vec<_>>::default());
        for (outcome, origin) in (0..).map(Outcome).zip(&self.sources.origins.outcomes) {
            let is_set = self.program.is_intervention(origin.head) || self.is_decided(outcome);
            found
                .entry(origin.atom)
                .or_default()
                .extend((!origin.negated && !is_set).then_some(outcome));
        }
        atoms.iter().map(|it| found.get(&terms.import(*it)).cloned().unwrap_or_default()).collect()
    }

    /// The key of an outcome whose weight is being learned.
    pub fn tunable_key(&self, outcome: Outcome) -> Option<Vec<String>> {
        let Chance::Tunable(weight) = self.origin(outcome).weight else { return None };
        Some(super::tunable::key(&self.terms, weight))
    }

    /// The term of an atom, or `None` for a helper: a negated conjunction, "some instance of
    /// a goal", a step of `findall`, or the negated heads that inhibit an atom.
    pub fn atom_term(&self, atom: Atom) -> Option<TermId> {
        self.sources.atoms[atom.index()]
    }

    /// The head of the clause that a rule is an instance of.
    pub fn rule_site(&self, rule: Rule) -> Option<Site> {
        self.sources.rules[rule.index()]
    }

    /// The helpers that hold where a negated head inhibits an atom. Each rule for the atom denies
    /// one, though its clause does not.
    pub(crate) fn inhibitors(&self) -> FxHashSet<Literal> {
        let (logic, heads) = (&self.logic, self.program.negated_heads().collect::<FxHashSet<_>>());
        if heads.is_empty() {
            return FxHashSet::default();
        }
        let helpers = || logic.atoms().filter(|it| self.atom_term(*it).is_none());
        let inhibits = |rule| self.rule_site(rule).is_some_and(|it| heads.contains(&it));
        let mut all: FxHashSet<Literal> =
            helpers().filter(|it| logic.rules(*it).any(inhibits)).map(Literal::from).collect();
        // For a call with variables, one more helper joins those of its instances.
        let joins = |atom: &Atom| logic.bodies(*atom).iter().any(|it| all.contains(it));
        all.extend(helpers().filter(joins).map(Literal::from).collect::<Vec<_>>());
        all
    }

    pub fn display(&self, term: TermId, notation: Notation) -> impl Display {
        self.terms.display(term, notation)
    }

    /// Puts items in the order of their outcomes' heads in the text, and then of their bindings.
    pub fn sort_heads<T: Copy>(&self, items: &mut [T], outcome: impl Fn(&T) -> Outcome) {
        self.terms.sort(items, |it| self.origin(outcome(it)).bindings);
        items.sort_by_key(|it| self.origin(outcome(it)).head);
    }

    /// The instances of `pattern` that the goals reached, in printing order.
    pub fn reached(&self, pattern: Term<'_>) -> Vec<Instance> {
        let mut terms = self.terms.clone();
        let pattern = terms.import(pattern);
        let mut seen = FxHashSet::default();
        let matches = |it: &Instance| terms.matching(pattern, it.term).is_some();
        let mut instances: Vec<_> =
            self.reached.iter().copied().filter(|it| matches(it) && seen.insert(it.term)).collect();
        terms.sort(&mut instances, |instance| instance.term);
        instances
    }

    /// The value that each named variable of `pattern` has in `instance`, left to right.
    pub fn bindings<'p>(&self, pattern: Term<'p>, instance: TermId) -> Vec<(&'p str, TermId)> {
        let mut found = Vec::new();
        let mut pending = vec![(pattern, instance)];
        while let Some((pattern, value)) = pending.pop() {
            if let Shape::Leaf(Leaf::Variable { name, .. }) = pattern.shape()
                && name != "_"
                && value != TermId::UNREAD
                && found.iter().all(|(other, _)| *other != name)
            {
                found.push((name, value));
            }
            let parts = self.terms.parts_like(pattern, value);
            pending.extend(
                pattern.arguments().into_iter().zip(parts).collect::<Vec<_>>().into_iter().rev(),
            );
        }
        found
    }

    /// The variables of the clause that made an outcome's choice, with their names and values. They
    /// tell apart two choices for the same head.
    pub fn choice_bindings(&self, outcome: Outcome) -> Vec<(Term<'_>, &str, TermId)> {
        let origin = self.origin(outcome);
        let block = &self.program.blocks[origin.head.block as usize];
        let named = |pair: &[TermId]| {
            let node = crate::program::NodeId(pair[0].as_small_integer()? as u32);
            match block.term(node).shape() {
                Shape::Leaf(Leaf::Variable { name, .. }) => Some((block.term(node), name, pair[1])),
                _ => None,
            }
        };
        self.terms.arguments(origin.bindings).chunks_exact(2).filter_map(named).collect()
    }
}

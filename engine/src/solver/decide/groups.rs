//! How the utilities and the observations depend on the decisions, and which can be solved apart.

use std::collections::BTreeMap;

use crate::compile::split;
use crate::ground::{GroundUtility, Grounding};
use crate::logic::{Choice, Dependents, Literal, Logic, Outcome, Subject};
use crate::real::Real;

pub(super) struct Structure<'a> {
    pub(super) grounding: &'a Grounding,
    /// What depends on a decision.
    pub(super) decided: Dependents,
    /// What depends on chance.
    random: Dependents,
    atoms: Vec<Dependence>,
}

/// Utilities whose sum no other group's decisions change, with the evidence that bears on them.
#[derive(Default)]
pub(super) struct DecisionGroup {
    /// Positions among those of the grounding.
    pub(super) utilities: Vec<usize>,
    /// The observations that depend on chance alone.
    pub(super) evidence: Vec<Literal>,
    /// Those that depend on decisions alone, and so forbid some strategies.
    pub(super) constraints: Vec<Literal>,
    /// Those that depend on both.
    pub(super) mixed: Vec<Literal>,
}

/// How something depends on the decisions.
#[derive(Clone, Copy)]
struct Dependence {
    /// The least and the greatest of them.
    span: Option<(Choice, Choice)>,
    /// In each world it holds anyway, or else just if one of some set of them is taken.
    is_coverage: bool,
}

impl Dependence {
    const NONE: Self = Self { span: None, is_coverage: true };

    fn or(self, other: Self) -> Self {
        let spans = self.span.into_iter().chain(other.span);
        let span = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self { span, is_coverage: self.is_coverage && other.is_coverage }
    }
}

impl<'a> Structure<'a> {
    pub(super) fn of(grounding: &'a Grounding) -> Self {
        let logic = &grounding.logic;
        let mut structure = Self {
            grounding,
            decided: Dependents::of(logic, |it| grounding.is_decided(it)),
            random: Dependents::of(logic, |it| !grounding.is_decided(it)),
            atoms: vec![Dependence::NONE; logic.atom_count()],
        };
        for atoms in logic.components().iter() {
            let mut all = Dependence::NONE;
            for rule in atoms.iter().flat_map(|it| logic.rules(*it)) {
                let decided = logic.body(rule).iter().filter(|it| structure.decided.has(**it));
                all.is_coverage &= decided.clone().count() <= 1;
                all = decided.fold(all, |all, it| all.or(structure.dependence(*it)));
            }
            atoms.iter().for_each(|it| structure.atoms[it.index()] = all);
        }
        structure
    }

    /// The ways of a decision. The first is to take nothing, where that is allowed.
    pub(super) fn ways(&self, choice: Choice) -> impl Iterator<Item = Option<Outcome>> + use<> {
        let logic = &self.grounding.logic;
        let nothing = (!logic.is_exhaustive(choice)).then_some(None);
        nothing.into_iter().chain(logic.outcomes(choice).map(Some))
    }

    /// Whether taking a yes-or-no decision adds less to this utility the more others are taken.
    pub(super) fn has_diminishing_returns(&self, utility: &GroundUtility) -> bool {
        let wanted = utility.literal.negated_if(utility.worth < Real::ZERO);
        let Dependence { span, is_coverage } = self.dependence(wanted);
        is_coverage || span.is_none_or(|(least, greatest)| least == greatest)
    }

    /// Utilities that share only chance add up, whatever is decided for each. But mixed evidence
    /// lets a decision change the odds of all the chance that it is connected with.
    pub(super) fn groups(&self) -> Vec<DecisionGroup> {
        let Grounding { logic, utilities, observations, .. } = self.grounding;
        let evidence = self.grounding.evidence(observations.len());
        let roots: Vec<_> = utilities.iter().map(|it| it.literal).chain(evidence).collect();
        let (by_all, by_decision) = (classes(logic, &roots), classes(&self.skeleton(), &roots));
        let mut shared: BTreeMap<usize, DecisionGroup> = BTreeMap::new();
        for (&literal, class) in roots.iter().zip(&by_all).skip(utilities.len()) {
            let group = shared.entry(*class).or_default();
            match (self.decided.has(literal), self.random.has(literal)) {
                (false, _) => group.evidence.push(literal),
                (true, true) => group.mixed.push(literal),
                (true, false) => {}
            }
        }
        let mut groups = BTreeMap::new();
        for (position, &literal) in roots.iter().enumerate() {
            let (is_utility, is_decided) = (position < utilities.len(), self.decided.has(literal));
            if !is_utility && !is_decided {
                continue;
            }
            let DecisionGroup { evidence, mixed, .. } = shared.entry(by_all[position]).or_default();
            let own = (is_decided && mixed.is_empty()).then_some(by_decision[position]);
            let group = groups.entry((by_all[position], own)).or_insert_with(|| DecisionGroup {
                evidence: evidence.clone(),
                mixed: mixed.clone(),
                ..DecisionGroup::default()
            });
            if is_utility {
                group.utilities.push(position);
            } else if !self.random.has(literal) {
                group.constraints.push(literal);
            }
        }
        groups.into_values().collect()
    }

    fn dependence(&self, literal: Literal) -> Dependence {
        let own = match literal.subject() {
            Subject::Atom(atom) if self.decided.has(literal) => self.atoms[atom.index()],
            Subject::Outcome(outcome) if self.decided.has(literal) => {
                let choice = self.grounding.logic.choice_of(outcome);
                Dependence { span: Some((choice, choice)), is_coverage: true }
            }
            _ => return Dependence::NONE,
        };
        Dependence { is_coverage: own.is_coverage && !literal.is_negated(), ..own }
    }

    /// The logic with only the links that lead to a decision.
    fn skeleton(&self) -> Logic {
        let (logic, mut skeleton) = (&self.grounding.logic, self.grounding.logic.without_rules());
        for atom in logic.atoms() {
            skeleton
                .push_rule(logic.bodies(atom).iter().copied().filter(|it| self.decided.has(*it)));
            skeleton.finish_atom();
        }
        skeleton
    }
}

/// For each literal a number, the same for all that are connected.
fn classes(logic: &Logic, literals: &[Literal]) -> Vec<usize> {
    let mut classes = vec![0; literals.len()];
    for (class, group) in split(logic, &[], literals).into_iter().enumerate() {
        group.evidence.into_iter().for_each(|member| classes[member] = class);
    }
    classes
}

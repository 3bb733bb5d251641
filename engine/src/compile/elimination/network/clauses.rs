//! Finds the annotated disjunctions in a ground program, and the order in which to take its atoms.
//!
//! A choice is private if all the rules that read it have one body otherwise. It then needs no
//! variable: it is the weights of that clause. The heads of one such clause are a unit.

use crate::compile::problem::Problem;
use crate::compile::sets::Lists;
use crate::logic::{Atom, Choice, Components, Literal, Logic, Outcome, Rule, Subject};

/// A rule that reads an outcome of a private choice.
#[derive(Clone, Copy)]
pub(super) struct PrivateRule {
    pub(super) outcome: Outcome,
    pub(super) rule: Rule,
    pub(super) head: Atom,
    /// The head is only ever observed to be false, so the rule just rules its outcome out. Such a
    /// head joins no unit, or one that many clauses share would make a single unit of them all.
    pub(super) is_denial: bool,
}

pub(super) struct Clauses<'a> {
    pub(super) logic: &'a Logic,
    /// The atoms that the questions and the evidence depend on.
    is_needed: Vec<bool>,
    /// The atoms that nothing reads or asks about, and that are only observed to be false.
    is_denied: Vec<bool>,
    /// The outcomes that something reads.
    is_read: Vec<bool>,
    private_outcomes: Vec<Option<Outcome>>,
    /// For each private choice, in the order of outcomes.
    effects: Lists<PrivateRule>,
    /// For each rule with a private choice, another head of that choice. These form a ring.
    siblings: Vec<Option<Atom>>,
}

/// A unit, or the atoms of a cycle.
pub(super) struct Component<'a> {
    pub(super) atoms: &'a [Atom],
    pub(super) is_cycle: bool,
    /// It reads only components of earlier waves.
    pub(super) wave: u32,
}

impl<'a> Clauses<'a> {
    /// `problem` has its constants folded, and every question is given `shared` observations.
    /// Also gives the units and cycles, each after those that it reads.
    pub(super) fn of(problem: &'a Problem, shared: usize) -> (Self, Components) {
        let logic = &problem.logic;
        let mut clauses = Self {
            logic,
            is_needed: vec![false; logic.atom_count()],
            is_denied: vec![false; logic.atom_count()],
            is_read: vec![false; logic.outcome_count()],
            private_outcomes: Vec::new(),
            effects: Lists::default(),
            siblings: Vec::new(),
        };
        let mut is_private = clauses.mark_reached(problem, shared);
        clauses.keep_those_with_one_body(&mut is_private);
        loop {
            clauses.assign_rules(&mut is_private);
            let components = Components::of(logic.atom_count(), |atom| clauses.links(atom));
            if !clauses.break_units_on_cycles(&components, &mut is_private) {
                return (clauses, components);
            }
        }
    }

    /// The needed components, by wave.
    pub(super) fn waves<'c>(&self, components: &'c Components) -> Vec<Component<'c>> {
        let mut all: Vec<Component> = Vec::with_capacity(components.iter().len());
        for (index, atoms) in components.iter().enumerate() {
            let mut component = Component { atoms, is_cycle: false, wave: 0 };
            for read in atoms.iter().flat_map(|atom| self.atoms_read(*atom)) {
                match components.index_of(read) {
                    other if other == index => component.is_cycle = true,
                    other => component.wave = component.wave.max(all[other].wave + 1),
                }
            }
            all.push(component);
        }
        all.retain(|component| self.is_needed[component.atoms[0].index()]);
        all.sort_by_key(|component| component.wave);
        all
    }

    /// For each atom, the components that read it.
    pub(super) fn readers(&self, components: &Components) -> Lists<u32> {
        let mut last_reader = vec![u32::MAX; self.logic.atom_count()];
        let mut pairs = Vec::new();
        for (reader, atoms) in (0..).zip(components.iter()) {
            for read in atoms.iter().flat_map(|atom| self.atoms_read(*atom)) {
                if std::mem::replace(&mut last_reader[read.index()], reader) != reader {
                    pairs.push((read.0, reader));
                }
            }
        }
        Lists::grouped(self.logic.atom_count(), &pairs)
    }

    /// One rule for each clause that `head` stands for, with its private choice. A disjunction
    /// is listed under just one of its heads.
    pub(super) fn of_head(&self, head: Atom) -> impl Iterator<Item = (Rule, Option<Choice>)> {
        self.logic.rules(head).filter_map(|rule| match self.private_choice(rule) {
            None => Some((rule, None)),
            Some(choice) => {
                let first = self.effects(choice).iter().find(|effect| !effect.is_denial)?;
                (first.rule == rule).then_some((rule, Some(choice)))
            }
        })
    }

    pub(super) fn effects(&self, choice: Choice) -> &[PrivateRule] {
        &self.effects[choice.index()]
    }

    pub(super) fn is_read(&self, outcome: Outcome) -> bool {
        self.is_read[outcome.index()]
    }

    /// The body of `rule` without the outcomes of `choice`.
    pub(super) fn body_without(
        &self,
        rule: Rule,
        choice: Option<Choice>,
    ) -> impl Iterator<Item = Literal> + use<'a> {
        let logic = self.logic;
        let is_kept =
            move |it: &Literal| it.outcome().is_none_or(|it| Some(logic.choice_of(it)) != choice);
        logic.body(rule).iter().copied().filter(is_kept)
    }

    fn private_choice(&self, rule: Rule) -> Option<Choice> {
        self.private_outcomes[rule.index()].map(|outcome| self.logic.choice_of(outcome))
    }

    fn atoms_read(&self, head: Atom) -> impl Iterator<Item = Atom> + use<'a> {
        let body = if self.is_needed[head.index()] { self.logic.bodies(head) } else { &[] };
        body.iter().filter_map(|literal| literal.atom())
    }

    fn links(&self, head: Atom) -> impl Iterator<Item = Atom> {
        let siblings = self.logic.rules(head).filter_map(|rule| self.siblings[rule.index()]);
        self.atoms_read(head).chain(siblings)
    }

    fn needed_rules(&self) -> impl Iterator<Item = (Atom, Rule)> {
        let heads = self.logic.atoms().filter(|atom| self.is_needed[atom.index()]);
        heads.flat_map(|head| self.logic.rules(head).map(move |rule| (head, rule)))
    }

    /// Returns which choices may be private: those that are not asked about or observed.
    fn mark_reached(&mut self, problem: &Problem, shared: usize) -> Vec<bool> {
        let (logic, mut pending) = (self.logic, Vec::new());
        let mut is_private = vec![true; logic.choice_count()];
        let questions = problem.questions.iter().map(|question| (question.literal, false));
        let evidence = (problem.evidence.iter().enumerate())
            .map(|(position, literal)| (*literal, position < shared && literal.is_negated()));
        for (literal, is_denied) in questions.chain(evidence) {
            self.reach(literal, is_denied, &mut pending);
            if let Some(outcome) = literal.outcome() {
                is_private[logic.choice_of(outcome).index()] = false;
            }
        }
        while let Some(head) = pending.pop() {
            logic.bodies(head).iter().for_each(|it| self.reach(*it, false, &mut pending));
        }
        is_private
    }

    fn reach(&mut self, literal: Literal, is_denied: bool, pending: &mut Vec<Atom>) {
        match literal.subject() {
            Subject::True => {}
            Subject::Outcome(outcome) => self.is_read[outcome.index()] = true,
            Subject::Atom(atom) if self.is_needed[atom.index()] => {
                self.is_denied[atom.index()] &= is_denied;
            }
            Subject::Atom(atom) => {
                (self.is_needed[atom.index()], self.is_denied[atom.index()]) = (true, is_denied);
                pending.push(atom);
            }
        }
    }

    fn keep_those_with_one_body(&self, is_private: &mut [bool]) {
        let mut first_rules = vec![None; self.logic.choice_count()];
        for (_, rule) in self.needed_rules() {
            let mut previous = None;
            for literal in self.logic.body(rule) {
                let Some(outcome) = literal.outcome() else { continue };
                let choice = self.logic.choice_of(outcome);
                let first = *first_rules[choice.index()].get_or_insert(rule);
                let body = |rule| self.body_without(rule, Some(choice));
                // Bodies are sorted, so two outcomes of one choice follow each other.
                let is_repeated = previous.replace(choice) == Some(choice);
                is_private[choice.index()] = is_private[choice.index()]
                    && !literal.is_negated()
                    && !is_repeated
                    && (first == rule || body(first).eq(body(rule)));
            }
        }
    }

    /// Gives each rule its private choice. Where one body has several, only the last stays so.
    fn assign_rules(&mut self, is_private: &mut [bool]) {
        let logic = self.logic;
        let (mut private_outcomes, mut effects) = (vec![None; logic.rule_count()], Vec::new());
        for (head, rule) in self.needed_rules() {
            for outcome in logic.body(rule).iter().rev().filter_map(|it| it.outcome()) {
                let choice = logic.choice_of(outcome);
                is_private[choice.index()] &= private_outcomes[rule.index()].is_none();
                if is_private[choice.index()] {
                    private_outcomes[rule.index()] = Some(outcome);
                    effects
                        .push((outcome.0, PrivateRule { outcome, rule, head, is_denial: false }));
                }
            }
        }
        let by_outcome = Lists::grouped(logic.outcome_count(), &effects);
        self.private_outcomes = private_outcomes;
        self.siblings = vec![None; logic.rule_count()];
        self.effects.clear();
        for choice in logic.choices() {
            let effects = || logic.outcomes(choice).flat_map(|it| &by_outcome[it.index()]);
            let is_denied = |effect: &PrivateRule| self.is_denied[effect.head.index()];
            let has_unit = !effects().all(is_denied);
            let effects =
                effects().map(|it| PrivateRule { is_denial: has_unit && is_denied(it), ..*it });
            self.effects.push(effects);
            let unit = self.effects[choice.index()].iter().filter(|effect| !effect.is_denial);
            for (effect, next) in unit.clone().zip(unit.cycle().skip(1)) {
                self.siblings[effect.rule.index()] =
                    (next.head != effect.head).then_some(next.head);
            }
        }
    }

    /// A unit that depends on itself cannot be one variable, so its choices become variables.
    /// Returns whether there was one.
    fn break_units_on_cycles(&self, components: &Components, is_private: &mut [bool]) -> bool {
        let mut has_changed = false;
        for (index, atoms) in components.iter().enumerate().filter(|it| it.1.len() > 1) {
            let mut read = atoms.iter().flat_map(|atom| self.atoms_read(*atom));
            if read.any(|atom| components.index_of(atom) == index) {
                let rules = atoms.iter().flat_map(|atom| self.logic.rules(*atom));
                let shared = rules.filter(|rule| self.siblings[rule.index()].is_some());
                for choice in shared.filter_map(|rule| self.private_choice(rule)) {
                    (is_private[choice.index()], has_changed) = (false, true);
                }
            }
        }
        has_changed
    }
}

//! Rules regrouped around their choices, which is the form that is ordered and swept.

use std::ops::Range;

use super::problem::{Problem, Question};
use super::sets::Lists;
use crate::logic::{Atom, Choice, Components, Literal, Logic, Subject};

/// A program as steps. Each makes at most one choice, and no choice is in two steps.
///
/// When all the guards of a step hold, the effects for the outcome of its choice take place. So
/// `0.3::a :- b, \+ c.`, with `b` on a cycle through `a`, has the guard `\+ c` and one effect: if
/// the coin is true, `b` implies `a`. An atom is *settled* once all its rules have had their steps.
/// A guard must be settled before its step, but the source of an effect need not be: that is how
/// a cycle is cut. A choice that rules with different guards share has a step of its own, which
/// records its outcome in helper atoms.
pub(super) struct Steps {
    pub(super) choices: Vec<Option<Choice>>,
    /// About atoms only.
    pub(super) guards: Lists<Literal>,
    /// In the order of their outcomes.
    pub(super) effects: Lists<Effect>,
    /// For each atom, the first of those that it shares a cycle with.
    pub(super) components: Vec<u32>,
    /// Which atoms may be read before they are settled: those on a cycle, or fed by one.
    pub(super) is_recursive: Vec<bool>,
    /// About atoms and constants only, as is `evidence`.
    pub(super) questions: Vec<Question>,
    pub(super) evidence: Vec<Literal>,
    /// Whether no rule has two atoms of its own cycle. If one does, the second is a guard.
    pub(super) is_linear: bool,
}

/// If the choice has this outcome, then `head` holds wherever `source` does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    /// The position of an outcome in its choice, or one past the last for none.
    pub(super) outcome: u32,
    pub(super) source: Option<Atom>,
    pub(super) head: Atom,
}

impl Steps {
    /// The steps of a simplified problem. Steps with guards come after those that settle them.
    pub(super) fn of(problem: &Problem) -> Self {
        let mut drafts = StepDrafts::new(problem);
        let components = problem.logic.components();
        for atoms in components.iter() {
            for atom in atoms {
                drafts.steps.components[atom.index()] = atoms[0].0;
                drafts.steps.is_recursive[atom.index()] = atoms.len() > 1;
            }
            for head in atoms {
                for rule in problem.logic.rules(*head) {
                    drafts.add_rule(*head, problem.logic.body(rule), &components);
                }
            }
        }
        drafts.finish(problem)
    }

    pub(super) fn len(&self) -> usize {
        self.choices.len()
    }

    pub(super) fn atom_count(&self) -> usize {
        self.components.len()
    }

    /// The atoms in the guards of `step`.
    pub(super) fn guard_atoms(&self, step: usize) -> impl Iterator<Item = Atom> {
        self.guards[step].iter().filter_map(|guard| guard.atom())
    }

    /// Every atom that `step` reads or writes, perhaps with repeats.
    pub(super) fn mentions(&self, step: usize) -> impl Iterator<Item = Atom> {
        let effects = self.effects[step].iter();
        self.guard_atoms(step).chain(effects.flat_map(|it| it.source.into_iter().chain([it.head])))
    }

    /// The choices in the order of their steps.
    pub(super) fn choices_in(&self, order: &[u32]) -> Vec<Choice> {
        order.iter().filter_map(|step| self.choices[*step as usize]).collect()
    }

    /// The atoms of `logic`, each after those that it needs outside its cycle.
    pub(super) fn atoms_in(&self, order: &[u32], logic: &Logic) -> Vec<Atom> {
        let mut times = vec![0; self.atom_count()];
        for (step, time) in order.iter().map(|step| *step as usize).zip(1..) {
            for atom in self.mentions(step).filter(|atom| self.is_recursive[atom.index()]) {
                times[atom.index()] =
                    if times[atom.index()] == 0 { time } else { times[atom.index()] };
            }
            let heads = self.effects[step].iter().map(|effect| effect.head.index());
            heads.filter(|head| !self.is_recursive[*head]).for_each(|head| times[head] = time);
        }
        let mut atoms: Vec<Atom> = logic.atoms().collect();
        atoms.sort_by_key(|atom| times[atom.index()]);
        atoms
    }

    fn add_atom(&mut self) -> Atom {
        let atom = Atom(self.atom_count() as u32);
        self.components.push(atom.0);
        self.is_recursive.push(false);
        atom
    }

    fn push(
        &mut self,
        choice: Option<Choice>,
        guards: impl IntoIterator<Item = Literal>,
        effects: impl IntoIterator<Item = Effect>,
    ) {
        self.choices.push(choice);
        self.guards.push(guards);
        self.effects.push(effects);
    }
}

/// A body longer than this is checked a literal at a time, not kept whole until the end.
const LONGEST_BODY: usize = 10;
/// So are this many literals that nothing else mentions.
const MOST_PRIVATE_LITERALS: usize = 3;

/// A rule on its way to a step.
struct StepDraft {
    head: Atom,
    source: Option<Atom>,
    /// The literal about the choice that this rule would like to make itself.
    own: Option<(Choice, Literal)>,
    guards: Range<usize>,
}

struct StepDrafts<'a> {
    logic: &'a Logic,
    steps: Steps,
    drafts: Vec<StepDraft>,
    guards: Vec<Literal>,
    atom_mentions: Vec<u32>,
    outcome_mentions: Vec<u32>,
}

impl<'a> StepDrafts<'a> {
    fn new(Problem { logic, .. }: &'a Problem) -> Self {
        let mut atom_mentions = vec![0; logic.atom_count()];
        let mut outcome_mentions = vec![0; logic.outcome_count()];
        for literal in logic.atoms().flat_map(|atom| logic.bodies(atom)) {
            match literal.subject() {
                Subject::True => {}
                Subject::Atom(atom) => atom_mentions[atom.index()] += 1,
                Subject::Outcome(outcome) => outcome_mentions[outcome.index()] += 1,
            }
        }
        let steps = Steps {
            choices: Vec::with_capacity(logic.rule_count()),
            guards: Lists::default(),
            effects: Lists::default(),
            components: vec![0; logic.atom_count()],
            is_recursive: vec![false; logic.atom_count()],
            questions: Vec::new(),
            evidence: Vec::new(),
            is_linear: true,
        };
        let drafts = Vec::with_capacity(logic.rule_count());
        Self { logic, steps, drafts, guards: Vec::new(), atom_mentions, outcome_mentions }
    }

    fn mentions(&self, literal: Literal) -> u32 {
        match literal.subject() {
            Subject::True => 0,
            Subject::Atom(atom) => self.atom_mentions[atom.index()],
            Subject::Outcome(outcome) => self.outcome_mentions[outcome.index()],
        }
    }

    fn add_rule(&mut self, head: Atom, body: &[Literal], components: &Components) {
        let is_near = |literal: &Literal| {
            literal.atom().is_some_and(|it| components.index_of(it) == components.index_of(head))
        };
        let is_recursive =
            |it: &&Literal| it.atom().is_some_and(|it| self.steps.is_recursive[it.index()]);
        let mut near = body.iter().copied().filter(is_near);
        let mut recursive = body.iter().filter(is_recursive).copied();
        let source =
            near.next().or_else(|| recursive.next().filter(|_| recursive.next().is_none()));
        self.steps.is_linear &= near.next().is_none();
        let source = source.filter(|literal| !literal.is_negated());
        self.steps.is_recursive[head.index()] |= source.is_some();

        let rest = body.iter().copied().filter(|literal| Some(*literal) != source);
        let source = source.and_then(Literal::atom);
        let is_private = |literal: &Literal| self.mentions(*literal) == 1 && !is_near(literal);
        let is_long = body.len() > LONGEST_BODY;
        if !is_long && rest.clone().filter(is_private).count() < MOST_PRIVATE_LITERALS {
            return self.add_draft(head, source, rest);
        }
        let (apart, kept): (Vec<_>, Vec<_>) =
            rest.partition(|literal| is_private(literal) || is_long && !is_near(literal));
        let some_fails = self.steps.add_atom();
        for literal in apart {
            self.add_draft(some_fails, None, [!literal].into_iter());
        }
        self.add_draft(head, source, kept.into_iter().chain([!Literal::from(some_fails)]));
    }

    fn add_draft(
        &mut self,
        head: Atom,
        source: Option<Atom>,
        literals: impl Iterator<Item = Literal> + Clone,
    ) {
        let choice = |it: Literal| Some((self.logic.choice_of(it.outcome()?), it));
        let is_one_outcome = |(choice, literal): &(Choice, Literal)| {
            !literal.is_negated() || self.logic.outcomes(*choice).len() == 1
        };
        let own = literals.clone().filter_map(choice).filter(is_one_outcome);
        let own = own.min_by_key(|(_, literal)| self.mentions(*literal));
        let start = self.guards.len();
        self.guards.extend(literals.filter(|literal| own.is_none_or(|own| own.1 != *literal)));
        self.drafts.push(StepDraft { head, source, own, guards: start..self.guards.len() });
    }

    fn finish(mut self, problem: &Problem) -> Steps {
        let owners = self.drafts.iter().zip(0..);
        let owners: Vec<_> = owners.filter_map(|(it, index)| Some((it.own?.0.0, index))).collect();
        let owners: Lists<u32> = Lists::grouped(self.logic.choice_count(), &owners);
        let records = self.record_shared_choices(problem, &owners);
        let about_atom = |literal: Literal| match literal.outcome() {
            Some(it) => records[it.index()].negated_if(literal.is_negated()),
            None => literal,
        };
        let is_local = |(_, own): &(Choice, Literal)| about_atom(*own).atom().is_none();
        let Self { logic, mut steps, drafts, guards, .. } = self;
        let mut effects = Vec::new();
        for (draft, index) in drafts.iter().zip(0..) {
            let guards = guards[draft.guards.clone()].iter().copied();
            let Some((choice, _)) = draft.own.filter(is_local) else {
                let guards = guards.chain(draft.own.map(|own| own.1)).map(about_atom);
                steps.push(None, guards, [draft.effect(0)]);
                continue;
            };
            if owners[choice.index()][0] == index {
                let owners = owners[choice.index()].iter().map(|it| &drafts[*it as usize]);
                effects.extend(owners.map(|owner| owner.effect(owner.outcome(logic))));
                effects.sort_by_key(|effect| effect.outcome);
                steps.push(Some(choice), guards.map(about_atom), effects.drain(..));
            }
        }
        let ask = |it: &Question| Question { literal: about_atom(it.literal), ..*it };
        steps.questions = problem.questions.iter().map(ask).collect();
        steps.evidence = problem.evidence.iter().copied().map(about_atom).collect();
        steps
    }

    /// Gives a step to each choice that no one set of guards owns. Returns the helper atom of
    /// each of their outcomes, and a constant for the other outcomes.
    fn record_shared_choices(&mut self, problem: &Problem, owners: &Lists<u32>) -> Vec<Literal> {
        let logic = self.logic;
        let mut is_read = vec![false; logic.outcome_count()];
        let asked = problem.questions.iter().map(|question| &question.literal);
        for literal in self.guards.iter().chain(asked).chain(&problem.evidence) {
            literal.outcome().inspect(|outcome| is_read[outcome.index()] = true);
        }
        let mut records = vec![Literal::FALSE; logic.outcome_count()];
        for choice in logic.choices() {
            let guards = |owner: u32| &self.guards[self.drafts[owner as usize].guards.clone()];
            if owners[choice.index()].windows(2).all(|pair| guards(pair[0]) == guards(pair[1]))
                && !logic.outcomes(choice).any(|outcome| is_read[outcome.index()])
            {
                continue;
            }
            let mut effects = Vec::new();
            for (outcome, position) in logic.outcomes(choice).zip(0..) {
                if is_read[outcome.index()] || self.outcome_mentions[outcome.index()] > 0 {
                    let head = self.steps.add_atom();
                    records[outcome.index()] = head.into();
                    effects.push(Effect { outcome: position, source: None, head });
                }
            }
            self.steps.push(Some(choice), [], effects);
        }
        records
    }
}

impl StepDraft {
    fn effect(&self, outcome: u32) -> Effect {
        Effect { outcome, source: self.source, head: self.head }
    }

    /// The position of the outcome that its own choice must have.
    fn outcome(&self, logic: &Logic) -> u32 {
        let (choice, literal) = self.own.expect("it owns a choice");
        let [outcome, first] = [literal.outcome(), logic.outcomes(choice).next()];
        outcome.zip(first).map_or(0, |(it, first)| it.0 - first.0) + u32::from(literal.is_negated())
    }
}

//! Folds constants, and replaces facts and aliases by what they stand for.

use rustc_hash::FxHashMap;

use super::problem::{Problem, Question};
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Outcome, Subject};

/// An equivalent problem over the same choices. Its bodies are sorted and hold no constant, no
/// repeated literal and not their own head. Some of its atoms may be needed no more.
pub(super) fn simplify(problem: &Problem, budget: &Budget) -> Result<Problem, Stop> {
    let old = &problem.logic;
    let mut simplifier = Simplifier {
        old,
        new: Logic::default(),
        meanings: vec![Literal::FALSE; old.atom_count()],
        literals: Vec::new(),
        ends: Vec::new(),
    };
    for choice in old.choices() {
        simplifier.new.push_choice(old.outcomes(choice).len(), old.is_exhaustive(choice));
    }
    for component in old.components().iter() {
        budget.spend(component.len())?;
        match component {
            [atom] => simplifier.add_alone(*atom),
            cycle => simplifier.add_cycle(cycle),
        }
    }
    let ask = |it: &Question| Question { literal: simplifier.meaning(it.literal), ..*it };
    Ok(Problem {
        questions: problem.questions.iter().map(ask).collect(),
        evidence: problem.evidence.iter().map(|it| simplifier.meaning(*it)).collect(),
        logic: simplifier.new,
    })
}

struct Simplifier<'a> {
    old: &'a Logic,
    new: Logic,
    /// What each old atom is in the new logic.
    meanings: Vec<Literal>,
    /// The new bodies of one atom, and where each ends.
    literals: Vec<Literal>,
    ends: Vec<usize>,
}

impl Simplifier<'_> {
    fn meaning(&self, literal: Literal) -> Literal {
        match literal.subject() {
            Subject::Atom(atom) => self.meanings[atom.index()].negated_if(literal.is_negated()),
            Subject::Outcome(outcome) if self.is_inevitable(outcome) => {
                Literal::TRUE.negated_if(literal.is_negated())
            }
            _ => literal,
        }
    }

    fn is_inevitable(&self, outcome: Outcome) -> bool {
        let choice = self.old.choice_of(outcome);
        self.old.is_exhaustive(choice) && self.old.outcomes(choice).len() == 1
    }

    /// Until it has a meaning the atom counts as false, which is right for rules that need it.
    fn add_alone(&mut self, atom: Atom) {
        self.rewrite_rules(atom);
        self.meanings[atom.index()] = match (&self.ends[..], &self.literals[..]) {
            ([], _) => Literal::FALSE,
            ([_], [only]) => *only,
            (ends, _) if ends[0] == 0 || ends.windows(2).any(|it| it[0] == it[1]) => Literal::TRUE,
            _ => self.push_atom().into(),
        };
    }

    fn add_cycle(&mut self, atoms: &[Atom]) {
        self.mark_certain(atoms);
        let uncertain = atoms.iter().filter(|it| self.meanings[it.index()] != Literal::TRUE);
        let uncertain: Vec<Atom> = uncertain.copied().collect();
        for (atom, number) in uncertain.iter().zip(self.new.atom_count() as u32..) {
            self.meanings[atom.index()] = Atom(number).into();
        }
        for atom in uncertain {
            self.rewrite_rules(atom);
            self.push_atom();
        }
    }

    /// Chains forward through a cycle. Each rule waits on one literal that is not yet true.
    fn mark_certain(&mut self, atoms: &[Atom]) {
        let old = self.old;
        let rules = || atoms.iter().flat_map(|head| old.rules(*head).map(|rule| (*head, rule, 0)));
        let is_true = |literal: &Literal| self.meaning(*literal) == Literal::TRUE;
        if !rules().any(|(_, rule, _)| old.body(rule).iter().all(is_true)) {
            return;
        }
        let mut pending: Vec<_> = rules().collect();
        let mut waiting: FxHashMap<Literal, Vec<_>> = FxHashMap::default();
        while let Some((head, rule, checked)) = pending.pop() {
            let rest = &old.body(rule)[checked..];
            match rest.iter().position(|literal| self.meaning(*literal) != Literal::TRUE) {
                Some(at) => waiting.entry(rest[at]).or_default().push((head, rule, checked + at)),
                None => {
                    self.meanings[head.index()] = Literal::TRUE;
                    pending.extend(waiting.remove(&head.into()).into_iter().flatten());
                }
            }
        }
    }

    fn rewrite_rules(&mut self, head: Atom) {
        self.literals.clear();
        self.ends.clear();
        for rule in self.old.rules(head) {
            let start = self.literals.len();
            for literal in self.old.body(rule) {
                let is_head = *literal == head.into();
                self.literals.push(if is_head { Literal::FALSE } else { self.meaning(*literal) });
            }
            match self.tidy_body(start) {
                true => self.ends.push(self.literals.len()),
                false => self.literals.truncate(start),
            }
        }
    }

    /// Sorts the last body and drops what is redundant. Returns whether it may hold.
    fn tidy_body(&mut self, start: usize) -> bool {
        self.literals[start..].sort_unstable();
        let (mut end, mut previous) = (start, Literal::TRUE);
        for index in start..self.literals.len() {
            let literal = self.literals[index];
            if literal == !previous {
                return false;
            }
            if literal != previous {
                self.literals[end] = literal;
                (end, previous) = (end + 1, literal);
            }
        }
        self.literals.truncate(end);
        true
    }

    fn push_atom(&mut self) -> Atom {
        let mut start = 0;
        for end in &self.ends {
            self.new.push_rule(self.literals[start..*end].iter().copied());
            start = *end;
        }
        self.new.finish_atom()
    }
}

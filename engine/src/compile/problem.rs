//! What is asked of a ground program, and how to cut out the part that it needs.

use crate::logic::{Atom, Choice, Literal, Logic, Outcome, Subject};

/// Asks for the probability of `literal`, conditioned on the first `given` observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub literal: Literal,
    pub given: usize,
}

/// Questions and observations with the logic that they are about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub logic: Logic,
    pub questions: Vec<Question>,
    /// What was observed to be true, in order.
    pub evidence: Vec<Literal>,
}

impl Problem {
    /// Whether its circuit needs no selectors and no verdicts.
    pub(super) fn is_plain(&self) -> bool {
        self.questions.len() == 1 && self.evidence.is_empty()
    }

    /// The same problem without the atoms and choices that it does not reach.
    pub(super) fn trimmed(&self) -> Group {
        let all = |count| (0..count).collect();
        Cutter::of(self).cut(all(self.questions.len()), all(self.evidence.len()))
    }
}

/// A problem cut out of a larger one, with the number that each of its parts had there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub problem: Problem,
    pub outcomes: Vec<Outcome>,
    pub questions: Vec<usize>,
    pub evidence: Vec<usize>,
}

impl Group {
    /// The number that each of the group's choices has in `whole`.
    pub fn choices(&self, whole: &Logic) -> Vec<Choice> {
        self.problem.logic.choices().map(|choice| self.choice_in(whole, choice)).collect()
    }

    /// The number that the group's `choice` has in `whole`.
    pub(super) fn choice_in(&self, whole: &Logic, choice: Choice) -> Choice {
        let first = self.problem.logic.outcomes(choice).next().expect("a choice has an outcome");
        whole.choice_of(self.outcomes[first.index()])
    }
}

const UNSEEN: u32 = u32::MAX;

/// Cuts groups out of one program, each in time proportional to its own size.
///
/// Atoms and choices are numbered as they are reached, so nothing else in the program shows.
pub(super) struct Cutter<'a> {
    logic: &'a Logic,
    questions: &'a [Question],
    evidence: &'a [Literal],
    atom_numbers: Vec<u32>,
    outcome_numbers: Vec<u32>,
    atoms: Vec<Atom>,
    outcomes: Vec<Outcome>,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(
        logic: &'a Logic,
        questions: &'a [Question],
        evidence: &'a [Literal],
    ) -> Self {
        Self {
            logic,
            questions,
            evidence,
            atom_numbers: vec![UNSEEN; logic.atom_count()],
            outcome_numbers: vec![UNSEEN; logic.outcome_count()],
            atoms: Vec::new(),
            outcomes: Vec::new(),
        }
    }

    pub(super) fn of(problem: &'a Problem) -> Self {
        Self::new(&problem.logic, &problem.questions, &problem.evidence)
    }

    /// The group of the questions and observations at these positions. `evidence` ascends.
    pub(super) fn cut(&mut self, questions: Vec<usize>, evidence: Vec<usize>) -> Group {
        let (whole, mut logic) = (self.logic, Logic::default());
        let local_questions = (questions.iter().map(|index| self.questions[*index]))
            .map(|Question { literal, given }| Question {
                literal: self.renumber(literal, &mut logic),
                given: evidence.partition_point(|index| *index < given),
            })
            .collect();
        let local_evidence =
            evidence.iter().map(|index| self.renumber(self.evidence[*index], &mut logic)).collect();
        let mut body = Vec::new();
        while let Some(&atom) = self.atoms.get(logic.atom_count()) {
            for rule in whole.rules(atom) {
                body.extend(whole.body(rule).iter().map(|it| self.renumber(*it, &mut logic)));
                logic.push_rule(body.drain(..));
            }
            logic.finish_atom();
        }
        for atom in self.atoms.drain(..) {
            self.atom_numbers[atom.index()] = UNSEEN;
        }
        for outcome in &self.outcomes {
            self.outcome_numbers[outcome.index()] = UNSEEN;
        }
        let problem = Problem { logic, questions: local_questions, evidence: local_evidence };
        Group { problem, outcomes: std::mem::take(&mut self.outcomes), questions, evidence }
    }

    fn renumber(&mut self, literal: Literal, local: &mut Logic) -> Literal {
        let subject = match literal.subject() {
            Subject::True => Literal::TRUE,
            Subject::Atom(atom) => {
                if self.atom_numbers[atom.index()] == UNSEEN {
                    self.atom_numbers[atom.index()] = self.atoms.len() as u32;
                    self.atoms.push(atom);
                }
                Atom(self.atom_numbers[atom.index()]).into()
            }
            Subject::Outcome(outcome) => {
                if self.outcome_numbers[outcome.index()] == UNSEEN {
                    self.copy_choice(self.logic.choice_of(outcome), local);
                }
                Outcome(self.outcome_numbers[outcome.index()]).into()
            }
        };
        subject.negated_if(literal.is_negated())
    }

    fn copy_choice(&mut self, choice: Choice, local: &mut Logic) {
        local.push_choice(self.logic.outcomes(choice).len(), self.logic.is_exhaustive(choice));
        for outcome in self.logic.outcomes(choice) {
            self.outcome_numbers[outcome.index()] = self.outcomes.len() as u32;
            self.outcomes.push(outcome);
        }
    }
}

//! Cuts questions and observations into groups that can be compiled on their own.

use super::problem::{Cutter, Group, Question};
use super::sets::Partition;
use crate::logic::{Atom, Literal, Logic, Subject};

/// Each group copies all the outcomes of its choices, which from this many on outweighs the rest.
const WIDE_CHOICE: usize = 128;

/// Independent groups that hold each question and each observation once.
///
/// Whatever shares a choice with an observation, however indirectly, is in its group. Other
/// questions are together if they share a derived atom or a wide choice, and all that are about a constant or one
/// fact are together. A group does not know whether the evidence of the others is possible.
pub fn split(logic: &Logic, questions: &[Question], evidence: &[Literal]) -> Vec<Group> {
    let mut cutter = Cutter::new(logic, questions, evidence);
    let members = members(logic, questions, evidence);
    members.into_iter().map(|it| cutter.cut(it.questions, it.evidence)).collect()
}

#[derive(Default)]
struct GroupMembers {
    questions: Vec<usize>,
    evidence: Vec<usize>,
}

fn members(logic: &Logic, questions: &[Question], evidence: &[Literal]) -> Vec<GroupMembers> {
    if questions.len() + evidence.len() == 1 {
        let all = |count| (0..count).collect();
        return vec![GroupMembers {
            questions: all(questions.len()),
            evidence: all(evidence.len()),
        }];
    }
    let roots = questions.iter().map(|it| it.literal).chain(evidence.iter().copied());
    let mut links = Links::new(logic, roots);
    let mut groups: Vec<GroupMembers> = Vec::new();
    let mut group_of_class = vec![None; links.class_count()];
    for (index, literal) in evidence.iter().enumerate() {
        group(&mut groups, &mut group_of_class[links.dependent(*literal)]).evidence.push(index);
    }
    let observed = group_of_class.clone();
    for (index, Question { literal, .. }) in questions.iter().enumerate() {
        let dependent = links.dependent(*literal);
        let class = match observed[dependent] {
            Some(_) if literal.subject() != Subject::True => dependent,
            _ => links.derived(*literal),
        };
        group(&mut groups, &mut group_of_class[class]).questions.push(index);
    }
    groups
}

fn group<'a>(
    groups: &'a mut Vec<GroupMembers>,
    position: &mut Option<u32>,
) -> &'a mut GroupMembers {
    let position = *position.get_or_insert_with(|| {
        groups.push(GroupMembers::default());
        groups.len() as u32 - 1
    });
    &mut groups[position as usize]
}

/// Two partitions of what the roots reach. Atoms come first in them, and then choices.
struct Links<'a> {
    logic: &'a Logic,
    dependent: Partition,
    derived: Partition,
}

impl<'a> Links<'a> {
    fn new(logic: &'a Logic, roots: impl Iterator<Item = Literal>) -> Self {
        let mut links = Self {
            logic,
            dependent: Partition::new(logic.atom_count() + logic.choice_count() + 1),
            derived: Partition::new(logic.atom_count() + logic.choice_count()),
        };
        let mut reached = vec![false; logic.atom_count()];
        let mut pending: Vec<Atom> = roots.filter_map(Literal::atom).collect();
        while let Some(head) = pending.pop() {
            if std::mem::replace(&mut reached[head.index()], true) {
                continue;
            }
            for literal in logic.bodies(head) {
                if let Some(place) = links.place(*literal) {
                    links.dependent.join(head.index(), place);
                    if links.is_wide(*literal) {
                        links.derived.join(head.index(), place);
                    }
                }
                if let Some(atom) = literal.atom() {
                    pending.push(atom);
                    if !links.is_fact(atom) {
                        links.derived.join(head.index(), atom.index());
                    }
                }
            }
        }
        links
    }

    fn class_count(&self) -> usize {
        self.constants() + 2
    }

    fn constants(&self) -> usize {
        self.logic.atom_count() + self.logic.choice_count()
    }

    fn place(&self, literal: Literal) -> Option<usize> {
        match literal.subject() {
            Subject::True => None,
            Subject::Atom(atom) => Some(atom.index()),
            Subject::Outcome(outcome) => {
                Some(self.logic.atom_count() + self.logic.choice_of(outcome).index())
            }
        }
    }

    fn is_fact(&self, atom: Atom) -> bool {
        let body = self.logic.bodies(atom);
        body.len() <= 1
            && body.iter().all(|literal| literal.atom().is_none() && !self.is_wide(*literal))
    }

    fn is_wide(&self, literal: Literal) -> bool {
        let choice = literal.outcome().map(|it| self.logic.choice_of(it));
        choice.is_some_and(|it| self.logic.outcomes(it).len() >= WIDE_CHOICE)
    }

    /// The class of all that shares an atom or a choice with `literal`.
    fn dependent(&mut self, literal: Literal) -> usize {
        self.dependent.find(self.place(literal).unwrap_or(self.constants()))
    }

    /// The class of all that shares a derived atom with `literal`, or the one of all facts.
    fn derived(&mut self, literal: Literal) -> usize {
        match literal.atom() {
            Some(atom) if !self.is_fact(atom) => self.derived.find(atom.index()),
            _ => self.constants() + 1,
        }
    }
}

//! Which literals a goal's minimal sets are made of.

use crate::explain::diagram::Diagram;
use crate::logic::{Literal, Logic, Outcome, Subject};

/// The literals about outcomes that a goal reaches, with the sign that they have for it.
/// Making more of them true never makes the goal false.
pub(super) struct Vocabulary {
    /// For each outcome, whether it is reached affirmed, and whether denied.
    outcomes: Vec<[bool; 2]>,
}

impl Vocabulary {
    pub(super) fn of(logic: &Logic, goal: Literal) -> Self {
        let mut outcomes = vec![[false; 2]; logic.outcome_count()];
        let mut atoms = vec![[false; 2]; logic.atom_count()];
        let mut stack = vec![goal];
        while let Some(literal) = stack.pop() {
            let sign = literal.is_negated();
            match literal.subject() {
                Subject::True => {}
                Subject::Outcome(outcome) => outcomes[outcome.index()][usize::from(sign)] = true,
                Subject::Atom(atom) => {
                    if !std::mem::replace(&mut atoms[atom.index()][usize::from(sign)], true) {
                        stack.extend(logic.bodies(atom).iter().map(|it| it.negated_if(sign)));
                    }
                }
            }
        }
        Self { outcomes }
    }

    pub(super) fn affirms(&self, way: Option<Outcome>) -> bool {
        way.is_some_and(|it| self.outcomes[it.index()][0])
    }

    pub(super) fn denies(&self, way: Option<Outcome>) -> bool {
        way.is_some_and(|it| self.outcomes[it.index()][1])
    }

    /// All that it can say of a choice with these `ways` that comes out as `way`.
    pub(super) fn describe<'a>(
        &'a self,
        ways: &'a [Option<Outcome>],
        way: Option<Outcome>,
    ) -> impl Iterator<Item = Literal> + 'a {
        let affirmed = way.filter(|_| self.affirms(way));
        let others = if affirmed.is_some() { &[] } else { ways };
        let denied = others.iter().filter(move |it| **it != way && self.denies(**it));
        affirmed
            .map(Literal::from)
            .into_iter()
            .chain(denied.flatten().map(|it| !Literal::from(*it)))
    }

    /// The position among `ways` of one of which it says nothing: the worst for the goal.
    pub(super) fn worst(&self, ways: &[Option<Outcome>]) -> Option<usize> {
        let denials = ways.iter().filter(|it| self.denies(**it)).count();
        ways.iter().position(|it| !self.affirms(*it) && denials == usize::from(self.denies(*it)))
    }

    /// Whether each choice of `diagram` has a worst way, and literals of one sign only.
    pub(super) fn is_monotone(&self, diagram: &Diagram) -> bool {
        (0..diagram.choices().len()).all(|level| {
            let ways = &diagram.ways()[diagram.values(level)];
            let is_mixed =
                ways.iter().any(|it| self.affirms(*it)) && ways.iter().any(|it| self.denies(*it));
            self.worst(ways).is_some() && !is_mixed
        })
    }
}

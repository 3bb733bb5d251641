//! Sorts rules by the shape of the program, so that the order of its text does not show.
//!
//! The search for a variable order breaks ties by number, and on a dense cycle what it finds can
//! differ several times over in cost. Numbers come from the order of rules, so sorting those
//! gives every shuffle of a program's facts the same search and the same cost.
//!
//! Rules are sorted by colour refinement (Weisfeiler and Leman 1968; Morgan 1965). Each atom and
//! choice starts with a colour that tells only what is asked of it, and in each round takes in the
//! colours of the rules that it is in. With `a :- b. a :- c. c :- d.` and a question about `a`,
//! `b` and `c` start alike and differ after one round, since only `c` has a rule.

use std::hash::Hash;

use super::problem::Problem;
use super::sets::{mix, set_hash};
use crate::logic::{Atom, Literal, Logic, Rule, Subject};

/// With fewer rules any order is quick. With more, a program that can be compiled at all is
/// narrow, and ties matter little.
const RULE_COUNTS: std::ops::Range<usize> = 32..2048;
/// A colour tells of what lies within this many rules, which spans a dense graph.
const ROUNDS: usize = 8;

/// The same problem with the same numbers. If it is of a size where that pays and has a cycle,
/// its rules and their bodies are in an order that hardly depends on those numbers.
pub(super) fn sort_rules(problem: Problem) -> Problem {
    let old = &problem.logic;
    if !RULE_COUNTS.contains(&old.rule_count()) || old.components().iter().all(|it| it.len() == 1) {
        return problem;
    }
    let colours = (0..ROUNDS).fold(Colours::of(&problem), |colours, _| colours.refined());
    let mut logic = Logic::default();
    for choice in old.choices() {
        logic.push_choice(old.outcomes(choice).len(), old.is_exhaustive(choice));
    }
    for head in old.atoms() {
        let mut rules: Vec<Rule> = old.rules(head).collect();
        rules.sort_by_cached_key(|rule| colours.rule(head, *rule));
        for rule in rules {
            let mut body = old.body(rule).to_vec();
            body.sort_by_key(|literal| (colours.literal(*literal), *literal));
            logic.push_rule(body);
        }
        logic.finish_atom();
    }
    Problem { logic, ..problem }
}

struct Colours<'a> {
    logic: &'a Logic,
    /// Of truth, then of each atom, and then of each choice.
    values: Vec<u64>,
}

impl<'a> Colours<'a> {
    fn of(Problem { logic, questions, evidence }: &'a Problem) -> Self {
        let values = vec![0; 1 + logic.atom_count() + logic.choice_count()];
        let mut colours = Self { logic, values };
        let roots = questions.iter().map(|question| &question.literal).chain(evidence);
        for (index, literal) in roots.enumerate() {
            colours.add(*literal, index);
        }
        colours
    }

    fn refined(&self) -> Self {
        let mut next = Self { values: self.values.iter().map(mix).collect(), ..*self };
        for head in self.logic.atoms() {
            for rule in self.logic.rules(head) {
                let colour = self.rule(head, rule);
                next.add(head.into(), (colour, "head"));
                self.logic.body(rule).iter().for_each(|literal| next.add(*literal, colour));
            }
        }
        next
    }

    /// The position of a literal's colour, and what tells it from the other literals there.
    fn place(&self, literal: Literal) -> (usize, (u32, bool)) {
        let (position, outcome) = match literal.subject() {
            Subject::True => (0, 0),
            Subject::Atom(atom) => (1 + atom.index(), 0),
            Subject::Outcome(outcome) => {
                let choice = self.logic.choice_of(outcome);
                let first = self.logic.outcomes(choice).next().unwrap_or(outcome);
                (1 + self.logic.atom_count() + choice.index(), 1 + outcome.0 - first.0)
            }
        };
        (position, (outcome, literal.is_negated()))
    }

    /// Colours are summed, so that their order does not matter.
    fn add(&mut self, literal: Literal, colour: impl Hash) {
        let (position, kind) = self.place(literal);
        self.values[position] = self.values[position].wrapping_add(mix((kind, colour)));
    }

    fn literal(&self, literal: Literal) -> u64 {
        let (position, kind) = self.place(literal);
        mix((kind, self.values[position]))
    }

    fn rule(&self, head: Atom, rule: Rule) -> u64 {
        let body = self.logic.body(rule).iter().map(|literal| self.literal(*literal));
        mix((self.literal(head.into()), set_hash(body)))
    }
}

//! The ground graph with its edges reversed, for passes that work up from the facts.

use crate::logic::{Atom, Literal, Logic, Rule};

/// For each atom the rules that need it to hold, and for each rule its head.
pub(crate) struct Readers {
    starts: Vec<u32>,
    rules: Vec<Rule>,
    heads: Vec<Atom>,
}

/// The atom of a literal that needs it to hold.
pub(super) fn affirmed(literal: Literal) -> Option<Atom> {
    literal.atom().filter(|_| !literal.is_negated())
}

impl Readers {
    pub(crate) fn of(logic: &Logic) -> Self {
        let heads: Vec<Atom> =
            logic.atoms().flat_map(|atom| logic.rules(atom).map(move |_| atom)).collect();
        let edges = || {
            (0..heads.len() as u32).map(Rule).flat_map(|rule| {
                logic.body(rule).iter().filter_map(move |it| Some((affirmed(*it)?, rule)))
            })
        };
        let mut starts = vec![0; logic.atom_count() + 1];
        edges().for_each(|(atom, _)| starts[atom.index()] += 1);
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        let mut rules = vec![Rule(0); total as usize];
        for (atom, rule) in edges() {
            starts[atom.index()] -= 1;
            rules[starts[atom.index()] as usize] = rule;
        }
        Self { starts, rules, heads }
    }

    /// Each rule once for each time that its body affirms `atom`.
    pub(crate) fn rules(&self, atom: Atom) -> &[Rule] {
        &self.rules[self.starts[atom.index()] as usize..self.starts[atom.index() + 1] as usize]
    }

    pub(crate) fn head(&self, rule: Rule) -> Atom {
        self.heads[rule.index()]
    }
}

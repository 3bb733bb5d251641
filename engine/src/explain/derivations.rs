//! The cheapest derivation of every atom, by Knuth's generalisation of Dijkstra's algorithm.
//!
//! With `p :- a, b.  p :- q.  q :- p.` and leaves that cost 1, only the first rule is ready, so `p`
//! is settled at 2. That readies the last, and `q` gets 2 as well. The second rule then comes too
//! late, so no derivation runs in a circle (Knuth, "A generalization of Dijkstra's algorithm", 1977).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::readers::{Readers, affirmed};
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Literal, Logic, Rule};

/// The last rule of each atom's cheapest derivation. Following them never leads in a circle.
pub struct Derivations {
    best: Vec<Option<Rule>>,
}

impl Derivations {
    /// A derivation is a tree, and costs the sum of its leaves and `rule_cost` for each rule.
    ///
    /// `leaf_cost` prices outcomes, constants and negated atoms: at least 0, or `None` for
    /// one that may not be used.
    pub fn cheapest(
        logic: &Logic,
        rule_cost: f64,
        leaf_cost: impl Fn(Literal) -> Option<f64>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let readers = Readers::of(logic);
        // The bits of costs, which are never negative, order as the costs do.
        let entry = |cost: f64, rule: Rule| Reverse((cost.abs().to_bits(), rule));
        let mut ready = BinaryHeap::new();
        let mut open = Vec::with_capacity(logic.rule_count());
        for rule in (0..logic.rule_count() as u32).map(Rule) {
            budget.spend(1)?;
            let (mut cost, mut missing) = (rule_cost, 0u32);
            for &literal in logic.body(rule) {
                match affirmed(literal).is_none().then(|| leaf_cost(literal)).flatten() {
                    Some(leaf) => cost += leaf,
                    None => missing += 1,
                }
            }
            if missing == 0 {
                ready.push(entry(cost, rule));
            }
            open.push((cost, missing));
        }
        let mut best = vec![None; logic.atom_count()];
        while let Some(Reverse((_, rule))) = ready.pop() {
            let (head, cost) = (readers.head(rule), open[rule.index()].0);
            if best[head.index()].is_some() {
                continue;
            }
            best[head.index()] = Some(rule);
            budget.spend(1 + readers.rules(head).len())?;
            for &reader in readers.rules(head) {
                let (total, missing) = &mut open[reader.index()];
                (*total, *missing) = (*total + cost, *missing - 1);
                if *missing == 0 {
                    ready.push(entry(*total, reader));
                }
            }
        }
        Ok(Self { best })
    }

    /// The rule that ends the cheapest derivation of `atom`, if it has one.
    pub fn rule(&self, atom: Atom) -> Option<Rule> {
        self.best[atom.index()]
    }

    /// Every literal in the cheapest derivation of `goal`, once, from left to right.
    pub fn literals(&self, logic: &Logic, goal: Literal) -> Vec<Literal> {
        let (mut found, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![goal]);
        while let Some(literal) = stack.pop() {
            if seen.insert(literal) {
                found.push(literal);
                if let Some(rule) = affirmed(literal).and_then(|atom| self.rule(atom)) {
                    stack.extend(logic.body(rule).iter().rev());
                }
            }
        }
        found
    }
}

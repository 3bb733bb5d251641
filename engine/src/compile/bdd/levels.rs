//! What each level of a diagram stands for, on the way in from logic and out to a circuit.

use super::{Bdd, Bdds};
use crate::budget::Stop;
use crate::compile::circuit::{Chain, Circuit, CircuitNode, CircuitNodeId};
use crate::logic::{Atom, Literal, Logic, Outcome, Subject};

/// From the top: levels that a method keeps for itself, coins and selectors, and the verdict.
pub(in crate::compile) struct Levels<'a> {
    logic: &'a Logic,
    /// The [`CircuitNode::coin`] of each level but the last.
    labels: Vec<u32>,
    /// The level of the first coin of each choice.
    chain_starts: Vec<u32>,
}

impl<'a> Levels<'a> {
    pub(in crate::compile) fn new(logic: &'a Logic, reserved: usize) -> Self {
        let chain_starts = vec![0; logic.choice_count()];
        Self { logic, labels: vec![CircuitNode::NO_COIN; reserved], chain_starts }
    }

    pub(in crate::compile) fn count(&self) -> usize {
        self.labels.len() + 1
    }

    pub(in crate::compile) fn push_chain(&mut self, chain: &Chain) {
        self.chain_starts[chain.choice.index()] = self.labels.len() as u32;
        self.labels.extend(chain.coins());
    }

    /// Returns its level.
    pub(in crate::compile) fn push_selector(&mut self, question: usize) -> u32 {
        self.labels.push(CircuitNode::selector(question));
        self.labels.len() as u32 - 1
    }

    /// The function of a literal, where `atom` gives that of an atom.
    pub(in crate::compile) fn literal(
        &self,
        literal: Literal,
        bdds: &mut Bdds,
        atom: impl FnOnce(Atom, &mut Bdds) -> Result<Bdd, Stop>,
    ) -> Result<Bdd, Stop> {
        let subject = match literal.subject() {
            Subject::True => Bdd::TRUE,
            Subject::Atom(it) => atom(it, bdds)?,
            Subject::Outcome(outcome) => self.outcome(outcome, bdds)?,
        };
        if literal.is_negated() { bdds.not(subject) } else { Ok(subject) }
    }

    fn outcome(&self, outcome: Outcome, bdds: &mut Bdds) -> Result<Bdd, Stop> {
        let choice = self.logic.choice_of(outcome);
        let earlier = self.logic.outcomes(choice).take_while(|it| *it < outcome).count();
        let start = self.chain_starts[choice.index()];
        let has_coin =
            earlier + 1 < self.logic.outcomes(choice).len() || !self.logic.is_exhaustive(choice);
        let own = if has_coin { bdds.variable(start + earlier as u32)? } else { Bdd::TRUE };
        (start..start + earlier as u32)
            .try_rfold(own, |rest, level| bdds.node(level, rest, Bdd::FALSE))
    }

    /// The worlds of `evidence`, each with the verdict on whether it is one of `holds`.
    pub(in crate::compile) fn branch(
        &self,
        holds: Bdd,
        evidence: Bdd,
        bdds: &mut Bdds,
    ) -> Result<Bdd, Stop> {
        let verdict = bdds.variable(self.labels.len() as u32)?;
        let opposite = bdds.not(verdict)?;
        let judged = bdds.ite(holds, verdict, opposite)?;
        bdds.and(judged, evidence)
    }

    /// Copies `trunk` into `circuit`, under a selector for each of `branches`. If the branches
    /// have verdicts then false means excluded, and otherwise that the question fails.
    pub(in crate::compile) fn export(
        &self,
        mut circuit: Circuit,
        trunk: Bdd,
        branches: &[Bdd],
        has_verdicts: bool,
        bdds: &Bdds,
    ) -> Result<Circuit, Stop> {
        let nothing = if has_verdicts { circuit.excluded() } else { CircuitNodeId::FALSE };
        let copy = |level: u32, low, high| match self.labels.get(level as usize) {
            Some(coin) => circuit.push(CircuitNode { coin: *coin, low, high }),
            None if high == CircuitNodeId::TRUE => CircuitNodeId::TRUE,
            None => CircuitNodeId::FALSE,
        };
        let roots =
            bdds.fold(&[&[trunk], branches].concat(), [nothing, CircuitNodeId::TRUE], copy)?;
        Ok(circuit.with_root(roots[0], &roots[1..]))
    }
}

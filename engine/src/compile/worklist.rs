//! The textbook fixpoint, which is best when there are few coins.

use std::collections::VecDeque;

use super::bdd::{Bdd, Bdds, with_bdds};
use super::circuit::{Circuit, Node, NodeId};
use super::meter::{Halt, Meter};
use super::problem::Problem;
use super::sets::Lists;
use crate::logic::{Atom, Choice, Literal, Logic, Rule, Subject};

/// Component by component, adds each rule's body to its head until no head changes.
pub(super) fn compile(
    problem: &Problem,
    order: &[Choice],
    meter: &mut Meter,
) -> Result<Circuit, Halt> {
    let mut circuit = Circuit::over(&problem.logic, order.iter().copied());
    let sign = circuit.coins().len() as u32;
    with_bdds(sign as usize + 1, meter, |bdds| {
        let mut outcomes = vec![Bdd::FALSE; problem.logic.outcome_count()];
        for chain in circuit.chains() {
            for (outcome, last) in chain.outcomes().zip(chain.coins().start..) {
                let mut function = match chain.coins().contains(&last) {
                    true => bdds.variable(last)?,
                    false => Bdd::TRUE,
                };
                for level in (chain.coins().start..last).rev() {
                    function = bdds.node(level, function, Bdd::FALSE)?;
                }
                outcomes[outcome.index()] = function;
            }
        }
        let atoms = vec![Bdd::FALSE; problem.logic.atom_count()];
        let mut functions = Functions { logic: &problem.logic, outcomes, atoms };
        functions.reach_fixpoint(bdds)?;
        let mut roots = vec![];
        let mut prefixes = vec![Bdd::TRUE];
        for (index, literal) in problem.evidence.iter().enumerate() {
            let observation = functions.literal(*literal, bdds)?;
            prefixes.push(bdds.and(prefixes[index], observation)?);
        }
        for question in &problem.questions {
            let mut root = functions.literal(question.literal, bdds)?;
            if !problem.evidence.is_empty() {
                let holds = bdds.variable(sign)?;
                let fails = bdds.not(holds)?;
                root = bdds.ite(root, holds, fails)?;
                root = bdds.and(root, prefixes[question.given])?;
            }
            roots.push(root);
        }
        roots.push(prefixes[problem.evidence.len()]);
        let nothing = if problem.evidence.is_empty() { NodeId::FALSE } else { circuit.excluded() };
        let mut roots = bdds.fold(&roots, [nothing, NodeId::TRUE], |coin, low, high| {
            match (coin == sign, high == NodeId::TRUE) {
                (true, holds) => NodeId(holds.into()),
                (false, _) => circuit.push(Node { coin, low, high }),
            }
        })?;
        let mut low = roots.pop().expect("the evidence has a root");
        for (question, high) in roots.into_iter().enumerate().rev() {
            low = circuit.push(Node { coin: Node::selector(question), low, high });
        }
        circuit.roots = vec![low];
        Ok(circuit)
    })
}

/// The worlds in which each outcome holds, and those in which each atom is known to.
struct Functions<'a> {
    logic: &'a Logic,
    outcomes: Vec<Bdd>,
    atoms: Vec<Bdd>,
}

impl Functions<'_> {
    fn reach_fixpoint(&mut self, bdds: &mut Bdds) -> Result<(), Halt> {
        let (logic, components) = (self.logic, self.logic.components());
        let mut pairs = Vec::new();
        for head in logic.atoms() {
            let is_near = |atom: &Atom| components.index_of(*atom) == components.index_of(head);
            let near = logic.bodies(head).iter().filter_map(|it| it.atom()).filter(is_near);
            pairs.extend(near.map(|atom| (atom.0, head)));
        }
        let readers = Lists::grouped(logic.atom_count(), &pairs);
        let mut is_queued = vec![true; logic.atom_count()];
        let mut queue = VecDeque::new();
        for component in components.iter() {
            queue.extend(component.iter().rev());
            while let Some(head) = queue.pop_front() {
                is_queued[Atom::index(head)] = false;
                if self.update(head, bdds)? {
                    let is_idle = |it: &Atom| !std::mem::replace(&mut is_queued[it.index()], true);
                    queue.extend(readers[head.index()].iter().copied().filter(is_idle));
                }
            }
        }
        Ok(())
    }

    /// Returns whether `head` grew.
    fn update(&mut self, head: Atom, bdds: &mut Bdds) -> Result<bool, Halt> {
        let bodies = self.logic.rules(head).map(|rule| self.body(rule, bdds));
        let mut bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        bodies.push(self.atoms[head.index()]);
        let function = bdds.any(&mut bodies)?;
        Ok(std::mem::replace(&mut self.atoms[head.index()], function) != function)
    }

    fn body(&self, rule: Rule, bdds: &mut Bdds) -> Result<Bdd, Halt> {
        let literals = self.logic.body(rule).iter().map(|literal| self.literal(*literal, bdds));
        let mut literals = literals.collect::<Result<Vec<_>, _>>()?;
        bdds.all(&mut literals)
    }

    fn literal(&self, literal: Literal, bdds: &mut Bdds) -> Result<Bdd, Halt> {
        let subject = match literal.subject() {
            Subject::True => Bdd::TRUE,
            Subject::Atom(atom) => self.atoms[atom.index()],
            Subject::Outcome(outcome) => self.outcomes[outcome.index()],
        };
        if literal.is_negated() { bdds.not(subject) } else { Ok(subject) }
    }
}

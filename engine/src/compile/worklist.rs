//! The textbook fixpoint over BDDs, which is best when there are few coins and many atoms.
//!
//! Each atom has the function of the worlds where it is known to hold, false at first. With
//! `a :- x. a :- b, y. b :- a, z.`, `a` becomes `x`, then `b` becomes `x and z`, and the second
//! rule adds nothing to `a`, so both are final. See Vlasselaer and others, "Anytime inference in
//! probabilistic logic programs with Tp-compilation", 2015.

use std::collections::VecDeque;

use super::bdd::{Bdd, Bdds, Levels, with_bdds};
use super::circuit::Circuit;
use super::problem::Problem;
use super::sets::Lists;
use crate::budget::{Budget, Stop};
use crate::logic::{Atom, Choice, Literal, Logic, Rule};

/// Component by component, adds each rule's body to its head until no head changes.
/// Every selector is at the top.
pub(super) fn compile(
    problem: &Problem,
    order: &[Choice],
    budget: &Budget,
) -> Result<Circuit, Stop> {
    let circuit = Circuit::over(&problem.logic, order.iter().copied());
    let mut levels = Levels::new(&problem.logic, 0);
    circuit.chains().iter().for_each(|chain| levels.push_chain(chain));
    with_bdds(levels.count(), budget, |bdds| {
        let atoms = vec![Bdd::FALSE; problem.logic.atom_count()];
        let mut functions = Functions { logic: &problem.logic, levels: &levels, atoms };
        functions.reach_fixpoint(bdds)?;
        let mut prefixes = vec![Bdd::TRUE];
        for (index, literal) in problem.evidence.iter().enumerate() {
            let observation = functions.literal(*literal, bdds)?;
            prefixes.push(bdds.and(prefixes[index], observation)?);
        }
        let has_verdicts = !problem.evidence.is_empty();
        let mut branches = Vec::new();
        for question in &problem.questions {
            let holds = functions.literal(question.literal, bdds)?;
            branches.push(match has_verdicts {
                true => levels.branch(holds, prefixes[question.given], bdds)?,
                false => holds,
            });
        }
        let trunk = prefixes[problem.evidence.len()];
        levels.export(circuit, trunk, &branches, has_verdicts, bdds)
    })
}

/// The worlds in which each atom is known to hold.
struct Functions<'a> {
    logic: &'a Logic,
    levels: &'a Levels<'a>,
    atoms: Vec<Bdd>,
}

impl Functions<'_> {
    fn reach_fixpoint(&mut self, bdds: &mut Bdds) -> Result<(), Stop> {
        let (logic, components) = (self.logic, self.logic.components());
        let mut pairs = Vec::new();
        for head in logic.atoms() {
            let is_near = |atom: &Atom| components.index_of(*atom) == components.index_of(head);
            for rule in logic.rules(head) {
                let near = logic.body(rule).iter().filter_map(|it| it.atom()).filter(is_near);
                pairs.extend(near.map(|atom| (atom.0, (head, rule))));
            }
        }
        let readers = Lists::grouped(logic.atom_count(), &pairs);
        let mut is_queued = vec![true; logic.atom_count()];
        let mut is_stale = vec![true; logic.rule_count()];
        let mut queue: VecDeque<Atom> = VecDeque::new();
        for component in components.iter() {
            queue.extend(component.iter().rev());
            while let Some(atom) = queue.pop_front() {
                is_queued[atom.index()] = false;
                let rules =
                    logic.rules(atom).filter(|it| std::mem::take(&mut is_stale[it.index()]));
                if !self.update(atom, rules, bdds)? {
                    continue;
                }
                for (head, rule) in &readers[atom.index()] {
                    is_stale[rule.index()] = true;
                    if !std::mem::replace(&mut is_queued[head.index()], true) {
                        queue.push_back(*head);
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns whether `head` grew.
    fn update(
        &mut self,
        head: Atom,
        rules: impl Iterator<Item = Rule>,
        bdds: &mut Bdds,
    ) -> Result<bool, Stop> {
        let bodies = rules.map(|rule| self.body(rule, bdds));
        let mut bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        bodies.push(self.atoms[head.index()]);
        let function = bdds.any(&mut bodies)?;
        Ok(std::mem::replace(&mut self.atoms[head.index()], function) != function)
    }

    fn body(&self, rule: Rule, bdds: &mut Bdds) -> Result<Bdd, Stop> {
        let literals = self.logic.body(rule).iter().map(|literal| self.literal(*literal, bdds));
        let mut literals = literals.collect::<Result<Vec<_>, _>>()?;
        bdds.all(&mut literals)
    }

    fn literal(&self, literal: Literal, bdds: &mut Bdds) -> Result<Bdd, Stop> {
        self.levels.literal(literal, bdds, |atom, _| Ok(self.atoms[atom.index()]))
    }
}

//! Interventions, by a twin of the ground program.
//!
//! An intervention on `a` comes as marker clauses, `m1::\+a` and, if it makes `a` true, `m2::a`.
//! The grounder takes the markers for coins, so it reaches both the actual and the changed world
//! and simplifies neither away. Afterwards each atom that depends on a marker is copied. The
//! markers are false in the originals, which the observations read, and true in the copies, which
//! everything else reads. With `b :- a, c` and `do(a)`, `a` and `b` are copied, and `c` is shared
//! (Balke and Pearl, "Probabilistic evaluation of counterfactual queries", 1994).

use super::grounding::{GroundQuery, Grounding};
use crate::logic::{Atom, Dependents, Literal, Logic, Outcome, Subject};

impl Grounding {
    /// Splits the logic into the two worlds, if it has markers.
    pub(super) fn intervene(&mut self) {
        if !self.program.has_interventions() {
            return;
        }
        let is_marker = |it: Outcome| self.program.is_intervention(self.origin(it).head);
        let affected = Dependents::of(&self.logic, is_marker);
        let originals: Vec<_> =
            self.logic.atoms().filter(|it| affected.has((*it).into())).collect();
        let old = std::mem::take(&mut self.logic);
        let names = self.sources.atoms.iter().map(Option::is_some);
        let twin = Twin { old: &old, affected, is_named: names.collect(), originals };

        let (mut logic, mut sites) = (old.without_rules(), Vec::new());
        let copies = twin.originals.iter().map(|it| (*it, TwinWorld::Changed));
        for (atom, world) in old.atoms().map(|it| (it, TwinWorld::Actual)).chain(copies) {
            for rule in old.rules(atom) {
                let body = old.body(rule).iter().map(|it| twin.read(*it, world));
                if body.clone().all(|it| it != Literal::FALSE) {
                    logic.push_rule(body.filter(|it| *it != Literal::TRUE));
                    sites.push(self.rule_site(rule));
                }
            }
            logic.finish_atom();
        }
        let names: Vec<_> = twin.originals.iter().map(|it| self.atom_term(*it)).collect();
        self.sources.atoms.extend(names);
        (self.logic, self.sources.rules) = (logic, sites);

        self.observations
            .iter_mut()
            .for_each(|it| it.literal = twin.read(it.literal, TwinWorld::Actual));
        let asked = self.queries.iter_mut().flat_map(GroundQuery::literals_mut);
        asked
            .chain(self.reached.iter_mut().map(|it| &mut it.literal))
            .chain(self.utilities.iter_mut().map(|it| &mut it.literal))
            .for_each(|literal| *literal = twin.read(*literal, TwinWorld::Changed));
        self.originals = twin.originals;
    }

    /// Has the queries read the actual world, as the examples to learn from must.
    pub fn without_interventions(mut self) -> Self {
        let mut queries = std::mem::take(&mut self.queries);
        for query in &mut queries {
            query.instances.iter_mut().for_each(|it| it.literal = self.actual(it.literal));
            query.any = self.actual(query.any);
        }
        Self { queries, ..self }
    }

    /// What a query's literal is in the world that no intervention has changed.
    pub fn actual(&self, literal: Literal) -> Literal {
        let first_copy = self.logic.atom_count() - self.originals.len();
        match literal.atom().and_then(|it| it.index().checked_sub(first_copy)) {
            Some(copy) => Literal::from(self.originals[copy]).negated_if(literal.is_negated()),
            None => literal,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TwinWorld {
    Actual,
    Changed,
}

struct Twin<'a> {
    old: &'a Logic,
    affected: Dependents,
    is_named: Vec<bool>,
    /// The atoms that are copied, in order.
    originals: Vec<Atom>,
}

impl Twin<'_> {
    fn read(&self, literal: Literal, world: TwinWorld) -> Literal {
        let marker = Literal::TRUE.negated_if(world == TwinWorld::Actual);
        let subject = match literal.subject() {
            _ if !self.affected.has(literal) => return literal,
            Subject::Atom(atom) if self.is_named[atom.index()] || !self.is_marker_alone(atom) => {
                let copy = self.old.atom_count() + self.originals.partition_point(|it| *it < atom);
                if world == TwinWorld::Actual { atom } else { Atom(copy as u32) }.into()
            }
            _ => marker,
        };
        subject.negated_if(literal.is_negated())
    }

    /// The helper for "`a` is inhibited" is often no more, and would only clutter proofs.
    fn is_marker_alone(&self, atom: Atom) -> bool {
        matches!(self.old.bodies(atom), [only] if only.atom().is_none() && !only.is_negated())
            && self.old.rules(atom).len() == 1
    }
}

//! Runs the program in one world, deciding each random choice when it is met.
//!
//! A head that is taken is then certain, and one that is not ends its derivation, so only what
//! this world needs is run. That is how a program with no finite grounding is sampled.
//!
//! A choice's random number is a hash of the world's seed, the clause and its bindings. So another
//! machine that goes on with the same terms is in the same world, with nothing else handed over.

use std::hash::BuildHasher;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Flow, Halt, Machine};
use crate::fraction::Fraction;
use crate::ground::arithmetic::calculate;
use crate::ground::bindings::Value;
use crate::ground::distributions;
use crate::ground::fault::{EvaluationError, FaultKind};
use crate::ground::index::RuleHead;
use crate::ground::origins::Chance;
use crate::ground::terms::{TermId, Terms};
use crate::logic::Literal;
use crate::program::{Site, Weight};
use crate::worlds;

/// The world that a machine runs in.
pub(super) struct SampledWorld {
    seed: u64,
    /// Whether the interventions act. They do not on what is observed.
    is_changed: bool,
    /// Of the atoms whose weight is a distribution.
    values: FxHashMap<TermId, TermId>,
}

impl Machine<'_> {
    pub(in crate::ground) fn in_world(self, seed: u64, is_changed: bool) -> Self {
        Self {
            world: Some(SampledWorld { seed, is_changed, values: FxHashMap::default() }),
            ..self
        }
    }

    /// Whether a literal holds in the machine's world.
    pub(in crate::ground) fn holds(&self, literal: Literal) -> bool {
        self.formula.truth(literal).unwrap_or_else(|| {
            // Recursion through a negation keeps its rules, though they have no choices.
            let mut literals = [literal];
            let logic = self.formula.part(&mut literals).0;
            worlds::enumerate(&logic, &[])[0].holds(literals[0])
        })
    }

    pub(in crate::ground) fn value_of(&self, atom: TermId) -> Option<TermId> {
        self.world.as_ref()?.values.get(&atom).copied()
    }

    /// Also gives the steps that the budget has not been told of.
    pub(in crate::ground) fn into_terms(self) -> (Terms, usize) {
        (self.terms, self.unchecked_steps + self.bindings.work)
    }

    /// Whether a ground call is done with its first proof, even if its other clauses are endless.
    #[inline]
    pub(super) fn needs_one_proof(&self, call: TermId) -> bool {
        self.world.is_some() && !self.index.has_value(&self.terms, call)
    }

    /// The position of the head that the choice at `site` takes, if any.
    pub(super) fn draw_head(
        &mut self,
        (site, bindings): (Site, TermId),
        heads: &[(usize, Chance)],
        is_exhaustive: bool,
    ) -> Option<usize> {
        if self.index.program.is_intervention(site) {
            return self.world.as_ref()?.is_changed.then_some(0);
        }
        let mut chances = SmallVec::<[f64; 4]>::new();
        for (_, chance) in heads {
            chances.push(match *chance {
                Chance::Slot(slot) => self.weights().get(site.block, slot),
                Chance::Computed(value) => value.to_f64(),
                Chance::Tunable(_) | Chance::Decision { .. } => {
                    self.raise(FaultKind::Unsampled("a decision"), None);
                    return None;
                }
            });
        }
        let total = if is_exhaustive { chances.iter().sum() } else { 1.0 };
        let mut rest = self.generator(site, bindings).random::<f64>() * total;
        let taken = chances.iter().position(|chance| {
            rest -= chance;
            rest < 0.0
        });
        taken.or(is_exhaustive.then_some(heads.len() - 1)).map(|it| heads[it].0)
    }

    /// Gives a value to a head whose weight is a distribution, unless there is a fault. Outside a
    /// world this only checks the parameters.
    pub(super) fn draw_value(&mut self, head: &RuleHead, bindings: TermId) -> Flow {
        let (weight, atom) = (self.local(head.expression), self.export(self.local(head.atom))?);
        let (goal, error) = match self.value_from(weight, self.generator(head.site, bindings)) {
            Ok(value) => match self.world.as_mut().and_then(|it| it.values.insert(atom, value)) {
                Some(other) if other != value => (atom, EvaluationError::SecondValue),
                _ => return Ok(true),
            },
            Err(Halt::Error(error)) => (self.export(weight)?, *error),
            Err(limit) => return Err(limit),
        };
        let site = match head.weight {
            Weight::Computed(node) => Site { node, ..head.site },
            _ => head.site,
        };
        self.raise(FaultKind::Evaluation { goal, error }, Some(site));
        Ok(false)
    }

    fn value_from(&mut self, weight: Value, mut rng: Xoshiro256PlusPlus) -> Result<TermId, Halt> {
        let (name, arguments) = (self.terms.name(weight.term), self.terms.arguments(weight.term));
        let Some(family) = distributions::family(name.unwrap_or_default(), arguments.len()) else {
            return self.export(weight.part(arguments[0]));
        };
        let mut parameters = SmallVec::<[f64; 3]>::new();
        for &argument in arguments {
            let number = calculate(&self.terms, &mut self.bindings, weight.part(argument))?;
            parameters.push(number.to_f64());
        }
        if !parameters.iter().all(|it| it.is_finite()) {
            return Err(EvaluationError::OutOfRange.into());
        }
        let value = (family.draw)(&parameters, &mut rng);
        let value = value.ok_or(EvaluationError::WrongType { expected: family.needs })?;
        if family.gives_integers {
            return Ok(self.terms.integer(value as i64));
        }
        Ok(self.terms.float(&Fraction::from_f64(value).ok_or(EvaluationError::OutOfRange)?))
    }

    /// `'$value'(Atom, Value)`, once the atom is proved.
    pub(super) fn read_value(&mut self, goal: Value) -> Flow {
        let [atom, result] = [0, 1].map(|it| goal.part(self.terms.arguments(goal.term)[it]));
        let atom = self.export(atom)?;
        match self.value_of(atom) {
            Some(value) => self.unify(result, Value::ground(value)),
            None if self.world.is_some() || !self.index.has_value(&self.terms, atom) => {
                self.raise(
                    FaultKind::Evaluation { goal: atom, error: EvaluationError::NoValue },
                    None,
                );
                Ok(false)
            }
            None if self.horizon.is_some() => self.cut_off(),
            None => {
                self.raise(FaultKind::ReadsValue, None);
                Ok(false)
            }
        }
    }

    /// A goal that is built at run time, with each atom that its arithmetic names read first.
    pub(super) fn reading_operands(&mut self, goal: Value) -> Result<Value, Halt> {
        if self.index.valued.is_empty() {
            return Ok(goal);
        }
        let (name, arguments) = self.terms.parts(goal.term);
        let (Some(first), &[left, right]) =
            (self.terms.name(name).and_then(distributions::first_operand), arguments)
        else {
            return Ok(goal);
        };
        let (mut sides, mut reads) = ([left, right].map(|it| goal.part(it)), Vec::new());
        for side in &mut sides[first..] {
            let expression = self.export(*side)?;
            let (index, mut atoms) = (self.index, Vec::new());
            let rewritten = self.terms.rewrite(expression, |terms, part| {
                if !index.has_value(terms, part) {
                    return terms.arguments(part).is_empty().then_some(part);
                }
                atoms.push(part);
                Some(TermId::variable(atoms.len() as u32 - 1))
            });
            if expression.is_ground() && !atoms.is_empty() {
                *side = self.bindings.instantiate(&self.terms, rewritten);
                let values = (0..).map(|it| side.part(TermId::variable(it)));
                reads.extend(atoms.into_iter().map(Value::ground).zip(values));
            }
        }
        let Self { terms, bindings, .. } = self;
        let mut goal = bindings.compound(terms, name, &sides);
        for (atom, value) in reads.into_iter().rev() {
            let name = terms.atom("$value");
            let read = bindings.compound(terms, name, &[atom, value]);
            let rest = bindings.compound(terms, TermId::COMMA, &[read, goal]);
            goal = bindings.compound(terms, TermId::COMMA, &[atom, rest]);
        }
        Ok(goal)
    }

    /// Ends a derivation that asks about other worlds than the machine's.
    pub(super) fn refuse_in_world(&mut self) -> Flow {
        self.raise(FaultKind::Unsampled("`subquery` or `possible`"), None);
        Ok(false)
    }

    fn generator(&self, site: Site, bindings: TermId) -> Xoshiro256PlusPlus {
        let clause = u64::from(site.block) << 32 | u64::from(site.node.0);
        let seed = self.world.as_ref().map_or(0, |it| it.seed);
        let mixed = fastrand::Rng::with_seed(seed ^ clause).u64(..);
        Xoshiro256PlusPlus::seed_from_u64(mixed ^ FxBuildHasher.hash_one(bindings))
    }
}

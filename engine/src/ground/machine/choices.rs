//! Random choices: one for each uncertain fact, and one for each binding of an uncertain rule.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Flow, Halt, Machine};
use crate::fraction::Fraction;
use crate::ground::arithmetic::calculate;
use crate::ground::bindings::Value;
use crate::ground::fault::{EvaluationError, FaultKind};
use crate::ground::index::{ClauseBody, ClauseId, CompiledRule, RuleHead};
use crate::ground::origins::{Chance, Origin};
use crate::ground::request::{Detail, SetWeight};
use crate::ground::terms::TermId;
use crate::ground::tunable::{self, TUNABLE, Tuning};
use crate::logic::{Literal, Outcome};
use crate::program::{NodeId, Site, Total, Weight, probability};
use crate::real::Real;

/// The probability of each head of a choice. An impossible head has none.
type Chances = SmallVec<[Option<Chance>; 4]>;

#[derive(Default)]
pub(super) struct MadeChoices {
    of_facts: Vec<Option<Literal>>,
    /// Where in `heads` the choice of a rule under some bindings starts.
    of_rules: FxHashMap<(u32, TermId), u32>,
    /// When each head is chosen.
    heads: Vec<Literal>,
}

impl MadeChoices {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.of_facts[..])
            + size_of_val(&self.heads[..])
            + 16 * self.of_rules.capacity()
    }
}

impl Machine<'_> {
    /// The literal of a relation's atom, which `first` and its duplicates state.
    #[inline]
    pub(super) fn fact_literal(&mut self, first: ClauseId) -> Literal {
        let (index, clause) = (self.index, self.index.clause(first));
        let is_simplified = self.detail == Detail::Simplified;
        if is_simplified && matches!(clause.body, ClauseBody::Fact { weight: Weight::Certain, .. })
        {
            return Literal::TRUE;
        }
        if let Some(literal) = self.settled.get(clause.head) {
            return literal;
        }
        let duplicate = |&fact: &ClauseId| match index.clause(fact).body {
            ClauseBody::Fact { duplicate, .. } => duplicate,
            ClauseBody::Rule { .. } => None,
        };
        let literal = self.fact_atom(first, std::iter::successors(Some(first), duplicate));
        *self.settled.slot(clause.head) = Some(literal);
        literal
    }

    /// The literal of one fact, apart from its duplicates.
    pub(super) fn fact_proof(&mut self, fact: ClauseId) -> Literal {
        self.fact_atom(fact, [fact].into_iter())
    }

    fn fact_atom(&mut self, first: ClauseId, facts: impl Iterator<Item = ClauseId>) -> Literal {
        let atom = self.formula.atom(Some(self.index.clause(first).head));
        for fact in facts {
            let outcome = self.fact_outcome(fact);
            self.formula.rule(atom, [outcome], self.index.clause(fact).site);
        }
        if let Some(truth) = self.formula.note_truth(atom)
            && self.detail == Detail::Simplified
        {
            self.formula.equate(atom, Literal::TRUE.negated_if(!truth));
        }
        self.formula.resolve(atom.into())
    }

    /// When a fact holds.
    #[inline]
    pub(super) fn fact_outcome(&mut self, fact: ClauseId) -> Literal {
        let clause = self.index.clause(fact);
        let (slot, head) = match (clause.body, clause.site) {
            (ClauseBody::Fact { weight: Weight::Slot(slot), .. }, Some(head)) => (slot, head),
            (ClauseBody::Fact { weight: Weight::Impossible, .. }, _) => return Literal::FALSE,
            _ => return Literal::TRUE,
        };
        let weight = match self.set_weight(head, clause.head).and_then(SetWeight::value) {
            Some(0.0) => return Literal::FALSE,
            Some(1.0) => return Literal::TRUE,
            value => value.map_or(Chance::Slot(slot), |it| Chance::Computed(it.into())),
        };
        if self.world.is_some() {
            let taken = self.draw_head((head, TermId::TUPLE), &[(0, weight)], false);
            return Literal::TRUE.negated_if(taken.is_none());
        }
        if self.choices.of_facts.is_empty() {
            self.choices.of_facts = vec![None; self.index.clauses.len()];
        }
        *self.choices.of_facts[fact.index()].get_or_insert_with(|| {
            let atom = clause.head;
            let origin = Origin { head, atom, negated: false, weight, bindings: TermId::TUPLE };
            self.formula.choice(&[origin], None).into()
        })
    }

    /// Requires that the running rule's choice, under the bindings in `key`, falls on its head.
    pub(super) fn choose(&mut self, key: Value) -> Flow {
        let Some(ClauseBody::Rule { rule: number, head }) =
            self.frame.clause.map(|it| self.index.clause(it).body)
        else {
            return Ok(true);
        };
        let (rule, bindings) = (&self.index.rules[number as usize], self.export(key)?);
        let start = match self.choices.of_rules.get(&(number, bindings)) {
            Some(&start) => start,
            None => {
                let start = self.choices.heads.len() as u32;
                if !self.add_choice(rule, bindings)? {
                    return Ok(false);
                }
                self.choices.of_rules.insert((number, bindings), start);
                start
            }
        };
        self.require(self.choices.heads[(start + head) as usize])
    }

    /// Gives each head its literal, unless there is a fault.
    fn add_choice(&mut self, rule: &CompiledRule, bindings: TermId) -> Flow {
        self.tick(rule.heads.len())?;
        if !bindings.is_ground() {
            self.raise_unbound_choice(&rule.heads[0], bindings);
            return Ok(false);
        }
        if self.terms.is_distribution(rule.heads[0].expression) {
            self.choices.heads.push(Literal::TRUE);
            return self.draw_value(&rule.heads[0], bindings);
        }
        let is_decided = |it: &RuleHead| self.terms.name(it.expression) == Some("?");
        let weighed = if rule.heads.iter().all(is_decided) {
            Some(decided_chances(rule))
        } else if rule.heads.iter().any(is_decided) {
            self.raise(FaultKind::Unsupported("decisions and chances in one disjunction"), None);
            None
        } else if rule.is_computed {
            self.computed_chances(rule)?
        } else {
            Some(written_chances(rule))
        };
        let Some((mut chances, mut none)) = weighed else { return Ok(false) };
        if !self.set_chances(&rule.heads, &mut chances, &mut none)? {
            return Ok(false);
        }
        self.add_outcomes(&rule.heads, &chances, bindings, none)?;
        Ok(true)
    }

    fn add_outcomes(
        &mut self,
        heads: &[RuleHead],
        chances: &Chances,
        bindings: TermId,
        none: Option<Real>,
    ) -> Result<(), Halt> {
        let start = self.choices.heads.len();
        self.choices.heads.resize(start + heads.len(), Literal::FALSE);
        let possible: SmallVec<[(usize, Chance); 4]> =
            (0..heads.len()).filter_map(|it| Some((it, chances[it]?))).collect();
        match possible[..] {
            [] => {}
            [(only, _)] if none == Some(Real::ZERO) => {
                self.choices.heads[start + only] = Literal::TRUE;
            }
            _ if self.world.is_some() => {
                let (choice, is_exhaustive) = ((heads[0].site, bindings), none == Some(Real::ZERO));
                if let Some(taken) = self.draw_head(choice, &possible, is_exhaustive) {
                    self.choices.heads[start + taken] = Literal::TRUE;
                }
            }
            _ => {
                let mut origins = SmallVec::<[Origin; 4]>::new();
                for &(position, weight) in &possible {
                    let RuleHead { atom, site, negated, .. } = heads[position];
                    let atom = self.export(self.local(atom))?;
                    origins.push(Origin { head: site, atom, negated, weight, bindings });
                }
                let first = self.formula.choice(&origins, none);
                for ((position, _), outcome) in possible.into_iter().zip(first.0..) {
                    self.choices.heads[start + position] = Outcome(outcome).into();
                }
            }
        }
        Ok(())
    }

    /// The chances of the heads and that of none, or `None` after a fault.
    fn computed_chances(
        &mut self,
        rule: &CompiledRule,
    ) -> Result<Option<(Chances, Option<Real>)>, Halt> {
        let mut values = SmallVec::<[Fraction; 4]>::new();
        let mut open = SmallVec::<[(usize, TermId); 4]>::new();
        for head in &rule.heads {
            let value = match self.tuning(head)? {
                None => self.head_probability(head)?,
                Some((_, Tuning::Fitted(value))) => Fraction::from_f64(value),
                Some((weight, Tuning::Open)) => {
                    open.push((values.len(), weight));
                    Some(Fraction::ZERO)
                }
                Some((_, Tuning::Unfitted(_))) => None,
            };
            let Some(value) = value else { return Ok(None) };
            values.push(value);
        }
        let reals: SmallVec<[Real; 4]> = values.iter().map(Fraction::to_real).collect();
        let nearest: SmallVec<[f64; 4]> = reals.iter().map(|it| it.to_f64()).collect();
        let none = match Total::evident(&nearest).unwrap_or_else(|| Total::of(&values)) {
            Total::Partial(none) => none,
            Total::Exhaustive => Real::ZERO,
            Total::Excessive => {
                let total = nearest.iter().sum();
                self.raise(FaultKind::ExcessiveTotal { total }, None);
                return Ok(None);
            }
        };
        let is_constant =
            open.is_empty() && reals.iter().any(|it| it.is_zero() || *it == Real::ONE);
        let is_kept = is_constant && self.host.keeps_constant_coin();
        let chance = |it: Real| (is_kept || !it.is_zero()).then_some(Chance::Computed(it));
        let mut chances: Chances = reals.into_iter().map(chance).collect();
        for (position, weight) in open.into_iter().filter(|_| !none.is_zero()) {
            chances[position] = Some(Chance::Tunable(weight));
        }
        // A lone head that is kept at 1 can still fail under another weight.
        let is_lone = is_kept && rule.heads.len() == 1 && none.is_zero();
        Ok(Some((chances, (!is_lone).then_some(none))))
    }

    /// The instance of a head's weight with what the host says of it, if it is tunable.
    fn tuning(&mut self, head: &RuleHead) -> Result<Option<(TermId, Tuning)>, Halt> {
        let (Weight::Computed(node), Some(TUNABLE)) =
            (head.weight, self.terms.name(head.expression))
        else {
            return Ok(None);
        };
        let weight = self.export(self.local(head.expression))?;
        let tuning = self.host.tuning(head.site, &tunable::key(&self.terms, weight));
        if let Tuning::Unfitted(why) = tuning {
            self.raise(FaultKind::Unfitted(why), Some(Site { node, ..head.site }));
        }
        Ok(Some((weight, tuning)))
    }

    /// `None` after a fault.
    fn head_probability(&mut self, head: &RuleHead) -> Result<Option<Fraction>, Halt> {
        let node = match head.weight {
            Weight::Certain => return Ok(Some(Fraction::ONE)),
            Weight::Impossible => return Ok(Some(Fraction::ZERO)),
            Weight::Slot(slot) => {
                return Ok(Fraction::from_f64(self.weights().get(head.site.block, slot)));
            }
            Weight::Computed(node) => node,
        };
        let expression = self.local(head.expression);
        let kind = match calculate(&self.terms, &mut self.bindings, expression) {
            Ok(value) if let Some(valid) = value.to_fraction().as_ref().and_then(probability) => {
                return Ok(Some(valid));
            }
            Ok(value) => {
                let atom = self.export(self.local(head.atom))?;
                FaultKind::InvalidProbability { atom, value: value.to_f64() }
            }
            Err(error @ EvaluationError::HugeTerm) => return Err(error.into()),
            Err(error) => FaultKind::Evaluation { goal: self.export(expression)?, error },
        };
        self.raise(kind, Some(Site { node, ..head.site }));
        Ok(None)
    }

    fn raise_unbound_choice(&mut self, head: &RuleHead, bindings: TermId) {
        let mut pairs = self.terms.arguments(bindings).chunks_exact(2);
        let node =
            pairs.find(|pair| !pair[1].is_ground()).and_then(|pair| pair[0].as_small_integer());
        let site = Site { node: NodeId(node.unwrap_or_default() as u32), ..head.site };
        let variable =
            super::faults::variable(self.index.program.term(site)).map_or("_", |it| it.1);
        let is_decision = self.terms.name(head.expression) == Some("?");
        self.raise(
            FaultKind::UnboundChoice { variable: variable.to_owned(), is_decision },
            Some(site),
        );
    }
}

/// The chances of a rule that computes none, and 0 for that of no head if it is exhaustive.
fn written_chances(rule: &CompiledRule) -> (Chances, Option<Real>) {
    let chance = |head: &RuleHead| match head.weight {
        Weight::Slot(slot) => Some(Chance::Slot(slot)),
        Weight::Certain => Some(Chance::Computed(Real::ONE)),
        Weight::Impossible | Weight::Computed(_) => None,
    };
    let is_exhaustive = rule.exhaustive || rule.heads.iter().any(|it| it.weight == Weight::Certain);
    (rule.heads.iter().map(chance).collect(), is_exhaustive.then_some(Real::ZERO))
}

/// A lone head is taken or not, and a disjunction takes exactly one.
fn decided_chances(rule: &CompiledRule) -> (Chances, Option<Real>) {
    let (heads, chance) = (rule.heads.len(), |ways| Some(Chance::Decision { ways }));
    match heads {
        1 => (Chances::from_elem(chance(2), 1), None),
        _ => (Chances::from_elem(chance(heads as u32), heads), Some(Real::ZERO)),
    }
}

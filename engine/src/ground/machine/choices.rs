//! Random choices: one for each uncertain fact, and one for each binding of an uncertain rule.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Flow, Halt, Machine};
use crate::ground::arithmetic::calculate;
use crate::ground::bindings::Value;
use crate::ground::fault::{EvaluationError, FaultKind};
use crate::ground::grounding::{Chance, Origin};
use crate::ground::index::{Body, ClauseId, Rule, RuleHead};
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Literal, Outcome};
use crate::program::{NodeId, Site, Total, Weight};

/// How far rounding may take a computed probability past 0 or 1, as in `1 - 0.9 - 0.1`.
const ROUNDING: f64 = 1e-12;

#[derive(Default)]
pub(super) struct Choices {
    of_facts: Vec<Option<Literal>>,
    /// Where in `heads` the choice of a rule under some bindings starts.
    of_rules: FxHashMap<(u32, TermId), u32>,
    /// When each head is chosen.
    heads: Vec<Literal>,
}

impl Choices {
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
        if is_simplified && matches!(clause.body, Body::Fact { weight: Weight::Certain, .. }) {
            return Literal::TRUE;
        }
        if let Some(literal) = self.settled.get(clause.head) {
            return literal;
        }
        let duplicate = |&fact: &ClauseId| match index.clause(fact).body {
            Body::Fact { duplicate, .. } => duplicate,
            Body::Rule { .. } => None,
        };
        let literal = self.fact_atom(first, std::iter::successors(Some(first), duplicate));
        *self.settled.slot(clause.head) = Some(literal);
        literal
    }

    /// The literal of one fact, apart from its duplicates.
    pub(super) fn fact_proof(&mut self, fact: ClauseId) -> Literal {
        match self.index.clause(fact).body {
            Body::Fact { duplicate: None, is_duplicate: false, .. } => self.fact_literal(fact),
            _ => self.fact_atom(fact, [fact].into_iter()),
        }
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
            (Body::Fact { weight: Weight::Slot(slot), .. }, Some(head)) => (slot, head),
            (Body::Fact { weight: Weight::Impossible, .. }, _) => return Literal::FALSE,
            _ => return Literal::TRUE,
        };
        if self.choices.of_facts.is_empty() {
            self.choices.of_facts = vec![None; self.index.clauses.len()];
        }
        *self.choices.of_facts[fact.index()].get_or_insert_with(|| {
            let (atom, weight) = (clause.head, Chance::Slot(slot));
            let origin = Origin { head, atom, negated: false, weight, bindings: TermId::TUPLE };
            self.formula.choice(&[origin], false).into()
        })
    }

    /// Requires that the running rule's choice, under the bindings in `key`, falls on its head.
    pub(super) fn choose(&mut self, key: Value) -> Flow {
        let Some(Body::Rule { rule: number, head }) =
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
    fn add_choice(&mut self, rule: &Rule, bindings: TermId) -> Flow {
        self.tick(rule.heads.len())?;
        let mut chances = SmallVec::<[Chance; 4]>::new();
        let unsupported = |head: &RuleHead| match self.terms.name(head.expression)? {
            "t" => Some("learning"),
            "?" => Some("decisions"),
            _ => None,
        };
        if let Some(feature) = rule.heads.iter().find_map(unsupported) {
            self.raise(FaultKind::Unsupported(feature), None);
            return Ok(false);
        }
        if !bindings.is_ground() {
            self.raise_unbound_choice(rule.heads[0].site.block, bindings);
            return Ok(false);
        }
        for head in &rule.heads {
            let Some(chance) = self.chance(head)? else { return Ok(false) };
            chances.push(chance);
        }
        let exhaustive = match rule.is_computed.then(|| self.total(rule, &chances)) {
            Some((Total::Excessive, total)) => {
                self.raise(FaultKind::ExcessiveTotal { total }, None);
                return Ok(false);
            }
            Some((total, _)) => total == Total::Exhaustive,
            None => rule.exhaustive,
        };
        self.add_outcomes(&rule.heads, &chances, bindings, exhaustive)?;
        Ok(true)
    }

    fn add_outcomes(
        &mut self,
        heads: &[RuleHead],
        chances: &[Chance],
        bindings: TermId,
        exhaustive: bool,
    ) -> Result<(), Halt> {
        let start = self.choices.heads.len();
        self.choices.heads.resize(start + heads.len(), Literal::FALSE);
        let possible: SmallVec<[usize; 4]> =
            (0..heads.len()).filter(|&it| chances[it] != Chance::Computed(0.0)).collect();
        let certain = chances.iter().position(|&it| it == Chance::Computed(1.0));
        if let Some(only) =
            certain.or(possible.first().copied().filter(|_| exhaustive && possible.len() == 1))
        {
            self.choices.heads[start + only] = Literal::TRUE;
        } else if !possible.is_empty() {
            let mut origins = SmallVec::<[Origin; 4]>::new();
            for &position in &possible {
                let RuleHead { atom, site, negated, .. } = heads[position];
                let atom = self.export(self.local(atom))?;
                origins.push(Origin {
                    head: site,
                    atom,
                    negated,
                    weight: chances[position],
                    bindings,
                });
            }
            let first = self.formula.choice(&origins, exhaustive);
            for (position, outcome) in possible.into_iter().zip(first.0..) {
                self.choices.heads[start + position] = Outcome(outcome).into();
            }
        }
        Ok(())
    }

    /// A head's probability, or `None` after a fault.
    fn chance(&mut self, head: &RuleHead) -> Result<Option<Chance>, Halt> {
        let node = match head.weight {
            Weight::Certain => return Ok(Some(Chance::Computed(1.0))),
            Weight::Impossible => return Ok(Some(Chance::Computed(0.0))),
            Weight::Slot(slot) => return Ok(Some(Chance::Slot(slot))),
            Weight::Computed(node) => node,
        };
        let expression = self.local(head.expression);
        let kind = match calculate(&self.terms, &mut self.bindings, expression)
            .map(|it| it.to_f64())
        {
            Ok(value) if (-ROUNDING..=1.0 + ROUNDING).contains(&value) => {
                return Ok(Some(Chance::Computed(value.clamp(0.0, 1.0))));
            }
            Ok(value) => {
                FaultKind::InvalidProbability { atom: self.export(self.local(head.atom))?, value }
            }
            Err(error @ EvaluationError::HugeTerm) => return Err(error.into()),
            Err(error) => FaultKind::Evaluation { goal: self.export(expression)?, error },
        };
        self.raise(kind, Some(Site { node, ..head.site }));
        Ok(None)
    }

    fn total(&self, rule: &Rule, chances: &[Chance]) -> (Total, f64) {
        let value = |chance: &Chance| match *chance {
            Chance::Computed(value) => value,
            Chance::Slot(slot) => self.weights().get(rule.heads[0].site.block, slot),
        };
        let values: SmallVec<[f64; 4]> = chances.iter().map(value).collect();
        (Total::of(&values), values.iter().sum())
    }

    fn raise_unbound_choice(&mut self, block: u32, bindings: TermId) {
        let mut pairs = self.terms.arguments(bindings).chunks_exact(2);
        let node =
            pairs.find(|pair| !pair[1].is_ground()).and_then(|pair| pair[0].as_small_integer());
        let site = Site { block, node: NodeId(node.unwrap_or_default() as u32) };
        let variable =
            super::faults::variable(self.index.program.term(site)).map_or("_", |it| it.1);
        self.raise(FaultKind::UnboundChoice { variable: variable.to_owned() }, Some(site));
    }
}

//! `select_uniform` and `select_weighted`: one random choice among the items of a list.

use rustc_hash::FxHashMap;

use super::tables::AnswerId;
use super::{Alternatives, Flow, Halt, Machine};
use crate::fraction::Fraction;
use crate::ground::arithmetic::Number;
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError;
use crate::ground::grounding::Instance;
use crate::ground::index::ClauseBody;
use crate::ground::origins::{Chance, Origin};
use crate::ground::terms::TermId;
use crate::logic::{Literal, Outcome};
use crate::real::Real;

#[derive(Default)]
pub(super) struct Draws {
    /// By id, items and probabilities: when the item at each position is drawn, if it can be.
    choices: FxHashMap<TermId, Vec<(usize, Literal)>>,
    /// The pairs of an item and the others, by the call and by whether the others are read.
    results: FxHashMap<(TermId, bool), AnswerId>,
}

impl Machine<'_> {
    /// `'$draw'(Id, Weights, Items, X, Others)`
    pub(super) fn draw(&mut self, goal: Value) -> Flow {
        let [id, weights, items, item, others] =
            std::array::from_fn(|it| goal.part(self.terms.arguments(goal.term)[it]));
        let inputs = [self.export(id)?, self.export(weights)?, self.export(items)?];
        let key = self.terms.compound(TermId::TUPLE, &inputs);
        if !key.is_ground() {
            return Err(EvaluationError::Unbound.into());
        }
        // The lists of the others take quadratic time to build.
        let others = self.bindings.resolve(others);
        let reads_others = match self.read_afterwards(goal.term, self.mode()) {
            Some([live, answer]) if others.is_variable() => {
                self.unbound_cells(&[live, answer, item])?.contains(&others.base)
            }
            _ => true,
        };
        let next = match self.draws.results.get(&(key, reads_others)) {
            Some(&known) => known,
            None => {
                let results = self.draw_results(inputs, reads_others)?;
                let first = self.tables.add_loose_answers(&results);
                self.draws.results.insert((key, reads_others), first);
                first
            }
        };
        let goal = self.bindings.compound(&mut self.terms, TermId::TUPLE, &[item, others]);
        self.push_choice_point(Alternatives::Answers { goal, next });
        Ok(false)
    }

    fn draw_results(
        &mut self,
        [id, weights, list]: [TermId; 3],
        reads_others: bool,
    ) -> Result<Vec<Instance>, Halt> {
        let items = self.items_of(list)?;
        let probabilities = self.probabilities_of(weights, items.len())?;
        let mut key = vec![id, list];
        key.extend(probabilities.iter().map(|it| self.terms.float(it)));
        let key = self.terms.compound(TermId::TUPLE, &key);
        if !self.draws.choices.contains_key(&key) {
            let outcomes = self.add_draw(key, [id, weights, list], &items, &probabilities);
            self.draws.choices.insert(key, outcomes);
        }
        let (mut results, mut rest, mut passed) = (Vec::new(), list, 0);
        for (position, literal) in self.draws.choices[&key].clone() {
            let mut others = TermId::UNREAD;
            if reads_others {
                self.tick(position)?;
                rest = (passed..=position).fold(rest, |rest, _| self.terms.arguments(rest)[1]);
                (others, passed) = (self.terms.list(&items[..position], rest), position + 1);
            }
            let term = self.terms.compound(TermId::TUPLE, &[items[position], others]);
            results.push(Instance { term, literal });
        }
        Ok(results)
    }

    /// Adds the choice. Each outcome is named like the call that gives its item.
    fn add_draw(
        &mut self,
        key: TermId,
        [id, weights, list]: [TermId; 3],
        items: &[TermId],
        probabilities: &[Fraction],
    ) -> Vec<(usize, Literal)> {
        let possible = (0..probabilities.len()).filter(|&it| !probabilities[it].is_zero());
        let possible: Vec<usize> = possible.collect();
        let site = self.frame.clause.and_then(|it| match self.index.clause(it).body {
            ClauseBody::Rule { rule, .. } => self.index.rules[rule as usize].body,
            ClauseBody::Fact { .. } => None,
        });
        let Some(head) = site.filter(|_| possible.len() > 1) else {
            return possible.into_iter().map(|it| (it, Literal::TRUE)).collect();
        };
        if self.world.is_some() {
            let chance = |&it: &usize| (it, Chance::Computed(probabilities[it].to_real()));
            let taken =
                self.draw_head((head, key), &Vec::from_iter(possible.iter().map(chance)), true);
            return taken.map(|it| (it, Literal::TRUE)).into_iter().collect();
        }
        let (name, inputs) = match weights {
            TermId::TRUE => ("select_uniform", vec![id, list]),
            _ => ("select_weighted", vec![id, weights, list]),
        };
        let name = self.terms.atom(name);
        let origin = |&position: &usize| Origin {
            head,
            atom: self
                .terms
                .compound(name, &[&inputs[..], &[items[position], TermId::UNREAD]].concat()),
            negated: false,
            weight: Chance::Computed(probabilities[position].to_real()),
            bindings: TermId::TUPLE,
        };
        let origins: Vec<_> = possible.iter().map(origin).collect();
        let first = self.formula.choice(&origins, Some(Real::ZERO));
        possible.into_iter().zip((first.0..).map(|it| Outcome(it).into())).collect()
    }

    /// The `count` weights over their sum, or none if that is 0.
    fn probabilities_of(&mut self, weights: TermId, count: usize) -> Result<Vec<Fraction>, Halt> {
        let weights = match weights {
            TermId::TRUE => vec![Number::Integer(1); count],
            _ => self
                .items_of(weights)?
                .into_iter()
                .map(|it| self.value(it))
                .collect::<Result<_, _>>()?,
        };
        if weights.len() != count {
            let message = "select_weighted needs one weight for each item";
            return Err(EvaluationError::Raised(message.to_owned()).into());
        }
        if !weights.iter().all(|it| it.to_fraction().is_some_and(|it| it.sign() >= 0)) {
            return Err(EvaluationError::WrongType { expected: "a weight of 0 or more" }.into());
        }
        let total = weights.iter().try_fold(Number::Integer(0), |total, it| total.add(it))?;
        if total.sign() == 0 {
            return Ok(Vec::new());
        }
        let share = |it: &Number| Ok(it.divide(&total)?.to_fraction().unwrap_or(Fraction::ZERO));
        weights.iter().map(share).collect()
    }

    fn items_of(&mut self, mut list: TermId) -> Result<Vec<TermId>, Halt> {
        let mut items = Vec::new();
        while let (TermId::CONS, &[item, rest]) = self.terms.parts(list) {
            items.push(item);
            list = rest;
        }
        self.tick(items.len())?;
        match list {
            TermId::NIL => Ok(items),
            _ => Err(EvaluationError::WrongType { expected: "a list" }.into()),
        }
    }
}

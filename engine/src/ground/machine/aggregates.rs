//! `bagof`, `setof`, `aggregate_all` and `at_least`.

use super::collect::{Aggregate, Instances, certain, group_by_key};
use super::tables::TableId;
use super::{Halt, Machine};
use crate::ground::arithmetic::{Number, calculate};
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError;
use crate::ground::grounding::Instance;
use crate::ground::index::ListFold;
use crate::ground::terms::{TermId, TermView};
use crate::logic::Literal;

impl Machine<'_> {
    pub(super) fn aggregate_of(&self, template: Value) -> Result<Aggregate, EvaluationError> {
        let term = self.bindings.resolve(template).term;
        Ok(match (self.terms.name(term), self.terms.arguments(term).len()) {
            (Some("count"), 0) => Aggregate::Count,
            (Some("sum"), 1) => Aggregate::Sum,
            (Some("bag"), 1) => Aggregate::Bag,
            (Some("set"), 1) => Aggregate::Set,
            (Some(name @ ("max" | "min")), arity @ (1 | 2)) => {
                Aggregate::Extreme { is_max: name == "max", has_witness: arity == 2 }
            }
            _ if term.as_variable().is_some() => return Err(EvaluationError::Unbound),
            _ => {
                let expected = "`count`, `sum(X)`, `max(X)`, `min(X)`, `bag(X)` or `set(X)`";
                return Err(EvaluationError::WrongType { expected });
            }
        })
    }

    /// Each result of `aggregate_all`. The `items` are instances of its first argument.
    pub(super) fn aggregate(&mut self, aggregate: Aggregate, items: &[Instance]) -> Instances {
        let argument = |it: &Instance| Instance {
            term: self.terms.arguments(it.term).first().copied().unwrap_or(it.term),
            ..*it
        };
        let mut values: Vec<_> = items.iter().map(argument).collect();
        match aggregate {
            Aggregate::Bag => self.lists(&values, ListFold::Items),
            Aggregate::Set => self.sets(values, ListFold::Items),
            Aggregate::Count | Aggregate::Sum => {
                for value in &mut values {
                    let is_count = aggregate == Aggregate::Count;
                    let number =
                        if is_count { Number::Integer(1) } else { self.value(value.term)? };
                    value.term = number.intern(&mut self.terms);
                }
                let mut sums = self.lists(&values, ListFold::Sum)?;
                for sum in &mut sums {
                    sum.term = *self.terms.arguments(sum.term).first().unwrap_or(&TermId::ZERO);
                }
                Ok(sums)
            }
            Aggregate::Extreme { is_max, .. } => self.extremes(items, is_max),
        }
    }

    /// For each value of the `key`, a pair of it and each list that `bagof` or `setof` may give.
    pub(super) fn bags(
        &mut self,
        table: TableId,
        goal: Value,
        pair: Value,
        (is_set, fold): (bool, ListFold),
    ) -> Instances {
        let (key, template) = match *self.terms.arguments(pair.term) {
            [key, template] => (pair.part(key), pair.part(template)),
            _ => unreachable!("the compiler pairs the key with the template"),
        };
        let (mark, mut keyed, mut variables) = (self.bindings.mark(), Vec::new(), 0);
        for answer in self.possible_answers(table) {
            self.tick(1)?;
            let instance = self.bindings.instantiate(&self.terms, answer.term);
            self.unify(goal, instance)?;
            // An item shares the key's variables, which are numbered first, and no others.
            let both = self.bindings.compound(&mut self.terms, TermId::TUPLE, &[key, template]);
            let both = self.export(both)?;
            self.bindings.undo(mark);
            let [key, item] = [0, 1].map(|it| self.terms.arguments(both)[it]);
            let shared = self.terms.variable_count(key);
            let item = self.terms.rewrite(item, |_, part| {
                let own = part.as_variable().filter(|&it| it >= shared)?;
                Some(TermId::variable(own + variables))
            });
            variables += self.terms.variable_count(both) - shared;
            keyed.push((key, Instance { term: item, ..answer }));
        }
        let mut groups = group_by_key(keyed.into_iter());
        groups.sort_by(|a, b| self.terms.compare(a.0, b.0));
        let mut results = Vec::new();
        for (key, items) in groups {
            let lists = if is_set { self.sets(items, fold)? } else { self.lists(&items, fold)? };
            results.extend(self.keyed_lists(key, lists));
        }
        Ok(results)
    }

    /// When at least `count` of the distinct `items` hold.
    ///
    /// After each item, `reached[n]` says that `n` of those so far hold. The rules negate nothing,
    /// and there are at most two for each item and each `n`.
    pub(super) fn at_least(&mut self, count: Value, items: Vec<Instance>) -> Instances {
        let count = self.bindings.resolve(count).term;
        let needed = match self.terms.view(count) {
            TermView::Integer(needed) => usize::try_from(needed).unwrap_or(0),
            TermView::Variable(_) => return Err(EvaluationError::Unbound.into()),
            _ => return Err(EvaluationError::WrongType { expected: "an integer" }.into()),
        };
        let mut items = self.merge_equal(items);
        let all = items.len();
        items.retain(|it| it.literal != Literal::TRUE);
        let needed = needed.saturating_sub(all - items.len());
        if needed > items.len() {
            return Ok(Vec::new());
        }
        let mut reached = vec![Literal::FALSE; needed + 1];
        reached[0] = Literal::TRUE;
        for (position, item) in items.iter().enumerate() {
            let least_useful = needed.saturating_sub(items.len() - position - 1).max(1);
            for number in (least_useful..=needed.min(position + 1)).rev() {
                self.tick(2)?;
                let atom = self.formula.atom(None);
                self.formula.rule(atom, [reached[number]], None);
                self.formula.rule(atom, [reached[number - 1], item.literal], None);
                self.formula.note_truth(atom);
                reached[number] = atom.into();
            }
        }
        Ok(vec![Instance { literal: reached[needed], ..certain(count) }])
    }

    fn sets(&mut self, items: Vec<Instance>, fold: ListFold) -> Instances {
        let mut items = self.merge_equal(items);
        items.sort_by(|a, b| self.terms.compare(a.term, b.term));
        self.lists(&items, fold)
    }

    /// Each item is the result where it holds and no better one does.
    fn extremes(&mut self, items: &[Instance], is_max: bool) -> Instances {
        let mut ranked = Vec::new();
        for item in items {
            let (name, arguments) = self.terms.parts(item.term);
            let (expression, witness) = (arguments[0], arguments.get(1).copied());
            let number = self.value(expression)?;
            number.compare(&number).ok_or(EvaluationError::Undefined)?;
            let value = number.intern(&mut self.terms);
            let term = witness.map_or(value, |it| self.terms.compound(name, &[value, it]));
            ranked.push((number, Instance { term, ..*item }));
        }
        ranked.sort_by(|a, b| {
            let (better, worse) = if is_max { (&b.0, &a.0) } else { (&a.0, &b.0) };
            better.compare(worse).unwrap_or(std::cmp::Ordering::Equal)
        });
        let (mut results, mut unbeaten) = (Vec::new(), Literal::TRUE);
        for (_, item) in ranked {
            results.push(Instance { literal: self.formula.all(&[unbeaten, item.literal]), ..item });
            if self.formula.truth(item.literal) == Some(true) {
                break;
            }
            unbeaten = self.formula.all(&[unbeaten, !item.literal]);
        }
        Ok(self.merge_equal(results))
    }

    pub(super) fn value(&mut self, expression: TermId) -> Result<Number, Halt> {
        let expression = self.bindings.instantiate(&self.terms, expression);
        Ok(calculate(&self.terms, &mut self.bindings, expression)?)
    }
}

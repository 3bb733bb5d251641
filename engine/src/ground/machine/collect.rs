//! The builtins that need all the answers of a goal: above all `findall` and its kin.

use rustc_hash::FxHashMap;

use super::tables::{TableId, TableMode};
use super::{Alternatives, Flow, Halt, Machine};
use crate::ground::bindings::Value;
use crate::ground::grounding::Instance;
use crate::ground::index::{ClauseBody, ListFold, PredicateKind, Purpose, Solve, Target};
use crate::ground::terms::TermId;
use crate::logic::Literal;

pub(super) type Instances = Result<Vec<Instance>, Halt>;

/// The first argument of `aggregate_all`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aggregate {
    Count,
    Sum,
    Bag,
    Set,
    Extreme { is_max: bool, has_witness: bool },
}

impl Aggregate {
    pub(super) fn mode(self) -> TableMode {
        match self {
            Self::Set | Self::Extreme { has_witness: false, .. } => TableMode::Set,
            // Of equal extremes, the first proof gives the witness.
            _ => TableMode::Proofs,
        }
    }
}

impl Machine<'_> {
    /// Goes on for each result that the complete table of `goal` gives for its purpose.
    pub(super) fn collect(&mut self, solve: &Solve, table: TableId, goal: Value) -> Flow {
        let template = self.local(solve.template);
        // To count a goal with no variables is to count its proofs on purpose.
        let may_have_several = !self.tables[table].call.is_ground();
        let results = match solve.purpose {
            Purpose::Negate => unreachable!("negation needs no complete table"),
            Purpose::Possible => self.tables.instances(table).map(|it| certain(it.term)).collect(),
            Purpose::Given => vec![certain(self.evidence_handle(table)?)],
            Purpose::Subquery => self.probabilities(table, template)?,
            Purpose::Findall { fold, is_counted, are_items_solutions } => {
                let items = self.items(table, goal, template)?;
                if is_counted && may_have_several {
                    self.check_repeats(&self.possible_answers(table), &items, are_items_solutions);
                }
                self.lists(&items, fold)?
            }
            Purpose::All { fold, may_be_empty } => {
                let items = self.items(table, goal, template)?;
                let distinct = self.merge_equal(items);
                let mut lists = self.lists(&distinct, fold)?;
                lists.retain(|list| may_be_empty || list.term != TermId::NIL);
                lists
            }
            Purpose::Group(fold) => {
                let pairs = self.items(table, goal, template)?;
                self.groups(&pairs, fold)?
            }
            Purpose::Bag { is_set, fold } => self.bags(table, goal, template, (is_set, fold))?,
            Purpose::Aggregate { is_counted } => {
                let items = self.items(table, goal, template)?;
                let aggregate = self.aggregate_of(template)?;
                let is_named = self.index.predicate(solve.predicate).kind != PredicateKind::Helper;
                if aggregate == Aggregate::Count && is_named && is_counted && may_have_several {
                    let proofs = self.possible_answers(table);
                    self.check_repeats(&proofs, &proofs, false);
                }
                self.aggregate(aggregate, &items)?
            }
            Purpose::AtLeast => {
                let items = self.items(table, goal, template)?;
                self.at_least(self.local(solve.result), items)?
            }
        };
        self.offer(self.local(solve.result), &results)
    }

    /// `clause(Head, Body)`
    pub(super) fn find_clauses(&mut self, goal: Value) -> Flow {
        let head = self.callable(goal.part(self.terms.arguments(goal.term)[0]))?;
        self.reach_broken(head);
        let predicate = match self.target(head.term) {
            Some(Target::Predicate(id))
                if self.index.predicate(id).kind != PredicateKind::Helper =>
            {
                id
            }
            _ => return Ok(false),
        };
        let (index, name, head) = (self.index, self.terms.parts(goal.term).0, self.export(head)?);
        let candidates = index.candidates(index.predicate(predicate), self.terms.arguments(head));
        let clauses: Vec<_> = candidates
            .map(|id| {
                let body = match index.clause(id).body {
                    ClauseBody::Fact { .. } => None,
                    ClauseBody::Rule { rule, .. } => index.rules[rule as usize].body,
                };
                let body =
                    body.map_or(TermId::TRUE, |it| self.terms.import(index.program.term(it)));
                certain(self.terms.compound(name, &[index.clause(id).head, body]))
            })
            .collect();
        self.offer(goal, &clauses)
    }

    /// Goes on for each of `results` that matches `goal`.
    pub(super) fn offer(&mut self, goal: Value, results: &[Instance]) -> Flow {
        let next = self.tables.add_loose_answers(results);
        self.push_choice_point(Alternatives::Answers { goal, next });
        Ok(false)
    }

    pub(super) fn possible_answers(&self, table: TableId) -> Vec<Instance> {
        let answers = self.tables.instances(table).filter(|it| !self.is_rest(it.term));
        answers.filter(|it| self.formula.truth(it.literal) != Some(false)).collect()
    }

    /// `template` under each answer that may hold. No two share a variable.
    fn items(&mut self, table: TableId, goal: Value, template: Value) -> Instances {
        let mut items = self.possible_answers(table);
        let (mark, mut variables) = (self.bindings.mark(), 0);
        for item in &mut items {
            self.tick(1)?;
            let answer = self.bindings.instantiate(&self.terms, item.term);
            self.unify(goal, answer)?;
            item.term = self.bindings.export_from(&mut self.terms, template, variables)?;
            variables = variables.max(self.terms.variable_count(item.term));
            self.bindings.undo(mark);
        }
        Ok(items)
    }

    pub(super) fn merge_equal(&mut self, items: Vec<Instance>) -> Vec<Instance> {
        let groups = group_by_key(items.into_iter().map(|item| (item.term, item.literal)));
        groups
            .into_iter()
            .map(|(term, literals)| Instance { term, literal: self.formula.any(&literals) })
            .collect()
    }

    /// For each key among the `(key, value)` pairs, the key with each list of its values.
    fn groups(&mut self, pairs: &[Instance], fold: ListFold) -> Instances {
        let split = |pair: &Instance| {
            let parts = self.terms.arguments(pair.term);
            (parts[0], Instance { term: parts[1], ..*pair })
        };
        let mut results = Vec::new();
        for (key, values) in group_by_key(pairs.iter().map(split)) {
            let lists = self.lists(&values, fold)?;
            results.extend(self.keyed_lists(key, lists));
        }
        Ok(results)
    }

    /// Pairs the key with each list that has an item.
    pub(super) fn keyed_lists(&mut self, key: TermId, mut lists: Vec<Instance>) -> Vec<Instance> {
        lists.retain(|list| list.term != TermId::NIL);
        for list in &mut lists {
            list.term = self.terms.compound(TermId::TUPLE, &[key, list.term]);
        }
        lists
    }
}

pub(super) fn certain(term: TermId) -> Instance {
    Instance { term, literal: Literal::TRUE }
}

/// The values of each key, with keys in order of first appearance.
pub(super) fn group_by_key<T>(pairs: impl Iterator<Item = (TermId, T)>) -> Vec<(TermId, Vec<T>)> {
    let (mut positions, mut groups) = (FxHashMap::default(), Vec::<(TermId, Vec<T>)>::new());
    for (key, value) in pairs {
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(value);
    }
    groups
}

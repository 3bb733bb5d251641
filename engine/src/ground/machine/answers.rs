//! Records a finished derivation as a ground rule for an answer.

use smallvec::SmallVec;

use super::tables::{TableAnswer, TableMode};
use super::{Alternatives, Flow, MAX_ANSWERS, Machine};
use crate::ground::fault::Limit;
use crate::ground::index::{IndexedPredicate, PredicateKind};
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};

impl Machine<'_> {
    #[inline]
    pub(super) fn answer(&mut self) -> Flow {
        if !self.provisos.is_empty()
            && let Some(flow) = self.meet_proviso()
        {
            return flow;
        }
        let term = self.export(self.frame_pattern())?;
        if self.is_answer_past_horizon(term) {
            return self.cut_off();
        }
        let table = &self.tables[self.frame.table];
        let (pattern, predicate) = (table.pattern, self.index.predicate(table.predicate));
        let keeps_rules = self.keeps_rules(predicate);
        let is_certain = !keeps_rules && self.literals.len() == self.frame.first_literal as usize;
        if let Some(atom) = self.answer_literal(term, predicate, is_certain)?.atom() {
            self.add_rule(atom, keeps_rules);
        } else if pattern.is_ground()
            && (predicate.is_pure || self.needs_one_proof(pattern))
            && self.mode() != TableMode::Proofs
        {
            self.drop_alternatives();
        }
        Ok(false)
    }

    /// The literal of `term` among the answers of the frame's table, to which it is added if new.
    #[inline]
    pub(super) fn answer_literal(
        &mut self,
        term: TermId,
        predicate: &IndexedPredicate,
        is_certain: bool,
    ) -> Result<Literal, Limit> {
        let (id, table) = (self.frame.table, &self.tables[self.frame.table]);
        if table.mode != TableMode::Proofs
            && let Some(answer) = self.tables.find_answer(id, term)
            && (table.mode != TableMode::Firsts || self.absorbs_repeat(self.tables[answer]))
        {
            let literal = &mut self.tables[answer].literal;
            if is_certain && let Some(atom) = std::mem::replace(literal, Literal::TRUE).atom() {
                self.formula.equate(atom, Literal::TRUE);
            }
            return Ok(*literal);
        }
        if table.answer_count >= MAX_ANSWERS && table.is_recursive && !predicate.is_pure {
            return Err(Limit::Answers);
        }
        let name = (predicate.kind != PredicateKind::Helper).then_some(term);
        let literal = if is_certain { Literal::TRUE } else { self.formula.atom(name).into() };
        self.tables.add_answer(id, term, literal);
        Ok(literal)
    }

    /// Whether one more proof of an answer may join it without changing what any world finds first.
    fn absorbs_repeat(&self, answer: TableAnswer) -> bool {
        answer.next.some().is_none() || self.formula.truth(answer.literal) == Some(true)
    }

    #[inline]
    pub(super) fn add_rule(&mut self, head: Atom, keeps_rules: bool) {
        let site = self.frame.clause.and_then(|it| self.index.clause(it).site);
        let body = &self.literals[self.frame.first_literal as usize..];
        if keeps_rules && body.iter().all(|it| self.formula.truth(it.0) == Some(true)) {
            self.formula.set_truth(head, true);
        }
        if self.detail == Detail::AsWritten {
            let mut body = SmallVec::<[_; 8]>::from_slice(body);
            body.retain(|it| it.0 != Literal::TRUE);
            body.sort_by_key(|&(_, position)| self.written_position(position));
            self.formula.rule(head, body.iter().map(|it| it.0), site);
        } else {
            self.formula.rule(head, body.iter().map(|it| it.0), site);
        }
    }

    /// A call with nothing to bind that is certain needs no other proof.
    fn drop_alternatives(&mut self) {
        while self
            .choice_points
            .pop_if(|it| {
                matches!(
                    it.alternatives,
                    Alternatives::Facts { .. }
                        | Alternatives::Answers { .. }
                        | Alternatives::Integers { .. }
                        | Alternatives::Branch(_)
                )
            })
            .is_some()
        {}
        if let Some(point) = self.choice_points.last_mut()
            && matches!(point.alternatives, Alternatives::Clauses(_))
        {
            point.alternatives = Alternatives::Completion;
        }
    }
}

//! Takes tables that call each other to their fixpoint, and then tidies their answers.

use smallvec::SmallVec;

use super::fault_sets::FaultSet;
use super::tables::{ConsumerId, Leader, Sensitivity, TableId, TableMode};
use super::{Alternatives, Flow, Frame, Machine};
use crate::ground::index::PredicateKind;
use crate::ground::request::Detail;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Literal};

impl Machine<'_> {
    /// Runs when the frame's table has tried its clauses, and after each consumer since.
    pub(super) fn resume_or_complete(&mut self) -> Flow {
        let leader = self.tables.as_leader(self.frame.table);
        if let Some(consumer) = leader.and_then(|it| self.tables.next_hungry(it)) {
            if !self.tables[self.tables[consumer].frame.table].is_filled {
                self.resume(consumer);
            }
            return Ok(false);
        }
        self.choice_points.pop();
        if let Some(leader) = leader {
            self.complete(leader);
        }
        Ok(false)
    }

    fn resume(&mut self, id: ConsumerId) {
        let consumer = &self.tables[id];
        let frame = consumer.frame;
        let distance = self
            .bindings
            .restore(&self.tables.saved_cells[consumer.cells.clone()], frame.call_base);
        self.frame = Frame {
            call_base: frame.call_base.wrapping_add(distance),
            base: frame.base.wrapping_add(distance),
            first_literal: self.literals.len() as u32,
            is_resumed: true,
            ..frame
        };
        self.literals.extend_from_slice(&self.tables.saved_literals[consumer.literals.clone()]);
        self.position = consumer.position;
        self.unchecked_steps += consumer.cells.len() / 16;
        self.push_choice_point(Alternatives::NewAnswers {
            goal: consumer.goal.moved(distance),
            consumer: id,
        });
    }

    fn complete(&mut self, leader: Leader) {
        let members = leader.position as usize..self.tables.open.len();
        if self.tables[self.frame.table].is_recursive || members.len() > 1 {
            let component = self.tables.open[members.clone()].to_vec();
            self.join_component(&component, leader.first_atom);
            self.merges.take_atoms(self.frame.table).for_each(drop);
        } else if self.mode() == TableMode::Set && self.may_project() {
            let answers =
                self.tables.instances(self.frame.table).filter_map(|it| it.literal.atom());
            let atoms: SmallVec<[Atom; 8]> =
                answers.chain(self.merges.take_atoms(self.frame.table)).collect();
            self.unchecked_steps += self.formula.share_disjunctions(&atoms);
        }
        for member in members {
            self.settle(self.tables.open[member]);
        }
        self.tables.close(leader);
    }

    /// Tables that call each other share their faults, among them any cycle through negation.
    fn join_component(&mut self, members: &[TableId], first_atom: Atom) {
        let (mut faults, mut negated) = (FaultSet::default(), Vec::new());
        let mut sensitivity = Sensitivity::None;
        for &member in members {
            let table = &self.tables[member];
            faults = self.faults.union(faults, table.faults);
            sensitivity = sensitivity.max(table.sensitivity);
            if let Some(any) = table.any.and_then(Literal::atom) {
                self.tables
                    .instances(member)
                    .for_each(|it| self.formula.rule(any, [it.literal], None));
                negated.push(any);
            }
        }
        if let Some(cycle) = self.find_negative_cycle(&negated, first_atom) {
            faults = self.faults.union(faults, cycle);
        }
        for any in negated {
            if let Some(only) = self.formula.only_literal(any) {
                self.formula.equate(any, only);
            }
        }
        for &member in members {
            let table = &mut self.tables[member];
            (table.faults, table.is_recursive) = (faults, true);
            table.add_sensitivity(sensitivity);
        }
    }

    /// Gives each answer of a finished table its final literal.
    fn settle(&mut self, id: TableId) {
        let table = &self.tables[id];
        let predicate = self.index.predicate(table.predicate);
        let keeps_rules = self.keeps_rules(predicate);
        let is_step = predicate.kind == PredicateKind::Helper || table.mode.lists_proofs();
        let may_inline = is_step && !table.is_recursive && self.detail == Detail::Simplified;
        // Only then does an answer have the rules that a call for just that atom would give it.
        let is_shared = predicate.kind == PredicateKind::User
            && !table.mode.lists_proofs()
            && !table.is_projected()
            && table.faults.is_empty()
            && table.sensitivity == Sensitivity::None
            && !table.has_general_answer;
        let mut next = table.first_answer;
        while let Some(answer) = next.some() {
            let (term, mut literal) = (self.tables[answer].term, self.tables[answer].literal);
            if let Some(atom) = literal.atom() {
                literal = self.simplify(atom, keeps_rules, may_inline);
            }
            if is_shared {
                literal = self.share(term, literal);
            }
            self.tables[answer].literal = literal;
            next = self.tables[answer].next;
        }
        if is_shared {
            self.subsumption.offer(id, &self.terms, &self.tables);
        }
    }

    fn simplify(&mut self, atom: Atom, keeps_rules: bool, may_inline: bool) -> Literal {
        let needs_look = keeps_rules || self.formula.rules(atom).next().is_none();
        let truth = if needs_look { self.formula.note_truth(atom) } else { None };
        let literal = match truth {
            Some(truth) if self.detail == Detail::Simplified => Literal::TRUE.negated_if(!truth),
            None if may_inline && let Some(only) = self.formula.only_literal(atom) => only,
            _ => atom.into(),
        };
        self.formula.equate(atom, literal);
        literal
    }

    /// Makes all the calls that reach a ground atom agree on one literal.
    fn share(&mut self, term: TermId, literal: Literal) -> Literal {
        let slot = self.settled.slot(term);
        let earlier = self.formula.resolve(slot.unwrap_or(literal));
        let (kept, dropped) =
            if literal.atom().is_none() { (literal, earlier) } else { (earlier, literal) };
        *slot = Some(kept);
        if let Some(atom) = dropped.atom() {
            self.formula.equate(atom, kept);
        }
        kept
    }
}

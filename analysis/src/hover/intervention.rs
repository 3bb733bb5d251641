//! Under `do`: what an atom's probability would be if the same were only seen.

use problens_engine::estimate::Marginal;
use problens_engine::ground::{Goals, GroundRequest};
use problens_engine::program::{Block, Statement, Term};

use super::page::Page;
use crate::inference::{self, Doubt, OWN_QUERIES};
use crate::phrase::abridge;
use crate::source;

const LONGEST_ACTIONS: usize = 80;

impl Page<'_> {
    /// `done` is the probability of `goal` under the interventions.
    pub(super) fn doing_and_seeing(&self, goal: Term, done: &Marginal) -> Option<String> {
        let blocks = source::program(self.db, self.root).blocks.iter();
        let actions: Vec<_> =
            blocks.filter(|it| it.is_intervention).filter_map(|it| action(it)).collect();
        if actions.is_empty() {
            return None;
        }
        let goals: Vec<_> = [goal].into_iter().chain(actions.iter().map(|it| it.0)).collect();
        let request = GroundRequest { goals: Goals::These(&goals), ..OWN_QUERIES };
        let grounding = self.grounder.ground(&request, &self.budget.share(4)).grounding;
        let (asked, set) = grounding.queries.split_first()?;
        let (mut seen, mut names) = (grounding.evidence(asked.given), Vec::new());
        for (query, (_, holds)) in set.iter().zip(&actions) {
            seen.push(grounding.actual(query.any).negated_if(!holds));
            let name = grounding.display(query.term, inference::notation(self.db, self.root));
            names.push(format!("{}{name}", if *holds { "" } else { "\\+" }));
        }
        let is_sound =
            grounding.queries.iter().all(|it| Doubt::of(&grounding, &it.faults).is_none());
        let solver = self.grounder.solver(grounding.clone());
        let suppose = || solver.suppose(grounding.actual(asked.any), &seen, &self.budget.share(3));
        let seeing = match is_sound.then(suppose) {
            None => String::new(),
            Some(Marginal::Contradicted) => " We could not see it instead.".to_owned(),
            Some(seen) => format!(" If we see it instead: {}.", self.number(&seen)),
        };
        let names = self.markup.code(&abridge(names.join(", "), LONGEST_ACTIONS));
        Some(format!("If we do {names}: {}.{seeing}", self.number(done)))
    }
}

/// The atom that an intervention's block sets, and its truth: whether its last clause causes it.
fn action(block: &Block) -> Option<(Term<'_>, bool)> {
    let Statement::Clause { heads, .. } = *block.statements().last()? else { return None };
    block.heads(heads).first().map(|head| (block.term(head.atom), !head.negated))
}

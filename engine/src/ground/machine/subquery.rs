//! `subquery`: a probability as a number that the program can use.

use super::tables::{Sensitivity, TableId};
use super::{Halt, Machine};
use crate::budget::{Budget, Stop};
use crate::compile::{self, Question};
use crate::fraction::Fraction;
use crate::ground::bindings::Value;
use crate::ground::fault::{EvaluationError, FaultKind, Limit};
use crate::ground::grounding::Instance;
use crate::ground::origins::{Chance, Origin};
use crate::ground::terms::TermId;
use crate::logic::{Literal, Logic, OutcomeWeights};
use crate::real::Probability;

/// The significant digits of a result, which are those that counting gets right.
const DIGITS: usize = 14;

impl Machine<'_> {
    /// A handle for "the table has answers and all of them hold", which is what evidence means.
    pub(super) fn evidence_handle(&mut self, table: TableId) -> Result<TermId, Limit> {
        let (answers, atom) = (self.merged_answers(table)?, self.formula.atom(None));
        if !answers.is_empty() {
            self.formula.rule(atom, answers.iter().map(|it| it.literal), None);
        }
        self.given.push(atom.into());
        Ok(self.terms.integer(self.given.len() as i64 - 1))
    }

    /// A tuple of each answer and its probability, given the evidence that `handle` names.
    pub(super) fn probabilities(
        &mut self,
        id: TableId,
        handle: Value,
    ) -> Result<Vec<Instance>, Halt> {
        let mut answers = self.merged_answers(id)?;
        let table = &self.tables[id];
        if answers.is_empty() {
            answers.push(Instance { term: table.call, literal: Literal::FALSE });
        }
        if table.has_general_answer && table.sensitivity != Sensitivity::None && answers.len() > 1 {
            // Which instances the general answers cover is not known.
            return Err(EvaluationError::Unbound.into());
        }
        let handle = self.bindings.resolve(handle).term.as_small_integer();
        let evidence = handle.map_or(Literal::TRUE, |it| self.given[it as usize]);
        for answer in &mut answers {
            let mut literals = [answer.literal, evidence];
            let (logic, origins) = self.formula.part(&mut literals);
            if origins.outcomes.iter().any(|it| matches!(it.weight, Chance::Tunable(_))) {
                self.raise(FaultKind::Unsupported("learning through `subquery`"), None);
                return Ok(Vec::new());
            }
            if origins.outcomes.iter().any(|it| self.is_set_from_outside(it)) {
                let feature = "a `subquery` that an intervention or a decision bears on";
                self.raise(FaultKind::Unsupported(feature), None);
                return Ok(Vec::new());
            }
            let weights = origins.weigh(&logic, self.weights());
            let probability = conditional(&logic, &weights, literals, &self.budget)
                .map_err(Limit::from)?
                .ok_or(EvaluationError::ImpossibleEvidence)?;
            self.tick(logic.rule_count())?;
            let probability = self.terms.float(&rounded(probability));
            let term = self.terms.compound(TermId::TUPLE, &[answer.term, probability]);
            *answer = Instance { term, literal: Literal::TRUE };
        }
        Ok(answers)
    }

    fn is_set_from_outside(&self, origin: &Origin) -> bool {
        self.index.program.is_intervention(origin.head)
            || matches!(origin.weight, Chance::Decision { .. })
    }
}

/// The probability of the first literal given the second, if that is possible.
pub(super) fn conditional(
    logic: &Logic,
    weights: &OutcomeWeights,
    [literal, evidence]: [Literal; 2],
    budget: &Budget<'_>,
) -> Result<Option<Probability>, Stop> {
    let question = Question { literal, given: usize::from(evidence != Literal::TRUE) };
    compile::answer(logic, weights, question, &[evidence], budget)
}

/// Rounds the less likely side, so that a probability near 1 keeps its distance from 1.
fn rounded(probability: Probability) -> Fraction {
    let (digits, exponent) = probability.holds.min(probability.fails).scientific();
    let side = Fraction::parse(&format!("{digits:.0$}e{exponent}", DIGITS - 1));
    let side = side.unwrap_or(Fraction::ZERO);
    if probability.holds <= probability.fails { side } else { &Fraction::ONE - &side }
}

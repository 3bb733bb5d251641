//! Facts, rules and annotated disjunctions, and their written probabilities.

use problens_engine::ground;
use problens_engine::program::{self, Statement, Total, Weight};
use problens_syntax::{Element, Goal, Head, Role, SyntaxKind};
use smallvec::SmallVec;

use super::Lowering;
use crate::source::Flaw;

/// Below this a double starts to lose digits.
const SMALLEST: f64 = 1e-307;

/// A head with its probability, unless that is only known once the program runs.
type Weighed<'a> = (Head<'a>, Option<f64>);

impl<'a> Lowering<'a> {
    /// Judges the probabilities, and builds the clause if they and the rest are sound.
    pub(super) fn clause(
        &mut self,
        heads: Element<'a>,
        body: Option<Element<'a>>,
        is_sound: bool,
    ) -> Option<Statement> {
        let flaws = self.lowered.flaws.len();
        let heads: SmallVec<[Weighed<'a>; 2]> = heads
            .heads()
            .map(|head| (head, head.weight.map_or(Some(1.0), |weight| self.probability(weight))))
            .collect();
        if !is_sound || self.lowered.flaws.len() > flaws {
            return None;
        }
        let exhaustive = self.is_exhaustive(&heads)?;
        let is_fact = body.is_none() && heads.len() == 1 && !heads[0].0.negated;
        let role = if is_fact { Role::Fact } else { Role::Head };
        let heads: SmallVec<[_; 2]> = heads.iter().map(|&head| self.head(head, role)).collect();
        if is_fact && matches!(heads[0].weight, Weight::Slot(_)) {
            self.part.coin(heads[0].atom);
        }
        let heads = self.part.block.push_heads(heads.iter().copied(), exhaustive);
        Some(Statement::Clause { heads, body: body.map(|body| self.body(body)) })
    }

    fn head(&mut self, (head, probability): Weighed<'a>, role: Role) -> program::Head {
        self.mention(Goal { term: head.atom, arity: head.atom.arity(), role, is_passed: false });
        let atom = self.term(head.atom);
        let weight = match (probability, head.weight) {
            (None, Some(expression)) => Weight::Computed(self.term(expression)),
            (Some(0.0), _) => Weight::Impossible,
            (Some(value), _) if value < 1.0 => Weight::Slot(self.part.slot(value)),
            _ => Weight::Certain,
        };
        if let Some(written) = head.weight {
            self.part.place_weight(atom, written.range());
        }
        program::Head { atom, negated: head.negated, weight }
    }

    /// Whether one of the heads is always chosen, or `None` if their weights are too much.
    fn is_exhaustive(&mut self, heads: &[Weighed<'a>]) -> Option<bool> {
        let known: SmallVec<[f64; 8]> = heads.iter().filter_map(|&(_, value)| value).collect();
        let total = Total::of(&known);
        if total == Total::Excessive {
            let weights = heads.iter().filter_map(|(head, _)| Some(head.weight?.range())).collect();
            self.lowered.flaws.push(Flaw::Excessive { weights, sum: known.iter().sum() });
            return None;
        }
        Some(total == Total::Exhaustive && known.len() == heads.len())
    }

    fn probability(&mut self, expression: Element<'a>) -> Option<f64> {
        let weight = expression.range();
        let literal = expression.kind().is_number().then(|| self.float(expression.text()));
        let value = match literal.flatten() {
            Some(value) => Some(value),
            None if is_constant(expression) => self.evaluate(expression),
            None => return None,
        };
        self.lowered.flaws.push(match value {
            None => Flaw::NotANumber { weight },
            Some(0.0..SMALLEST) if value != Some(0.0) || has_nonzero_digits(expression) => {
                Flaw::TooSmall { weight }
            }
            Some(0.0..=1.0) => return value,
            Some(value) => Flaw::OutOfRange { weight, value },
        });
        None
    }

    fn evaluate(&self, expression: Element<'a>) -> Option<f64> {
        let mut scratch = Lowering::new(self.dialect, false);
        let node = scratch.term(expression);
        ground::evaluate(scratch.part.block.term(node)).ok()
    }
}

/// Weights to learn, `t(0.5)`, and decisions, `?`, are only at fault once they are reached.
fn is_constant(expression: Element<'_>) -> bool {
    !matches!(expression.without_parentheses().name().as_deref(), Some("t" | "?"))
        && expression.tokens().all(|token| token.kind() != SyntaxKind::Variable)
}

fn has_nonzero_digits(number: Element<'_>) -> bool {
    let mut mantissa = number.text().bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    mantissa.any(|byte| matches!(byte, b'1'..=b'9'))
}

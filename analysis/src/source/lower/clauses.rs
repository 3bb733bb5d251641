//! Facts, rules and annotated disjunctions, and their written probabilities.

use problens_engine::ground;
use problens_engine::program::{self, Statement, Total, Weight};
use problens_syntax::{Element, Head, Role, SyntaxKind};
use smallvec::SmallVec;

use super::Lowering;
use crate::source::Flaw;

/// Below this a double starts to lose digits.
const SMALLEST: f64 = 1e-307;

impl<'a> Lowering<'a> {
    /// Judges the probabilities, and builds the clause if they and the rest are sound.
    pub(super) fn clause(
        &mut self,
        heads: &[Head<'a>],
        body: Option<Element<'a>>,
        is_sound: bool,
    ) -> Option<Statement> {
        let flaws = self.lowered.flaws.len();
        // A probability is `None` if it is only known once the program runs.
        let mut probabilities = SmallVec::<[Option<f64>; 4]>::new();
        for head in heads {
            probabilities.push(head.weight.map_or(Some(1.0), |weight| self.probability(weight)));
        }
        if !is_sound || self.lowered.flaws.len() > flaws {
            return None;
        }
        let exhaustive = self.is_exhaustive(heads, &probabilities)?;
        let is_fact = body.is_none() && heads.len() == 1 && !heads[0].negated;
        let role = if is_fact { Role::Fact } else { Role::Head };
        let mut built = SmallVec::<[_; 4]>::new();
        for (head, &probability) in heads.iter().zip(&probabilities) {
            built.push(self.head(head, probability, role));
        }
        if is_fact && matches!(built[0].weight, Weight::Slot(_)) {
            self.part.coin(built[0].atom);
        }
        let heads = self.part.block.push_heads(built.iter().copied(), exhaustive);
        Some(Statement::Clause { heads, body: body.map(|body| self.body(body)) })
    }

    fn head(&mut self, head: &Head<'a>, probability: Option<f64>, role: Role) -> program::Head {
        let atom = self.term(head.atom);
        self.part.mention_head(atom, role);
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
    fn is_exhaustive(&mut self, heads: &[Head<'a>], probabilities: &[Option<f64>]) -> Option<bool> {
        if let [only] = probabilities {
            return Some(only.is_some_and(|value| Total::of(&[value]) == Total::Exhaustive));
        }
        let known: Vec<f64> = probabilities.iter().flatten().copied().collect();
        let total = Total::of(&known);
        if total == Total::Excessive {
            let weights = heads.iter().filter_map(|head| Some(head.weight?.range())).collect();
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
            Some(0.0..SMALLEST) if value != Some(0.0) || self.is_nonzero(expression) => {
                Flaw::TooSmall { weight }
            }
            Some(1.0) if self.is_below_one(expression) => Flaw::TooNearOne { weight },
            Some(0.0..=1.0) => return value,
            Some(value) => Flaw::OutOfRange { weight, value },
        });
        None
    }

    /// Whether a constant is surely not 0, even if it is too small for a double.
    fn is_nonzero(&self, expression: Element<'a>) -> bool {
        let expression = expression.without_parentheses();
        let mut operands = expression.arguments();
        match expression.name().as_deref() {
            _ if expression.kind().is_number() => has_nonzero_digits(expression),
            Some("exp") => true,
            Some("*") => operands.all(|it| self.is_nonzero(it)),
            Some("/" | "**" | "^") => operands.next().is_some_and(|it| self.is_nonzero(it)),
            _ => self.evaluate(expression).is_some_and(|value| value != 0.0),
        }
    }

    /// Whether a constant that comes to 1 is written as less: `0.999...` or `1 - 1e-20`.
    fn is_below_one(&self, expression: Element<'a>) -> bool {
        let expression = expression.without_parentheses();
        match expression.arguments().collect::<Vec<_>>()[..] {
            [whole, part] if expression.name().as_deref() == Some("-") => {
                self.evaluate(whole) == Some(1.0) && self.is_nonzero(part)
            }
            _ => {
                expression.kind().is_number()
                    && expression.text().trim_start_matches('0').starts_with(".9")
            }
        }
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

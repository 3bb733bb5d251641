//! Facts, rules and annotated disjunctions, and their written probabilities.

use problens_engine::fraction::Fraction;
use problens_engine::ground;
use problens_engine::program::{self, Statement, Total, Weight};
use problens_syntax::{Element, Head, Role, SyntaxKind};
use smallvec::SmallVec;

use super::Lowering;
use crate::source::Flaw;

/// How far, as a share of itself, holding a row in slots may move its chance of no head.
const SLOT_ERROR: f64 = 1e-13;

/// The probabilities of a clause that are known before it runs.
#[derive(Default)]
struct Row {
    exact: SmallVec<[Fraction; 4]>,
    nearest: SmallVec<[f64; 4]>,
}

impl<'a> Lowering<'a> {
    /// Judges the probabilities, and builds the clause if they and the rest are sound.
    pub(super) fn clause(
        &mut self,
        heads: &[Head<'a>],
        body: Option<Element<'a>>,
        is_sound: bool,
    ) -> Option<Statement> {
        let flaws = self.lowered.flaws.len();
        let mut row = Row::default();
        for head in heads {
            let known = head.weight.map_or(Some((Fraction::ONE, 1.0)), |it| self.probability(it));
            if let Some((exact, nearest)) = known {
                row.exact.push(exact);
                row.nearest.push(nearest);
            }
        }
        if !is_sound || self.lowered.flaws.len() > flaws {
            return None;
        }
        let total = Total::evident(&row.nearest).unwrap_or_else(|| Total::of(&row.exact));
        if total == Total::Excessive {
            let weights = heads.iter().filter_map(|head| Some(head.weight?.range())).collect();
            self.lowered.flaws.push(Flaw::Excessive { weights, sum: row.nearest.iter().sum() });
            return None;
        }
        let is_written = row.exact.len() == heads.len() && row.fits_slots(total);
        let exhaustive = is_written && total == Total::Exhaustive;
        let is_certain = exhaustive && row.nearest.iter().filter(|&&it| it > 0.0).count() == 1;
        let is_fact = body.is_none() && heads.len() == 1 && !heads[0].negated;
        let role = if is_fact { Role::Fact } else { Role::Head };
        let mut built = SmallVec::<[_; 4]>::new();
        for (position, head) in heads.iter().enumerate() {
            let atom = self.term(head.atom);
            self.part.mention_head(atom, role);
            let weight = match head.weight {
                Some(expression) if !is_written => Weight::Computed(self.term(expression)),
                Some(_) if row.nearest[position] == 0.0 => Weight::Impossible,
                Some(_) if !is_certain => Weight::Slot(self.part.slot(row.nearest[position])),
                _ => Weight::Certain,
            };
            if let Some(written) = head.weight {
                self.part.place_weight(atom, written.range());
            }
            built.push(program::Head { atom, negated: head.negated, weight });
        }
        if is_fact && matches!(built[0].weight, Weight::Slot(_)) {
            self.part.coin(built[0].atom);
        }
        let heads = self.part.block.push_heads(built.iter().copied(), exhaustive);
        Some(Statement::Clause { heads, body: body.map(|body| self.body(body)) })
    }

    /// A weight's value with the nearest double. `None` if it is flawed, or only known once the
    /// program runs.
    fn probability(&mut self, expression: Element<'a>) -> Option<(Fraction, f64)> {
        let (weight, text) = (expression.range(), expression.text());
        let value = match text.parse::<f64>() {
            Ok(nearest) if expression.kind().is_number() => {
                self.note_exponent(text);
                match Fraction::parse(text) {
                    Some(exact) if nearest < 1.0 => return Some((exact, nearest)),
                    value => value,
                }
            }
            _ if is_constant(expression) => self.evaluate(expression),
            _ => return None,
        };
        if let Some(exact) = value.as_ref().and_then(program::probability) {
            let nearest = exact.to_f64();
            return Some((exact, nearest));
        }
        self.lowered.flaws.push(match value {
            None => Flaw::NotANumber { weight },
            Some(value) => Flaw::OutOfRange { weight, value: value.to_f64() },
        });
        None
    }

    fn evaluate(&self, expression: Element<'a>) -> Option<Fraction> {
        let mut scratch = Lowering::new(self.dialect, false);
        let node = scratch.term(expression);
        let is_sound = scratch.lowered.flaws.is_empty();
        ground::evaluate(scratch.part.block.term(node)).ok().filter(|_| is_sound)
    }
}

impl Row {
    /// Whether doubles keep the digits of each weight and of what they leave. They do not for
    /// `1e-400` or `1 - 1e-20`.
    fn fits_slots(&self, total: Total) -> bool {
        let mut weights = self.exact.iter().zip(&self.nearest);
        weights.all(|(exact, nearest)| nearest.is_normal() || exact.is_zero())
            && match (total, Total::of_slots(&self.nearest)) {
                (Total::Partial(none), Total::Partial(kept)) => {
                    ((kept - none) / none).abs().to_f64() <= SLOT_ERROR
                }
                (total, kept) => total == kept,
            }
    }
}

/// Weights to learn, `t(0.5)`, and decisions, `?`, are only at fault once they are reached.
fn is_constant(expression: Element<'_>) -> bool {
    !matches!(expression.without_parentheses().name().as_deref(), Some("t" | "?"))
        && expression.tokens().all(|token| token.kind() != SyntaxKind::Variable)
}

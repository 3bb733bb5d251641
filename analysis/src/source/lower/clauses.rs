//! Facts, rules and annotated disjunctions, and their written probabilities.

use problens_engine::fraction::Fraction;
use problens_engine::ground;
use problens_engine::program::{self, Head, Statement, Total, Weight};
use problens_syntax::{Dialect, Element, HeadView, Role, SyntaxKind};
use smallvec::SmallVec;

use super::Lowering;
use super::extensions::has_distribution;
use super::tunable::{self, is_tunable};
use crate::source::Flaw;

/// How far, as a share of itself, holding a row in slots may move its chance of no head.
const SLOT_ERROR: f64 = 1e-13;

/// The probabilities of a clause's heads.
struct HeadWeights {
    /// Their nearest doubles, or `None` if they are to be computed when the clause runs.
    slots: Option<Doubles>,
    total: Total,
}

type Doubles = SmallVec<[f64; 8]>;

impl<'a> Lowering<'a> {
    /// Judges the probabilities, and builds the clause if they and the rest are sound.
    pub(super) fn clause(
        &mut self,
        heads: &[HeadView<'a>],
        body: Option<Element<'a>>,
        is_sound: bool,
    ) -> Option<Statement> {
        let has_value =
            self.dialect == Dialect::Problog && matches!(heads, [it] if has_distribution(it));
        let row = match has_value {
            true => Some(HeadWeights { slots: None, total: Total::Exhaustive }),
            false => self.plain_row(heads).or_else(|| self.exact_row(heads, is_sound)),
        };
        let HeadWeights { slots, total } = row.filter(|_| is_sound)?;
        let exhaustive = slots.is_some() && total == Total::Exhaustive;
        let is_certain = exhaustive && slots.iter().flatten().filter(|&&it| it > 0.0).count() == 1;
        let is_fact = body.is_none() && heads.len() == 1 && !heads[0].negated;
        let role = if is_fact { Role::Fact } else { Role::Head };
        let mut built = SmallVec::<[_; 8]>::new();
        for (position, head) in heads.iter().enumerate() {
            let atom = self.term(head.atom);
            if self.is_lpad && head.atom.arity() == 2 && head.atom.name().as_deref() == Some("=>") {
                self.builder.block.rename(atom, "utility");
            }
            self.builder.mention_head(atom, role);
            if has_value && let Some(name) = head.atom.name() {
                // What reads its value has it as data, so it may be used with no call in sight.
                self.builder.pass(&name, head.atom.arity(), head.atom.range());
            }
            let weight = match (head.weight, slots.as_ref().map(|slots| slots[position])) {
                (Some(weight), None) if is_tunable(weight) => {
                    let start = tunable::start(weight).and_then(|it| self.probability(it));
                    Weight::Computed(self.tunable(weight, start.map(|it| it.1), heads))
                }
                (Some(expression), None) => Weight::Computed(self.term(expression)),
                (Some(_), Some(0.0)) => Weight::Impossible,
                (Some(_), Some(value)) if !is_certain => Weight::Slot(self.builder.slot(value)),
                _ => Weight::Certain,
            };
            if let Some(written) = head.weight {
                self.builder.place_weight(atom, written.range());
            }
            built.push(Head { atom, negated: head.negated, weight });
        }
        if is_fact && matches!(built[0].weight, Weight::Slot(_)) {
            self.builder.coin(built[0].atom);
        }
        let heads = self.builder.block.push_heads(built.iter().copied(), exhaustive);
        Some(Statement::Clause { heads, body: body.map(|body| self.body(body)) })
    }

    /// Most rows are plain numbers whose doubles tell their total, with no exact arithmetic.
    fn plain_row(&mut self, heads: &[HeadView<'a>]) -> Option<HeadWeights> {
        let mut slots = Doubles::new();
        for head in heads {
            slots.push(match head.weight.map(|weight| (weight.kind(), weight.text())) {
                None | Some((_, "1" | "1.0")) => 1.0,
                Some((_, "0" | "0.0")) => 0.0,
                Some((SyntaxKind::Float, text)) => {
                    self.note_exponent(text);
                    text.parse().ok().filter(|value| (f64::MIN_POSITIVE..1.0).contains(value))?
                }
                Some(_) => return None,
            });
        }
        let is_certain = slots.iter().filter(|&&it| it > 0.0).eq([&1.0]);
        let total = if is_certain { Total::Exhaustive } else { Total::evident(&slots)? };
        Some(HeadWeights { slots: Some(slots), total })
    }

    /// `None` if a weight is flawed, or their sum is.
    fn exact_row(&mut self, heads: &[HeadView<'a>], judges_sum: bool) -> Option<HeadWeights> {
        let flaws = self.lowered.flaws.len();
        let known = heads.iter().filter_map(|head| {
            head.weight.map_or(Some((Fraction::ONE, 1.0)), |it| self.probability(it))
        });
        let (exact, nearest): (SmallVec<[_; 4]>, Doubles) = known.unzip();
        if !judges_sum || self.lowered.flaws.len() > flaws {
            return None;
        }
        let total = Total::evident(&nearest).unwrap_or_else(|| Total::of(&exact));
        if total == Total::Excessive {
            let weights = heads.iter().filter_map(|head| Some(head.weight?.range())).collect();
            self.lowered.flaws.push(Flaw::Excessive { weights, sum: nearest.iter().sum() });
            return None;
        }
        let is_written = exact.len() == heads.len() && fit_slots(&exact, &nearest, total);
        Some(HeadWeights { slots: is_written.then_some(nearest), total })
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
            _ if is_tunable(expression) => {
                tunable::start(expression).and_then(|start| self.probability(start));
                return None;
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
        ground::evaluate(scratch.builder.block.term(node)).ok().filter(|_| is_sound)
    }
}

/// Whether doubles keep the digits of each weight and of what they leave. They do not for
/// `1e-400` or `1 - 1e-20`.
fn fit_slots(exact: &[Fraction], nearest: &[f64], total: Total) -> bool {
    exact.iter().zip(nearest).all(|(exact, nearest)| nearest.is_normal() || exact.is_zero())
        && match (total, Total::of_slots(nearest)) {
            (Total::Partial(none), Total::Partial(kept)) => {
                ((kept - none) / none).abs().to_f64() <= SLOT_ERROR
            }
            (total, kept) => total == kept,
        }
}

/// Decisions, `?`, are only at fault once they are reached.
fn is_constant(expression: Element<'_>) -> bool {
    expression.without_parentheses().name().as_deref() != Some("?")
        && expression.tokens().all(|token| token.kind() != SyntaxKind::Variable)
}

//! Claims such as `flood < 1e-6`, and whether an answer proves one.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use problens_engine::estimate::Marginal;
use problens_engine::fraction::Fraction;
use problens_engine::real::{Probability, Real};

use crate::inference::AnswerValue;

/// Counting leaves noise in the last digits, so probabilities are equal if they differ by less than
/// this share. Otherwise 0.1 + 0.2 would be above 0.3.
const NOISE: f64 = 1e-13;

/// That the probability of each instance of a goal is below or above a bound.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// As it is written.
    pub goal: String,
    text: String,
    side: Ordering,
    may_be_equal: bool,
    bound: Probability,
}

impl FromStr for Assertion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let at = text.rfind(['<', '>']).ok_or("expected ATOM < P, or the same with >, <= or >=")?;
        let (before, after) = (&text[..at], &text[at + 1..]);
        let (goal, bound) = (before.trim_end_matches('='), after.trim_start_matches('='));
        let may_be_equal = goal != before || bound != after;
        let bound = Fraction::parse(bound.trim())
            .filter(|it| (Fraction::ZERO..=Fraction::ONE).contains(it));
        let bound = bound.ok_or("expected a number from 0 to 1 after the comparison")?;
        Ok(Self {
            goal: goal.trim().to_owned(),
            text: text.trim().to_owned(),
            side: if text[at..].starts_with('<') { Ordering::Less } else { Ordering::Greater },
            may_be_equal,
            bound: Probability {
                holds: bound.to_real(),
                fails: (&Fraction::ONE - &bound).to_real(),
            },
        })
    }
}

impl fmt::Display for Assertion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Assertion {
    /// Whether an exact answer or its guaranteed bounds prove it. An estimate proves nothing.
    pub fn is_proved_by(&self, value: &AnswerValue) -> bool {
        let worst = match &value.0 {
            Marginal::Exact(exact) => *exact,
            Marginal::Estimate(bounds) if self.side == Ordering::Less => bounds.upper,
            Marginal::Estimate(bounds) => bounds.lower,
            Marginal::Contradicted => return false,
        };
        // Near 1 the digits are in the complements.
        let order = match self.bound.holds < self.bound.fails {
            true => compare(worst.holds, self.bound.holds),
            false => compare(self.bound.fails, worst.fails),
        };
        order == self.side || order.is_eq() && self.may_be_equal
    }
}

fn compare(a: Real, b: Real) -> Ordering {
    if (a - b).abs() <= (a + b) * Real::from(NOISE) { Ordering::Equal } else { a.cmp(&b) }
}

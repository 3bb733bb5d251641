//! How the probabilities of one choice give way to each other when some are changed.

use crate::number;

/// What is left of 1 is a multiple of one part in this many, which drops the noise of subtracting.
const PARTS: f64 = 1e15;
/// The significant digits of a scaled value: few enough to write, however small it is.
const DIGITS: usize = 12;

/// The probabilities of the heads of one choice.
pub(super) struct Disjunction {
    pub(super) values: Vec<f64>,
    pub(super) is_exhaustive: bool,
}

impl Disjunction {
    /// The most that one head can have while the others stay as they are, unless they sum to 1.
    pub(super) fn max(&self, head: usize) -> f64 {
        let others = (0..self.values.len()).filter(|it| *it != head && !self.is_exhaustive);
        rounded(1.0 - others.map(|it| self.values[it]).sum::<f64>())
    }

    /// The values once some heads are moved, each once and the latest last. They are never more
    /// than 1 in all, and exactly 1 if it is exhaustive. A later move wins over an earlier one.
    pub(super) fn moved(&self, moves: &[(usize, f64)]) -> Vec<f64> {
        let mut values = self.values.clone();
        let mut kept: Vec<_> = (0..values.len()).collect();
        kept.retain(|head| moves.iter().all(|it| it.0 != *head));
        if self.is_exhaustive && kept.is_empty() && moves.len() > 1 {
            values[moves[0].0] = moves[0].1;
            return Self { values, ..*self }.moved(&moves[1..]);
        }
        let fixed = kept.iter().filter(|_| !self.is_exhaustive).map(|it| values[*it]);
        let mut room = rounded(1.0 - fixed.sum::<f64>());
        for &(head, value) in moves.iter().rev() {
            values[head] = value.min(room);
            room = rounded(room - values[head]);
        }
        if self.is_exhaustive {
            scale(&mut values, &kept, room);
        }
        values
    }
}

/// Scales `some` of the values to add up to `total`. The largest takes what rounding leaves.
fn scale(values: &mut [f64], some: &[usize], total: f64) {
    let (sum, mut left) = (some.iter().map(|it| values[*it]).sum::<f64>(), total);
    let Some(&largest) = some.iter().max_by(|a, b| values[**a].total_cmp(&values[**b])) else {
        return;
    };
    for &index in some.iter().filter(|it| **it != largest) {
        let share = if sum > 0.0 { values[index] / sum } else { 1.0 / some.len() as f64 };
        values[index] = number::to_digits(share * total, DIGITS);
        left -= values[index];
    }
    values[largest] = rounded(left);
}

fn rounded(value: f64) -> f64 {
    (value.max(0.0) * PARTS).round() / PARTS
}

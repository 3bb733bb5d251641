//! New weights for some heads of a choice, and what becomes of the rest.

use smallvec::SmallVec;

use super::weights::Total;
use crate::real::Real;

/// How far from 1 the weights of a whole disjunction may add up. A softmax in single precision
/// over some hundreds of classes stays within this.
const SUM_ERROR: f64 = 1e-5;

/// Puts the `new` weights into `row`, and gives the chance of no head. The error is the sum that
/// the choice cannot have.
///
/// The other heads stay as they are, so `0.2::a; 0.3::b` with 0.5 for `a` leaves 0.2 to no head.
/// In an exhaustive choice they give way in proportion: `0.2::a; 0.2::b; 0.6::c` becomes 0.5,
/// 0.125 and 0.375.
pub fn reweigh(row: &mut [Real], new: &[Option<f64>], is_exhaustive: bool) -> Result<Real, f64> {
    for (weight, new) in row.iter_mut().zip(new) {
        *weight = new.map_or(*weight, Real::from);
    }
    let counted = row.iter().zip(new).filter(|(_, new)| !is_exhaustive || new.is_some());
    let counted: SmallVec<[f64; 8]> = counted.map(|(weight, _)| weight.to_f64()).collect();
    let (sum, kept) = (counted.iter().sum::<f64>(), row.len() - counted.len());
    let total = match is_exhaustive && kept == 0 {
        true if (sum - 1.0).abs() <= SUM_ERROR => Total::Exhaustive,
        true => return Err(sum),
        false => Total::of_slots(&counted),
    };
    let rest = match total {
        Total::Excessive => return Err(sum),
        Total::Partial(none) if !is_exhaustive => return Ok(none),
        Total::Partial(rest) => rest,
        Total::Exhaustive => Real::ZERO,
    };
    let gives_way = |position: usize| is_exhaustive && new[position].is_none();
    let before: Real = (0..row.len()).filter(|it| gives_way(*it)).map(|it| row[it]).sum();
    for (position, weight) in row.iter_mut().enumerate() {
        *weight = match gives_way(position) {
            true if before.is_zero() => rest / Real::from(kept as f64),
            true => rest * *weight / before,
            false if rest.is_zero() => *weight / Real::from(sum),
            false => *weight,
        };
    }
    Ok(Real::ZERO)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(row: &[f64], new: &[Option<f64>], is_exhaustive: bool) -> Result<Vec<f64>, f64> {
        let mut row: Vec<_> = row.iter().map(|it| Real::from(*it)).collect();
        let none = reweigh(&mut row, new, is_exhaustive)?;
        Ok(row.iter().chain([&none]).map(|it| (it.to_f64() * 1e9).round() / 1e9).collect())
    }

    #[test]
    fn other_heads_stay_unless_the_choice_is_exhaustive() {
        assert_eq!(after(&[0.2, 0.3], &[Some(0.5), None], false), Ok(vec![0.5, 0.3, 0.2]));
        let new = [Some(0.5), None, None];
        assert_eq!(after(&[0.2, 0.2, 0.6], &new, true), Ok(vec![0.5, 0.125, 0.375, 0.0]));
        assert_eq!(after(&[1.0, 0.0, 0.0], &new, true), Ok(vec![0.5, 0.25, 0.25, 0.0]));
        assert_eq!(after(&[0.5, 0.5], &[Some(1.0), None], true), Ok(vec![1.0, 0.0, 0.0]));
    }

    #[test]
    fn refuses_a_sum_that_the_choice_cannot_have() {
        assert_eq!(after(&[0.25, 0.5], &[Some(0.75), None], false), Err(1.25));
        assert_eq!(after(&[0.5, 0.5], &[Some(0.25), Some(0.25)], true), Err(0.5));
    }
}

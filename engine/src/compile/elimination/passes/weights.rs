//! The weights of ways and terms in each semiring.

use std::cell::OnceCell;

use super::super::Elimination;
use super::super::network::Way;
use super::number::{Heaviest, Scalar, Underflow, WIDEST_SPREAD, exponent};
use crate::logic::OutcomeWeights;
use crate::real::Real;

pub(super) struct TermWeights<T> {
    pub(super) ways: Vec<T>,
    pub(super) terms: Vec<T>,
    /// That of any table of terms.
    pub(super) spread: u32,
}

impl<T: Scalar> TermWeights<T> {
    pub(super) fn new(form: &Elimination, ways: Vec<T>) -> Self {
        let sum = |term: &[Way]| term.iter().map(|way| ways[way.index()]).reduce(|a, b| a + b);
        let terms = form.terms.iter().map(|term| sum(term).unwrap_or(T::ONE)).collect();
        Self { ways, terms, spread: 0 }
    }
}

impl TermWeights<Heaviest> {
    /// Each way weighs its share of the heaviest of its choice. So a choice that a row does not
    /// make counts 1 there, as it does in a sum.
    pub(super) fn heaviest(form: &Elimination, weights: &OutcomeWeights) -> Self {
        let mut ways: Vec<Heaviest> = by_way(weights).map(|it| Heaviest(it.log10())).collect();
        for choice in form.choices.choices() {
            let own = || Way::all(&form.choices, choice).map(Way::index);
            let heaviest = own().fold(Heaviest::ZERO, |sum, way| sum + ways[way]);
            own().for_each(|way| ways[way].0 -= heaviest.0);
        }
        Self::new(form, ways)
    }
}

/// Weights as doubles, which are several times as fast, and as `Real`s where those underflow.
pub(super) struct SumWeights<'a> {
    form: &'a Elimination,
    given: &'a OutcomeWeights,
    doubles: Option<TermWeights<f64>>,
    reals: OnceCell<TermWeights<Real>>,
}

impl<'a> SumWeights<'a> {
    pub(super) fn new(form: &'a Elimination, given: &'a OutcomeWeights) -> Self {
        let (mut least, mut ways) = (1.0_f64, Vec::new());
        ways.extend(by_way(given).map(|weight| {
            let double = weight.to_f64();
            least = if weight.is_zero() { least } else { least.min(double) };
            double
        }));
        let spread = exponent(least).unsigned_abs() + 1;
        let doubles = (spread < WIDEST_SPREAD)
            .then(|| TermWeights { spread, ..TermWeights::new(form, ways) });
        Self { form, given, doubles, reals: OnceCell::new() }
    }

    /// Runs a task on doubles, and the same task on `Real`s if that fails.
    pub(super) fn run<R>(
        &self,
        on_doubles: impl FnOnce(&TermWeights<f64>) -> Result<R, Underflow>,
        on_reals: impl FnOnce(&TermWeights<Real>) -> Result<R, Underflow>,
    ) -> R {
        self.doubles.as_ref().and_then(|doubles| on_doubles(doubles).ok()).unwrap_or_else(|| {
            let reals = || TermWeights::new(self.form, by_way(self.given).collect());
            on_reals(self.reals.get_or_init(reals)).expect("a `Real` does not underflow")
        })
    }
}

pub(super) fn by_way(weights: &OutcomeWeights) -> impl Iterator<Item = Real> {
    weights.outcomes.iter().chain(&weights.nones).copied()
}

//! The strategy with the highest expected utility.
//!
//! The decisions fall into independent `groups`. Each is compiled once, as a `relaxation` in which a
//! decision may also be left free, and [searched](super::search) by the bounds of its `utility`.

mod groups;
mod relaxation;
mod utility;

use rustc_hash::FxHashMap;

use self::groups::Structure;
use self::utility::ExpectedUtility;
use super::Solver;
use super::search::{self, BranchAndBound};
use crate::budget::{Budget, Stop};
use crate::logic::{Choice, Outcome};
use crate::real::Real;

/// What gains and losses leave of each other is rounding, if it is less than this share of them.
const NOISE: f64 = 1e-13;

/// A way for each decision, all fixed before anything is observed.
#[derive(Clone, Debug)]
pub struct GroundStrategy {
    /// In the order of the grounding's choices.
    pub decisions: Vec<Decided>,
    /// What each of the grounding's utilities is expected to bring.
    pub shares: Vec<Real>,
    pub expected_utility: Real,
    /// The most that another could bring, if time ran out before this was proved the best.
    pub upper: Option<Real>,
}

#[derive(Clone, Debug)]
pub struct Decided {
    pub choice: Choice,
    pub taken: Option<Outcome>,
    /// Each other way, with what changing to it alone would cost, unless the evidence forbids that.
    pub others: Vec<(Option<Outcome>, Option<Real>)>,
}

impl Solver {
    /// `None` if each strategy makes the evidence that depends on it impossible.
    pub fn best_strategy(&self, budget: &Budget) -> Result<Option<GroundStrategy>, Stop> {
        let (grounding, mut searches, mut held) = (self.grounding(), Vec::new(), 0);
        let structure = Structure::of(grounding);
        for group in structure.groups() {
            let utility = ExpectedUtility::new(self, &structure, group, &budget.beside(held))?;
            held += utility.bytes();
            let take_nothing = vec![0; utility.decisions().count()];
            searches.push(BranchAndBound::new(utility, &take_nothing, budget));
        }
        let beside = &budget.beside(held);
        search::by_turns(&mut searches, beside, |search, steps| search.run(&beside.turn(steps)));

        let mut shares = vec![Real::ZERO; grounding.utilities.len()];
        let (mut decided, mut gap) = (FxHashMap::default(), None::<Real>);
        for search in &searches {
            let (upper, utility) = (search.upper(), &search.objective);
            let Some(best) = &search.best else {
                return if upper.is_some() { Err(Stop::Time) } else { Ok(None) };
            };
            let own = utility.shares(&best.ways, budget);
            let size = own.iter().map(|it| it.1.abs()).sum();
            own.into_iter().for_each(|(position, share)| shares[position] = share);
            for ((choice, &way), values) in utility.decisions().zip(&best.ways).zip(&best.changes) {
                let costs = values.iter().map(|it| it.map(|it| denoised(best.value - it, size)));
                let mut others: Vec<_> = structure.ways(choice).zip(costs).collect();
                decided.insert(choice, Decided { choice, taken: others.remove(way).0, others });
            }
            gap = upper.map(|it| it - best.value + gap.unwrap_or(Real::ZERO)).or(gap);
        }
        let idle = |choice| {
            let mut others: Vec<_> =
                structure.ways(choice).map(|it| (it, Some(Real::ZERO))).collect();
            Decided { choice, taken: others.remove(0).0, others }
        };
        let decisions =
            grounding.decisions().map(|it| decided.remove(&it).unwrap_or_else(|| idle(it)));
        let size = shares.iter().map(|it| it.abs()).sum();
        let expected_utility = denoised(shares.iter().copied().sum(), size);
        let upper = gap.map(|it| expected_utility + it);
        Ok(Some(GroundStrategy { decisions: decisions.collect(), shares, expected_utility, upper }))
    }

    /// The same questions, with each decision made.
    pub fn under(&self, strategy: &GroundStrategy) -> Self {
        let mut weights = self.own_weights();
        for &Decided { choice, taken, ref others } in &strategy.decisions {
            weights.set(choice, taken, Real::ONE);
            others.iter().for_each(|(way, _)| weights.set(choice, *way, Real::ZERO));
        }
        self.with_weights(weights)
    }
}

fn denoised(value: Real, size: Real) -> Real {
    if value.abs() < size * Real::from(NOISE) { Real::ZERO } else { value }
}

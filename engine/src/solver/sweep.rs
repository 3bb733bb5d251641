//! Marginal MAP by dynamic programming, where the asked atoms cut a program into small pieces.
//!
//! With all else summed out, the joint probability is a product of factors, each over the asked
//! atoms around one connected piece of hidden ones. The atoms are fixed one after another. Two
//! prefixes that agree on the frontier, the atoms that share a factor with a later one, are continued
//! in the same best way, so only the likelier is kept. In a hidden Markov model the frontier is the
//! latest state, and this is Viterbi's algorithm; in general it is elimination in a constrained order.

use std::collections::BTreeMap;

use super::search::{Objective, exceeds};
use crate::budget::{Budget, Stop};
use crate::compile::Partition;
use crate::logic::{Literal, Logic, Subject};
use crate::real::Real;

/// A sweep with more prefixes in one layer is given up.
const MOST_PREFIXES: usize = 1 << 10;

/// The truth of each variable of a frontier, as bits.
type FrontierKey = u128;

/// For each factor of the joint probability of `asked` and `observed`, its positions in `asked`.
pub(super) fn scopes(logic: &Logic, asked: &[Literal], observed: &[Literal]) -> Vec<Vec<usize>> {
    let place = |literal: Literal| match literal.subject() {
        Subject::True => None,
        Subject::Atom(atom) => Some(atom.index()),
        Subject::Outcome(outcome) => Some(logic.atom_count() + outcome.index()),
    };
    // Before any is summed out, a choice has a factor, and so have the atoms of a cycle together.
    let (components, mut factors) = (logic.components(), BTreeMap::<_, Vec<_>>::new());
    for atom in logic.reached(&[asked, observed].concat()) {
        let body = logic.bodies(atom).iter().filter_map(|it| place(*it));
        factors.entry(components.index_of(atom)).or_default().extend(body.chain([atom.index()]));
    }
    let choices = logic.choices().map(|it| logic.outcomes(it).filter_map(|it| place(it.into())));
    let factors: Vec<Vec<_>> = factors.into_values().chain(choices.map(Vec::from_iter)).collect();

    // `None` for what is hidden. What is observed has one value, so it links nothing.
    let mut positions = vec![None::<Vec<usize>>; logic.atom_count() + logic.outcome_count()];
    for (position, at) in asked.iter().enumerate().filter_map(|it| Some((it.0, place(*it.1)?))) {
        positions[at].get_or_insert_default().push(position);
    }
    observed.iter().filter_map(|it| place(*it)).for_each(|at| positions[at] = Some(Vec::new()));
    let mut pieces = Partition::new(factors.len() + positions.len());
    for (number, factor) in factors.iter().enumerate() {
        let hidden = factor.iter().filter(|at| positions[**at].is_none());
        hidden.for_each(|at| pieces.join(number, factors.len() + at));
    }
    let mut scopes = BTreeMap::<_, Vec<usize>>::new();
    for (number, factor) in factors.iter().enumerate() {
        let own = factor.iter().flat_map(|at| positions[*at].iter().flatten());
        scopes.entry(pieces.find(number)).or_default().extend(own);
    }
    let distinct = |mut scope: Vec<usize>| {
        scope.sort_unstable();
        scope.dedup();
        (scope.len() > 1).then_some(scope)
    };
    scopes.into_values().filter_map(distinct).collect()
}

/// Finds the best of an objective whose bounds are the probabilities of partial assignments.
pub(super) struct Sweep {
    order: Vec<usize>,
    /// After each variable of the order is fixed, as positions in the order.
    frontiers: Vec<Vec<usize>>,
    /// How many variables the `pending` prefixes are compared on.
    depth: usize,
    pending: Vec<Prefix>,
    /// The best of the next layer.
    kept: BTreeMap<FrontierKey, Prefix>,
    /// The number of prefixes in the largest layer so far.
    largest_layer: usize,
}

struct Prefix {
    /// Those of the first variables of the order, also of later ones that they leave no choice.
    ways: Vec<u8>,
    value: Real,
    /// The value of each way of the next variable, once that has been counted.
    next: Vec<Option<Real>>,
}

impl Sweep {
    /// `None` if no two prefixes could ever be compared, or a frontier is too wide.
    pub(super) fn new(variables: usize, scopes: &[Vec<usize>]) -> Option<Self> {
        let mut factors_of = vec![Vec::new(); variables];
        for (factor, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|it| factors_of[*it].push(factor));
        }
        let mut free: Vec<_> = scopes.iter().map(Vec::len).collect();
        let (mut is_fixed, mut unvisited) = (vec![false; variables], 0..variables);
        let (mut order, mut frontiers) = (Vec::<usize>::new(), Vec::<Vec<usize>>::new());
        for position in 0..variables {
            let mut frontier = frontiers.last().cloned().unwrap_or_default();
            // Go on beside the variable that is nearest to leaving the frontier.
            let factors = frontier.iter().map(|it| &factors_of[order[*it]]);
            let nearest = factors.min_by_key(|all| all.iter().map(|it| free[*it]).sum::<usize>());
            let open = nearest.into_iter().flatten().filter(|it| free[**it] > 0);
            let variable = match open.min_by_key(|it| free[**it]) {
                Some(factor) => *scopes[*factor].iter().find(|it| !is_fixed[**it])?,
                None => unvisited.find(|it| !is_fixed[*it])?,
            };
            is_fixed[variable] = true;
            factors_of[variable].iter().for_each(|it| free[*it] -= 1);
            order.push(variable);
            frontier.push(position);
            frontier.retain(|it| factors_of[order[*it]].iter().any(|it| free[*it] > 0));
            if frontier.len() > FrontierKey::BITS as usize {
                return None;
            }
            frontiers.push(frontier);
        }
        let forgets = (1..variables).any(|fixed| frontiers[fixed - 1].len() < fixed);
        let pending = vec![Prefix { ways: Vec::new(), value: Real::ONE, next: Vec::new() }];
        let kept = BTreeMap::new();
        forgets.then_some(Self { order, frontiers, depth: 0, pending, kept, largest_layer: 1 })
    }

    /// Whether it is going to be given up, if the layers grow with the frontier as they have so far.
    pub(super) fn seems_too_wide(&self) -> bool {
        let widest = |all: &[Vec<usize>]| all.iter().map(Vec::len).fold(1, usize::max) as f64;
        let growth = widest(&self.frontiers) / widest(&self.frontiers[..self.depth]);
        libm::pow(self.largest_layer as f64, growth) > MOST_PREFIXES as f64
    }

    /// The best ways, or `None` if none exceeds `floor`. It goes on where it stopped, but not after
    /// [`Stop::Memory`].
    pub(super) fn run(
        &mut self,
        objective: &mut impl Objective,
        floor: Real,
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>, Stop> {
        while self.depth < self.order.len() {
            while !self.pending.is_empty() {
                budget.check()?;
                let Some(prefix) = self.pending.pop().filter(|it| exceeds(it.value, floor)) else {
                    continue;
                };
                self.extend(prefix, objective, budget);
            }
            if self.kept.len() > MOST_PREFIXES {
                return Err(Stop::Memory);
            }
            self.largest_layer = self.largest_layer.max(self.kept.len());
            budget.hold(2 * self.kept.len() * self.depth)?;
            self.pending = std::mem::take(&mut self.kept).into_values().collect();
            self.depth += 1;
        }
        let best = self.pending.pop().filter(|it| exceeds(it.value, floor));
        Ok(best.map(|it| self.partial(&it).into_iter().flatten().collect()))
    }

    fn extend(&mut self, mut prefix: Prefix, objective: &mut impl Objective, budget: &Budget) {
        if prefix.ways.len() == self.depth && prefix.next.is_empty() {
            let mut bounds = objective.bounds(&self.partial(&prefix), budget);
            // To fix what is certain changes no probability, so one count serves for all that.
            for &variable in &self.order[self.depth..] {
                let ways = std::mem::take(&mut bounds.ways[variable]);
                let mut possible = (0..).zip(&ways).filter(|it| it.1.is_some());
                let (Some((only, _)), None) = (possible.next(), possible.next()) else {
                    prefix.next = ways;
                    break;
                };
                prefix.ways.push(only);
            }
        }
        if prefix.ways.len() > self.depth {
            return self.keep(prefix);
        }
        for (way, value) in (0..).zip(prefix.next).filter_map(|(way, it)| Some((way, it?))) {
            self.keep(Prefix {
                ways: [&prefix.ways[..], &[way]].concat(),
                value,
                next: Vec::new(),
            });
        }
    }

    fn keep(&mut self, prefix: Prefix) {
        let bits = self.frontiers[self.depth].iter().map(|it| FrontierKey::from(prefix.ways[*it]));
        let key = bits.fold(0, |key, bit| key << 1 | bit);
        if self.kept.get(&key).is_none_or(|other| prefix.value > other.value) {
            self.kept.insert(key, prefix);
        }
    }

    fn partial(&self, prefix: &Prefix) -> Vec<Option<usize>> {
        let mut fixed = vec![None; self.order.len()];
        self.order.iter().zip(&prefix.ways).for_each(|(at, it)| fixed[*at] = Some((*it).into()));
        fixed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Outcome;
    use crate::solver::search::{Partial, UpperBounds};
    use crate::worlds::{self, World};

    struct Enumerated<'a> {
        worlds: Vec<World>,
        asked: &'a [Literal],
    }

    impl Enumerated<'_> {
        fn weight(&self, fixed: &Partial) -> f64 {
            let literals = self.asked.iter().zip(fixed);
            let literals = literals.filter_map(|(it, way)| Some(it.negated_if((*way)? == 0)));
            worlds::weight(&self.worlds, &literals.collect::<Vec<_>>())
        }
    }

    impl Objective for Enumerated<'_> {
        fn bounds(&mut self, fixed: &Partial, _: &Budget) -> UpperBounds {
            let value =
                |fixed: &Partial| Some(Real::from(self.weight(fixed))).filter(|it| !it.is_zero());
            let with =
                |at: usize, way| value(&[&fixed[..at], &[Some(way)], &fixed[at + 1..]].concat());
            let ways = (0..fixed.len()).map(|at| vec![with(at, 0), with(at, 1)]).collect();
            UpperBounds { value: value(fixed), ways }
        }
    }

    /// Every assignment is possible, and each variable is a fair coin.
    struct FairCoins;

    impl Objective for FairCoins {
        fn bounds(&mut self, fixed: &Partial, budget: &Budget) -> UpperBounds {
            _ = budget.spend(1);
            let value = 0.5_f64.powi(fixed.iter().flatten().count() as i32);
            let ways = vec![vec![Some(Real::from(value / 2.0)); 2]; fixed.len()];
            UpperBounds { value: Some(value.into()), ways }
        }
    }

    #[test]
    fn a_sweep_foresees_layers_that_are_too_large() {
        for (reach, is_too_wide) in [(2, false), (8, false), (20, true)] {
            let scopes: Vec<Vec<_>> = (reach..60).map(|it| (it - reach..=it).collect()).collect();
            let mut sweep = Sweep::new(60, &scopes).unwrap();
            let stopped = sweep.run(&mut FairCoins, Real::ZERO, &Budget::untimed().turn(20));
            assert_eq!((stopped, sweep.seems_too_wide()), (Err(Stop::Steps), is_too_wide));
            let ended = sweep.run(&mut FairCoins, Real::ZERO, &Budget::untimed());
            assert_eq!(ended.is_err(), is_too_wide);
        }
    }

    #[test]
    fn no_assignment_is_likelier_than_that_of_a_sweep() {
        let mut swept = 0;
        for seed in 0..600 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let (logic, probabilities) = worlds::random_logic(rng);
            let outcomes = (0..probabilities.len() as u32).map(|it| Outcome(it).into());
            let all: Vec<Literal> = logic.atoms().map(Literal::from).chain(outcomes).collect();
            let mut some = |count| -> Vec<_> {
                (0..count).map(|_| all[rng.usize(..all.len())].negated_if(rng.bool())).collect()
            };
            let (asked, observed) = (some(8), some(seed % 3));
            let mut worlds = worlds::enumerate(&logic, &probabilities);
            worlds.retain(|world| observed.iter().all(|it| world.holds(*it)));
            let sweep = Sweep::new(asked.len(), &scopes(&logic, &asked, &observed));
            let Some(mut sweep) = sweep.filter(|_| !worlds.is_empty()) else { continue };

            let mut joint = Enumerated { worlds, asked: &asked };
            let found = sweep.run(&mut joint, Real::ZERO, &Budget::untimed()).unwrap().unwrap();
            let found = joint.weight(&found.into_iter().map(Some).collect::<Vec<_>>());
            let mut weights = BTreeMap::<Vec<bool>, f64>::new();
            for world in &joint.worlds {
                let truths = asked.iter().map(|it| world.holds(*it)).collect();
                *weights.entry(truths).or_default() += world.weight;
            }
            let best = weights.into_values().fold(0.0, f64::max);
            assert!((found - best).abs() < 1e-12, "seed {seed}: {found} is not {best}");
            swept += 1;
        }
        assert!(swept > 200, "only {swept} programs could be swept");
    }
}

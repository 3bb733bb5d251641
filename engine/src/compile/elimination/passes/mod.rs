//! The passes over the trees of a problem, which make it a [`CompiledForm`].
//!
//! The trees of an event have no choice in common, so its weight is the product of theirs.

mod descent;
mod kernels;
mod likelihoods;
mod marginals;
mod number;
mod tables;
mod weights;

use self::descent::{choose_way, descend};
use self::likelihoods::likelihoods;
use self::marginals::marginals;
use self::number::{Heaviest, Scalar, Summable, Underflow};
use self::tables::{TreeContext, TreeTables};
use self::weights::{SumWeights, TermWeights};
use super::batches::LeafTest;
use super::network::Way;
use super::schedule::Schedule;
use super::{Elimination, EvidenceStage};
use crate::compile::form::{Assignment, CompiledForm, Counts, Event, Pick};
use crate::logic::OutcomeWeights;
use crate::real::Real;

impl CompiledForm for Elimination {
    fn counts(&self, weights: &OutcomeWeights, checkpoint: &dyn Fn()) -> Counts {
        let weights = SumWeights::new(self, weights);
        let mut counts = Counts { evidence: Real::ZERO, marginals: vec![None; self.givens.len()] };
        for stage in &self.stages {
            counts.evidence = if stage.is_possible { Real::ONE } else { Real::ZERO };
            let mut answers = Vec::new();
            for (position, schedule) in stage.schedules.iter().enumerate() {
                let context = TreeContext { schedule, cells: &stage.cells, checkpoint };
                let (evidence, own) = weights.run(
                    |weights| marginals(context, &self.givens, weights),
                    |weights| marginals(context, &self.givens, weights),
                );
                counts.evidence *= if position < stage.parts { evidence } else { Real::ONE };
                answers.extend(own);
            }
            // A tree does not see that the evidence of another has no weight.
            if stage.schedules.len() == 1 || !counts.evidence.is_zero() {
                answers.into_iter().for_each(|(question, it)| counts.marginals[question] = it);
            }
        }
        if !counts.evidence.is_zero() {
            self.is_consistent.get_or_init(|| true);
        }
        counts
    }

    fn likelihoods(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, OutcomeWeights) {
        let Some(trees) = self.trees_of(event, checkpoint) else {
            return (Real::ZERO, OutcomeWeights::filled(&self.choices, Real::ZERO));
        };
        let weights = SumWeights::new(self, weights);
        let count = |(context, tests): &(TreeContext, Vec<LeafTest>)| {
            weights.run(
                |weights| likelihoods(self, *context, tests, weights),
                |weights| likelihoods(self, *context, tests, weights),
            )
        };
        let (totals, by_tree): (Vec<_>, Vec<_>) = trees.iter().map(count).unzip();
        let others = Complements::new(&totals, Real::ONE, std::ops::Mul::mul);
        let mut result = OutcomeWeights::filled(&self.choices, others.all());
        for (position, ways) in by_tree.into_iter().enumerate() {
            let rest = others.without(position);
            for (way, likelihood) in ways {
                *match way.outcome(&self.choices) {
                    Some(outcome) => &mut result.outcomes[outcome.index()],
                    None => &mut result.nones[way.choice(&self.choices).index()],
                } = likelihood * rest;
            }
        }
        (others.all(), result)
    }

    fn pick(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        pick: Pick,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment> {
        let Some(trees) = self.trees_of(event, checkpoint) else { return Vec::new() };
        let worlds = match pick {
            Pick::Heaviest => {
                let weights = &TermWeights::heaviest(self, weights);
                let worlds = self.priors(weights, 1, &mut fastrand::Rng::with_seed(0), checkpoint);
                self.overwrite(worlds, trees, |context, tests| {
                    descend(self, context, tests, weights, 1, 0)
                        .expect("logarithms do not underflow")
                })
            }
            Pick::Random { count, rng } => {
                let priors = TermWeights {
                    ways: weights::by_way(weights).collect(),
                    terms: Vec::new(),
                    spread: 0,
                };
                let worlds = self.priors(&priors, count, rng, checkpoint);
                let weights = SumWeights::new(self, weights);
                self.overwrite(worlds, trees, |context, tests| {
                    let seed = rng.u64(..);
                    weights.run(
                        |weights| descend(self, context, tests, weights, count, seed),
                        |weights| descend(self, context, tests, weights, count, seed),
                    )
                })
            }
        };
        worlds.unwrap_or_default()
    }
}

/// The trees of an event, each with the tests that its worlds pass.
type EventTrees<'a> = Vec<(TreeContext<'a>, Vec<LeafTest>)>;

impl Elimination {
    /// Whether some world agrees with all the evidence, whatever its weight. This takes a pass up,
    /// unless a count has already found such a world.
    pub(in crate::compile) fn is_consistent(&self) -> bool {
        *self.is_consistent.get_or_init(|| {
            let ways = self.choices.outcome_count() + self.choices.choice_count();
            let weights = &TermWeights::new(self, vec![Heaviest::ONE; ways]);
            let has_world = |(context, tests): &(TreeContext, Vec<LeafTest>)| {
                let mut tables = TreeTables::for_reading(*context, weights, &[]);
                tests.iter().for_each(|test| tables.restrict(test));
                tables
                    .value(context.schedule.root())
                    .is_ok_and(|it| it.entries[0] != Heaviest::ZERO)
            };
            self.trees_of(Event::Evidence, &|| ()).is_some_and(|it| it.iter().all(has_world))
        })
    }

    /// `None` if the event's evidence is seen to be impossible.
    fn trees_of<'a>(&'a self, event: Event, checkpoint: &'a dyn Fn()) -> Option<EventTrees<'a>> {
        let tree = |stage: &'a EvidenceStage, schedule: &'a Schedule, given: usize| {
            let switches = schedule.switches.iter().take_while(|switch| switch.position < given);
            (TreeContext { schedule, cells: &stage.cells, checkpoint }, switches.cloned().collect())
        };
        let Event::Answer { question, holds } = event else {
            let stage = self.stages.last().filter(|stage| stage.is_possible)?;
            let parts = stage.schedules[..stage.parts].iter();
            return Some(parts.map(|schedule| tree(stage, schedule, usize::MAX)).collect());
        };
        let mut schedules =
            self.stages.iter().flat_map(|it| it.schedules.iter().map(move |own| (it, own)));
        let (stage, schedule, mut test) = schedules.find_map(|(stage, schedule)| {
            Some((
                stage,
                schedule,
                schedule.questions.iter().find(|it| it.position == question)?.clone(),
            ))
        })?;
        test.values.is_negated ^= !holds;
        let mut trees: EventTrees = vec![tree(stage, schedule, self.givens[question])];
        trees[0].1.push(test);
        let mut is_apart = vec![true; stage.parts];
        schedule.parts.iter().for_each(|part| is_apart[*part as usize] = false);
        let apart = stage.schedules.iter().zip(is_apart).filter(|(_, is_apart)| *is_apart);
        trees.extend(apart.map(|(schedule, _)| tree(stage, schedule, usize::MAX)));
        Some(trees)
    }

    /// Worlds in which each choice is picked on its own.
    fn priors<T: Scalar>(
        &self,
        weights: &TermWeights<T>,
        count: usize,
        rng: &mut fastrand::Rng,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment> {
        let logic = &self.choices;
        let mut world = || {
            checkpoint();
            let pick = |choice| choose_way(Way::all(logic, choice), weights, rng)?.outcome(logic);
            logic.choices().map(pick).collect()
        };
        (0..count).map(|_| world()).collect()
    }

    /// Puts into `worlds` the ways that `descend` picks in each tree.
    fn overwrite(
        &self,
        mut worlds: Vec<Assignment>,
        trees: EventTrees,
        mut descend: impl FnMut(TreeContext, &[LeafTest]) -> Option<Vec<Vec<Way>>>,
    ) -> Option<Vec<Assignment>> {
        for (context, tests) in trees {
            for (world, ways) in worlds.iter_mut().zip(descend(context, &tests)?) {
                for way in ways {
                    world[way.choice(&self.choices).index()] = way.outcome(&self.choices);
                }
            }
        }
        Some(worlds)
    }
}

/// The weight of a whole tree.
fn total<T: Summable>(tables: &mut TreeTables<T>, schedule: &Schedule) -> Result<Real, Underflow> {
    tables.value(schedule.root()).map(|table| table.entries[0].into() * table.scale)
}

/// The sum or the product of all of some numbers but any one, with no subtraction or division.
struct Complements {
    /// For each number, those before it combined, and those after it.
    sides: smallvec::SmallVec<[[Real; 2]; 4]>,
    all: Real,
    combine: fn(Real, Real) -> Real,
}

impl Complements {
    #[inline]
    fn new(numbers: &[Real], neutral: Real, combine: fn(Real, Real) -> Real) -> Self {
        let mut sides = smallvec::SmallVec::<[_; 4]>::from_elem([neutral; 2], numbers.len());
        let (mut before, mut after) = (neutral, neutral);
        for (first, last) in (0..numbers.len()).zip((0..numbers.len()).rev()) {
            (sides[first][0], sides[last][1]) = (before, after);
            (before, after) = (combine(before, numbers[first]), combine(after, numbers[last]));
        }
        Self { sides, all: before, combine }
    }

    fn of_sum(numbers: &[Real]) -> Self {
        Self::new(numbers, Real::ZERO, std::ops::Add::add)
    }

    fn all(&self) -> Real {
        self.all
    }

    fn without(&self, position: usize) -> Real {
        (self.combine)(self.sides[position][0], self.sides[position][1])
    }
}

//! Decides which trees to build, and prices them before any table is multiplied.

use std::iter::once;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use super::batches::{Batcher, FactorBatch};
use super::evidence::Domains;
use super::factors::NetworkFactors;
use super::network::Network;
use super::schedule::Schedule;
use super::tree::{NANOSECONDS_PER_STEP, TreeSearch};
use super::{Elimination, EvidenceStage};
use crate::budget::{Budget, Stop};
use crate::compile::problem::Problem;
use crate::logic::Logic;
use crate::real::Real;

/// Planning another way is not worth it unless the price is this many times the effort so far.
const PRICE_TO_LOOK_FURTHER: f64 = 3.0;
/// Batches apart are planned first if they have no more than this many times the factors of one
/// batch for all. They cannot be much dearer then, and it may be hopeless.
const OVERLAP: f64 = 3.0;
/// With more than one question the tables are passed down as well, which takes as long again.
const UP_AND_DOWN: f64 = 2.0;

/// The trees for a problem.
pub(in crate::compile) struct TreePlan {
    network: Network,
    /// The problem's choices, with no rules.
    choices: Logic,
    givens: Vec<usize>,
    /// The last has all the evidence.
    stages: Vec<StagePlan>,
    /// How many batches have had their attempt in this round of the search.
    improved: usize,
}

/// The trees for the questions that are given a range of observations.
#[derive(Default)]
struct StagePlan {
    /// `None` if the evidence is seen to be impossible.
    factors: Option<NetworkFactors>,
    batches: Vec<BatchPlan>,
    /// How many of the batches, from the first, have the evidence between them.
    parts: usize,
}

struct BatchPlan {
    batch: FactorBatch,
    search: TreeSearch,
    /// How many times a count takes the price of the tree.
    passes: f64,
}

impl TreePlan {
    /// A first plan, or `None` if the problem is hopelessly wide.
    pub(in crate::compile) fn new(
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let givens: Vec<usize> = problem.questions.iter().map(|question| question.given).collect();
        let all = problem.evidence.len();
        let shared = givens.iter().copied().min().unwrap_or(all);
        let choices = problem.logic.without_rules();
        let network = Network::of(problem, shared, budget)?;
        let planner = TreePlanner { network: &network, givens: &givens, budget };
        let stages = planner.stages(shared..=all)?;
        Ok(stages.map(|stages| Self { network, choices, givens, stages, improved: 0 }))
    }

    /// The steps that building it and one count take.
    pub(in crate::compile) fn price(&self) -> f64 {
        self.stages.iter().map(StagePlan::price).sum()
    }

    /// The steps that the search for trees has taken.
    pub(in crate::compile) fn effort(&self) -> f64 {
        self.batches().map(|batch| batch.search.effort()).sum()
    }

    /// The memory that it holds.
    pub(in crate::compile) fn bytes(&self) -> usize {
        let factors = self.stages.iter().filter_map(|stage| stage.factors.as_ref());
        let trees = self.batches().map(|batch| size_of_val(&batch.search.tree.nodes[..]));
        self.network.bytes() + factors.map(NetworkFactors::bytes).chain(trees).sum::<usize>()
    }

    /// The memory that a pass needs.
    pub(in crate::compile) fn peak_bytes(&self) -> f64 {
        self.batches().map(BatchPlan::peak_bytes).fold(0.0, f64::max)
    }

    /// Whether a further search is likely to gain more than it costs.
    pub(in crate::compile) fn is_promising(&self) -> bool {
        self.improved > 0 || self.batches().any(|batch| batch.search.is_promising())
    }

    /// Makes one more attempt at each promising tree. If it is stopped, it goes on where it was.
    pub(in crate::compile) fn improve(&mut self, budget: &Budget) -> Result<(), Stop> {
        let batches = self.stages.iter_mut().flat_map(|stage| &mut stage.batches);
        for BatchPlan { batch, search, .. } in batches.skip(self.improved) {
            if search.is_promising() {
                search.attempt(&batch.graph, budget)?;
            }
            self.improved += 1;
        }
        self.improved = 0;
        Ok(())
    }

    /// Lists the joins. It multiplies no table.
    pub(in crate::compile) fn build(&self, budget: &Budget) -> Result<Elimination, Stop> {
        let (mut stages, mut bytes) = (Vec::new(), self.bytes() + self.peak_bytes() as usize);
        budget.hold(bytes)?;
        for plan in &self.stages {
            let mut stage = EvidenceStage { parts: plan.parts, ..EvidenceStage::default() };
            if let Some(factors) = &plan.factors {
                for BatchPlan { batch, search, .. } in &plan.batches {
                    let budget = &budget.beside(bytes);
                    let schedule =
                        Schedule::new(&self.network, factors, batch, &search.tree, budget)?;
                    bytes += schedule.bytes();
                    stage.schedules.push(schedule);
                }
                (stage.cells, stage.is_possible) = (factors.cells.clone(), true);
            }
            stages.push(stage);
        }
        Ok(Elimination {
            choices: self.choices.clone(),
            terms: self.network.term_ways.clone(),
            givens: self.givens.clone(),
            stages,
            is_consistent: if self.network.evidence.is_empty() {
                true.into()
            } else {
                OnceLock::new()
            },
        })
    }

    fn batches(&self) -> impl Iterator<Item = &BatchPlan> {
        self.stages.iter().flat_map(|stage| &stage.batches)
    }
}

impl StagePlan {
    fn price(&self) -> f64 {
        self.batches.iter().map(BatchPlan::price).sum()
    }
}

impl BatchPlan {
    fn price(&self) -> f64 {
        self.passes * self.search.price()
    }

    /// A descent keeps every table, as doubles. A count may need `Real`s, twice as large, but it
    /// frees most tables on its way unless it has switches.
    fn peak_bytes(&self) -> f64 {
        let keeps_all = !self.batch.switches.is_empty();
        let entry = if keeps_all { size_of::<Real>() } else { size_of::<f64>() };
        entry as f64 * self.search.tree.entries()
    }
}

/// Each of its methods gives `None` where it is hopeless, or dearer than its `limit`.
struct TreePlanner<'a> {
    network: &'a Network,
    givens: &'a [usize],
    budget: &'a Budget<'a>,
}

impl TreePlanner<'_> {
    /// One stage whose later observations are switched on one by one, or a stage for each number
    /// of observations, which can strike out values for all of them.
    fn stages(&self, given: RangeInclusive<usize>) -> Result<Option<Vec<StagePlan>>, Stop> {
        let mut counts: Vec<usize> = self.givens.iter().copied().chain([*given.end()]).collect();
        counts.sort_unstable();
        counts.dedup();
        let start = self.budget.spent();
        let together = self.stage(given, f64::INFINITY)?;
        let mut limit = together.as_ref().map_or(f64::INFINITY, StagePlan::price);
        let together = together.map(|stage| vec![stage]);
        if counts.len() == 1 || limit < counts.len() as f64 * self.effort_since(start) {
            return Ok(together);
        }
        let mut stages = Vec::new();
        for count in counts.into_iter().rev() {
            let start = self.budget.spent();
            let Some(stage) = self.stage(count..=count, limit)? else { return Ok(together) };
            limit -= stage.price() + self.effort_since(start);
            stages.push(stage);
            let factors = stages.iter().filter_map(|stage| stage.factors.as_ref());
            self.budget.hold(factors.map(NetworkFactors::bytes).sum())?;
        }
        stages.reverse();
        Ok(Some(stages))
    }

    fn stage(&self, given: RangeInclusive<usize>, limit: f64) -> Result<Option<StagePlan>, Stop> {
        let (network, budget) = (self.network, self.budget);
        let Some(domains) = Domains::under(network, *given.start(), budget)? else {
            return Ok(Some(StagePlan::default()));
        };
        let factors = NetworkFactors::new(network, domains, budget)?;
        let questions = (0..).zip(self.givens).filter(|it| given.contains(it.1)).map(|it| it.0);
        let mut batcher = Batcher::new(network, &factors, &questions.collect::<Vec<_>>());
        let best = self.whole_or_apart(&mut batcher, *given.start()..*given.end(), limit)?;
        Ok(best.map(|(batches, parts)| StagePlan { factors: Some(factors), batches, parts }))
    }

    /// One batch for all, or batches apart, and how many of them have the evidence between them.
    fn whole_or_apart(
        &self,
        batcher: &mut Batcher,
        switches: Range<usize>,
        mut limit: f64,
    ) -> Result<Option<(Vec<BatchPlan>, usize)>, Stop> {
        let may_split = switches.is_empty() && batcher.asked().len() > 1;
        let (whole, parts) = (batcher.whole(switches), batcher.part_count());
        if !may_split {
            return Ok(self.batches(once(whole), limit)?.map(|batches| (batches, 1)));
        }
        let (mut apart, mut first) = (batcher.apart(), Vec::new());
        let mut room = OVERLAP * whole.graph.cells.len() as f64;
        while room > 0.0
            && let Some(batch) = apart.next()
        {
            room -= batch.graph.cells.len() as f64;
            first.push(batch);
        }
        let mut ways: [(&mut dyn Iterator<Item = FactorBatch>, usize); _] =
            [(&mut once(whole), 1), (&mut first.into_iter().chain(apart), parts)];
        ways.rotate_left(usize::from(room > 0.0));
        let (start, mut best) = (self.budget.spent(), None);
        for (batches, parts) in ways {
            let Some(batches) = self.batches(batches, limit)? else { continue };
            limit = batches.iter().map(BatchPlan::price).sum();
            best = Some((batches, parts));
            if limit < PRICE_TO_LOOK_FURTHER * self.effort_since(start) {
                break;
            }
        }
        Ok(best)
    }

    fn batches(
        &self,
        batches: impl Iterator<Item = FactorBatch>,
        limit: f64,
    ) -> Result<Option<Vec<BatchPlan>>, Stop> {
        let (mut cost, mut plans) = (0.0, Vec::new());
        for batch in batches {
            let start = self.budget.spent();
            let Some(plan) = self.batch(batch)? else { return Ok(None) };
            cost += plan.price();
            if cost > limit {
                return Ok(None);
            }
            cost += self.effort_since(start);
            plans.push(plan);
        }
        Ok(Some(plans))
    }

    fn batch(&self, batch: FactorBatch) -> Result<Option<BatchPlan>, Stop> {
        self.budget.spend(16 + 3 * batch.graph.cells.len())?;
        let Some(search) = TreeSearch::start(&batch.graph, self.budget)? else { return Ok(None) };
        let is_lone = batch.questions.windows(2).all(|pair| pair[0].leaf == pair[1].leaf);
        let mut passes = if is_lone { 1.0 } else { UP_AND_DOWN };
        if !batch.switches.is_empty() {
            let questions =
                batch.questions.iter().map(|it| (2 * self.givens[it.position], it.leaf));
            let switches = batch.switches.iter().map(|it| (2 * it.position + 1, it.leaf));
            let mut visits: Vec<_> = questions.chain(switches).collect();
            visits.sort_unstable();
            let leaves: Vec<u32> = visits.into_iter().map(|(_, leaf)| leaf).collect();
            let walk = search.tree.price_of_walk(&leaves, self.budget)? / NANOSECONDS_PER_STEP;
            passes += walk / search.price().max(1.0);
        }
        Ok(Some(BatchPlan { batch, search, passes }))
    }

    fn effort_since(&self, start: u64) -> f64 {
        (self.budget.spent() - start) as f64
    }
}

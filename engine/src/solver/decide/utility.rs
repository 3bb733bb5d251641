//! The expected utility of one group of decisions, and bounds on it while some are free.
//!
//! Each utility gets a *probe*, a coin whose tiny chance is in proportion to its amount. The
//! probability that some probe falls while its literal holds is then in proportion to the expected
//! sum, so one pass gives that sum, and what it would be after any one change of a decision. Gains
//! and losses are counted apart. With decisions left free, the gains count where they may hold and
//! the losses where they must, which bounds every completion.
//!
//! That bound is loose where each decision has a price. But often a decision brings less the more
//! others are taken, as when whom to target is chosen in a network: the utility is submodular. Then
//! one that does not pay with all free ones left is never worth taking, one that pays with all
//! taken always is, and the sum of the single gains is a bound (Goldengorin, Sierksma, Tijssen and
//! Tso, "The data-correcting algorithm for the minimization of supermodular functions", 1999).

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::groups::{DecisionGroup, Structure};
use super::relaxation::Relaxation;
use crate::budget::{Budget, Stop};
use crate::compile::{Compiled, Problem};
use crate::ground::GroundUtility;
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::{Probability, Real};
use crate::solver::Solver;
use crate::solver::search::{Objective, Partial, UpperBounds, exceeds};
use crate::solver::selection::{Pass, Variable, set_all};

/// The ways of a yes-or-no decision.
const LEAVE: usize = 0;
const TAKE: usize = 1;
/// A node shares a strategy with its parent, so the latest are kept, up to this many decisions.
const REMEMBERED_DECISIONS: usize = 1 << 16;
/// The chance of all the probes together. It is also the most relative error that comes of two
/// falling at once, and is far below that of rounding.
const PROBES: f64 = 1e-20;

pub(super) struct ExpectedUtility {
    weights: OutcomeWeights,
    choices: Vec<Choice>,
    variables: Vec<Variable>,
    gains: Option<Side>,
    losses: Option<Side>,
    /// Where the evidence may hold.
    evidence: Compiled,
    /// Where it must hold, if that is not the same.
    sure_evidence: Option<Compiled>,
    /// The pass over the evidence, if no decision changes it.
    fixed_evidence: Option<Pass>,
    is_submodular: bool,
    remembered: FxHashMap<Vec<Option<usize>>, UpperBounds>,
}

/// The gains, or the losses.
struct Side {
    /// The evidence holds, and so do some probe and its literal.
    compiled: Compiled,
    probes: Vec<UtilityProbe>,
    /// The sum of the amounts, with no sign.
    sum: Real,
}

struct UtilityProbe {
    outcome: Outcome,
    /// Of its utility, among those of the grounding.
    position: usize,
    worth: Real,
}

/// Adds a probe for each literal, position and worth. Gives the atom for "some probe falls and its
/// literal holds", with the rest of a [`Side`].
fn push_probes(
    utilities: &[(Literal, usize, Real)],
    logic: &mut Logic,
    weights: &mut OutcomeWeights,
) -> Option<(Literal, Vec<UtilityProbe>, Real)> {
    let sum = utilities.iter().map(|it| it.2.abs()).reduce(|a, b| a + b)?;
    let probe = |&(literal, position, worth): &(Literal, usize, Real)| {
        let outcome = Outcome(logic.outcome_count() as u32);
        let holds = Real::from(PROBES) * (worth.abs() / sum);
        logic.push_choice(1, false);
        weights.push_coin(Probability { holds, fails: Real::ONE });
        logic.push_rule([outcome.into(), literal]);
        UtilityProbe { outcome, position, worth }
    };
    let probes = utilities.iter().map(probe).collect();
    Some((logic.finish_atom().into(), probes, sum))
}

impl ExpectedUtility {
    pub(super) fn new(
        solver: &Solver,
        structure: &Structure,
        group: DecisionGroup,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (whole, utilities) = (&structure.grounding.logic, &structure.grounding.utilities);
        let mut relaxation = Relaxation::new(structure, solver.weights());
        let plain = || group.evidence.iter().chain(&group.constraints);
        let may: Vec<_> = plain().chain(&group.mixed).map(|it| relaxation.may(*it)).collect();
        let mut must = may[..plain().count()].to_vec();
        must.extend(group.mixed.iter().map(|it| relaxation.must(*it)));
        let (mut gains, mut losses) = (Vec::new(), Vec::new());
        for &position in &group.utilities {
            let GroundUtility { literal, worth, .. } = utilities[position];
            match worth.cmp(&Real::ZERO) {
                Ordering::Greater => gains.push((relaxation.may(literal), position, worth)),
                Ordering::Less => losses.push((relaxation.must(literal), position, worth)),
                Ordering::Equal => {}
            }
        }
        relaxation.finish();

        let Relaxation { mut logic, mut weights, decisions, .. } = relaxation;
        let [gains, losses] = [gains, losses].map(|it| push_probes(&it, &mut logic, &mut weights));
        let mut held = 0;
        let mut compile = |evidence: &[Literal], last| {
            let evidence = [evidence, &[last]].concat();
            let problem = Problem { logic: logic.clone(), questions: Vec::new(), evidence };
            solver.compile(problem, &budget.beside(held)).inspect(|it| held += it.bytes())
        };
        let mut side = |probed: Option<_>, evidence| {
            let side =
                |(any, probes, sum)| Ok(Side { compiled: compile(evidence, any)?, probes, sum });
            probed.map(side).transpose()
        };
        let (gains, losses) = (side(gains, &may)?, side(losses, &must)?);
        let evidence = compile(&may, Literal::TRUE)?;
        let sure_evidence = (may != must).then(|| compile(&must, Literal::TRUE)).transpose()?;

        let is_fixed = group.constraints.is_empty() && group.mixed.is_empty();
        let is_submodular = is_fixed
            && decisions.iter().all(|it| !whole.is_exhaustive(it.0))
            && group.utilities.iter().all(|it| structure.has_diminishing_returns(&utilities[*it]));
        let (choices, variables) = decisions.into_iter().unzip();
        Ok(Self {
            fixed_evidence: is_fixed.then(|| Pass::over(&evidence, &weights, budget)),
            remembered: FxHashMap::default(),
            weights,
            choices,
            variables,
            gains,
            losses,
            evidence,
            sure_evidence,
            is_submodular,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        let sides = self.gains.iter().chain(&self.losses).map(|it| &it.compiled);
        sides.chain([&self.evidence]).chain(&self.sure_evidence).map(Compiled::bytes).sum()
    }

    /// The choice of the grounding that each variable is for.
    pub(super) fn decisions(&self) -> impl Iterator<Item = Choice> {
        self.choices.iter().copied()
    }

    /// The position of each utility, and what it is expected to bring under a strategy.
    pub(super) fn shares(&self, ways: &[usize], budget: &Budget) -> Vec<(usize, Real)> {
        let (mut weights, mut shares) = (self.weights.clone(), Vec::new());
        set_all(&self.variables, &ways.iter().copied().map(Some).collect::<Vec<_>>(), &mut weights);
        let evidence = Pass::over(&self.evidence, &weights, budget).total;
        for Side { compiled, probes, .. } in self.gains.iter().chain(&self.losses) {
            // With none falling, the likelihood of each probe is that of its own literal alone.
            probes.iter().for_each(|it| weights.outcomes[it.outcome.index()] = Real::ZERO);
            let pass = Pass::over(compiled, &weights, budget);
            let share =
                |it: &UtilityProbe| (it.position, it.worth * (pass.given(it.outcome) / evidence));
            shares.extend(probes.iter().map(share));
        }
        shares
    }

    /// Takes each world to go as well as the free decisions could make it.
    fn optimistic(&mut self, fixed: &Partial, budget: &Budget) -> UpperBounds {
        set_all(&self.variables, fixed, &mut self.weights);
        let pass = |compiled| Pass::over(compiled, &self.weights, budget);
        let [gains, losses] = [&self.gains, &self.losses]
            .map(|it| it.as_ref().map(|it| (it.sum, pass(&it.compiled))));
        let most = self.fixed_evidence.clone().unwrap_or_else(|| pass(&self.evidence));
        let least = self.sure_evidence.as_ref().map(pass);
        let bound = |read: &dyn Fn(&Pass) -> Real| {
            let most = Some(read(&most)).filter(|it| !it.is_zero())?;
            let expected = |side: &Option<(Real, Pass)>, evidence: Real| match side {
                Some((sum, pass)) if !read(pass).is_zero() => {
                    let share = read(pass) / Real::from(PROBES);
                    *sum * (share / evidence.max(share))
                }
                _ => Real::ZERO,
            };
            Some(expected(&gains, least.as_ref().map_or(most, read)) - expected(&losses, most))
        };
        let ways =
            |it: &Variable| (0..it.ways).map(|way| bound(&|pass| pass.with(*it, way))).collect();
        UpperBounds {
            value: bound(&|pass| pass.total),
            ways: self.variables.iter().map(ways).collect(),
        }
    }

    /// The exact values around the strategy in which every free decision goes one `way`.
    fn completed(&mut self, fixed: &Partial, way: usize, budget: &Budget) -> UpperBounds {
        let strategy: Vec<_> = fixed.iter().map(|it| it.or(Some(way))).collect();
        if let Some(known) = self.remembered.get(&strategy) {
            return known.clone();
        }
        if self.remembered.len() * fixed.len() > REMEMBERED_DECISIONS {
            self.remembered.clear();
        }
        let bounds = self.optimistic(&strategy, budget);
        self.remembered.insert(strategy, bounds.clone());
        bounds
    }

    /// Bounds from both ends: from taking none of the free decisions, and from taking all.
    fn submodular(&mut self, fixed: &Partial, budget: &Budget) -> Option<UpperBounds> {
        let [none, all] = [LEAVE, TAKE].map(|way| self.completed(fixed, way, budget));
        let (at_none, at_all) = (none.value?, all.value?);
        let free = (0..fixed.len()).filter(|it| fixed[*it].is_none());
        let changes = free.map(|it| Some((it, none.ways[it][TAKE]?, all.ways[it][LEAVE]?)));
        let changes: Vec<_> = changes.collect::<Option<_>>()?;
        let gain = |changed: Real, base: Real| (changed - base).max(Real::ZERO);
        let up = at_none + changes.iter().map(|it| gain(it.1, at_none)).sum();
        let down = at_all + changes.iter().map(|it| gain(it.2, at_all)).sum();
        let mut ways = vec![Vec::new(); fixed.len()];
        for (variable, only_taken, only_left) in changes {
            let left = (up - gain(only_taken, at_none)).min(down - gain(at_all, only_left));
            let taken = (up - gain(at_none, only_taken)).min(down - gain(only_left, at_all));
            ways[variable] = match (exceeds(only_taken, at_none), exceeds(at_all, only_left)) {
                (false, _) => vec![Some(left), None],
                (true, true) => vec![None, Some(taken)],
                (true, false) => vec![Some(left), Some(taken)],
            };
        }
        Some(UpperBounds { value: Some(up.min(down)), ways })
    }
}

impl Objective for ExpectedUtility {
    fn bounds(&mut self, fixed: &Partial, budget: &Budget) -> UpperBounds {
        match (self.is_submodular, fixed.contains(&None)) {
            (false, _) => self.optimistic(fixed, budget),
            (true, false) => self.completed(fixed, LEAVE, budget),
            (true, true) => self
                .submodular(fixed, budget)
                .unwrap_or(UpperBounds { value: None, ways: Vec::new() }),
        }
    }
}

//! The likelihood of all examples, as a product of few distinct factors.

use std::f64::consts::LN_10;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::conditioning::Conditioner;
use super::parameters::Parameters;
use crate::budget::{Budget, Stop};
use crate::compile::{self, CompiledForm, Event, Problem};
use crate::logic::{Choice, Literal, Logic, Outcome, OutcomeWeights};
use crate::real::Real;
use crate::solver::compiler::{Compiler, Subproblem};

/// A derivative may be past any double where a share is 0. This leaves room to add and multiply.
const STEEPEST: f64 = 1e100;
/// The steps that any pass over a compiled form takes, however small.
const PASS_STEPS: usize = 32;

pub(super) struct Factors {
    factors: Vec<Factor>,
    /// The factors of each distinct example, or `None` if it is plainly impossible.
    distinct: Vec<Option<Vec<u32>>>,
    /// For each example, its position among the distinct ones.
    examples: Vec<u32>,
}

struct Factor {
    subproblem: Arc<Subproblem>,
    layout: Layout,
    /// How often the possible examples have it.
    count: f64,
}

/// Where the weights of a problem come from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Layout {
    weights: OutcomeWeights,
    /// Each tunable way with its choice and its row. They are in the order of the row's ways.
    tunable: Vec<(Choice, Option<Outcome>, u32)>,
}

/// The log-likelihood at some shares, and its derivative by each.
///
/// A choice whose body fails adds as much to the derivative of every way, which tells nothing.
/// So the least derivative of each choice is kept apart, and nothing large is subtracted later.
pub(super) struct Slopes {
    pub(super) log_likelihood: f64,
    /// For each way, its derivative less the `idle` one of its row.
    pub(super) ways: Vec<f64>,
    /// For each row.
    pub(super) idle: Vec<f64>,
}

struct Collector<'a> {
    logic: &'a Logic,
    weights: &'a OutcomeWeights,
    parameters: &'a Parameters,
    compiler: &'a Compiler,
    factors: Vec<Factor>,
    known: FxHashMap<(*const Subproblem, Layout), u32>,
    of_settled: FxHashMap<Literal, u32>,
    bytes: usize,
}

impl Factors {
    pub(super) fn new(
        logic: &Logic,
        weights: &OutcomeWeights,
        parameters: &Parameters,
        examples: &[Vec<Literal>],
        compiler: &Compiler,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (factors, known, of_settled, bytes) = Default::default();
        let mut collector =
            Collector { logic, weights, parameters, compiler, factors, known, of_settled, bytes };
        let (mut conditioner, mut seen) = (Conditioner::new(logic), FxHashMap::default());
        let (mut distinct, mut positions) = (Vec::new(), Vec::new());
        for example in examples {
            let mut example = example.clone();
            example.sort_unstable();
            budget.spend(PASS_STEPS * example.len())?;
            budget.hold(collector.bytes)?;
            positions.push(*seen.entry(example).or_insert_with_key(|example| {
                distinct.push(collector.example(&mut conditioner, example));
                distinct.len() as u32 - 1
            }));
        }
        Ok(Self { factors: collector.factors, distinct, examples: positions })
    }

    pub(super) fn subproblems(&self) -> Vec<Arc<Subproblem>> {
        self.factors.iter().map(|it| it.subproblem.clone()).collect()
    }

    /// Once all is compiled, counts the factors of the possible examples, and gives the others.
    pub(super) fn count_possible(&mut self) -> Vec<usize> {
        let mut impossible = Vec::new();
        for (position, example) in self.examples.iter().enumerate() {
            let is_possible = |it: &u32| {
                let compiled = self.factors[*it as usize].subproblem.compiled();
                compiled.is_some_and(|it| it.is_consistent())
            };
            match self.distinct[*example as usize].as_ref().filter(|it| it.iter().all(is_possible))
            {
                Some(own) => own.iter().for_each(|it| self.factors[*it as usize].count += 1.0),
                None => impossible.push(position),
            }
        }
        impossible
    }

    /// Whether no factor has two tunable choices. The log-likelihood is then concave.
    pub(super) fn are_single_choices(&self) -> bool {
        self.factors.iter().all(|it| it.layout.tunable.chunk_by(|a, b| a.0 == b.0).count() <= 1)
    }

    /// One pass up and down each factor. It is charged to the budget, but never cut short.
    pub(super) fn slopes(
        &mut self,
        parameters: &Parameters,
        shares: &[f64],
        budget: &Budget,
    ) -> Slopes {
        let (ways, idle) = (vec![0.0; shares.len()], vec![0.0; parameters.rows().len()]);
        let mut slopes = Slopes { log_likelihood: 0.0, ways, idle };
        let (mut derivatives, mut steps) = (Vec::new(), 0);
        budget.now();
        for Factor { subproblem, layout, count } in
            self.factors.iter_mut().filter(|it| it.count > 0.0)
        {
            let Some(compiled) = subproblem.compiled() else { continue };
            let choices = || layout.tunable.chunk_by(|a, b| a.0 == b.0);
            for ways in choices() {
                let row = parameters.row(ways[0].2 as usize);
                for (&(choice, way, _), share) in ways.iter().zip(&shares[row.ways.clone()]) {
                    layout.weights.set(choice, way, Real::from(row.free * share));
                }
            }
            let size = compiled.bytes() / 8;
            steps += PASS_STEPS + size;
            // Reading the clock would be a good part of a small pass.
            let checkpoint = || _ = (size > 1 << 12).then(|| budget.now());
            let (total, likelihoods) =
                compiled.likelihoods(Event::Evidence, &layout.weights, &checkpoint);
            slopes.log_likelihood += *count * total.log10() * LN_10;
            if total.is_zero() {
                break;
            }
            for ways in choices() {
                let row = parameters.row(ways[0].2 as usize);
                let derivative = |&(choice, way, _): &(_, _, u32)| {
                    (likelihoods.of(choice, way) / total).to_f64().min(STEEPEST) * row.free * *count
                };
                derivatives.clear();
                derivatives.extend(ways.iter().map(derivative));
                let least = derivatives.iter().copied().fold(f64::INFINITY, f64::min);
                slopes.idle[row.index] += least;
                let sums = slopes.ways[row.ways.clone()].iter_mut();
                sums.zip(&derivatives).for_each(|(sum, own)| *sum += own - least);
            }
        }
        budget.spend(steps).ok();
        slopes
    }
}

impl Collector<'_> {
    fn example(&mut self, conditioner: &mut Conditioner, example: &[Literal]) -> Option<Vec<u32>> {
        let residue = conditioner.condition(example)?;
        let mut factors: Vec<_> = residue.settled.iter().map(|it| self.settled(*it)).collect();
        for group in compile::split(&residue.logic, &[], &residue.evidence) {
            let outcomes = group.outcomes.iter().map(|it| residue.outcomes[it.index()]);
            factors.push(self.factor(group.problem, &outcomes.collect::<Vec<_>>()));
        }
        Some(factors)
    }

    /// The factor of one literal about an outcome.
    fn settled(&mut self, literal: Literal) -> u32 {
        if let Some(known) = self.of_settled.get(&literal) {
            return *known;
        }
        let outcome = literal.outcome().expect("only choices are settled");
        let choice = self.logic.choice_of(outcome);
        let (outcomes, mut logic) = (Vec::from_iter(self.logic.outcomes(choice)), Logic::default());
        logic.push_choice(outcomes.len(), self.logic.is_exhaustive(choice));
        let local = Literal::from(Outcome(outcome.0 - outcomes[0].0));
        let evidence = vec![local.negated_if(literal.is_negated())];
        let factor = self.factor(Problem { logic, questions: Vec::new(), evidence }, &outcomes);
        self.of_settled.insert(literal, factor);
        factor
    }

    /// `outcomes` has the number that each of the problem's has in the whole logic.
    fn factor(&mut self, problem: Problem, outcomes: &[Outcome]) -> u32 {
        let (logic, mut choices, mut tunable) = (&problem.logic, Vec::new(), Vec::new());
        for choice in logic.choices() {
            let whole = |local: Outcome| outcomes[local.index()];
            let first = logic.outcomes(choice).next().expect("a choice has an outcome");
            choices.push(self.logic.choice_of(whole(first)));
            if let Some(row) = self.parameters.row_of(self.logic.choice_of(whole(first))) {
                // A fixed head of weight 0 is no outcome, so only the tunable ones have it.
                let is_open = |it: Outcome| self.weights.outcomes[whole(it).index()].is_zero();
                let ways = logic.ways(choice).filter(|way| way.is_none_or(is_open));
                tunable.extend(ways.map(|way| (choice, way, row.index as u32)));
            }
        }
        let layout = Layout { weights: self.weights.select(outcomes, &choices), tunable };
        let bytes = 32 * problem.logic.rule_count() + 128 * outcomes.len();
        let subproblem = self.compiler.subproblem(problem);
        let known = self.known.entry((Arc::as_ptr(&subproblem), layout));
        *known.or_insert_with_key(|(_, layout)| {
            self.bytes += bytes;
            self.factors.push(Factor { subproblem, layout: layout.clone(), count: 0.0 });
            self.factors.len() as u32 - 1
        })
    }
}

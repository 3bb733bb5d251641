//! Turns observations into weights on worlds, by summing out the choices that only they read.
//!
//! ```text
//! 0.9::beep :- leak.    0.2::beep :- \+leak.    evidence(beep).
//! ```
//!
//! Nothing else reads the two coins, so they need not be tossed: a world weighs 0.9 if it has a
//! leak, and 0.2 if not. This is likelihood weighting (Fung and Chang, "Weighing and integrating
//! evidence for stochastic simulation in Bayesian networks", 1989).

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lanes::{LANES, Lanes};
use crate::budget::{Budget, Stop};
use crate::compile::Problem;
use crate::logic::{Atom, Choice, Literal, Logic, Outcome, OutcomeWeights, Subject};
use crate::real::Real;
use crate::worlds;

/// A table is made by spelling out at most this many worlds, of at most this many atoms.
const MOST_WORLDS: usize = 512;
const MOST_ATOMS: usize = 16;

/// The evidence of a problem, up to a constant factor.
pub(super) struct Observed {
    /// Given the observations that name an outcome.
    pub(super) weights: OutcomeWeights,
    pub(super) likelihoods: Vec<LikelihoodTable>,
}

/// How likely some observations are, for each truth of the literals that they read.
#[derive(Clone)]
pub(super) struct LikelihoodTable {
    pub(super) inputs: Vec<Literal>,
    /// Logarithms, of which the largest is 0. Bit `n` of a position is the truth of input `n`.
    pub(super) logs: Vec<f64>,
}

/// How one world fares with the evidence.
#[derive(Clone, Copy, Default)]
pub(super) struct Fitness {
    /// How many tables rule it out.
    pub(super) breaches: u32,
    /// The logarithm of its weight by the others.
    pub(super) log: f64,
}

impl LikelihoodTable {
    pub(super) fn requiring(literal: Literal) -> Self {
        Self { inputs: vec![literal], logs: vec![f64::NEG_INFINITY, 0.0] }
    }

    pub(super) fn weigh(&self, lanes: &Lanes, fitness: &mut [Fitness; LANES]) {
        let mut positions = [0; LANES];
        for (bit, input) in self.inputs.iter().enumerate() {
            let word = lanes.holding(*input);
            (0..LANES).for_each(|lane| positions[lane] |= (word >> lane & 1) << bit);
        }
        for (position, fitness) in positions.into_iter().zip(fitness) {
            match self.logs[position as usize] {
                f64::NEG_INFINITY => fitness.breaches += 1,
                log => fitness.log += log,
            }
        }
    }

    /// The inputs and their negations that in some case make the observations likelier.
    pub(super) fn helpful_literals(&self) -> impl Iterator<Item = Literal> {
        let signed = self.inputs.iter().enumerate().flat_map(|it| [(it, false), (it, true)]);
        signed.filter_map(|((bit, input), is_negated)| {
            let is_better = |at: usize| {
                (at >> bit & 1 == 0) == is_negated && self.logs[at] > self.logs[at ^ 1 << bit]
            };
            (0..self.logs.len()).any(is_better).then_some(input.negated_if(is_negated))
        })
    }
}

impl Observed {
    /// For the first `given` observations. Their impossibility may show as a table of zeros.
    pub(super) fn of(
        problem: &Problem,
        weights: &OutcomeWeights,
        given: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (logic, evidence) = (&problem.logic, &problem.evidence[..given]);
        let (mut weights, mut others) = (weights.clone(), Vec::new());
        for &observed in evidence {
            budget.spend(MOST_ATOMS)?;
            match as_outcome(logic, observed) {
                Some(outcome) if weights.assume(logic, &[outcome]) => {}
                _ => others.push(observed),
            }
        }
        let mut reads = FxHashMap::<_, u32>::default();
        let roots = problem.questions.iter().map(|it| &it.literal).chain(evidence);
        for literal in logic.atoms().flat_map(|it| logic.bodies(it)).chain(roots) {
            *reads.entry(Source::of(logic, *literal)).or_default() += 1;
        }
        budget.spend(logic.rule_count())?;
        let mut tables = BTreeMap::<_, Vec<f64>>::new();
        for observed in others {
            let (inputs, chances) =
                Region::around(logic, observed, &reads).table(&weights, budget)?;
            let logs = tables.entry(inputs).or_insert_with(|| vec![0.0; chances.len()]);
            logs.iter_mut().zip(chances).for_each(|(log, chance)| *log += natural_log(chance));
        }
        let table = |(inputs, mut logs): (_, Vec<f64>)| {
            let largest = logs.iter().copied().fold(f64::MIN, f64::max);
            logs.iter_mut().for_each(|log| *log -= largest);
            LikelihoodTable { inputs, logs }
        };
        Ok(Self { likelihoods: tables.into_iter().map(table).collect(), weights })
    }
}

pub(super) fn natural_log(value: Real) -> f64 {
    if value.is_zero() { f64::NEG_INFINITY } else { value.log10() * std::f64::consts::LN_10 }
}

/// The literal about an outcome that `literal` is only another name for.
fn as_outcome(logic: &Logic, literal: Literal) -> Option<Literal> {
    let renamed = |literal: &Literal| {
        let atom = literal.atom().filter(|it| logic.rules(*it).len() == 1)?;
        let &[only] = logic.bodies(atom) else { return None };
        Some(only.negated_if(literal.is_negated()))
    };
    std::iter::successors(Some(literal), renamed).take(MOST_ATOMS).find(|it| it.outcome().is_some())
}

/// What a literal reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Source {
    Nothing,
    Atom(Atom),
    Choice(Choice),
}

impl Source {
    fn of(logic: &Logic, literal: Literal) -> Self {
        match literal.subject() {
            Subject::True => Self::Nothing,
            Subject::Atom(atom) => Self::Atom(atom),
            Subject::Outcome(outcome) => Self::Choice(logic.choice_of(outcome)),
        }
    }
}

/// Some atoms that nothing reads but one observation and each other.
#[derive(Clone)]
struct Region<'a> {
    logic: &'a Logic,
    observed: Literal,
    atoms: Vec<Atom>,
    /// What they read, each with how many of its readers are outside.
    edge: BTreeMap<Source, u32>,
}

impl<'a> Region<'a> {
    /// As large as its table allows. `reads` counts the readers of everything.
    fn around(logic: &'a Logic, observed: Literal, reads: &FxHashMap<Source, u32>) -> Self {
        let mut region = Self { logic, observed, atoms: Vec::new(), edge: BTreeMap::new() };
        region.read(observed, reads);
        while region.atoms.len() < MOST_ATOMS {
            let own = region.edge.iter().filter_map(|(source, outside)| match source {
                Source::Atom(atom) if *outside == 0 => Some(*atom),
                _ => None,
            });
            let mut larger = own.filter(|it| logic.bodies(*it).len() <= MOST_WORLDS).map(|atom| {
                let mut larger = region.clone();
                larger.edge.remove(&Source::Atom(atom));
                larger.atoms.push(atom);
                logic.bodies(atom).iter().for_each(|it| larger.read(*it, reads));
                larger
            });
            let Some(larger) = larger.find(|it| it.world_count() <= MOST_WORLDS) else { break };
            region = larger;
        }
        region
    }

    fn read(&mut self, literal: Literal, reads: &FxHashMap<Source, u32>) {
        let source = Source::of(self.logic, literal);
        if source != Source::Nothing {
            *self.edge.entry(source).or_insert(reads[&source]) -= 1;
        }
    }

    fn literals(&self) -> impl Iterator<Item = Literal> {
        self.atoms.iter().flat_map(|it| self.logic.bodies(*it)).copied().chain([self.observed])
    }

    fn own_choices(&self) -> impl Iterator<Item = Choice> {
        self.edge.iter().filter_map(|(source, outside)| match source {
            Source::Choice(choice) if *outside == 0 => Some(*choice),
            _ => None,
        })
    }

    /// What it reads of the rest, in order and not negated.
    fn inputs(&self) -> Vec<Literal> {
        let is_input = |literal: &Literal| match Source::of(self.logic, *literal) {
            source @ Source::Choice(_) => self.edge[&source] > 0,
            source => self.edge.contains_key(&source),
        };
        let inputs = self.literals().filter(is_input).map(|it| it.negated_if(it.is_negated()));
        Vec::from_iter(inputs.collect::<std::collections::BTreeSet<_>>())
    }

    fn world_count(&self) -> usize {
        let ways = self.own_choices().map(|it| self.logic.ways(it).count());
        ways.chain(self.inputs().iter().map(|_| 2)).fold(1, usize::saturating_mul)
    }

    /// The inputs, and the chance of the observation for each truth of theirs.
    fn table(
        &self,
        weights: &OutcomeWeights,
        budget: &Budget,
    ) -> Result<(Vec<Literal>, Vec<Real>), Stop> {
        budget.spend(self.world_count() * (self.atoms.len() + 1) * MOST_ATOMS)?;
        // A logic of its own, with a coin for each input and then the choices.
        let (logic, inputs, mut own) = (self.logic, self.inputs(), Logic::default());
        let choices: Vec<_> = self.own_choices().collect();
        let outcomes: Vec<_> = choices.iter().flat_map(|it| logic.outcomes(*it)).collect();
        inputs.iter().for_each(|_| _ = own.push_choice(1, false));
        for &choice in &choices {
            own.push_choice(logic.outcomes(choice).len(), logic.is_exhaustive(choice));
        }
        let leaves = inputs.iter().copied().chain(outcomes.iter().copied().map(Literal::from));
        let mut numbers: FxHashMap<_, Literal> =
            leaves.zip((0..).map(|it| Outcome(it).into())).collect();
        numbers.extend(
            self.atoms.iter().zip(0..).map(|(atom, at)| ((*atom).into(), Literal::from(Atom(at)))),
        );
        numbers.insert(Literal::TRUE, Literal::TRUE);
        let local =
            |it: Literal| numbers[&it.negated_if(it.is_negated())].negated_if(it.is_negated());
        for &atom in &self.atoms {
            logic
                .rules(atom)
                .for_each(|it| _ = own.push_rule(logic.body(it).iter().copied().map(local)));
            own.finish_atom();
        }
        let mut chances = vec![Real::ZERO; 1 << inputs.len()];
        for world in worlds::enumerate(&own, &vec![0.0; own.outcome_count()]) {
            let (truths, picks) = world.picks.split_at(inputs.len());
            let position = truths.iter().rfold(0, |all, it| all << 1 | usize::from(it.is_some()));
            let weight = |(choice, pick): (&Choice, &Option<Outcome>)| {
                weights.of(*choice, pick.map(|it| outcomes[it.index() - inputs.len()]))
            };
            if world.holds(local(self.observed)) {
                chances[position] += choices.iter().zip(picks).map(weight).product();
            }
        }
        Ok((inputs, chances))
    }
}

//! The three passes over layers: a Markov chain on contexts, with a diagram for each transition.

use std::collections::BTreeMap;

use super::layers::{Layer, Transition};
use super::weighted::{
    LANES, Max, Plus, Sum, WayWeights, Weighted, leaf_weights, skipping, way_weights,
};
use super::{LeastModels, Valuation};
use crate::compile::form::{Assignment, CompiledForm, Counts, Event, Pick};
use crate::logic::{Choice, Literal, OutcomeWeights};
use crate::real::{Probability, Real};

/// For a guard that fails, and for either way.
const CHILDREN_OF_COIN: usize = 3;

/// All the layers under some weights.
struct MarkovChain<'a, P> {
    form: &'a LeastModels,
    ways: Vec<WayWeights>,
    /// For each layer and each of its inputs, the weight of each leaf.
    kernels: Vec<Vec<Vec<Real>>>,
    plus: P,
    checkpoint: &'a dyn Fn(),
}

/// The chain with only the leaves at which some literals hold.
struct Conditioned {
    /// For each layer, whether each leaf is allowed.
    allowed: Vec<Vec<bool>>,
    /// For each layer and after the last, the weight of the ways into each context.
    before: Vec<Vec<Real>>,
    /// And that of the ways on from it.
    after: Vec<Vec<Real>>,
}

impl<'a, P: Plus> MarkovChain<'a, P> {
    fn new(
        form: &'a LeastModels,
        weights: &OutcomeWeights,
        plus: P,
        checkpoint: &'a dyn Fn(),
    ) -> Self {
        let ways = form.choices.choices().map(|it| way_weights(&form.choices, weights, it, plus));
        let mut chain = Self { form, ways: ways.collect(), kernels: Vec::new(), plus, checkpoint };
        chain.kernels = form.layers.iter().map(|it| chain.kernel(it)).collect();
        chain
    }

    fn kernel(&self, layer: &Layer) -> Vec<Vec<Real>> {
        let mut kernel = Vec::with_capacity(layer.inputs.len());
        for inputs in layer.inputs.chunks(LANES) {
            let each: Vec<_> = inputs.iter().map(|it| self.weighted(layer, *it)).collect();
            kernel.extend(leaf_weights(&each));
        }
        kernel
    }

    fn weighted<'b>(&'b self, layer: &'b Layer, input: Valuation) -> Weighted<'b, P> {
        (self.checkpoint)();
        let trials = layer.diagram.trials.iter().map(|trial| match trial.choice {
            Some(choice) if trial.guard.passes(input) => (1, &self.ways[choice.index()][..]),
            _ => (usize::from(trial.guard.passes(input)), &[Real::ONE][..]),
        });
        Weighted { diagram: &layer.diagram, trials: trials.collect(), plus: self.plus }
    }

    /// Each transition of a layer to an allowed leaf, with the context that it leaves and its weight.
    fn transitions<'b>(
        &'b self,
        position: usize,
        allowed: &'b [Vec<bool>],
    ) -> impl Iterator<Item = (usize, Transition, Real)> {
        (self.checkpoint)();
        let layer = &self.form.layers[position];
        layer.transitions.iter().enumerate().flat_map(move |(context, transitions)| {
            let kernel = &self.kernels[position][layer.input_of[context] as usize];
            let transitions =
                transitions.iter().filter(move |it| allowed[position][it.leaf as usize]);
            transitions.map(move |it| (context, *it, kernel[it.leaf as usize]))
        })
    }

    fn given(&self, literals: &[Literal]) -> Conditioned {
        let (layers, allowed) = (&self.form.layers, self.form.allowed(literals));
        let start = if literals.contains(&Literal::FALSE) { Real::ZERO } else { Real::ONE };
        let mut before = vec![vec![start]];
        for (position, layer) in layers.iter().enumerate() {
            let mut next = vec![Real::ZERO; layer.exits];
            for (context, Transition { exit, .. }, weight) in self.transitions(position, &allowed) {
                let exit = &mut next[exit as usize];
                *exit = self.plus.add(*exit, before[position][context] * weight);
            }
            before.push(next);
        }
        let mut after: Vec<_> = before.iter().map(|it| vec![Real::ZERO; it.len()]).collect();
        after[layers.len()] = vec![Real::ONE];
        for position in (0..layers.len()).rev() {
            for (context, Transition { exit, .. }, weight) in self.transitions(position, &allowed) {
                let onward = weight * after[position + 1][exit as usize];
                after[position][context] = self.plus.add(after[position][context], onward);
            }
        }
        Conditioned { allowed, before, after }
    }

    /// The weight of the worlds of `given` in which `literal` holds, and in which it fails.
    fn odds(&self, literal: Literal, given: &Conditioned) -> [Real; 2] {
        let mut odds = [Real::ZERO; 2];
        let Some(&(position, bit)) = self.form.decided.get(&literal.subject()) else {
            odds[usize::from(literal.is_negated())] = given.total();
            return odds;
        };
        let leaves = &self.form.layers[position].diagram.leaves;
        for (context, it, weight) in self.transitions(position, &given.allowed) {
            let fails = (leaves[it.leaf as usize].1 & bit == 0) != literal.is_negated();
            odds[usize::from(fails)] += given.before[position][context]
                * weight
                * given.after[position + 1][it.exit as usize];
        }
        odds
    }

    /// Writes the likelihood of each way of the choices of one layer.
    fn likelihoods(&self, position: usize, given: &Conditioned, into: &mut OutcomeWeights) {
        let layer @ Layer { diagram, .. } = &self.form.layers[position];
        let mut leaf_values = vec![vec![Real::ZERO; diagram.leaves.len()]; layer.inputs.len()];
        for (context, it, _) in self.transitions(position, &given.allowed) {
            leaf_values[layer.input_of[context] as usize][it.leaf as usize] +=
                given.before[position][context] * given.after[position + 1][it.exit as usize];
        }
        // The weight of the paths along each edge, and with each trial sure to lead to each child.
        let width = diagram.nodes.iter().map(<[u32]>::len).fold(CHILDREN_OF_COIN, usize::max);
        let mut along = vec![Real::ZERO; diagram.len() * width];
        let mut sure = vec![Real::ZERO; diagram.trials.len() * width];
        for (input, leaf_values) in layer.inputs.iter().zip(&leaf_values) {
            let weighted = self.weighted(layer, *input);
            let (flows, values) = (weighted.flows(), weighted.values(leaf_values));
            for (id, trial, children) in diagram.branches().filter(|it| !flows[it.0].is_zero()) {
                let edges = (weighted.trials[trial].0..).zip(weighted.edges(trial, children));
                for (edge, (child, weight)) in edges {
                    let through = flows[id] * values[child];
                    sure[trial * width + edge] += through;
                    along[id * width + edge] += through * weight;
                }
            }
        }
        for (trial, choice) in
            diagram.trials.iter().enumerate().filter_map(|it| Some((it.0, it.1.choice?)))
        {
            (self.checkpoint)();
            let skipping = skipping(diagram, trial, |id, edge| along[id * width + edge]);
            let untossed = skipping.unwrap_or(given.total()) + sure[trial * width];
            for (edge, way) in (1..).zip(self.form.choices.ways(choice)) {
                into.set(choice, way, untossed + sure[trial * width + edge]);
            }
        }
    }

    /// Takes worlds that are all in one context through a layer, and gives each one's next context.
    fn descend(
        &self,
        (position, context): (usize, usize),
        given: &Conditioned,
        draw: &mut dyn FnMut(&[Real]) -> usize,
        worlds: Vec<&mut (usize, Assignment)>,
    ) {
        let layer @ Layer { diagram, .. } = &self.form.layers[position];
        let (mut leaf_values, mut exits) =
            (vec![Real::ZERO; diagram.leaves.len()], BTreeMap::new());
        for &Transition { leaf, exit } in &layer.transitions[context] {
            if given.allowed[position][leaf as usize] {
                leaf_values[leaf as usize] = given.after[position + 1][exit as usize];
                exits.insert(diagram.leaves[leaf as usize].0 as usize, exit as usize);
            }
        }
        let weighted = self.weighted(layer, layer.inputs[layer.input_of[context] as usize]);
        let values = weighted.values(&leaf_values);
        for (context, world) in worlds {
            let mut at = diagram.len() - 1;
            while let Some((&trial, children)) = diagram.nodes[at].split_first() {
                let edges = weighted.edges(trial as usize, children);
                let way =
                    draw(&edges.map(|(child, it)| it * values[child]).collect::<WayWeights>());
                let first = weighted.trials[trial as usize].0;
                if let Some(choice) = diagram.trials[trial as usize].choice.filter(|_| first > 0) {
                    world[choice.index()] = self.form.choices.ways(choice).nth(way).flatten();
                }
                at = children[first + way] as usize;
            }
            *context = exits[&at];
        }
    }
}

impl Conditioned {
    fn total(&self) -> Real {
        self.before[self.allowed.len()][0]
    }
}

impl LeastModels {
    /// Whether some world agrees with all the evidence.
    pub(in crate::compile) fn is_consistent(&self) -> bool {
        let mut reached = vec![!self.evidence.contains(&Literal::FALSE)];
        for (layer, allowed) in self.layers.iter().zip(self.allowed(&self.evidence)) {
            let mut next = vec![false; layer.exits];
            let transitions = layer.transitions.iter().zip(reached).filter(|it| it.1);
            for it in transitions.flat_map(|it| it.0) {
                next[it.exit as usize] |= allowed[it.leaf as usize];
            }
            reached = next;
        }
        reached[0]
    }

    /// For each layer, whether each leaf agrees with `literals`.
    fn allowed(&self, literals: &[Literal]) -> Vec<Vec<bool>> {
        let mut allowed: Vec<_> =
            self.layers.iter().map(|it| vec![true; it.diagram.leaves.len()]).collect();
        for literal in literals {
            let Some(&(position, bit)) = self.decided.get(&literal.subject()) else { continue };
            for (leaf, allowed) in
                self.layers[position].diagram.leaves.iter().zip(&mut allowed[position])
            {
                *allowed &= (leaf.1 & bit == 0) == literal.is_negated();
            }
        }
        allowed
    }

    fn literals(&self, event: Event) -> Vec<Literal> {
        let Event::Answer { question, holds } = event else { return self.evidence.clone() };
        let question = self.questions[question];
        [&self.evidence[..question.given], &[question.literal.negated_if(!holds)]].concat()
    }
}

impl CompiledForm for LeastModels {
    fn counts(&self, weights: &OutcomeWeights, checkpoint: &dyn Fn()) -> Counts {
        let chain = MarkovChain::new(self, weights, Sum, checkpoint);
        let mut counts =
            Counts { evidence: Real::ONE, marginals: vec![None; self.questions.len()] };
        for given in self.givens() {
            let conditioned = chain.given(&self.evidence[..given]);
            for (question, marginal) in self.questions.iter().zip(&mut counts.marginals) {
                if question.given == given {
                    let [holds, fails] = chain.odds(question.literal, &conditioned);
                    *marginal = Probability::from_odds(holds, fails);
                }
            }
            counts.evidence = if given == 0 { Real::ONE } else { conditioned.total() };
        }
        counts
    }

    fn likelihoods(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        checkpoint: &dyn Fn(),
    ) -> (Real, OutcomeWeights) {
        let chain = MarkovChain::new(self, weights, Sum, checkpoint);
        let given = chain.given(&self.literals(event));
        let mut likelihoods = OutcomeWeights::filled(&self.choices, given.total());
        (0..self.layers.len()).for_each(|it| chain.likelihoods(it, &given, &mut likelihoods));
        (given.total(), likelihoods)
    }

    fn pick(
        &self,
        event: Event,
        weights: &OutcomeWeights,
        pick: Pick,
        checkpoint: &dyn Fn(),
    ) -> Vec<Assignment> {
        match pick {
            Pick::Heaviest => {
                self.descend(event, MarkovChain::new(self, weights, Max, checkpoint), 1, None)
            }
            Pick::Random { count, rng } => self.descend(
                event,
                MarkovChain::new(self, weights, Sum, checkpoint),
                count,
                Some(rng),
            ),
        }
    }
}

impl LeastModels {
    fn descend(
        &self,
        event: Event,
        chain: MarkovChain<impl Plus>,
        count: usize,
        mut rng: Option<&mut fastrand::Rng>,
    ) -> Vec<Assignment> {
        // Each way in turn takes over from those before it, by its share of the weight so far.
        let mut draw = |weights: &[Real]| {
            let (mut taken, mut before) = (0, Real::ZERO);
            for (way, &weight) in weights.iter().enumerate() {
                let takes_over = match &mut rng {
                    Some(rng) => (before + weight) * Real::from(rng.f64()) < weight,
                    None => weight > before,
                };
                (taken, before) =
                    (if takes_over { way } else { taken }, chain.plus.add(before, weight));
            }
            taken
        };
        let given = chain.given(&self.literals(event));
        // A choice that a world's path does not meet comes out by its weights alone.
        let free = |_| {
            let way =
                |it: Choice| self.choices.ways(it).nth(draw(&chain.ways[it.index()])).flatten();
            (0, self.choices.choices().map(way).collect())
        };
        let count = if given.total().is_zero() { 0 } else { count };
        let mut worlds: Vec<(usize, Assignment)> = (0..count).map(free).collect();
        for position in 0..self.layers.len() {
            let mut by_context = BTreeMap::<_, Vec<_>>::new();
            worlds.iter_mut().for_each(|world| by_context.entry(world.0).or_default().push(world));
            for (context, worlds) in by_context {
                chain.descend((position, context), &given, &mut draw, worlds);
            }
        }
        worlds.into_iter().map(|world| world.1).collect()
    }
}

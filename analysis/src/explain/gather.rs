//! Gathers an explanation. Each part has a share of the time, and one that runs out of it leaves a
//! note instead of holding up the rest.

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::explain::{MinimalSets, SetCount, SetSearch};
use problens_engine::ground::GroundQuery;
use problens_engine::program::{Program, Statement, Term};
use problens_engine::solver::Explainer;
use serde_json::value::RawValue;

use super::data::{Explanation, FactSets, GoalInstance, WeightSweep};
use super::grounding::CompiledGoal;
use super::names::Namer;
use super::options::ExplanationPart::{
    self, Curves, Importance, Influence, Proofs, Weights, Witnesses,
};
use super::options::{ExplainOptions, SetOrder, SweepValues};
use super::proofs::Prover;
use super::rows::CoinRows;
use super::subject::ExplainedGoal;
use super::sweep::sweep;
use super::weights::WeightIndex;
use super::what_if::{self, Explained};
use super::{influence, observations, picture, provenance};
use crate::inference::{self, Answer, Grounder};
use crate::settings::Settings;
use crate::source::{self, Db, FileId};

/// Digits of the written probabilities in a proof.
const PROOF_DIGITS: usize = 8;

/// Explains the goal that `text` spells under all the evidence. With variables it stands for any
/// of its instances. The error is a message on what is wrong with the request.
pub(crate) fn explain(
    db: &dyn Db,
    root: FileId,
    text: &str,
    options: ExplainOptions,
    settings: &Settings,
) -> Result<(Explanation, Option<Explained>), String> {
    let lower = |verb: &str, text: &str| {
        source::lower_goal(root.dialect(db), text)
            .map_err(|why| format!("cannot {verb} `{text}`: {why}"))
    };
    let (block, goal) = lower("explain", text)?;
    let observable = options.observable.iter().map(|it| lower("observe", it));
    let observable = observable.collect::<Result<Vec<_>, _>>()?;
    let observable: Vec<_> = observable.iter().map(|(block, goal)| block.term(*goal)).collect();
    let (goal, limits) = (block.term(goal), settings.limits());
    let grounder = Grounder::prepared(db, root, limits);
    inference::budget(db, limits, |budget| {
        let half = &budget.share(2);
        let compiled = CompiledGoal::new(grounder, goal, options, half);
        let CompiledGoal { grounded, explainer, .. } = &compiled;
        let inference = inference::conclude(grounder, grounded, explainer.solver(), limits, half);
        let (query, marginals) = inference.queries().next().expect("one goal is one query");
        let namer = Namer::new(grounder, explainer.solver(), settings.digits, options.locate);
        let explanation = Explanation {
            atom: if query.is_ground { namer.whole(query.term) } else { text.trim().to_owned() },
            withheld: inference.doubt(query),
            by_size: options.order == SetOrder::Size,
            diagnostics: inference.diagnostics.clone(),
            ..Explanation::default()
        };
        if explanation.withheld.is_some() {
            return Ok((explanation, None));
        }
        let rows = compiled.written.as_ref().map(|it| namer.rows_in(it)).unwrap_or_default();
        let subject = ExplainedGoal { goal, explainer, namer: namer.with_rows(&rows) };
        let mut gatherer = Gatherer { subject, compiled: &compiled, options, budget, explanation };
        let adjustable =
            grounder.stage("explain", || gatherer.gather(query, marginals, &observable))?;
        let explanation = gatherer.explanation;
        let explained = adjustable.map(|(index, with_constants)| {
            let (explainer, rows) = with_constants.unwrap_or((compiled.explainer, rows));
            let source = (source::program(db, root).clone(), source::weights(db, root).clone());
            Explained { root, atom: explanation.atom.clone(), source, explainer, rows, index }
        });
        Ok((explanation, explained))
    })
}

/// Whether some query of the program is not given all of its observations.
fn asks_before_observing(program: &Program) -> bool {
    let mut statements = program.blocks.iter().flat_map(|block| block.statements());
    program.observes_in_order
        && statements.any(|it| matches!(it, Statement::Query { .. }))
        && statements.any(|it| matches!(it, Statement::Observation { .. }))
}

/// The weights that can be changed, with the second grounding that they are of if there is one.
type AdjustableWeights = (WeightIndex, Option<(Explainer, CoinRows)>);

struct Gatherer<'a> {
    subject: ExplainedGoal<'a>,
    compiled: &'a CompiledGoal,
    options: ExplainOptions<'a>,
    budget: &'a Budget<'a>,
    explanation: Explanation,
}

impl Gatherer<'_> {
    fn gather(
        &mut self,
        query: &GroundQuery,
        instances: &[Marginal],
        observable: &[Term],
    ) -> Result<Option<AdjustableWeights>, String> {
        let (ExplainedGoal { explainer, namer, .. }, options) = (self.subject, self.options);
        let marginal = explainer.marginal(&self.budget.share(4));
        let prior = (query.given > 0).then(|| explainer.prior(&self.budget.share(4)));
        self.headline(&marginal, prior.as_ref());
        if !query.is_ground {
            self.instances(query, instances);
        }
        if asks_before_observing(namer.program) {
            self.note(
                "This is given all the observations, but a query is given only those above it.",
            );
        }
        let prior = prior.as_ref().unwrap_or(&marginal);
        let varies =
            options.sweep.is_some() || options.wants(&[Influence, Importance, Weights, Curves]);
        let adjustable = varies.then(|| self.sensitivity()).transpose()?;
        let witnesses = options.wants(&[Witnesses, Proofs]).then(|| self.witnesses(prior));
        self.provenance();
        if options.picture || options.wants(&[Proofs]) {
            self.proofs(&witnesses.unwrap_or_default());
        }
        if marginal.is_impossible() && options.wants(&[ExplanationPart::WhyNot]) {
            self.why_not(prior.is_impossible());
        }
        if options.wants(&[ExplanationPart::Cuts]) {
            self.cuts(prior);
        }
        if options.wants(&[ExplanationPart::Observations]) {
            self.observations(observable, marginal)?;
        }
        if options.wants(&[ExplanationPart::World]) {
            self.world();
        }
        Ok(adjustable)
    }

    fn headline(&mut self, marginal: &Marginal, prior: Option<&Marginal>) {
        let (it, digits) = (&mut self.explanation, self.subject.namer.digits);
        let answer = |marginal| Answer::new(String::new(), None, marginal);
        let (answer, prior) = (answer(marginal.clone()), prior.cloned().map(answer));
        (it.exact, it.log10) = (answer.exact, answer.log10.filter(|_| answer.exact));
        (it.probability, it.probability_text) = (answer.probability, Some(answer.display(digits)));
        (it.lower, it.upper) = answer.bounds.as_ref().map(|it| (it.lower, it.upper)).unzip();
        it.prior_text = prior.as_ref().map(|it| it.display(digits));
        it.prior = prior.and_then(|it| it.probability);
        it.evidence_count = self.subject.explainer.question().given;
        let shown = 0..it.evidence_count.min(self.options.facts);
        it.evidence = shown.map(|index| self.subject.observation(index)).collect();
    }

    fn instances(&mut self, query: &GroundQuery, marginals: &[Marginal]) {
        let namer = self.subject.namer;
        let terms = query.instances.iter().map(|it| it.term);
        let ranked = Marginal::ranked(terms.zip(marginals.iter().cloned()));
        let instance = |(term, marginal)| {
            let answer = Answer::new(namer.term(term), None, marginal);
            let (probability, probability_text) =
                (answer.probability, answer.display(namer.digits));
            GoalInstance { atom: answer.atom, probability, probability_text }
        };
        self.explanation.instance_count = Some(ranked.len());
        self.explanation.instances =
            ranked.into_iter().take(self.options.top).map(instance).collect();
    }

    /// All that tells how the answer moves with the weights.
    fn sensitivity(&mut self) -> Result<AdjustableWeights, String> {
        let ExplainedGoal { goal, explainer, namer } = self.subject;
        let second = self.compiled.with_constant_coins(namer.grounder, goal, &self.budget.share(4));
        let second = second.map(|it| {
            let rows = CoinRows::of(namer.grounder, it.grounding());
            (it, rows)
        });
        let (explainer, namer) = second
            .as_ref()
            .map_or((explainer, namer), |(it, rows)| (it, namer.of(it.solver()).with_rows(rows)));
        let (index, subject) = (WeightIndex::of(namer), ExplainedGoal { goal, explainer, namer });
        if self.options.wants(&[Influence, Importance, Weights, Curves]) {
            self.influence(subject, &index);
        }
        if let Some((fact, values)) = self.options.sweep {
            self.sweep(subject, &index, fact, values)?;
        }
        Ok((index, second))
    }

    fn influence(
        &mut self,
        ExplainedGoal { explainer, namer, .. }: ExplainedGoal,
        index: &WeightIndex,
    ) {
        let (options, Some(all)) = (self.options, explainer.influence(self.budget)) else {
            return self.out_of_reach("The derivatives");
        };
        if options.wants(&[Influence]) {
            self.explanation.influence = influence::largest(namer, &all, options.top);
        }
        if options.wants(&[Importance]) {
            self.explanation.importance = influence::most_important(namer, &all, options.top);
        }
        if namer.grounding.reads_weights() {
            if all.iter().any(|it| it.derivative.value().is_some()) {
                self.note("The derivatives take the results of subquery as fixed.");
            }
        } else if options.wants(&[Weights, Curves]) {
            self.explanation.weights = influence::weights(namer, index, &all, options.top);
            self.explanation.lists_weights = !options.wants(&[Influence]);
        }
        let (budget, mut is_short) = (self.budget.share(4).turn(options.counting), false);
        for it in self.explanation.weights.iter_mut().filter(|_| options.wants(&[Curves])) {
            let Ok(weight) = index.get(namer, it.id) else { continue };
            let Ok(curve) = sweep(explainer, (index, weight), &all, SweepValues::Around, &budget)
            else {
                is_short = true;
                continue;
            };
            it.curve = curve;
        }
        if is_short {
            self.note("Some curves are left out, since they would take long.");
        }
    }

    fn sweep(
        &mut self,
        ExplainedGoal { explainer, namer, .. }: ExplainedGoal,
        index: &WeightIndex,
        fact: &str,
        values: SweepValues,
    ) -> Result<(), String> {
        if namer.grounding.reads_weights() {
            return Err(what_if::READS_WEIGHTS.to_owned());
        }
        let given = match values {
            SweepValues::Around => &[],
            SweepValues::Between(from, to) => &[from, to][..],
            SweepValues::These(values) => values,
        };
        given.iter().try_for_each(|it| what_if::probability(*it).map(drop))?;
        let weight = index.find(namer, fact)?;
        match sweep(explainer, (index, weight), &[], values, &self.budget.share(2)) {
            Ok(curve) => {
                self.explanation.sweep = Some(WeightSweep {
                    atom: weight.atom(),
                    value: weight.value(),
                    value_text: namer.probability(weight.value().into()),
                    coins: weight.coins.len(),
                    curve,
                    place: weight.place(),
                })
            }
            Err(_) => self.out_of_reach("The answers of the sweep"),
        }
        Ok(())
    }

    fn witnesses(&mut self, prior: &Marginal) -> MinimalSets {
        let found = self.minimal_sets(true, prior).unwrap_or_else(|| {
            self.out_of_reach("Witnesses that are sure to be minimal and the likeliest");
            self.note("These witnesses come from a search of the rules.");
            self.subject
                .explainer
                .rough_sets(self.search(self.subject.explainer, true), &self.budget.share(2))
        });
        self.explanation.witnesses = self.fact_sets(&found, prior);
        found
    }

    fn cuts(&mut self, prior: &Marginal) {
        let found = self.minimal_sets(false, prior);
        if found.is_none() {
            self.out_of_reach("The cuts");
        }
        self.explanation.cuts = self.fact_sets(&found.unwrap_or_default(), &Marginal::unknown());
    }

    fn search<'e>(&self, explainer: &'e Explainer, holds: bool) -> SetSearch<'e> {
        let ExplainOptions { top, order, counting: steps, .. } = self.options;
        SetSearch { top, order, steps, counts_sizes: true, ..explainer.set_search(holds) }
    }

    fn minimal_sets(&mut self, holds: bool, prior: &Marginal) -> Option<MinimalSets> {
        let (explainer, top) = (prior.exact().map(|_| self.subject.explainer)?, self.options.top);
        let budget =
            if self.options.parts.len() == 1 { self.budget } else { &self.budget.share(2) };
        let found = explainer.minimal_sets(self.search(explainer, holds), budget).ok()?;
        let is_short = match &found.count {
            Some(count) => found.sets.is_empty() && top > 0 && *count > SetCount::ZERO,
            None => top == usize::MAX,
        };
        if is_short {
            self.out_of_reach(if holds { "That many witnesses" } else { "That many cuts" });
        }
        Some(found)
    }

    fn fact_sets(&mut self, found: &MinimalSets, whole: &Marginal) -> FactSets {
        let ExplainOptions { facts, count_bits, order, .. } = self.options;
        // The sets are held side by side, and once more as output.
        let budget = self.budget.share(2).beside(self.budget.memory() / 8 * 7);
        let sets = self.subject.fact_sets(found, whole.exact(), facts, &budget);
        if sets.sets.iter().any(|set| set.facts.len() < set.size.min(facts)) {
            self.out_of_reach("Some facts of the largest sets");
        }
        let count = found.count.as_ref().filter(|it| it.bits() <= count_bits);
        let count = count.and_then(|it| RawValue::from_string(it.to_string()).ok());
        FactSets { count, order, ..sets }
    }

    fn provenance(&mut self) {
        let Some(semiring) = self.options.semiring else { return };
        let (namer, budget) = (self.subject.namer, self.budget.share(2));
        self.explanation.provenance = self.compiled.written.as_ref().and_then(|grounding| {
            let solver = namer.grounder.solver(grounding.clone());
            provenance::evaluate(namer.of(&solver), &solver, semiring, &budget)
        });
        if self.explanation.provenance.is_none() {
            self.out_of_reach("The values in the semiring");
        }
    }

    /// A proof from each witness, and the picture with the first that the evidence allows.
    fn proofs(&mut self, witnesses: &MinimalSets) {
        let ExplainedGoal { explainer, namer, .. } = self.subject;
        let goal = explainer.question().literal;
        let prover = Prover::new(namer, goal, PROOF_DIGITS);
        let (budget, mut highlighted) = (self.budget.share(2), None);
        for (position, found) in witnesses.sets.iter().enumerate() {
            let Ok(Some(proof)) = prover.prove(&found.literals, &budget) else {
                self.out_of_reach("Some proofs");
                break;
            };
            let set = &mut self.explanation.witnesses.sets[position];
            set.proof = prover.steps(&proof, self.options.steps);
            if highlighted.is_none() && !set.ruled_out {
                highlighted = Some(proof);
            }
        }
        let (title, budget) = (&self.explanation.atom, self.budget.share(3));
        let draw = || picture::graph(&self.subject, title, highlighted.as_ref(), &budget);
        self.explanation.graph = self.options.picture.then(draw);
        if !self.compiled.is_as_written() {
            self.note("The proofs are shortened: they leave out what is certain.");
        }
    }

    fn why_not(&mut self, is_never_derived: bool) {
        let budget = self.budget.share(2);
        self.explanation.is_ruled_out = !is_never_derived;
        self.explanation.why_not = match is_never_derived {
            true => self.subject.obstacles(&budget),
            false => self.subject.ruling_out(&budget).unwrap_or_default(),
        };
        if budget.check().is_err() {
            self.out_of_reach("Some reasons why it does not hold");
        }
    }

    fn observations(&mut self, observable: &[Term], marginal: Marginal) -> Result<(), String> {
        let ExplainedGoal { goal, namer, .. } = self.subject;
        let is_settled = marginal.exact().is_some_and(|it| it.is_certain() || it.is_impossible());
        let top = if is_settled { 0 } else { self.options.top };
        let Some(ranked) = observations::most_telling(namer, goal, observable, top, self.budget)
        else {
            self.out_of_reach("The most telling observations");
            return Ok(());
        };
        if let Some(text) = ranked.mistake.map(|it| &self.options.observable[it]) {
            return Err(format!("cannot observe `{text}`: the program derives no such atom"));
        }
        self.explanation.partial |= !ranked.notes.is_empty();
        ranked.notes.iter().for_each(|it| self.note(it));
        self.explanation.observations = Some(ranked.first);
        Ok(())
    }

    fn world(&mut self) {
        let Ok(world) = self.subject.explainer.most_probable_world(true, self.budget) else {
            return self.out_of_reach("The facts of the most probable world");
        };
        let facts = world.map(|it| self.subject.world(&it, self.options.facts, self.budget));
        self.explanation.most_probable_world = facts.filter(|it| it.size > 0);
    }

    fn out_of_reach(&mut self, parts: &str) {
        self.explanation.partial = true;
        self.note(&format!("{parts} are out of reach within the limits."));
    }

    fn note(&mut self, note: &str) {
        if !self.explanation.notes.iter().any(|it| it == note) {
            self.explanation.notes.push(note.to_owned());
        }
    }
}

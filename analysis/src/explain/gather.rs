//! Gathers a full explanation. Each part has a share of the time, and one that runs out of it
//! leaves a note instead of holding up the rest.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::estimate::Marginal;
use problens_engine::explain::MinimalSets;
use problens_engine::ground::{Detail, Goals, GroundQuery, GroundRequest, Grounding};
use problens_engine::program::{Program, Statement, Term};
use problens_engine::solver::Explainer;
use serde_json::value::RawValue;

use super::data::{Explanation, FactSets, GoalInstance, SemiringName};
use super::names::Namer;
use super::proofs::Prover;
use super::subject::ExplainedGoal;
use super::what_if::Explained;
use super::{picture, provenance, weights, wording};
use crate::inference::{self, Answer, Doubt, Grounded, Grounder};
use crate::settings::Settings;
use crate::source::{self, Db, FileId, Span};

/// Digits of the written probabilities in a proof.
const PROOF_DIGITS: usize = 8;
/// Some tens of milliseconds, after which a closure that joins two paths is no longer grounded as
/// written: that is cubic, and the linear rule that says the same is not.
const NON_LINEAR_STEPS: u64 = 1 << 20;

/// What to gather, and how much of it.
#[derive(Clone, Copy)]
pub struct ExplainOptions<'a> {
    /// The length of each list.
    pub top: usize,
    /// The most facts kept of one set.
    pub facts: usize,
    /// The most steps kept of one proof.
    pub steps: usize,
    /// The most work for counting the witnesses, and again the cuts.
    pub counting: u64,
    /// The most bits of a count that is written as a JSON number.
    pub count_bits: u64,
    /// In which to give the goal's provenance.
    pub semiring: Option<SemiringName>,
    /// Whether to draw the derivation graph.
    pub picture: bool,
    /// Gives the `location` of each place.
    pub locate: &'a dyn Fn(Span) -> Option<serde_json::Value>,
}

/// As much as a person reads at once.
impl Default for ExplainOptions<'_> {
    fn default() -> Self {
        Self {
            top: 5,
            facts: wording::FEW_FACTS,
            steps: 28,
            // About a second's worth.
            counting: 8_000_000,
            count_bits: f64::MANTISSA_DIGITS.into(),
            semiring: None,
            picture: false,
            locate: &|_| None,
        }
    }
}

/// Explains the goal that `text` spells under all the evidence. With variables it stands for any
/// of its instances. The error is a message on why it is no goal.
pub(crate) fn explain(
    db: &dyn Db,
    root: FileId,
    text: &str,
    options: ExplainOptions,
    settings: &Settings,
) -> Result<(Explanation, Option<Explained>), String> {
    let (block, goal) = source::lower_goal(root.dialect(db), text)
        .map_err(|why| format!("cannot explain `{text}`: {why}"))?;
    let (goal, limits) = (block.term(goal), settings.limits());
    let grounder = Grounder::prepared(db, root, limits);
    Ok(inference::budget(db, limits, |budget| {
        let half = &budget.share(2);
        let (grounded, explainer, written) = ground(grounder, goal, options, half);
        let inference = inference::conclude(grounder, &grounded, explainer.solver(), limits, half);
        let (query, marginals) = inference.queries().next().expect("one goal is one query");
        let namer = Namer::new(grounder, &grounded.grounding, settings.digits, options.locate);
        let explanation = Explanation {
            atom: if query.is_ground { namer.whole(query.term) } else { text.trim().to_owned() },
            withheld: inference.doubt(query),
            diagnostics: inference.diagnostics.clone(),
            ..Explanation::default()
        };
        if explanation.withheld.is_some() {
            return (explanation, None);
        }
        let subject = ExplainedGoal { goal, explainer: &explainer, namer };
        let mut gatherer = Gatherer { subject, options, budget, explanation };
        grounder.stage("explain", || gatherer.gather(query, marginals, written));
        let explanation = gatherer.explanation;
        let (atom, program) = (explanation.atom.clone(), namer.program.clone());
        (explanation, Some(Explained { root, atom, program, explainer }))
    }))
}

/// Grounds and compiles the goal with every fact and rule as it is written, so that one grounding
/// serves both the numbers and the proofs. Only where that is too costly does it ground again, as
/// `run` does. Also gives the grounding as written, if that is whole.
fn ground(
    grounder: Grounder,
    goal: Term,
    options: ExplainOptions,
    budget: &Budget,
) -> (Grounded, Explainer, Option<Arc<Grounding>>) {
    let Grounder { db, root, compiler, .. } = grounder;
    let ground = |detail, budget: &Budget| {
        grounder.ground(
            &GroundRequest { goals: Goals::These(&[goal]), observations: true, detail },
            budget,
        )
    };
    let compile = |Grounded { grounding, .. }: &Grounded| {
        Explainer::at_once(
            grounding,
            grounding.weights(source::weights(db, root)),
            compiler,
            budget,
        )
    };
    let is_non_linear = inference::index(db, db.input(root)).has_non_linear_closure();
    let is_brief = is_non_linear && options.semiring.is_none();
    let steps = if is_brief { NON_LINEAR_STEPS } else { u64::MAX };
    let grounded = ground(Detail::AsWritten, &budget.share(2).turn(steps));
    let written = Some(grounded.grounding.clone())
        .filter(|it| Doubt::of(it, &it.queries[0].faults).is_none());
    let explainer = written.as_ref().map(|_| compile(&grounded));
    if let Some(explainer) = explainer.filter(|it| !is_non_linear || it.is_compiled()) {
        return (grounded, explainer, written);
    }
    let grounded = ground(Detail::Simplified, &budget.at_most(budget.time_left() / 4 * 3));
    let explainer = compile(&grounded);
    (grounded, explainer, written)
}

/// Whether some query of the program is not given all of its observations.
fn asks_before_observing(program: &Program) -> bool {
    let mut statements = program.blocks.iter().flat_map(|block| block.statements());
    program.observes_in_order
        && statements.any(|it| matches!(it, Statement::Query { .. }))
        && statements.any(|it| matches!(it, Statement::Observation { .. }))
}

struct Gatherer<'a> {
    subject: ExplainedGoal<'a>,
    options: ExplainOptions<'a>,
    budget: &'a Budget<'a>,
    explanation: Explanation,
}

impl Gatherer<'_> {
    fn gather(
        &mut self,
        query: &GroundQuery,
        instances: &[Marginal],
        written: Option<Arc<Grounding>>,
    ) {
        let (ExplainedGoal { explainer, namer, .. }, budget) = (self.subject, self.budget);
        let marginal = explainer.marginal(&budget.share(4));
        let prior = (query.given > 0).then(|| explainer.prior(&budget.share(4)));
        self.headline(marginal, prior);
        if !query.is_ground {
            self.instances(query, instances);
        }
        if asks_before_observing(namer.program) {
            self.note(
                "This is given all the observations, but a query is given only those above it.",
            );
        }
        let prior = prior.unwrap_or(marginal);
        self.influence();
        let witnesses = self.witnesses(prior);
        self.provenance(written.as_ref());
        self.proofs(&witnesses);
        if written.is_none_or(|it| !Arc::ptr_eq(&it, explainer.grounding())) {
            self.note("The proofs are shortened: they leave out what is certain.");
        }
        if marginal.is_impossible() {
            self.why_not(prior.is_impossible());
        }
        self.cuts(prior);
        self.world();
    }

    fn headline(&mut self, marginal: Marginal, prior: Option<Marginal>) {
        let (it, digits) = (&mut self.explanation, self.subject.namer.digits);
        let answer = |marginal| Answer::new(String::new(), None, marginal);
        let (answer, prior) = (answer(marginal), prior.map(answer));
        (it.exact, it.log10) = (answer.exact, answer.log10.filter(|_| answer.exact));
        (it.probability, it.probability_text) = (answer.probability, Some(answer.display(digits)));
        (it.lower, it.upper) = answer.bounds.map(|it| (it.lower, it.upper)).unzip();
        it.prior_text = prior.as_ref().map(|it| it.display(digits));
        it.prior = prior.and_then(|it| it.probability);
    }

    fn instances(&mut self, query: &GroundQuery, marginals: &[Marginal]) {
        let namer = self.subject.namer;
        let terms = query.instances.iter().map(|it| it.term);
        let ranked = Marginal::ranked(terms.zip(marginals.iter().copied()));
        let instance = |&(term, marginal): &_| {
            let answer = Answer::new(namer.term(term), None, marginal);
            let (probability, probability_text) =
                (answer.probability, answer.display(namer.digits));
            GoalInstance { atom: answer.atom, probability, probability_text }
        };
        self.explanation.instances = ranked.iter().take(self.options.top).map(instance).collect();
        self.explanation.instance_count = Some(ranked.len());
    }

    fn influence(&mut self) {
        let (subject, top) = (self.subject, self.options.top);
        let Some(all) = subject.explainer.influence(self.budget) else {
            return self.out_of_reach("The derivatives");
        };
        self.explanation.influence = subject.largest(&all, top);
        if !subject.namer.grounding.reads_weights() {
            self.explanation.weights = weights::largest(subject.namer, &all, top);
        } else if !self.explanation.influence.is_empty() {
            self.note("The derivatives take the results of subquery as fixed.");
        }
    }

    fn witnesses(&mut self, prior: Marginal) -> MinimalSets {
        let found = self.minimal_sets(true, prior).unwrap_or_else(|| {
            self.out_of_reach("Witnesses that are sure to be minimal and the likeliest");
            self.note("These witnesses come from a search of the rules.");
            self.subject.explainer.rough_witnesses(self.options.top, &self.budget.share(2))
        });
        self.explanation.witnesses = self.fact_sets(&found, prior);
        found
    }

    fn cuts(&mut self, prior: Marginal) {
        let found = self.minimal_sets(false, prior);
        if found.is_none() {
            self.out_of_reach("The cuts");
        }
        self.explanation.cuts = self.fact_sets(&found.unwrap_or_default(), Marginal::UNKNOWN);
    }

    fn minimal_sets(&self, holds: bool, prior: Marginal) -> Option<MinimalSets> {
        let ExplainOptions { top, counting, .. } = self.options;
        prior.exact()?;
        self.subject.explainer.minimal_sets(holds, top, counting, &self.budget.share(2)).ok()
    }

    fn fact_sets(&mut self, found: &MinimalSets, whole: Marginal) -> FactSets {
        let ExplainOptions { facts, count_bits, .. } = self.options;
        // The sets are held side by side, and once more as output.
        let memory = self.budget.memory() / (8 * found.sets.len().max(1));
        let budget = self.budget.share(4).beside(self.budget.memory() - memory);
        let sets = self.subject.fact_sets(found, whole.exact(), facts, &budget);
        if sets.sets.iter().any(|set| set.facts.len() < set.size.min(facts)) {
            self.out_of_reach("Some facts of the largest sets");
        }
        let count = found.count.as_ref().filter(|it| it.bits() <= count_bits);
        FactSets { count: count.and_then(|it| RawValue::from_string(it.to_string()).ok()), ..sets }
    }

    fn provenance(&mut self, written: Option<&Arc<Grounding>>) {
        let Some(semiring) = self.options.semiring else { return };
        let (namer, budget) = (self.subject.namer, self.budget.share(2));
        self.explanation.provenance = written.and_then(|grounding| {
            let solver = namer.grounder.solver(grounding.clone());
            provenance::evaluate(Namer { grounding, ..namer }, &solver, semiring, &budget)
        });
        if self.explanation.provenance.is_none() {
            self.out_of_reach("The values in the semiring");
        }
    }

    /// A proof from each witness, and the picture with the first that the evidence allows.
    fn proofs(&mut self, witnesses: &MinimalSets) {
        let ExplainedGoal { explainer, namer, .. } = self.subject;
        let namer = Namer { digits: PROOF_DIGITS, ..namer };
        let prover = Prover::new(namer, explainer.weights(), explainer.question().literal);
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

//! Gathers a full explanation. Each part has a share of the time, and one that runs out of it
//! leaves a note instead of holding up the rest.

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::Question;
use problens_engine::explain::{Diagram, MinimalSets, World};
use problens_engine::ground::Goals;
use problens_engine::ground::GroundQuery;
use problens_engine::logic::Literal;
use problens_engine::program::{Program, Statement, Term};

use super::data::{Explanation, Instances, Options};
use super::proofs::{Prover, Written};
use super::subject::{Conditioned, Evidence, Subject};
use super::what_if::{self, Recounter};
use super::{picture, provenance};
use crate::inference::{self, Analysis, Value};
use crate::settings::Limits;
use crate::source::{self, Db, File};

/// Digits of the written probabilities in a proof.
const DIGITS: usize = 8;

/// Explains the goal that `text` spells under all the evidence. With variables it stands for any
/// of its instances. The error is a message on why it is no goal.
pub fn explain(
    db: &dyn Db,
    root: File,
    text: &str,
    options: Options,
) -> Result<(Explanation, Option<Recounter>), String> {
    let (block, goal) = source::lower_goal(root.dialect(db), text)
        .map_err(|why| format!("cannot explain `{text}`: {why}"))?;
    let goal = block.term(goal);
    inference::budget(db, options.limits, |budget| {
        let half = Limits { time: options.limits.time / 2, ..options.limits };
        let analysis = inference::answer(db, root, Goals::These(&[goal]), half);
        let grounding = &*analysis.grounding;
        let (query, values) = analysis.queries().next().expect("one goal is one query");
        let evidence: Vec<_> = grounding.observations.iter().map(|it| it.literal).collect();
        let probabilities = analysis.probabilities();
        let subject = Subject {
            db,
            root,
            grounding,
            probabilities,
            goal: query.any,
            evidence: &evidence,
            analysis: Some(&analysis),
        };
        let explanation = Explanation {
            atom: if query.is_ground {
                subject.namer().term(query.term)
            } else {
                text.trim().to_owned()
            },
            withheld: analysis.doubt(query),
            diagnostics: analysis.diagnostics.clone(),
            ..Explanation::default()
        };
        if explanation.withheld.is_some() {
            return Ok((explanation, None));
        }
        let mut gatherer = Gatherer { subject, goal, options, budget, explanation };
        gatherer.answer(query, values);
        let recounter = gatherer.reasons(&analysis);
        Ok((gatherer.explanation, recounter))
    })
}

/// Whether some query of the program is not given all of its observations.
fn asks_before_observing(program: &Program) -> bool {
    let mut statements = program.blocks.iter().flat_map(|block| block.statements());
    program.observes_in_order
        && statements.any(|it| matches!(it, Statement::Query { .. }))
        && statements.any(|it| matches!(it, Statement::Observation { .. }))
}

struct Gatherer<'a> {
    subject: Subject<'a>,
    goal: Term<'a>,
    options: Options,
    budget: &'a Budget<'a>,
    explanation: Explanation,
}

impl Gatherer<'_> {
    fn answer(&mut self, query: &GroundQuery, values: &[Value]) {
        let evidence = self.subject.evidence;
        self.explanation.probability = match values {
            [only] => Some(*only),
            _ => self.solve(evidence),
        };
        self.explanation.prior = if evidence.is_empty() { None } else { self.solve(&[]) };
        if asks_before_observing(self.subject.namer().program) {
            let note =
                "This is given all the observations, but a query is given only those above it.";
            self.explanation.notes.push(note.to_owned());
        }
        if !query.is_ground {
            let ranked =
                Value::ranked(query.instances.iter().map(|it| it.term).zip(values.iter().copied()));
            let namer = self.subject.namer();
            let likeliest = ranked
                .iter()
                .take(self.options.top)
                .map(|(term, value)| (namer.term(*term), *value));
            self.explanation.instances =
                Some(Instances { likeliest: likeliest.collect(), count: ranked.len() });
        }
    }

    fn solve(&self, evidence: &[Literal]) -> Option<Value> {
        let Subject { probabilities, goal, analysis, .. } = self.subject;
        let question = Question { literal: goal, given: evidence.len() };
        let model = (self.subject.logic(), probabilities);
        inference::solve(model, &[question], evidence, analysis, &self.budget.share(4)).pop()
    }

    fn reasons(&mut self, analysis: &Analysis) -> Option<Recounter> {
        let (subject, budget) = (self.subject, self.budget);
        let is_exact = |value: Option<Value>| matches!(value, Some(Value::Exact(_)));
        let (answer, prior_value) = (self.explanation.probability, self.explanation.prior);
        let prior = is_exact(prior_value.or(answer))
            .then(|| subject.prior(&budget.share(2)).ok())
            .flatten();
        let evidence = subject.split_evidence();
        let posterior = (!evidence.related.is_empty() && is_exact(answer))
            .then(|| subject.posterior(&evidence.related, &budget.share(2)).ok())
            .flatten();
        let conditioned =
            if evidence.related.is_empty() { prior.as_ref() } else { posterior.as_ref() };
        self.influence(conditioned);
        let witnesses = self.witnesses(prior.as_ref(), conditioned);
        self.written(&witnesses);
        if answer.is_some_and(Value::is_impossible) {
            self.why_not(prior_value.or(answer).is_some_and(Value::is_impossible));
        }
        self.cuts(prior.as_ref(), conditioned);
        let unrelated = self.world(&evidence);

        let program = source::program(subject.db, subject.root);
        let goal = if evidence.related.is_empty() { prior } else { posterior };
        Some(Recounter {
            goal: goal.filter(|_| !what_if::has_subquery(program))?,
            unrelated: unrelated.ok()?,
            program: program.clone(),
            grounding: analysis.grounding.clone(),
        })
    }

    fn influence(&mut self, conditioned: Option<&Conditioned>) {
        let (subject, top) = (self.subject, self.options.top);
        let cases = conditioned.map(|it| it.cases(subject.logic()));
        let Some(all) = cases.and_then(|it| it.influence(subject.probabilities, self.budget).ok())
        else {
            return self.out_of_reach("The derivatives");
        };
        self.explanation.influence = subject.largest(&all, top);
        if self.explanation.influence.is_empty() {
            return;
        }
        if what_if::has_subquery(subject.namer().program) {
            self.explanation
                .notes
                .push("The derivatives take the results of subquery as fixed.".to_owned());
        } else {
            self.explanation.weights = what_if::largest_weights(&subject, &all, top);
        }
    }

    fn witnesses(
        &mut self,
        prior: Option<&Conditioned>,
        conditioned: Option<&Conditioned>,
    ) -> MinimalSets {
        let (subject, budget) = (self.subject, self.budget.share(2));
        let search = subject.search(subject.goal, self.options.top, self.options.counting);
        let exact = prior.and_then(|it| search.exact(it.holds(subject.logic()), &budget).ok());
        let found = exact.unwrap_or_else(|| {
            self.out_of_reach("Witnesses that are sure to be minimal and the likeliest");
            search.rough(&self.budget.share(2))
        });
        let holds = conditioned.map(|it| it.holds(subject.logic()));
        self.explanation.witnesses =
            subject.fact_sets(&found, holds, self.options.facts, self.budget);
        found
    }

    fn cuts(&mut self, prior: Option<&Conditioned>, conditioned: Option<&Conditioned>) {
        let (subject, budget) = (self.subject, self.budget.share(2));
        let search = subject.search(!subject.goal, self.options.top, self.options.counting);
        let Some(found) =
            prior.and_then(|it| search.exact(!it.holds(subject.logic()), &budget).ok())
        else {
            return self.out_of_reach("The cuts");
        };
        let fails = conditioned.map(|it| it.cases(subject.logic()).fails);
        self.explanation.cuts = subject.fact_sets(&found, fails, self.options.facts, self.budget);
    }

    /// The parts that follow the rules as written: proofs, provenance and the picture.
    fn written(&mut self, witnesses: &MinimalSets) {
        let (subject, options, budget) = (self.subject, self.options, self.budget);
        let Some(written) = Written::new(&subject, self.goal, options.picture, &budget.share(2))
        else {
            return self.out_of_reach("The derivations by the rules as written");
        };
        let written = written.subject(&subject);
        if let Some(semiring) = options.semiring {
            self.explanation.provenance =
                provenance::evaluate(&written, semiring, &budget.share(2));
            if self.explanation.provenance.is_none() {
                self.out_of_reach("The values in the semiring");
            }
        }
        let (prover, share) = (Prover::new(written, &subject), budget.share(2));
        let mut highlighted = None;
        for (position, found) in witnesses.sets.iter().enumerate() {
            let Ok(Some(proof)) = prover.prove(&found.literals, &share) else {
                self.out_of_reach("Some proofs");
                break;
            };
            let set = &mut self.explanation.witnesses.sets[position];
            set.proof = prover.steps(&proof, options.steps, DIGITS);
            if highlighted.is_none() && !set.is_ruled_out {
                highlighted = Some(proof);
            }
        }
        self.explanation.graph = options.picture.then(|| {
            picture::graph(&written, &self.explanation.atom, highlighted.as_ref(), &budget.share(3))
        });
    }

    fn why_not(&mut self, is_never_derived: bool) {
        let budget = self.budget.share(2);
        self.explanation.why_not = match is_never_derived {
            true => self.subject.obstacles(self.goal, &budget),
            false => self.subject.ruling_out(&budget).unwrap_or_default(),
        };
        if budget.check().is_err() {
            self.out_of_reach("Some reasons why it does not hold");
        }
    }

    /// Finds the most probable world, and gives the diagram of the unrelated evidence.
    fn world(&mut self, evidence: &Evidence) -> Result<Option<Diagram>, Stop> {
        let (subject, budget) = (self.subject, self.budget);
        let compile = |part: &Vec<Literal>| {
            (!part.is_empty())
                .then(|| subject.diagram(std::slice::from_ref(part), &budget.share(2)))
                .transpose()
        };
        let diagrams = [&evidence.related, &evidence.unrelated].map(compile);
        let find = || {
            let mut worlds = Vec::new();
            for diagram in &diagrams {
                let Some(diagram) = diagram.as_ref().map_err(|stop| *stop)? else { continue };
                worlds.extend(subject.world(diagram, budget)?);
            }
            let world = worlds.into_iter().reduce(World::and);
            world.map(|it| subject.world_facts(&it, self.options.facts, budget)).transpose()
        };
        match find() {
            Ok(facts) => self.explanation.world = facts.filter(|it| it.size > 0),
            Err(_) => self.out_of_reach("The facts of the most probable world"),
        }
        let [_, unrelated] = diagrams;
        unrelated
    }

    fn out_of_reach(&mut self, parts: &str) {
        self.explanation.is_partial = true;
        self.explanation.notes.push(format!("{parts} are out of reach within the limits."));
    }
}

//! The section on an atom: its probability, its instances and why it holds.

use problens_engine::compile::Question;
use problens_engine::estimate::Marginal;
use problens_engine::ground::{Goals, GroundRequest, Grounding, Instance, TermId};
use problens_engine::logic::Literal;
use problens_engine::program::Term;
use problens_engine::solver::{Explainer, Solver};

use super::approximation::Estimated;
use super::page::{LONGEST_ATOM, Page, Section};
use crate::explain::{ExplainedGoal, Namer};
use crate::inference::{self, Doubt, OWN_QUERIES};
use crate::number;
use crate::phrase::{abridge, one_line};
use crate::source::{self, AtomAt, Role, Span};

const MOST_INSTANCES: usize = 6;

/// The atom under the cursor, grounded.
struct GroundAtom {
    solver: Solver,
    /// Whether some instance holds; unknown if the atom cannot run without a caller.
    any: Option<Literal>,
    instances: Vec<Instance>,
    /// How many observations it is conditioned on.
    given: usize,
    /// Positions among the faults of the grounding.
    faults: Vec<usize>,
}

impl GroundAtom {
    fn doubt(&self) -> Option<Doubt> {
        Doubt::of(self.solver.grounding(), &self.faults)
    }
}

impl Page<'_> {
    pub(super) fn atom(&self) -> Option<Section> {
        let atom = source::atom_at(self.db, self.root, self.root, self.offset)?;
        let goal = source::program(self.db, self.root).term(atom.site);
        let written = source::span(self.db, self.root, atom.site).text(self.db);
        let name = self.markup.code(&abridge(one_line(written), LONGEST_ATOM));
        if let Some(estimated) = self.approximated_query(atom.site) {
            return Some((atom.range, self.estimated(&name, goal, estimated)));
        }
        let ground = self.ground_atom(atom, goal)?;
        let mut paragraphs = Vec::new();
        match ground.doubt() {
            None => {}
            Some(doubt @ Doubt::LeftOut) => {
                let warning = self.markup.strong("Not to be trusted:");
                paragraphs.push(format!("{warning} {}.", doubt.reason()));
            }
            Some(doubt) => {
                if let Some(estimated) = self.approximate(goal, ground.solver.grounding()) {
                    return Some((atom.range, self.estimated(&name, goal, estimated)));
                }
                let failure = self.failure(&ground, atom.role, doubt);
                return Some((atom.range, format!("{name} has no answer: {failure}.")));
            }
        }
        let question = ground.any.map(|literal| Question { literal, given: ground.given });
        let explainer = question.map(|it| Explainer::new(ground.solver.clone(), it));
        let marginals = explainer.as_ref().map(|explainer| {
            let posterior = explainer.marginal(&self.budget.share(3));
            (posterior, (ground.given > 0).then(|| explainer.prior(&self.budget.share(3))))
        });
        paragraphs.push(match &marginals {
            Some(marginals) => format!("{name} {}", self.headline(goal, atom.role, marginals)),
            None if ground.instances.is_empty() => {
                format!("{name} needs values from its caller, and no query reaches an instance.")
            }
            None => format!("{name} as the queries reach it"),
        });
        if let Some((done, _)) = marginals.as_ref().filter(|it| it.0 != Marginal::Contradicted)
            && atom.role != Role::Observation
        {
            paragraphs.extend(self.doing_and_seeing(goal, done));
        }
        if goal.has_variables() {
            paragraphs.extend(self.instances(goal, &ground));
        }
        if let Some((explainer, (posterior, prior))) = explainer.as_ref().zip(marginals.as_ref())
            && *posterior != Marginal::Contradicted
        {
            let namer =
                Namer::new(self.grounder, explainer.solver(), self.settings.digits, self.locate);
            let subject = ExplainedGoal { goal, explainer, namer };
            paragraphs.extend(self.why(
                subject,
                atom.role,
                posterior,
                prior.as_ref().unwrap_or(posterior),
            ));
        }
        Some((atom.range, paragraphs.join("\n\n")))
    }

    fn ground_atom(&self, atom: AtomAt, goal: Term) -> Option<GroundAtom> {
        if let Some(inference) = self.inference.filter(|_| !goal.has_variables())
            && !inference.is_approximated(atom.site)
            && let Some((query, [_])) = inference.queries().find(|it| it.0.goal == Some(atom.site))
        {
            return Some(GroundAtom {
                solver: inference.solver.clone(),
                any: Some(query.instances[0].literal),
                instances: query.instances.clone(),
                given: query.given,
                faults: query.faults.clone(),
            });
        }

        let (budget, request) =
            (self.budget.share(4), GroundRequest { goals: Goals::These(&[goal]), ..OWN_QUERIES });
        let grounding = self.grounder.ground(&request, &budget).grounding;
        let in_order =
            source::program(self.db, self.root).observes_in_order && atom.role == Role::Query;
        let query = grounding.queries.first()?;
        // An observation is about the world that no intervention has changed.
        let read = |it| if atom.role == Role::Observation { grounding.actual(it) } else { it };
        let alone = GroundAtom {
            solver: self.grounder.solver(grounding.clone()),
            any: Some(read(query.any)),
            instances: query
                .instances
                .iter()
                .map(|it| Instance { literal: read(it.literal), ..*it })
                .collect(),
            given: grounding.observations.partition_point(|it| !in_order || it.goal < atom.site),
            faults: query.faults.clone(),
        };
        if alone.doubt() <= Some(Doubt::LeftOut) || !goal.has_variables() {
            return Some(alone);
        }

        // A rule that needs its caller's bindings fails alone, which is no mistake.
        let solver = self.queried(&budget);
        let grounding = solver.grounding().clone();
        let reached = GroundAtom {
            solver,
            any: None,
            instances: grounding.reached(goal),
            given: grounding.observations.len(),
            faults: (0..grounding.faults.len()).collect(),
        };
        let is_whole = !grounding.queries.is_empty() && reached.doubt() <= Some(Doubt::LeftOut);
        Some(if is_whole { reached } else { alone })
    }

    fn failure(&self, ground: &GroundAtom, role: Role, doubt: Doubt) -> String {
        let grounding = ground.solver.grounding();
        let faults = ground.faults.iter().map(|index| &grounding.faults[*index]);
        let start = || Span::start_of(self.root);
        let mut errors = faults.filter(|it| !it.is_limit()).filter_map(|it| {
            inference::fault_diagnostic(self.db, self.root, grounding, it, &start)
        });
        match errors.next() {
            Some(error) => self.markup.message(&error.message),
            None if doubt == Doubt::TooCostly => match role {
                Role::Query => "grounding it takes longer than a hover waits".to_owned(),
                _ => "it takes too long for a hover; make it a query".to_owned(),
            },
            None => doubt.reason().to_owned(),
        }
    }

    /// There is a prior if there is evidence.
    fn headline(&self, goal: Term, role: Role, marginals: &(Marginal, Option<Marginal>)) -> String {
        let strong = |marginal| self.markup.strong(&self.number(marginal));
        let any = if goal.has_variables() { "any instance: " } else { "" };
        match marginals {
            (marginal, None) => format!("{any}{}", strong(marginal)),
            (Marginal::Contradicted, Some(prior)) => {
                let reason = Doubt::Contradicted.reason();
                format!("{any}prior {}; no posterior, since {reason}", strong(prior))
            }
            (posterior, Some(prior)) if role == Role::Observation && !goal.has_variables() => {
                let truth = posterior.exact().map(|it| format!(" {}", !it.is_impossible()));
                let truth = truth.unwrap_or_default();
                format!("observed{truth}; prior of being true {}", strong(prior))
            }
            (posterior, Some(prior)) => {
                format!(
                    "{any}{} given the evidence, prior {}",
                    strong(posterior),
                    self.number(prior)
                )
            }
        }
    }

    fn instances(&self, goal: Term, ground: &GroundAtom) -> Option<String> {
        let GroundAtom { solver, instances, given, .. } = ground;
        let questions: Vec<_> =
            instances.iter().map(|it| Question { literal: it.literal, given: *given }).collect();
        let marginals = solver.ask(&questions, &self.budget.share(2));
        if marginals.contains(&Marginal::Contradicted) {
            return None;
        }
        self.ranking(goal, solver.grounding(), instances.iter().map(|it| it.term).zip(marginals))
    }

    fn estimated(
        &self,
        name: &str,
        goal: Term,
        Estimated { names, instances }: Estimated,
    ) -> String {
        let why = "It has no finite grounding within the limits, or reads a distribution, so it was only run in part.";
        match &instances[..] {
            [(_, marginal)] if !goal.has_variables() => {
                format!("{name} {}\n\n{why}", self.markup.strong(&self.number(marginal)))
            }
            _ => {
                let ranking = self.ranking(goal, &names, instances.into_iter());
                format!("{name}\n\n{}\n\n{why}", ranking.unwrap_or("No instance holds.".to_owned()))
            }
        }
    }

    fn ranking(
        &self,
        goal: Term,
        names: &Grounding,
        instances: impl Iterator<Item = (TermId, Marginal)>,
    ) -> Option<String> {
        let ranked = Marginal::ranked(instances);
        let line = |(term, marginal): &(TermId, Marginal)| {
            let number = number::instance(marginal, term.is_ground(), self.settings.digits);
            format!("- {}: {number}", self.instance(goal, names, *term))
        };
        let mut lines: Vec<_> = ranked.iter().take(MOST_INSTANCES).map(line).collect();
        let more = ranked.len() - lines.len();
        lines.extend((more > 0).then(|| format!("- and {more} more")));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// `Z = carol`, or the whole instance if the goal has a `_`.
    fn instance(&self, goal: Term, grounding: &Grounding, term: TermId) -> String {
        let notation = inference::notation(self.db, self.root);
        let shown = |term| abridge(grounding.display(term, notation), LONGEST_ATOM);
        let binding = |(name, value): (&str, TermId)| format!("{name} = {}", shown(value));
        let bindings: Vec<_> = grounding.bindings(goal, term).into_iter().map(binding).collect();
        let is_named = goal.variables().all(|it| it != "_");
        let text = if is_named { abridge(bindings.join(", "), LONGEST_ATOM) } else { shown(term) };
        self.markup.code(&text)
    }
}

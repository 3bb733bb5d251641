//! Grounds one query, observation or directive, and puts the results of all together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::decisions::{self, Utilities};
use super::fault::{EvaluationError, Fault, FaultKind, Limit};
use super::grounding::{GroundObservation, GroundQuery, Grounding, Instance};
use super::index::{Direction, Index, PredicateId, RootRole, Target};
use super::machine::{FaultSet, Machine, Products};
use super::request::{Detail, Goals, GroundRequest};
use super::terms::{TermId, Terms};
use super::warning::Warning;
use crate::logic::Literal;
use crate::program::Site;
use crate::real::Real;

/// Something to ground, from the program or the request.
#[derive(Clone, Copy)]
pub(super) struct RootTask {
    pub(super) site: Option<Site>,
    pub(super) role: RootRole,
    pub(super) parts: TermId,
    pub(super) body: Option<PredicateId>,
}

/// What a task found: each instance, and for an observation whether it is said to hold. For a
/// utility, `false` marks a price on all the instances of a decision.
#[derive(Clone, Default)]
pub(super) struct Found {
    pub(super) instances: Vec<(Instance, bool)>,
    pub(super) faults: FaultSet,
}

/// The tasks of a request, in the order of the program.
pub(super) fn tasks(
    index: &Index,
    request: &GroundRequest<'_>,
    terms: &mut Terms,
) -> Vec<RootTask> {
    let is_wanted = |role| match role {
        RootRole::Observation => request.observations,
        RootRole::Query | RootRole::Utility | RootRole::Directive => {
            matches!(request.goals, Goals::Queries)
        }
    };
    let roots = index.roots.iter().filter(|root| is_wanted(root.role));
    let mut tasks: Vec<_> = roots
        .map(|it| RootTask { site: Some(it.site), role: it.role, parts: it.parts, body: it.body })
        .collect();
    if let Goals::These(goals) = request.goals {
        tasks.extend(goals.iter().map(|&goal| {
            let goal = terms.import(goal);
            RootTask {
                site: None,
                role: RootRole::Query,
                parts: terms.compound(TermId::TUPLE, &[goal]),
                body: None,
            }
        }));
    }
    tasks
}

/// For each closure that the tasks ask about, the direction in which they share most atoms.
pub(super) fn directions(
    index: &Index,
    tasks: &[RootTask],
    terms: &Terms,
) -> FxHashMap<PredicateId, Direction> {
    let mut ends = FxHashMap::<PredicateId, [FxHashSet<TermId>; 2]>::default();
    for task in tasks {
        let (goal, _) = strip_negations(terms, terms.arguments(task.parts)[0]);
        if let (name, &[from, to]) = terms.parts(goal)
            && let Some(&Target::Predicate(predicate)) = index.targets.get(&(name, 2))
            && index.predicate(predicate).closure.is_some()
        {
            // A variable that a body binds stands for many values.
            for (seen, end) in ends.entry(predicate).or_default().iter_mut().zip([from, to]) {
                seen.extend([end].into_iter().chain((!end.is_ground()).then_some(TermId::NIL)));
            }
        }
    }
    let direction = |[starts, ends]: [FxHashSet<_>; 2]| {
        if starts.len() <= ends.len() { Direction::Left } else { Direction::Right }
    };
    ends.into_iter().map(|(predicate, ends)| (predicate, direction(ends))).collect()
}

impl RootTask {
    pub(super) fn run(&self, machine: &mut Machine<'_>) -> Result<Found, Limit> {
        let all_parts = match self.body {
            Some(body) => machine.solutions(body, self.parts)?,
            None => vec![Instance { term: self.parts, literal: Literal::TRUE }],
        };
        match self.body.map(|_| self.role) {
            Some(RootRole::Observation) => machine.require_actual(&all_parts, self.site),
            Some(RootRole::Utility) => machine.expect_certain(&all_parts, self.site),
            _ => {}
        }
        let mut instances = Vec::new();
        for parts in all_parts {
            match self.role {
                RootRole::Query => ask(machine, parts.term, self.body.is_some(), &mut instances)?,
                RootRole::Observation => self.observe(machine, parts.term, &mut instances)?,
                RootRole::Utility => value(machine, parts.term, &mut instances)?,
                RootRole::Directive if parts.literal == Literal::FALSE => {}
                RootRole::Directive => instances.push((parts, true)),
            }
        }
        if self.body.is_some() {
            let mut seen = FxHashSet::default();
            instances.retain(|&(instance, holds): &(Instance, bool)| {
                seen.insert((instance.term, holds))
            });
        }
        machine.terms().sort(&mut instances, |(instance, _)| instance.term);
        Ok(Found { instances, faults: machine.reached_faults() })
    }

    fn observe(
        &self,
        machine: &mut Machine<'_>,
        parts: TermId,
        found: &mut Vec<(Instance, bool)>,
    ) -> Result<(), Limit> {
        let terms = machine.terms();
        let ((goal, negated), truth) =
            (strip_negations(terms, terms.arguments(parts)[0]), terms.arguments(parts)[1]);
        if truth != TermId::TRUE && truth != TermId::FALSE {
            let error = EvaluationError::WrongType { expected: "`true` or `false`" };
            let kind = FaultKind::Evaluation { goal: truth, error };
            machine.add_fault(Fault { kind, site: self.site, calls: Vec::new() });
            return Ok(());
        }
        let holds = (truth == TermId::TRUE) != negated;
        let mut answers = machine.answers(goal)?;
        if !goal.is_ground() {
            machine.require_actual(&answers, self.site);
        }
        if answers.is_empty() {
            answers.push(Instance { term: goal, literal: Literal::FALSE });
        }
        found.extend(
            answers
                .into_iter()
                .map(|it| (Instance { literal: it.literal.negated_if(!holds), ..it }, holds)),
        );
        Ok(())
    }
}

fn ask(
    machine: &mut Machine<'_>,
    parts: TermId,
    has_body: bool,
    found: &mut Vec<(Instance, bool)>,
) -> Result<(), Limit> {
    let terms = machine.terms();
    let (goal, negated) = strip_negations(terms, terms.arguments(parts)[0]);
    let mut answers = machine.answers(goal)?;
    if answers.is_empty() && (goal.is_ground() || negated || has_body) {
        answers.push(Instance { term: goal, literal: Literal::FALSE });
    }
    if negated {
        for answer in &mut answers {
            *answer = Instance {
                term: machine.terms().compound(TermId::NOT, &[answer.term]),
                literal: !answer.literal,
            };
        }
    }
    found.extend(answers.into_iter().map(|answer| (answer, true)));
    Ok(())
}

/// Finds the instances of a utility's literal, each in a tuple with its worth.
fn value(
    machine: &mut Machine<'_>,
    parts: TermId,
    found: &mut Vec<(Instance, bool)>,
) -> Result<(), Limit> {
    let (start, [literal, worth]) =
        (found.len(), [0, 1].map(|it| machine.terms().arguments(parts)[it]));
    if machine.is_open_decision(literal)
        && decisions::worth(machine.terms(), worth).is_ok_and(|it| it <= Real::ZERO)
    {
        found.push((Instance { term: parts, literal: Literal::FALSE }, false));
        return Ok(());
    }
    ask(machine, parts, true, found)?;
    let terms = machine.terms();
    for (instance, _) in &mut found[start..] {
        // The literal may bind the worth, as in `utility(score(N), N)`.
        let values = terms.matching(literal, instance.term).unwrap_or_default();
        let worth = terms.rewrite(worth, |_, part| match part.as_variable() {
            Some(variable) => values.get(&variable).copied().or(Some(part)),
            None => part.is_ground().then_some(part),
        });
        instance.term = terms.compound(TermId::TUPLE, &[instance.term, worth]);
    }
    Ok(())
}

fn strip_negations(terms: &Terms, mut goal: TermId) -> (TermId, bool) {
    let mut negated = false;
    while let (TermId::NOT, &[inner]) = terms.parts(goal) {
        (goal, negated) = (inner, !negated);
    }
    (goal, negated)
}

pub(super) fn assemble(
    index: &Index,
    detail: Detail,
    results: impl Iterator<Item = (RootTask, Found)>,
    products: Products,
) -> Grounding {
    let mut assembly = Assembler::new(index, products);
    for (task, found) in results {
        match (task.role, task.site) {
            (RootRole::Query, _) => assembly.add_query(task, found),
            (RootRole::Observation, Some(site)) => assembly.add_observation(site, task, found),
            (RootRole::Utility, Some(site)) => assembly.add_utility(site, found),
            (RootRole::Directive, Some(site))
                if found.instances.is_empty()
                    && found.faults.is_empty()
                    && assembly.everywhere.is_empty()
                    && !task.body.is_some_and(|body| index.is_failure_driven(body)) =>
            {
                assembly.products.warnings.push(Warning::FailedDirective(site));
            }
            _ => {}
        }
    }
    assembly.finish(index, detail)
}

struct Assembler {
    products: Products,
    /// Each with its own faults and with those of the observations above it.
    queries: Vec<(GroundQuery, [FaultSet; 2])>,
    observations: Vec<GroundObservation>,
    utilities: Utilities,
    /// The left-out statements that could change any answer.
    everywhere: FaultSet,
    /// The faults of the observations so far.
    observed: FaultSet,
}

impl Assembler {
    fn new(index: &Index, mut products: Products) -> Self {
        let everywhere = index
            .broken
            .get(&None)
            .map_or(FaultSet::default(), |it| products.faults.add_broken(&it.unknown_heads));
        Self {
            products,
            queries: Vec::new(),
            observations: Vec::new(),
            utilities: Utilities::default(),
            everywhere,
            observed: everywhere,
        }
    }

    fn add_query(&mut self, task: RootTask, found: Found) {
        if task.body.is_some() && found.instances.is_empty() && found.faults.is_empty() {
            // Its body has no proof, so it asks nothing.
            return;
        }
        let term = self.products.terms.arguments(task.parts)[0];
        let instances: Vec<_> = found.instances.into_iter().map(|(instance, _)| instance).collect();
        let asked = instances.iter().filter(|_| task.site.is_none());
        let any = self.products.formula.any(&asked.map(|it| it.literal).collect::<Vec<_>>());
        let (given, is_ground) = (self.observations.len(), term.is_ground() && task.body.is_none());
        let query = GroundQuery {
            goal: task.site,
            term,
            given,
            is_ground,
            instances,
            any,
            faults: Vec::new(),
        };
        self.queries.push((query, [found.faults, self.observed]));
    }

    fn add_observation(&mut self, goal: Site, task: RootTask, mut found: Found) {
        let Products { terms, faults, .. } = &mut self.products;
        if found.faults.is_fatal() {
            let (term, negated) = strip_negations(terms, terms.arguments(task.parts)[0]);
            let holds = (terms.arguments(task.parts)[1] != TermId::FALSE) != negated;
            found.instances = vec![(Instance { term, literal: Literal::TRUE }, holds)];
        }
        self.observed = faults.union(self.observed, found.faults);
        let own = faults.union(self.everywhere, found.faults);
        self.observations.extend(found.instances.into_iter().map(
            |(Instance { term, literal }, holds)| GroundObservation {
                goal,
                term,
                holds,
                literal,
                faults: faults.members(own).to_vec(),
            },
        ));
    }

    fn add_utility(&mut self, goal: Site, found: Found) {
        self.utilities.faults = self.products.faults.union(self.utilities.faults, found.faults);
        for instance in found.instances {
            self.utilities.add(goal, instance, &mut self.products);
        }
    }

    fn finish(self, index: &Index, detail: Detail) -> Grounding {
        let Products { terms, formula, mut faults, warnings, mut reached, reads_weights, .. } =
            self.products;
        let mut observations = self.observations;
        let condition = |(mut query, [own, mut observed]): (GroundQuery, [FaultSet; 2])| {
            if !index.program.observes_in_order {
                (query.given, observed) = (observations.len(), self.observed);
            }
            let all = faults.union(own, observed);
            if all.is_fatal() {
                (query.instances, query.any) = (Vec::new(), Literal::FALSE);
            }
            GroundQuery { faults: faults.members(all).to_vec(), ..query }
        };
        let mut queries: Vec<_> = self.queries.into_iter().map(condition).collect();
        let (mut utilities, spoilt) =
            (self.utilities.all, faults.union(self.utilities.faults, self.observed));
        let literals = queries
            .iter_mut()
            .flat_map(GroundQuery::literals_mut)
            .chain(observations.iter_mut().map(|it| &mut it.literal))
            .chain(utilities.iter_mut().map(|it| &mut it.literal))
            .chain(reached.iter_mut().map(|it| &mut it.literal));
        let (logic, sources) = formula.finish(literals, detail == Detail::Simplified);
        let program = index.program.clone();
        let mut grounding = Grounding {
            logic,
            queries,
            observations,
            utilities,
            utility_faults: faults.members(spoilt).to_vec(),
            faults: faults.all,
            warnings,
            program,
            terms,
            sources,
            reached,
            reads_weights,
            originals: Vec::new(),
        };
        grounding.charge(&self.utilities.prices);
        grounding.intervene();
        grounding.mark_undecided();
        grounding
    }
}

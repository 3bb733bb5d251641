//! Runs the queries that have no finite grounding in part: to some depth, or in one world.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fault::Limit;
use super::grounding::{GroundQuery, Grounding, Sources};
use super::index::{Direction, Index, PredicateId, RootRole};
use super::machine::{Machine, UNKNOWN};
use super::request::{Detail, Goals, GroundRequest, Host};
use super::roots::{self, Found, RootTask};
use super::terms::{TermId, TermView, Terms};
use crate::budget::Budget;
use crate::logic::{Atom, Logic};

/// What it costs to set a machine up for one world, in steps.
const STEPS_PER_MACHINE: usize = 64;

/// Some queries of a grounding with all its observations, ready to be run again and again.
pub struct Unfolding {
    index: Arc<Index>,
    /// What every run starts from.
    terms: Terms,
    /// In the order to run them, with no bodies, and each with the number of its query.
    tasks: Vec<(RootTask, Option<usize>)>,
    directions: FxHashMap<PredicateId, Direction>,
    /// Those of the grounding, and then the instances that runs have found.
    names: Terms,
    /// For each query, the goals that it asks.
    goals: Vec<Vec<TermId>>,
    seeds: fastrand::Rng,
}

/// A grounding that ends at a horizon.
pub struct Truncated {
    pub grounding: Grounding,
    /// Stands for all that lies beyond. It is neither true nor false.
    pub unknown: Atom,
}

/// What one world says of one query.
#[derive(Clone)]
pub enum WorldReport {
    /// It was not asked, or the world breaks an observation that it is given.
    Nothing,
    /// The run ended at a limit.
    Unfinished(Limit),
    /// The run met the faults of this grounding.
    Faulty(Arc<Grounding>),
    Instances {
        /// Those that hold, each with any value that it was given.
        holding: Vec<(TermId, Option<TermId>)>,
        /// Whether a statement that is left out could have changed them.
        is_doubtful: bool,
    },
}

impl Unfolding {
    /// `seed` fixes the worlds. `queries` are those of the `grounding` for `goals`. One whose body has no finite grounding
    /// asks no goal, and nor does any if that is so of an observation.
    pub fn new(
        index: &Arc<Index>,
        (goals, grounding): (Goals, &Grounding),
        (queries, seed): (&[&GroundQuery], u64),
        host: &dyn Host,
        budget: &Budget,
    ) -> Self {
        let request = GroundRequest { goals, observations: true, detail: Detail::Simplified };
        let mut terms = index.terms.clone();
        let mut written = roots::tasks(index, &request, &mut terms);
        if queries.iter().all(|it| it.given == grounding.observations.len()) {
            written.sort_by_key(|it| it.role != RootRole::Observation);
        }
        let directions = roots::directions(index, &written, &terms);
        let (names, goals) = (grounding.terms.clone(), vec![Vec::new(); queries.len()]);
        let (index, seeds) = (index.clone(), fastrand::Rng::with_seed(seed));
        let mut this = Self { index, terms, tasks: Vec::new(), directions, names, goals, seeds };
        let mut numbers = FxHashMap::<_, Vec<_>>::default();
        for (number, query) in queries.iter().enumerate().rev() {
            numbers.entry((query.goal, query.term)).or_default().push(number);
        }
        for task in written {
            let key = (task.site, this.terms.arguments(task.parts)[0]);
            let query = numbers.get_mut(&key).and_then(Vec::pop);
            if query.is_none() && task.role != RootRole::Observation {
                continue;
            }
            match this.spell_out(task, host, budget) {
                Some(tasks) => this.tasks.extend(tasks.into_iter().map(|it| (it, query))),
                None if query.is_none() => break,
                None => {}
            }
        }
        for &(task, query) in &this.tasks {
            if let Some(query) = query {
                let goal = this.terms.arguments(task.parts)[0];
                this.goals[query].push(this.names.adopt(&this.terms, goal));
            }
        }
        this
    }

    /// What a body asks, and what an observation or a negation with variables ranges over, is the
    /// same in every world. So it is found once, by grounding in full.
    fn spell_out(
        &mut self,
        task: RootTask,
        host: &dyn Host,
        budget: &Budget,
    ) -> Option<Vec<RootTask>> {
        let mut machine = self.machine(Terms::clone(&self.terms), host, budget);
        let mut tasks = Vec::new();
        let all_parts = match task.body {
            Some(body) => {
                machine.solutions(body, task.parts).ok()?.iter().map(|it| it.term).collect()
            }
            None => vec![task.parts],
        };
        for parts in all_parts {
            let (task, terms) = (RootTask { parts, body: None, ..task }, machine.terms());
            let (name, _) = terms.parts(terms.arguments(parts)[0]);
            let is_observed = task.role == RootRole::Observation;
            let is_denied = terms.arguments(parts).get(1) == Some(&TermId::FALSE);
            // That no instance holds can be seen in each world.
            let ranges =
                if is_observed { is_denied == (name == TermId::NOT) } else { name == TermId::NOT };
            if parts.is_ground() || !ranges {
                tasks.push(task);
                continue;
            }
            for (instance, holds) in task.run(&mut machine).ok()?.instances {
                let parts = [instance.term, if holds { TermId::TRUE } else { TermId::FALSE }];
                let parts = &parts[..1 + usize::from(is_observed)];
                tasks.push(RootTask {
                    parts: machine.terms().compound(TermId::TUPLE, parts),
                    ..task
                });
            }
        }
        let (is_sound, (terms, _)) = (!machine.reached_faults().is_fatal(), machine.into_terms());
        tasks.iter_mut().for_each(|task| task.parts = self.terms.adopt(&terms, task.parts));
        is_sound.then_some(tasks)
    }

    pub fn query_count(&self) -> usize {
        self.goals.len()
    }

    /// The goals of a query, which are several if it has a body.
    pub fn goals(&self, query: usize) -> &[TermId] {
        &self.goals[query]
    }

    /// Grounds a query and the observations as far as a horizon. The result has a query for each
    /// goal. Where a goal may have instances beyond the horizon, it stands for them itself.
    pub fn to_depth(
        &self,
        query: usize,
        depth: u32,
        host: &dyn Host,
        budget: &Budget,
    ) -> Result<Truncated, Limit> {
        let mut machine = self.machine(self.terms.clone(), host, budget).with_horizon(depth);
        let mut results = Vec::new();
        for (task, _) in self.tasks.iter().filter(|it| it.1.is_none_or(|own| own == query)) {
            machine.begin(task.site, budget.clone());
            results.push((*task, task.run(&mut machine)?));
        }
        let name = Some(machine.terms().atom(UNKNOWN));
        let grounding = self.assemble(results, machine);
        let unknown = grounding.logic.atoms().find(|it| grounding.atom_term(*it) == name);
        Ok(Truncated { unknown: unknown.expect("a horizon has its atom"), grounding })
    }

    /// Runs the observations and the wanted queries in a new world, each within `steps`.
    pub fn in_next_world(
        &mut self,
        is_wanted: &[bool],
        steps: u64,
        host: &dyn Host,
        budget: &Budget,
    ) -> Vec<WorldReport> {
        let Self { index, terms, tasks, directions, names, seeds, .. } = self;
        let seed = seeds.u64(..);
        let start = |terms, is_changed| {
            _ = budget.spend(STEPS_PER_MACHINE);
            Machine::new(index, terms, host, Detail::Simplified, directions, budget.clone())
                .in_world(seed, is_changed)
        };
        let end = |machine: Machine| {
            let (terms, steps) = machine.into_terms();
            _ = budget.spend(steps);
            terms
        };
        let mut seen = vec![WorldReport::Nothing; is_wanted.len()];
        let (mut machine, mut was_changed) = (start(terms.clone(), false), false);
        // What the observations so far leave of every later query.
        let mut given = WorldReport::Instances { holding: Vec::new(), is_doubtful: false };
        for &(task, query) in tasks.iter().filter(|it| it.1.is_none_or(|it| is_wanted[it])) {
            let so_far = query.map_or(&mut given, |query| &mut seen[query]);
            let mut so_far = std::mem::replace(so_far, WorldReport::Nothing);
            if query.is_some() && matches!(so_far, WorldReport::Nothing) {
                so_far = given.clone();
            }
            if let WorldReport::Instances { holding, is_doubtful } = &mut so_far {
                let is_changed = query.is_some() && index.program.has_interventions();
                if std::mem::replace(&mut was_changed, is_changed) != is_changed {
                    machine = start(end(machine), is_changed);
                }
                machine.begin(task.site, budget.turn(steps));
                match task.run(&mut machine) {
                    Err(limit) => {
                        (so_far, machine) =
                            (WorldReport::Unfinished(limit), start(end(machine), is_changed));
                    }
                    Ok(found) if found.faults.is_fatal() => {
                        let next = start(machine.terms().clone(), is_changed);
                        let products = std::mem::replace(&mut machine, next).finish();
                        let results = std::iter::empty();
                        so_far = WorldReport::Faulty(
                            roots::assemble(index, Detail::Simplified, results, products).into(),
                        );
                    }
                    Ok(Found { instances, faults }) => {
                        *is_doubtful |= !faults.is_empty();
                        let count = instances.len();
                        let mut held: Vec<_> = instances.into_iter().map(|it| it.0).collect();
                        held.retain(|it| machine.holds(it.literal));
                        if query.is_some() {
                            for instance in held {
                                let value = machine.value_of(instance.term);
                                let mut name = |term| names.adopt(machine.terms(), term);
                                holding.push((name(instance.term), value.map(name)));
                            }
                        } else if held.len() < count {
                            so_far = WorldReport::Nothing;
                        }
                    }
                }
            }
            *query.map_or(&mut given, |query| &mut seen[query]) = so_far;
        }
        end(machine);
        seen
    }

    /// The term that stands for one of another grounding among the names.
    pub fn name(&mut self, grounding: &Grounding, term: TermId) -> TermId {
        self.names.adopt(&grounding.terms, term)
    }

    /// What the names take.
    pub fn bytes(&self) -> usize {
        self.names.bytes()
    }

    /// Puts items in the order in which their names are printed.
    pub fn sort<T: Clone>(&self, items: &mut [T], name: impl Fn(&T) -> TermId) {
        self.names.sort(items, name);
    }

    /// A grounding that has no logic, and only serves to print `queries`, whose terms are names.
    pub fn listing(&self, queries: Vec<GroundQuery>) -> Grounding {
        Grounding {
            logic: Logic::default(),
            queries,
            observations: Vec::new(),
            utilities: Vec::new(),
            utility_faults: Vec::new(),
            faults: Vec::new(),
            warnings: Vec::new(),
            program: self.index.program.clone(),
            terms: self.names.clone(),
            sources: Sources::default(),
            reached: Vec::new(),
            reads_weights: false,
            originals: Vec::new(),
        }
    }

    fn machine<'a>(&'a self, terms: Terms, host: &'a dyn Host, budget: &Budget<'a>) -> Machine<'a> {
        Machine::new(&self.index, terms, host, Detail::Simplified, &self.directions, budget.clone())
    }

    fn assemble(&self, results: Vec<(RootTask, Found)>, machine: Machine) -> Grounding {
        roots::assemble(&self.index, Detail::Simplified, results.into_iter(), machine.finish())
    }
}

impl Grounding {
    /// Whether a distribution may give this atom a value.
    pub fn has_value(&self, index: &Index, atom: TermId) -> bool {
        index.has_value(&self.terms, atom)
    }
}

impl Terms {
    /// The term here that reads like one of `other`.
    fn adopt(&mut self, other: &Self, term: TermId) -> TermId {
        let (mut pending, mut finished) = (vec![(term, false)], Vec::new());
        while let Some((term, has_parts_finished)) = pending.pop() {
            let adopted = match other.view(term) {
                TermView::Compound(_, arguments) if has_parts_finished => {
                    let parts = finished.split_off(finished.len() - arguments.len() - 1);
                    self.compound(parts[0], &parts[1..])
                }
                TermView::Compound(name, arguments) => {
                    pending.push((term, true));
                    pending.extend(arguments.iter().rev().chain([&name]).map(|&it| (it, false)));
                    continue;
                }
                TermView::Atom(text) => self.atom(text),
                TermView::String(text) => self.string(text),
                view => super::arithmetic::Number::of(view).map_or(term, |it| it.intern(self)),
            };
            finished.push(adopted);
        }
        finished[0]
    }
}

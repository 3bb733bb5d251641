//! Worlds drawn under the evidence: exactly from its compiled form, or else forward with rejection.

use problens_engine::budget::Budget;
use problens_engine::ground::{Fault, FaultKind, Goals, GroundQuery, Grounding};
use problens_engine::ground::{TermId, Unfolding, WorldReport};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::setup::{Needs, Solved, solve};
use crate::diagnostic::{Code, Diagnostic};
use crate::inference::{self, Doubt, Grounder};
use crate::settings::Limits;
use crate::source::{self, Db, FileId, Span};

/// A grounding that takes more steps may have no end, so forward sampling is tried before it goes on.
const BRIEF_GROUNDING: u64 = 1 << 21;
/// That is kept to if this many worlds meet the evidence within these steps.
const TRIAL_WORLDS: usize = 32;
const TRIAL_STEPS: u64 = 1 << 18;

/// Independent samples, each with an entry for every atom that was asked for.
pub struct Samples {
    /// As the dialect writes them.
    pub atoms: Vec<String>,
    rows: Box<dyn Iterator<Item = Vec<Sampled>> + Send>,
}

/// What a sample says of one atom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Sampled {
    /// Whether it holds.
    Truth(bool),
    /// It holds, and its distribution gave it this number.
    Number(serde_json::Number),
    /// It holds, with this other value.
    Term(String),
}

impl Iterator for Samples {
    type Item = Vec<Sampled>;

    fn next(&mut self) -> Option<Vec<Sampled>> {
        self.rows.next()
    }
}

pub(crate) fn sample(
    db: &dyn Db,
    root: FileId,
    goals: Goals,
    draws: (usize, u64),
    limits: Limits,
) -> Solved<Samples> {
    let within = |steps| {
        sample_within(db, root, Needs { grounding_steps: steps, ..Needs::of(goals) }, draws, limits)
    };
    match within(BRIEF_GROUNDING) {
        (solved, was_cut_short) if solved.result.is_ok() || !was_cut_short => solved,
        _ => within(u64::MAX).0,
    }
}

/// Also tells whether a brief grounding was cut short.
fn sample_within(
    db: &dyn Db,
    root: FileId,
    needs: Needs,
    (count, seed): (usize, u64),
    limits: Limits,
) -> (Solved<Samples>, bool) {
    let (goals, is_brief) = (needs.goals, needs.grounding_steps == BRIEF_GROUNDING);
    let (mut forward, mut was_cut_short) = (None, false);
    let mut solved = solve(db, root, limits, needs, |setup| {
        let (grounding, index) = (setup.grounding(), inference::index(db, db.input(root)));
        let asked = setup.asked();
        let needs_running = match &asked {
            Ok(asked) => asked.iter().any(|it| grounding.has_value(index, it.0.term)),
            Err(Doubt::TooCostly | Doubt::Continuous) => !grounding.queries.is_empty(),
            Err(_) => false,
        };
        let run =
            ForwardRun { grounder: Grounder::new(db, root, limits), grounding, goals, limits };
        was_cut_short = is_brief
            && grounding.faults.iter().any(|it| matches!(it.kind, FaultKind::Limit { .. }));
        if was_cut_short && !(needs_running && run.is_quick()) {
            return Err(Doubt::TooCostly);
        }
        if needs_running {
            let drawn = run.draw(count, seed);
            let (result, diagnostics) = match drawn {
                Ok(samples) => (Ok(samples), Vec::new()),
                Err((doubt, diagnostics)) => (Err(doubt), diagnostics),
            };
            forward = Some(diagnostics);
            return result;
        }
        let (atoms, literals) =
            asked?.iter().map(|it| (setup.name(it.0.term), it.0.literal)).unzip();
        let sampler = setup.inference.solver.sampler(literals, seed, setup.budget);
        let rows = sampler.ok_or(Doubt::TooCostly)?.take(count);
        Ok(Samples {
            atoms,
            rows: Box::new(rows.map(|it| it.into_iter().map(Sampled::Truth).collect())),
        })
    });
    if let Some(diagnostics) = forward.filter(|it| solved.result.is_ok() || !it.is_empty()) {
        // Running forward needs no grounding, so it does not matter that there is none.
        solved.diagnostics.retain(|it| it.code != Code::LimitExceeded);
        solved.diagnostics.extend(diagnostics);
    }
    (solved, was_cut_short)
}

/// Samples a program by running it. The timeout is for each sample.
struct ForwardRun<'a> {
    grounder: Grounder<'a>,
    grounding: &'a Grounding,
    goals: Goals<'a>,
    limits: Limits,
}

/// The atoms that hold in one world, each with its query and any value.
type Holding = Vec<(usize, TermId, Option<TermId>)>;
type Refusal = (Doubt, Vec<Diagnostic>);

impl ForwardRun<'_> {
    /// The trial has a seed of its own, so that what is sampled has no say in the method.
    fn is_quick(&self) -> bool {
        inference::budget(self.grounder.db, self.limits, |budget| {
            let Ok(mut unfolding) = self.unfolding(u64::MAX, &budget.turn(BRIEF_GROUNDING)) else {
                return false;
            };
            let trial = budget.turn(TRIAL_STEPS);
            (0..TRIAL_WORLDS)
                .all(|_| self.accepted(&mut unfolding, &trial).is_ok() && trial.check().is_ok())
        })
    }

    fn unfolding(&self, seed: u64, budget: &Budget) -> Result<Unfolding, Refusal> {
        let (Grounder { db, root, .. }, grounding) = (self.grounder, self.grounding);
        let given = grounding.observations.len();
        let queries = grounding.queries.iter().map(|it| GroundQuery { given, ..it.clone() });
        let queries: Vec<_> = queries.collect();
        if queries.iter().flat_map(|it| &it.faults).any(|it| grounding.faults[*it].is_broken()) {
            return Err((Doubt::LeftOut, Vec::new()));
        }
        let (index, asked) = (inference::index(db, db.input(root)), Vec::from_iter(&queries));
        let host = self.grounder.host();
        let unfolding =
            Unfolding::new(index, (self.goals, grounding), (&asked, seed), &host, budget);
        if (0..queries.len()).any(|it| unfolding.goals(it).is_empty()) {
            return Err((Doubt::TooCostly, Vec::new()));
        }
        Ok(unfolding)
    }

    /// All are drawn before any is given, since a query with variables has a column for each
    /// instance that any of them finds.
    fn draw(&self, count: usize, seed: u64) -> Result<Samples, Refusal> {
        let db = self.grounder.db;
        let mut unfolding = inference::budget(db, self.limits, |it| self.unfolding(seed, it))?;
        let (mut worlds, mut bytes) = (Vec::new(), 0);
        for _ in 0..count {
            let world = inference::budget(db, self.limits, |it| self.accepted(&mut unfolding, it))?;
            bytes += size_of_val(&world) + size_of_val(&world[..]);
            if bytes + unfolding.bytes() > self.limits.bytes {
                let message =
                    format!("the memory holds only {} samples; ask for fewer", worlds.len());
                return Err(self.refusal(None, message));
            }
            worlds.push(world);
        }
        Ok(self.table(&unfolding, worlds))
    }

    /// The next world that meets the evidence.
    fn accepted(&self, unfolding: &mut Unfolding, budget: &Budget) -> Result<Holding, Refusal> {
        let (Grounder { db, root, .. }, queries) = (self.grounder, &self.grounding.queries);
        let (is_wanted, host) = (vec![true; queries.len()], self.grounder.host());
        for rejected in 0u64.. {
            let seen = unfolding.in_next_world(&is_wanted, u64::MAX, &host, budget);
            if rejected > 0 && budget.spend(0).is_err() {
                let message = format!(
                    "none of {rejected} sampled worlds met the evidence, which is impossible or too unlikely for a program that has to be sampled by rejection"
                );
                let last = self.grounding.observations.last();
                return Err(self.refusal(last.map(|it| source::span(db, root, it.goal)), message));
            }
            if matches!(seen[0], WorldReport::Nothing) {
                continue;
            }
            let mut world = Holding::new();
            for (query, seen) in seen.into_iter().enumerate() {
                let asked = || inference::query_span(db, root, self.grounding, &queries[query]);
                match seen {
                    WorldReport::Instances { is_doubtful: true, .. } => {
                        return Err((Doubt::LeftOut, Vec::new()));
                    }
                    WorldReport::Instances { holding, .. } => {
                        world.extend(holding.into_iter().map(|(atom, value)| (query, atom, value)));
                    }
                    WorldReport::Faulty(faulty) => {
                        let told = |it| inference::fault_diagnostic(db, root, &faulty, it, &asked);
                        return Err((
                            Doubt::Failed,
                            faulty.faults.iter().filter_map(told).collect(),
                        ));
                    }
                    WorldReport::Unfinished(limit) => {
                        let kind = FaultKind::Limit { limit, root: queries[query].goal };
                        let fault = Fault { kind, site: None, calls: Vec::new() };
                        let mut told =
                            inference::fault_diagnostic(db, root, self.grounding, &fault, &asked);
                        told.iter_mut()
                            .for_each(|it| it.message.insert_str(0, "in one sampled world, "));
                        return Err((Doubt::TooCostly, Vec::from_iter(told)));
                    }
                    WorldReport::Nothing => {}
                }
            }
            return Ok(world);
        }
        unreachable!("the time ends first")
    }

    fn table(&self, unfolding: &Unfolding, worlds: Vec<Holding>) -> Samples {
        let count = self.grounding.queries.len();
        let ground = |query| unfolding.goals(query).iter().copied().filter(|it| it.is_ground());
        let mut found: Vec<FxHashSet<_>> = (0..count).map(|it| ground(it).collect()).collect();
        worlds.iter().flatten().for_each(|(query, atom, _)| _ = found[*query].insert(*atom));
        let names = unfolding.listing(Vec::new());
        let notation = inference::notation(self.grounder.db, self.grounder.root);
        let (mut atoms, mut columns) = (Vec::new(), FxHashMap::default());
        for mut instances in found.into_iter().map(Vec::from_iter) {
            unfolding.sort(&mut instances, |it| *it);
            for atom in instances {
                columns.entry(atom).or_insert_with(|| {
                    atoms.push(names.display(atom, notation).to_string());
                    atoms.len() - 1
                });
            }
        }
        let row = move |world: Holding| {
            let mut row = vec![Sampled::Truth(false); columns.len()];
            for (_, atom, value) in world {
                row[columns[&atom]] = match value.map(|it| names.display(it, notation).to_string())
                {
                    Some(text) => text.parse().map_or(Sampled::Term(text), Sampled::Number),
                    None => Sampled::Truth(true),
                };
            }
            row
        };
        Samples { atoms, rows: Box::new(worlds.into_iter().map(row)) }
    }

    fn refusal(&self, span: Option<Span>, message: String) -> Refusal {
        let span = span.unwrap_or(Span::start_of(self.grounder.root));
        (Doubt::TooCostly, vec![Diagnostic::new(Code::LimitExceeded, span, message)])
    }
}

//! What every task begins with, and what it gives back.

use std::sync::Arc;

use problens_engine::budget::Budget;
use problens_engine::ground::{Detail, Goals, GroundRequest, Grounding, Instance, TermId};
use problens_engine::logic::Outcome;
use problens_engine::program::Site;
use problens_engine::solver::Plan;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::explain::{Fact, Namer};
use crate::inference::{self, Doubt, Grounder, Inference};
use crate::settings::Limits;
use crate::source::{self, Db, FileId};

/// The end of a task.
pub struct Solved<T> {
    /// Or why there is none. [`Doubt::TooCostly`] stands for any limit.
    pub result: Result<T, Doubt>,
    /// All the program's mistakes, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// What the program printed.
    pub printed: String,
}

/// The truth of an atom, or whether a head of a clause is taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Assigned {
    /// As the dialect writes it.
    pub atom: String,
    /// The line of its head or its query, from 1, if that is in a file.
    pub line: Option<u32>,
    /// Whether it is true, or taken.
    pub holds: bool,
    /// The values of the clause's other variables, which tell its instances apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bindings: Option<String>,
}

/// A program that is grounded, and whose evidence is checked.
pub(super) struct Setup<'a> {
    grounder: Grounder<'a>,
    pub(super) inference: &'a Inference,
    pub(super) budget: &'a Budget<'a>,
}

/// What a task needs before it starts.
pub(super) struct Needs<'a> {
    pub(super) goals: Goals<'a>,
    pub(super) detail: Detail,
    /// Whether to compile the queries as well as the evidence.
    pub(super) marginals: bool,
    /// The most that grounding may take.
    pub(super) grounding_steps: u64,
}

impl<'a> Needs<'a> {
    /// The whole grounding, simplified, with only its evidence compiled.
    pub(super) fn of(goals: Goals<'a>) -> Self {
        Self { goals, detail: Detail::Simplified, marginals: false, grounding_steps: u64::MAX }
    }
}

pub(super) fn solve<T>(
    db: &dyn Db,
    root: FileId,
    limits: Limits,
    Needs { goals, detail, marginals, grounding_steps }: Needs,
    task: impl FnOnce(&Setup) -> Result<T, Doubt>,
) -> Solved<T> {
    let grounder = Grounder::prepared(db, root, limits);
    inference::budget(db, limits, |budget| {
        let request = GroundRequest { goals, observations: true, detail };
        let grounded =
            grounder.ground(&request, &budget.at_most(limits.time / 4 * 3).turn(grounding_steps));
        let (grounding, compiler) = (grounded.grounding.clone(), grounder.compiler.clone());
        let (plan, share) = match (marginals, grounding.observations.len()) {
            (true, _) => (Plan::of_queries(grounding, compiler), 2),
            (false, observations) => (Plan::new(grounding, Vec::new(), observations, compiler), 1),
        };
        let solver = grounder.weigh(Arc::new(plan));
        let inference =
            &inference::conclude(grounder, &grounded, &solver, limits, &budget.share(share));
        let result = grounder.stage("search", || task(&Setup { grounder, inference, budget }));
        let (diagnostics, printed) = (inference.diagnostics.clone(), inference.printed.clone());
        Solved { result, diagnostics, printed }
    })
}

impl Setup<'_> {
    pub(super) fn grounding(&self) -> &Grounding {
        self.inference.grounding()
    }

    /// Each atom that is asked for, once and with its line, unless some fault bears on the task.
    pub(super) fn asked(&self) -> Result<Vec<(Instance, Option<u32>)>, Doubt> {
        let Grounding { queries, observations, .. } = self.grounding();
        let faults =
            queries.iter().map(|it| &it.faults).chain(observations.iter().map(|it| &it.faults));
        let doubt = faults.filter_map(|it| self.inference.doubt_given_all(it)).max();
        doubt.map_or(Ok(()), Err)?;
        let (mut seen, mut asked) = (FxHashSet::default(), Vec::new());
        // A ground query's literal is the atom's own, which that of an open one need not be.
        let own = queries.iter().filter(|it| it.is_ground).flat_map(|it| &it.instances);
        let own: FxHashSet<_> = own.map(|it| it.term).collect();
        for query in queries {
            let line =
                query.goal.map(|goal| source::line(self.grounder.db, self.grounder.root, goal));
            let instances =
                query.instances.iter().filter(|it| query.is_ground || !own.contains(&it.term));
            asked.extend(instances.filter(|it| seen.insert(it.term)).map(|it| (*it, line)));
        }
        Ok(asked)
    }

    pub(super) fn name(&self, term: TermId) -> String {
        self.grounding()
            .display(term, inference::notation(self.grounder.db, self.grounder.root))
            .to_string()
    }

    /// Heads with whether each is taken, in the order of the text. Of the `derived` ones, those with
    /// a weight are taken too: it is 1, so they have no outcome.
    pub(super) fn heads(
        &self,
        heads: impl Iterator<Item = (Outcome, bool)>,
        derived: &[(Site, TermId)],
    ) -> Vec<Assigned> {
        let Grounder { db, root, .. } = self.grounder;
        let namer = Namer::new(self.grounder, &self.inference.solver, 0, &|_| None);
        let assigned = |(outcome, holds)| {
            let Fact { atom, bindings, place, .. } = namer.fact(outcome, holds);
            let line = place.map(|it| it.line);
            (self.grounding().origin(outcome).head, Assigned { atom, line, holds, bindings })
        };
        let weighted = derived.iter().filter(|it| source::has_weight(db, root, it.0));
        let certain = |&(head, atom): &(Site, TermId)| {
            let line = Some(source::line(db, root, head));
            (head, Assigned { atom: self.name(atom), line, holds: true, bindings: None })
        };
        let mut heads = Vec::from_iter(heads);
        self.grounding().sort_heads(&mut heads, |it| it.0);
        let mut all: Vec<_> =
            heads.into_iter().map(assigned).chain(weighted.map(certain)).collect();
        all.sort_by_key(|it| it.0);
        all.into_iter().map(|it| it.1).collect()
    }
}

//! Runs the grounder on a root's program.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use problens_engine::budget::Budget;
use problens_engine::ground::{self, Detail, Goals, Grounding, Host, Index, Notation, Request};
use problens_engine::program::{Site, Term, Weights};
use rustc_hash::FxHashMap;

use crate::reasons::Obstacle;
use crate::settings::Limits;
use crate::source::{self, Db, Dialect, File};

/// What a program prints past this many bytes is dropped.
const MOST_PRINTED: usize = 1 << 20;

/// Something to ask about, other than the program's own queries.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    At(Site),
    /// A term from [`source::lower_goal`].
    Given(Term<'a>),
}

/// Calls `work` with a budget that an edit, or the database's token, cancels.
pub fn budget<T>(db: &dyn Db, limits: Limits, work: impl FnOnce(&Budget) -> T) -> T {
    let clock = || {
        db.unwind_if_revision_cancelled();
        crate::clock::now()
    };
    work(&Budget::new(limits.time, limits.bytes, &clock))
}

/// Grounds one goal, and the program's observations too if `observations`.
pub fn ask(
    db: &dyn Db,
    root: File,
    goal: Goal,
    detail: Detail,
    observations: bool,
    budget: &Budget,
) -> Arc<Grounding> {
    let term = match goal {
        Goal::At(site) => source::program(db, root).term(site),
        Goal::Given(term) => term,
    };
    Grounded::new(db, root, &Request { goals: Goals::These(&[term]), observations, detail }, budget)
        .grounding
}

/// Grounds the program's own queries and observations, for when no analysis is at hand.
pub fn ask_queries(db: &dyn Db, root: File, budget: &Budget) -> Arc<Grounding> {
    Grounded::new(db, root, &OWN_QUERIES, budget).grounding
}

pub(super) const OWN_QUERIES: Request =
    Request { goals: Goals::Queries, observations: true, detail: Detail::Simplified };

/// How a root's atoms are printed.
pub fn notation(db: &dyn Db, root: File) -> Notation {
    match root.dialect(db) {
        Dialect::Probalog => Notation::Datalog,
        Dialect::Problog => Notation::Prolog,
    }
}

/// A grounding with what the program printed on the way.
pub(super) struct Grounded {
    pub(super) grounding: Arc<Grounding>,
    pub(super) printed: String,
    /// Where the proofs of each query that never holds stop, once that has been looked for.
    pub(super) obstacles: Mutex<FxHashMap<Site, Vec<Obstacle>>>,
}

impl Grounded {
    pub(super) fn new(db: &dyn Db, root: File, request: &Request, budget: &Budget) -> Self {
        let host = RootHost { db, root, printed: RefCell::default() };
        let grounding = Arc::new(ground::ground(index(db, db.input(root)), request, &host, budget));
        Self { grounding, printed: host.printed.into_inner(), obstacles: Mutex::default() }
    }
}

#[salsa::tracked(no_eq)]
pub(super) fn index(db: &dyn Db, input: source::FileInput) -> Arc<Index> {
    let root = input.id(db);
    Arc::new(Index::new(source::program(db, root), &|| db.unwind_if_revision_cancelled()))
}

struct RootHost<'a> {
    db: &'a dyn Db,
    root: File,
    printed: RefCell<String>,
}

impl Host for RootHost<'_> {
    /// Reading them here is what makes the grounding of a `subquery` depend on them.
    fn weights(&self) -> Weights {
        source::weights(self.db, self.root).clone()
    }

    fn print(&self, text: &str) {
        let mut printed = self.printed.borrow_mut();
        if printed.len() < MOST_PRINTED {
            printed.push_str(text);
            if printed.len() >= MOST_PRINTED {
                printed.push_str("\n[the rest of the output is left out]\n");
            }
        }
    }
}

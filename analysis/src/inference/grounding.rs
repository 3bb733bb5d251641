//! Runs the grounder on a root's program.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use problens_engine::budget::Budget;
use problens_engine::compile::Method;
use problens_engine::ground::{
    self, Detail, Goals, GroundRequest, Grounding, Host, Index, Notation,
};
use problens_engine::ground::{SetWeight, Tuning, Unfitted};
use problens_engine::program::{Program, Site, Term, Weights};
use problens_engine::solver::{Compiler, Plan, Solver};
use rustc_hash::FxHashMap;

use crate::clock;
use crate::learn::{LearnOptions, Learning, Model};
use crate::reasons::Obstacle;
use crate::settings::Limits;
use crate::source::{self, Db, Dialect, FileId, FileInput};

/// What a program prints past this many bytes is dropped.
const MOST_PRINTED: usize = 1 << 20;

/// Learning is first given this long, so that all who need a quick fit share it.
const QUICK_FIT: Duration = Duration::from_millis(125);

pub(crate) const OWN_QUERIES: GroundRequest =
    GroundRequest { goals: Goals::Queries, observations: true, detail: Detail::Simplified };

/// Calls `work` with a budget that an edit, or the database's token, cancels.
pub(crate) fn budget<T>(db: &dyn Db, limits: Limits, work: impl FnOnce(&Budget) -> T) -> T {
    let clock = || {
        db.unwind_if_revision_cancelled();
        clock::now()
    };
    work(&Budget::new(limits.time, limits.bytes, &clock))
}

/// How a root's atoms are printed.
pub(crate) fn notation(db: &dyn Db, root: FileId) -> Notation {
    match root.dialect(db) {
        Dialect::Probalog => Notation::Datalog,
        Dialect::Problog => Notation::Prolog,
    }
}

/// The way into the engine for one root.
#[derive(Clone, Copy)]
pub(crate) struct Grounder<'a> {
    pub(crate) db: &'a dyn Db,
    pub(crate) root: FileId,
    pub(crate) compiler: &'a Arc<Compiler>,
    limits: Limits,
}

/// A grounding with what the program printed on the way.
pub(crate) struct Grounded {
    pub(crate) grounding: Arc<Grounding>,
    pub(super) printed: String,
    /// Whether a computed weight was 0 or 1.
    pub(crate) has_constant_coins: bool,
    /// Where its tunable weights come from.
    pub(super) learning: Option<Arc<Learning>>,
    /// Where the proofs of each query that never holds stop, once that has been looked for.
    pub(super) obstacles: Mutex<FxHashMap<Site, Vec<Obstacle>>>,
}

impl<'a> Grounder<'a> {
    pub(crate) fn new(db: &'a dyn Db, root: FileId, limits: Limits) -> Self {
        Self { db, root, compiler: compiler(db, root, limits.method), limits }
    }

    pub(crate) fn model(&self) -> Model<'a> {
        let Self { db, root, compiler, .. } = *self;
        Model { db, root, index: index(db, db.input(root)), compiler }
    }

    /// The fit to the examples that the program names, which may take half of the time.
    fn learning(&self) -> Option<&'a Arc<Learning>> {
        source::example_files(self.db, self.root).first()?;
        let within = |time| learning(self.db, self.root, Limits { time, ..self.limits });
        let quick = within(QUICK_FIT.min(self.limits.time / 2));
        Some(if quick.stop.is_none() { quick } else { within(self.limits.time / 2) })
    }

    /// Runs `work` as a stage of the statistics.
    pub(crate) fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (clock::now(), work());
        self.compiler.stats.add(name, clock::now() - start, []);
        result
    }

    /// A host for runs whose printing is dropped.
    pub(crate) fn host(&self) -> impl Host + use<'a> {
        self.root_host(false)
    }

    fn root_host(&self, keeps_constant_coins: bool) -> RootHost<'a> {
        let (db, root, learning) = (self.db, self.root, self.learning().map(|it| &**it));
        let (printed, has_constant_coins) = Default::default();
        RootHost { db, root, learning, printed, keeps_constant_coins, has_constant_coins }
    }

    pub(crate) fn ground(&self, request: &GroundRequest, budget: &Budget) -> Grounded {
        self.ground_in(index(self.db, self.db.input(self.root)), false, request, budget)
    }

    /// Grounds the root's program, or a variant of it, with a coin for each computed 0 or 1 too.
    pub(crate) fn ground_with_constant_coins(
        &self,
        variant: Option<&Program>,
        request: &GroundRequest,
        budget: &Budget,
    ) -> Arc<Grounding> {
        let own = || index(self.db, self.db.input(self.root)).clone();
        let index = variant.map_or_else(own, |it| Arc::new(Index::new(it, &budget.checkpoint())));
        self.ground_in(&index, true, request, budget).grounding
    }

    fn ground_in(
        &self,
        index: &Arc<Index>,
        keeps_constant_coins: bool,
        request: &GroundRequest,
        budget: &Budget,
    ) -> Grounded {
        let (compiler, learning) = (self.compiler, self.learning().cloned());
        let host = self.root_host(keeps_constant_coins);
        let start = clock::now();
        let grounding = Arc::new(ground::ground(index, request, &host, budget));
        let logic = &grounding.logic;
        let counts = [
            ("runs", 1),
            ("atoms", logic.atom_count()),
            ("rules", logic.rule_count()),
            ("choices", logic.choice_count()),
        ];
        compiler.stats.add("ground", clock::now() - start, counts);
        let (printed, has_constant_coins) =
            (host.printed.into_inner(), host.has_constant_coins.get());
        Grounded { grounding, printed, has_constant_coins, learning, obstacles: Mutex::default() }
    }

    /// Grounds one goal with no observations.
    pub(crate) fn ground_alone(
        &self,
        goal: Term,
        detail: Detail,
        budget: &Budget,
    ) -> Arc<Grounding> {
        let request = GroundRequest { goals: Goals::These(&[goal]), observations: false, detail };
        self.ground(&request, budget).grounding
    }

    /// A solver that has no questions yet, under the written probabilities.
    pub(crate) fn solver(&self, grounding: Arc<Grounding>) -> Solver {
        self.weigh(Arc::new(Plan::new(grounding, Vec::new(), 0, self.compiler.clone())))
    }

    pub(crate) fn weigh(&self, plan: Arc<Plan>) -> Solver {
        let weights = plan.grounding().weights(source::weights(self.db, self.root));
        Solver::new(plan, Arc::new(weights))
    }
}

#[salsa::tracked(no_eq)]
pub(crate) fn index(db: &dyn Db, input: FileInput) -> Arc<Index> {
    Arc::new(Index::new(source::program(db, input.id(db)), &|| db.unwind_if_revision_cancelled()))
}

#[salsa::tracked(no_eq)]
fn learning(db: &dyn Db, root: FileId, limits: Limits) -> Arc<Learning> {
    let (model, files) = (Grounder::new(db, root, limits).model(), source::example_files(db, root));
    let learn = |budget: &Budget| model.learn(files, LearnOptions::default(), budget, &mut |_| ());
    Arc::new(budget(db, limits, learn))
}

/// It reads nothing, so it outlives every edit.
#[salsa::tracked(no_eq)]
fn compiler(_db: &dyn Db, _root: FileId, forced: Option<Method>) -> Arc<Compiler> {
    Arc::new(Compiler::new(forced))
}

struct RootHost<'a> {
    db: &'a dyn Db,
    root: FileId,
    learning: Option<&'a Learning>,
    printed: RefCell<String>,
    keeps_constant_coins: bool,
    has_constant_coins: Cell<bool>,
}

impl Host for RootHost<'_> {
    /// Reading them here is what makes the grounding of a `subquery` depend on them.
    fn weights(&self) -> Weights {
        source::weights(self.db, self.root).clone()
    }

    fn tuning(&self, head: Site, key: &[String]) -> Tuning {
        self.learning.map_or(Tuning::Unfitted(Unfitted::NoExamples), |it| it.tuning(head, key))
    }

    fn set_weights(&self) -> Vec<(Term<'_>, SetWeight)> {
        source::set_weights(self.db, self.root)
    }

    fn keeps_constant_coin(&self) -> bool {
        self.has_constant_coins.set(true);
        self.keeps_constant_coins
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

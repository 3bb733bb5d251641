//! What each kind of edit, and each kind of interruption, makes inference do again.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use problens_engine::budget::{Budget, Stop};
use problens_engine::solver::{Plan, Solver};

use super::findings::Findings;
use super::{Grounder, OWN_QUERIES, infer};
use crate::clock;
use crate::settings::Settings;
use crate::source::{Database, Dialect, FileId};

const MODEL: &str = "% Two separate matters.
0.5::rain. 0.2::sprinkler.
wet :- rain. wet :- sprinkler.
0.1::burglary. 0.3::earthquake. 0.5::armed.
alarm :- burglary, armed. alarm :- earthquake.
query(wet). query(alarm).
";

/// Reachability among eight nodes, which takes several rounds and some megabytes to compile.
const DENSE: &str = "0.5::edge(X, Y) :- between(1, 8, X), between(1, 8, Y), X \\= Y.
reach(1). reach(Y) :- reach(X), edge(X, Y).
query(reach(8)).
";

struct Session {
    db: Database,
    root: FileId,
    executed: Arc<Mutex<Vec<String>>>,
}

impl Session {
    fn new(text: &str) -> Self {
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = executed.clone();
        let mut db = Database::with_event_log(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(format!("{database_key:?}"));
            }
        });
        let root = db.open("model.pl", Dialect::Problog, text);
        Self { db, root, executed }
    }

    fn replace(&mut self, old: &str, new: &str) {
        let text = self.root.text(&self.db).replace(old, new);
        self.db.open("model.pl", Dialect::Problog, text);
    }

    fn grounder(&self) -> Grounder<'_> {
        Grounder::new(&self.db, self.root, Settings::default().limits())
    }

    /// The total so far of one count of the statistics.
    fn total(&self, stage: &str, count: &str) -> u64 {
        let stages = self.grounder().compiler.stats.stages();
        let counts = stages.iter().filter(|it| it.name == stage).flat_map(|it| &it.counts);
        counts.filter(|it| it.0 == count).map(|it| it.1).sum()
    }

    /// The answers to six digits, and the steps of inference that were run for them.
    fn infer(&self) -> (Vec<f64>, Vec<String>) {
        let before = ["compile", "count"].map(|stage| (stage, self.total(stage, "runs")));
        let inference = infer(&self.db, self.root, Settings::default().limits(), None);
        let answers = inference.queries().map(|(_, it)| it[0].exact().unwrap().to_f64());
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let names = executed.iter().map(|key| key.split('(').next().unwrap().to_owned());
        let mut steps: Vec<_> =
            names.filter(|it| ["index", "ground", "plan"].contains(&&**it)).collect();
        for (stage, runs) in before {
            steps.extend((runs..self.total(stage, "runs")).map(|_| stage.to_owned()));
        }
        steps.sort();
        (answers.map(|it| (it * 1e6).round() / 1e6).collect(), steps)
    }

    fn solver(&self) -> Solver {
        let grounder = self.grounder();
        let grounding = grounder.ground(&OWN_QUERIES, &Budget::untimed()).grounding;
        grounder.weigh(Arc::new(Plan::of_queries(grounding, grounder.compiler.clone())))
    }
}

fn inferred() -> Session {
    let session = Session::new(MODEL);
    let (answers, steps) = session.infer();
    assert_eq!(answers, [0.6, 0.335]);
    assert_eq!(steps, ["compile", "compile", "count", "count", "ground", "index", "plan"]);
    session
}

#[test]
fn editing_a_comment_runs_no_inference() {
    let mut session = inferred();
    session.replace("Two separate matters.", "Weather\n% and crime.\n");
    assert_eq!(session.infer(), (vec![0.6, 0.335], vec![]));
}

#[test]
fn editing_a_probability_only_counts_its_part_again() {
    let mut session = inferred();
    session.replace("0.5::rain", "0.75::rain");
    assert_eq!(session.infer(), (vec![0.8, 0.335], vec!["count".to_owned()]));
}

#[test]
fn adding_a_fact_only_compiles_its_part_again() {
    let mut session = inferred();
    session.replace("0.5::rain.", "0.5::rain. 0.5::wet.");
    let (answers, steps) = session.infer();
    assert_eq!(answers, [0.8, 0.335]);
    assert_eq!(steps, ["compile", "count", "ground", "index", "plan"]);
}

#[test]
fn parts_of_one_shape_are_compiled_once() {
    let session =
        Session::new("0.5::a. 0.5::b. 0.1::c. 0.2::d. p :- a, b. q :- c, d. query(p). query(q).");
    assert_eq!(session.infer().0, [0.25, 0.02]);
    assert_eq!(session.total("compile", "runs"), 1);
}

#[test]
fn a_subquery_follows_a_new_probability() {
    let mut session = Session::new("0.5::a. P::b :- subquery(a, P). query(b).");
    assert_eq!(session.infer().0, [0.5]);
    session.replace("0.5", "0.25");
    assert_eq!(session.infer().0, [0.25]);
}

#[test]
fn work_that_is_interrupted_goes_on_where_it_stopped() {
    let (whole, pieces, budget) = (Session::new(DENSE), Session::new(DENSE), Budget::untimed());
    let at_once = whole.solver();
    at_once.attempt(Duration::MAX).compile_all(&budget);
    let steps = whole.total("compile", "steps");

    let (solver, mut turns) = (pieces.solver(), 0);
    while !solver.is_answered() {
        solver.attempt(Duration::MAX).compile_all(&budget.turn(steps / 2));
        turns += 1;
        assert!(turns < 8, "it starts again each time");
    }
    assert!(turns > 1);
    assert_eq!(solver.marginals(None, &budget), at_once.marginals(None, &budget));
}

#[test]
fn a_part_that_ran_out_of_time_is_tried_again_only_under_a_longer_timeout() {
    let (session, timeout) = (Session::new(DENSE), Duration::from_millis(5));
    let (solver, time) = (session.solver(), Cell::new(Duration::ZERO));
    let clock = || time.replace(time.get() + Duration::from_millis(1));
    solver.attempt(timeout).compile_all(&Budget::new(timeout, 1 << 30, &clock));
    assert_eq!(solver.unfinished().map(|it| it.stop).collect::<Vec<_>>(), [Stop::Time]);

    solver.attempt(timeout).compile_all(&Budget::untimed());
    assert!(!solver.is_answered());
    solver.attempt(timeout + Duration::from_millis(1)).compile_all(&Budget::untimed());
    assert!(solver.is_answered());
}

#[test]
fn an_easy_query_takes_no_memory_from_a_hard_one() {
    let fits = |text: &str, bytes| {
        let session = Session::new(text);
        let (solver, budget) =
            (session.solver(), Budget::new(Duration::from_secs(60), bytes, &clock::now));
        // Estimating would go on until the timeout, so the run is cancelled once compiling ends.
        let has_ended = || solver.attempt(Duration::MAX).open_parts(bytes / 4 * 3) == 0;
        let report = &mut || {
            if has_ended() {
                std::panic::resume_unwind(Box::new(()))
            }
        };
        let run = || super::schedule::run(&solver, Duration::MAX, false, &budget, report);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).ok();
        solver.unfinished().next().is_none()
    };
    let mut bytes = 1 << 16;
    while !fits(DENSE, bytes) {
        bytes += bytes / 2;
    }
    assert!(bytes > 1 << 16);
    assert!(fits(&format!("{DENSE} 0.5::a. 0.5::b. c :- a, b. query(c)."), bytes + bytes / 8));
}

#[test]
fn a_conflict_that_there_is_no_time_to_narrow_casts_doubt_from_its_first_observation() {
    let session =
        Session::new("0.5::a. 0.5::b. c :- a, b. evidence(c). evidence(a, false). evidence(b).");
    let (solver, plenty) = (session.solver(), Budget::untimed());
    solver.solve(&plenty);

    let rough = solver.conflict(&plenty.turn(0)).unwrap();
    assert!(rough.observations == [0, 1, 2] && rough.contradicts(1));
    let minimal = solver.conflict(&plenty).unwrap();
    assert!(minimal.observations == [0, 1] && minimal.contradicts(2) && !minimal.contradicts(1));

    let grounded = &session.grounder().ground(&OWN_QUERIES, &plenty);
    let findings = Findings {
        db: &session.db,
        root: session.root,
        grounder: session.grounder(),
        grounded,
        grounding: &grounded.grounding,
        solver: &solver,
        marginals: &[],
        limits: Settings::default().limits(),
        is_final: false,
        wants_hints: false,
        budget: &plenty,
    };
    let [rough, minimal] =
        [rough, minimal].map(|it| findings.diagnostics(Vec::new(), Some(&it)).remove(0));
    assert_eq!(
        rough.message,
        "3 observations cannot all hold; raise the limits to find which of them clash"
    );
    assert_eq!([rough.fixes.len(), minimal.fixes.len()], [0, 2]);
}

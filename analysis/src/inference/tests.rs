//! What each kind of edit makes salsa and the compiler do again.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use problens_engine::budget::{Budget, Stop};
use problens_engine::compile::Problem;
use problens_engine::logic::Logic;

use super::work::{Numbers, Work};
use super::{Value, analyze, evidence};
use crate::settings::Settings;
use crate::source::{Database, Dialect, File};

const MODEL: &str = "% Two separate matters.
0.5::rain. 0.2::sprinkler.
wet :- rain. wet :- sprinkler.
0.1::burglary. 0.3::earthquake.
alarm :- burglary. alarm :- earthquake.
query(wet). query(alarm).
";

struct Session {
    db: Database,
    root: File,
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

    /// The answers to six digits, and the steps of inference that were run for them.
    fn analyze(&self) -> (Vec<f64>, Vec<String>) {
        let analysis = analyze(&self.db, self.root, Settings::default().limits(), None);
        let answers = analysis.queries().map(|(_, values)| match values {
            [Value::Exact(answer)] => (answer.to_f64() * 1e6).round() / 1e6,
            other => panic!("{other:?}"),
        });
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let names = executed.iter().map(|key| key.split('(').next().unwrap().to_owned());
        let steps =
            names.filter(|it| ["index", "ground", "plan_queries", "compilation"].contains(&&**it));
        let mut steps: Vec<_> = steps.collect();
        steps.sort();
        (answers.collect(), steps)
    }

    /// The latest count of each part. A count that is not redone stays the same allocation.
    fn counts(&self) -> Vec<Arc<Numbers>> {
        let analysis = analyze(&self.db, self.root, Settings::default().limits(), None);
        let parts = analysis.plan.parts.iter();
        parts.map(|it| it.work.numbers(&it.select(analysis.probabilities())).unwrap()).collect()
    }

    fn recounted(&self, before: &[Arc<Numbers>]) -> usize {
        self.counts().iter().filter(|now| !before.iter().any(|it| Arc::ptr_eq(it, now))).count()
    }
}

fn analyzed() -> Session {
    let session = Session::new(MODEL);
    let (answers, steps) = session.analyze();
    assert_eq!(answers, [0.6, 0.37]);
    assert_eq!(steps, ["compilation", "compilation", "ground", "index", "plan_queries"]);
    session
}

#[test]
fn editing_a_comment_runs_no_inference() {
    let mut session = analyzed();
    let counts = session.counts();
    session.replace("Two separate matters.", "Weather\n% and crime.\n");
    assert_eq!(session.analyze(), (vec![0.6, 0.37], vec![]));
    assert_eq!(session.recounted(&counts), 0);
}

#[test]
fn editing_a_probability_only_counts_its_part_again() {
    let mut session = analyzed();
    let counts = session.counts();
    session.replace("0.5::rain", "0.75::rain");
    assert_eq!(session.analyze(), (vec![0.8, 0.37], vec![]));
    assert_eq!(session.recounted(&counts), 1);
}

#[test]
fn adding_a_fact_only_compiles_its_part_again() {
    let mut session = analyzed();
    session.replace("0.5::rain.", "0.5::rain. 0.5::wet.");
    let (answers, steps) = session.analyze();
    assert_eq!(answers, [0.8, 0.37]);
    assert_eq!(steps, ["compilation", "ground", "index", "plan_queries"]);
}

#[test]
fn a_subquery_follows_a_new_probability() {
    let mut session = Session::new("0.5::a. P::b :- subquery(a, P). query(b).");
    assert_eq!(session.analyze().0, [0.5]);
    session.replace("0.5", "0.25");
    assert_eq!(session.analyze().0, [0.25]);
}

#[test]
fn a_turn_that_ran_out_before_an_edit_does_not_count_as_giving_up() {
    let problem = Problem { logic: Logic::default(), questions: Vec::new(), evidence: Vec::new() };
    let work = Work::new(Arc::new(problem));
    work.record_attempt(Duration::from_secs(1));
    assert!(work.deserves(Duration::from_secs(1)) && work.failure().is_none());

    work.give_up(Stop::Time);
    assert!(!work.deserves(Duration::from_secs(1)));
    assert!(work.deserves(Duration::from_secs(2)));
}

#[test]
fn a_conflict_that_there_is_no_time_to_narrow_casts_doubt_from_its_first_observation() {
    let session =
        Session::new("0.5::a. 0.5::b. c :- a, b. evidence(c). evidence(a, false). evidence(b).");
    let analysis = analyze(&session.db, session.root, Settings::default().limits(), None);
    let work = Work::new(analysis.plan.parts[0].work.problem.clone());
    let plenty = Budget::untimed();
    work.compile(&plenty).unwrap();

    let spent = plenty.at_most(Duration::ZERO);
    spent.check().unwrap_err();
    let rough = evidence::conflict(&work, &spent).unwrap();
    assert_eq!((rough.observations, rough.fatal), (vec![0, 1, 2], 0));
    let minimal = evidence::conflict(&work, &plenty).unwrap();
    assert_eq!((minimal.observations, minimal.fatal), (vec![0, 1], 1));
}

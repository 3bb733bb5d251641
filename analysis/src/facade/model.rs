//! One program, asked again and again.

use std::sync::{Arc, OnceLock};

use problens_engine::ground::Goals;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{Batch, BatchRequest};
use super::host::AnalysisHost;
use super::snapshot::{Analysis, Error, Result};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::inference::{self, Answers, Inference};
use crate::phrase::quoted;
use crate::scenario::{self, CompiledQuery, ObservableColumn, Scenario};
use crate::source::{self, Cases, Cell, ColumnNames, Db, FileId, Span};
use crate::tasks::Solved;

/// How many compiled queries are kept.
const MOST_KEPT: usize = 32;
/// A query whose count has at most this many nodes and entries, some tens of microseconds, is
/// widened to serve new observations as well as the old.
const WIDEST_SHARED: usize = 1 << 15;

/// A program that remembers what it has compiled, so that the same goals under other observations
/// and weights cost only a count. Each set of interventions is compiled once.
///
/// ```
/// use problens_analysis::{AnalysisHost, CompiledModel, Dialect, Scenario};
///
/// let mut host = AnalysisHost::default();
/// let file = host.open("rain.pl", Dialect::Problog, "0.5::rain. 0.5::hose. wet :- rain; hose.");
/// let mut model = CompiledModel::new(host, file);
/// for (chance, posterior) in [(0.0, 1.0), (1.0, 0.5)] {
///     let weights = vec![("hose".to_owned(), chance)];
///     let scenario = Scenario { evidence: vec!["wet".to_owned()], weights, ..Scenario::default() };
///     let answers = model.ask(&["rain".to_owned()], &scenario)?.result.unwrap();
///     assert_eq!(answers.answers[0].probability, Some(posterior));
/// }
/// # Ok::<(), problens_analysis::Error>(())
/// ```
pub struct CompiledModel {
    host: AnalysisHost,
    root: FileId,
    /// The one that was used last is last.
    kept: Vec<(QueryKey, Arc<CompiledQuery>)>,
    /// It keeps what was compiled for the last scenario that was run by itself.
    last: Option<Arc<Inference>>,
    names: OnceLock<ColumnNames>,
}

/// What a compiled query is made for, beside what it may observe.
#[derive(Clone, PartialEq)]
struct QueryKey {
    goals: Option<Vec<String>>,
    fixed: Scenario,
    open: Vec<String>,
}

impl CompiledModel {
    /// Takes over a host to ask one of its programs.
    pub fn new(host: AnalysisHost, root: FileId) -> Self {
        Self { host, root, kept: Vec::new(), last: None, names: OnceLock::new() }
    }

    /// The program.
    pub fn root(&self) -> FileId {
        self.root
    }

    /// A snapshot in which the places of the latest diagnostics are right. Like any other, it must
    /// be dropped before the model is asked again.
    pub fn analysis(&self) -> Analysis {
        self.host.analysis()
    }

    /// The host, for opening files that are no part of the program, such as cases and examples.
    pub fn host(&mut self) -> &mut AnalysisHost {
        &mut self.host
    }

    /// The scenario whose observations and interventions are named as the columns of cases are.
    /// A predicate that an intervention gives a value has no other.
    pub fn scenario(
        &self,
        evidence: &[(String, Cell)],
        interventions: &[(String, Cell)],
        weights: Vec<(String, f64)>,
    ) -> Result<Scenario> {
        let literal = |(atom, holds)| if holds { atom } else { format!("\\+{atom}") };
        let mut scenario = Scenario { weights, ..Scenario::default() };
        for (name, cell) in evidence {
            let observation = cell.observation(name, self.names()?).map_err(Error::Invalid)?;
            scenario.evidence.push(literal(observation));
        }
        for (name, cell) in interventions {
            let actions = cell.interventions(name, self.names()?).map_err(Error::Invalid)?;
            scenario.interventions.extend(actions.into_iter().map(literal));
        }
        Ok(scenario)
    }

    /// A snapshot of the program under a scenario, for any task.
    pub fn under(&mut self, scenario: &Scenario) -> Result<Analysis> {
        self.host.assume(self.root, &scenario.evidence, &scenario.interventions)?;
        self.host.set_weights(self.root, &scenario.weights)?;
        Ok(self.analysis())
    }

    /// The answers that `run` gives. Diagnostics and printed text come only with new work.
    pub fn ask(&mut self, goals: &[String], scenario: &Scenario) -> Result<Solved<Answers>> {
        if let Some(counted) = self.count(goals, scenario)? {
            return Ok(counted);
        }
        let analysis = self.under(scenario)?;
        let inference = self.last.insert(analysis.ask(self.root, goals)?);
        Ok(with_remarks(analysis.answers(self.root, inference)?, Some(inference)))
    }

    /// Compiles what all the cases of a batch need. They are answered as it is iterated.
    pub fn batch<'a>(&'a mut self, request: BatchRequest<'a>) -> Result<Solved<Batch<'a>>> {
        let BatchRequest { goals, scenario, cases, atoms, weights, .. } = request;
        let refusal = |why: &str| Err(Error::Invalid(why.to_owned()));
        if ![0, atoms.len(), atoms.len() * cases.count()].contains(&weights.len()) {
            return refusal("there must be a weight for each atom, once or for each case");
        } else if !atoms.is_empty() && !scenario.weights.is_empty() {
            return refusal("where some weights vary, the others must be as written");
        }
        let mut names = FxHashSet::default();
        if let Some(twice) = cases.columns.iter().find(|it| !names.insert(&it.name)) {
            return refusal(&format!("two columns are named {}", quoted(&twice.name)));
        }
        let key = QueryKey {
            goals: goals.map(<[_]>::to_vec),
            fixed: scenario.clone(),
            open: atoms.to_vec(),
        };
        let (query, positions, is_new) = self.compiled(key, cases)?;
        if !atoms.is_empty() && query.inference.grounding().reads_weights() {
            return refusal("weights cannot vary under a subquery, which would have to run again");
        }
        let batch = Batch::new(self.analysis(), self.root, query.clone(), positions, request);
        let mut solved = with_remarks(batch, is_new.then_some(&query.inference));
        if let Some(header) = cases.header {
            let move_all =
                |db: &dyn Db| query.place_at_header(db, self.root, header, &mut solved.diagnostics);
            self.analysis().with_db(move_all)?;
        }
        Ok(solved)
    }

    /// The rows of a CSV file as cases. The column that is called `id` names them. `advice` ends
    /// the message about a column that the program does not know, to tell how to give an `id`.
    pub fn read_cases(
        &self,
        file: FileId,
        id: Option<&str>,
        advice: &str,
    ) -> Result<Result<Cases, Diagnostic>> {
        self.analysis().with_db(|db| {
            let (program, dialect) = (source::program(db, self.root), self.root.dialect(db));
            Cases::read(db, file, program, dialect, id, advice).map_err(|error| {
                Diagnostic::new(
                    Code::UnreadableFile,
                    Span { file, range: error.range },
                    error.message,
                )
            })
        })
    }

    /// Adds a column to `cases`. It is named as in a CSV file, and has for each case a position
    /// among some `values`, or nothing.
    pub fn add_column(
        &self,
        cases: &mut Cases,
        name: &str,
        values: &[Cell],
        cells: &[Option<u32>],
    ) -> Result<()> {
        cases.push_column(self.names()?, name, values, cells).map_err(Error::Invalid)
    }

    fn names(&self) -> Result<&ColumnNames> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let of =
            |db: &dyn Db| ColumnNames::of(source::program(db, self.root), self.root.dialect(db));
        let names = self.analysis().with_db(of)?;
        Ok(self.names.get_or_init(|| names))
    }

    /// The answers from a compiled query, unless the scenario has to be run by itself: to ground
    /// its observations or subqueries, to find bounds, or to tell which observations clash.
    fn count(&mut self, goals: &[String], scenario: &Scenario) -> Result<Option<Solved<Answers>>> {
        let Some(case) = Cases::single(scenario.evidence.iter().map(|it| scenario::signed(it)))
        else {
            return Ok(None);
        };
        let (open, values): (Vec<_>, Vec<_>) = scenario.weights.iter().cloned().unzip();
        let fixed =
            Scenario { interventions: scenario.interventions.clone(), ..Scenario::default() };
        let key = QueryKey {
            goals: (!goals.is_empty()).then(|| goals.to_vec()),
            fixed,
            open: open.clone(),
        };
        let (query, positions, is_new) = match self.compiled(key, &case) {
            Err(Error::Invalid(_)) => return Ok(None),
            compiled => compiled?,
        };
        let inference = &query.inference;
        if has_error(inference) || !open.is_empty() && inference.grounding().reads_weights() {
            return Ok(None);
        }
        let observed = case.positions(0, &positions);
        let (weights, analysis) =
            (query.weights(&open, &values).map_err(Error::Invalid)?, self.analysis());
        let limits = analysis.settings.limits();
        let answers = analysis.with_db(|db| {
            inference::budget(db, limits, |budget| query.answers(&observed, weights, budget))
        })?;
        let answers = answers.filter(|it| it.answers.iter().all(|it| it.exact));
        Ok(answers.map(|it| with_remarks(it, is_new.then_some(inference))))
    }

    /// A query that can observe what `cases` do, where it has their observations, and whether it is new.
    fn compiled(
        &mut self,
        key: QueryKey,
        cases: &Cases,
    ) -> Result<(Arc<CompiledQuery>, Vec<Vec<usize>>, bool)> {
        let serves = |(at, (own, query)): (usize, &(QueryKey, Arc<CompiledQuery>))| {
            Some((at, (*own == key).then(|| query.positions(cases))??))
        };
        if let Some((at, positions)) = self.kept.iter().enumerate().rev().find_map(serves) {
            self.kept[at..].rotate_left(1);
            let query = self.kept[self.kept.len() - 1].1.clone();
            self.compile(&query, cases)?;
            return Ok((query, positions, false));
        }
        let is_small = |query: &CompiledQuery| query.size().is_some_and(|it| it <= WIDEST_SHARED);
        let earlier = self.kept.iter().rposition(|(own, query)| *own == key && is_small(query));
        let mut widened = None;
        if let Some(at) = earlier {
            let observable = with_columns(self.kept[at].1.observable.clone(), cases);
            widened = Some(self.ground(&key, observable, cases)?).filter(|it| is_small(it));
            self.kept.drain(at..at + usize::from(widened.is_some()));
        }
        let query = match widened {
            Some(query) => query,
            None => self.ground(&key, with_columns(Vec::new(), cases), cases)?,
        };
        // A fault is reported each time, and a limit may not be reached again.
        if query.inference.grounding().faults.is_empty() && !has_error(&query.inference) {
            self.kept.push((key, query.clone()));
            self.kept.drain(..self.kept.len().saturating_sub(MOST_KEPT));
        }
        let positions = query.positions(cases).expect("it was made for these cases");
        Ok((query, positions, true))
    }

    fn ground(
        &mut self,
        key: &QueryKey,
        observable: Vec<ObservableColumn>,
        cases: &Cases,
    ) -> Result<Arc<CompiledQuery>> {
        let (root, mut scenario) = (self.root, key.fixed.clone());
        let (dialect, mut optional) = (self.analysis().dialect(root), Vec::new());
        for (atom, holds) in observable.iter().flat_map(|it| &it.1) {
            scenario::ground_atom(dialect, atom, "observe").map_err(Error::Invalid)?;
            let (atom, is_plain) = scenario::signed(atom);
            optional.push(if *holds == is_plain { atom.to_owned() } else { format!("\\+{atom}") });
        }
        scenario.evidence.splice(..0, optional);
        self.under(&scenario)?;
        if !key.open.is_empty() {
            self.host.open_weights(
                root,
                &key.open.iter().map(|it| &**it).collect::<Vec<_>>(),
                None,
            )?;
        }
        let analysis = self.analysis();
        let query =
            analysis.with_goals(root, key.goals.as_deref().unwrap_or_default(), |db, goals| {
                let goals = if key.goals == Some(Vec::new()) { Goals::These(&[]) } else { goals };
                CompiledQuery::new(db, root, goals, observable, analysis.settings.limits())
            })?;
        self.compile(&query, cases)?;
        Ok(Arc::new(query))
    }

    fn compile(&self, query: &CompiledQuery, cases: &Cases) -> Result<()> {
        let analysis = self.analysis();
        let limits = analysis.settings.limits();
        analysis.with_db(|db| inference::budget(db, limits, |it| query.compile(cases.count(), it)))
    }
}

/// Adds what the columns of `cases` observe.
fn with_columns(mut observable: Vec<ObservableColumn>, cases: &Cases) -> Vec<ObservableColumn> {
    let places: FxHashMap<_, _> = observable.iter().map(|it| it.0.clone()).zip(0..).collect();
    for column in &cases.columns {
        let known = places.get(&column.name).copied().unwrap_or_else(|| {
            observable.push((column.name.clone(), Vec::new()));
            observable.len() - 1
        });
        let own = &mut observable[known].1;
        let mut seen: FxHashSet<_> = own.iter().cloned().collect();
        own.extend(column.observations.iter().filter(|it| seen.insert((*it).clone())).cloned());
    }
    observable
}

fn has_error(inference: &Inference) -> bool {
    inference.diagnostics.iter().any(|it| it.severity == Severity::Error)
}

fn with_remarks<T>(result: T, inference: Option<&Arc<Inference>>) -> Solved<T> {
    let remarks = inference.map(|it| (it.diagnostics.clone(), it.printed.clone()));
    let (diagnostics, printed) = remarks.unwrap_or_default();
    Solved { result: Ok(result), diagnostics, printed }
}

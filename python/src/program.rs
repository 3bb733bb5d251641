//! A model, with a method for each question. All of them release the interpreter's lock.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use problens_analysis::{Analysis, AnalysisHost, Answer, BatchRequest, CompiledModel, Derivatives};
use problens_analysis::{Diagnostic, Dialect, Disk, Doubt, Error, ExplainOptions, FileId};
use problens_analysis::{LearnOptions, ReadError, Sampled, Scenario, Settings, Solved};
use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::batch::{BatchArrays, CaseTable, PythonColumn};
use crate::constants::{self, NamedCells};
use crate::interrupts::{checkpoint, interruptible, lock};

/// Those of `problens run`.
const DIGITS: usize = 8;

/// Observations, interventions and weights.
type PythonScenario = (NamedCells, NamedCells, Vec<(String, f64)>);

/// The diagnostics as JSON and as annotated source, and what the program printed, if there is any.
type Remarks = Option<(String, Vec<String>, String)>;

/// A result, or else why there is none and whether that is a limit.
type Remarked<T> = (Option<T>, Option<(&'static str, bool)>, Remarks);

/// The atom, its text, probability and logarithm if it is exact, and else its JSON.
type PythonAnswer = (String, String, Option<f64>, Option<f64>, Option<String>);

/// The answers, with the probability of the evidence and its logarithm.
type PythonAnswers = (Vec<PythonAnswer>, Option<(f64, f64)>);

/// The atoms, a byte for each in each world, and as JSON the values that some of those bytes have.
type PythonSamples = (Vec<String>, Vec<u8>, String);

#[pyclass(frozen, name = "Program", module = "problens._native")]
pub(crate) struct NativeProgram {
    model: Mutex<CompiledModel>,
    #[pyo3(get)]
    dialect: &'static str,
}

#[pymethods]
impl NativeProgram {
    /// `texts` stand in for the files at their paths.
    #[new]
    fn new(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        texts: BTreeMap<PathBuf, String>,
        dialect: Option<&str>,
        facts: Vec<(String, usize, Bound<'_, PyAny>)>,
        limits: (f64, usize),
    ) -> PyResult<Self> {
        let dialect = dialect.map(constants::dialect).transpose()?;
        let mut tables = Vec::new();
        for (predicate, arity, rows) in facts {
            let rows = rows.try_iter()?.map(|it| constants::constants(&it?, 0));
            tables.push((predicate, arity, rows.collect::<PyResult<Vec<_>>>()?));
        }
        let load = || {
            let mut host = AnalysisHost::with_checkpoint(Disk, checkpoint);
            host.set_settings(Settings {
                timeout: limits.0,
                memory: limits.1,
                ..Settings::default()
            });
            let mut opened = BTreeMap::new();
            for (path, text) in texts {
                let own =
                    dialect.or_else(|| Dialect::detect(&path, &text)).unwrap_or(Dialect::Problog);
                opened.insert(path.clone(), host.open(path, own, text));
            }
            let file = |it: &PathBuf| {
                opened.get(it).map_or_else(|| read(&mut host, it, dialect), |it| Ok(*it))
            };
            let files = paths.iter().map(file).collect::<PyResult<Vec<_>>>()?;
            let (&root, more) =
                files.split_first().ok_or_else(|| PyValueError::new_err("there is no file"))?;
            host.include(root, more).map_err(invalid)?;
            for (predicate, arity, rows) in tables {
                host.add_facts(root, &predicate, arity, &rows).map_err(invalid)?;
            }
            let dialect = host.analysis().dialect(root).name();
            Ok(Self { model: Mutex::new(CompiledModel::new(host, root)), dialect })
        };
        py.detach(|| interruptible(load))
    }

    /// The mistakes that show without running it, or all of them.
    fn check(&self, py: Python<'_>, runs: bool) -> PyResult<Remarks> {
        self.under(py, PythonScenario::default(), |analysis, root| {
            let found = if runs {
                analysis.infer(root)?.diagnostics.clone()
            } else {
                analysis.diagnostics(root)?
            };
            Ok(remarks(analysis, &found, String::new()))
        })
    }

    fn stats(&self, py: Python<'_>) -> PyResult<String> {
        self.with_model(py, |model| Ok(json(&model.analysis().stats(model.root())?)))
    }

    fn ask(
        &self,
        py: Python<'_>,
        goals: Vec<String>,
        scenario: PythonScenario,
    ) -> PyResult<Remarked<PythonAnswers>> {
        self.with_model(py, |model| {
            let solved = model.ask(&goals, &self::scenario(model, scenario)?)?;
            remarked(&model.analysis(), solved, |it| {
                Ok((
                    it.answers.iter().map(answer).collect(),
                    it.evidence.map(|it| (it.probability, it.ln())),
                ))
            })
        })
    }

    /// `weights` has the atoms whose weights vary, and the bytes of their values.
    fn batch(
        &self,
        py: Python<'_>,
        goals: Option<Vec<String>>,
        scenario: PythonScenario,
        cases: (usize, Vec<PythonColumn>),
        weights: (Vec<String>, Bound<'_, PyBytes>),
        derivatives: (bool, bool, bool),
    ) -> PyResult<Remarked<BatchArrays>> {
        let (table, (of_likelihood, of_answers, are_logarithmic)) =
            (CaseTable::new(cases)?, derivatives);
        let (atoms, doubles) = (weights.0, weights.1.as_bytes().as_chunks().0);
        let values: Vec<_> = doubles.iter().copied().map(f64::from_ne_bytes).collect();
        self.with_model(py, |model| {
            let request = BatchRequest {
                goals: goals.as_deref(),
                scenario: &self::scenario(model, scenario)?,
                cases: &table.cases(model)?,
                atoms: &atoms,
                weights: &values,
                derivatives: Derivatives { of_likelihood, of_answers, are_logarithmic },
            };
            let Solved { result, diagnostics, printed } = model.batch(request)?;
            let result = match result {
                Ok(batch) => Ok(BatchArrays::of(batch)?),
                Err(doubt) => Err(doubt),
            };
            remarked(&model.analysis(), Solved { result, diagnostics, printed }, Ok)
        })
    }

    /// The most probable explanation if `is_whole`, and else marginal MAP, as JSON and as text.
    fn likeliest(
        &self,
        py: Python<'_>,
        goals: Vec<String>,
        scenario: PythonScenario,
        is_whole: bool,
    ) -> PyResult<Remarked<(String, String)>> {
        self.under(py, scenario, |analysis, root| {
            let solved =
                if is_whole { analysis.mpe(root, &goals) } else { analysis.map(root, &goals) };
            remarked(analysis, solved?, |it| Ok((json(&it), it.display(DIGITS))))
        })
    }

    fn decide(
        &self,
        py: Python<'_>,
        scenario: PythonScenario,
    ) -> PyResult<Remarked<(String, String, Vec<PythonAnswer>)>> {
        self.under(py, scenario, |analysis, root| {
            remarked(analysis, analysis.decide(root)?, |it| {
                Ok((json(&it), it.display(DIGITS), it.answers.iter().map(answer).collect()))
            })
        })
    }

    fn sample(
        &self,
        py: Python<'_>,
        goals: Vec<String>,
        scenario: PythonScenario,
        count: usize,
        seed: u64,
    ) -> PyResult<Remarked<PythonSamples>> {
        self.under(py, scenario, |analysis, root| {
            remarked(analysis, analysis.sample(root, &goals, count, seed)?, |samples| {
                let (atoms, mut truths, mut values) = (samples.atoms.clone(), vec![], vec![]);
                for entry in samples.inspect(|_| checkpoint()).flatten() {
                    truths.push(u8::from(entry != Sampled::Truth(false)));
                    if !matches!(entry, Sampled::Truth(_)) {
                        values.push((truths.len() - 1, entry));
                    }
                }
                Ok((atoms, truths, json(&values)))
            })
        })
    }

    /// As JSON, as text and as a picture.
    fn explain(
        &self,
        py: Python<'_>,
        goal: String,
        scenario: PythonScenario,
        top: usize,
    ) -> PyResult<Remarked<(String, String, Option<String>)>> {
        self.under(py, scenario, |analysis, root| {
            let options = ExplainOptions {
                top,
                facts: usize::MAX,
                picture: true,
                ..ExplainOptions::default()
            };
            let (explanation, _) = analysis.explain(root, &goal, options)?;
            let result = explanation.withheld.map_or(Ok(&explanation), Err);
            let solved = Solved {
                result,
                diagnostics: explanation.diagnostics.clone(),
                printed: String::new(),
            };
            remarked(analysis, solved, |it| {
                let lines: Vec<_> = it.lines().into_iter().map(|it| it.text).collect();
                Ok((
                    json(it),
                    lines.join("\n"),
                    it.graph.as_ref().map(|it| it.svg(analysis.settings().digits)),
                ))
            })
        })
    }

    /// The fit as JSON, and the new text of each file that has a weight to learn.
    fn learn(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        tables: Vec<(usize, Vec<PythonColumn>)>,
        seed: u64,
        skips_impossible: bool,
    ) -> PyResult<Remarked<(String, BTreeMap<String, String>)>> {
        let tables = tables.into_iter().map(CaseTable::new).collect::<PyResult<Vec<_>>>()?;
        let read = |model: &mut CompiledModel| {
            Ok(paths
                .iter()
                .map(|it| read(model.host(), it, Some(Dialect::Problog)))
                .collect::<PyResult<Vec<_>>>())
        };
        let mut files = self.with_model(py, read)??;
        self.with_model(py, |model| {
            for (number, table) in (1..).zip(tables) {
                let text = table.cases(model)?.as_examples();
                files.push(model.host().open(format!("<examples {number}>"), None, text));
            }
            let (analysis, options) =
                (model.under(&Scenario::default())?, LearnOptions { seed, skips_impossible });
            let learned = analysis.learn(model.root(), &files, options, |_, _| ())?;
            let mut texts = BTreeMap::new();
            for edit in learned.edits.iter().rev() {
                let (path, text) = (analysis.path(edit.span.file), analysis.text(edit.span.file));
                let text =
                    texts.entry(path.display().to_string()).or_insert_with(|| text.to_owned());
                text.replace_range(Range::<usize>::from(edit.span.range), &edit.text);
            }
            let result =
                learned.log_likelihood.map(|_| (json(&learned), texts)).ok_or(Doubt::TooCostly);
            remarked(
                &analysis,
                Solved { result, diagnostics: learned.diagnostics, printed: String::new() },
                Ok,
            )
        })
    }
}

impl NativeProgram {
    fn with_model<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut CompiledModel) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| interruptible(|| work(&mut lock(&self.model)).map_err(invalid)))
    }

    fn under<T: Send>(
        &self,
        py: Python<'_>,
        scenario: PythonScenario,
        work: impl FnOnce(&Analysis, FileId) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.with_model(py, |model| {
            work(&model.under(&self::scenario(model, scenario)?)?, model.root())
        })
    }
}

fn scenario(
    model: &CompiledModel,
    (evidence, actions, weights): PythonScenario,
) -> Result<Scenario, Error> {
    model.scenario(&evidence.0, &actions.0, weights)
}

fn read(host: &mut AnalysisHost, path: &Path, dialect: Option<Dialect>) -> PyResult<FileId> {
    host.read(path, dialect).map_err(|error| {
        let message = format!("cannot read {}: {error}", path.display());
        match error {
            ReadError::Missing => PyFileNotFoundError::new_err(message),
            ReadError::UnknownDialect => PyValueError::new_err(format!(
                "cannot tell the language of {}; pass dialect='problog' or 'probalog'",
                path.display()
            )),
            _ => PyOSError::new_err(message),
        }
    })
}

fn invalid(error: Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results have only text for keys")
}

fn answer(answer: &Answer) -> PythonAnswer {
    let (value, bounds) = (answer.value(), (!answer.exact).then(|| json(answer)));
    (answer.atom.clone(), answer.display(DIGITS), value.exact(), value.ln(), bounds)
}

fn remarks(analysis: &Analysis, diagnostics: &[Diagnostic], printed: String) -> Remarks {
    let annotated = diagnostics.iter().map(|it| problens::cli::annotated_source(analysis, it));
    (!diagnostics.is_empty() || !printed.is_empty()).then(|| {
        (
            json(&problens::cli::diagnostics_json(analysis, diagnostics)),
            annotated.collect(),
            printed,
        )
    })
}

fn remarked<T, U>(
    analysis: &Analysis,
    Solved { result, diagnostics, printed }: Solved<T>,
    convert: impl FnOnce(T) -> Result<U, Error>,
) -> Result<Remarked<U>, Error> {
    let doubt = result.as_ref().err().map(|it| (it.reason(), *it == Doubt::TooCostly));
    Ok((result.ok().map(convert).transpose()?, doubt, remarks(analysis, &diagnostics, printed)))
}

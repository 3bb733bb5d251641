//! `problens run --cases`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use problens_analysis::{Assertion, Batch, BatchRequest, CaseAnswers, Cases, CompiledModel};
use problens_analysis::{Derivatives, Diagnostic, Dialect, FileId, Likelihood, Solved, counted};
use serde::Serialize;

use super::assertions::{self, AssertionVerdict};
use super::input::{DialectOption, ProgramOptions};
use super::{Status, csv_text, print, progress, report};

/// Finding what clashes in a case takes a count for each observation, so only this many are told.
const MOST_EXPLAINED: usize = 100;

/// What `run` was asked for.
pub(super) struct CasesRun<'a> {
    pub(super) table: &'a Path,
    pub(super) id: Option<&'a str>,
    pub(super) goals: &'a [String],
    pub(super) assertions: &'a [Assertion],
    pub(super) program: &'a ProgramOptions,
    pub(super) is_json: bool,
    pub(super) digits: usize,
}

#[derive(Default, Serialize)]
struct CasesJson {
    atoms: Vec<String>,
    cases: Vec<CaseJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assertions: Vec<AssertionVerdict>,
}

#[derive(Serialize)]
struct CaseJson {
    case: String,
    probabilities: Vec<Option<f64>>,
    evidence: Option<Likelihood>,
    exact: bool,
}

/// What the cases so far have shown.
#[derive(Default)]
struct Tally {
    impossible: Vec<usize>,
    inexact: usize,
}

impl CasesRun<'_> {
    pub(super) fn run(&self, files: &[PathBuf]) -> Result<Status, String> {
        let (mut host, root) = self.program.load(files)?;
        let table =
            DialectOption { dialect: Some(Dialect::Problog) }.read(&mut host, self.table)?;
        let mut model = ManuallyDrop::new(CompiledModel::new(host, root));
        let (mut json, mut status) = (CasesJson::default(), Status::Fine);
        let mut diagnostics = Vec::new();
        let advice = ", or if it names the cases, say so with `--id`";
        match model.read_cases(table, self.id, advice)? {
            Err(mistake) => diagnostics.push(mistake),
            Ok(cases) => {
                let scenario = self.program.scenario();
                let request = BatchRequest {
                    goals: Some(self.goals).filter(|it| !it.is_empty()),
                    scenario: &scenario,
                    cases: &cases,
                    atoms: &[],
                    weights: &[],
                    derivatives: Derivatives::default(),
                };
                let batch = self.compile(&mut model, request, &mut diagnostics)?;
                status = self.answer(batch, &cases, &mut json, &mut diagnostics)?;
                for assertion in self.assertions {
                    let goals = Some(std::slice::from_ref(&assertion.goal));
                    let batch = self.compile(
                        &mut model,
                        BatchRequest { goals, ..request },
                        &mut diagnostics,
                    )?;
                    json.assertions.push(self.verdict(assertion, root, batch, &cases)?);
                }
            }
        }
        let analysis = model.analysis();
        super::run::warn_of_misspelt(&analysis, root, self.goals, self.program.limits.limits())?;
        let stats = self.program.stats(&analysis, root)?;
        report::result(&analysis, self.is_json, &json, &diagnostics, stats, || Ok(()))?;
        let asserted = assertions::conclude(&json.assertions, self.is_json);
        Ok(status.max(asserted).max(report::status(&diagnostics)))
    }

    fn compile<'a>(
        &self,
        model: &'a mut CompiledModel,
        request: BatchRequest<'a>,
        known: &mut Vec<Diagnostic>,
    ) -> Result<Batch<'a>, String> {
        let Solved { result, diagnostics, printed } =
            progress::watch(self.program.limits.limits(), || model.batch(request))?;
        report::printed(&printed);
        report::merge(known, &diagnostics);
        result.map_err(|doubt| doubt.reason().to_owned())
    }

    /// Prints a row for each case as it is answered, or keeps it for JSON.
    fn answer(
        &self,
        mut batch: Batch,
        cases: &Cases,
        json: &mut CasesJson,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Status, String> {
        json.atoms = batch.atoms().map(str::to_owned).collect();
        let mut tally = Tally::default();
        print(|out| {
            if !self.is_json {
                self.write_header(out, &json.atoms)?;
            }
            for (case, answers) in batch.by_ref().enumerate() {
                let (answers, case_name) = (answers.map_err(io::Error::other)?, name(cases, case));
                tally.impossible.extend(answers.is_impossible().then_some(case));
                tally.inexact += usize::from(!answers.is_exact());
                match self.is_json {
                    true => json.cases.push(CaseJson::new(case_name, &answers)),
                    false => self.write_row(out, &case_name, &answers)?,
                }
            }
            Ok(())
        })?;
        for case in tally.impossible.iter().take(MOST_EXPLAINED) {
            diagnostics.extend(batch.impossibility(*case)?);
        }
        if !self.is_json && tally.impossible.len() > MOST_EXPLAINED {
            let count = tally.impossible.len();
            report::note(&format!("{count} cases are impossible; each has the likelihood 0"));
        }
        if !self.is_json && tally.inexact > 0 && report::status(&*diagnostics) == Status::Fine {
            let count = counted(tally.inexact, "case");
            report::note(&format!("there is no exact answer in {count}"));
        }
        Ok(if tally.inexact > 0 { Status::Inexact } else { Status::Fine })
    }

    fn write_header(&self, out: &mut dyn Write, atoms: &[String]) -> io::Result<()> {
        // No atom starts with a capital but in Probalog, where it ends in a parenthesis.
        let own = |name: &str| match atoms.iter().any(|it| it == name) {
            true => name.to_uppercase().into(),
            false => csv_text::label(name).into_owned().into(),
        };
        let atoms = atoms.iter().map(|it| csv_text::atom(it));
        let first = [own(self.id.unwrap_or("case"))].into_iter();
        csv_text::write_row(out, first.chain(atoms).chain([own("likelihood")]))
    }

    fn write_row(&self, out: &mut dyn Write, name: &str, answers: &CaseAnswers) -> io::Result<()> {
        let values = answers.values.iter().map(|it| it.cell(self.digits));
        let first = [csv_text::label(name).into_owned()].into_iter();
        csv_text::write_row(out, first.chain(values).chain([answers.likelihood_cell(self.digits)]))
    }

    fn verdict(
        &self,
        assertion: &Assertion,
        root: FileId,
        batch: Batch,
        cases: &Cases,
    ) -> Result<AssertionVerdict, String> {
        let atoms: Vec<_> = batch.atoms().map(str::to_owned).collect();
        let foreign_name = batch.analysis().foreign_name(root, &assertion.goal)?;
        let mut verdict = AssertionVerdict::new(assertion, !atoms.is_empty(), foreign_name);
        for (case, answers) in batch.enumerate() {
            for (atom, value) in atoms.iter().zip(answers?.values) {
                verdict.check(assertion, &value, || {
                    format!("in case {}, {atom}: {}", name(cases, case), value.display(self.digits))
                });
            }
        }
        Ok(verdict)
    }
}

impl CaseJson {
    fn new(case: String, answers: &CaseAnswers) -> Self {
        let probabilities = answers.values.iter().map(|it| it.exact()).collect();
        Self { case, probabilities, evidence: answers.likelihood(), exact: answers.is_exact() }
    }
}

fn name(cases: &Cases, case: usize) -> String {
    cases.names.get(case).cloned().unwrap_or_else(|| (case + 1).to_string())
}

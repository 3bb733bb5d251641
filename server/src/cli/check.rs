//! `problens check`.

use std::path::PathBuf;

use problens_analysis::{Diagnostic, Severity, counted};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::input::{DialectOption, LimitOptions};
use super::{Status, print_json, programs, progress, report};

#[derive(clap::Args)]
pub(super) struct CheckArguments {
    /// Programs, or folders of them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: DialectOption,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    diagnostics: Vec<report::JsonDiagnostic<'a>>,
}

pub(super) fn run(arguments: &CheckArguments) -> Result<Status, String> {
    let mut host = arguments.limits.host();
    let (mut status, mut diagnostics, mut files) = (Status::Fine, Vec::new(), Vec::new());
    for path in programs::expand(&arguments.paths)? {
        match arguments.input.read(&mut host, &path) {
            Ok(file) => files.push(file),
            Err(message) => status = report::failure(&message),
        }
    }
    // Two programs that consult the same file would each report its mistakes.
    let mut seen = FxHashSet::default();
    let analysis = host.analysis();
    for root in analysis.roots(&files)? {
        let inference = progress::watch(arguments.limits.limits(), || analysis.infer(root))?;
        let is_new =
            |it: &&Diagnostic| seen.insert((it.code, it.severity, it.span, it.message.clone()));
        let before = diagnostics.len();
        diagnostics.extend(inference.diagnostics.iter().filter(is_new).cloned());
        if !arguments.json {
            report::annotate(&analysis, &diagnostics[before..]);
        }
    }
    if arguments.json {
        print_json(&CheckJson { diagnostics: report::diagnostics_json(&analysis, &diagnostics) })?;
    } else if !files.is_empty() {
        report::note(&summary(files.len(), &diagnostics));
    }
    Ok(status.max(report::status(&diagnostics)))
}

fn summary(files: usize, diagnostics: &[Diagnostic]) -> String {
    let found =
        [Severity::Error, Severity::Warning, Severity::Hint].into_iter().filter_map(|severity| {
            let count = diagnostics.iter().filter(|it| it.severity == severity).count();
            (count > 0).then(|| counted(count, severity.name()))
        });
    let found = found.collect::<Vec<_>>().join(", ");
    format!(
        "{}: {}",
        counted(files, "file"),
        if found.is_empty() { "no mistakes found" } else { &found }
    )
}

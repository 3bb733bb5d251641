//! `problens learn`.

use std::fs::{self, File};
use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use problens_analysis::{Analysis, Dependency, Dialect, Disk, Edit, FileId, FileSystem};
use problens_analysis::{LearnOptions, Learned, Severity, counted, is_network};
use serde::Serialize;

use super::input::{DialectOption, LimitOptions, cannot_read};
use super::{Status, fmt, print, print_json, report};

#[derive(clap::Args)]
pub(super) struct LearnArguments {
    /// The program; - is standard input
    model: PathBuf,
    /// Files of examples, or CSV tables with one in each row [default: those named by learn_from]
    examples: Vec<PathBuf>,
    /// Write the fitted program to this file, which may be the model itself
    #[arg(short, long, short_alias = 'O', value_name = "FILE")]
    output: Option<PathBuf>,
    /// Decides the random starts
    #[arg(short, long, default_value_t = 0)]
    seed: u64,
    /// Leave out the examples that no weights allow, with a warning
    #[arg(long)]
    skip_impossible: bool,
    /// Print the weights and diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: DialectOption,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Serialize)]
struct LearnJson<'a> {
    #[serde(flatten)]
    learned: &'a Learned,
    diagnostics: Vec<report::JsonDiagnostic<'a>>,
}

pub(super) fn run(arguments: &LearnArguments) -> Result<Status, String> {
    // The process ends next, which frees a large program faster than dropping it.
    let mut host = ManuallyDrop::new(arguments.limits.host());
    let root = arguments.input.read(&mut host, &arguments.model)?;
    if is_network(&arguments.model) {
        return Err(
            "a network has no t(_) weights; `problens convert` gives a program to add them to"
                .into(),
        );
    }
    let read = |path: &PathBuf| {
        host.read(path, Some(Dialect::Problog)).map_err(|it| cannot_read(path, &it))
    };
    let examples = arguments.examples.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let analysis = host.analysis();
    let options =
        LearnOptions { seed: arguments.seed, skips_impossible: arguments.skip_impossible };
    // It draws only on a terminal.
    let spinner = ProgressBar::new_spinner();
    let learned = analysis.learn(root, &examples, options, |steps, log_likelihood| {
        spinner.set_message(format!("step {steps}, log-likelihood {log_likelihood:.4}"));
    });
    spinner.finish_and_clear();
    let learned = learned?;

    let diagnostics = &learned.diagnostics;
    if arguments.json {
        print_json(&LearnJson {
            learned: &learned,
            diagnostics: report::diagnostics_json(&analysis, diagnostics),
        })?;
    } else {
        report::annotate(&analysis, diagnostics.iter().filter(|it| it.severity != Severity::Hint));
    }
    let status = report::status(diagnostics);
    if let Some(log_likelihood) = learned.log_likelihood.filter(|_| status == Status::Fine) {
        let text = || fitted_text(&analysis, root, &learned, &arguments.model);
        match &arguments.output {
            Some(path) => write(&analysis, root, &examples, path, &text()?)?,
            None if arguments.json => {}
            None => text().and_then(|text| print(|out| out.write_all(&text)))?,
        }
        if !arguments.json {
            let examples = counted(learned.examples, "example");
            report::note(&format!("the log-likelihood of {examples} is {log_likelihood:.5}"));
        }
    }
    Ok(status.max(if learned.converged { Status::Fine } else { Status::Inexact }))
}

/// The model's own bytes, with the fitted weights in them.
fn fitted_text(
    analysis: &Analysis,
    root: FileId,
    learned: &Learned,
    path: &Path,
) -> Result<Vec<u8>, String> {
    if let Some(other) = learned.edits.iter().find(|edit| edit.span.file != root) {
        let name = analysis.name(other.span.file);
        return Err(format!(
            "{name} has weights to learn too, and only one file can be written; move them into the model, or use --json"
        ));
    }
    let text = analysis.text(root);
    let stored = if path == Path::new("-") { Ok(text.into()) } else { Disk.read(path) };
    let stored = stored.map_err(|error| cannot_read(path, &error))?;
    let mut bytes = edited(&stored, text, &learned.edits).ok_or_else(|| {
        cannot_read(
            path,
            &"it has just changed, or is not saved as UTF-8, so it cannot be rewritten",
        )
    })?;
    if !learned.converged {
        let end = problens_syntax::line_ends(text).next().unwrap_or("\n");
        bytes.extend(format!("{end}% These weights have not converged.{end}").bytes());
    }
    Ok(bytes)
}

/// Makes `edits` of `text` in the bytes that it was decoded from. That keeps a byte order mark,
/// and the bytes of a comment that are not UTF-8.
fn edited(stored: &[u8], text: &str, edits: &[Edit]) -> Option<Vec<u8>> {
    let mark = String::from_utf8_lossy(stored).strip_suffix(text)?.len();
    let (mut chunks, mut in_text, mut in_bytes) = (stored.utf8_chunks().peekable(), 0, 0);
    let mut place = |offset: usize| {
        while let Some(chunk) = chunks.next_if(|it| in_text + it.valid().len() < mark + offset) {
            in_text += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
            in_bytes += chunk.valid().len() + chunk.invalid().len();
        }
        in_bytes + mark + offset - in_text
    };
    let (mut result, mut copied) = (Vec::new(), 0);
    for Edit { span, text } in edits {
        result
            .extend([&stored[copied..place(span.range.start().into())], text.as_bytes()].concat());
        copied = place(span.range.end().into());
    }
    Some([&result, &stored[copied..]].concat())
}

fn write(
    analysis: &Analysis,
    root: FileId,
    examples: &[FileId],
    path: &Path,
    bytes: &[u8],
) -> Result<(), String> {
    let refusal = |why: &dyn std::fmt::Display| format!("cannot write {}: {why}", path.display());
    let loaded = analysis.dependencies(root)?.into_iter().filter(|it| it.1 != Dependency::Sought);
    let mut inputs = loaded.map(|it| it.0).chain(examples.iter().copied());
    if analysis.file(path).is_some_and(|file| inputs.any(|it| it == file)) {
        return Err(refusal(&"the fit is made from that file"));
    }
    let written = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return Err(refusal(&"it is not a regular file")),
        Ok(_) => fmt::replace(path, bytes),
        // Windows cannot replace a file that is still open.
        Err(_) => File::create_new(path).map(drop).and_then(|()| fmt::replace(path, bytes)),
    };
    written.map_err(|error: io::Error| refusal(&error.kind()))
}

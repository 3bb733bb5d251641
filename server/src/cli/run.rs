//! `problens run`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use problens_analysis::Answers;

use super::input::ProgramOptions;
use super::{Status, print, progress, report};

#[derive(clap::Args)]
pub(super) struct RunArguments {
    /// The program; - is standard input
    file: PathBuf,
    /// Ask this instead of the file's queries, under all its evidence; may be repeated
    #[arg(long, value_name = "ATOM")]
    query: Vec<String>,
    /// Print answers and diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    /// Significant digits of a probability
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
    #[command(flatten)]
    program: ProgramOptions,
}

pub(super) fn run(arguments: &RunArguments) -> Result<Status, String> {
    let (host, root) = arguments.program.open(&arguments.file)?;
    let analysis = host.analysis();
    let inference =
        progress::watch(arguments.program.limits.limits(), || match &arguments.query[..] {
            // Only JSON shows the hints that a full inference looks for.
            [] if arguments.json => analysis.infer(root),
            goals => analysis.ask(root, goals),
        })?;
    let inference = ManuallyDrop::new(inference);
    if !inference.printed.is_empty() {
        report::note(inference.printed.trim_end_matches('\n'));
    }
    let (answers, diagnostics) = (&analysis.answers(root, &inference)?, &inference.diagnostics);
    let (status, stats) = (report::status(diagnostics), arguments.program.stats(&analysis, root)?);
    report::result(&analysis, arguments.json, answers, diagnostics, stats, || {
        print_answers(answers, arguments.digits.into(), status)
    })?;
    let is_exact = answers.answers.iter().all(|answer| answer.exact);
    Ok(status.max(if is_exact { Status::Fine } else { Status::Inexact }))
}

fn print_answers(
    Answers { answers, withheld, is_undecided, .. }: &Answers,
    digits: usize,
    status: Status,
) -> Result<(), String> {
    print(|out| {
        answers.iter().try_for_each(|it| writeln!(out, "{}: {}", it.atom, it.display(digits)))
    })?;
    if *is_undecided {
        report::note(
            "some answers depend on decisions; `problens decide` gives them under the best",
        );
    }
    match withheld {
        0 if answers.is_empty() && status == Status::Fine => {
            report::note("there is no query; add one, or pass --query ATOM");
        }
        0 => {}
        1 => report::note("1 query is not answered, since an error could change its answer"),
        _ => report::note(&format!(
            "{withheld} queries are not answered, since an error could change their answers"
        )),
    }
    Ok(())
}

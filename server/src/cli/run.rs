//! `problens run`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use problens_analysis::{Analysis, Answer, Answers, Assertion, FileId, Limits};
use serde::Serialize;

use super::assertions::{self, AssertionVerdict};
use super::cases::CasesRun;
use super::input::ProgramOptions;
use super::{Status, csv_text, print, progress, report};

#[derive(clap::Args)]
pub(super) struct RunArguments {
    /// The program, in one file or several; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Ask this instead of the file's queries, under all its evidence; may be repeated
    #[arg(long, value_name = "ATOM")]
    query: Vec<String>,
    /// Answer under the observations in each row of this table, and print a row for each
    #[arg(long, value_name = "ROWS.csv")]
    cases: Option<PathBuf>,
    /// The column of that table which names each case
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    id: Option<String>,
    /// Fail unless this is proved: 'ATOM < P', or with >, <= or >=; may be repeated
    #[arg(long = "assert", value_name = "CLAIM")]
    assertions: Vec<Assertion>,
    /// The order of the answers [default: that of the queries]
    #[arg(long, value_name = "KEY", conflicts_with = "cases")]
    sort: Option<SortKey>,
    /// A line for each answer, or a table [default: text, and csv for --cases]
    #[arg(long, conflicts_with = "json")]
    format: Option<AnswerFormat>,
    /// Print answers and diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    /// Significant digits of a probability
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
    #[command(flatten)]
    program: ProgramOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SortKey {
    /// The likeliest first
    Probability,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum AnswerFormat {
    Text,
    Csv,
}

#[derive(Serialize)]
struct RunJson<'a> {
    #[serde(flatten)]
    answers: &'a Answers,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    assertions: &'a [AssertionVerdict],
}

pub(super) fn run(arguments: &RunArguments) -> Result<Status, String> {
    let RunArguments { files, query: goals, assertions, json: is_json, program, .. } = arguments;
    let digits = arguments.digits.into();
    if let Some(table) = &arguments.cases {
        if arguments.format == Some(AnswerFormat::Text) {
            return Err("--cases prints CSV, or JSON with --json".to_owned());
        }
        let (id, is_json) = (arguments.id.as_deref(), *is_json);
        return CasesRun { table, id, goals, assertions, program, is_json, digits }.run(files);
    }
    let (host, root) = program.open(files)?;
    let (analysis, limits) = (host.analysis(), program.limits.limits());
    let inference = ManuallyDrop::new(progress::watch(limits, || match &goals[..] {
        // Only JSON shows the hints that a full inference looks for.
        [] if *is_json => analysis.infer(root),
        goals => analysis.ask(root, goals),
    })?);
    report::printed(&inference.printed);
    let (mut answers, mut diagnostics) =
        (analysis.answers(root, &inference)?, inference.diagnostics.clone());
    if let Some(SortKey::Probability) = arguments.sort {
        answers.sort_by_probability();
    }
    if answers.answers.iter().any(is_impossible) {
        warn_of_misspelt(&analysis, root, goals, limits)?;
    }
    let mut verdicts = Vec::new();
    for assertion in assertions {
        let inference = progress::watch(limits, || analysis.ask(root, &[&assertion.goal]))?;
        report::merge(&mut diagnostics, &inference.diagnostics);
        let answers = analysis.answers(root, &inference)?.answers;
        let foreign_name = analysis.foreign_name(root, &assertion.goal)?;
        let mut verdict = AssertionVerdict::new(assertion, !answers.is_empty(), foreign_name);
        for it in answers {
            verdict.check(assertion, it.value(), || format!("{}: {}", it.atom, it.display(digits)));
        }
        verdicts.push(verdict);
    }
    let (status, stats) = (report::status(&diagnostics), program.stats(&analysis, root)?);
    let result = RunJson { answers: &answers, assertions: &verdicts };
    report::result(&analysis, *is_json, &result, &diagnostics, stats, || {
        print(|out| write_answers(out, &answers.answers, arguments.format, digits))?;
        let expects_query = status == Status::Fine && assertions.is_empty();
        note_what_is_missing(&answers, expects_query, inference.has_decisions());
        Ok(())
    })?;
    let is_exact = answers.answers.iter().all(|answer| answer.exact);
    let status = status.max(assertions::conclude(&verdicts, *is_json));
    Ok(status.max(if is_exact { Status::Fine } else { Status::Inexact }))
}

fn is_impossible(answer: &Answer) -> bool {
    answer.value().bounds() == Some([0.0; 2]) && answer.log10.is_none()
}

/// Warns of each goal that never holds and has a name that the program lacks.
pub(super) fn warn_of_misspelt(
    analysis: &Analysis,
    root: FileId,
    goals: &[String],
    limits: Limits,
) -> Result<(), String> {
    for goal in goals {
        let Some(name) = analysis.foreign_name(root, goal)? else { continue };
        let inference = progress::watch(limits, || analysis.ask(root, &[goal]))?;
        if matches!(&analysis.answers(root, &inference)?.answers[..], [only] if is_impossible(only))
        {
            report::warning(&format!("{name} is nowhere in the program, so `{goal}` never holds"));
        }
    }
    Ok(())
}

fn write_answers(
    out: &mut dyn Write,
    answers: &[Answer],
    format: Option<AnswerFormat>,
    digits: usize,
) -> io::Result<()> {
    if format != Some(AnswerFormat::Csv) {
        return answers
            .iter()
            .try_for_each(|it| writeln!(out, "{}: {}", it.atom, it.display(digits)));
    }
    csv_text::write_row(out, ["atom", "probability"])?;
    answers.iter().try_for_each(|it| {
        csv_text::write_row(out, [csv_text::atom(&it.atom), it.value().cell(digits).into()])
    })
}

fn note_what_is_missing(
    Answers { answers, withheld, is_undecided, .. }: &Answers,
    expects_query: bool,
    has_decisions: bool,
) {
    if *is_undecided {
        report::note(
            "some answers depend on decisions; `problens decide` gives them under the best",
        );
    }
    match withheld {
        0 if answers.is_empty() && expects_query && has_decisions => {
            report::note("there is no query; `problens decide` finds the best decisions");
        }
        0 if answers.is_empty() && expects_query => {
            report::note("there is no query; add one, or pass --query ATOM");
        }
        0 => {}
        1 => report::note("1 query is not answered, since an error could change its answer"),
        _ => report::note(&format!(
            "{withheld} queries are not answered, since an error could change their answers"
        )),
    }
}

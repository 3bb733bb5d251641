//! `problens explain`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use problens_analysis::{Doubt, ExplainOptions, Explanation, SemiringName, Settings};

use super::input::ProgramOptions;
use super::{Status, print, progress, report};

/// The most steps of one proof, for a program to read.
const JSON_STEPS: usize = 1000;
/// Most readers of JSON refuse a number that is past the range of a double.
const LARGEST_COUNT_BITS: u64 = 1000;

#[derive(clap::Args)]
pub(super) struct ExplainArguments {
    /// The program, in one file or several; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to explain, under all the evidence; with variables, any instance of it
    atom: String,
    /// Print the explanation and diagnostics as one JSON object
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How many witnesses, cuts and influences to list
    #[arg(long, value_name = "K", default_value_t = 5)]
    top: usize,
    /// Also give the atom's provenance
    #[arg(long, value_name = "NAME", value_parser = semiring_names())]
    semiring: Option<SemiringName>,
    /// Text, or a picture of the derivation graph
    #[arg(long, default_value = "text")]
    format: ExplanationFormat,
    /// Significant digits of a probability
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
    #[command(flatten)]
    program: ProgramOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ExplanationFormat {
    Text,
    Dot,
    Svg,
}

fn semiring_names() -> impl TypedValueParser<Value = SemiringName> {
    let names = SemiringName::ALL.map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).try_map(|name| {
        SemiringName::ALL.into_iter().find(|it| it.name() == name).ok_or("unknown semiring")
    })
}

pub(super) fn run(arguments: &ExplainArguments) -> Result<Status, String> {
    let (mut host, root) = arguments.program.open(&arguments.files)?;
    let digits = arguments.digits.into();
    host.set_settings(Settings { digits, ..arguments.program.limits.settings() });
    let analysis = host.analysis();
    let mut options = ExplainOptions {
        top: arguments.top,
        semiring: arguments.semiring,
        picture: arguments.format != ExplanationFormat::Text,
        ..ExplainOptions::default()
    };
    if arguments.json {
        (options.facts, options.steps, options.count_bits) =
            (usize::MAX, JSON_STEPS, LARGEST_COUNT_BITS);
    }
    let explain = || analysis.explain(root, &arguments.atom, options);
    let explained = ManuallyDrop::new(progress::watch(arguments.program.limits.limits(), explain)?);
    let (explanation, diagnostics) = (&explained.0, &explained.0.diagnostics);
    let stats = arguments.program.stats(&analysis, root)?;
    report::result(&analysis, arguments.json, explanation, diagnostics, stats, || {
        print(|out| out.write_all(for_people(explanation, arguments.format, digits).as_bytes()))
    })?;
    let own = match explanation.withheld {
        None if explanation.exact && !explanation.partial => Status::Fine,
        None | Some(Doubt::TooCostly | Doubt::Undecided) => Status::Inexact,
        Some(_) => Status::ProgramError,
    };
    Ok(own.max(report::status(diagnostics)))
}

fn for_people(explanation: &Explanation, format: ExplanationFormat, digits: usize) -> String {
    match (format, &explanation.graph) {
        (ExplanationFormat::Dot, Some(graph)) => graph.dot(digits),
        (ExplanationFormat::Svg, Some(graph)) => graph.svg(digits),
        (ExplanationFormat::Text, _) if explanation.withheld.is_none() => {
            explanation.lines().into_iter().map(|line| line.text + "\n").collect()
        }
        _ => {
            let reason = explanation
                .withheld
                .map_or("the graph is out of reach within the limits", Doubt::reason);
            report::note(&format!("there is no explanation: {reason}"));
            String::new()
        }
    }
}

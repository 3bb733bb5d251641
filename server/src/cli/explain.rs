//! `problens explain`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::input::{DialectOption, LimitOptions};
use super::{Status, print, progress, report};
use problens_analysis::Analysis;
use problens_analysis::diagnostic::Severity;
use problens_analysis::explain::{
    self, Explanation, Options, Semiring, Wording, json, picture, text,
};
use problens_analysis::inference::Doubt;

/// The most steps of one proof, for a person and for a program.
const TEXT_STEPS: usize = 28;
const JSON_STEPS: usize = 1000;
/// About a second's worth.
const COUNTING_STEPS: usize = 8_000_000;
/// Most readers of JSON refuse a number that is past the range of a double.
const LARGEST_COUNT_BITS: u64 = 1000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The program; - is standard input
    file: PathBuf,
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
    semiring: Option<Semiring>,
    /// Text, or a picture of the derivation graph
    #[arg(long, default_value = "text")]
    format: Format,
    /// Significant digits of a probability
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
    #[command(flatten)]
    input: DialectOption,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Svg,
}

fn semiring_names() -> impl TypedValueParser<Value = Semiring> {
    let names = Semiring::ALL.map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(names).try_map(|name| {
        Semiring::ALL.into_iter().find(|it| it.name() == name).ok_or("unknown semiring")
    })
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, String> {
    // The process ends next, which frees a large program faster than dropping it.
    let mut host = std::mem::ManuallyDrop::new(arguments.limits.host());
    let root = arguments.input.read(&mut host, &arguments.file)?;
    let snapshot = host.analysis();
    let wording = Wording { db: snapshot.db(), root, digits: arguments.digits.into() };
    let options = Options {
        top: arguments.top,
        facts: if arguments.json { usize::MAX } else { text::MOST_FACTS },
        steps: if arguments.json { JSON_STEPS } else { TEXT_STEPS },
        counting: COUNTING_STEPS,
        semiring: arguments.semiring,
        picture: arguments.format != Format::Text,
        limits: arguments.limits.limits(),
    };
    let (explanation, _) = progress::watch(options.limits, || {
        explain::explain(wording.db, root, &arguments.atom, options)
    })?;
    let output = match arguments.json {
        true => as_json(&snapshot, &explanation, wording),
        false => {
            report::annotate(
                &snapshot,
                explanation.diagnostics.iter().filter(|it| it.severity != Severity::Hint),
            );
            for_people(&explanation, arguments.format, wording)
        }
    };
    print(|out| out.write_all(output.as_bytes()))?;
    let own = match explanation.withheld {
        None if explanation.is_exact() && !explanation.is_partial => Status::Fine,
        None | Some(Doubt::TooCostly) => Status::Inexact,
        Some(_) => Status::ProgramError,
    };
    Ok(own.max(report::status(&explanation.diagnostics)))
}

fn for_people(explanation: &Explanation, format: Format, wording: Wording) -> String {
    let lines = || text::lines(explanation, wording).into_iter().map(|line| line.text + "\n");
    match (format, &explanation.graph) {
        (Format::Dot, Some(graph)) => picture::dot(graph, wording.digits),
        (Format::Svg, Some(graph)) => picture::svg(graph, wording.digits),
        (Format::Text, _) if explanation.withheld.is_none() => lines().collect(),
        _ => {
            let reason = explanation
                .withheld
                .map_or("the graph is out of reach within the limits", Doubt::reason);
            report::note(&format!("there is no explanation: {reason}"));
            String::new()
        }
    }
}

/// Counts are written with all their digits, which `serde_json`'s numbers cannot hold.
fn as_json(snapshot: &Analysis, explanation: &Explanation, wording: Wording) -> String {
    let mut object = json::object(explanation, wording, &|_| None);
    object.insert(
        "diagnostics".to_owned(),
        serde_json::json!(report::json(snapshot, &explanation.diagnostics)),
    );
    let mut entries: std::collections::BTreeMap<_, _> =
        object.iter().map(|(key, value)| (key.as_str(), value.to_string())).collect();
    for (key, count) in json::counts(explanation) {
        entries.extend(
            count.filter(|it| it.bits() <= LARGEST_COUNT_BITS).map(|it| (key, it.to_string())),
        );
    }
    let entries: Vec<_> = entries.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
    format!("{{{}}}\n", entries.join(","))
}

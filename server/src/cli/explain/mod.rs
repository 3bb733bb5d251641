//! `problens explain`.

mod arguments;
mod html;

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use problens_analysis::{
    Doubt, ExplainOptions, Explanation, ExplanationPart, ExplanationTable, Settings,
};

pub(super) use self::arguments::ExplainArguments;
use self::arguments::ExplanationFormat::{Csv, Dot, Html, Svg, Text};
use super::{Status, csv_text, print, progress, report};

/// The most steps of one proof, for a program to read.
const JSON_STEPS: usize = 1000;
/// Most readers of JSON refuse a number that is past the range of a double.
const LARGEST_COUNT_BITS: u64 = 1000;
/// The most facts of one set on a page, where they fold.
const HTML_FACTS: usize = 200;

pub(super) fn run(arguments: &ExplainArguments) -> Result<Status, String> {
    let parts = arguments.parts();
    if arguments.format == Csv && table(&Explanation::default(), arguments, &parts).is_none() {
        return Err("a CSV file holds one table: the witnesses, cuts, influence, importance, weights or observations, or a sweep".to_owned());
    }
    let atom = arguments.atom()?;
    let (mut host, root) = arguments.program.open(arguments.files())?;
    host.set_settings(Settings {
        digits: arguments.digits(),
        ..arguments.program.limits.settings()
    });
    let analysis = host.analysis();
    let explain = || analysis.explain(root, atom, options(arguments, &parts));
    let explained = ManuallyDrop::new(progress::watch(arguments.program.limits.limits(), explain)?);
    let (explanation, diagnostics) = (&explained.0, &explained.0.diagnostics);
    let stats = arguments.program.stats(&analysis, root)?;
    report::result(&analysis, arguments.json, explanation, diagnostics, stats, || {
        print(|out| write(out, explanation, arguments, &parts))
    })?;
    let own = match explanation.withheld {
        None if explanation.exact && !explanation.partial => Status::Fine,
        None | Some(Doubt::TooCostly | Doubt::Undecided | Doubt::Continuous) => Status::Inexact,
        Some(_) => Status::ProgramError,
    };
    Ok(own.max(report::status(diagnostics)))
}

fn options<'a>(
    arguments: &'a ExplainArguments,
    parts: &'a [ExplanationPart],
) -> ExplainOptions<'a> {
    let usual = ExplainOptions::default();
    let options = ExplainOptions {
        parts,
        top: arguments.top(),
        order: arguments.sort,
        // Whoever asks for every set waits for them, until the timeout.
        counting: if arguments.top() == usize::MAX { u64::MAX } else { usual.counting },
        observable: &arguments.observable,
        sweep: arguments.sweep(),
        semiring: arguments.semiring,
        picture: matches!(arguments.format, Dot | Svg),
        ..usual
    };
    match arguments.format {
        _ if arguments.json => ExplainOptions {
            facts: usize::MAX,
            steps: JSON_STEPS,
            count_bits: LARGEST_COUNT_BITS,
            ..options
        },
        Csv => ExplainOptions { facts: usize::MAX, ..options },
        // One more than the page shows, so that it can tell where a list goes on.
        Html => ExplainOptions {
            top: options.top.saturating_add(1),
            facts: HTML_FACTS,
            picture: parts.contains(&ExplanationPart::Proofs),
            ..options
        },
        Text | Dot | Svg => options,
    }
}

fn write(
    out: &mut dyn Write,
    explanation: &Explanation,
    arguments: &ExplainArguments,
    parts: &[ExplanationPart],
) -> io::Result<()> {
    if let Some(doubt) = explanation.withheld {
        report::note(&format!("there is no explanation: {}", doubt.reason()));
        return Ok(());
    }
    let (graph, digits) = (explanation.graph.iter(), arguments.digits());
    match arguments.format {
        Text => explanation.lines().iter().try_for_each(|line| writeln!(out, "{}", line.text)),
        Dot => write!(out, "{}", graph.map(|it| it.dot(digits)).collect::<String>()),
        Svg => write!(out, "{}", graph.map(|it| it.svg(digits)).collect::<String>()),
        Html => {
            let subject = (explanation, &arguments.program.scenario());
            html::write(out, subject, (arguments.top(), digits), &command_line(arguments))
        }
        Csv => {
            explanation.notes.iter().for_each(|it| report::note(it));
            table(explanation, arguments, parts).map_or(Ok(()), |it| write_csv(out, it))
        }
    }
}

/// The one table that is asked for, if it is just one.
fn table<'a>(
    explanation: &'a Explanation,
    arguments: &ExplainArguments,
    parts: &[ExplanationPart],
) -> Option<ExplanationTable<'a>> {
    match (parts, arguments.sweep(), arguments.semiring) {
        ([], Some(_), None) => Some(explanation.sweep_table()),
        ([part], None, None) => explanation.table(*part),
        _ => None,
    }
}

fn write_csv(out: &mut dyn Write, table: ExplanationTable) -> io::Result<()> {
    let ExplanationTable { mut titles, has_places, mut rows } = table;
    titles.extend(has_places.then(|| "place".to_owned()));
    csv_text::write_row(out, titles)?;
    rows.try_for_each(|row| {
        let place = has_places.then(|| row.place.map(ToString::to_string).unwrap_or_default());
        let numbers = row.numbers.iter().map(|it| it.trim_start_matches('+').into());
        let names = row.names.iter().map(|it| csv_text::atom(it));
        csv_text::write_row(out, numbers.chain(names).chain(place.as_deref().map(csv_text::label)))
    })
}

/// The version and the arguments, which tell a reader of the page what it assumes. A file is
/// given by its name alone, and the words are quoted as a shell needs them.
fn command_line(arguments: &ExplainArguments) -> String {
    let words = std::env::args_os().skip(1).map(|word| {
        let file = arguments.files().iter().find(|it| it.as_os_str() == word);
        for_shell(&file.and_then(|it| it.file_name()).unwrap_or(&word).to_string_lossy())
    });
    format!("problens {}: {}", env!("CARGO_PKG_VERSION"), words.collect::<Vec<_>>().join(" "))
}

fn for_shell(word: &str) -> String {
    if word.chars().all(|it| it.is_alphanumeric() || "_-.,=@".contains(it)) {
        word.to_owned()
    } else if word.contains('\'') && !word.contains(['"', '$', '`', '!']) && !word.contains(r"\\") {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

//! `problens sample`.

use std::cell::RefCell;
use std::io::{self, Write};
use std::iter::Take;

use problens_analysis::{Analysis, Samples};
use serde::{Serialize, Serializer};

use super::tasks::{Common, Queries};
use super::{Status, csv_text, report};

#[derive(clap::Args)]
pub(super) struct SampleArguments {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    queries: Queries,
    /// How many worlds to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same worlds
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A row for each world, or observations for `learn`
    #[arg(long, default_value = "csv", conflicts_with = "json")]
    format: SampleFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum SampleFormat {
    Csv,
    Examples,
}

/// The worlds are drawn as they are written, so any number of them fits in memory.
#[derive(Default, Serialize)]
struct SampleTable {
    atoms: Vec<String>,
    #[serde(serialize_with = "drawn")]
    samples: RefCell<Option<Take<Samples>>>,
}

fn drawn<S: Serializer>(rows: &RefCell<Option<Take<Samples>>>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(rows.take().into_iter().flatten())
}

pub(super) fn run(arguments: &SampleArguments) -> Result<Status, String> {
    let SampleArguments { common, queries, count, seed, format } = arguments;
    let solve = |analysis: &Analysis, root| analysis.sample(root, &queries.query, *seed);
    let table = |it: Samples| SampleTable {
        atoms: it.atoms.clone(),
        samples: Some(it.take(*count)).into(),
    };
    let (table, status) = common.run(solve, table, |SampleTable { atoms, samples }, out| {
        let rows = samples.take().into_iter().flatten();
        match format {
            _ if atoms.is_empty() => Ok(()),
            SampleFormat::Csv => write_csv(atoms, rows, out),
            SampleFormat::Examples => write_examples(atoms, rows, out),
        }
    })?;
    if table.atoms.is_empty() && status == Status::Fine && !common.json {
        report::note("there is no query; add one, or pass --query ATOM");
    }
    Ok(status)
}

fn write_csv(
    atoms: &[String],
    mut rows: impl Iterator<Item = Vec<bool>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    csv_text::write_row(out, atoms.iter().map(|it| csv_text::atom(it)))?;
    rows.try_for_each(|row| {
        csv_text::write_row(out, row.iter().map(|it| if *it { "true" } else { "false" }))
    })
}

fn write_examples(
    atoms: &[String],
    rows: impl Iterator<Item = Vec<bool>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for row in rows {
        atoms
            .iter()
            .zip(row)
            .try_for_each(|(atom, holds)| writeln!(out, "evidence({atom}, {holds})."))?;
        writeln!(out, "---")?;
    }
    Ok(())
}

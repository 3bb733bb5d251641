//! `problens sample`.

use std::cell::RefCell;
use std::io::{self, Write};

use problens_analysis::{Analysis, Sampled, Samples};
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
    #[arg(short = 'n', short_alias = 'N', long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same worlds
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A row for each world, observations for `learn`, or the atoms that hold
    #[arg(long, default_value = "csv", conflicts_with = "json")]
    format: SampleFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum SampleFormat {
    Csv,
    Examples,
    Facts,
}

/// Exact samples are drawn as they are written, so any number of them fits in memory.
#[derive(Default, Serialize)]
struct SampleTable {
    atoms: Vec<String>,
    #[serde(serialize_with = "drawn")]
    samples: RefCell<Option<Samples>>,
}

fn drawn<S: Serializer>(rows: &RefCell<Option<Samples>>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(rows.take().into_iter().flatten())
}

pub(super) fn run(arguments: &SampleArguments) -> Result<Status, String> {
    let SampleArguments { common, queries, count, seed, format } = arguments;
    let solve = |analysis: &Analysis, root| analysis.sample(root, &queries.query, *count, *seed);
    let table = |it: Samples| SampleTable { atoms: it.atoms.clone(), samples: Some(it).into() };
    let (table, status) = common.run(solve, table, |SampleTable { atoms, samples }, out| {
        let rows = samples.take().into_iter().flatten();
        match format {
            _ if atoms.is_empty() => Ok(()),
            SampleFormat::Csv => write_csv(atoms, rows, out),
            SampleFormat::Examples => write_worlds(atoms, rows, observation, out),
            SampleFormat::Facts => write_worlds(atoms, rows, fact, out),
        }
    })?;
    if table.atoms.is_empty() && status == Status::Fine && !common.json {
        report::note("there is no query with an instance; add one, or pass --query ATOM");
    }
    Ok(status)
}

fn write_csv(
    atoms: &[String],
    mut rows: impl Iterator<Item = Vec<Sampled>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    csv_text::write_row(out, atoms.iter().map(|it| csv_text::atom(it)))?;
    let cell = |entry| match entry {
        Sampled::Truth(holds) => holds.to_string(),
        Sampled::Number(value) => value.to_string(),
        Sampled::Term(value) => csv_text::atom(&value).into_owned(),
    };
    rows.try_for_each(|row| csv_text::write_row(out, row.into_iter().map(cell)))
}

/// Writes the lines that `line` gives for the atoms of each world, and then `---`.
fn write_worlds(
    atoms: &[String],
    rows: impl Iterator<Item = Vec<Sampled>>,
    line: fn(&str, Sampled) -> Option<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for row in rows {
        let mut lines = atoms.iter().zip(row).filter_map(|(atom, entry)| line(atom, entry));
        lines.try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "---")?;
    }
    Ok(())
}

fn observation(atom: &str, entry: Sampled) -> Option<String> {
    Some(format!("evidence({atom}, {}).", entry != Sampled::Truth(false)))
}

fn fact(atom: &str, entry: Sampled) -> Option<String> {
    match entry {
        Sampled::Truth(holds) => holds.then(|| format!("{atom}.")),
        Sampled::Number(value) => Some(format!("{atom} = {value}.")),
        Sampled::Term(value) => Some(format!("{atom} = {value}.")),
    }
}

//! `problens mpe`, `map` and `decide`.

use std::io::{self, Write};
use std::path::PathBuf;

use problens_analysis::{Analysis, Assigned, Doubt, FileId, Solved};
use serde::Serialize;

use super::input::ProgramOptions;
use super::{Status, print, progress, report};

/// What every task takes.
#[derive(clap::Args)]
pub(super) struct Common {
    /// The program, in one file or several; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the result and diagnostics as one JSON object
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    program: ProgramOptions,
}

#[derive(clap::Args)]
pub(super) struct TaskArguments {
    #[command(flatten)]
    common: Common,
    /// Significant digits of a number
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(4..=14))]
    digits: u8,
}

#[derive(clap::Args)]
pub(super) struct Queries {
    /// Take this instead of the file's queries; may be repeated
    #[arg(long, value_name = "ATOM")]
    pub(super) query: Vec<String>,
}

pub(super) fn mpe(arguments: &TaskArguments, queries: &Queries) -> Result<Status, String> {
    let solve = |analysis: &Analysis, root| analysis.mpe(root, &queries.query);
    let (world, status) = arguments.common.run(
        solve,
        |it| it,
        |world, out| {
            write_heads(&world.assignment, out)?;
            writeln!(
                out,
                "probability given the evidence: {}",
                world.display(arguments.digits.into())
            )
        },
    )?;
    if world.exact && world.assignment.is_empty() && !arguments.common.json {
        report::note("no observation or query reaches a probability; pass --evidence ATOM");
    }
    Ok(status)
}

pub(super) fn map(arguments: &TaskArguments, queries: &Queries) -> Result<Status, String> {
    let solve = |analysis: &Analysis, root| analysis.map(root, &queries.query);
    let (truth, status) = arguments.common.run(
        solve,
        |it| it,
        |truth, out| {
            truth
                .assignment
                .iter()
                .try_for_each(|it| writeln!(out, "{}: {}", it.atom, it.holds))?;
            writeln!(
                out,
                "probability given the evidence: {}",
                truth.display(arguments.digits.into())
            )
        },
    )?;
    if truth.exact && truth.assignment.is_empty() && !arguments.common.json {
        report::note("there is no query; add one, or pass --query ATOM");
    }
    Ok(status.max(exactness(truth.upper.is_none())))
}

pub(super) fn decide(arguments: &TaskArguments) -> Result<Status, String> {
    let digits = arguments.digits.into();
    let (strategy, status) = arguments.common.run(
        Analysis::decide,
        |it| it,
        |strategy, out| {
            write_heads(&strategy.assignment, out)?;
            writeln!(out, "expected utility: {}", strategy.display(digits))?;
            (strategy.answers.iter()).try_for_each(|it| {
                writeln!(out, "{} under this strategy: {}", it.atom, it.display(digits))
            })
        },
    )?;
    if strategy.exact && strategy.utilities.is_empty() && !arguments.common.json {
        report::note("there is no utility; add one, such as `utility(win, 10).`");
    }
    let is_exact = strategy.upper.is_none() && strategy.answers.iter().all(|it| it.exact);
    Ok(status.max(exactness(is_exact)))
}

impl Common {
    /// Solves a task and prints the result, as `write` does or as JSON. With none it gives the default.
    pub(super) fn run<T, Shown: Serialize + Default>(
        &self,
        solve: impl FnOnce(&Analysis, FileId) -> problens_analysis::Result<Solved<T>>,
        show: impl FnOnce(T) -> Shown,
        write: impl FnOnce(&Shown, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(Shown, Status), String> {
        let (host, root) = self.program.open(&self.files)?;
        let analysis = host.analysis();
        let Solved { result, diagnostics, printed } =
            progress::watch(self.program.limits.limits(), || solve(&analysis, root))?;
        report::printed(&printed);
        let (doubt, result) =
            (result.as_ref().err().copied(), result.map(show).unwrap_or_default());
        let stats = self.program.stats(&analysis, root)?;
        report::result(&analysis, self.json, &result, &diagnostics, stats, || {
            print(|out| if doubt.is_none() { write(&result, out) } else { Ok(()) })
        })?;
        let status = match doubt {
            None => Status::Fine,
            Some(Doubt::TooCostly) => {
                report::note("there is no result within the limits; raise --timeout or --memory");
                Status::Inexact
            }
            Some(doubt) => {
                report::note(&format!("there is no result, since {}", doubt.reason()));
                Status::ProgramError
            }
        };
        Ok((result, status.max(report::status(&diagnostics))))
    }
}

fn exactness(is_exact: bool) -> Status {
    if is_exact { Status::Fine } else { Status::Inexact }
}

fn write_heads(heads: &[Assigned], out: &mut dyn Write) -> io::Result<()> {
    for Assigned { atom, line, holds, bindings } in heads {
        let place: Vec<_> =
            line.iter().map(|it| format!("line {it}")).chain(bindings.clone()).collect();
        let verdict = if *holds { "taken" } else { "not taken" };
        match place.is_empty() {
            true => writeln!(out, "{atom}: {verdict}")?,
            false => writeln!(out, "{atom}: {verdict} ({})", place.join(", "))?,
        }
    }
    Ok(())
}

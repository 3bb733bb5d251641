//! The command line.

mod assertions;
mod cases;
mod check;
mod convert;
mod csv_text;
mod explain;
mod fmt;
mod input;
mod learn;
mod programs;
mod progress;
mod report;
mod run;
mod sample;
mod tasks;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use self::report::{JsonDiagnostic, annotated_source, diagnostics_json};

/// Exact probabilities, explanations and mistakes for Probalog and ProbLog programs.
#[derive(Parser)]
#[command(name = "problens", version, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  problens run model.pl                       Answer the file's queries
  problens run model.pl --query 'path(a, X)'  Ask something else
  problens run model.pl --cases rows.csv      Answer under each row's observations
  problens explain model.pl 'path(a, c)'      See why it holds
  problens check models/                      Find mistakes in every program of a folder

Exit status:
  0 fine, 1 the program has an error or an assertion is not proved,
  2 bad usage or an unreadable file, 3 some answer is not exact";

#[derive(Subcommand)]
enum Command {
    /// Print the probability of each query
    Run(run::RunArguments),
    /// Report every mistake that the editor would show
    Check(check::CheckArguments),
    /// Tell why an atom holds or does not, and what its probability depends on
    Explain(explain::ExplainArguments),
    /// Fit the weights written t(_) to examples
    Learn(learn::LearnArguments),
    /// Find the most probable explanation of the evidence
    Mpe {
        #[command(flatten)]
        arguments: tasks::TaskArguments,
        #[command(flatten)]
        queries: tasks::Queries,
    },
    /// Find the likeliest joint truth of the queried atoms, with all else summed out
    Map {
        #[command(flatten)]
        arguments: tasks::TaskArguments,
        #[command(flatten)]
        queries: tasks::Queries,
    },
    /// Find the decisions with the highest expected utility
    Decide(tasks::TaskArguments),
    /// Draw worlds under the evidence, and print the truth of the queried atoms
    Sample(sample::SampleArguments),
    /// Put programs in the standard layout, changing only white space
    Fmt(fmt::FmtArguments),
    /// Print a Bayesian network in the BIF format as ProbLog
    Convert(convert::ConvertArguments),
    /// Serve an editor over the Language Server Protocol
    Lsp {
        /// Use standard input and output, which is the only way
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ends. Of several, the greatest is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    Inexact,
    ProgramError,
    BadUsage,
}

/// Runs a command line, which starts with the name of the program.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let ending = match CommandLine::parse_from(arguments).command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Learn(arguments) => learn::run(&arguments),
        Command::Mpe { arguments, queries } => tasks::mpe(&arguments, &queries),
        Command::Map { arguments, queries } => tasks::map(&arguments, &queries),
        Command::Decide(arguments) => tasks::decide(&arguments),
        Command::Sample(arguments) => sample::run(&arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Lsp { .. } => return crate::lsp::serve(),
        Command::Completions { shell } => completions(shell),
    };
    ExitCode::from(match ending.unwrap_or_else(|message| report::failure(&message)) {
        Status::Fine => 0,
        Status::ProgramError => 1,
        Status::BadUsage => 2,
        Status::Inexact => 3,
    })
}

fn completions(shell: clap_complete::Shell) -> Result<Status, String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "problens", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(Status::Fine)
}

/// Writes to standard output. A reader that has gone, as `head` does, is no failure.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}"))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<(), String> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

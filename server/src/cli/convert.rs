//! `problens convert`.

use std::path::PathBuf;

use problens_analysis::{AnalysisHost, Disk, is_network};
use serde::Serialize;

use super::input::cannot_read;
use super::{Status, print, print_json, report};

#[derive(clap::Args)]
pub(super) struct ConvertArguments {
    /// The network, in a .bif file
    file: PathBuf,
    /// Print the program and the diagnostics as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ConvertJson<'a> {
    program: Option<String>,
    diagnostics: Vec<report::JsonDiagnostic<'a>>,
}

pub(super) fn run(ConvertArguments { file, json }: &ConvertArguments) -> Result<Status, String> {
    if !is_network(file) {
        return Err(format!("cannot convert {}: its name does not end in .bif", file.display()));
    }
    let mut host = AnalysisHost::new(Disk);
    let root = host.read(file, None).map_err(|error| cannot_read(file, &error))?;
    let analysis = host.analysis();
    let program = analysis.network_as_problog(root);
    let diagnostics = if program.is_some() { Vec::new() } else { analysis.diagnostics(root)? };
    if *json {
        print_json(&ConvertJson {
            program,
            diagnostics: report::diagnostics_json(&analysis, &diagnostics),
        })?;
    } else {
        report::annotate(&analysis, &diagnostics);
        print(|out| out.write_all(program.unwrap_or_default().as_bytes()))?;
    }
    Ok(report::status(&diagnostics))
}

//! The offers to explain an atom. The client carries out their command.

use problens_analysis::{FileId, Lens};
use serde::Serialize;
use tower_lsp_server::ls_types::*;

use super::Reply;
use crate::lsp::snapshot::Snapshot;

/// The argument of the command `problens.explain`.
#[derive(Serialize)]
struct ExplainArgument<'a> {
    uri: Uri,
    position: Position,
    atom: &'a str,
}

pub(crate) fn lenses(snapshot: &Snapshot, file: FileId, (): &()) -> Reply<Vec<CodeLens>> {
    let convert = |lens: Lens| {
        let range = snapshot.range(lens.atom);
        Some(CodeLens { range, command: Some(command(snapshot, lens)?), data: None })
    };
    Ok(Some(snapshot.analysis.lenses(file)?.into_iter().filter_map(convert).collect()))
}

/// `None` for a client that does not have the command.
pub(super) fn command(snapshot: &Snapshot, Lens { title, atom }: Lens) -> Option<Command> {
    let Location { uri, range } = snapshot.location(atom).filter(|_| snapshot.support.explain)?;
    let atom = &snapshot.analysis.text(atom.file)[atom.range];
    let argument =
        serde_json::to_value(ExplainArgument { uri, position: range.start, atom }).ok()?;
    Some(Command::new(title, "problens.explain".to_owned(), Some(vec![argument])))
}

//! The atoms for which an editor offers an explanation.

use problens_engine::program::{Site, Statement};
use serde::Serialize;

use crate::phrase::{abridge, one_line};
use crate::source::{self, Db, FileId, Role, Span, TextRange, TextSize};

/// An editor lays out every lens of a file at once.
const MAX_LENSES: usize = 500;
const LONGEST_ATOM: usize = 60;

/// An offer to explain an atom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Lens {
    /// The words of the offer.
    pub title: String,
    /// The atom, whose text is what to ask for.
    pub atom: Span,
}

/// A lens on each query and observation. If there are too many, the queries are kept.
pub(crate) fn lenses(db: &dyn Db, file: FileId) -> Vec<Lens> {
    let whole = TextRange::up_to(TextSize::of(file.text(db)));
    let (mut queries, mut observations) = (Vec::new(), Vec::new());
    for placed in source::statements_in(db, file, file, whole) {
        let site = |node| Site { block: placed.block, node };
        match *placed.statement {
            Statement::Query { goal, .. } => queries.push((site(goal), true)),
            Statement::Observation { goal, .. } => observations.push((site(goal), false)),
            _ => {}
        }
    }
    let lens = |(goal, is_query): (Site, bool)| {
        // The end of a negated goal is within the atom that it negates.
        let whole = source::span(db, file, goal).range;
        let atom =
            source::atom_at(db, file, file, whole.end()).filter(|it| it.role != Role::Body)?;
        let range = if is_query { whole } else { atom.range };
        Some(Lens { title: "Explain".to_owned(), atom: Span { file, range } })
    };
    queries.into_iter().chain(observations).take(MAX_LENSES).filter_map(lens).collect()
}

/// The offer for the innermost atom at an offset.
pub(crate) fn lens_at(db: &dyn Db, file: FileId, offset: TextSize) -> Option<Lens> {
    let atom = Span { file, range: source::atom_at(db, file, file, offset)?.range };
    let title = format!("Explain {}", abridge(one_line(atom.text(db)), LONGEST_ATOM));
    Some(Lens { title, atom })
}

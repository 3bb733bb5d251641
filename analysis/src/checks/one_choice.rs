//! Facts whose probabilities sum to 1 are often meant to exclude each other, but as separate
//! statements they are independent. This offers to join them with `;`.

use problens_engine::program::{Head, Shape, Statement, Weight};
use problens_syntax::{TextRange, TextSize};

use crate::diagnostic::{Edit, Fix};
use crate::source::{self, Db, Dialect, FileId, PlacedStatement, Span};

/// How far from the cursor the other facts are looked for.
const REACH: TextSize = TextSize::new(4096);

#[derive(Clone, Copy)]
struct WeightedFact<'a> {
    /// The name, or `None` for any atom with no arguments.
    predicate: Option<&'a str>,
    probability: f64,
    range: TextRange,
}

pub(super) fn assist(db: &dyn Db, root: FileId, at: Span) -> Option<Fix> {
    if at.file.dialect(db) != Dialect::Problog {
        return None;
    }
    let cursor = at.range.start();
    let near = TextRange::new(cursor.checked_sub(REACH).unwrap_or_default(), cursor + REACH);
    let statements: Vec<_> =
        source::statements_in(db, root, at.file, near).map(|it| fact(db, root, it)).collect();
    let is_at_cursor = |fact: &WeightedFact<'_>| fact.range.contains_inclusive(cursor);
    let run = statements
        .chunk_by(|a, b| a.map(|it| it.predicate) == b.map(|it| it.predicate))
        .map(|run| run.iter().flatten().copied().collect::<Vec<_>>())
        .find(|run| run.iter().any(is_at_cursor))?;
    let (_, joined) = choice_around(&run, run.iter().position(is_at_cursor)?)?.split_last()?;
    let semicolon = |fact: &WeightedFact<'_>| {
        let full_stop = TextRange::new(fact.range.end() - TextSize::of('.'), fact.range.end());
        Edit { span: Span { range: full_stop, ..at }, text: ";".to_owned() }
    };
    let title =
        format!("Make these {} facts one choice, of which exactly one holds", joined.len() + 1);
    Some(Fix { title, edits: joined.iter().map(semicolon).collect() })
}

/// Divides a run into stretches that sum to 1, from its start, and gives the one with `index`.
fn choice_around<'r, 'a>(
    run: &'r [WeightedFact<'a>],
    index: usize,
) -> Option<&'r [WeightedFact<'a>]> {
    let mut start = 0;
    while start <= index {
        let mut sum = 0.0;
        let last = (start..run.len()).find(|&next| {
            sum += run[next].probability;
            sum >= 1.0 - 1e-6
        })?;
        if sum > 1.0 + 1e-6 || last == start {
            start += 1;
        } else if last >= index {
            return Some(&run[start..=last]);
        } else {
            start = last + 1;
        }
    }
    None
}

fn fact<'a>(db: &'a dyn Db, root: FileId, placed: PlacedStatement<'_>) -> Option<WeightedFact<'a>> {
    let block = &source::program(db, root).blocks[placed.block as usize];
    let &Statement::Clause { heads, body: None } = placed.statement else { return None };
    let &[Head { atom, weight: Weight::Slot(slot), .. }] = block.heads(heads) else { return None };
    let predicate = match block.term(atom).shape() {
        Shape::Compound(name) => Some(name),
        _ => None,
    };
    let probability = source::weights(db, root).blocks[placed.block as usize][slot as usize];
    Some(WeightedFact { predicate, probability, range: placed.range })
}

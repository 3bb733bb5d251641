//! The rows of a table as sets of observations.
//!
//! A column is named by an atom and holds its truth, or by a predicate of one argument and holds
//! its value. An empty cell observes nothing.

use problens_engine::ground::unescaped;
use problens_engine::program::{Leaf, Program, Shape, Statement};
use problens_syntax::{Dialect, LINE_BREAKS, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{decimal, integer};
use super::layout::{TableLayout, layout};
use crate::phrase::quoted;
use crate::source::constant::Constant;
use crate::source::file::{Db, FileId, Span};
use crate::source::flaw::DataError;
use crate::source::lower::lower_goal;

/// The spellings of false and of true. pandas writes floats in a column that has a gap.
const TRUTHS: [[&str; 4]; 2] = [["false", "no", "0", "0.0"], ["true", "yes", "1", "1.0"]];

/// Sets of observations, as a table with a row for each.
#[derive(Clone, Debug, Default)]
pub struct Cases {
    pub(crate) columns: Vec<CaseColumn>,
    count: usize,
    /// The place of each case, if they are from a file.
    pub(crate) spans: Vec<Span>,
    /// The place of the names of the columns, likewise.
    pub(crate) header: Option<Span>,
    /// What each case is called, if a column says so.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CaseColumn {
    pub(crate) name: String,
    /// Each atom as the dialect writes it, and whether it holds.
    pub(crate) observations: Vec<(String, bool)>,
    /// For each case, a position in `observations`.
    pub(crate) cells: Vec<Option<u32>>,
}

/// A cell that comes with its type.
#[derive(Clone, Debug)]
pub enum Cell {
    /// The truth of the column's atom, or a value such as a network's state `TRUE`.
    Truth(bool),
    /// Any other value.
    Value(Constant),
}

impl Cases {
    /// This many cases that observe nothing.
    pub fn new(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The atoms that a case observes, each with its truth.
    pub fn observations(&self, case: usize) -> impl Iterator<Item = (&str, bool)> {
        let observed =
            self.columns.iter().filter_map(move |it| it.observations.get(it.cells[case]? as usize));
        observed.map(|(atom, holds)| (&**atom, *holds))
    }

    /// The text of a file of examples to learn from.
    pub fn as_examples(&self) -> String {
        let example = |case| {
            let lines = self
                .observations(case)
                .map(|(atom, holds)| format!("evidence({atom}, {holds}).\n"));
            lines.collect::<String>()
        };
        (0..self.count).map(example).collect::<Vec<_>>().join("---\n")
    }

    /// The numbers of a case's observations, where `all` has those of each column's.
    pub(crate) fn positions(&self, case: usize, all: &[Vec<usize>]) -> Vec<usize> {
        self.columns
            .iter()
            .zip(all)
            .filter_map(|(it, own)| Some(own[it.cells[case]? as usize]))
            .collect()
    }

    /// One case with these atoms and truths, unless it has an atom twice.
    pub(crate) fn single<'a>(observations: impl Iterator<Item = (&'a str, bool)>) -> Option<Self> {
        let column = |(atom, holds): (&str, bool)| CaseColumn {
            name: atom.to_owned(),
            observations: either_way(atom),
            cells: vec![Some(u32::from(holds))],
        };
        let columns: Vec<_> = observations.map(column).collect();
        let names: FxHashSet<_> = columns.iter().map(|it| &it.name).collect();
        (names.len() == columns.len()).then(|| Self { columns, ..Self::new(1) })
    }

    /// Reads a CSV file. The column that is called `id` observes nothing, and names each case.
    pub(crate) fn read(
        db: &dyn Db,
        file: FileId,
        program: &Program,
        dialect: Dialect,
        id: Option<&str>,
    ) -> Result<Self, DataError> {
        let text = file.text(db);
        let TableLayout { header, has_decimal_commas, mut rows, .. } = layout(text, true)?;
        let in_header = |message| DataError::new(header.range, message);
        let names: Vec<_> = header.cells().take(header.width(0)).collect();
        let id = id.map(|id| names.iter().position(|it| *it == id).ok_or(id)).transpose();
        let id = id.map_err(|id| in_header(format!("no column is named {}", quoted(id))))?;
        let (mut cases, mut readers) = (Self::default(), Vec::new());
        for (position, name) in names.iter().enumerate().filter(|it| Some(it.0) != id) {
            let reader = ColumnReader::new(name, program, dialect).map_err(in_header)?;
            readers.push((position, reader, FxHashMap::<String, u32>::default()));
        }
        cases.header = Some(Span { file, range: header.range });
        let mut end = header.range.end();
        while let Some(row) = rows.next_or_empty() {
            db.unwind_if_revision_cancelled();
            let is_padding = row.range.is_empty() || id.is_some() && row.width(0) == 0;
            if is_padding {
                continue;
            }
            // A spreadsheet saves an empty cell of a lone column as an empty line.
            if let ([(_, reader, _)], None) = (&mut readers[..], id) {
                let gap = TextRange::new(end, row.range.start());
                let breaks = text[gap].replace("\r\n", "\n").matches(LINE_BREAKS).count();
                for _ in 1..breaks {
                    reader.column.cells.push(None);
                    cases.spans.push(Span { file, range: gap });
                }
                end = row.range.end();
            }
            let error = |message| DataError::new(row.range, message);
            row.check(&text[row.range], names.len()).map_err(error)?;
            for (position, reader, known) in &mut readers {
                let cell = row.cell(*position);
                if !cell.is_empty() && !known.contains_key(cell) {
                    let observation = reader.written(cell, has_decimal_commas).map_err(error)?;
                    known.insert(cell.to_owned(), observation);
                }
                reader.column.cells.push(known.get(cell).copied());
            }
            cases.names.extend(id.map(|it| row.cell(it).to_owned()));
            cases.spans.push(Span { file, range: row.range });
        }
        cases.count = cases.spans.len();
        cases.columns = readers.into_iter().map(|it| it.1.column).collect();
        Ok(cases)
    }

    /// Adds a column that has, for each case, a position among some `values`. The error is a message.
    pub(crate) fn push_column(
        &mut self,
        (program, dialect): (&Program, Dialect),
        name: &str,
        values: &[Cell],
        cells: &[Option<u32>],
    ) -> Result<(), String> {
        let mut reader = ColumnReader::new(name, program, dialect)?;
        let positions = values.iter().map(|it| reader.typed(it)).collect::<Result<Vec<_>, _>>()?;
        if cells.len() != self.count
            || cells.iter().flatten().any(|it| *it as usize >= values.len())
        {
            return Err(format!("column {} does not have a cell for each case", quoted(name)));
        }
        reader.column.cells = cells.iter().map(|it| it.map(|it| positions[it as usize])).collect();
        self.columns.push(reader.column);
        Ok(())
    }
}

/// The observations of a column of truths, false first.
fn either_way(atom: &str) -> Vec<(String, bool)> {
    [false, true].map(|holds| (atom.to_owned(), holds)).into()
}

/// Turns the cells of one column into positions among its observations.
struct ColumnReader {
    column: CaseColumn,
    dialect: Dialect,
    /// Whether its name is a bare word that the program does not define.
    is_foreign: bool,
    /// If the column holds values, their predicate and those of them that its heads have as text:
    /// a network's state `1` is not a number.
    values: Option<(String, FxHashSet<String>)>,
}

impl ColumnReader {
    fn new(name: &str, program: &Program, dialect: Dialect) -> Result<Self, String> {
        let bare = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(name);
        let (mut texts, mut takes_value, mut is_atom) = (FxHashSet::default(), false, false);
        for block in &program.blocks {
            let clauses = block.statements().iter().filter_map(|it| match *it {
                Statement::Clause { heads, .. } => Some(block.heads(heads)),
                _ => None,
            });
            for head in clauses.flatten().map(|it| block.term(it.atom)) {
                match head.shape() {
                    Shape::Leaf(Leaf::Atom(own)) => is_atom |= own == bare,
                    Shape::Compound(own) if own == bare && head.arity() == 1 => {
                        takes_value = true;
                        let value = Some(head.arguments()[0])
                            .filter(|it| it.arity() == 0 && !it.has_variables());
                        if let Some(Constant::Text(text)) =
                            value.map(|it| Constant::of(it, dialect))
                        {
                            texts.insert(text);
                        }
                    }
                    _ => {}
                }
            }
        }
        let (observations, values) = match lower_goal(dialect, name) {
            _ if is_atom => (either_way(&Constant::atom(&unescaped(bare), &[], dialect)), None),
            _ if takes_value => (Vec::new(), Some((unescaped(bare), texts))),
            Ok(_) => (either_way(name), None),
            Err(_) => {
                return Err(format!(
                    "column {} is named neither by an atom nor by a predicate of one argument",
                    quoted(name)
                ));
            }
        };
        let column = CaseColumn { name: name.to_owned(), observations, cells: Vec::new() };
        let is_foreign = !is_atom && !takes_value && !name.contains('(');
        Ok(Self { column, dialect, is_foreign, values })
    }

    fn written(&mut self, cell: &str, has_decimal_commas: bool) -> Result<u32, String> {
        let Some((_, texts)) = &self.values else { return self.truth(cell) };
        Ok(self.value(match (integer(cell), decimal(cell, has_decimal_commas)) {
            _ if texts.contains(cell) => Constant::Text(cell.to_owned()),
            (Some(Leaf::Integer(value)), _) => Constant::Integer(value),
            (Some(_), _) => Constant::BigInteger(cell.to_owned()),
            (None, Some(value)) => Constant::Float(value),
            (None, None) => Constant::Text(cell.to_owned()),
        }))
    }

    /// A reader of tables may have taken the states `TRUE` or `1` for what they look like.
    fn typed(&mut self, cell: &Cell) -> Result<u32, String> {
        match (cell, &self.values) {
            (Cell::Truth(holds), None) => Ok(u32::from(*holds)),
            (Cell::Truth(holds), Some((_, texts))) => {
                let word = holds.to_string();
                let own = texts.iter().filter(|it| it.eq_ignore_ascii_case(&word)).max().cloned();
                Ok(self.value(Constant::Text(own.unwrap_or(word))))
            }
            (Cell::Value(Constant::Integer(value)), _) => self.written(&value.to_string(), false),
            (Cell::Value(value), Some(_)) => Ok(self.value(value.clone())),
            (Cell::Value(Constant::Text(text)), None) => self.truth(text),
            (Cell::Value(value), None) => self.truth(&value.spelling(self.dialect)),
        }
    }

    fn truth(&self, cell: &str) -> Result<u32, String> {
        let truth =
            TRUTHS.iter().position(|all| all.iter().any(|it| it.eq_ignore_ascii_case(cell)));
        truth.map(|it| it as u32).ok_or_else(|| {
            let (cell, atom) = (quoted(cell), quoted(&self.column.name));
            if self.is_foreign {
                return format!("column {atom} is no atom of the program; remove it, or if it names the cases of `run`, say so with `--id`");
            }
            format!("{cell} in column {atom} is not `true` or `false`; leave a missing value empty")
        })
    }

    fn value(&mut self, value: Constant) -> u32 {
        let predicate = self.values.as_ref().map_or("", |it| &it.0);
        self.column.observations.push((Constant::atom(predicate, &[value], self.dialect), true));
        self.column.observations.len() as u32 - 1
    }
}

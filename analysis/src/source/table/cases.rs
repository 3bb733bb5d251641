//! The rows of a table as sets of observations.
//!
//! A column is named by an atom and holds its truth, or by a predicate of one argument and holds
//! its value. An empty cell observes nothing.

use std::sync::Arc;

use problens_engine::program::{Leaf, Program};
use problens_syntax::{Dialect, LINE_BREAKS, TextRange, atom_spelling};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{decimal, integer};
use super::layout::{TableLayout, layout};
use super::names::{ColumnNames, HeadValues};
use crate::phrase::quoted;
use crate::source::constant::Constant;
use crate::source::file::{Db, FileId, Span};
use crate::source::flaw::DataError;
use crate::source::lower::lower_argument;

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
    /// `advice` ends the message about a column that the program does not know.
    pub(crate) fn read(
        db: &dyn Db,
        file: FileId,
        program: &Program,
        dialect: Dialect,
        id: Option<&str>,
        advice: &str,
    ) -> Result<Self, DataError> {
        let text = file.text(db);
        let TableLayout { header, has_decimal_commas, mut rows, .. } = layout(text, true)?;
        let in_header = |message| DataError::new(header.range, message);
        let names: Vec<_> = header.cells().take(header.width(0)).collect();
        let id = id.map(|id| names.iter().position(|it| *it == id).ok_or(id)).transpose();
        let id = id.map_err(|id| in_header(format!("no column is named {}", quoted(id))))?;
        let (mut cases, mut readers) = (Self::default(), Vec::new());
        let known_names = ColumnNames::of(program, dialect);
        for (position, name) in names.iter().enumerate().filter(|it| Some(it.0) != id) {
            let reader = ColumnReader::new(name, &known_names).map_err(in_header)?;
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
                    let advice = if reader.is_foreign { advice } else { "" };
                    let observation = reader
                        .written(cell, has_decimal_commas)
                        .map_err(|why| error(why + advice))?;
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
        names: &ColumnNames,
        name: &str,
        values: &[Cell],
        cells: &[Option<u32>],
    ) -> Result<(), String> {
        let mut reader = ColumnReader::new(name, names)?;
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

impl Cell {
    /// The atom and the truth that it stands for in a column of this name. The error is a message.
    pub(crate) fn observation(
        &self,
        name: &str,
        names: &ColumnNames,
    ) -> Result<(String, bool), String> {
        let refusal = |why| format!("{} is {why}", quoted(name));
        let mut reader = ColumnReader::new(name, names)
            .map_err(|_| refusal("neither an atom nor a predicate of one argument"))?;
        let position = reader.typed(self).map_err(|_| {
            refusal("no predicate of one argument, so it can only be true or false")
        })?;
        Ok(reader.column.observations.swap_remove(position as usize))
    }

    /// The same for an intervention. A predicate that is given a value loses its others.
    pub(crate) fn interventions(
        &self,
        name: &str,
        names: &ColumnNames,
    ) -> Result<Vec<(String, bool)>, String> {
        let own = self.observation(name, names)?;
        let Some((predicate, values)) = ColumnReader::new(name, names)?.values else {
            return Ok(vec![own]);
        };
        let atom = |value| format!("{predicate}({value})");
        let mut others: Vec<_> = values.spellings.iter().map(|it| (atom(it), false)).collect();
        others.retain(|it| it.0 != own.0);
        others.sort();
        let why = match others.len() {
            _ if values.has_others => "its other values are not all written out".to_owned(),
            count if count > 1 && count == values.spellings.len() => {
                format!(
                    "{} is not among its values, such as {}",
                    quoted(&own.0),
                    quoted(&others[0].0)
                )
            }
            _ => return Ok([vec![own], others].concat()),
        };
        Err(format!("cannot set {}: {why}; name whole atoms, each true or false", quoted(name)))
    }
}

/// The observations of a column of truths, false first.
fn either_way(atom: &str) -> Vec<(String, bool)> {
    [false, true].map(|holds| (atom.to_owned(), holds)).into()
}

/// Turns the cells of one column into positions among its observations.
struct ColumnReader<'a> {
    column: CaseColumn,
    names: &'a ColumnNames,
    /// Whether its name is a bare word that the program does not define.
    is_foreign: bool,
    /// If the column holds values, their predicate as it is written, and those that its heads have.
    values: Option<(String, Arc<HeadValues>)>,
}

impl<'a> ColumnReader<'a> {
    fn new(name: &str, names: &'a ColumnNames) -> Result<Self, String> {
        let bare = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(name);
        let (dialect, is_atom) = (names.dialect, names.atoms.contains(bare));
        let takes_value = names.predicates.contains_key(bare);
        let (written, no_arguments) = match dialect {
            Dialect::Problog => (atom_spelling(bare), ""),
            Dialect::Probalog => (bare.into(), "()"),
        };
        let (observations, values) = match lower_argument(dialect, name.trim_end_matches('.')) {
            _ if is_atom => (either_way(&format!("{written}{no_arguments}")), None),
            _ if takes_value => {
                (Vec::new(), Some((written.into(), names.predicates[bare].clone())))
            }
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
        Ok(Self { column, names, is_foreign, values })
    }

    fn written(&mut self, cell: &str, has_decimal_commas: bool) -> Result<u32, String> {
        if self.values.is_none() {
            return self.truth(cell);
        }
        let (text, number) =
            (Constant::Text(cell.to_owned()), (integer(cell), decimal(cell, has_decimal_commas)));
        Ok(self.value(match number {
            _ if self.has_head(&text) => text,
            _ if cell == "[]" && self.names.dialect == Dialect::Problog => {
                Constant::List(Vec::new())
            }
            (Some(Leaf::Integer(value)), _) => self.as_in_heads(Constant::Integer(value)),
            (Some(_), _) => Constant::BigInteger(cell.to_owned()),
            (None, Some(value)) => self.as_in_heads(Constant::Float(value)),
            (None, None) => text,
        }))
    }

    /// A reader of tables may have taken the states `TRUE` or `1` for what they look like.
    fn typed(&mut self, cell: &Cell) -> Result<u32, String> {
        match (cell, &self.values) {
            (Cell::Truth(holds), None) => Ok(u32::from(*holds)),
            (Cell::Truth(holds), Some((_, values))) => {
                let own = values.truths[usize::from(*holds)].clone();
                Ok(self.value(Constant::Text(own.unwrap_or_else(|| holds.to_string()))))
            }
            (Cell::Value(value), Some(_)) => Ok(self.value(self.as_in_heads(value.clone()))),
            (Cell::Value(Constant::Text(text)), None) => self.truth(text),
            (Cell::Value(value), None) => self.truth(&self.names.spelling(value)),
        }
    }

    /// A whole number in the form that a head has, if only that one: a network's state `1` is text,
    /// and a data frame turns integers into floats.
    fn as_in_heads(&self, value: Constant) -> Constant {
        let whole = match value {
            Constant::Integer(whole) => whole,
            Constant::Float(float) if float as i64 as f64 == float => float as i64,
            _ => return value,
        };
        let forms = [
            Constant::Integer(whole),
            Constant::Text(whole.to_string()),
            Constant::Float(whole as f64),
        ];
        let other = forms.into_iter().find(|it| self.has_head(it));
        other.filter(|_| !self.has_head(&value)).unwrap_or(value)
    }

    fn has_head(&self, value: &Constant) -> bool {
        self.values.as_ref().is_some_and(|it| it.1.spellings.contains(&self.names.spelling(value)))
    }

    fn truth(&self, cell: &str) -> Result<u32, String> {
        let truth =
            TRUTHS.iter().position(|all| all.iter().any(|it| it.eq_ignore_ascii_case(cell)));
        truth.map(|it| it as u32).ok_or_else(|| {
            let (cell, atom) = (quoted(cell), quoted(&self.column.name));
            if self.is_foreign {
                return format!("column {atom} is no atom of the program; remove it");
            }
            format!("{cell} in column {atom} is not `true` or `false`; leave a missing value empty")
        })
    }

    fn value(&mut self, value: Constant) -> u32 {
        let predicate = self.values.as_ref().map_or("", |it| &it.0);
        self.column
            .observations
            .push((format!("{predicate}({})", self.names.spelling(&value)), true));
        self.column.observations.len() as u32 - 1
    }
}

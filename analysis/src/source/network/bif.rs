//! Reads the Bayesian Interchange Format, as bnlearn, pyAgrum, pgmpy and JavaBayes write it.
//!
//! ```text
//! file     = { "network" name "{" "}" | variable | table }
//! variable = "variable" name "{" "type" "discrete" "[" count "]" "{" { state } "}" ";" "}"
//! table    = "probability" "(" name [ "|" ] { parent } ")" "{" { row } "}"
//! row      = ( "(" { state } ")" | "default" | "table" ) { number } ";"
//! ```
//!
//! Any block may also hold `property` lines. Reading stops at the first mistake.

use problens_syntax::{TextRange, TextSize, is_connective};

use super::distribution::{Written, add_outcomes};
use super::model::{BifNetwork, BifRow, BifVariable, ProbabilityTable};
use super::scanner::{Names, Scanner};
use crate::phrase::{counted, quoted};
use crate::source::builtins::is_control;
use crate::source::flaw::DataError;

/// How many atoms all `default` rows may stand for. Each takes a few hundred bytes to run, and
/// one short line can ask for any number of them.
const MAX_DEFAULT_ATOMS: u64 = 2_000_000;

type Parsed<T = ()> = std::result::Result<T, DataError>;

pub(super) fn parse(text: &str) -> Parsed<BifNetwork> {
    let (network, variables, states, numbers, default_atoms) = Default::default();
    let scanner = Scanner::new(text);
    let mut parser = BifParser { scanner, network, variables, states, numbers, default_atoms };
    while !parser.scanner.is_at_end() {
        parser.block()?;
    }
    parser.network.check()?;
    Ok(parser.network)
}

struct BifParser<'a> {
    scanner: Scanner<'a>,
    network: BifNetwork,
    variables: Names<'a>,
    /// For each variable.
    states: Vec<Names<'a>>,
    /// Those of the row that was read last.
    numbers: Vec<Written<'a>>,
    default_atoms: u64,
}

impl<'a> BifParser<'a> {
    fn block(&mut self) -> Parsed {
        let start = self.scanner.start();
        if self.scanner.eat_keyword("network") {
            self.scanner.new_name(|_| false);
            self.scanner.expect(b'{')?;
            self.close_block()
        } else if self.scanner.eat_keyword("variable") {
            self.variable()
        } else if self.scanner.eat_keyword("probability") {
            self.table(start)
        } else {
            Err(self.scanner.expected("`network`, `variable` or `probability`"))
        }
    }

    fn close_block(&mut self) -> Parsed {
        self.scanner.skip_properties()?;
        self.scanner.expect(b'}')?;
        self.scanner.eat(b';');
        Ok(())
    }

    fn variable(&mut self) -> Parsed {
        let start = self.scanner.start();
        let name =
            self.scanner.new_name(|_| false).ok_or_else(|| self.scanner.expected("a name"))?;
        let range = self.scanner.range_from(start);
        if !self.variables.add(name) {
            return Err(DataError::new(range, format!("{} is declared twice", quoted(name))));
        } else if is_reserved(name) {
            let message = format!("{} has a meaning in ProbLog; rename the variable", quoted(name));
            return Err(DataError::new(range, message));
        }
        self.scanner.expect(b'{')?;
        self.scanner.skip_properties()?;
        let states = self.declared_states(range)?;
        let (name, table) = (atom_text(name, range)?, ProbabilityTable::default());
        self.network.variables.push(BifVariable { name, states, range, table });
        self.close_block()
    }

    fn declared_states(&mut self, variable: TextRange) -> Parsed<Vec<String>> {
        let start = self.scanner.start();
        if !(self.scanner.eat_keyword("type") && self.scanner.eat_keyword("discrete")) {
            return Err(self.scanner.expected("`type discrete`"));
        }
        self.scanner.expect(b'[')?;
        let (_, count) = self.scanner.number().ok_or_else(|| self.scanner.expected("a number"))?;
        self.scanner.expect(b']')?;
        self.scanner.expect(b'{')?;
        // Only the count tells whether a space is part of a state or stands between two.
        let separators: [fn(char) -> bool; 2] =
            [|it| it == ',' || it.is_whitespace(), |it| it == ','];
        let [by_spaces, by_commas] = separators.map(|ends| {
            let mut scanner = self.scanner.clone();
            (std::iter::from_fn(|| scanner.new_name(ends)).collect::<Vec<_>>(), scanner)
        });
        let states;
        (states, self.scanner) =
            if by_commas.0.len() as f64 == count { by_commas } else { by_spaces };
        self.scanner.expect(b'}')?;
        let (range, mut names) = (self.scanner.range_from(start), Names::default());
        self.scanner.eat(b';');
        if states.len() as f64 != count || states.is_empty() {
            let message =
                format!("this lists {}, but says {count}", counted(states.len(), "state"));
            return Err(DataError::new(range, message));
        } else if let Some(state) = states.iter().find(|state| !names.add(state)) {
            return Err(DataError::new(range, format!("{} is listed twice", quoted(state))));
        }
        self.states.push(names);
        states.into_iter().map(|state| atom_text(state, variable)).collect()
    }

    fn table(&mut self, start: TextSize) -> Parsed {
        let (child, mut table) = self.header(start)?;
        let mut sizes = table.parents.iter().map(|&parent| self.state_count(parent) as u64);
        let too_large = || DataError::new(table.header, "this table has too many rows to hold");
        let row_count = sizes.try_fold(1, u64::checked_mul).ok_or_else(too_large)?;
        let mut default = None;
        self.scanner.expect(b'{')?;
        loop {
            let start = self.scanner.start();
            if self.scanner.eat(b'(') {
                let combination = self.combination(&table.parents)?;
                let row = self.row(start, child, &mut table)?;
                table.rows.push(BifRow { combination, ..row });
            } else if self.scanner.eat_keyword("table") {
                self.flat_rows(start, child, row_count, &mut table)?;
            } else if self.scanner.eat_keyword("default") {
                if default.replace(self.row(start, child, &mut table)?).is_some() {
                    let range = self.scanner.range_from(start);
                    return Err(DataError::new(range, "this table has a `default` already"));
                }
            } else {
                self.scanner.skip_properties()?;
                if self.scanner.start() == start {
                    break;
                }
            }
        }
        self.close_block()?;
        self.complete(&mut table, row_count, default)?;
        self.network.variables[child].table = table;
        Ok(())
    }

    /// Reads `( child | parents )`, and gives the child with its table, as yet without rows.
    fn header(&mut self, start: TextSize) -> Parsed<(usize, ProbabilityTable)> {
        self.scanner.expect(b'(')?;
        let (child, mut parents) = (self.known_variable()?, Vec::new());
        self.scanner.eat(b'|');
        while !self.scanner.eat(b')') {
            parents.push(self.known_variable()?);
        }
        let (header, mut sorted) = (self.scanner.range_from(start), parents.clone());
        sorted.sort_unstable();
        let problem = match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => format!("{} is a parent twice", self.name(pair[0])),
            None if self.network.variables[child].table.rows.is_empty() => {
                return Ok((
                    child,
                    ProbabilityTable { header, parents, ..ProbabilityTable::default() },
                ));
            }
            None => format!("{} has a `probability` block already", self.name(child)),
        };
        Err(DataError::new(header, problem))
    }

    fn known_variable(&mut self) -> Parsed<usize> {
        self.scanner.known_name(&self.variables).ok_or_else(|| match self.scanner.is_at_name() {
            true => self.scanner.error_at_next(|it| format!("no variable {it} is declared above")),
            false => self.scanner.expected("a variable"),
        })
    }

    fn combination(&mut self, parents: &[usize]) -> Parsed<u64> {
        let mut combination = 0;
        for &parent in parents {
            let Some(state) = self.scanner.known_name(&self.states[parent]) else {
                return Err(self.scanner.expected(&format!("a state of {}", self.name(parent))));
            };
            combination = combination * self.state_count(parent) as u64 + state as u64;
        }
        self.scanner.expect(b')')?;
        Ok(combination)
    }

    /// Reads a probability for each state of `child`. The row's combination is left at 0.
    fn row(
        &mut self,
        start: TextSize,
        child: usize,
        table: &mut ProbabilityTable,
    ) -> Parsed<BifRow> {
        let range = self.numbers(start, child, 1)?;
        let first = table.outcomes.len();
        add_outcomes(self.numbers.iter().copied(), &mut table.outcomes)
            .map_err(|message| DataError::new(range, message))?;
        Ok(BifRow { combination: 0, outcomes: first..table.outcomes.len(), range })
    }

    /// A `table` has the first state's probability in every row, then the second's, and so on.
    fn flat_rows(
        &mut self,
        start: TextSize,
        child: usize,
        rows: u64,
        table: &mut ProbabilityTable,
    ) -> Parsed {
        let range = self.numbers(start, child, rows)?;
        for combination in 0..rows {
            let row = self.numbers[combination as usize..].iter().copied().step_by(rows as usize);
            let first = table.outcomes.len();
            add_outcomes(row, &mut table.outcomes).map_err(|message| match rows {
                1 => DataError::new(range, message),
                _ => DataError::new(range, format!(
                    "for {}, {message}; a `table` lists the first state's probability in every row, then the second's",
                    self.row_name(table, combination)
                )),
            })?;
            table.rows.push(BifRow { combination, outcomes: first..table.outcomes.len(), range });
        }
        Ok(())
    }

    /// Reads the numbers of some rows and a `;`, and gives the range from `start`.
    fn numbers(&mut self, start: TextSize, child: usize, rows: u64) -> Parsed<TextRange> {
        self.numbers.clear();
        self.numbers.extend(std::iter::from_fn(|| self.scanner.number()));
        if !self.scanner.eat(b';') {
            return Err(match self.scanner.is_at_name() {
                true => self.scanner.expected("a probability or `;`"),
                false => DataError::new(self.scanner.range_from(start), "this row has no `;`"),
            });
        }
        let (range, states) = (self.scanner.range_from(start), self.state_count(child));
        if Some(self.numbers.len() as u64) == rows.checked_mul(states as u64) {
            return Ok(range);
        }
        let (found, states) = (counted(self.numbers.len(), "number"), counted(states, "state"));
        let rows = if rows == 1 { String::new() } else { format!(" in each of {rows} rows") };
        Err(DataError::new(
            range,
            format!("this has {found}, but {} has {states}{rows}", self.name(child)),
        ))
    }

    /// Gives the table exactly one row for each combination, using `default` for any that lacks one.
    fn complete(
        &mut self,
        table: &mut ProbabilityTable,
        row_count: u64,
        default: Option<BifRow>,
    ) -> Parsed {
        let mut written: Vec<_> = table.rows.iter().map(|it| (it.combination, it.range)).collect();
        written.sort_unstable_by_key(|&(combination, range)| (combination, range.start()));
        if let Some(pair) = written.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let row = self.row_name(table, pair[1].0);
            return Err(DataError::new(pair[1].1, format!("there is a row for {row} already")));
        }
        let missing_count = row_count - written.len() as u64;
        let mut written = written.into_iter().peekable();
        let mut missing = (0..row_count).filter(|&it| written.next_if(|row| row.0 == it).is_none());
        let Some(default) = default else {
            let Some(first) = missing.next() else { return Ok(()) };
            let message = format!("this table has no row for {}", self.row_name(table, first));
            return Err(DataError::new(table.header, message));
        };
        let atoms =
            missing_count.saturating_mul((default.outcomes.len() + table.parents.len()) as u64);
        self.default_atoms = self.default_atoms.saturating_add(atoms);
        if self.default_atoms > MAX_DEFAULT_ATOMS {
            let message =
                format!("this stands for {missing_count} rows, which is too many to hold");
            return Err(DataError::new(default.range, message));
        }
        table.rows.extend(missing.map(|combination| BifRow { combination, ..default.clone() }));
        Ok(())
    }

    fn state_count(&self, variable: usize) -> usize {
        self.network.variables[variable].states.len()
    }

    fn name(&self, variable: usize) -> String {
        quoted(&self.network.variables[variable].name)
    }

    /// `(yes, no)`, between backticks.
    fn row_name(&self, table: &ProbabilityTable, combination: u64) -> String {
        let conditions = self.network.conditions(&table.parents, combination);
        quoted(format!("({})", conditions.map(|(_, state)| state).collect::<Vec<_>>().join(", ")))
    }
}

/// Whether a program could not define a predicate of one argument with this name.
fn is_reserved(name: &str) -> bool {
    matches!(name, "query" | "evidence") || is_connective(name, 1) || is_control(name, || 1)
}

/// A name as a program has it between quotes.
fn atom_text(name: &str, variable: TextRange) -> Parsed<String> {
    // Two different names may have been damaged into the same one.
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(DataError::new(
            variable,
            "a name here is not valid UTF-8; save the file as UTF-8",
        ));
    }
    Ok(name.replace('\\', "\\\\").replace('\'', "\\'"))
}

//! The numbers to be learned, and where they start.
//!
//! The tunable heads of one clause, under one value of its key, are a row. They and "no head" are
//! its ways, and each way has a share of the probability that the fixed heads leave free.

use std::collections::BTreeMap;
use std::ops::Range;

use super::rounding::rounded;
use crate::fraction::Fraction;
use crate::ground::{self, Grounding, Tunable};
use crate::logic::{Choice, OutcomeWeights};
use crate::program::{Block, Head, Program, Site, Statement, Weight};

/// Every way starts with at least this part of an even share, since a share of 0 never grows.
const LEAST_START: f64 = 0.01;
/// Written starts are moved by up to this part of themselves, since equal ones may be a saddle.
const JITTER: f64 = 1e-3;

/// The tunable heads of a clause, with their weights.
#[derive(Clone, Debug)]
pub struct FittedClause {
    /// Their atoms.
    pub heads: Vec<Site>,
    /// Those of the key.
    pub variables: Vec<String>,
    /// By the values of the variables, for those that the examples reach. With no variables there
    /// is always one.
    pub rows: BTreeMap<Vec<String>, FittedRow>,
}

/// The weights of a clause's tunable heads under one value of its key.
#[derive(Clone, Debug)]
pub struct FittedRow {
    pub weights: Vec<f64>,
    /// Whether an example bears on them. If not, they are the start.
    pub has_data: bool,
}

pub(super) struct Parameters {
    clauses: Vec<TunableClause>,
    rows: Vec<Row>,
    /// For each choice of the grounding.
    row_of_choice: Vec<Option<u32>>,
}

struct TunableClause {
    heads: Vec<Site>,
    starts: Vec<Option<f64>>,
    variables: Vec<String>,
    /// What the fixed heads leave, unless they are computed from variables.
    free: f64,
}

pub(super) struct Row {
    pub(super) index: usize,
    /// Positions among the shares of all rows. "No head" is the last.
    pub(super) ways: Range<usize>,
    pub(super) free: f64,
    clause: usize,
    key: Vec<String>,
}

impl Row {
    pub(super) fn heads(&self) -> Range<usize> {
        self.ways.start..self.none()
    }

    pub(super) fn none(&self) -> usize {
        self.ways.end - 1
    }
}

impl Parameters {
    /// In `weights` the tunable heads have 0, so "no head" has all that is free.
    pub(super) fn new(program: &Program, grounding: &Grounding, weights: &OutcomeWeights) -> Self {
        let mut all = Self { clauses: clauses(program), rows: vec![], row_of_choice: vec![] };
        let mut known = BTreeMap::new();
        for clause in 0..all.clauses.len() {
            if all.clauses[clause].variables.is_empty() {
                known.insert((clause, vec![]), all.push(clause, vec![], all.clauses[clause].free));
            }
        }
        for choice in grounding.logic.choices() {
            let mut outcomes = grounding.logic.outcomes(choice);
            let first = outcomes.find_map(|it| Some((it, grounding.tunable_key(it)?)));
            let row = first.map(|(outcome, key)| {
                let head = grounding.origin(outcome).head;
                let clause = all.clauses.partition_point(|it| it.heads[0] < head);
                let free = weights.of(choice, None).to_f64();
                let row = known.entry((clause, key));
                *row.or_insert_with_key(|(_, key)| all.push(clause, key.clone(), free))
            });
            all.row_of_choice.push(row);
        }
        all
    }

    fn push(&mut self, clause: usize, key: Vec<String>, free: f64) -> u32 {
        let (index, first) = (self.rows.len(), self.way_count());
        let ways = first..first + self.clauses[clause].heads.len() + 1;
        self.rows.push(Row { index, ways, free, clause, key });
        index as u32
    }

    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = &Row> {
        self.rows.iter()
    }

    pub(super) fn row(&self, index: usize) -> &Row {
        &self.rows[index]
    }

    pub(super) fn row_of(&self, choice: Choice) -> Option<&Row> {
        Some(&self.rows[self.row_of_choice[choice.index()]? as usize])
    }

    pub(super) fn way_count(&self) -> usize {
        self.rows.last().map_or(0, |row| row.ways.end)
    }

    /// Whether some row that `has_data` has a head with no written start.
    pub(super) fn has_random_start(&self, has_data: &[bool]) -> bool {
        self.rows()
            .any(|row| has_data[row.index] && self.clauses[row.clause].starts.contains(&None))
    }

    /// Shares with nothing special about them.
    pub(super) fn random_shares(&self, rng: &mut fastrand::Rng) -> Vec<f64> {
        (0..self.way_count()).map(|_| random_part(rng)).collect()
    }

    /// The written starts, and random ones for the rest.
    pub(super) fn start_shares(&self, rng: &mut fastrand::Rng) -> Vec<f64> {
        let mut shares = Vec::with_capacity(self.way_count());
        for row in &self.rows {
            let least = LEAST_START / row.ways.len() as f64;
            let start = self.start(row, || random_part(rng));
            shares.extend(start.iter().map(|it| it.max(least) * (1.0 + JITTER * rng.f64())));
        }
        shares
    }

    /// The written shares of a row. The other ways divide the rest in the proportions of `part`.
    fn start(&self, row: &Row, mut part: impl FnMut() -> f64) -> Vec<f64> {
        let starts = &self.clauses[row.clause].starts;
        let sum: f64 = starts.iter().flatten().sum();
        let whole = row.free.max(sum).max(f64::MIN_POSITIVE);
        let written = || starts.iter().chain([&None]);
        let parts: Vec<_> = written().map(|it| if it.is_none() { part() } else { 0.0 }).collect();
        let rest = (1.0 - sum / whole) / parts.iter().sum::<f64>();
        written().zip(parts).map(|(it, part)| it.map_or(part * rest, |it| it / whole)).collect()
    }

    /// The weights to be written for `shares`, and the shares that those stand for.
    pub(super) fn fitted(
        &self,
        shares: &[f64],
        has_data: &[bool],
    ) -> (Vec<FittedClause>, Vec<f64>) {
        let empty = |TunableClause { heads, variables, .. }: &TunableClause| FittedClause {
            heads: heads.clone(),
            variables: variables.clone(),
            rows: BTreeMap::new(),
        };
        let (mut clauses, mut written): (Vec<_>, _) =
            (self.clauses.iter().map(empty).collect(), Vec::new());
        for row in &self.rows {
            let has_data = has_data[row.index];
            let mut weights = match has_data {
                true => rounded(&shares[row.ways.clone()], row.free),
                false => rounded(&self.start(row, || 1.0), row.free),
            };
            written.extend(&weights);
            weights.pop();
            clauses[row.clause].rows.insert(row.key.clone(), FittedRow { weights, has_data });
        }
        (clauses, written)
    }
}

/// Not so near 0 that the search would be slow to leave it.
fn random_part(rng: &mut fastrand::Rng) -> f64 {
    0.1 + rng.f64()
}

fn clauses(program: &Program) -> Vec<TunableClause> {
    let mut clauses = Vec::new();
    for (number, block) in (0..).zip(&program.blocks) {
        for statement in block.statements() {
            let Statement::Clause { heads, .. } = *statement else { continue };
            clauses.extend(clause(number, block, block.heads(heads)));
        }
    }
    clauses
}

fn clause(number: u32, block: &Block, heads: &[Head]) -> Option<TunableClause> {
    let variables = heads.iter().find_map(|head| Tunable::of(block, head))?.variables;
    let variables = variables.into_iter().map(str::to_owned).collect();
    let (mut sites, mut starts, mut free) = (Vec::new(), Vec::new(), Fraction::ONE);
    for head in heads {
        if let Some(tunable) = Tunable::of(block, head) {
            sites.push(Site { block: number, node: head.atom });
            starts.push(tunable.start);
        } else if let Weight::Computed(node) = head.weight {
            free = &free - &ground::evaluate(block.term(node)).unwrap_or(Fraction::ZERO);
        }
    }
    Some(TunableClause { heads: sites, starts, variables, free: free.to_f64().max(0.0) })
}

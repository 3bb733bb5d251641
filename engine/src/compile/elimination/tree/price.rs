//! What a join costs, in nanoseconds. Only the ratios matter, and those were measured.

use super::{Domain, Hypergraph, MOST_ATOMS, VertexRole};

/// How long a step of the budget is taken to be.
pub(in crate::compile) const NANOSECONDS_PER_STEP: f64 = 30.0;

/// Making a join's lists and allocating its table, however small they are.
const PER_JOIN: f64 = 500.0;
/// Starting the inner loop on one entry of the small table.
const PER_ROW: f64 = 2.0;
/// Listing the offsets for one cell of a leaf.
const PER_LISTED_CELL: f64 = 12.0;
const PER_PRODUCT: f64 = 0.4;
const PER_ENTRY_READ: f64 = 0.8;
/// Fresh memory is cleared, and often faulted in.
const PER_ENTRY_WRITTEN: f64 = 2.0;
/// Uniting the states of two rows on a cycle, and looking the result up.
const PER_PAIR_OF_STATES: f64 = 60.0;
/// The rows that an atom on a cycle multiplies a table by, with its states.
const ROWS_PER_ATOM: f64 = 3.5;
/// The same for the pairs of rows of two tables that both have it.
const PAIRS_PER_SHARED_ATOM: f64 = 6.0;

const ROWS_BY_ATOMS: Powers = powers(ROWS_PER_ATOM);
const AGREEING_BY_ATOMS: Powers = powers(PAIRS_PER_SHARED_ATOM / (ROWS_PER_ATOM * ROWS_PER_ATOM));

type Powers = [f64; 4 * MOST_ATOMS];

const fn powers(base: f64) -> Powers {
    let (mut powers, mut exponent) = ([1.0; _], 1);
    while exponent < powers.len() {
        powers[exponent] = base * powers[exponent - 1];
        exponent += 1;
    }
    powers
}

#[inline]
fn power(powers: &Powers, exponent: i32) -> f64 {
    powers[(exponent as usize).min(powers.len() - 1)]
}

/// No amount of rotating has made a tree with a larger table than this affordable.
const HOPELESS_SIZE: f64 = (1_u64 << 40) as f64;

/// The size of a table.
#[derive(Clone, Copy)]
pub(in super::super) struct TableShape {
    /// The combinations of values of its vertices that are not on cycles.
    pub(in super::super) size: f64,
    /// The number of its vertices that are.
    pub(in super::super) atoms: i32,
    /// For a leaf, its entries that are not zero. Guessing those of a join went badly wrong.
    pub(in super::super) cells: Option<f64>,
}

impl TableShape {
    pub(super) const SCALAR: Self = Self { size: 1.0, atoms: 0, cells: None };

    pub(super) fn of(graph: &Hypergraph, scope: &[u32]) -> Self {
        let mut shape = Self::SCALAR;
        scope.iter().for_each(|vertex| shape.add(graph.vertices[*vertex as usize]));
        shape
    }

    #[inline]
    pub(super) fn add(&mut self, domain: Domain) {
        match domain.role {
            VertexRole::Cyclic => self.atoms += 1,
            _ => self.size *= f64::from(domain.size),
        }
    }

    #[inline]
    pub(in super::super) fn entries(&self) -> f64 {
        if self.atoms == 0 { self.size } else { self.size * power(&ROWS_BY_ATOMS, self.atoms) }
    }

    pub(super) fn is_hopeless(&self) -> bool {
        self.entries() > HOPELESS_SIZE || self.atoms > MOST_ATOMS as i32
    }

    fn rows(&self) -> f64 {
        self.cells.unwrap_or_else(|| self.entries())
    }
}

/// The vertices that two tables share.
#[derive(Clone, Copy)]
pub(in super::super) struct Overlap {
    shape: TableShape,
    /// An accumulator that the result has too takes four combinations of values, and not two.
    gate_factor: f64,
}

impl Overlap {
    pub(in super::super) const NONE: Self = Self { shape: TableShape::SCALAR, gate_factor: 1.0 };

    #[inline]
    pub(in super::super) fn add(&mut self, domain: Domain, is_kept: bool) {
        self.shape.add(domain);
        if is_kept && domain.role == VertexRole::Accumulator {
            self.gate_factor *= 2.0;
        }
    }

    /// The price of a dense join that walks the rows of `small`, less that of its result.
    #[inline]
    pub(in super::super) fn price(self, small: &TableShape, big: &TableShape) -> f64 {
        let per_row = if small.cells.is_some() { PER_LISTED_CELL } else { PER_ROW };
        let per_entry = if big.cells.is_some() { PER_ENTRY_WRITTEN } else { 0.0 } + PER_ENTRY_READ;
        let products = big.size / self.shape.size;
        small.rows() * self.gate_factor * (per_row + PER_PRODUCT * products) + per_entry * big.size
    }
}

#[inline]
pub(super) fn of_join(
    a: &TableShape,
    b: &TableShape,
    overlap: Overlap,
    result: &TableShape,
) -> f64 {
    if a.atoms + b.atoms == 0 {
        let products = overlap.price(a, b).min(overlap.price(b, a));
        return PER_JOIN + products + PER_ENTRY_WRITTEN * result.size;
    }
    if a.atoms + b.atoms - overlap.shape.atoms > MOST_ATOMS as i32 {
        return HOPELESS_SIZE * (a.entries() + b.entries());
    }
    let agreeing = power(&AGREEING_BY_ATOMS, overlap.shape.atoms);
    let pairs = a.rows() * b.rows() * agreeing * overlap.gate_factor / overlap.shape.size;
    PER_JOIN + PER_PAIR_OF_STATES * (pairs + a.rows() + b.rows())
}

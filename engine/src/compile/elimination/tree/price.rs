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
const PER_PAIR_OF_STATES: f64 = 15.0;
/// Renumbering the atoms of a row for a join, and sorting it.
const PER_STATE: f64 = 60.0;

/// The rows that each number of atoms on a cycle multiplies a table by. Where rules go both ways
/// together, the states are partitions of the true atoms.
const FEWEST_ROWS: [f64; MOST_ATOMS + 1] = [1.0, 3.0, 10.0, 37.0, 150.0, 600.0, 2e3, 7e3, 2.4e4];
/// Where each rule has a coin of its own they are preorders, of which large tables have only some.
const MOST_ROWS: [f64; MOST_ATOMS + 1] = [1.0, 3.0, 12.0, 70.0, 690.0, 1e4, 2e5, 4e5, 6e5];
/// On the way from the fewest rows to the most, each such link multiplies them by about this.
const ROWS_PER_LINK: f64 = 1.5;
const ROWS_BEFORE_LINKS: f64 = 8.0;
/// The share of the pairs of rows that agree on each number of atoms.
const AGREEING: [f64; MOST_ATOMS + 1] = [1.0, 0.55, 0.35, 0.25, 0.2, 0.15, 0.12, 0.1, 0.1];
/// The least share where both tables have several links, as most of their rows have all atoms true.
const AGREEING_WITH_LINKS: f64 = 0.5;

const ROWS_BY_LINKS: [f64; 32] = {
    let (mut powers, mut links) = ([ROWS_BEFORE_LINKS; _], 1);
    while links < powers.len() {
        powers[links] = ROWS_PER_LINK * powers[links - 1];
        links += 1;
    }
    powers
};

/// The entry at `index`, or else the last.
#[inline]
fn capped(table: &[f64], index: i32) -> f64 {
    table[(index as usize).min(table.len() - 1)]
}

/// No amount of rotating has made a tree with more entries than this affordable.
pub(super) const HOPELESS_SIZE: f64 = (1_u64 << 40) as f64;

/// The size of a table.
#[derive(Clone, Copy)]
pub(in super::super) struct TableShape {
    /// The combinations of values of its vertices that are not on cycles.
    pub(in super::super) size: f64,
    /// The number of its vertices that are.
    pub(in super::super) atoms: i32,
    /// The pieces below it by which, on a coin of their own, atoms of a cycle imply another.
    pub(super) links: i32,
    /// For a leaf, its entries that are not zero. Guessing those of a join went badly wrong.
    pub(in super::super) cells: Option<f64>,
}

impl TableShape {
    pub(super) const SCALAR: Self = Self { size: 1.0, atoms: 0, links: 0, cells: None };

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
        if self.atoms == 0 {
            return self.size;
        }
        let linked = capped(&ROWS_BY_LINKS, self.links).min(capped(&MOST_ROWS, self.atoms));
        self.size * linked.max(capped(&FEWEST_ROWS, self.atoms))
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
        return HOPELESS_SIZE * f64::from(a.atoms + b.atoms) * (a.entries() + b.entries());
    }
    let least = if a.links.min(b.links) > 1 { AGREEING_WITH_LINKS } else { 0.0 };
    let agreeing = capped(&AGREEING, overlap.shape.atoms).max(least);
    let pairs = a.rows() * b.rows() * agreeing * overlap.gate_factor / overlap.shape.size;
    PER_JOIN + PER_PAIR_OF_STATES * pairs + PER_STATE * (a.rows() + b.rows())
}

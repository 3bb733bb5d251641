//! Binary decision diagrams built bottom up. No other module knows OxiDD.

#[cfg(not(target_family = "wasm"))]
mod cache;
mod levels;
#[cfg(not(target_family = "wasm"))]
mod oxidd;
#[cfg(any(test, target_family = "wasm"))]
mod threadless;

pub(super) use self::levels::Levels;
#[cfg(not(target_family = "wasm"))]
pub(super) use self::oxidd::{Bdds, with_bdds};
use crate::budget::Stop;

/// A variable that a program should put in its environment before it starts any thread.
///
/// Without it, each compilation that is under way reserves 1 GiB of address space for the stack
/// of an OxiDD thread that never runs.
pub const ENVIRONMENT: (&str, &str) = ("OXIDD_STACK_SIZE", "262144");

/// A node with its share of a unique table and of the exported circuit.
const BYTES_PER_NODE: usize = 48;
/// What computing one result costs in steps.
const STEPS_PER_RESULT: usize = 4;
const MOST_CACHE_ENTRIES: usize = 1 << 22;

/// A function of the variables. Equal functions are equal handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bdd(u32);

impl Bdd {
    pub(super) const FALSE: Self = Self(0);
    pub(super) const TRUE: Self = Self(1);
}

#[cfg(target_family = "wasm")]
pub(super) type Bdds<'a, 'id> = threadless::NodeTable<'a>;

#[cfg(target_family = "wasm")]
pub(super) fn with_bdds<T>(
    _levels: usize,
    budget: &crate::budget::Budget,
    work: impl FnOnce(&mut Bdds) -> Result<T, Stop>,
) -> Result<T, Stop> {
    work(&mut Bdds::new(budget))
}

impl Bdds<'_, '_> {
    pub(super) fn variable(&mut self, level: u32) -> Result<Bdd, Stop> {
        self.node(level, Bdd::FALSE, Bdd::TRUE)
    }

    pub(super) fn not(&mut self, function: Bdd) -> Result<Bdd, Stop> {
        self.ite(function, Bdd::FALSE, Bdd::TRUE)
    }

    pub(super) fn and(&mut self, first: Bdd, second: Bdd) -> Result<Bdd, Stop> {
        self.ite(first, second, Bdd::FALSE)
    }

    pub(super) fn or(&mut self, first: Bdd, second: Bdd) -> Result<Bdd, Stop> {
        self.ite(first, Bdd::TRUE, second)
    }

    pub(super) fn all(&mut self, functions: &mut [Bdd]) -> Result<Bdd, Stop> {
        self.combine(functions, Bdd::TRUE, Self::and)
    }

    pub(super) fn any(&mut self, functions: &mut [Bdd]) -> Result<Bdd, Stop> {
        self.combine(functions, Bdd::FALSE, Self::or)
    }

    /// Works from the bottom up, and joins the functions that start at one level to each other
    /// first, so that the large result so far is walked once for all of them.
    fn combine(
        &mut self,
        functions: &mut [Bdd],
        unit: Bdd,
        join: fn(&mut Self, Bdd, Bdd) -> Result<Bdd, Stop>,
    ) -> Result<Bdd, Stop> {
        functions.sort_by_key(|function| self.level(*function));
        let (mut below, mut alongside, mut level) = (unit, unit, u32::MAX);
        for function in functions.iter().copied().rev() {
            if std::mem::replace(&mut level, self.level(function)) != level {
                (below, alongside) = (join(self, alongside, below)?, unit);
            }
            alongside = join(self, function, alongside)?;
        }
        join(self, alongside, below)
    }

    /// `high` where `condition` holds, and `low` elsewhere.
    pub(super) fn ite(&mut self, condition: Bdd, high: Bdd, low: Bdd) -> Result<Bdd, Stop> {
        trivial([condition, high, low]).map_or_else(|| self.apply(condition, high, low), Ok)
    }
}

/// The result of [`Bdds::ite`], if it is one of the operands.
fn trivial(operands: [Bdd; 3]) -> Option<Bdd> {
    match operands {
        [Bdd::TRUE, result, _] | [Bdd::FALSE, _, result] => Some(result),
        [result, Bdd::TRUE, Bdd::FALSE] => Some(result),
        [_, high, low] => (high == low).then_some(high),
    }
}

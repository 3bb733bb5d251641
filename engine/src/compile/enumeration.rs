//! Evaluates the program in every world of a few coins, 64 worlds to a word.
//!
//! With two coins `x` is `1100` and `y` is `1010`, so `a :- x, y.` makes `a` `1000`. It needs no
//! BDD manager, and no tangle of rules can make it slow.

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, CircuitNode, CircuitNodeId};
use super::problem::Problem;
use crate::budget::{Budget, Stop};
use crate::logic::{Literal, Logic, Subject};

/// The most outcomes that a program may have.
pub(super) const MOST_OUTCOMES: usize = 16;

/// Computes the truth table of every atom, and folds those that are asked about into a circuit.
/// Every selector is at the top.
pub(super) fn compile(problem: &Problem, budget: &Budget) -> Result<Circuit, Stop> {
    let Problem { logic, questions, evidence } = problem;
    let mut circuit = Circuit::over(logic, logic.choices());
    let mut tables = TruthTables::new(logic, &circuit, budget)?;
    tables.reach_fixpoint(logic, budget)?;
    let excluded = if evidence.is_empty() { CircuitNodeId::FALSE } else { circuit.excluded() };
    let mut folder = Folder { circuit, known: FxHashMap::default() };
    let mut prefixes = vec![vec![u64::MAX; tables.words]];
    for (index, literal) in evidence.iter().enumerate() {
        budget.spend(tables.words)?;
        budget.hold(index * tables.words * size_of::<u64>())?;
        prefixes.push(
            prefixes[index].iter().zip(tables.of(*literal)).map(|(all, it)| all & it).collect(),
        );
    }
    let mut fold = |literal: Literal, given: usize| -> Result<CircuitNodeId, Stop> {
        budget.spend(16 * tables.words)?;
        let holds: Vec<u64> = tables.of(literal).collect();
        let has = |table: &[u64], world: usize| table[world / 64] >> (world % 64) & 1 == 1;
        Ok(folder.fold(|world| match has(&prefixes[given], world) {
            true => CircuitNodeId(has(&holds, world).into()),
            false => excluded,
        }))
    };
    let trunk = fold(Literal::TRUE, evidence.len())?;
    let branches = questions.iter().map(|question| fold(question.literal, question.given));
    let branches = branches.collect::<Result<Vec<_>, Stop>>()?;
    Ok(folder.circuit.with_root(trunk, &branches))
}

/// A bit for each world, for each outcome and each atom. The last coin is a world's lowest bit.
struct TruthTables {
    words: usize,
    outcomes: Vec<u64>,
    atoms: Vec<u64>,
}

impl TruthTables {
    fn new(logic: &Logic, circuit: &Circuit, budget: &Budget) -> Result<Self, Stop> {
        let coins = circuit.coins().len();
        let words = (1usize << coins).div_ceil(64);
        budget.hold((logic.atom_count() + logic.outcome_count()) * words * size_of::<u64>())?;
        let mut outcomes = vec![0; logic.outcome_count() * words];
        for (chain, world) in
            circuit.chains().iter().flat_map(|it| (0..1 << coins).map(move |world| (it, world)))
        {
            let is_true = |coin: u32| world >> (coins - 1 - coin as usize) & 1 == 1;
            let position = chain.coins().position(is_true).unwrap_or(chain.coins().len());
            if let Some(outcome) = chain.outcomes().nth(position) {
                outcomes[outcome.index() * words + world / 64] |= 1 << (world % 64);
            }
        }
        Ok(Self { words, outcomes, atoms: vec![0; logic.atom_count() * words] })
    }

    fn of(&self, literal: Literal) -> impl Iterator<Item = u64> {
        let (table, is_negated) = match literal.subject() {
            Subject::True => (&[][..], !literal.is_negated()),
            Subject::Atom(atom) => (&self.atoms[atom.index() * self.words..], literal.is_negated()),
            Subject::Outcome(it) => {
                (&self.outcomes[it.index() * self.words..], literal.is_negated())
            }
        };
        let flip = if is_negated { u64::MAX } else { 0 };
        (0..self.words).map(move |word| table.get(word).unwrap_or(&0) ^ flip)
    }

    fn reach_fixpoint(&mut self, logic: &Logic, budget: &Budget) -> Result<(), Stop> {
        let mut body = vec![0; self.words];
        for component in logic.components().iter() {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                let rules = component
                    .iter()
                    .rev()
                    .flat_map(|it| logic.rules(*it).map(move |rule| (it, rule)));
                for (head, rule) in rules {
                    budget.spend(1 + self.words / 16)?;
                    body.fill(u64::MAX);
                    for literal in logic.body(rule) {
                        body.iter_mut().zip(self.of(*literal)).for_each(|(all, it)| *all &= it);
                    }
                    for (known, new) in
                        self.atoms[head.index() * self.words..].iter_mut().zip(&body)
                    {
                        has_grown |= new & !*known != 0;
                        *known |= new;
                    }
                }
            }
        }
        Ok(())
    }
}

struct Folder {
    circuit: Circuit,
    known: FxHashMap<CircuitNode, CircuitNodeId>,
}

impl Folder {
    /// The node that leads each world to its `leaf`.
    fn fold(&mut self, leaf: impl Fn(usize) -> CircuitNodeId) -> CircuitNodeId {
        let coins = self.circuit.coins().len() as u32;
        let mut row: Vec<CircuitNodeId> = (0..1 << coins).map(leaf).collect();
        for coin in (0..coins).rev() {
            for index in 0..1 << coin {
                let node = CircuitNode { coin, low: row[2 * index], high: row[2 * index + 1] };
                row[index] = match node.low == node.high {
                    true => node.low,
                    false => *self.known.entry(node).or_insert_with(|| self.circuit.push(node)),
                };
            }
        }
        row[0]
    }
}

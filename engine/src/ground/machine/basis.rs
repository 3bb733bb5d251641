//! Finds the lists of a `findall` whose many items rest on few causes.
//!
//! With `late(X) :- between(1, 40, X), storm.` there are 40 uncertain items, but only two lists.
//! A *basis* is some atoms and outcomes whose truth decides every item, here `storm`. Each world
//! is in one of its *states*, so the lists of the states are all that there can be. Its atoms are
//! taken to be independent, which can only add states.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use super::collect::{Instances, certain};
use crate::ground::fault::Limit;
use crate::ground::formula::Formula;
use crate::ground::grounding::Instance;
use crate::ground::index::ListFold;
use crate::ground::terms::TermId;
use crate::logic::{Atom, Choice, Components, Literal, Outcome, Subject};

/// How many literals are looked at to find a basis, at least and for each item.
const LEAST_LOOK: usize = 1 << 12;
const LOOK_PER_ITEM: usize = 32;
/// So many states are evaluated at once, each in one bit.
const WORD: usize = u64::BITS as usize;

pub(super) struct Basis {
    /// In a state, at most one literal of each group holds.
    groups: Vec<Vec<Literal>>,
    /// The atoms between the basis and the items.
    derived: Vec<Atom>,
}

/// What a breadth-first search from the items has met.
#[derive(Default)]
struct Causes {
    met: FxHashSet<Subject>,
    atoms: Vec<Atom>,
    outcomes: Vec<Outcome>,
    outcome_counts: FxHashMap<Choice, u32>,
    /// The binary logarithm of the number of states of all that is met and not replaced by its rules.
    width: f64,
}

impl Causes {
    fn meet(&mut self, formula: &Formula, literal: Literal) {
        let subject = formula.resolve(literal).subject();
        match subject {
            Subject::Atom(atom) if self.met.insert(subject) => {
                self.atoms.push(atom);
                self.width += 1.0;
            }
            Subject::Outcome(outcome) if self.met.insert(subject) => {
                self.outcomes.push(outcome);
                let count = self.outcome_counts.entry(formula.choice_of(outcome)).or_default();
                *count += 1;
                self.width += libm::log2(f64::from(*count + 1) / f64::from(*count));
            }
            _ => {}
        }
    }
}

impl Basis {
    /// The one with the fewest states among those near the `items`, which have all their rules.
    pub(super) fn of(formula: &Formula, items: &[Literal]) -> Self {
        let mut causes = Causes::default();
        items.iter().for_each(|&item| causes.meet(formula, item));
        let extent = |it: &Causes, derived| (it.width, derived, it.atoms.len(), it.outcomes.len());
        let (mut best, mut derived) = (extent(&causes, 0), 0);
        let mut allowance = LEAST_LOOK + LOOK_PER_ITEM * items.len();
        while let Some(&atom) = causes.atoms.get(derived) {
            for &literal in formula.rules(atom).flat_map(|rule| rule.0).take(allowance) {
                causes.meet(formula, literal);
                allowance -= 1;
            }
            if allowance == 0 {
                break;
            }
            (causes.width, derived) = (causes.width - 1.0, derived + 1);
            if causes.width < best.0 {
                best = extent(&causes, derived);
            }
        }
        let (_, derived, atoms, outcomes) = best;
        let outcomes = &mut causes.outcomes[..outcomes];
        outcomes.sort_unstable_by_key(|it| it.0);
        let choices = outcomes.chunk_by(|&a, &b| formula.choice_of(a) == formula.choice_of(b));
        let mut groups: Vec<Vec<Literal>> =
            choices.map(|heads| heads.iter().map(|&it| it.into()).collect()).collect();
        groups.extend(causes.atoms[derived..atoms].iter().map(|&it| vec![it.into()]));
        Self { groups, derived: causes.atoms[..derived].to_vec() }
    }

    pub(super) fn state_count(&self) -> usize {
        self.groups.iter().fold(1, |count, group| count.saturating_mul(group.len() + 1))
    }

    /// For each literal of the basis, a bit for each state from `first` on in which it holds.
    fn truths_from(&self, first: usize) -> FxHashMap<Subject, u64> {
        let mut truths = FxHashMap::from_iter([(Subject::True, u64::MAX)]);
        for bit in 0..WORD {
            let mut digits = first + bit;
            for group in &self.groups {
                if let Some(literal) = group.get(digits % (group.len() + 1)) {
                    *truths.entry(literal.subject()).or_default() |= 1 << bit;
                }
                digits /= group.len() + 1;
            }
        }
        truths
    }
}

impl Machine<'_> {
    /// The list that each state makes of the `items`, which are in the order of folding.
    pub(super) fn lists_of_states(
        &mut self,
        basis: &Basis,
        items: &[Instance],
        fold: ListFold,
    ) -> Instances {
        let count = basis.state_count();
        let mut lists = vec![(certain(TermId::NIL), Vec::from_iter(0..count))];
        for (item, holding) in items.iter().zip(self.states_holding(basis, items)?) {
            self.tick(lists.len() + count / 8)?;
            for (list, states) in std::mem::take(&mut lists) {
                let (with, without): (Vec<_>, Vec<_>) =
                    states.into_iter().partition(|&it| holding[it / WORD] >> (it % WORD) & 1 == 1);
                let is_split = !with.is_empty() && !without.is_empty();
                for (states, is_absent) in [(with, false), (without, true)] {
                    if states.is_empty() {
                        continue;
                    }
                    let mut list = list;
                    if is_split {
                        let condition = item.literal.negated_if(is_absent);
                        list.literal = self.formula.all(&[list.literal, condition]);
                    }
                    if !is_absent {
                        list.term = self.extend(list.term, item.term, fold)?;
                    }
                    lists.push((list, states));
                }
            }
        }
        Ok(self.merge_equal(lists.into_iter().map(|it| it.0).collect()))
    }

    /// For each item, a bit for each state in which it holds.
    fn states_holding(
        &mut self,
        basis: &Basis,
        items: &[Instance],
    ) -> Result<Vec<Vec<u64>>, Limit> {
        let positions: FxHashMap<_, _> = basis.derived.iter().zip((0..).map(Atom)).collect();
        let components = Components::of(basis.derived.len(), |position| {
            let used = self.formula.rules(basis.derived[position.index()]).flat_map(|rule| rule.0);
            used.filter_map(|&it| positions.get(&self.formula.resolve(it).atom()?).copied())
        });
        let mut holding = vec![Vec::new(); items.len()];
        for first in (0..basis.state_count()).step_by(WORD) {
            let (formula, mut truths) = (&self.formula, basis.truths_from(first));
            let mut work = items.len() + WORD * basis.groups.len();
            let truth = |truths: &FxHashMap<Subject, u64>, literal| {
                let literal = formula.resolve(literal);
                let states = truths.get(&literal.subject()).copied().unwrap_or(0);
                if literal.is_negated() { !states } else { states }
            };
            for members in components.iter() {
                let mut may_grow = true;
                while std::mem::take(&mut may_grow) {
                    for atom in members.iter().map(|it| basis.derived[it.index()]) {
                        for (body, _) in formula.rules(atom) {
                            let fires = body.iter().fold(!0, |all, &it| all & truth(&truths, it));
                            let known = truths.entry(Subject::Atom(atom)).or_default();
                            may_grow |= members.len() > 1 && fires & !*known != 0;
                            (*known, work) = (*known | fires, work + body.len());
                        }
                    }
                }
            }
            holding.iter_mut().zip(items).for_each(|it| it.0.push(truth(&truths, it.1.literal)));
            self.tick(work / 4)?;
        }
        Ok(holding)
    }
}

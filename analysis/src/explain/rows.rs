//! The rows of tables that coins stand for.
//!
//! `P::up(A, B) :- link(A, B, P).` makes a coin of each row of `link`. To its author that coin is
//! not an instance of a rule but the fact `up(a, b)`, written in that row.

use std::collections::VecDeque;

use problens_engine::explain::PartialModel;
use problens_engine::ground::{Chance, Grounding};
use problens_engine::logic::{Literal, Outcome, Rule};
use problens_engine::program::{Leaf, Shape, Site};
use rustc_hash::FxHashMap;

use super::cells::{self, weight_columns};
use super::certainty::certain;
use crate::inference::Grounder;
use crate::source;

/// How many certain goals are followed, through helper rules, to find the row of a coin.
const MOST_GOALS: usize = 16;

/// What tables say of the coins of one grounding.
#[derive(Default)]
pub(crate) struct CoinRows {
    pub(super) rows: FxHashMap<Outcome, CoinRow>,
    /// The coins whose weight is a cell that serves for nothing else.
    pub(super) cells: FxHashMap<Outcome, WeightCell>,
}

/// A row that, with its head, tells a coin from every other.
#[derive(Clone, Copy)]
pub(super) struct CoinRow {
    pub(super) site: Site,
    /// Whether every rule for its atom hangs on a coin alone, so that this one is a fact.
    pub(super) is_fact: bool,
}

#[derive(Clone, Copy)]
pub(super) struct WeightCell {
    pub(super) row: Site,
    pub(super) position: usize,
}

impl CoinRows {
    /// Whether any coin of a grounding, however detailed, could have a row.
    pub(crate) fn may_exist(Grounder { db, root, .. }: Grounder, grounding: &Grounding) -> bool {
        let mut outcomes = (0..grounding.logic.outcome_count() as u32).map(Outcome);
        let mut blocks = 0..source::program(db, root).blocks.len() as u32;
        outcomes.any(|it| is_computed(grounding, it))
            || blocks.any(|it| source::is_table(db, root, it))
    }

    /// Only a grounding as written still has the rows, which are certain.
    pub(crate) fn of(grounder: Grounder, grounding: &Grounding) -> Self {
        let (logic, mut found) = (&grounding.logic, Self::default());
        if !Self::may_exist(grounder, grounding) {
            return found;
        }
        let finder = RowFinder { grounder, grounding, certain: certain(logic) };
        let mut is_done = vec![false; logic.choice_count()];
        let rules = logic.atoms().flat_map(|atom| {
            let is_sure = |it: &Literal| it.outcome().is_some() || finder.certain.holds(*it);
            let is_fact = logic.bodies(atom).iter().all(is_sure);
            logic.rules(atom).map(move |rule| (rule, is_fact))
        });
        for (rule, is_fact) in rules {
            let is_own =
                |it: &Outcome| grounding.rule_site(rule) == Some(grounding.origin(*it).head);
            let mut coins = logic.body(rule).iter().filter_map(|it| it.outcome());
            let Some(coin) = coins.find(is_own) else { continue };
            // The other heads of a disjunction have no rule unless the goal needs them.
            let choice = logic.choice_of(coin);
            if !std::mem::replace(&mut is_done[choice.index()], true) {
                let row = finder.row(rule, coin, is_fact);
                for head in logic.outcomes(choice) {
                    found.rows.extend(row.map(|it| (head, it)));
                    found.cells.extend(finder.cell(rule, head).map(|it| (head, it)));
                }
            }
        }
        let name = |coin: Outcome, row: &CoinRow| (grounding.origin(coin).atom, row.site);
        let mut namesakes = FxHashMap::<_, usize>::default();
        found
            .rows
            .iter()
            .for_each(|(coin, row)| *namesakes.entry(name(*coin, row)).or_default() += 1);
        found.rows.retain(|coin, row| namesakes[&name(*coin, row)] == 1);
        found
    }

    /// The same for another grounding, where `twin` gives each coin's number there.
    pub(super) fn renumbered(&self, twin: impl Fn(Outcome) -> Option<Outcome>) -> Self {
        Self {
            rows: self.rows.iter().filter_map(|(coin, it)| Some((twin(*coin)?, *it))).collect(),
            cells: self.cells.iter().filter_map(|(coin, it)| Some((twin(*coin)?, *it))).collect(),
        }
    }
}

pub(super) fn is_computed(grounding: &Grounding, coin: Outcome) -> bool {
    matches!(grounding.origin(coin).weight, Chance::Computed(_))
}

struct RowFinder<'a> {
    grounder: Grounder<'a>,
    grounding: &'a Grounding,
    certain: PartialModel,
}

impl RowFinder<'_> {
    /// Of the certain facts that a rule reads: one from a table if there is any, and then the widest.
    fn row(&self, rule: Rule, coin: Outcome, is_fact: bool) -> Option<CoinRow> {
        let (Grounder { db, root, .. }, logic) = (self.grounder, &self.grounding.logic);
        let is_sure = |it: &Literal| self.certain.holds(*it);
        let (mut goals, mut best) = (VecDeque::from_iter(logic.body(rule).iter().copied()), None);
        for _ in 0..MOST_GOALS {
            let Some(goal) = goals.pop_front() else { break };
            let Some(atom) = goal.atom().filter(|_| is_sure(&goal) && !goal.is_negated()) else {
                continue;
            };
            let Some(proof) = logic.rules(atom).find(|it| logic.body(*it).iter().all(is_sure))
            else {
                continue;
            };
            goals.extend(logic.body(proof).iter().take(MOST_GOALS));
            if let Some(site) = self.fact(proof) {
                let width = source::program(db, root).term(site).arity();
                let merit = (source::is_table(db, root, site.block), width);
                best = best.filter(|(most, _)| *most >= merit).or(Some((merit, site)));
            }
        }
        let ((is_table, width), site) = best?;
        // A lone number, as in `mission_time(720)`, is a parameter of the rule and not a row.
        let is_row = match is_computed(self.grounding, coin) {
            true => is_table || width > 1,
            false => is_table && is_fact,
        };
        is_row.then_some(CoinRow { site, is_fact })
    }

    fn cell(&self, rule: Rule, coin: Outcome) -> Option<WeightCell> {
        let (Grounder { db, root, .. }, logic) = (self.grounder, &self.grounding.logic);
        let column = weight_columns(db, db.input(root)).get(&self.grounding.origin(coin).head)?;
        logic.body(rule).iter().find_map(|goal| {
            // Equal rows are one fact, so changing one of them would add a coin.
            let mut rules = Some(logic.rules(goal.atom()?)).filter(|it| it.len() == 1)?;
            let row = self.fact(rules.next()?)?;
            let term = source::program(db, root).term(row);
            let is_own = cells::name(term) == Some(&column.name) && term.arity() == column.arity;
            let cell = is_own.then(|| term.arguments()[column.position].shape())?;
            matches!(cell, Shape::Leaf(Leaf::Float(_) | Leaf::Decimal(_) | Leaf::Integer(_)))
                .then_some(WeightCell { row, position: column.position })
        })
    }

    /// The site of a rule that is one of the user's ground and certain facts.
    fn fact(&self, rule: Rule) -> Option<Site> {
        let program = source::program(self.grounder.db, self.grounder.root);
        let site = self.grounding.rule_site(rule)?;
        let is_own = !program.blocks[site.block as usize].is_library;
        let is_bare = self.grounding.logic.body(rule).is_empty();
        (is_own && is_bare && !program.term(site).has_variables()).then_some(site)
    }
}

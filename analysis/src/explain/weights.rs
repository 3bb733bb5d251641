//! The probabilities of a grounding that can be changed: where each is, and which coins it weighs.

use std::collections::BTreeMap;

use problens_engine::logic::{Choice, Outcome, OutcomeWeights};
use problens_engine::program::{Site, Total};
use problens_engine::real::Real;
use rustc_hash::{FxHashMap, FxHashSet};

use super::disjunction::Disjunction;
use super::names::Namer;
use super::place::SourcePlace;
use super::rows::{WeightCell, is_computed};
use super::weight_id::{WeightId, WeightSource};
use super::wording;
use crate::diagnostic::Edit;
use crate::inference::Grounder;
use crate::phrase::{abridge, one_line, quoted};
use crate::{number, source};

const LONGEST_ROW: usize = 60;
/// How many lines a message on an ambiguous name offers.
const MOST_LINES: usize = 8;

/// Every weight that can be changed. Its methods take the namer that it was made with.
#[derive(Default)]
pub(super) struct WeightIndex {
    /// For each outcome. A library's coins have none.
    ids: Vec<Option<WeightId>>,
    coins: BTreeMap<WeightId, Vec<Outcome>>,
}

impl WeightIndex {
    pub(super) fn of(namer: Namer) -> Self {
        let (grounding, logic) = (namer.grounding, &namer.grounding.logic);
        let outcomes = || (0..logic.outcome_count() as u32).map(Outcome);
        let cell_site = |coin| {
            let WeightCell { row, position } = namer.cell(coin)?;
            Some(Site { node: namer.program.term(row).arguments()[position].id, ..row })
        };
        // A cell that is one head of several choices could not give way in each at once.
        let mut sharers = FxHashMap::<_, (usize, bool)>::default();
        for (site, coin) in outcomes().filter_map(|it| Some((cell_site(it)?, it))) {
            let (count, has_rivals) = sharers.entry(site).or_default();
            *count += 1;
            *has_rivals |= logic.outcomes(logic.choice_of(coin)).len() > 1;
        }
        let id = |coin: Outcome| {
            let head = grounding.origin(coin).head;
            let is_past_doubles =
                !namer.weight(coin).is_zero() && !value_of(namer, coin).is_normal();
            let source = match cell_site(coin).filter(|it| !matches!(sharers[it], (2.., true))) {
                _ if namer.is_library(head) || is_past_doubles => return None,
                Some(cell) => WeightSource::Written(cell),
                None if namer.computes_weight(head) => WeightSource::Computed(coin),
                None => WeightSource::Written(head),
            };
            Some(WeightId(source))
        };
        let mut index = Self::default();
        for choice in logic.choices() {
            let ids: Option<Vec<_>> = logic.outcomes(choice).map(id).collect();
            for (position, coin) in logic.outcomes(choice).enumerate() {
                let id = ids.as_ref().map(|it| it[position]);
                id.inspect(|id| index.coins.entry(*id).or_default().push(coin));
                index.ids.push(id);
            }
        }
        index
    }

    pub(super) fn id(&self, coin: Outcome) -> Option<WeightId> {
        self.ids[coin.index()]
    }

    /// The error is a message.
    pub(super) fn get<'a>(
        &'a self,
        namer: Namer<'a>,
        id: WeightId,
    ) -> Result<Adjustable<'a>, String> {
        let coins = self.coins.get(&id).ok_or_else(|| format!("there is no weight {id}"))?;
        Ok(Adjustable { id, coins, namer })
    }

    /// The weight of a fact, or of a head as it is written. Of several, `FACT [BINDINGS]` and
    /// `FACT@LINE` pick one.
    pub(super) fn find<'a>(
        &'a self,
        namer: Namer<'a>,
        text: &str,
    ) -> Result<Adjustable<'a>, String> {
        let Grounder { db, root, .. } = namer.grounder;
        let split = text.rsplit_once('@').and_then(|it| Some((it.0, it.1.trim().parse().ok()?)));
        let (fact, line) = split.map_or((text, None), |(fact, line): (_, u32)| (fact, Some(line)));
        // No goal ends in a bracket, and the first one outside it starts the bindings.
        let mut brackets = fact.match_indices(" [").filter(|_| fact.ends_with(']')).map(|it| it.0);
        let end = brackets.find(|it| source::lower_goal(root.dialect(db), &fact[..*it]).is_ok());
        let (fact, detail) =
            end.map_or((fact, None), |it| (&fact[..it], Some(&fact[it + 2..fact.len() - 1])));
        let (block, goal) = source::lower_goal(root.dialect(db), fact)
            .map_err(|why| format!("{} is not a fact: {why}", quoted(text)))?;
        let goal = block.term(goal);
        let atoms: FxHashSet<_> = match goal.has_variables() {
            true => namer.grounding.reached(goal).iter().map(|it| it.term).collect(),
            false => namer.grounding.outcomes_of(&[goal])[0]
                .iter()
                .map(|it| namer.grounding.origin(*it).atom)
                .collect(),
        };
        let is_meant = |coin: &Outcome| {
            let origin = namer.grounding.origin(*coin);
            atoms.contains(&origin.atom) || namer.program.term(origin.head) == goal
        };
        let all = self.coins.iter().filter(|(_, coins)| coins.iter().any(is_meant));
        let mut all: Vec<_> = all.map(|(&id, coins)| Adjustable { id, coins, namer }).collect();
        all.retain(|it| line.is_none_or(|line| it.place().line == line));
        // Two files may have the same line, and then the name with no bindings is a whole one.
        if detail.is_some() || line.is_some() && all.iter().any(|it| it.detail().is_none()) {
            all.retain(|it| it.detail().as_deref() == detail);
        }
        match all[..] {
            [] => Err(format!("the atom depends on no weight of {}", quoted(text))),
            [only] => Ok(only),
            _ => {
                let name = |it: &Adjustable| {
                    let name = wording::with_bindings(&it.atom(), it.detail().as_ref());
                    quoted(format!("{name}@{}", it.place().line))
                };
                let names: Vec<_> = all.iter().take(MOST_LINES).map(name).collect();
                let (text, count, names) = (quoted(text), all.len(), names.join(", "));
                Err(format!("{text} has {count} weights; name one, such as {names}"))
            }
        }
    }

    /// Puts `changes`, of which a later one wins, into `weights`. Gives every value that it set.
    pub(super) fn change(
        &self,
        namer: Namer,
        changes: &[(WeightId, f64)],
        weights: &mut OutcomeWeights,
    ) -> BTreeMap<WeightId, f64> {
        let logic = &namer.grounding.logic;
        let mut moves = BTreeMap::<Choice, Vec<(usize, f64)>>::new();
        for (id, value) in changes {
            for &coin in &self.coins[id] {
                let (choice, head) = position(namer, coin);
                let moves = moves.entry(choice).or_default();
                moves.retain(|it| it.0 != head);
                moves.push((head, *value));
            }
        }
        let mut used = BTreeMap::new();
        for (choice, moves) in moves {
            let values = disjunction(namer, choice).moved(&moves);
            let (none, total) = match Total::of_slots(&values) {
                Total::Partial(none) if !logic.is_exhaustive(choice) => (none, 1.0),
                _ => (Real::ZERO, values.iter().sum()),
            };
            weights.set(choice, None, none);
            for (coin, value) in logic.outcomes(choice).zip(values) {
                weights.set(choice, Some(coin), (value / total).into());
                used.extend(self.id(coin).map(|id| (id, value)));
            }
        }
        used
    }
}

/// One weight, with the coins that share it.
#[derive(Clone, Copy)]
pub(super) struct Adjustable<'a> {
    pub(super) id: WeightId,
    pub(super) coins: &'a [Outcome],
    pub(super) namer: Namer<'a>,
}

impl Adjustable<'_> {
    pub(super) fn value(self) -> f64 {
        value_of(self.namer, self.coins[0])
    }

    pub(super) fn max(self) -> f64 {
        let (choice, head) = position(self.namer, self.coins[0]);
        disjunction(self.namer, choice).max(head)
    }

    /// The head as it is written, or the fact if the weight is one coin's own.
    pub(super) fn atom(self) -> String {
        let Grounder { db, root, .. } = self.namer.grounder;
        let is_shared = self.is_of_head() || self.coins.len() > 1;
        match source::weight_span(db, root, self.head()).filter(|_| is_shared) {
            Some(_) => one_line(source::span(db, root, self.head()).text(db)),
            None => self.namer.fact(self.coins[0], true).atom,
        }
    }

    /// What tells it from other weights with the same [`Self::atom`], beside its place.
    pub(super) fn detail(self) -> Option<String> {
        let Grounder { db, root, .. } = self.namer.grounder;
        match self.cell().filter(|_| self.coins.len() > 1) {
            Some(cell) => {
                Some(abridge(one_line(source::span(db, root, cell.row).text(db)), LONGEST_ROW))
            }
            None if self.is_of_head() => None,
            None => self.namer.fact(self.coins[0], true).bindings_text,
        }
    }

    /// That of the number, or else of the row or the rule that it is computed from.
    pub(super) fn place(self) -> SourcePlace {
        let Grounder { db, root, .. } = self.namer.grounder;
        let own = || source::span(db, root, self.namer.site(self.coins[0]));
        self.namer.place_of(self.edit(self.value()).map_or_else(own, |it| it.span))
    }

    /// Writes another value, if the weight is a number in the text.
    pub(super) fn edit(self, value: f64) -> Option<Edit> {
        let Grounder { db, root, .. } = self.namer.grounder;
        let span = match (self.id.0, self.cell()) {
            (WeightSource::Computed(_), _) => return None,
            (_, Some(cell)) if source::is_table(db, root, cell.row.block) => {
                let row = source::span(db, root, cell.row);
                let (span, text) = source::rewrite_cell(db, row, cell.position, value)?;
                return Some(Edit { span, text });
            }
            (WeightSource::Written(cell), Some(_)) => source::span(db, root, cell),
            (WeightSource::Written(head), None) => source::weight_span(db, root, head)?,
        };
        Some(Edit { span, text: value.to_string() })
    }

    fn head(self) -> Site {
        self.namer.grounding.origin(self.coins[0]).head
    }

    fn is_of_head(self) -> bool {
        self.id.0 == WeightSource::Written(self.head())
    }

    fn cell(self) -> Option<WeightCell> {
        self.namer.cell(self.coins[0]).filter(|_| matches!(self.id.0, WeightSource::Written(_)))
    }
}

/// The choice of a coin, and its position among the outcomes of that.
fn position(namer: Namer, coin: Outcome) -> (Choice, usize) {
    let choice = namer.grounding.logic.choice_of(coin);
    (choice, namer.grounding.logic.outcomes(choice).take_while(|it| *it != coin).count())
}

fn disjunction(namer: Namer, choice: Choice) -> Disjunction {
    let logic = &namer.grounding.logic;
    let values = logic.outcomes(choice).map(|it| value_of(namer, it)).collect();
    Disjunction { values, is_exhaustive: logic.is_exhaustive(choice) }
}

/// A coin's weight as it would be written: computing leaves noise in the last digit of a double.
fn value_of(namer: Namer, coin: Outcome) -> f64 {
    let value = namer.weight(coin).to_f64();
    match is_computed(namer.grounding, coin) {
        true => number::to_digits(value, f64::DIGITS as usize),
        false => value,
    }
}

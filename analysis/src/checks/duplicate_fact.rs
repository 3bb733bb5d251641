//! `duplicate-fact`: an uncertain fact stated twice is two coins, not one.

use problens_engine::program::{Head, Statement, Term, Weight};
use problens_engine::real::Probability;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MAX_PER_CODE, ProgramContext, wording};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::source::{PlacedBlock, Span};

struct Coin<'a> {
    atom: Term<'a>,
    probability: f64,
    statement: Span,
    written_atom: Span,
    written_weight: Span,
}

pub(super) fn check(context: &ProgramContext<'_>) -> Vec<Diagnostic> {
    let blocks = context.assembly.blocks.iter().filter(|placed| !placed.lowered.block.is_library);
    let coins =
        blocks.flat_map(|placed| placed.lowered.coins.iter().map(move |&coin| (placed, coin)));
    let count = context.assembly.blocks.iter().map(|placed| placed.lowered.coins.len()).sum();
    let mut seen = FxHashSet::with_capacity_and_hasher(count, Default::default());
    let repeats = coins.clone().map(|(_, (hash, _))| hash).filter(|&hash| !seen.insert(hash));
    let mut groups: FxHashMap<u64, Vec<Coin<'_>>> =
        repeats.take(MAX_PER_CODE).map(|hash| (hash, Vec::new())).collect();
    if groups.is_empty() {
        return Vec::new();
    }
    for (placed, (hash, statement)) in coins {
        if let Some(group) = groups.get_mut(&hash) {
            let coin = coin(placed, statement as usize);
            group.extend(coin.filter(|it| group.first().is_none_or(|first| first.atom == it.atom)));
        }
    }
    groups.values().filter_map(|group| diagnostic(context, group)).collect()
}

fn coin(placed: &PlacedBlock, index: usize) -> Option<Coin<'_>> {
    let lowered = &placed.lowered;
    let Statement::Clause { heads, .. } = lowered.block.statements()[index] else { return None };
    let &[Head { atom, weight: Weight::Slot(slot), .. }] = lowered.block.heads(heads) else {
        return None;
    };
    Some(Coin {
        atom: lowered.block.term(atom),
        probability: lowered.weights[slot as usize],
        statement: placed.span(lowered.map.statement(index)),
        written_atom: placed.span(lowered.map.term(atom)),
        written_weight: placed.span(lowered.map.weight(atom)?),
    })
}

fn diagnostic(context: &ProgramContext<'_>, coins: &[Coin<'_>]) -> Option<Diagnostic> {
    const MAX_RELATED: usize = 10;
    let [first, second, rest @ ..] = coins else { return None };
    let log_none: f64 = coins.iter().map(|coin| (-coin.probability).ln_1p()).sum();
    let combined = -log_none.exp_m1();
    let times = if rest.is_empty() { "twice".to_owned() } else { format!("{} times", coins.len()) };
    let probability =
        Probability { holds: combined.into(), fails: log_none.exp().max(f64::MIN_POSITIVE).into() };
    let message = format!(
        "`{}` is stated {times}, and each is a coin of its own: together they give {}",
        wording::brief(first.written_atom.text(context.db)),
        crate::number::probability(probability, 4),
    );
    let diagnostic = Diagnostic::new(Code::DuplicateFact, second.written_atom, message)
        .with_related(first.written_atom, "first stated here")
        .with_fixes(merge(context, coins, &wording::number(combined)));
    let others = rest.iter().take(MAX_RELATED);
    Some(others.fold(diagnostic, |it, coin| it.with_related(coin.written_atom, "and here")))
}

fn merge(context: &ProgramContext<'_>, coins: &[Coin<'_>], combined: &str) -> Option<Fix> {
    let removal =
        |coin: &Coin<'_>| Edit { span: coin.statement.with_line(context.db), text: String::new() };
    let weight = Edit { span: coins[0].written_weight, text: combined.to_owned() };
    let edits = std::iter::once(weight).chain(coins[1..].iter().map(removal)).collect();
    let title = format!("Merge into one fact with probability {combined}");
    (combined != "1").then_some(Fix { title, edits })
}

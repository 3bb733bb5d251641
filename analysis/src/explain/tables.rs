//! The lists of an explanation as tables, for text and for spreadsheets.

use super::data::{Explanation, FactInfluence, FactSet};
use super::options::ExplanationPart::{self, *};
use super::place::SourcePlace;

/// One part of an explanation, with a row for each entry.
pub struct ExplanationTable<'a> {
    /// Of the columns of numbers, and then of those of names.
    pub titles: Vec<String>,
    /// Whether each row is about one fact, and so has a place.
    pub has_places: bool,
    /// Made as they are read, since there may be millions.
    pub rows: Box<dyn Iterator<Item = ExplanationRow<'a>> + 'a>,
}

/// One entry of a list.
pub struct ExplanationRow<'a> {
    /// Numbers, and our own words for a missing one.
    pub numbers: Vec<String>,
    /// The user's text.
    pub names: Vec<String>,
    /// Where the one fact that it is about is written.
    pub place: Option<&'a SourcePlace>,
}

impl Explanation {
    /// A part as a table, if it is a list.
    pub fn table(&self, part: ExplanationPart) -> Option<ExplanationTable<'_>> {
        let table = match part {
            Witnesses => self.set_table(&self.witnesses.sets),
            Cuts => self.set_table(&self.cuts.sets),
            Influence => self.influence_table(),
            Importance => self.importance_table(),
            Weights => table(&["derivative", "value", "coins", "head"], &self.weights, |it| {
                let numbers = [&it.derivative_text, &it.value_text, &it.coins.to_string()];
                row(&numbers, vec![it.name()], Some(&it.place))
            }),
            Observations => {
                let titles = ["bits", "probability", "if true", "if false", "observation"];
                table(&titles, self.observations.as_deref().unwrap_or_default(), |it| {
                    let numbers =
                        [&it.bits_text, &it.probability_text, &it.if_true_text, &it.if_false_text];
                    row(&numbers, vec![it.atom.clone()], None)
                })
            }
            Proofs | Curves | WhyNot | World => return None,
        };
        let has_places = matches!(part, Influence | Importance | Weights);
        Some(ExplanationTable { has_places, ..table })
    }

    /// The sweep that was asked for.
    pub fn sweep_table(&self) -> ExplanationTable<'_> {
        let points = self.sweep.as_ref().map_or(&[][..], |it| &it.curve);
        table(&["weight", "probability"], points, |it| {
            row(&[&it.value_text, &it.probability_text], Vec::new(), None)
        })
    }

    /// A weight that is computed cannot be read off its line, so then there is a column for them.
    fn influence_table(&self) -> ExplanationTable<'_> {
        let has_weights = self.influence.iter().any(|it| it.fact.computed);
        let mut titles = vec!["derivative", "if true", "if false"];
        titles.extend(has_weights.then_some("weight").into_iter().chain(["fact"]));
        table(&titles, &self.influence, move |it| {
            let mut numbers = vec![&it.derivative_text, &it.if_true_text, &it.if_false_text];
            numbers.extend(has_weights.then_some(&it.fact.weight_text));
            fact_row(it, &numbers)
        })
    }

    fn importance_table(&self) -> ExplanationTable<'_> {
        let has_evidence = self.prior_text.is_some();
        let mut titles = vec!["Fussell-Vesely", "RAW", "RRW", "derivative", "weight"];
        titles.extend(has_evidence.then_some("posterior").into_iter().chain(["fact"]));
        table(&titles, &self.importance, move |it| {
            let mut numbers = vec![&it.fussell_vesely_text, &it.risk_achievement_text];
            numbers.extend([&it.risk_reduction_text, &it.derivative_text, &it.fact.weight_text]);
            numbers.extend(has_evidence.then_some(&it.posterior_text));
            fact_row(it, &numbers)
        })
    }

    /// A column for each fact of the largest set.
    fn set_table<'a>(&self, sets: &'a [FactSet]) -> ExplanationTable<'a> {
        let has_evidence = self.prior_text.is_some();
        let width = sets.iter().map(|it| it.size.min(it.facts.len() + 1)).max().unwrap_or(0);
        let titles: &[_] =
            if has_evidence { &["prior", "size", "ruled out"] } else { &["probability", "size"] };
        let mut table = table(titles, sets, move |set| {
            let mut numbers = vec![set.probability_text.clone(), set.size.to_string()];
            numbers.extend(has_evidence.then(|| set.ruled_out.to_string()));
            let mut names: Vec<_> = set.facts.iter().map(|it| it.label()).collect();
            names.extend(
                (set.size > names.len()).then(|| format!("and {} more", set.size - names.len())),
            );
            names.resize(width, String::new());
            ExplanationRow { numbers, names, place: None }
        });
        table.titles.extend((1..=width).map(|it| format!("fact {it}")));
        table
    }
}

fn table<'a, T>(
    titles: &[&str],
    entries: &'a [T],
    row: impl Fn(&'a T) -> ExplanationRow<'a> + 'a,
) -> ExplanationTable<'a> {
    let titles = titles.iter().map(|it| (*it).to_owned()).collect();
    ExplanationTable { titles, has_places: false, rows: Box::new(entries.iter().map(row)) }
}

fn row<'a>(
    numbers: &[&String],
    names: Vec<String>,
    place: Option<&'a SourcePlace>,
) -> ExplanationRow<'a> {
    ExplanationRow { numbers: numbers.iter().copied().cloned().collect(), names, place }
}

fn fact_row<'a>(influence: &'a FactInfluence, numbers: &[&String]) -> ExplanationRow<'a> {
    row(numbers, vec![influence.fact.name()], influence.fact.place.as_ref())
}

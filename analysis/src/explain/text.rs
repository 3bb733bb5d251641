//! An explanation as lines of plain text, each with the place that it is about.

use std::sync::Arc;

use serde::Serialize;

use super::data::{Explanation, Fact, FactSet, FactSets, TreeLine, WeightSweep};
use super::options::{ExplanationPart, FEW_FACTS, SetOrder};
use super::place::SourcePlace;
use super::tables::{ExplanationRow, ExplanationTable};
use super::wording;
use crate::markup::Markup;
use crate::phrase::abridge;

/// A longer proof is shown only for the first witness.
const MOST_STEPS: usize = 12;

/// The most sizes that are counted in one line.
const MOST_SIZES: usize = 12;

const LONGEST_VALUE: usize = 2000;

/// A line of an explanation as text.
#[derive(Serialize)]
pub struct Line<'a> {
    /// Indented, and with no line break.
    pub text: String,
    /// What it is about.
    #[serde(flatten)]
    pub place: Option<&'a SourcePlace>,
}

impl Explanation {
    /// The explanation for a person.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut page = TextPage { explanation: self, lines: Vec::new() };
        page.headline();
        page.provenance();
        page.why_not();
        page.witnesses();
        page.cuts();
        page.measures();
        page.world();
        for (position, note) in self.notes.iter().enumerate() {
            if position == 0 {
                page.section(note.clone())
            } else {
                page.line(0, note.clone(), None)
            }
        }
        page.lines
    }
}

struct TextPage<'a> {
    explanation: &'a Explanation,
    lines: Vec<Line<'a>>,
}

impl<'a> TextPage<'a> {
    fn headline(&mut self) {
        let Explanation { atom, withheld, instances, instance_count, .. } = self.explanation;
        let atom = abridge(atom, 200);
        let any = if instance_count.is_some() { " for any instance" } else { "" };
        let prior = self.explanation.prior_text.as_ref();
        let given = prior.map(|it| format!(" given the evidence, prior {it}")).unwrap_or_default();
        let headline = match &self.explanation.probability_text {
            Some(probability) => format!("{atom}: {probability}{any}{given}"),
            None => format!("{atom} has no answer: {}", withheld.map_or("", |it| it.reason())),
        };
        self.line(0, headline, None);
        for it in instances {
            self.line(1, format!("{}: {}", abridge(&it.atom, 200), it.probability_text), None);
        }
        self.more(1, instance_count.unwrap_or(0) - instances.len());
    }

    fn provenance(&mut self) {
        let Some(provenance) = &self.explanation.provenance else { return };
        let shown = abridge(&provenance.value_text, LONGEST_VALUE);
        self.section(format!("{}: {shown}", provenance.semiring.name()));
        if provenance.value_cut || shown != provenance.value_text {
            self.line(0, "The value is too large, and is cut off.".to_owned(), None);
        }
    }

    fn why_not(&mut self) {
        let Explanation { why_not, is_ruled_out, .. } = self.explanation;
        if !why_not.is_empty() {
            self.section(
                if *is_ruled_out { wording::RULED_OUT } else { wording::NEVER_DERIVED }.to_owned(),
            );
            self.steps(1, why_not);
        }
    }

    fn witnesses(&mut self) {
        let witnesses = &self.explanation.witnesses;
        match &witnesses.sets[..] {
            [only] if only.size == 0 && only.proof.is_empty() => {}
            [only] if only.size == 0 => {
                self.section(wording::CERTAIN.to_owned());
                self.steps(1, &only.proof);
            }
            _ => self.sets("Holds", witnesses),
        }
        if let Some(warning) = &witnesses.overlap {
            self.line(0, warning.clone(), None);
        }
    }

    fn cuts(&mut self) {
        if self.explanation.cuts.sets.iter().any(|it| it.size > 0) {
            self.sets("Fails", &self.explanation.cuts);
        }
    }

    fn sets(&mut self, verb: &str, sets: &'a FactSets) {
        if sets.sets.is_empty() && sets.count_digits.as_ref().is_none_or(|it| it == "0") {
            return;
        }
        self.section(sets.heading(verb));
        let kind = wording::kind_of_probability(self.explanation.prior_text.is_some());
        for (number, set) in (1..).zip(&sets.sets) {
            let mark = if set.ruled_out { ", ruled out by the evidence" } else { "" };
            self.line(0, format!("{number}. {kind}{}{mark}", set.probability_text), None);
            let is_brief = number == 1 || set.proof.len() <= MOST_STEPS;
            self.set(set, if is_brief { &set.proof } else { &[] });
        }
        let digits = sets.count_digits.as_deref().unwrap_or_default();
        if (wording::LONGEST_COUNT + 1..=200).contains(&digits.len()) {
            self.line(0, format!("There are exactly {digits}."), None);
        }
        if let Some(sizes) =
            sets.sizes.as_ref().filter(|_| !sets.is_whole() || sets.order == SetOrder::Size)
        {
            let shown = sizes
                .iter()
                .take(MOST_SIZES)
                .map(|it| format!("{} of size {}", it.count_text, it.size));
            let more = sizes.get(MOST_SIZES..).and_then(<[_]>::last);
            let all: Vec<_> =
                shown.chain(more.map(|it| format!("more up to size {}", it.size))).collect();
            self.line(0, format!("By size: {}.", all.join("; ")), None);
        }
    }

    /// A proof that shows each fact on a line of its own needs no list beside it.
    fn set(&mut self, set: &'a FactSet, proof: &'a [TreeLine]) {
        let is_shown = |fact: &Arc<Fact>| {
            let is_its_line =
                |it: &TreeLine| it.place == fact.place && it.atom.as_ref() == Some(&fact.atom);
            fact.holds && proof.iter().any(is_its_line)
        };
        if set.facts.len() == set.size && set.facts.iter().all(is_shown) {
            return self.steps(1, proof);
        }
        self.facts(set);
        if !proof.is_empty() {
            self.line(1, "by this proof".to_owned(), None);
            self.steps(2, proof);
        }
    }

    fn measures(&mut self) {
        let explanation = self.explanation;
        // Where no two facts share a probability, the weights would repeat the first table.
        let has_weights =
            explanation.lists_weights || explanation.weights.iter().any(|it| it.coins > 1);
        let tables = [
            ("Depends most on", Some(ExplanationPart::Influence)),
            ("Importance", Some(ExplanationPart::Importance)),
            ("By written probability", has_weights.then_some(ExplanationPart::Weights)),
            ("Observations that would tell most", Some(ExplanationPart::Observations)),
        ];
        for (heading, table) in
            tables.into_iter().filter_map(|it| Some((it.0, explanation.table(it.1?)?)))
        {
            self.table(heading.to_owned(), table);
        }
        if explanation.observations.as_ref().is_some_and(Vec::is_empty) {
            self.section("No one observation would tell anything about it.".to_owned());
        }
        if let Some(WeightSweep { atom, value_text, coins, place, .. }) = &explanation.sweep {
            let name = wording::placed(atom, Some(place), Markup::Plain);
            let shared = if *coins > 1 { format!(" for {coins} coins") } else { String::new() };
            let heading = format!("By the weight of {name}, now {value_text}{shared}");
            self.table(heading, explanation.sweep_table());
        }
    }

    fn world(&mut self) {
        let Some(world) = &self.explanation.most_probable_world else { return };
        self.section(format!("Most probable world, {} given the evidence", world.probability_text));
        self.facts(world);
    }

    fn table(
        &mut self,
        heading: String,
        ExplanationTable { titles, rows, .. }: ExplanationTable<'a>,
    ) {
        let cells = |ExplanationRow { numbers, names, place }: ExplanationRow<'a>| {
            let names = names.iter().map(|it| wording::placed(it, place, Markup::Plain));
            (numbers.into_iter().chain(names).collect(), place)
        };
        let rows: Vec<(Vec<_>, _)> = [(titles, None)].into_iter().chain(rows.map(cells)).collect();
        if rows.len() == 1 {
            return;
        }
        self.section(heading);
        let width = |column: usize| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].0.len() - 1).map(width).chain([0]).collect();
        for (cells, place) in &rows {
            let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
            self.line(1, padded.collect::<Vec<_>>().join("  "), *place);
        }
    }

    fn facts(&mut self, set: &'a FactSet) {
        for fact in set.facts.iter().take(FEW_FACTS) {
            self.line(1, fact.display(Markup::Plain), fact.place.as_ref());
        }
        self.more(1, set.size - set.facts.len().min(FEW_FACTS));
    }

    fn steps(&mut self, indent: usize, steps: &'a [TreeLine]) {
        for step in steps {
            self.line(indent + step.depth, step.text.clone(), step.place.as_ref());
        }
    }

    fn more(&mut self, indent: usize, count: usize) {
        if count > 0 {
            self.line(indent, format!("and {count} more"), None);
        }
    }

    fn section(&mut self, heading: String) {
        self.line(0, String::new(), None);
        self.line(0, heading, None);
    }

    fn line(&mut self, indent: usize, text: String, place: Option<&'a SourcePlace>) {
        let text = text.replace(char::is_control, " ");
        self.lines.push(Line { text: format!("{}{text}", "  ".repeat(indent)), place });
    }
}

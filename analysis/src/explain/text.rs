//! An explanation as lines of plain text, each with the place that it is about.

use serde::Serialize;

use super::data::{Explanation, Fact, FactSet, FactSets, TreeLine};
use super::place::SourcePlace;
use super::wording::{self, FEW_FACTS};
use crate::markup::Markup;
use crate::phrase::abridge;

/// A longer proof is shown only for the first witness.
const MOST_STEPS: usize = 12;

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
        page.influence();
        page.weights();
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
        if sets.sets.is_empty() {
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
    }

    /// A proof that shows each fact on a line of its own needs no list beside it.
    fn set(&mut self, set: &'a FactSet, proof: &'a [TreeLine]) {
        let is_shown = |fact: &Fact| {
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

    fn influence(&mut self) {
        let rows = self.explanation.influence.iter().map(|it| {
            let [derivative, with, without] =
                [&it.derivative_text, &it.if_true_text, &it.if_false_text].map(String::clone);
            ([derivative, with, without, it.fact.display(Markup::Plain)], it.fact.place.as_ref())
        });
        self.table(
            "Depends most on",
            ["derivative", "if true", "if false", "fact"],
            rows.collect(),
        );
    }

    /// Where no two facts share a probability, this would repeat the table above.
    fn weights(&mut self) {
        let weights = &self.explanation.weights;
        let rows = weights.iter().map(|it| {
            let head = wording::placed(&it.atom, Some(&it.place), Markup::Plain);
            let [derivative, value] = [&it.derivative_text, &it.value_text].map(String::clone);
            ([derivative, value, it.coins.to_string(), head], Some(&it.place))
        });
        if weights.iter().any(|it| it.coins > 1) {
            let titles = ["derivative", "value", "coins", "head"];
            self.table("By written probability", titles, rows.collect());
        }
    }

    fn world(&mut self) {
        let Some(world) = &self.explanation.most_probable_world else { return };
        self.section(format!("Most probable world, {} given the evidence", world.probability_text));
        self.facts(world);
    }

    fn table(
        &mut self,
        heading: &str,
        titles: [&str; 4],
        mut rows: Vec<([String; 4], Option<&'a SourcePlace>)>,
    ) {
        if rows.is_empty() {
            return;
        }
        self.section(heading.to_owned());
        rows.insert(0, (titles.map(str::to_owned), None));
        let [a, b, c] =
            [0, 1, 2].map(|column| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0));
        for ([first, second, third, last], place) in rows {
            self.line(1, format!("{first:a$}  {second:b$}  {third:c$}  {last}"), place);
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

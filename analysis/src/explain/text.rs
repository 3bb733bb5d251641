//! An explanation as lines of plain text, each with the place that it is about.

use problens_engine::real::Probability;

use super::data::{Explanation, Fact, FactSet, FactSets, Step};
use super::wording::{self, Wording};
use crate::inference::Value;
use crate::markup::Markup;
use crate::phrase::abridge;
use crate::source::Span;

/// The most facts of one set that are listed.
pub const MOST_FACTS: usize = 8;
/// A longer proof is shown only for the first witness.
const MOST_STEPS: usize = 12;

const LONGEST_VALUE: usize = 2000;

pub struct Line {
    pub text: String,
    pub place: Option<Span>,
}

pub fn lines(explanation: &Explanation, wording: Wording) -> Vec<Line> {
    let mut page = Page { explanation, wording, lines: Vec::new() };
    page.headline();
    page.provenance();
    page.why_not();
    page.witnesses();
    page.cuts();
    page.influence();
    page.weights();
    page.world();
    for (position, note) in explanation.notes.iter().enumerate() {
        if position == 0 { page.section(note.clone()) } else { page.line(0, note.clone(), None) }
    }
    page.lines
}

struct Page<'a> {
    explanation: &'a Explanation,
    wording: Wording<'a>,
    lines: Vec<Line>,
}

impl Page<'_> {
    fn headline(&mut self) {
        let Explanation { atom, withheld, probability, prior, instances, .. } = self.explanation;
        let (atom, digits) = (abridge(atom, 200), self.wording.digits);
        let any = if instances.is_some() { " for any instance" } else { "" };
        let given = prior.map(|it| format!(" given the evidence, prior {}", it.display(digits)));
        let headline = match probability {
            Some(value) => {
                format!("{atom}: {}{any}{}", value.display(digits), given.unwrap_or_default())
            }
            None => format!("{atom} has no answer: {}", withheld.map_or("", |it| it.reason())),
        };
        self.line(0, headline, None);
        let Some(instances) = instances else { return };
        for (atom, value) in &instances.likeliest {
            self.line(1, format!("{}: {}", abridge(atom, 200), value.display(digits)), None);
        }
        self.more(1, instances.count - instances.likeliest.len());
    }

    fn provenance(&mut self) {
        let Some(provenance) = &self.explanation.provenance else { return };
        let value = self.wording.provenance(provenance);
        let shown = abridge(&value, LONGEST_VALUE);
        self.section(format!("{}: {shown}", provenance.semiring.name()));
        if provenance.is_cut || shown != value {
            self.line(0, "The value is too large, and is cut off.".to_owned(), None);
        }
    }

    fn why_not(&mut self) {
        let Explanation { why_not, prior, .. } = self.explanation;
        if !why_not.is_empty() {
            let is_never = prior.is_none_or(Value::is_impossible);
            self.section(
                if is_never { wording::NEVER_DERIVED } else { wording::RULED_OUT }.to_owned(),
            );
            self.steps(1, why_not);
        }
    }

    fn witnesses(&mut self) {
        let Explanation { witnesses, prior, probability, .. } = self.explanation;
        match &witnesses.sets[..] {
            [only] if only.size == 0 && only.proof.is_empty() => {}
            [only] if only.size == 0 => {
                self.section(wording::CERTAIN.to_owned());
                self.steps(1, &only.proof);
            }
            _ => self.sets("Holds", witnesses),
        }
        if let Some(Value::Exact(whole)) = prior.or(*probability)
            && let Some(warning) = self.wording.overlap(witnesses, whole)
        {
            self.line(0, warning, None);
        }
    }

    fn cuts(&mut self) {
        if self.explanation.cuts.sets.iter().any(|it| it.size > 0) {
            self.sets("Fails", &self.explanation.cuts);
        }
    }

    fn sets(&mut self, verb: &str, sets: &FactSets) {
        if sets.sets.is_empty() {
            return;
        }
        self.section(wording::heading(verb, sets));
        let kind = wording::kind_of_probability(self.explanation.prior.is_some());
        for (number, set) in (1..).zip(&sets.sets) {
            let mark = if set.is_ruled_out { ", ruled out by the evidence" } else { "" };
            self.line(
                0,
                format!("{number}. {kind}{}{mark}", self.wording.probability(set.probability)),
                None,
            );
            let is_brief = number == 1 || set.proof.len() <= MOST_STEPS;
            self.set(set, if is_brief { &set.proof } else { &[] });
        }
        let digits = sets.count.as_ref().map(ToString::to_string).unwrap_or_default();
        if (wording::LONGEST_COUNT + 1..=200).contains(&digits.len()) {
            self.line(0, format!("There are exactly {digits}."), None);
        }
    }

    /// A proof that shows each fact on a line of its own needs no list beside it.
    fn set(&mut self, set: &FactSet, proof: &[Step]) {
        let is_shown = |fact: &Fact| {
            let is_its_line =
                |it: &Step| it.place == fact.place && it.atom.as_ref() == Some(&fact.atom);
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
        let (wording, influence) = (self.wording, &self.explanation.influence);
        let rows = influence.iter().map(|it| {
            let [with, without] = [it.if_true, it.if_false].map(|it| wording.conditional(it));
            (
                [
                    wording.derivative(it.derivative),
                    with,
                    without,
                    wording.fact(&it.fact, Markup::Plain),
                ],
                it.fact.place,
            )
        });
        self.table(
            "Depends most on",
            ["derivative", "if true", "if false", "fact"],
            rows.collect(),
        );
    }

    /// Where no two facts share a probability, this would repeat the table above.
    fn weights(&mut self) {
        let (wording, weights) = (self.wording, &self.explanation.weights);
        let rows = weights.iter().map(|it| {
            let (value, head) = (
                Probability::from(it.value),
                wording.placed(&it.atom, Some(it.place), Markup::Plain),
            );
            (
                [
                    wording.derivative(it.derivative),
                    wording.probability(value),
                    it.coins.to_string(),
                    head,
                ],
                Some(it.place),
            )
        });
        if weights.iter().any(|it| it.coins > 1) {
            self.table(
                "By written probability",
                ["derivative", "value", "coins", "head"],
                rows.collect(),
            );
        }
    }

    fn world(&mut self) {
        let Some(world) = &self.explanation.world else { return };
        self.section(format!(
            "Most probable world, {} given the evidence",
            self.wording.probability(world.probability)
        ));
        self.facts(world);
    }

    fn table(
        &mut self,
        heading: &str,
        titles: [&str; 4],
        mut rows: Vec<([String; 4], Option<Span>)>,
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

    fn facts(&mut self, set: &FactSet) {
        for fact in set.facts.iter().take(MOST_FACTS) {
            self.line(1, self.wording.fact(fact, Markup::Plain), fact.place);
        }
        self.more(1, set.size - set.facts.len().min(MOST_FACTS));
    }

    fn steps(&mut self, indent: usize, steps: &[Step]) {
        for step in steps {
            self.line(indent + step.depth, self.wording.step(step, Markup::Plain), step.place);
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

    fn line(&mut self, indent: usize, text: String, place: Option<Span>) {
        let text = text.replace(char::is_control, " ");
        self.lines.push(Line { text: format!("{}{text}", "  ".repeat(indent)), place });
    }
}

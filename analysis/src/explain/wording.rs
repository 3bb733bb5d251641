//! The phrases that hovers, text and JSON share.

use problens_engine::explain::Count;
use problens_engine::real::{Probability, Real};

use super::data::{Fact, FactSets, Step};
use super::facts;
use super::provenance::{Annotation, Provenance};
use crate::markup::Markup;
use crate::number;
use crate::phrase::abridge;
use crate::source::{Db, File, Span};

pub(super) const CERTAIN: &str = "Certain, by this proof";
pub(super) const NEVER_DERIVED: &str = "Holds in no world";
pub(super) const RULED_OUT: &str = "The evidence rules it out";

const LONGEST_ATOM: usize = 100;

/// How one reader is told numbers and places.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub db: &'a dyn Db,
    pub root: File,
    pub digits: usize,
}

impl Wording<'_> {
    pub(super) fn probability(&self, probability: Probability) -> String {
        number::probability(probability, self.digits)
    }

    /// An answer under a condition that the evidence may rule out.
    pub(super) fn conditional(&self, probability: Option<Probability>) -> String {
        probability.map_or_else(|| "ruled out".to_owned(), |it| self.probability(it))
    }

    pub(super) fn derivative(&self, derivative: Real) -> String {
        // Cancellation may have left no more digits than this.
        let digits = self.digits.min(5);
        format!(
            "{}{}",
            if derivative > Real::ZERO { "+" } else { "" },
            number::real(derivative, digits)
        )
    }

    /// `line 3`, or `edges.csv line 3` outside the root.
    fn place(&self, span: Span, markup: Markup) -> String {
        let line = format!("line {}", facts::line(self.db, span));
        match span.file.path(self.db).file_name().filter(|_| span.file != self.root) {
            Some(name) => format!("{} {line}", markup.code(&name.to_string_lossy())),
            None => line,
        }
    }

    /// `text` and then its place, if it has one.
    pub(super) fn placed(&self, text: &str, place: Option<Span>, markup: Markup) -> String {
        let code = markup.code(&abridge(text, LONGEST_ATOM));
        place.map(|span| format!("{code} {}", self.place(span, markup))).unwrap_or(code)
    }

    pub(super) fn fact(&self, fact: &Fact, markup: Markup) -> String {
        let name = if fact.is_plain { fact.atom.clone() } else { fact.name() };
        let placed = self.placed(&name, fact.place, markup);
        match (fact.is_rule, fact.holds) {
            (false, true) => placed,
            (false, false) => format!("not {placed}"),
            (true, true) => format!("rule for {placed}"),
            (true, false) => format!("rule for {placed} does not fire"),
        }
    }

    pub(super) fn step(&self, step: &Step, markup: Markup) -> String {
        let Step { atom, remark, place, .. } = step;
        match (atom, place) {
            (Some(atom), _) if remark.is_empty() => self.placed(atom, *place, markup),
            (Some(atom), _) => format!("{} ({remark})", self.placed(atom, *place, markup)),
            (None, Some(span)) => {
                format!("{}: {}", self.place(*span, markup), markup.message(remark))
            }
            (None, None) => markup.message(remark),
        }
    }

    /// A warning against adding up the sets, if all are listed and they do not add up to `whole`.
    pub(super) fn overlap(&self, sets: &FactSets, whole: Probability) -> Option<String> {
        let sum: Real = sets.sets.iter().map(|set| set.probability.holds).sum();
        let shown = number::real(sum, self.digits);
        let differs = sum > whole.holds && shown != number::real(whole.holds, self.digits);
        (differs && sets.count == Some(sets.sets.len().into()))
            .then(|| format!("They overlap, so their sum ({shown}) is not the probability."))
    }

    pub(super) fn provenance(&self, provenance: &Provenance) -> String {
        let list = |items: &[String], is_cut: bool| {
            let more = is_cut.then(|| "…".to_owned());
            format!("[{}]", items.iter().cloned().chain(more).collect::<Vec<_>>().join(", "))
        };
        match &provenance.value {
            Annotation::Truth(truth) => truth.to_string(),
            Annotation::Facts(facts) => list(facts, provenance.is_cut),
            Annotation::Sets(sets) => list(
                &sets.iter().map(|set| list(set, false)).collect::<Vec<_>>(),
                provenance.is_cut,
            ),
            Annotation::Text(text) => text.clone(),
            Annotation::Number(it) => {
                self.probability(Probability { holds: *it, fails: Real::ONE - *it })
            }
        }
    }
}

/// The line above a list of witnesses or cuts. `verb` is what they make the goal do.
pub(super) fn heading(verb: &str, sets: &FactSets) -> String {
    let shown = sets.sets.len();
    let listed = match &sets.sets[..] {
        [only] if only.size == 1 => format!("{verb} if this holds"),
        [_] => format!("{verb} if all of these facts hold"),
        _ => format!("{verb} if any of these {shown} sets of facts holds"),
    };
    let best = match sets.is_ranked {
        true if shown == 1 || sets.count.is_none() => "the likeliest".to_owned(),
        true => format!("the {shown} likeliest"),
        false => "the best found".to_owned(),
    };
    match &sets.count {
        Some(count) if *count == shown.into() => listed,
        Some(count) => {
            format!("{verb} if any of {} sets of facts holds; {best}:", short_count(count))
        }
        None => format!("{listed} ({best}; any others are not counted)"),
    }
}

/// A set's probability ignores the evidence, which must show when it stands under a posterior.
pub(super) fn kind_of_probability(has_evidence: bool) -> &'static str {
    if has_evidence { "prior " } else { "" }
}

pub(super) fn count(sets: &FactSets) -> String {
    sets.count.as_ref().map_or_else(|| format!("at least {}", sets.sets.len()), short_count)
}

/// The most digits of a count that is written out in a sentence.
pub(super) const LONGEST_COUNT: usize = 18;

/// `2,176,782,336`, or `about 6.533e77`.
fn short_count(count: &Count) -> String {
    let digits = count.to_string();
    if digits.len() > LONGEST_COUNT {
        let leading = digits[..5].parse::<u32>().unwrap_or_default();
        let rounded = ((leading + 5) / 10).to_string();
        return format!(
            "about {}.{}e{}",
            &rounded[..1],
            &rounded[1..4],
            digits.len() + rounded.len() - 5
        );
    }
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

//! The phrases that hovers, text and JSON share.

use problens_engine::real::Real;

use super::data::{Fact, FactSets, TreeLine};
use super::place::SourcePlace;
use crate::markup::Markup;
use crate::number;
use crate::phrase::abridge;

pub(crate) const CERTAIN: &str = "Certain, by this proof";
pub(crate) const NEVER_DERIVED: &str = "Holds in no world";
pub(crate) const RULED_OUT: &str = "The evidence rules it out";

/// The most facts of one set that text lists.
pub(super) const FEW_FACTS: usize = 8;
const LONGEST_ATOM: usize = 100;
/// The most digits of a count that is written out in a sentence.
pub(super) const LONGEST_COUNT: usize = 18;

impl SourcePlace {
    /// `line 3`, or `edges.csv line 3` outside the root.
    fn display(&self, markup: Markup) -> String {
        let file = self.file_name.as_ref().map(|name| markup.code(name) + " ");
        format!("{}line {}", file.unwrap_or_default(), self.line)
    }
}

/// `text` and then its place, if it has one.
pub(super) fn placed(text: &str, place: Option<&SourcePlace>, markup: Markup) -> String {
    let code = markup.code(&abridge(text, LONGEST_ATOM));
    place.map(|place| format!("{code} {}", place.display(markup))).unwrap_or(code)
}

impl Fact {
    /// The atom, with what tells it from other instances of its rule.
    pub(super) fn name(&self) -> String {
        match &self.bindings {
            Some(bindings) => format!("{} [{bindings}]", self.atom),
            None => self.atom.clone(),
        }
    }

    pub(crate) fn display(&self, markup: Markup) -> String {
        let name = if self.is_plain { self.atom.clone() } else { self.name() };
        let placed = placed(&name, self.place.as_ref(), markup);
        match (self.rule, self.holds) {
            (false, true) => placed,
            (false, false) => format!("not {placed}"),
            (true, true) => format!("rule for {placed}"),
            (true, false) => format!("rule for {placed} does not fire"),
        }
    }
}

impl TreeLine {
    pub(super) fn new(
        depth: usize,
        atom: Option<String>,
        remark: String,
        place: Option<SourcePlace>,
    ) -> Self {
        let step = Self { depth, atom, text: String::new(), remark, place };
        Self { text: step.display(Markup::Plain), ..step }
    }

    pub(crate) fn display(&self, markup: Markup) -> String {
        let (remark, place) = (&self.remark, self.place.as_ref());
        match (&self.atom, place) {
            (Some(atom), _) if remark.is_empty() => placed(atom, place, markup),
            (Some(atom), _) => format!("{} ({remark})", placed(atom, place, markup)),
            (None, Some(place)) => format!("{}: {}", place.display(markup), markup.message(remark)),
            (None, None) => markup.message(remark),
        }
    }
}

impl FactSets {
    /// Whether every set is listed.
    pub(super) fn is_whole(&self) -> bool {
        self.count_digits == Some(self.sets.len().to_string())
    }

    /// The line above the list. `verb` is what the sets make the goal do.
    pub(crate) fn heading(&self, verb: &str) -> String {
        let shown = self.sets.len();
        let listed = match &self.sets[..] {
            [only] if only.size == 1 => format!("{verb} if this holds"),
            [_] => format!("{verb} if all of these facts hold"),
            _ => format!("{verb} if any of these {shown} sets of facts holds"),
        };
        let best = match self.is_ranked {
            true if shown == 1 || self.count_digits.is_none() => "the likeliest".to_owned(),
            true => format!("the {shown} likeliest"),
            false => "the best found".to_owned(),
        };
        match self.count_digits {
            _ if self.is_whole() => listed,
            Some(_) => format!("{verb} if any of {} sets of facts holds; {best}:", self.count_text),
            None => format!("{listed} ({best}; any others are not counted)"),
        }
    }
}

/// A set's probability ignores the evidence, which must show when it stands under a posterior.
pub(crate) fn kind_of_probability(has_evidence: bool) -> &'static str {
    if has_evidence { "prior " } else { "" }
}

pub(super) fn derivative(derivative: Real, digits: usize) -> String {
    let sign = if derivative > Real::ZERO { "+" } else { "" };
    // Cancellation may have left no more digits than this.
    format!("{sign}{}", number::real(derivative, digits.min(5)))
}

/// `2,176,782,336`, or `about 6.533e77`.
pub(super) fn short_count(digits: &str) -> String {
    if digits.len() > LONGEST_COUNT {
        let leading = digits[..5].parse::<u32>().unwrap_or_default();
        let rounded = ((leading + 5) / 10).to_string();
        let exponent = digits.len() + rounded.len() - 5;
        return format!("about {}.{}e{exponent}", &rounded[..1], &rounded[1..4]);
    }
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

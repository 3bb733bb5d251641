//! The phrases that hovers, text and JSON share.

use problens_engine::explain::SetOrder;
use problens_engine::real::{Probability, Real};

use super::data::{Fact, FactSets, TreeLine, WrittenWeight};
use super::place::SourcePlace;
use crate::markup::Markup;
use crate::number;
use crate::phrase::abridge;

pub(crate) const CERTAIN: &str = "Certain, by this proof";
pub(crate) const NEVER_DERIVED: &str = "Holds in no world";
pub(crate) const RULED_OUT: &str = "The evidence rules it out";

const LONGEST_ATOM: usize = 100;
/// The most digits of a count that is written out in a sentence.
pub(super) const LONGEST_COUNT: usize = 18;

impl SourcePlace {
    /// `line 3`, or `edges.csv line 3` outside the root. A `location` that is a string is a URL.
    fn display(&self, markup: Markup) -> String {
        let file = self.file_name.as_ref().map(|name| markup.code(name) + " ");
        let line = format!("line {}", self.line);
        let url = self.location.as_ref().and_then(|it| it.as_str());
        file.unwrap_or_default() + &url.map_or(line.clone(), |url| markup.link(&line, url))
    }
}

impl std::fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.display(Markup::Plain))
    }
}

/// `text` and then its place, if it has one.
pub(super) fn placed(text: &str, place: Option<&SourcePlace>, markup: Markup) -> String {
    let code = markup.code(&abridge(text, LONGEST_ATOM));
    place.map(|place| format!("{code} {}", place.display(markup))).unwrap_or(code)
}

/// An atom with what tells it from its namesakes.
pub(super) fn with_bindings(atom: &str, bindings: Option<&String>) -> String {
    bindings.map_or(atom.to_owned(), |it| format!("{atom} [{it}]"))
}

impl WrittenWeight {
    pub(super) fn name(&self) -> String {
        with_bindings(&self.atom, self.bindings_text.as_ref())
    }
}

impl Fact {
    /// For a table that has its place in a column of its own.
    pub(super) fn name(&self) -> String {
        self.phrase(with_bindings(&self.atom, self.bindings_text.as_ref()))
    }

    /// For a table that has not. Rules for one atom differ only in their lines.
    pub(super) fn label(&self) -> String {
        if self.rule { self.phrase(self.placed(Markup::Plain)) } else { self.name() }
    }

    /// A weight that is not written at the fact's place is shown with it.
    pub(crate) fn display(&self, markup: Markup) -> String {
        let weight = self.computed.then(|| format!(" ({})", self.weight_text));
        self.phrase(self.placed(markup) + &weight.unwrap_or_default())
    }

    fn placed(&self, markup: Markup) -> String {
        placed(&with_bindings(&self.atom, self.bindings_text.as_ref()), self.place.as_ref(), markup)
    }

    fn phrase(&self, name: String) -> String {
        match (self.rule, self.holds) {
            (false, true) => name,
            (false, false) => format!("not {name}"),
            (true, true) => format!("rule for {name}"),
            (true, false) => format!("rule for {name} does not fire"),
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
        let first = if self.order == SetOrder::Size { "smallest" } else { "likeliest" };
        let live = if self.has_evidence { ", those that the evidence allows first" } else { "" };
        let best = match self.is_ranked {
            true if shown == 1 || self.count_digits.is_none() => format!("the {first}{live}"),
            true => format!("the {shown} {first}{live}"),
            false => "the best found".to_owned(),
        };
        match self.count_digits {
            _ if self.is_whole() => listed,
            Some(_) if shown == 0 => {
                format!("{verb} if any of {} sets of facts holds", self.count_text)
            }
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
    format!("{sign}{}", difference(derivative, digits))
}

/// A number that was found by subtracting, which may have left no more than five digits.
pub(super) fn difference(value: Real, digits: usize) -> String {
    number::real(value, digits.min(5))
}

/// The answer under other weights, which may leave the evidence no world.
pub(super) fn changed_answer(answer: Option<Probability>, digits: usize) -> String {
    let shown = answer.map(|it| number::probability(it, digits));
    shown.unwrap_or("no answer: the evidence is impossible".to_owned())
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

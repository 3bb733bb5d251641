//! Phrases and guesses that several checks share.

use problens_syntax::atom_spelling;

use crate::phrase::{abridge, one_line};
use crate::source::Dialect;

/// The user's text on one line, cut short enough for a message.
pub(super) fn brief(text: &str) -> String {
    one_line(&abridge(text, 60))
}

/// `edge/2` in ProbLog. In Probalog the name is enough.
pub(crate) fn predicate(dialect: Dialect, name: &str, arity: usize) -> String {
    match dialect {
        Dialect::Probalog => brief(name),
        Dialect::Problog => format!("{}/{arity}", brief(&atom_spelling(name))),
    }
}

pub(super) fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}

/// A number as it would be written in a program, without the noise of arithmetic.
pub(super) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded.abs() < 1e15 { rounded.to_string() } else { format!("{rounded:e}") }
}

/// How many slips of the finger turn `written` into `meant`, if few enough to be likely.
pub(super) fn slips(written: &str, meant: &str) -> Option<usize> {
    let length = written.len().max(meant.len());
    let allowed = if length < 3 { 0 } else { length.div_ceil(4) };
    if length > 64 || written.len().abs_diff(meant.len()) > allowed {
        return None;
    }
    let distance = strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase());
    (distance <= allowed).then_some(distance)
}

/// The other word that `written` is most likely a slip for.
pub(super) fn nearest<'a>(
    written: &str,
    words: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let others = words.into_iter().filter(|&word| word != written);
    others.filter_map(|word| Some((slips(written, word)?, word))).min().map(|(_, word)| word)
}

/// The other variable that `written` is most likely a slip for. `Tail` and `Mail` are different
/// words, and `Item`, `Items`, `Item2` and `ItemB` are told apart on purpose.
pub(super) fn nearest_variable<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let initial = |name: &str| name.to_lowercase().chars().next();
    let stem = |name: &str| {
        let is_suffix = |it: char| it.is_ascii_digit() || it.is_ascii_uppercase() || it == 's';
        name.trim_end_matches(is_suffix).to_owned()
    };
    let is_plausible =
        |name: &&str| initial(name) == initial(written) && stem(name) != stem(written);
    nearest(written, names.into_iter().filter(is_plausible))
}

/// How the lines of a text end.
pub(crate) fn line_end(text: &str) -> &str {
    problens_syntax::line_ends(text).next().unwrap_or("\n")
}

//! Finds the constants that people would take for one another, such as `'IE-2'` and `ie2`.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use crate::ground::arithmetic::Number;
use crate::ground::terms::{TermId, Terms};

/// Up to this many letters, case is meant: `a` and `'A'` are two alleles, `'Co'` is not `'CO'`.
const SHORT_NAME: usize = 2;
/// Longer text is not taken for a number, which could be slow to read.
const LONGEST_NUMERAL: usize = 40;
/// Bounds the work for each call with a constant that has many spellings.
const MOST_LOOKALIKES: usize = 4;

/// For each constant of the program that has some, its lookalikes. Most programs have none.
pub(in crate::ground) type Lookalikes = FxHashMap<TermId, SmallVec<[TermId; MOST_LOOKALIKES]>>;

pub(super) fn lookalikes(terms: &mut Terms) -> Lookalikes {
    let (mut firsts, mut pairs, mut numerals) = (FxHashMap::default(), Vec::new(), Vec::new());
    let mut key = String::new();
    firsts.reserve(terms.texts().count());
    for (term, text) in terms.texts() {
        key.clear();
        if text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) {
            key.push_str(text);
        } else if text.is_ascii() {
            write_key(text.trim().chars(), &mut key);
        } else {
            write_key(text.trim().nfkc(), &mut key);
        }
        if key.chars().any(char::is_alphanumeric) {
            let first = *firsts.entry(FxBuildHasher.hash_one(&key)).or_insert(term);
            pairs.extend((first != term).then_some((first, term)));
        }
        if text.len() <= LONGEST_NUMERAL && !key.starts_with(char::is_alphabetic) {
            numerals.extend(Number::parse(text.trim()).map(|number| (term, number)));
        }
    }
    let mut found = Lookalikes::default();
    let mut link = |left, right| {
        for (own, other) in [(left, right), (right, left)] {
            let others = found.entry(own).or_default();
            others.extend((others.len() < MOST_LOOKALIKES).then_some(other));
        }
    };
    pairs.sort_unstable();
    for group in pairs.chunk_by(|a, b| a.0 == b.0) {
        for (position, &(first, term)) in group.iter().enumerate() {
            link(first, term);
            group[..position].iter().take(MOST_LOOKALIKES).for_each(|other| link(other.1, term));
        }
    }
    numerals.into_iter().for_each(|(term, number)| link(term, number.intern(terms)));
    found
}

/// Writes text without its case and separators. Those that change a meaning stay: one between two
/// digits, and a hyphen at either end, as in `-1` and `'A-'`.
fn write_key(text: impl Iterator<Item = char> + Clone, key: &mut String) {
    let mut letters = text.clone().filter(|&it| !is_separator(it));
    let is_short =
        letters.by_ref().take(SHORT_NAME).all(char::is_alphabetic) && letters.next().is_none();
    let mut separator = None;
    for letter in text {
        if is_separator(letter) {
            separator = Some(letter);
            continue;
        }
        if let Some(separator) = separator.take()
            && key.chars().last().map_or(matches!(separator, '-' | '.'), |last| {
                last.is_ascii_digit() && letter.is_ascii_digit()
            })
        {
            key.push('-');
        }
        match letter {
            _ if is_short => key.push(letter),
            _ if letter.is_ascii() => key.push(letter.to_ascii_lowercase()),
            _ => key.extend(letter.to_lowercase()),
        }
    }
    key.extend(separator.filter(|it| matches!(it, '-' | '\'')));
}

fn is_separator(letter: char) -> bool {
    // The range has the invisible characters, and the typographic dashes and quotes.
    matches!(letter, '-' | '_' | '.' | ',' | ':' | ';' | '/' | '\\' | '\'' | '"' | '(' | ')')
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{201f}' | '\u{feff}')
        || letter.is_whitespace()
}

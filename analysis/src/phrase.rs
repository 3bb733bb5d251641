//! Fitting counts and the user's own text into a sentence.

use std::fmt::Display;

const LONGEST_QUOTE: usize = 80;

/// `text`, cut visibly if it has more than `most` characters.
pub fn abridge(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Source text with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The user's text as a message has it: short, on one line and between backticks.
pub fn quoted(text: impl Display) -> String {
    format!("`{}`", abridge(&text.to_string(), LONGEST_QUOTE).replace(['\n', '\r'], " "))
}

/// `1 fact`, `2 facts`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

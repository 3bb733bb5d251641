//! Fitting counts and the user's own text into a sentence.

use std::fmt::{self, Display, Write};

const LONGEST_QUOTE: usize = 80;

/// `text`, cut visibly if it has more than `most` characters. The rest is never even printed.
pub(crate) fn abridge(text: impl Display, most: usize) -> String {
    struct Start(String, usize);

    impl Write for Start {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let end = text.char_indices().nth(self.1).map(|(end, _)| end);
            let kept = &text[..end.unwrap_or(text.len())];
            self.0.push_str(kept);
            self.1 -= kept.chars().count();
            end.map_or(Ok(()), |_| Err(fmt::Error))
        }
    }

    let mut start = Start(String::new(), most);
    if write!(start, "{text}").is_err() {
        start.0.push('…');
    }
    start.0
}

/// Source text with each run of white space as one space.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The user's text as a message has it: short, on one line and between backticks.
pub(crate) fn quoted(text: impl Display) -> String {
    format!("`{}`", abridge(text, LONGEST_QUOTE).replace(['\n', '\r'], " "))
}

/// `1 fact`, `2 facts`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

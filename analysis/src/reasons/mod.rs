//! Puts into words why something is impossible. Messages have the user's text between backticks.

mod contradiction;
mod probe;
mod why_not;

pub(crate) use contradiction::contradiction_reason;
pub(crate) use why_not::{Obstacle, RuleIndex, why_not};

/// `a`, `a or b`, `a, b or c`, or `a, b, c or 4 more`.
fn series(items: &[String], conjunction: &str) -> String {
    const MOST: usize = 3;
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if first.len() <= MOST => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => format!("{} {conjunction} {} more", items[..MOST].join(", "), items.len() - MOST),
    }
}

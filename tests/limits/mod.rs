//! Programs that are too hard, endless or very large.

mod anytime;
mod odd_input;

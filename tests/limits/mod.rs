//! Programs that are too hard, endless or very large.

mod anytime;
mod endless;
mod odd_input;

//! From text to ground logic, which no front end shows.

mod large;
mod prolog;
mod random;
mod rewriting;
mod unfolding;
mod weights;

//! From text to ground logic, which no front end shows.

mod large;
mod random;
mod weights;

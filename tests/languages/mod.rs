//! The meaning of programs in both dialects.

mod fixtures;
mod large;
mod networks;
mod random;
mod weights;

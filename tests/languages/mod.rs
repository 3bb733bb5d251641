//! The meaning of programs in both dialects.

mod fixtures;
mod networks;

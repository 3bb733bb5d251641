//! The meaning of programs in both dialects.

mod files;
mod fixtures;
mod networks;

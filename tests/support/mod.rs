//! Ways to drive the binary as a user would.

pub(crate) mod command;
pub(crate) mod editor;
pub(crate) mod model;
pub(crate) mod programs;

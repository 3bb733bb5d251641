//! Each feature's plain data in the protocol's terms.

pub(super) mod actions;
pub(super) mod lenses;
pub(super) mod live;
pub(super) mod navigation;
pub(super) mod structure;
pub(super) mod symbols;
pub(super) mod tokens;
pub(super) mod typing;

/// The answer to a request, which may be null.
pub(super) type Reply<T> = problens_analysis::Result<Option<T>>;

//! Each feature's plain data in the protocol's terms.

mod live;

pub(super) use live::{hints, hover};

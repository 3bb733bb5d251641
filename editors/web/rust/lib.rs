//! `problens-analysis` behind JSON messages, for the playground's workers.
//!
//! `src/analysis/protocol.ts` has the same messages for the page. It builds for any target, so that the
//! workspace's checks reach it, but only WebAssembly gets the export.

#[cfg(target_family = "wasm")]
mod exports;
mod replies;
mod requests;

pub use requests::Playground;

//! An LSP client for tests.

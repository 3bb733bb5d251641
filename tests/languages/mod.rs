//! Tests: languages.

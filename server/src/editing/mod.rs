//! Editor features that need no inference.

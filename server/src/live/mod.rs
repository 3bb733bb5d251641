//! Editor features that show probabilities.

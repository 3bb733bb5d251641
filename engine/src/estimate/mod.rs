//! Bounds and estimates for when the exact answer is out of reach.

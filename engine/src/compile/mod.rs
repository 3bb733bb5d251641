//! From ground logic to a circuit, and from a circuit to numbers.

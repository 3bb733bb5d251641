//! Why an atom holds, how it could fail, and what matters to it.

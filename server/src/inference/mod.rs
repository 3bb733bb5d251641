//! From a program to its answers.

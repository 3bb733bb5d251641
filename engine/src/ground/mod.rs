//! From a program to the ground logic that its queries and observations reach.

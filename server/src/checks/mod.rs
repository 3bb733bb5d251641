//! The mistakes that show without running the program.

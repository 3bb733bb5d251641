//! Mistakes: how they are reported and mended, and what stays live around them.

mod cases;
mod left_out;
mod loading;
mod mistakes;

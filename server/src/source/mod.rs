//! Files, their syntax trees, and the programs lowered from them.

//! Editing features, through the real server. In a fixture `‸` is the cursor; in a result
//! `«` and `»` enclose a range.

mod actions;
mod calls;
mod completion;
mod fixture;
mod formatting;
mod hover;
mod meaning_is_kept;
mod navigation;
mod rename;
mod signature;
mod structure;
mod symbols;
mod tokens;

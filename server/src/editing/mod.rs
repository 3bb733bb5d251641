//! Editing features as plain data, one to a file. None of them waits for inference.
//!
//! They stand on three modules: `names` says what each name in a statement means, `index`
//! sums up each chunk, and `scope` gathers the files that a file is read with.

mod actions;
mod calls;
mod completion;
mod cursor;
mod folding;
mod hover;
mod index;
mod instances;
mod names;
mod navigation;
mod outline;
mod rename;
mod scope;
mod selection;
mod semantic_tokens;
mod signature;
mod text;

pub(crate) use actions::actions;
pub(crate) use calls::{Call, callable_at, incoming_calls, outgoing_calls};
pub(crate) use completion::{Completion, CompletionKind, completions};
pub(crate) use folding::{Fold, folds};
pub(crate) use hover::{Description, describe_predicate};
pub(crate) use index::prepare;
pub(crate) use instances::describe_instances;
pub(crate) use navigation::{Reference, definitions, highlights, references};
pub(crate) use outline::{Symbol, SymbolKind, outline, search};
pub(crate) use rename::{renamable, rename};
pub(crate) use scope::Scope;
pub(crate) use selection::selections;
pub(crate) use semantic_tokens::{TokenKind, semantic_tokens};
pub(crate) use signature::{Signature, signature_help};

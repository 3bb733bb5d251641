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

pub use actions::actions;
pub use calls::{Call, callable_at, incoming_calls, outgoing_calls};
pub use completion::{Completion, CompletionKind, completions};
pub use folding::{Fold, folds};
pub use hover::{Description, describe_predicate};
pub use index::prepare;
pub use instances::describe_instances;
pub use navigation::{Reference, definitions, highlights, references};
pub use outline::{Symbol, SymbolKind, outline, search};
pub use rename::{renamable, rename};
pub use scope::Scope;
pub use selection::selections;
pub use semantic_tokens::{TokenKind, semantic_tokens};
pub use signature::{Signature, signature_help};

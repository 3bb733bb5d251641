//! Editing features as plain data, one to a file. Only hovers run the program.
//!
//! They stand on three modules: `names` says what each name in a statement means, `index`
//! lists where each chunk of text mentions each predicate, and `scope` gathers a file with
//! those that it loads and those that load it.

mod actions;
mod calls;
mod completion;
mod cursor;
mod description;
mod folding;
mod formatting;
mod index;
mod lenses;
mod names;
mod navigation;
mod outline;
mod rename;
mod scope;
mod selection;
mod semantic_tokens;
mod signature;
mod text;

pub use actions::{Action, ActionKind, actions};
pub use calls::{Call, callable_at, incoming_calls, outgoing_calls};
pub use completion::{Completion, CompletionKind, Completions, completions};
pub(crate) use description::{predicate_at, variable_at};
pub use folding::{Fold, folds};
pub use formatting::format;
pub use index::prepare;
pub use lenses::{Lens, lens_at, lenses};
pub use navigation::{Link, Reference, definitions, highlights, links, references};
pub use outline::{Symbol, SymbolKind, outline, search};
pub use rename::{renamable, rename};
pub use scope::Scope;
pub use selection::selections;
pub use semantic_tokens::{SemanticToken, TokenKind, semantic_tokens};
pub use signature::{Signature, SignatureHelp, signature_help};

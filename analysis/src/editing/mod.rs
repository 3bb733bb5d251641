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

pub(crate) use actions::actions;
pub use actions::{Action, ActionKind};
pub use calls::Call;
pub(crate) use calls::{callable_at, incoming_calls, outgoing_calls};
pub(crate) use completion::completions;
pub use completion::{Completion, CompletionKind, Completions};
pub(crate) use description::{predicate_at, variable_at};
pub use folding::Fold;
pub(crate) use folding::folds;
pub(crate) use formatting::format;
pub(crate) use index::prepare;
pub use lenses::Lens;
pub(crate) use lenses::{lens_at, lenses};
pub use navigation::{Link, Reference};
pub(crate) use navigation::{definitions, highlights, links, references};
pub use outline::{Symbol, SymbolKind};
pub(crate) use outline::{outline, search};
pub(crate) use rename::{renamable, rename};
pub(crate) use scope::Scope;
pub(crate) use selection::selections;
pub(crate) use semantic_tokens::semantic_tokens;
pub use semantic_tokens::{SemanticToken, TokenKind};
pub(crate) use signature::signature_help;
pub use signature::{Signature, SignatureHelp};

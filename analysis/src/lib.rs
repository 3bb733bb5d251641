//! Everything that problens knows about a program, for any front end.

pub mod checks;
mod clock;
pub mod diagnostic;
pub mod editing;
mod explain;
mod facade;
mod hints;
mod hover;
mod inference;
pub mod markup;
pub mod number;
pub mod phrase;
pub mod reasons;
pub mod settings;
pub mod source;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Related, Severity};
pub use editing::{Action, ActionKind, Call, Completion, CompletionKind, Completions, Fold, Lens};
pub use editing::{
    Link, Reference, SemanticToken, Signature, SignatureHelp, Symbol, SymbolKind, TokenKind,
};
pub use explain::{
    Annotation, ExplainOptions, Explained, Explanation, Fact, FactSet, FactSets, Graph,
};
pub use explain::{Influence, Instance, Line, Place, Provenance, Semiring, Step};
pub use explain::{Weight, WeightId, WeightValue, WhatIf};
pub use facade::{Analysis, AnalysisHost, CancellationToken, Dependency, Error, Result};
pub use hints::Hint;
pub use hover::Hover;
pub use inference::{Answer, Answers, Bounds, Doubt, Inference, Likelihood, Stats};
pub use markup::Markup;
pub use phrase::counted;
pub use problens_engine::compile::ENVIRONMENT;
pub use problens_engine::compile::Method;
pub use settings::{Hints, Limits, Settings};
pub use source::{Dialect, Disk, FileId, FileSystem, MAX_FILE_BYTES, MemoryFiles, ReadError};
pub use source::{
    Encoding, LineEnds, Position, Positions, Span, TextRange, TextSize, decode, is_network,
};

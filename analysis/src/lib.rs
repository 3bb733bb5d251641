//! Exact probabilities, explanations, mistakes and editing features for ProbLog and Probalog.
//!
//! ```
//! use problens_analysis::{AnalysisHost, Dialect};
//!
//! let mut host = AnalysisHost::default();
//! let file = host.open("rain.pl", Dialect::Problog, "0.5::rain. 0.5::hose. wet :- rain; hose.");
//! let analysis = host.analysis();
//! let inference = analysis.ask(file, &["wet"])?;
//! let wet = &analysis.answers(file, &inference)?.answers[0];
//! assert_eq!((wet.probability, wet.exact), (Some(0.75), true));
//! # Ok::<(), problens_analysis::Error>(())
//! ```
//!
//! An [`AnalysisHost`] holds the files and takes every change. It remembers what it has computed,
//! so after an edit only what the edit affects is done again. Files that are not open come from a
//! [`FileSystem`]: the [`Disk`], [`MemoryFiles`] or your own.
//!
//! An [`Analysis`] is a snapshot of the host, with a method for each feature. It can work on
//! another thread, and the next change ends its work with [`Error::Cancelled`]. Cancellation
//! unwinds, so it needs `panic = "unwind"`.
//!
//! Results are owned data that serde can write. A place is a [`Span`] of bytes in a [`FileId`],
//! which [`Analysis::positions`] turns into lines and columns.

#![warn(missing_docs)]

mod browser;
mod checks;
mod clock;
mod diagnostic;
mod editing;
mod explain;
mod facade;
mod hints;
mod hover;
mod inference;
mod learn;
mod markup;
mod number;
mod phrase;
mod reasons;
mod scenario;
mod settings;
mod source;
mod tasks;
#[cfg(test)]
mod tests;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Related, Severity};
pub use editing::{Action, ActionKind, Call, Completion, CompletionKind, Completions, Fold, Lens};
pub use editing::{
    Link, Reference, SemanticToken, Signature, SignatureHelp, Symbol, SymbolKind, TokenKind,
};
pub use explain::{Annotation, DerivationGraph, ExplainOptions, Explained, Explanation};
pub use explain::{
    EvidenceAtom, ExplanationRow, SweepPoint, SweepValues, Telling, TreeLine, WeightSweep,
};
pub use explain::{ExplanationPart, ExplanationTable, Fact, FactInfluence, FactSet, FactSets};
pub use explain::{GoalInstance, Line, Provenance, SemiringName, SetOrder, SetSize, SourcePlace};
pub use explain::{PanelRequest, WeightChange, WeightId, WeightValue, WhatIf, WrittenWeight};
pub use facade::{Analysis, AnalysisHost, CancellationToken, Dependency, Error, Learned, Result};
pub use facade::{Batch, BatchRequest, CompiledModel};
pub use hints::Hint;
pub use hover::Hover;
pub use inference::{Answer, AnswerValue, Answers, Bounds, Doubt, Inference, Likelihood, Stats};
pub use learn::{LearnOptions, Parameter};
pub use markup::Markup;
pub use phrase::counted;
pub use problens_engine::compile::ENVIRONMENT;
pub use problens_engine::compile::Method;
pub use scenario::{Assertion, CaseAnswers, Derivatives, Scenario};
pub use settings::{Hints, Limits, Settings};
pub use source::{Cases, Cell, Constant};
pub use source::{Dialect, Disk, FileId, FileSystem, MAX_FILE_BYTES, MemoryFiles, ReadError};
pub use source::{
    Encoding, LineEnds, Position, Positions, Span, TextRange, TextSize, decode, is_network,
};
pub use tasks::{Assigned, MostProbable, Sampled, Samples, Share, Solved, Strategy};

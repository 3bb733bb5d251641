//! Lossless syntax trees for Probalog and ProbLog.
//!
//! Parsing never fails: it gives a tree that holds every byte of the text, and a list of
//! errors. Both dialects share one vocabulary of [`SyntaxKind`]s and one set of views.
//!
//! ```
//! use problens_syntax::{Dialect, Form, parse};
//!
//! let text = "0.5::edge(a, b).\npath(X, Y) :- edge(X, Y\nquery(path(a, b)).\n";
//! let parse = parse(Dialect::Problog, text);
//! assert_eq!(parse.syntax().to_string(), text);
//! assert_eq!(parse.errors()[0].message, "expected `,` or `)`");
//!
//! let statements: Vec<_> = parse.statements().collect();
//! assert!(statements[1].is_broken());
//! let Some(Form::Query { goal, .. }) = statements[2].form() else { panic!() };
//! assert_eq!((goal.name().as_deref(), goal.arity()), (Some("path"), 2));
//! ```

#![warn(missing_docs)]

mod chunks;
mod dialect;
mod format;
mod goals;
mod kind;
mod lexer;
mod likeness;
mod lines;
mod names;
mod operators;
mod parser;
mod view;

pub use chunks::next_cut;
pub use dialect::Dialect;
pub use format::{Respacing, format, respacings};
pub use goals::{GoalView, Role, called_argument, is_connective};
pub use kind::{Language, SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken};
pub use lexer::{Token, tokens};
pub use likeness::Likeness;
pub use lines::{LINE_BREAKS, line_ends, with_newlines};
pub use names::{atom_name, atom_spelling, string_text};
pub use parser::{MAX_DEPTH, Parse, Repair, SyntaxError, parse};
pub use rowan::{TextRange, TextSize};
pub use view::{Element, Form, HeadView, StatementView};

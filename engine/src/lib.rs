//! Exact inference for probabilistic logic programs under the distribution semantics.
//!
//! [`ground`] turns a [`program`] into the ground [`logic`] that its queries reach, and
//! [`compile`] turns that into circuits, which give numbers under any weights. [`explain`] says
//! why, and [`estimate`] gives bounds where compiling would break the [`budget`]. The engine reads
//! no text, so this example builds its program term by term.
//!
//! ```
//! use std::sync::Arc;
//!
//! use problens_engine::budget::Budget;
//! use problens_engine::compile::{self, Question};
//! use problens_engine::ground::{Detail, Goals, Index, Request, ground};
//! use problens_engine::program::{Block, Head, Leaf, Program, Statement, Weight, Weights};
//!
//! // 0.3::rain.  wet :- rain.  0.5::wet.  query(wet).
//! let mut block = Block::default();
//! for (head, weight, body) in [
//!     ("rain", Weight::Slot(0), None),
//!     ("wet", Weight::Certain, Some("rain")),
//!     ("wet", Weight::Slot(1), None),
//! ] {
//!     let atom = block.push_leaf(Leaf::Atom(head));
//!     let heads = block.push_heads([Head { atom, negated: false, weight }], false);
//!     let body = body.map(|name| block.push_leaf(Leaf::Atom(name)));
//!     block.push_statement(Statement::Clause { heads, body });
//! }
//! let goal = block.push_leaf(Leaf::Atom("wet"));
//! block.push_statement(Statement::Query { goal, body: None });
//! let program = Program { blocks: vec![Arc::new(block)], ..Program::default() };
//! let weights = Weights { blocks: vec![Arc::from([0.3, 0.5])] };
//!
//! let budget = Budget::untimed();
//! let request = Request { goals: Goals::Queries, observations: true, detail: Detail::Simplified };
//! let index = Arc::new(Index::new(&program, &|| ()));
//! let grounding = ground(&index, &request, &weights, &budget);
//! assert!(grounding.faults.is_empty());
//!
//! let question = Question { literal: grounding.queries[0].instances[0].literal, given: 0 };
//! let probabilities = grounding.probabilities(&weights);
//! let answer = compile::answer(&grounding.logic, &probabilities, question, &[], &budget);
//! let answer = answer.expect("within the budget").expect("no evidence to contradict");
//! assert!((answer.to_f64() - 0.65).abs() < 1e-12);
//! ```

pub mod budget;
pub mod compile;
pub mod estimate;
pub mod explain;
pub mod fraction;
pub mod ground;
pub mod logic;
pub mod program;
pub mod real;
pub mod worlds;

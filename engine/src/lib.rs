//! Exact inference for probabilistic logic programs under the distribution semantics.
//!
//! [`ground`] turns a [`program`] into the ground [`logic`] that its queries reach, and a
//! [`solver`] answers questions about that. It has [`compile`] turn the logic into a form that gives
//! numbers under any weights, [`explain`] say why, and [`estimate`] give bounds where compiling would
//! break the [`budget`]. The engine reads no text, so this example builds its program term by term.
//!
//! ```
//! use std::sync::Arc;
//!
//! use problens_engine::budget::Budget;
//! use problens_engine::ground::{Detail, Goals, Index, GroundRequest, ground};
//! use problens_engine::program::{Block, Head, Leaf, Program, Statement, Weight, Weights};
//! use problens_engine::solver::{Plan, Solver};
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
//! let request = GroundRequest { goals: Goals::Queries, observations: true, detail: Detail::Simplified };
//! let index = Arc::new(Index::new(&program, &|| ()));
//! let grounding = ground(&index, &request, &weights, &budget);
//! assert!(grounding.faults.is_empty());
//!
//! let weights = Arc::new(grounding.weights(&weights));
//! let plan = Plan::of_queries(Arc::new(grounding), Arc::default());
//! let solver = Solver::new(Arc::new(plan), weights);
//! solver.solve(&budget);
//! let answer = solver.marginals(None, &budget)[0].exact().expect("within the budget");
//! assert!((answer.to_f64() - 0.65).abs() < 1e-12);
//! ```

mod bits;
pub mod budget;
pub mod compile;
pub mod estimate;
pub mod explain;
pub mod fraction;
pub mod ground;
pub mod lock;
pub mod logic;
pub mod program;
pub mod real;
pub mod solver;
pub mod stats;
pub mod worlds;

//! What a term means where it stands as a goal.

use smallvec::SmallVec;

use super::{Leaf, Shape, Term};

/// The top of a body; see [`Term::goal`].
#[derive(Clone)]
pub enum Goal<'a> {
    And(SmallVec<[Term<'a>; 4]>),
    /// A branch that is an [`Goal::If`] has the branches after it as its else.
    Or(SmallVec<[Term<'a>; 4]>),
    Not(Term<'a>),
    /// `condition -> then`, which keeps the condition's first solution, or the soft `*->`, which
    /// keeps all.
    If {
        condition: Term<'a>,
        then: Term<'a>,
        is_soft: bool,
    },
    Cut,
    /// A call of a predicate or a builtin.
    Call {
        name: &'a str,
        arity: usize,
    },
    /// A variable, which is called once it is bound, or data, which cannot be.
    Unknown,
}

impl<'a> Term<'a> {
    /// This term as a goal.
    pub fn goal(self) -> Goal<'a> {
        let (Shape::Leaf(Leaf::Atom(name)) | Shape::Compound(name)) = self.shape() else {
            return Goal::Unknown;
        };
        if !matches!(name, "," | ";" | "\\+" | "not" | "->" | "*->" | "!") {
            return Goal::Call { name, arity: self.arity() };
        }
        let arguments = self.arguments();
        match (name, &arguments[..]) {
            (",", [_, _, ..]) => Goal::And(arguments),
            (";", [_, _, ..]) => Goal::Or(arguments),
            ("\\+" | "not", &[negated]) => Goal::Not(negated),
            ("->" | "*->", &[condition, then]) => {
                Goal::If { condition, then, is_soft: name == "*->" }
            }
            ("!", []) => Goal::Cut,
            _ => Goal::Call { name, arity: arguments.len() },
        }
    }

    /// Whether this goal has a cut that reaches the clause around it. One in a condition, a
    /// negation or an argument does not.
    pub fn cuts(self) -> bool {
        match self.goal() {
            Goal::Cut => true,
            Goal::And(parts) | Goal::Or(parts) => parts.into_iter().any(Self::cuts),
            Goal::If { then, .. } => then.cuts(),
            Goal::Not(_) | Goal::Call { .. } | Goal::Unknown => false,
        }
    }
}

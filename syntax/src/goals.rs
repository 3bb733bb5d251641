//! Which terms of a statement name a predicate, as opposed to being data.

use crate::{Element, Form, StatementView, SyntaxKind};

/// A term that names a predicate.
#[derive(Clone, Copy, Debug)]
pub struct GoalView<'a> {
    /// An atom, a compound or an operator's term.
    pub term: Element<'a>,
    /// The predicate's arity, which counts the arguments that `call` and its like add.
    pub arity: usize,
    /// The part of the statement that it stands in.
    pub role: Role,
    /// Whether it is only an argument of something like `maplist`, which calls it unless the
    /// program gives that name a meaning of its own.
    pub is_passed: bool,
}

/// The part that a goal plays in its statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The head of a clause with no body.
    Fact,
    /// The head of a rule.
    Head,
    /// A call in a body or a directive.
    Body,
    /// What a query asks.
    Query,
    /// What an observation says.
    Observation,
}

/// Whether a term of this name only joins or negates goals.
pub fn is_connective(name: &str, arity: usize) -> bool {
    matches!((name, arity), ("," | ";", 2..) | ("->" | "*->", 2) | ("\\+" | "not" | "~", 1))
}

/// If `name/arity` calls its argument at `index`, the number of arguments it adds to it.
pub fn called_argument(name: &str, arity: usize, index: usize) -> Option<usize> {
    match (name, arity, index) {
        _ if is_connective(name, arity) => Some(0),
        ("once" | "possible", 1, 0) | ("forall", 2, _) | ("subquery", 2.., 0) => Some(0),
        ("findall" | "all" | "all_or_none" | "bagof" | "setof" | "aggregate_all", 3, 1) => Some(0),
        ("at_least", 3, 2) | ("^", 2, 1) => Some(0),
        ("call" | "call_nc" | "try_call" | "maplist", _, 0) => Some(arity - 1),
        ("cut", 1 | 2, 0) | ("include" | "exclude", 3, 0) | ("partition", 4, 0) => Some(1),
        ("aggregate", 5, 3) => Some(0),
        ("foldl" | "scanl", 4.., 0) => Some(arity - 1),
        _ => None,
    }
}

impl<'a> StatementView<'a> {
    /// Every term that names a predicate, builtins included, in the order written.
    pub fn goals(self) -> Vec<GoalView<'a>> {
        let mut goals = Vec::new();
        let body = match self.form() {
            Some(Form::Clause { heads, body }) => {
                let role = if body.is_some() { Role::Head } else { Role::Fact };
                let atoms = heads.heads().map(|head| head.atom);
                let named = atoms.filter(|atom| atom.name_token().is_some());
                goals.extend(named.map(|term| GoalView {
                    term,
                    arity: term.arity(),
                    role,
                    is_passed: false,
                }));
                body
            }
            Some(Form::Query { goal, body }) => {
                goal.visit_goals(Role::Query, &mut |goal| goals.push(goal));
                body
            }
            Some(Form::Observation { goal, body, .. }) => {
                goal.visit_goals(Role::Observation, &mut |goal| goals.push(goal));
                body
            }
            Some(Form::Directive(goal)) => Some(goal),
            None => None,
        };
        if let Some(body) = body {
            body.visit_goals(Role::Body, &mut |goal| goals.push(goal));
        }
        goals
    }
}

impl<'a> Element<'a> {
    /// Visits the goals of a body, or of what a query or an observation holds.
    pub fn visit_goals(self, role: Role, visit: &mut impl FnMut(GoalView<'a>)) {
        self.visit_closure(0, role, false, visit);
    }

    fn visit_closure(
        self,
        added: usize,
        role: Role,
        is_passed: bool,
        visit: &mut impl FnMut(GoalView<'a>),
    ) {
        let term = self.without_parentheses();
        if term.kind() == SyntaxKind::Conjunction {
            return term.arguments().for_each(|it| it.visit_closure(0, role, is_passed, visit));
        }
        let Some(name) = term.name() else { return };
        let arity = term.arity() + added;
        let joins = matches!(term.kind(), SyntaxKind::Disjunction | SyntaxKind::Weighted)
            || is_connective(&name, arity);
        if !joins {
            visit(GoalView { term, arity, role, is_passed });
        }
        let surely_calls = joins || matches!(&*name, "findall" | "forall" | "call" | "subquery");
        let called = |index| if joins { Some(0) } else { called_argument(&name, arity, index) };
        if (0..arity).all(|index| called(index).is_none()) {
            return;
        }
        for (index, argument) in term.arguments().enumerate() {
            if let Some(added) = called(index) {
                argument.visit_closure(added, role, is_passed || !surely_calls, visit);
            }
        }
    }
}

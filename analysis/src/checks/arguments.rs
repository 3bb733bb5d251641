//! What stands at each argument of each predicate, anywhere in the program.
//!
//! Some rules are right or wrong depending on how they are called. A check reports those with
//! a [`Condition`], which is tested here.

use problens_syntax::{Element, GoalView, Role, StatementView, SyntaxKind, parse};
use rustc_hash::{FxHashMap, FxHashSet};

use super::variables::variables;
use crate::source::{self, Chunk, Db, FileId};

/// A set of the constants below.
pub(super) type Seen = u8;
pub(super) const NUMBER_IN_HEAD: Seen = 1;
pub(super) const STRUCTURE_IN_HEAD: Seen = 2;
pub(super) const NUMBER_IN_CALL: Seen = 4;
pub(super) const STRUCTURE_IN_CALL: Seen = 8;
/// A variable that nothing before the call can have bound.
pub(super) const UNBOUND_IN_CALL: Seen = 16;
/// A variable that a rule for another predicate evaluates.
pub(super) const EVALUATED_IN_CALL: Seen = 32;

/// Holds if, somewhere in the program, this argument of this predicate is one of the things in
/// `needs` (or `needs` is empty), and it is nowhere one of those in `forbids`.
#[derive(Debug, PartialEq)]
pub(super) struct Condition {
    pub(super) name: String,
    pub(super) arity: usize,
    pub(super) position: usize,
    pub(super) needs: Seen,
    pub(super) forbids: Seen,
}

/// Tests conditions, reading only the chunks that hold the predicates asked about.
pub(super) struct Conditions<'a> {
    db: &'a dyn Db,
    files: &'a [FileId],
    known: FxHashMap<(&'a str, usize, usize), Seen>,
}

impl<'a> Conditions<'a> {
    pub(super) fn new(db: &'a dyn Db, files: &'a [FileId]) -> Self {
        Self { db, files, known: FxHashMap::default() }
    }

    /// Whether one of the conditions holds, or there are none.
    pub(super) fn hold(&mut self, conditions: &'a [Condition]) -> bool {
        conditions.is_empty()
            || conditions.iter().any(|condition| {
                let seen = self.seen(condition);
                (condition.needs == 0 || seen & condition.needs != 0)
                    && seen & condition.forbids == 0
            })
    }

    fn seen(&mut self, condition: &'a Condition) -> Seen {
        let (db, Condition { name, arity, position, .. }) = (self.db, condition);
        *self.known.entry((name, *arity, *position)).or_insert_with(|| {
            let chunks = self.files.iter().flat_map(|&file| source::chunks(db, file));
            chunks
                .filter(|(_, chunk)| {
                    source::lowered(db, *chunk).usages().any(|it| *it.name == **name)
                })
                .filter_map(|&(_, chunk)| seen_in(db, chunk).get(&(name.clone(), *arity)))
                .fold(0, |all, seen| all | seen[*position])
        })
    }
}

#[salsa::tracked]
fn seen_in(db: &dyn Db, chunk: Chunk) -> FxHashMap<(String, usize), Vec<Seen>> {
    let mut predicates = FxHashMap::<_, Vec<_>>::default();
    for statement in parse(chunk.dialect(db), chunk.text(db)).statements() {
        let firsts = first_occurrences(statement);
        let goals = statement.goals();
        let evaluated = evaluated_variables(&goals);
        let head = goals.iter().find(|goal| goal.role == Role::Head).and_then(|it| it.term.name());
        for goal in goals {
            let name = goal.term.name().unwrap_or_default().into_owned();
            let is_evaluated = |argument: Element<'_>| {
                goal.term.name() != head && evaluated.contains(argument.text())
            };
            let seen = predicates.entry((name, goal.arity)).or_insert(vec![0; goal.arity]);
            let arguments = goal.term.arguments().zip(seen_at(goal, &firsts));
            for (seen, (argument, now)) in seen.iter_mut().zip(arguments) {
                *seen |= now | if is_evaluated(argument) { EVALUATED_IN_CALL } else { 0 };
            }
        }
    }
    predicates
}

fn evaluated_variables<'a>(goals: &[GoalView<'a>]) -> FxHashSet<&'a str> {
    let expressions = goals.iter().flat_map(|goal| {
        let results = match goal.term.name().as_deref() {
            Some("is") => 1,
            Some("<" | "=<" | ">" | ">=" | "=:=" | "=\\=") => 0,
            _ => goal.arity,
        };
        goal.term.arguments().skip(results)
    });
    expressions.flat_map(variables).map(Element::text).collect()
}

/// Where each variable first gets the chance to be bound. A query's body runs before its goal.
fn first_occurrences(statement: StatementView<'_>) -> FxHashMap<&str, source::TextSize> {
    let mut goals = statement.goals();
    goals.sort_by_key(|goal| matches!(goal.role, Role::Query | Role::Observation));
    let mut firsts = FxHashMap::default();
    for variable in goals.iter().flat_map(|goal| variables(goal.term)) {
        firsts.entry(variable.text()).or_insert(variable.range().start());
    }
    firsts
}

fn seen_at(
    goal: GoalView<'_>,
    firsts: &FxHashMap<&str, source::TextSize>,
) -> impl Iterator<Item = Seen> {
    let is_head = matches!(goal.role, Role::Fact | Role::Head);
    goal.term.arguments().map(move |argument| match (argument.kind(), is_head) {
        (SyntaxKind::Integer | SyntaxKind::Float, true) => NUMBER_IN_HEAD,
        (SyntaxKind::Integer | SyntaxKind::Float, false) => NUMBER_IN_CALL,
        (SyntaxKind::Infix | SyntaxKind::Compound, true) => STRUCTURE_IN_HEAD,
        (SyntaxKind::Infix | SyntaxKind::Compound, false) => STRUCTURE_IN_CALL,
        (SyntaxKind::Variable, false) => match firsts.get(argument.text()) {
            Some(&first) if first != argument.range().start() => 0,
            _ => UNBOUND_IN_CALL,
        },
        _ => 0,
    })
}

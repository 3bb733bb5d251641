//! `unevaluated-arithmetic`: `next(N+1)` holds the term `1+1`, which is not `2`.
//!
//! Programs also use such terms on purpose, as pairs or formulas, so this reports only an
//! argument that the rest of the program treats as a number.

use problens_syntax::{Element, Form, GoalView, Role, StatementView, SyntaxKind, TextRange};

use super::arguments::{
    Condition, EVALUATED_IN_CALL, NUMBER_IN_CALL, NUMBER_IN_HEAD, STRUCTURE_IN_CALL,
    STRUCTURE_IN_HEAD,
};
use super::variables::variables;
use super::{ChunkContext, wording};
use crate::diagnostic::{Code, Edit, Fix};

pub(super) fn check(context: &mut ChunkContext<'_>) {
    context.for_each_statement(|context, statement| {
        let Some(Form::Clause { body: Some(body), .. }) = statement.form() else { return };
        let goals = statement.goals();
        for &goal in goals.iter().filter(|goal| goal.term.kind() == SyntaxKind::Compound) {
            for (position, argument) in goal.term.arguments().enumerate() {
                if argument.kind() == SyntaxKind::Infix && is_arithmetic(argument) {
                    let fix = evaluation(context, statement, body, &goals, goal, argument);
                    report(context, goal, position, argument, fix);
                }
            }
        }
    });
}

fn report(
    context: &mut ChunkContext<'_>,
    goal: GoalView<'_>,
    position: usize,
    argument: Element<'_>,
    fix: Option<Fix>,
) {
    let as_number = if is_increment(argument) { 0 } else { NUMBER_IN_HEAD };
    // A caller that evaluates the term gets the right number from it.
    let cases: &[_] = match goal.role {
        Role::Head => &[
            (NUMBER_IN_CALL, STRUCTURE_IN_CALL),
            (as_number, STRUCTURE_IN_CALL | EVALUATED_IN_CALL),
        ],
        _ => &[(NUMBER_IN_HEAD, STRUCTURE_IN_HEAD)],
    };
    let name = goal.term.name().unwrap_or_default().into_owned();
    let message = format!(
        "`{}` stays a term here and matches no number; only `is` evaluates it",
        wording::brief(&context.text[argument.range()])
    );
    let diagnostic = context.diagnostic(Code::UnevaluatedArithmetic, argument.range(), message);
    let condition = |&(needs, forbids)| Condition {
        name: name.clone(),
        arity: goal.arity,
        position,
        needs,
        forbids,
    };
    context.report_if(diagnostic.with_fixes(fix), cases.iter().map(condition).collect());
}

fn is_arithmetic(term: Element<'_>) -> bool {
    match term.kind() {
        SyntaxKind::Variable => term.text() != "_",
        SyntaxKind::Integer | SyntaxKind::Float => true,
        SyntaxKind::Parenthesized => term.arguments().all(is_arithmetic),
        SyntaxKind::Infix | SyntaxKind::Prefix => {
            matches!(term.name().as_deref(), Some("+" | "-" | "*" | "/" | "//" | "mod" | "**"))
                && term.arguments().all(is_arithmetic)
        }
        _ => false,
    }
}

/// `N+1` is suspect by itself, where `Key-1` may be a pair and `X+0` a formula.
fn is_increment(term: Element<'_>) -> bool {
    term.name().as_deref() == Some("+")
        && term.arguments().any(|operand| operand.kind().is_number() && operand.text() != "0")
}

/// Names the value with `is`: at the end of the body for a head, or else just before the call.
fn evaluation(
    context: &ChunkContext<'_>,
    statement: StatementView<'_>,
    body: Element<'_>,
    goals: &[GoalView<'_>],
    goal: GoalView<'_>,
    argument: Element<'_>,
) -> Option<Fix> {
    const MAX_GOALS: usize = 100;
    let is_own =
        |call: &GoalView<'_>| call.role == Role::Body && call.term.name() == goal.term.name();
    // A recursive rule would count upwards for ever, so its mend is not clear.
    if goals.len() > MAX_GOALS || (goal.role == Role::Head && goals.iter().any(is_own)) {
        return None;
    }
    let name = fresh_name(statement, argument)?;
    let evaluation = format!("{name} is {}", &context.text[argument.range()]);
    let insert = |at, text: String| Edit { span: context.span(TextRange::empty(at)), text };
    let mut edits = vec![Edit { span: context.span(argument.range()), text: name }];
    if goal.role != Role::Head {
        let call = conjunct_around(body, goal.term.range());
        edits.insert(0, insert(call.range().start(), format!("{evaluation}, ")));
    } else if body.kind() == SyntaxKind::Disjunction {
        edits.push(insert(body.range().start(), "(".to_owned()));
        edits.push(insert(body.range().end(), format!("), {evaluation}")));
    } else {
        edits.push(insert(body.range().end(), format!(", {evaluation}")));
    }
    Some(Fix { title: "Evaluate it with `is`".to_owned(), edits })
}

fn fresh_name(statement: StatementView<'_>, argument: Element<'_>) -> Option<String> {
    let stem = variables(argument).next().map_or("Value", Element::text);
    let mut names = (1..100).map(|suffix| format!("{stem}{suffix}"));
    names.find(|name| variables(statement.element()).all(|taken| taken.text() != name))
}

fn conjunct_around(body: Element<'_>, range: TextRange) -> Element<'_> {
    let is_group = matches!(
        body.kind(),
        SyntaxKind::Conjunction | SyntaxKind::Disjunction | SyntaxKind::Parenthesized
    );
    let inner = body.arguments().find(|inner| is_group && inner.range().contains_range(range));
    inner.map_or(body, |inner| conjunct_around(inner, range))
}

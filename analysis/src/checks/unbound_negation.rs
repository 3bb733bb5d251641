//! `unbound-negation`: ProbLog runs a body from left to right, so `\+ failed(D), disk(D)` asks
//! that nothing at all has failed.

use problens_syntax::{Element, Form, SyntaxKind, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Condition, UNBOUND_IN_CALL};
use super::variables::variables;
use super::{ChunkContext, wording};
use crate::diagnostic::{Code, Edit, Fix};
use crate::source::Dialect;

struct RuleVariables<'a> {
    heads: Element<'a>,
    head_variables: FxHashSet<&'a str>,
    /// Where each variable first stands in the body.
    firsts: FxHashMap<&'a str, TextSize>,
}

pub(super) fn check(context: &mut ChunkContext<'_>) {
    if context.dialect != Dialect::Problog {
        return;
    }
    context.for_each_statement(|context, statement| {
        let Some(Form::Clause { heads, body: Some(body) }) = statement.form() else { return };
        let mut firsts = FxHashMap::default();
        for variable in variables(body) {
            firsts.entry(variable.text()).or_insert(variable.range().start());
        }
        if !firsts.is_empty() {
            let head_variables = variables(heads).map(Element::text).collect();
            check_body(context, &RuleVariables { heads, head_variables, firsts }, body);
        }
    });
}

fn check_body<'a>(context: &mut ChunkContext<'a>, rule: &RuleVariables<'a>, body: Element<'a>) {
    let body = body.without_parentheses();
    let is_arrow = matches!(body.name().as_deref(), Some("->" | "*->"));
    if !is_arrow && !matches!(body.kind(), SyntaxKind::Conjunction | SyntaxKind::Disjunction) {
        return;
    }
    let goals: Vec<_> = body.arguments().collect();
    goals.iter().for_each(|&goal| check_body(context, rule, goal));
    if body.kind() != SyntaxKind::Conjunction || !goals.iter().copied().any(is_negative) {
        return;
    }
    let mut binders = FxHashMap::default();
    for (index, &goal) in goals.iter().enumerate().rev() {
        binders.extend(bound_by(goal).map(|name| (name, index)));
    }
    for (index, &goal) in goals.iter().enumerate().filter(|(_, goal)| is_negative(**goal)) {
        let is_first = |it: &Element<'_>| rule.firsts[it.text()] == it.range().start();
        let late: Vec<_> = variables(goal)
            .filter(is_first)
            .filter_map(|variable| Some((*binders.get(variable.text())?, variable.text())))
            .collect();
        report(context, rule, &goals, index, &late);
    }
}

/// `late` holds each variable of the negation that a later goal binds, with that goal's index.
fn report(
    context: &mut ChunkContext<'_>,
    rule: &RuleVariables<'_>,
    goals: &[Element<'_>],
    index: usize,
    late: &[(usize, &str)],
) {
    let local = late.iter().find(|(_, name)| !rule.head_variables.contains(name));
    let (Some(&(binder, name)), Some(&(last, _))) = (local.or(late.first()), late.iter().max())
    else {
        return;
    };
    let conditions = if local.is_some() { Vec::new() } else { left_unbound(rule.heads, late) };
    if local.is_none() && conditions.is_empty() {
        return;
    }
    let range = goals[index].range();
    let message = format!(
        "`{name}` is not bound yet, so `{}` tests all its values at once",
        wording::brief(&context.text[range])
    );
    // Past a cut, the negation would no longer decide which clause is taken.
    let passes_cut =
        goals[index..=last].iter().flat_map(|it| it.tokens()).any(|it| it.text() == "!");
    let fix = moved(context, range, goals[index + 1].range(), goals[last].range());
    let diagnostic = context
        .diagnostic(Code::UnboundNegation, range, message)
        .with_related(context.span(goals[binder].range()), format!("`{name}` is only bound here"))
        .with_fixes((!passes_cut).then_some(fix));
    context.report_if(diagnostic, conditions);
}

/// The ways in which a caller would fail to bind one of the variables.
fn left_unbound(heads: Element<'_>, late: &[(usize, &str)]) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for atom in heads.heads().map(|head| head.atom) {
        for (position, argument) in atom.arguments().enumerate() {
            if late.iter().any(|&(_, name)| name == argument.text()) {
                let (name, arity) = (atom.name().unwrap_or_default().into_owned(), atom.arity());
                conditions.push(Condition {
                    name,
                    arity,
                    position,
                    needs: UNBOUND_IN_CALL,
                    forbids: 0,
                });
            }
        }
    }
    conditions
}

fn moved(
    context: &ChunkContext<'_>,
    negation: TextRange,
    next: TextRange,
    binder: TextRange,
) -> Fix {
    let gap = &context.text[TextRange::new(negation.end(), next.start())];
    let (left_behind, separator) = match gap.trim() {
        "," => (String::new(), gap),
        _ => (without_comma(context, gap), ", "),
    };
    let removed = TextRange::new(negation.start(), next.start());
    let edits = vec![
        Edit { span: context.span(removed), text: left_behind },
        Edit {
            span: context.span(TextRange::empty(binder.end())),
            text: format!("{separator}{}", &context.text[negation]),
        },
    ];
    Fix { title: format!("Move it after `{}`", wording::brief(&context.text[binder])), edits }
}

/// The comments between two goals.
fn without_comma(context: &ChunkContext<'_>, gap: &str) -> String {
    let trivia = problens_syntax::tokens(context.dialect, gap).filter(|it| it.kind.is_trivia());
    trivia.map(|token| &gap[token.range]).collect::<String>().trim_start().to_owned()
}

fn is_negative(goal: Element<'_>) -> bool {
    let goal = goal.without_parentheses();
    goal.negated_goal().is_some() || matches!(goal.name().as_deref(), Some("\\=" | "\\=="))
}

/// The variables that a goal can give a value to.
fn bound_by(goal: Element<'_>) -> impl Iterator<Item = &str> {
    let goal = goal.without_parentheses();
    let binding = match (goal.kind(), goal.name().as_deref()) {
        _ if is_negative(goal) => None,
        (_, Some("forall" | "var" | "nonvar" | "write" | "writeln" | "print")) => None,
        (_, Some("findall" | "all" | "all_or_none" | "aggregate_all" | "subquery")) => {
            goal.arguments().last()
        }
        (_, Some("at_least")) => None,
        (_, Some("is")) => goal.arguments().next(),
        (SyntaxKind::Infix, Some("=" | "=..")) | (SyntaxKind::Compound, _) => Some(goal),
        _ => None,
    };
    binding.into_iter().flat_map(variables).map(Element::text)
}

//! Builtins that compare, take apart and build terms.

use std::cmp::Ordering;

use super::invocation::{BuiltinReply, Fallible, Invocation};
use crate::ground::arithmetic::Number;
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError;
use crate::ground::terms::{TermId, TermView};

pub(super) fn cannot_unify(call: &mut Invocation<'_>) -> Fallible {
    let mark = call.bindings.mark();
    let unifies = call.give(0, call.argument(1));
    call.bindings.undo(mark);
    Ok(matches!(unifies?, BuiltinReply::Fails).into())
}

pub(super) fn differ(call: &mut Invocation<'_>) -> Fallible {
    match cannot_unify(call)? {
        BuiltinReply::Fails if !are_identical(call)? => Err(EvaluationError::Unbound),
        reply => Ok(reply),
    }
}

pub(super) fn are_identical(call: &mut Invocation<'_>) -> Fallible<bool> {
    let (left, right) = (call.argument(0).term, call.argument(1).term);
    Ok(if left.is_ground() && right.is_ground() { left == right } else { call.order(0)?.is_eq() })
}

pub(super) fn compare(call: &mut Invocation<'_>) -> Fallible {
    let sign = match call.order(1)? {
        Ordering::Less => "<",
        Ordering::Equal => "=",
        Ordering::Greater => ">",
    };
    let sign = call.terms.atom(sign);
    call.give(0, Value::ground(sign))
}

pub(super) fn subsumes(call: &mut Invocation<'_>) -> Fallible {
    let (specific, mark) = (call.export(1)?, call.bindings.mark());
    let unifies = matches!(call.give(0, call.argument(1)), Ok(BuiltinReply::Holds));
    let is_unchanged = unifies && call.export(1)? == specific;
    call.bindings.undo(mark);
    Ok(is_unchanged.into())
}

pub(super) fn is_list(call: &mut Invocation<'_>) -> Fallible {
    let (items, tail) = call.partial_list(0);
    Ok((tail.term == TermId::NIL || tail.is_variable() && !items.is_empty()).into())
}

pub(super) fn length(call: &mut Invocation<'_>) -> Fallible {
    let (items, tail) = call.partial_list(0);
    call.integer(1)?;
    if tail.term == TermId::NIL {
        return call.give_number(1, &Number::Integer(items.len() as i64));
    }
    if !tail.is_variable() {
        return Err(EvaluationError::WrongType { expected: "a list" });
    }
    let missing = call.count(1)?.saturating_sub(items.len() as i64);
    if missing < 0 {
        return Ok(BuiltinReply::Fails);
    }
    let rest = call.fresh_variables(missing)?;
    let rest = call.build_list(&rest);
    call.unify(tail, rest)
}

/// Sorts the list in the second last argument, stably, by an argument of each item or by the whole
/// item if `key` is 0.
pub(super) fn sort(call: &mut Invocation<'_>, key: usize, order: &str) -> Fallible {
    let last = call.terms.arguments(call.goal.term).len() - 1;
    let (is_descending, keeps_repeats) = match order {
        "@<" => (false, false),
        "@=<" => (false, true),
        "@>" => (true, false),
        "@>=" => (true, true),
        _ => return Err(EvaluationError::WrongType { expected: "`@<`, `@=<`, `@>` or `@>=`" }),
    };
    let mut keyed = Vec::new();
    for item in call.list(last - 1)?.into_iter().map(|it| call.bindings.resolve(it)) {
        keyed.push(match key.checked_sub(1).map(|it| call.terms.arguments(item.term).get(it)) {
            None => (item, item),
            Some(Some(&argument)) => (item.part(argument), item),
            Some(None) if item.is_variable() => return Err(EvaluationError::Unbound),
            Some(None) => {
                return Err(EvaluationError::WrongType { expected: "an item with a key" });
            }
        });
    }
    // An export proves that no item is too large to compare.
    call.export(last - 1)?;
    let mut compare =
        |a: Value, b: Value| call.bindings.compare(call.terms, a, b).unwrap_or(Ordering::Equal);
    keyed.sort_by(|a, b| if is_descending { compare(b.0, a.0) } else { compare(a.0, b.0) });
    keyed.dedup_by(|a, b| !keeps_repeats && compare(a.0, b.0).is_eq());
    let items: Vec<_> = keyed.into_iter().map(|it| it.1).collect();
    let sorted = call.build_list(&items);
    call.give(last, sorted)
}

/// `sort(Key, Order, List, Sorted)`
pub(super) fn sort_as_told(call: &mut Invocation<'_>) -> Fallible {
    let key = usize::try_from(call.count(0)?)
        .map_err(|_| EvaluationError::WrongType { expected: "a position" })?;
    let order = call.terms.name(call.argument(1).term).unwrap_or_default().to_owned();
    sort(call, key, &order)
}

pub(super) fn copy(call: &mut Invocation<'_>) -> Fallible {
    let term = call.export(0)?;
    let copy = call.bindings.instantiate(call.terms, term);
    call.give(1, copy)
}

pub(super) fn reverse(call: &mut Invocation<'_>) -> Fallible {
    let (items, tail) = (call.list(0)?, call.argument(1));
    let whole = items.iter().fold(tail, |rest, &item| call.build(TermId::CONS, &[item, rest]));
    call.give(2, whole)
}

pub(super) fn functor(call: &mut Invocation<'_>) -> Fallible {
    let term = call.argument(0);
    if term.is_variable() {
        let arguments = call.fresh_variables(call.count(2)?)?;
        let built = apply(call, call.argument(1), &arguments)?;
        return call.give(0, built);
    }
    let (name, arguments) = call.terms.parts(term.term);
    let arity = Number::Integer(arguments.len() as i64);
    match call.give(1, Value::ground(name))? {
        BuiltinReply::Holds => call.give_number(2, &arity),
        reply => Ok(reply),
    }
}

pub(super) fn arg(call: &mut Invocation<'_>) -> Fallible {
    let (position, term) = (call.count(0)?, call.argument(1));
    if term.is_variable() {
        return Err(EvaluationError::Unbound);
    }
    let position = usize::try_from(position).ok().and_then(|it| it.checked_sub(1));
    match position.and_then(|it| call.terms.arguments(term.term).get(it)) {
        Some(&argument) => call.give(2, term.part(argument)),
        None => Ok(BuiltinReply::Fails),
    }
}

/// `=..`
pub(super) fn unpack(call: &mut Invocation<'_>) -> Fallible {
    let term = call.argument(0);
    if term.is_variable() {
        let items = call.list(1)?;
        let (name, arguments) = items.split_first().ok_or(NOT_A_NAME)?;
        let built = apply(call, *name, arguments)?;
        return call.give(0, built);
    }
    let (name, arguments) = call.terms.parts(term.term);
    let parts: Vec<_> = [name].iter().chain(arguments).map(|&it| term.part(it)).collect();
    let list = call.build_list(&parts);
    call.give(1, list)
}

const NOT_A_NAME: EvaluationError = EvaluationError::WrongType { expected: "an atom as the name" };

fn apply(call: &mut Invocation<'_>, name: Value, arguments: &[Value]) -> Fallible<Value> {
    let name = call.bindings.resolve(name);
    match call.terms.view(name.term) {
        TermView::Variable(_) => Err(EvaluationError::Unbound),
        TermView::Atom(_) => Ok(call.build(name.term, arguments)),
        TermView::Compound(..) => Err(NOT_A_NAME),
        _ if arguments.is_empty() => Ok(name),
        _ => Err(NOT_A_NAME),
    }
}

/// Turns a list of goals into their conjunction.
pub(super) fn conjunction(call: &mut Invocation<'_>) -> Fallible {
    let end = Value::ground(TermId::TRUE);
    let all =
        call.list(0)?.iter().rfold(end, |rest, &goal| call.build(TermId::COMMA, &[goal, rest]));
    call.give(1, all)
}

/// Gives the last argument as the first with `'$Var'(N)` for its variables.
pub(super) fn numbervars(call: &mut Invocation<'_>) -> Fallible {
    let last = call.terms.arguments(call.goal.term).len() - 1;
    let first_number = if last == 2 { call.count(1)? } else { 0 };
    let (term, marker) = (call.export(0)?, call.terms.atom("$Var"));
    let numbered = call.terms.rewrite(term, |terms, part| {
        let number = terms.integer(first_number.saturating_add(part.as_variable()?.into()));
        Some(terms.compound(marker, &[number]))
    });
    call.give(last, Value::ground(numbered))
}

/// The reverse of [`numbervars`].
pub(super) fn varnumbers(call: &mut Invocation<'_>) -> Fallible {
    let (term, marker) = (call.export(0)?, call.terms.atom("$Var"));
    let mut numbers = rustc_hash::FxHashMap::default();
    let open = call.terms.rewrite(term, |terms, part| {
        let next = TermId::variable(numbers.len() as u32);
        let is_marked = matches!(terms.parts(part), (name, [_]) if name == marker);
        (is_marked || part.as_variable().is_some()).then(|| *numbers.entry(part).or_insert(next))
    });
    let open = call.bindings.instantiate(call.terms, open);
    call.give(1, open)
}

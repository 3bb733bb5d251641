//! Builtins on numbers.

use std::cmp::Ordering;

use super::invocation::{BuiltinReply, Fallible, Invocation};
use crate::ground::arithmetic::Number;
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError;
use crate::ground::terms::{Notation, TermView};

pub(super) fn is(call: &mut Invocation<'_>) -> Fallible {
    let value = call.calculate(1)?;
    call.give_number(0, &value)
}

pub(super) fn early(call: &mut Invocation<'_>) -> Fallible {
    match call.calculate(0) {
        Ok(value) => call.give_number(1, &value),
        Err(_) => call.give(1, call.argument(0)),
    }
}

/// Compares two expressions, or two strings.
pub(super) fn compare(call: &mut Invocation<'_>, accepts: fn(Ordering) -> bool) -> Fallible {
    if let (TermView::String(left), TermView::String(right)) = (call.view(0), call.view(1)) {
        return Ok(accepts(left.cmp(right)).into());
    }
    let order = call.calculate(0)?.compare(&call.calculate(1)?);
    // NaN differs from everything, and no more can be said of it.
    Ok(order.map_or_else(|| accepts(Ordering::Less) && accepts(Ordering::Greater), accepts).into())
}

pub(super) fn between(call: &mut Invocation<'_>) -> Fallible {
    let (first, last) = (call.count(0)?, call.count(1)?);
    Ok(match call.integer(2)? {
        None => BuiltinReply::Counts { variable: call.argument(2), first, last },
        Some(number) => {
            matches!(number, Number::Integer(it) if (first..=last).contains(&it)).into()
        }
    })
}

pub(super) fn succ(call: &mut Invocation<'_>) -> Fallible {
    match (call.integer(0)?, call.integer(1)?) {
        (Some(before), _) => call.give_number(1, &before.add(&Number::Integer(1))?),
        (_, Some(after)) => call.give_number(0, &after.subtract(&Number::Integer(1))?),
        _ => Err(EvaluationError::Unbound),
    }
}

pub(super) fn plus(call: &mut Invocation<'_>) -> Fallible {
    match (call.integer(0)?, call.integer(1)?, call.integer(2)?) {
        (Some(left), Some(right), _) => call.give_number(2, &left.add(&right)?),
        (Some(left), _, Some(sum)) => call.give_number(1, &sum.subtract(&left)?),
        (_, Some(right), Some(sum)) => call.give_number(0, &sum.subtract(&right)?),
        _ => Err(EvaluationError::Unbound),
    }
}

pub(super) fn atom_number(call: &mut Invocation<'_>) -> Fallible {
    match (call.view(0), call.view(1)) {
        (TermView::Atom(text), _) => {
            Number::parse(text).map_or(Ok(BuiltinReply::Fails), |it| call.give_number(1, &it))
        }
        (TermView::Variable(_), TermView::Variable(_)) => Err(EvaluationError::Unbound),
        (TermView::Variable(_), view) if Number::of(view).is_some() => {
            let text = call.terms.display(call.argument(1).term, Notation::Prolog).to_string();
            let atom = call.terms.atom(&text);
            call.give(0, Value::ground(atom))
        }
        _ => Err(EvaluationError::WrongType { expected: "an atom and a number" }),
    }
}

//! Builtins that join and split text, for `library(string)`.

use super::invocation::{Fallible, Invocation};
use crate::ground::bindings::Value;
use crate::ground::fault::EvaluationError;
use crate::ground::terms::MAX_TERM_SIZE;

pub(super) fn join(call: &mut Invocation<'_>) -> Fallible {
    let (separator, mut text) = (spelling(call, call.argument(0))?, String::new());
    for (position, item) in call.list(1)?.into_iter().enumerate() {
        text.extend([if position == 0 { "" } else { &separator }, &spelling(call, item)?]);
        if text.len() > MAX_TERM_SIZE as usize {
            return Err(EvaluationError::HugeTerm);
        }
    }
    call.bindings.work += text.len() / 4;
    let atom = call.terms.atom(&text);
    call.give(2, Value::ground(atom))
}

pub(super) fn characters(call: &mut Invocation<'_>) -> Fallible {
    let text = spelling(call, call.argument(0))?;
    let atom = |character: char| Value::ground(call.terms.atom(character.encode_utf8(&mut [0; 4])));
    let atoms: Vec<_> = text.chars().map(atom).collect();
    let list = call.build_list(&atoms);
    call.give(1, list)
}

fn spelling(call: &mut Invocation<'_>, value: Value) -> Fallible<String> {
    let term = call.bindings.export(call.terms, value)?;
    if term.is_ground() { Ok(call.unquoted(term)) } else { Err(EvaluationError::Unbound) }
}

//! Arithmetic expressions, with ProbLog's functions and exact floats.

mod functions;
mod number;

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use number::Evaluated;
pub use number::MAX_INTEGER_BITS;
pub(super) use number::Number;

use super::bindings::{Bindings, Value};
use super::fault::EvaluationError;
use super::terms::{MAX_TERM_SIZE, TermView, Terms};
use crate::fraction::Fraction;
use crate::program::Term;

/// The value of an expression with no variables, if that is finite.
pub fn evaluate(expression: Term<'_>) -> Result<Fraction, EvaluationError> {
    let (mut terms, mut bindings) = (Terms::new(), Bindings::default());
    let term = terms.import(expression);
    let value = bindings.instantiate(&terms, term);
    calculate(&terms, &mut bindings, value)?.to_fraction().ok_or(EvaluationError::OutOfRange)
}

/// The value of an expression under `bindings`.
pub(super) fn calculate(terms: &Terms, bindings: &mut Bindings, expression: Value) -> Evaluated {
    enum PendingStep<'a> {
        Evaluate(Value),
        Apply(&'a str, usize),
    }
    if let Some(value) = bindings.resolve(expression).term.as_small_integer() {
        return Ok(Number::Integer(value));
    }
    let mut tasks: SmallVec<[PendingStep<'_>; 8]> = smallvec![PendingStep::Evaluate(expression)];
    let mut values = SmallVec::<[Number; 4]>::new();
    let mut work = 0;
    while let Some(task) = tasks.pop() {
        match task {
            PendingStep::Apply(name, arity) => {
                let start = values.len() - arity;
                let result = apply(name, &values[start..])?;
                work +=
                    1 + values[start..].iter().fold(result.bits(), |sum, it| sum + it.bits()) / 16;
                values.truncate(start);
                values.push(result);
            }
            PendingStep::Evaluate(value) => {
                let value = bindings.resolve(value);
                if let Some(integer) = value.term.as_small_integer() {
                    values.push(Number::Integer(integer));
                    continue;
                }
                match terms.view(value.term) {
                    TermView::Variable(_) => return Err(EvaluationError::Unbound),
                    TermView::Atom(name) => tasks.push(PendingStep::Apply(name, 0)),
                    TermView::Compound(name, arguments) => {
                        tasks.push(PendingStep::Apply(
                            terms.name(name).unwrap_or_default(),
                            arguments.len(),
                        ));
                        tasks.extend(
                            arguments.iter().rev().map(|&it| PendingStep::Evaluate(value.part(it))),
                        );
                    }
                    view => values.push(Number::of(view).ok_or(NOT_A_NUMBER)?),
                }
            }
        }
        if work > u64::from(MAX_TERM_SIZE) {
            return Err(EvaluationError::HugeTerm);
        }
    }
    bindings.work += work as usize;
    values.pop().ok_or(NOT_A_NUMBER)
}

const NOT_A_NUMBER: EvaluationError = EvaluationError::WrongType { expected: "a number" };

fn apply(name: &str, operands: &[Number]) -> Evaluated {
    let result = match operands {
        [] => constant(name).map(|value| Ok(value.into())),
        [x] => unary(name, x),
        [x, y] => binary(name, x, y),
        _ => None,
    };
    result.unwrap_or_else(|| {
        Err(EvaluationError::UnknownFunction { name: name.to_owned(), arity: operands.len() })
    })
}

fn constant(name: &str) -> Option<f64> {
    Some(match name {
        "pi" => std::f64::consts::PI,
        "e" => std::f64::consts::E,
        "epsilon" => f64::EPSILON,
        "inf" => f64::INFINITY,
        "nan" => f64::NAN,
        _ => return None,
    })
}

fn unary(name: &str, x: &Number) -> Option<Evaluated> {
    Some(match name {
        "+" => Ok(x.clone()),
        "-" => x.negate(),
        "abs" if x.sign() < 0 => x.negate(),
        "abs" => Ok(x.clone()),
        "sign" => Ok(Number::Integer(x.sign())),
        "\\" => x.bitwise(x, |x, _| !x),
        "integer" | "truncate" | "float_integer_part" => x.truncate(),
        "round" => x.round(),
        "floor" => x.floor(),
        "ceiling" => x.ceiling(),
        "float" => Ok(x.to_float()),
        "float_fractional_part" => x.truncate().and_then(|whole| x.to_float().subtract(&whole)),
        _ => {
            let on_doubles = functions::on_doubles(name)?;
            match x.to_fraction() {
                Some(x) => functions::apply(name, on_doubles, &x).and_then(Number::fraction),
                None => Ok(on_doubles(x.to_f64()).into()),
            }
        }
    })
}

fn binary(name: &str, x: &Number, y: &Number) -> Option<Evaluated> {
    Some(match name {
        "+" => x.add(y),
        "-" => x.subtract(y),
        "*" => x.multiply(y),
        "/" => x.divide(y),
        "//" | "div" => x.divide_floor(y),
        "mod" | "rem" => x.modulo(y),
        "**" | "^" => x.power(y),
        "exp" => x.to_float().power(y),
        "gcd" => x.bitwise(y, |x, y| num_integer::Integer::gcd(&x, &y)),
        "min" => Ok(x.extreme(y, Ordering::Less)),
        "max" => Ok(x.extreme(y, Ordering::Greater)),
        "<<" => x.shift(y, true),
        ">>" => x.shift(y, false),
        "/\\" => x.bitwise(y, |x, y| x & y),
        "\\/" => x.bitwise(y, |x, y| x | y),
        "xor" | "#" | "><" => x.bitwise(y, |x, y| x ^ y),
        "atan" | "atan2" => Ok(x.to_f64().atan2(y.to_f64()).into()),
        _ => return None,
    })
}

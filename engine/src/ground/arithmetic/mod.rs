//! Arithmetic expressions, by ProbLog's rules.

mod number;

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

pub use number::MAX_INTEGER_BITS;
pub(super) use number::Number;
use number::Outcome;

use super::bindings::{Bindings, Value};
use super::fault::EvaluationError;
use super::terms::{MAX_TERM_SIZE, Terms, View};
use crate::program::Term;

/// The value of an expression with no variables.
pub fn evaluate(expression: Term<'_>) -> Result<f64, EvaluationError> {
    let (mut terms, mut bindings) = (Terms::new(), Bindings::default());
    let term = terms.import(expression);
    let value = bindings.instantiate(&terms, term);
    Ok(calculate(&terms, &mut bindings, value)?.without_noise().to_f64())
}

/// The value of an expression under `bindings`.
pub(super) fn calculate(terms: &Terms, bindings: &mut Bindings, expression: Value) -> Outcome {
    enum Task<'a> {
        Evaluate(Value),
        Apply(&'a str, usize),
    }
    if let Some(value) = bindings.resolve(expression).term.as_small_integer() {
        return Ok(Number::Integer(value));
    }
    let mut tasks: SmallVec<[Task<'_>; 8]> = smallvec![Task::Evaluate(expression)];
    let mut values = SmallVec::<[Number; 4]>::new();
    let mut work = 0;
    while let Some(task) = tasks.pop() {
        match task {
            Task::Apply(name, arity) => {
                let start = values.len() - arity;
                let result = apply(name, &values[start..])?;
                work +=
                    1 + values[start..].iter().chain([&result]).map(Number::bits).sum::<u64>() / 16;
                values.truncate(start);
                values.push(result);
            }
            Task::Evaluate(value) => {
                let value = bindings.resolve(value);
                match terms.view(value.term) {
                    View::Variable(_) => return Err(EvaluationError::Unbound),
                    View::Atom(name) => tasks.push(Task::Apply(name, 0)),
                    View::Compound(name, arguments) => {
                        tasks.push(Task::Apply(
                            terms.name(name).unwrap_or_default(),
                            arguments.len(),
                        ));
                        tasks.extend(
                            arguments.iter().rev().map(|&it| Task::Evaluate(value.part(it))),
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

fn apply(name: &str, operands: &[Number]) -> Outcome {
    let result = match operands {
        [] => constant(name).map(|value| Ok(Number::Float(value))),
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

fn unary(name: &str, x: &Number) -> Option<Outcome> {
    let sign = x.compare(&Number::Integer(0)).map_or(0, |order| order as i64);
    Some(match name {
        "+" => Ok(x.clone()),
        "-" => x.negate(),
        "abs" if sign < 0 => x.negate(),
        "abs" => Ok(x.clone()),
        "sign" => Ok(Number::Integer(sign)),
        "\\" => x.bitwise(x, |x, _| !x),
        "integer" | "truncate" | "float_integer_part" => x.rounded(f64::trunc),
        "round" => x.rounded(f64::round_ties_even),
        "floor" => x.rounded(f64::floor),
        "ceiling" => x.rounded(f64::ceil),
        "log" | "log2" | "log10" if sign <= 0 => Err(EvaluationError::Undefined),
        _ => Number::float(real_function(name)?(x.to_f64()), [x]),
    })
}

fn real_function(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "float" => |x| x,
        "float_fractional_part" => f64::fract,
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "asinh" => f64::asinh,
        "acosh" => f64::acosh,
        "atanh" => f64::atanh,
        "gamma" => libm::tgamma,
        "lgamma" => libm::lgamma,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        _ => return None,
    })
}

fn binary(name: &str, x: &Number, y: &Number) -> Option<Outcome> {
    Some(match name {
        "+" => x.add(y),
        "-" => x.subtract(y),
        "*" => x.multiply(y),
        "/" => x.divide(y),
        "//" | "div" => x.divide_floor(y),
        "mod" | "rem" => x.modulo(y),
        "**" | "^" => x.power(y),
        "exp" => Number::Float(x.to_f64()).power(y),
        "min" => Ok(x.extreme(y, Ordering::Less)),
        "max" => Ok(x.extreme(y, Ordering::Greater)),
        "<<" => x.shift(y, true),
        ">>" => x.shift(y, false),
        "/\\" => x.bitwise(y, |x, y| x & y),
        "\\/" => x.bitwise(y, |x, y| x | y),
        "xor" | "#" | "><" => x.bitwise(y, |x, y| x ^ y),
        "atan" | "atan2" => Ok(Number::Float(x.to_f64().atan2(y.to_f64()))),
        _ => return None,
    })
}

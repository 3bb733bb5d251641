//! Between Python's values and the arguments of atoms.

use problens_analysis::{Cell, Constant, Dialect};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString, PyTuple};

/// How deep lists and terms may lie in one another. It also stops a list that holds itself.
const DEEPEST: usize = 100;

pub(crate) fn dialect(name: &str) -> PyResult<Dialect> {
    let unknown =
        || PyValueError::new_err(format!("the dialect is 'problog' or 'probalog', not {name:?}"));
    Dialect::from_name(name).ok_or_else(unknown)
}

/// The atom with this predicate and these arguments, as a dialect writes it.
#[pyfunction]
pub(crate) fn spell(
    predicate: &str,
    arguments: &Bound<'_, PyAny>,
    dialect: &str,
) -> PyResult<String> {
    Ok(Constant::atom(predicate, &constants(arguments, 0)?, self::dialect(dialect)?))
}

/// The predicate and the arguments of an atom. `term` makes a compound of its name and arguments.
#[pyfunction]
pub(crate) fn parts<'py>(
    atom: &str,
    dialect: &str,
    term: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let unreadable =
        || PyValueError::new_err(format!("{atom:.80} is no atom, or too deep to take apart"));
    let (name, arguments) =
        Constant::parts_of(atom, self::dialect(dialect)?).ok_or_else(unreadable)?;
    value(&Constant::Compound(name, arguments), term)
}

fn value<'py>(constant: &Constant, term: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = term.py();
    let values =
        |all: &[Constant]| all.iter().map(|it| value(it, term)).collect::<PyResult<Vec<_>>>();
    match constant {
        Constant::Integer(integer) => integer.into_bound_py_any(py),
        Constant::BigInteger(digits) => py.get_type::<PyInt>().call1((digits,)),
        Constant::Float(float) => float.into_bound_py_any(py),
        Constant::Text(text) => text.into_bound_py_any(py),
        Constant::List(items) => Ok(PyTuple::new(py, values(items)?)?.into_any()),
        Constant::Compound(name, arguments) => {
            let all = [vec![name.into_bound_py_any(py)?], values(arguments)?].concat();
            term.call1(PyTuple::new(py, all)?)
        }
    }
}

pub(crate) fn constants(values: &Bound<'_, PyAny>, depth: usize) -> PyResult<Vec<Constant>> {
    values.try_iter()?.map(|it| constant(&it?, depth + 1)).collect()
}

pub(crate) fn cell(value: &Bound<'_, PyAny>) -> PyResult<Cell> {
    value.extract().map(Cell::Truth).or_else(|_| constant(value, 0).map(Cell::Value))
}

/// Truths and values, each under the name of an atom or a predicate.
#[derive(Default)]
pub(crate) struct NamedCells(pub(crate) Vec<(String, Cell)>);

impl<'py> FromPyObject<'_, 'py> for NamedCells {
    type Error = PyErr;

    fn extract(pairs: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let pairs: Vec<(String, Bound<'py, PyAny>)> = pairs.extract()?;
        let named = pairs.into_iter().map(|(name, value)| Ok((name, cell(&value)?)));
        named.collect::<PyResult<_>>().map(Self)
    }
}

fn constant(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Constant> {
    Ok(if depth > DEEPEST {
        return Err(PyValueError::new_err(format!("a value may be at most {DEEPEST} deep")));
    } else if value.is_instance_of::<PyString>() {
        Constant::Text(value.extract()?)
    } else if value.is_instance_of::<PyBool>() {
        Constant::Text(value.is_truthy()?.to_string())
    } else if value.is_instance_of::<PyInt>() {
        match value.extract() {
            Ok(integer) => Constant::Integer(integer),
            Err(_) => Constant::BigInteger(value.call_method1("__format__", ("d",))?.extract()?),
        }
    } else if value.is_instance_of::<PyFloat>() {
        let missing = || PyValueError::new_err(format!("{value} cannot be an argument of an atom"));
        Constant::Float(
            Some(value.extract::<f64>()?).filter(|it| it.is_finite()).ok_or_else(missing)?,
        )
    } else if value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>() {
        Constant::List(constants(value, depth)?)
    } else if let Ok(arguments) = value.getattr("arguments") {
        Constant::Compound(value.getattr("name")?.extract()?, constants(&arguments, depth)?)
    } else if value.hasattr("dtype")? {
        // One of NumPy's scalars or arrays.
        constant(&value.call_method0("tolist")?, depth + 1)?
    } else {
        let kinds = "a string, a number, a truth, a list or a Term";
        return Err(PyTypeError::new_err(format!("an argument is {kinds}, not {}", value.repr()?)));
    })
}

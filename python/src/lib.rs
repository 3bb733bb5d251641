//! `problens._native`: `problens-analysis` as plain Python values. `problens/_native.pyi` has their
//! types, and the rest of the package gives them names.

mod batch;
mod constants;
mod interrupts;
mod program;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `problens` command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let code = py.detach(|| problens::cli::main(arguments));
    (0..u8::MAX).find(|it| ExitCode::from(*it) == code).unwrap_or(u8::MAX)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let (name, value) = problens_analysis::ENVIRONMENT;
    module.py().import("os")?.getattr("environ")?.set_item(name, value)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    let defaults = problens_analysis::Settings::default();
    module.add("DEFAULT_LIMITS", (defaults.timeout, defaults.memory))?;
    module.add_class::<program::NativeProgram>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(constants::spell, module)?)?;
    module.add_function(wrap_pyfunction!(constants::parts, module)?)
}

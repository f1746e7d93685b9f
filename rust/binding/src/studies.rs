//! Merges the rows of a study that a program cannot tell apart.

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use rollwright_core::program::{self as core, Range};

use crate::errors::OrRaise;
use crate::program::Program;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fingerprint, module)?)?;
    module.add_function(wrap_pyfunction!(split_groups, module)?)
}

#[pyfunction]
fn fingerprint(
    py: Python,
    program: &Program,
    ranges: Vec<(i64, i64)>,
    slots: Vec<usize>,
) -> PyResult<Program> {
    let ranges: Vec<Range> = ranges.into_iter().map(|(low, high)| Range::new(low, high)).collect();
    py.detach(|| program.0.fingerprint(&ranges, &slots)).map(Program).or_raise()
}

#[pyfunction]
fn split_groups<'py>(
    py: Python<'py>,
    mut groups: PyReadwriteArray1<'py, i64>,
    column: PyReadonlyArray1<'py, i64>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let (groups, column) = (groups.as_slice_mut()?, column.as_slice()?);
    Ok(PyArray1::from_vec(py, py.detach(|| core::split_groups(groups, column))))
}

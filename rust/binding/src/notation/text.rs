//! Notation as part of a rule, and as a program for the verbs that run many trials.

use pyo3::prelude::*;
use pyo3::types::PyString;
use rollwright_core::notation::{Expression, parse};
use rollwright_core::program::Ratio;

use super::cache::{Options, compiled};
use super::options::{dialect_of, text_of};
use super::pointing::pointed;
use crate::builder::{Builder, Thrown};
use crate::limits::limits_of;
use crate::program::Program;

#[pyclass(frozen, module = "rollwright._core")]
pub struct Notation {
    text: String,
    expression: Expression,
}

fn ratios(builder: &Builder, values: &[Bound<PyAny>]) -> PyResult<Vec<Ratio>> {
    values.iter().map(|value| builder.ratio(value)).collect()
}

#[pymethods]
impl Notation {
    #[new]
    #[pyo3(signature = (text, *, dialect=None, limits=None))]
    fn new(
        text: &Bound<PyString>,
        dialect: Option<&Bound<PyAny>>,
        limits: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let (py, text) = (text.py(), text_of(text)?);
        let expression = parse(text, dialect_of(dialect)?, limits_of(limits)?)
            .map_err(|error| pointed(py, text, error))?;
        Ok(Self { text: text.into(), expression })
    }

    #[getter]
    fn variables(&self) -> &[String] {
        self.expression.variables()
    }

    #[getter]
    fn throws_dice(&self) -> bool {
        self.expression.throws_dice()
    }

    fn build<'py>(
        &self,
        py: Python<'py>,
        builder: &mut Builder,
        values: Vec<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let values = ratios(builder, &values)?;
        let total = self.expression.build(&mut builder.core, &values);
        builder.operand(py, total.map_err(|error| pointed(py, &self.text, error))?)
    }

    fn build_pool(&self, py: Python, builder: &mut Builder, values: Vec<Bound<PyAny>>) -> PyResult<Thrown> {
        let values = ratios(builder, &values)?;
        let throw = self.expression.build_pool(&mut builder.core, &values);
        Ok(builder.thrown(throw.map_err(|error| pointed(py, &self.text, error))?))
    }

    fn __str__(&self) -> String {
        self.expression.to_string()
    }
}

/// The program for some text, and its canonical spelling.
#[pyfunction]
pub fn compile_notation(
    text: &Bound<PyString>,
    dialect: Option<&Bound<PyAny>>,
    variables: Option<&Bound<PyAny>>,
    explode_depth: Option<&Bound<PyAny>>,
    limits: Option<&Bound<PyAny>>,
) -> PyResult<(Program, String)> {
    let entry =
        compiled(text.py(), text_of(text)?, Options::new(dialect, explode_depth, limits)?, variables)?;
    Ok((Program(entry.compiled.program.clone()), entry.compiled.notation()))
}

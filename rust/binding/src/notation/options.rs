//! Reads the text, `dialect=` and `variables=` that Python passes.

use pyo3::exceptions::PyKeyError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFloat, PyInt, PyMapping, PyString};
use rollwright_core::notation::{Dialect, Expression, Fraction};

use super::pointing::point;
use crate::builder::fraction_type;
use crate::errors::{NotationError, UsageError, integer};

pyo3::import_exception!(rollwright._errors, UnknownNameError);

#[inline(always)]
pub fn text_of<'a>(text: &'a Bound<PyString>) -> PyResult<&'a str> {
    text.to_str().map_err(|_| NotationError::new_err("the text is not valid Unicode"))
}

fn match_name<'py>(
    name: &Bound<'py, PyAny>,
    names: impl IntoPyObject<'py>,
    what: &str,
) -> PyResult<Bound<'py, PyAny>> {
    static MATCH_NAME: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    MATCH_NAME.import(name.py(), "rollwright._names", "match_name")?.call1((name, names, what))
}

#[inline(always)]
pub fn dialect_of(given: Option<&Bound<PyAny>>) -> PyResult<Option<Dialect>> {
    let Some(given) = given else { return Ok(None) };
    let named = |name: &Bound<PyAny>| {
        let name = name.cast::<PyString>().ok()?.to_str().ok()?;
        Dialect::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    };
    match named(given) {
        None => Ok(named(&match_name(given, Dialect::ALL.map(Dialect::name), "dialect")?)),
        dialect => Ok(dialect),
    }
}

/// The value of each name in the text.
#[inline]
pub fn values_of(
    py: Python,
    text: &str,
    expression: &Expression,
    variables: Option<&Bound<PyAny>>,
) -> PyResult<Vec<Fraction>> {
    if expression.variables().is_empty() {
        return Ok(Vec::new());
    }
    let values = expression.variables().iter().enumerate().map(|(place, name)| {
        let found = match variables {
            Some(variables) => look_up(variables, name),
            None => Err(UnknownNameError::new_err(format!(
                "unknown variable '{name}'; give its value in variables="
            ))),
        };
        match found {
            Ok(value) => fraction(&value, name),
            Err(error) if error.is_instance_of::<UnknownNameError>(py) => {
                Err(point(py, text, expression.variable_span(place), error))
            }
            Err(error) => Err(error),
        }
    });
    values.collect()
}

fn look_up<'py>(variables: &Bound<'py, PyAny>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let py = variables.py();
    if !variables.is_instance_of::<PyDict>() {
        if let Some(value_of) = variables.getattr_opt(intern!(py, "value_of"))? {
            return value_of.call1((name,));
        }
        if variables.cast::<PyMapping>().is_err() {
            let kind = variables.get_type().name()?;
            return Err(UsageError::new_err(format!(
                "variables must be a mapping or a character, not {kind}"
            )));
        }
    }
    match variables.get_item(name) {
        Err(error) if error.is_instance_of::<PyKeyError>(py) => {
            let keys = variables.try_iter()?.collect::<PyResult<Vec<_>>>()?;
            let names: Vec<_> = keys.into_iter().filter(|key| key.is_instance_of::<PyString>()).collect();
            variables.get_item(match_name(&PyString::new(py, name), names, "variable")?)
        }
        found => found,
    }
}

/// A float counts as the decimal that it prints as, so that 0.1 is a tenth.
fn fraction(value: &Bound<PyAny>, name: &str) -> PyResult<Fraction> {
    if value.is_instance_of::<PyInt>()
        && let Ok(numerator) = value.extract()
    {
        return Ok(Fraction { numerator, denominator: 1 });
    }
    if let Some(short) = value.cast::<PyFloat>().ok().and_then(|float| short_decimal(float.value())) {
        return Ok(short);
    }
    let what = format!("the value of @{name}");
    let exact = if value.hasattr(intern!(value.py(), "denominator"))? {
        Some(value.clone())
    } else if value.hasattr("__float__")? {
        fraction_type(value.py())?.call1((value.str()?,)).ok()
    } else {
        None
    };
    let exact =
        exact.ok_or_else(|| UsageError::new_err(format!("{what} must be a finite number, not {value:?}")))?;
    let part = |part| integer(&exact.getattr(part)?, &what);
    Ok(Fraction { numerator: part("numerator")?, denominator: part("denominator")?.max(1) })
}

/// The decimal of up to six places that gives this float. With fifteen digits at most, there is only one.
fn short_decimal(float: f64) -> Option<Fraction> {
    const UNIT: f64 = 1e6;
    let digits = (float * UNIT).round();
    (digits.abs() < 1e15 && digits / UNIT == float).then(|| Fraction::reduced(digits as i64, UNIT as i64))
}

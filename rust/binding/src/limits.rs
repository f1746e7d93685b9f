//! `rollwright.Limits`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::{UsageError, integer};

/// The sizes past which a roll is refused. Each can be lowered, never raised.
#[pyclass(frozen, eq, hash, module = "rollwright")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Limits(pub rollwright_core::Limits);

/// The value of `limits=`.
#[inline(always)]
pub fn limits_of(limits: Option<&Bound<PyAny>>) -> PyResult<rollwright_core::Limits> {
    let Some(limits) = limits else { return Ok(Default::default()) };
    let wrong = |_| UsageError::new_err(format!("limits must be a rollwright.Limits, not {limits:?}"));
    Ok(limits.cast::<Limits>().map_err(wrong)?.get().0)
}

#[pymethods]
impl Limits {
    #[new]
    #[pyo3(signature = (*, text=None, depth=None, dice=None, sides=None))]
    fn new(
        text: Option<&Bound<PyAny>>,
        depth: Option<&Bound<PyAny>>,
        dice: Option<&Bound<PyAny>>,
        sides: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let lowered = |name: &str, given: Option<&Bound<PyAny>>, most: i64| match given
            .map(|given| integer(given, name))
        {
            None => Ok(most),
            Some(Ok(limit)) if !(1..=most).contains(&limit) => {
                Err(UsageError::new_err(format!("the limit on {name} must be from 1 to {most}, not {limit}")))
            }
            Some(limit) => limit,
        };
        let most = rollwright_core::Limits::DEFAULT;
        Ok(Self(rollwright_core::Limits {
            text: lowered("text", text, most.text as i64)? as usize,
            depth: lowered("depth", depth, most.depth as i64)? as usize,
            dice: lowered("dice", dice, most.dice)?,
            sides: lowered("sides", sides, most.sides)?,
        }))
    }

    #[getter]
    fn text(&self) -> usize {
        self.0.text
    }

    #[getter]
    fn depth(&self) -> usize {
        self.0.depth
    }

    #[getter]
    fn dice(&self) -> i64 {
        self.0.dice
    }

    #[getter]
    fn sides(&self) -> i64 {
        self.0.sides
    }

    fn __repr__(&self) -> String {
        format!(
            "Limits(text={}, depth={}, dice={}, sides={})",
            self.0.text, self.0.depth, self.0.dice, self.0.sides
        )
    }

    fn __getnewargs_ex__<'py>(
        this: &Bound<'py, Self>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        let keywords = PyDict::new(this.py());
        for name in ["text", "depth", "dice", "sides"] {
            keywords.set_item(name, this.getattr(name)?)?;
        }
        Ok((PyTuple::empty(this.py()), keywords))
    }
}

//! The core's exact module, for Python.

mod weights;

use std::cell::Cell;
use std::num::NonZero;

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rollwright_core::exact::{self, Measure, Options};

use crate::errors::{UsageError, exception};
use crate::program::Program;
use weights::Weights;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Weights>()?;
    module.add_function(wrap_pyfunction!(solve, module)?)?;
    module.add_function(wrap_pyfunction!(solve_means, module)?)
}

/// The values of `tolerance=` and `budget=`.
struct Effort {
    tolerance: f64,
    budget: f64,
}

impl Effort {
    fn new(tolerance: Option<&Bound<PyAny>>, budget: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let number = |given: Option<&Bound<PyAny>>, usual: f64, fits: fn(f64) -> bool, rule: &str| {
            let Some(given) = given else { return Ok(usual) };
            let number = given.extract().ok().filter(|number| fits(*number));
            number.ok_or_else(|| UsageError::new_err(format!("{rule}, not {given:?}")))
        };
        let usual = Options::default();
        Ok(Self {
            tolerance: number(
                tolerance,
                usual.tolerance,
                |tolerance| (1e-200..1.0).contains(&tolerance),
                "tolerance must be a chance below 1 and at least 1e-200",
            )?,
            budget: number(budget, usual.budget, |budget| budget > 0.0, "budget must be a number above 0")?,
        })
    }

    /// Runs without the GIL, taking it now and then so that Python can see Ctrl-C.
    fn run<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(Options) -> rollwright_core::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let raised = Cell::new(None);
            let interrupted =
                || Python::attach(|py| py.check_signals()).map_err(|error| raised.set(Some(error))).is_err();
            work(Options { tolerance: self.tolerance, budget: self.budget, interrupted: &interrupted })
                .map_err(|error| raised.take().unwrap_or_else(|| exception(error)))
        })
    }
}

#[pyfunction]
#[pyo3(signature = (program, inputs, slots, exact, tolerance=None, budget=None))]
fn solve(
    py: Python,
    program: &Program,
    inputs: Vec<i64>,
    slots: Vec<usize>,
    exact: bool,
    tolerance: Option<&Bound<PyAny>>,
    budget: Option<&Bound<PyAny>>,
) -> PyResult<Weights> {
    Effort::new(tolerance, budget)?.run(py, |options| {
        if exact {
            exact::solve(&program.0, &inputs, &slots, options).map(Weights::exact)
        } else {
            exact::solve(&program.0, &inputs, &slots, options).map(Weights::float)
        }
    })
}

#[pyfunction]
#[pyo3(signature = (program, inputs, slots, *, equals=None, threads=None, tolerance=None, budget=None))]
fn solve_means<'py>(
    program: &Program,
    inputs: PyReadonlyArray2<'py, i64>,
    slots: Vec<usize>,
    equals: Option<i64>,
    threads: Option<NonZero<usize>>,
    tolerance: Option<&Bound<PyAny>>,
    budget: Option<&Bound<PyAny>>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let measure = match (&slots[..], equals) {
        (&[slot], None) => Measure::Mean(slot),
        (&[slot], Some(code)) => Measure::Chance(slot, code),
        (&[top, bottom], None) => Measure::MeanRatio(top, bottom),
        _ => {
            return Err(UsageError::new_err("measure one output, and compare only a whole one with a value"));
        }
    };
    let (py, rows) = (inputs.py(), inputs.as_array());
    // A copy, since Python may write to the array while the GIL is released.
    let (cells, mut results): (Vec<i64>, _) = (rows.iter().copied().collect(), vec![0.0; rows.nrows()]);
    Effort::new(tolerance, budget)?
        .run(py, |options| exact::means(&program.0, &cells, measure, threads, options, &mut results))?;
    Ok(PyArray1::from_vec(py, results))
}

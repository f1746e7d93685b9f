//! The core's batch engine, for Python.

mod arrays;
mod moments;
mod plans;

use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use numpy::ndarray::Array2;
use numpy::{PyArray1, PyArray2, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyTuple};
use rollwright_core::Limits;
use rollwright_core::batch::{self as core, Column, Effort, Run};
use rollwright_core::program::Range;

use crate::errors::{OrRaise, UsageError, integer};
use crate::program::Program;
use arrays::{Fresh, Lent};
use plans::{Compiled, Request};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MOST_ROUNDS", Limits::ROUNDS)?;
    module.add("MOST_TALLIED", Limits::TALLIED)?;
    module.add_function(wrap_pyfunction!(column_range, module)?)?;
    module.add_class::<moments::Moments>()?;
    module.add_class::<Batch>()
}

#[pyfunction]
fn column_range(column: &Bound<PyUntypedArray>) -> PyResult<(i64, i64)> {
    let range = arrays::range(column.py(), Lent::new(&arrays::readable(column)?)?.column()?);
    range.map(|range| (range.low, range.high)).ok_or_else(|| UsageError::new_err("the column has no rows"))
}

#[pyclass(frozen, module = "rollwright._core")]
pub struct Batch {
    program: Py<Program>,
    inputs: Vec<Py<PyAny>>,
    /// The places of the inputs that are columns.
    columns: Vec<usize>,
    loose: bool,
    compiled: Arc<Compiled>,
    #[pyo3(get)]
    trials: u64,
    #[pyo3(get)]
    blocks: u64,
}

type Counted<'py> = (Bound<'py, PyArray2<i64>>, Bound<'py, PyArray1<i64>>);
type Summed<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>);

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (program, inputs, trials, loose=false))]
    fn new(
        program: &Bound<Program>,
        mut inputs: Vec<Bound<PyAny>>,
        trials: &Bound<PyAny>,
        loose: bool,
    ) -> PyResult<Self> {
        let trials = u64::try_from(integer(trials, "trials")?)
            .map_err(|_| UsageError::new_err(format!("trials must be 0 or more, not {trials}")))?;
        let mut request =
            Request { effort: Effort::for_trials(trials), inputs: Vec::new(), columns: Vec::new() };
        let (py, mut lent) = (program.py(), Vec::new());
        for (place, input) in inputs.iter_mut().enumerate() {
            let is_number =
                input.is_exact_instance_of::<PyInt>() || !input.is_instance_of::<PyUntypedArray>();
            request.inputs.push(Range::only(if is_number {
                integer(input, "an input")?
            } else {
                *input = arrays::readable(input.cast()?)?;
                lent.push(Lent::new(input)?);
                request.columns.push(place);
                // This stands for a column with no rows.
                program.get().0.inputs.get(place).map_or(0, |range| range.clamp(0))
            }));
        }
        let columns: Vec<Column> = lent.iter().map(Lent::column).collect::<PyResult<_>>()?;
        for (&place, column) in request.columns.iter().zip(&columns) {
            if let Some(range) = arrays::range(py, *column) {
                let declared = program.get().0.inputs.get(place).filter(|each| loose && range.within(**each));
                request.inputs[place] = declared.map_or(range, |declared| loosened(range, *declared));
            }
        }
        let places = request.columns.clone();
        let compiled = plans::plan(program, request)?;
        let blocks = core::Batch::new(&compiled.plan, &columns, trials).or_raise()?.blocks();
        let inputs = inputs.into_iter().map(Bound::unbind).collect();
        Ok(Self {
            program: program.clone().unbind(),
            inputs,
            columns: places,
            loose,
            compiled,
            trials,
            blocks,
        })
    }

    fn __getnewargs__(&self) -> (&Py<Program>, &[Py<PyAny>], u64, bool) {
        (&self.program, &self.inputs, self.trials, self.loose)
    }

    fn __repr__(&self) -> String {
        self.compiled.plan.to_string()
    }

    #[getter]
    fn ranges(&self) -> &Py<PyTuple> {
        &self.compiled.ranges
    }

    #[getter]
    fn block_size(&self) -> u64 {
        self.compiled.plan.block_size()
    }

    #[pyo3(signature = (seed, slots, dtypes, threads=None))]
    fn sample<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        slots: Vec<usize>,
        dtypes: Vec<Bound<'py, PyAny>>,
        threads: Option<NonZero<usize>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (arrays, mut fresh): (Vec<_>, Vec<_>) =
            dtypes.iter().map(|dtype| Fresh::new(self.trials, dtype)).collect::<PyResult<_>>()?;
        let targets = fresh.iter_mut().map(Fresh::target).collect::<PyResult<_>>()?;
        self.run(py, seed, threads, |batch, run| batch.sample(run, &slots, targets))?;
        Ok(arrays)
    }

    #[pyo3(signature = (seed, groups, first_block=0, block_count=None, threads=None))]
    fn tally<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        groups: Vec<Vec<usize>>,
        first_block: u64,
        block_count: Option<u64>,
        threads: Option<NonZero<usize>>,
    ) -> PyResult<Vec<Counted<'py>>> {
        let tallies = self.run(py, seed, threads, |batch, run| {
            batch.tally(run, blocks(first_block, block_count), &groups)
        })?;
        let counted = tallies.into_iter().zip(&groups).map(|(tally, group)| {
            let outcomes = Array2::from_shape_vec((tally.counts.len(), group.len()), tally.outcomes)
                .map_err(|error| UsageError::new_err(error.to_string()))?;
            let counts = tally.counts.into_iter().map(u64::cast_signed);
            Ok((PyArray2::from_owned_array(py, outcomes), PyArray1::from_iter(py, counts)))
        });
        counted.collect()
    }

    #[pyo3(signature = (seed, slots, first_block=0, block_count=None, threads=None))]
    fn row_sums<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        slots: Vec<usize>,
        first_block: u64,
        block_count: Option<u64>,
        threads: Option<NonZero<usize>>,
    ) -> PyResult<Vec<Summed<'py>>> {
        let totals = self.run(py, seed, threads, |batch, run| {
            batch.row_sums(run, blocks(first_block, block_count), &slots)
        })?;
        let summed = totals.iter().map(|rows| {
            let sums = PyArray1::from_iter(py, rows.iter().map(|row| row.sum as f64));
            (sums, PyArray1::from_iter(py, rows.iter().map(|row| row.squares as f64)))
        });
        Ok(summed.collect())
    }
}

/// Rounds each end away from 0 to a whole number of bits, so that similar columns share a plan.
fn loosened(range: Range, declared: Range) -> Range {
    let filled = |end: i64| i64::MAX >> (end.max(0).leading_zeros() - 1);
    let low = if range.low < 0 { !filled(!range.low) } else { 0 };
    Range::new(declared.clamp(low), declared.clamp(filled(range.high)))
}

fn blocks(first: u64, count: Option<u64>) -> std::ops::Range<u64> {
    first..first.saturating_add(count.unwrap_or(u64::MAX))
}

impl Batch {
    fn lend<T>(&self, py: Python, work: impl FnOnce(core::Batch) -> PyResult<T>) -> PyResult<T> {
        let lent: Vec<Lent> = self
            .columns
            .iter()
            .map(|place| Lent::new(self.inputs[*place].bind(py)))
            .collect::<PyResult<_>>()?;
        let columns: Vec<Column> = lent.iter().map(Lent::column).collect::<PyResult<_>>()?;
        work(core::Batch::new(&self.compiled.plan, &columns, self.trials).or_raise()?)
    }

    fn run<T: Send>(
        &self,
        py: Python,
        seed: u64,
        threads: Option<NonZero<usize>>,
        work: impl FnOnce(core::Batch, Run) -> rollwright_core::Result<T> + Send,
    ) -> PyResult<T> {
        // rust-numpy loads its API on first use, and panics if a Ctrl-C is waiting by then.
        numpy::dtype::<i64>(py);
        self.lend(py, |batch| {
            interruptible(py, |interrupted| work(batch, Run { seed, threads, interrupted }))
        })
    }
}

/// Works without the GIL, and raises whatever a signal handler raises meanwhile.
fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(&dyn Fn() -> bool) -> rollwright_core::Result<T> + Send,
) -> PyResult<T> {
    let signal = OnceLock::new();
    let result = py.detach(|| {
        work(&|| {
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                _ = signal.set(error);
            }
            signal.get().is_some()
        })
    });
    signal.into_inner().map_or_else(|| result.or_raise(), Err)
}

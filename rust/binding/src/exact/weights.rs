//! A solved distribution, which stays in Rust until Python asks for its numbers.

use dashu_int::UBig;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyInt};
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::exact::{Table, Weight};

use crate::errors::LimitError;

#[pyclass(frozen, module = "rollwright._core")]
pub struct Weights(Solved);

enum Solved {
    Exact(Table<UBig>),
    Float(Table<f64>),
}

/// A list of values for each output, the weight of each row, and the unresolved weight.
type Unpacked<'py> = (Vec<Vec<i64>>, Vec<Bound<'py, PyAny>>, Bound<'py, PyAny>);

impl Weights {
    pub fn exact(table: Table<UBig>) -> Self {
        Self(Solved::Exact(table))
    }

    pub fn float(table: Table<f64>) -> Self {
        Self(Solved::Float(table))
    }
}

#[pymethods]
impl Weights {
    fn unpack<'py>(&self, py: Python<'py>) -> PyResult<Unpacked<'py>> {
        match &self.0 {
            Solved::Float(table) => unpacked(table, |chance| Ok(PyFloat::new(py, *chance).into_any())),
            Solved::Exact(table) => {
                let from_bytes = py.get_type::<PyInt>().getattr(intern!(py, "from_bytes"))?;
                unpacked(table, |weight| match u64::try_from(weight) {
                    Ok(small) => small.into_bound_py_any(py),
                    Err(_) => {
                        from_bytes.call1((PyBytes::new(py, &weight.to_le_bytes()), intern!(py, "little")))
                    }
                })
            }
        }
    }
}

/// A Python number, and its places in the lists that hold it.
const NUMBER_BYTES: usize = 64;

fn unpacked<'py, W: Weight>(
    table: &Table<W>,
    number: impl Fn(&W) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Unpacked<'py>> {
    // PyO3 panics if Python cannot allocate a number, so the room for them all is asked for first.
    let bytes = table.weights.len() * (NUMBER_BYTES * (table.width + 1) + 8 * table.total.words());
    if std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_err() {
        return Err(LimitError::new_err(format!(
            "there is not the memory to list {} outcomes",
            table.weights.len()
        )));
    }
    // A float can underflow to 0.
    let rows = || table.rows().filter(|(_, weight)| !weight.is_zero());
    let columns = (0..table.width).map(|column| rows().map(|(row, _)| row[column]).collect()).collect();
    let weights = rows().map(|(_, weight)| number(weight)).collect::<PyResult<_>>()?;
    Ok((columns, weights, number(&table.unresolved)?))
}

//! Indexed state and sorting, as a rule's trace builds them.

use pyo3::prelude::*;
use rollwright_core::program::{Look, NodeId, Range, Ratio, Value};

use crate::builder::{Builder, Operand, unknown};
use crate::errors::OrRaise;

#[pyclass(frozen, module = "rollwright._core")]
struct Array {
    node: NodeId,
    builder: u64,
}

#[pymethods]
impl Array {
    #[new]
    fn new(builder: &mut Builder, entries: Vec<Operand>, low: i64, high: i64) -> PyResult<Self> {
        let entries = builder.values(&entries)?;
        let node = builder.core.array(&entries, Range::new(low, high.max(low))).or_raise()?;
        Ok(Self { node, builder: builder.identity })
    }

    fn look<'py>(
        &self,
        builder: &mut Builder,
        name: &str,
        parameter: &Operand<'py>,
    ) -> PyResult<Operand<'py>> {
        builder.check_owner(self.builder)?;
        let look = match name {
            "at" => Look::At(builder.value(parameter)?),
            "count" => Look::Count,
            "least" => Look::Least,
            "nth" => Look::Nth(builder.value(parameter)?),
            _ => return Err(unknown(name)),
        };
        let found = builder.core.look(self.node, look).or_raise()?;
        builder.operand(parameter.py(), found.into())
    }

    fn put(&self, builder: &mut Builder, place: &Operand, value: &Operand) -> PyResult<()> {
        builder.check_owner(self.builder)?;
        builder.core.put(self.node, builder.value(place)?, builder.value(value)?).or_raise()
    }
}

#[pyfunction]
fn pick<'py>(builder: &mut Builder, place: &Operand<'py>, choices: Vec<Operand>) -> PyResult<Operand<'py>> {
    let (look, choices) = (Look::At(builder.value(place)?), builder.ratios(&choices)?);
    let mut picked = |part: fn(&Ratio) -> Value| {
        let table = builder.core.table(&choices.iter().map(part).collect::<Vec<_>>())?;
        builder.core.look(table, look)
    };
    let numerator = picked(|choice| choice.numerator).or_raise()?;
    let denominator = picked(|choice| choice.denominator).or_raise()?;
    builder.operand(place.py(), Ratio::new(numerator, denominator))
}

#[pyfunction]
fn sort_rows<'py>(
    py: Python<'py>,
    builder: &mut Builder,
    rows: Vec<Vec<Operand>>,
) -> PyResult<Vec<Vec<Operand<'py>>>> {
    let mut rows = rows.iter().map(|row| builder.ratios(row)).collect::<PyResult<Vec<_>>>()?;
    builder.core.sort_rows(&mut rows).or_raise()?;
    rows.iter().map(|row| row.iter().map(|each| builder.operand(py, *each)).collect()).collect()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Array>()?;
    module.add_function(wrap_pyfunction!(pick, module)?)?;
    module.add_function(wrap_pyfunction!(sort_rows, module)?)
}

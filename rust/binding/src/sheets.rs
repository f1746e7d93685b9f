//! A character's sheet: worked out in one call, and read without running any Python.

use pyo3::exceptions::PyAttributeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use rollwright_core::roll::Given;

use crate::program::Program;
use crate::shapes::Shapes;

/// The traced sheet that fits a character, and the outputs of its program.
#[pyfunction]
pub fn work_out_sheet<'py>(
    shapes: &Shapes,
    character: &Bound<'py, PyAny>,
) -> PyResult<Option<(Bound<'py, PyAny>, Vec<i64>)>> {
    let py = character.py();
    let mut inputs = Vec::with_capacity(128);
    let Some(traced) = shapes.lookup(PyTuple::new(py, [character])?.as_any(), &mut inputs)? else {
        return Ok(None);
    };
    let traced = traced.into_bound(py);
    let program = traced.getattr(intern!(py, "program"))?;
    let outputs = program.cast::<Program>()?.get().trial(&inputs, &mut Given::new(&[]))?;
    Ok(Some((traced, outputs)))
}

/// The attribute for one stat or derived value. It reads the sheet, so modifiers are included.
#[pyclass(frozen, module = "rollwright._core")]
pub struct SheetValue {
    name: Py<PyString>,
    /// What the class itself shows. A stat shows nothing, or pydantic would take that for a subclass's default.
    derived: Option<Py<PyAny>>,
}

#[pymethods]
impl SheetValue {
    #[new]
    fn new(name: Py<PyString>, derived: Option<Py<PyAny>>) -> Self {
        Self { name, derived }
    }

    fn __get__<'py>(
        &self,
        character: &Bound<'py, PyAny>,
        _owner: Option<&Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = character.py();
        if character.is_none() {
            let derived = self.derived.as_ref().map(|derived| derived.bind(py).clone());
            return derived.ok_or_else(|| PyAttributeError::new_err(self.name.clone_ref(py)));
        }
        match character.getattr(intern!(py, "_sheet")) {
            // A subclass may have its values in other places, which the sheet's first entry gives.
            Ok(sheet) => {
                let sheet = sheet.cast::<PyTuple>()?;
                sheet.get_item(sheet.get_borrowed_item(0)?.get_item(&self.name)?.extract()?)
            }
            Err(_) => character.call_method1(intern!(py, "_off_sheet"), (&self.name, &self.derived)),
        }
    }

    fn __set__(&self, _character: &Bound<PyAny>, _value: &Bound<PyAny>) -> PyResult<()> {
        Err(PyAttributeError::new_err(format!("{} cannot be set; use replace()", self.name)))
    }
}

//! The throws and notes of a rule's roll, found by replaying its faces.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::notation::{self, Style};
use rollwright_core::roll::{Event, Given};

use crate::errors::OrRaise;
use crate::program::{Program, with_roller};

#[pyclass(frozen, module = "rollwright._core")]
pub struct Throw(pub notation::Throw);

#[pymethods]
impl Throw {
    #[pyo3(signature = (markdown=false))]
    fn narrate(&self, markdown: bool) -> String {
        format!("{} {}", self.0.notation(), self.dice_text(markdown))
    }

    #[pyo3(signature = (markdown=false))]
    fn dice_text(&self, markdown: bool) -> String {
        self.0.dice_text(if markdown { Style::Markdown } else { Style::Plain })
    }

    pub fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let dice = self.0.hand.dice.iter().map(|die| {
            let fields = PyDict::new(py);
            fields.set_item(intern!(py, "face"), die.face)?;
            fields.set_item(intern!(py, "value"), die.value)?;
            fields.set_item(intern!(py, "kept"), die.kept)?;
            fields.set_item(intern!(py, "rerolled"), die.rerolled)?;
            fields.set_item(intern!(py, "exploded"), die.exploded)?;
            fields.set_item(intern!(py, "compounded_into"), die.compounded_into)?;
            Ok(fields)
        });
        let fields = PyDict::new(py);
        fields.set_item(intern!(py, "notation"), self.0.notation())?;
        fields.set_item(intern!(py, "dice"), dice.collect::<PyResult<Vec<_>>>()?)?;
        Ok(fields)
    }

    fn __repr__(&self) -> String {
        format!("<Throw {}>", self.narrate(false))
    }
}

#[pyfunction]
pub fn story<'py>(
    py: Python<'py>,
    program: &Program,
    inputs: Vec<i64>,
    faces: Vec<i64>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let events =
        with_roller(|roller| roller.narrate(&program.0, &inputs, &mut Given::new(&faces))).or_raise()?;
    let told = events.into_iter().map(|event| match event {
        Event::Note(note) => note.into_bound_py_any(py),
        Event::Throw { pool, hand, .. } => Throw(notation::Throw { pool, hand }).into_bound_py_any(py),
    });
    told.collect()
}

//! One roll of a rule's program: the part of `rollwright.ActionRoll` that every roll goes through.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit, intern};
use rollwright_core::roll::{Event, Given};

use super::story;
use crate::errors::OrRaise;
use crate::program::{Program, with_roller};

#[pyclass(subclass, mapping, module = "rollwright._core")]
pub struct Trial {
    #[pyo3(get, name = "_bound")]
    bound: Py<PyAny>,
    #[pyo3(get, name = "_adjust")]
    adjust: Py<PyAny>,
    /// The host's `Output` for each name.
    outputs: Py<PyDict>,
    program: Py<Program>,
    inputs: Vec<i64>,
    numbers: Vec<i64>,
    /// Every die thrown, in order. Given as `faces=`, they replay the roll.
    #[pyo3(get)]
    faces: Vec<i64>,
    #[pyo3(get, set)]
    seed: Option<u64>,
}

impl Trial {
    fn events(&self) -> PyResult<Vec<Event>> {
        let (program, mut faces) = (&self.program.get().0, Given::new(&self.faces));
        with_roller(|roller| roller.narrate(program, &self.inputs, &mut faces)).or_raise()
    }
}

#[pymethods]
impl Trial {
    #[new]
    #[pyo3(signature = (bound, adjust, outputs, program, inputs, seed, faces, /))]
    fn new(
        bound: Py<PyAny>,
        adjust: Py<PyAny>,
        outputs: Py<PyDict>,
        program: Py<Program>,
        inputs: &Bound<PyList>,
        seed: Option<&Bound<PyAny>>,
        faces: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let (given, mut inputs) = (inputs, Vec::with_capacity(inputs.len()));
        for input in given {
            inputs.push(input.extract()?);
        }
        let (numbers, faces, seed) = program.get().rolled(&inputs, seed, faces)?;
        Ok(Self { bound, adjust, outputs, program, inputs, numbers, faces, seed })
    }

    /// What is no output of the program is left to the subclass.
    fn __getitem__<'py>(this: &Bound<'py, Self>, name: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, trial) = (this.py(), this.borrow());
        if name.is_instance_of::<PyString>()
            && let Some(output) = trial.outputs.bind(py).get_item(name)?
        {
            return trial.read(output.cast()?);
        }
        this.call_method1(intern!(py, "_afterwards"), (name,))
    }

    /// `Output.read`, which a plain number or flag does not need Python for.
    #[pyo3(name = "_read")]
    fn read<'py>(&self, output: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, kind) = (output.py(), output.get_borrowed_item(0)?);
        let slot: usize = output.get_borrowed_item(1)?.cast::<PyTuple>()?.get_borrowed_item(0)?.extract()?;
        match self.numbers.get(slot) {
            Some(number) if kind.is(intern!(py, "integer")) => number.into_bound_py_any(py),
            Some(number) if kind.is(intern!(py, "flag")) => (*number != 0).into_bound_py_any(py),
            _ => output.call_method1(intern!(py, "read"), (&self.numbers,)),
        }
    }

    #[pyo3(name = "_listed")]
    fn listed(this: &Bound<Self>, names: &Bound<PyTuple>) -> PyResult<String> {
        let mut out = String::with_capacity(120);
        for name in names {
            let (separator, value) =
                (if out.is_empty() { "" } else { ", " }, Self::__getitem__(this, &name)?);
            out.extend([separator, name.str()?.to_str()?, ": ", value.str()?.to_str()?]);
        }
        Ok(out)
    }

    #[pyo3(name = "_lines")]
    fn lines(&self, mark: char, escape: Option<&Bound<PyAny>>) -> PyResult<String> {
        story::lines(self.events()?, mark, escape)
    }

    #[pyo3(name = "_steps")]
    fn steps<'py>(&self, py: Python<'py>, mark: char) -> PyResult<Bound<'py, PyList>> {
        story::steps(py, self.events()?, mark)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.bound)
    }
}

//! One roll of a rule's program: the part of `rollwright.ActionRoll` that every roll goes through.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit, intern};
use rollwright_core::roll::{Event, Given};

use super::Argument;
use super::script::Script;
use crate::errors::OrRaise;
use crate::program::{Program, with_roller};

#[pyclass(subclass, mapping, module = "rollwright._core")]
pub struct Trial {
    #[pyo3(get, name = "_bound")]
    bound: Py<PyAny>,
    #[pyo3(get, name = "_explode_depth")]
    explode_depth: Option<Py<PyAny>>,
    #[pyo3(get, name = "_limits")]
    limits: Option<Py<PyAny>>,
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
    pub fn events(&self) -> PyResult<Vec<Event>> {
        let (program, mut faces) = (&self.program.get().0, Given::new(&self.faces));
        with_roller(|roller| roller.narrate(program, &self.inputs, &mut faces)).or_raise()
    }
}

#[pymethods]
impl Trial {
    #[new]
    #[pyo3(signature = (bound, seed, faces, explode_depth, limits, /))]
    fn new(
        bound: Bound<PyAny>,
        seed: Argument,
        faces: Argument,
        explode_depth: Option<Py<PyAny>>,
        limits: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let py = bound.py();
        let compiled = bound.getattr(intern!(py, "compiled"))?;
        let mut program = compiled.getattr(intern!(py, "program"))?;
        if explode_depth.is_some() || limits.is_some() {
            program = bound.call_method1(intern!(py, "_adjusted"), (program, &explode_depth, &limits))?;
        }
        let program = program.cast_into::<Program>()?.unbind();
        let outputs = compiled.getattr(intern!(py, "outputs"))?.cast_into::<PyDict>()?.unbind();
        let given = bound.getattr(intern!(py, "inputs"))?.cast_into::<PyList>()?;
        let mut inputs = Vec::with_capacity(given.len());
        for input in given {
            inputs.push(input.extract()?);
        }
        let (numbers, faces, seed) = program.get().rolled(&inputs, seed, faces)?;
        Ok(Self {
            bound: bound.unbind(),
            explode_depth,
            limits,
            outputs,
            program,
            inputs,
            numbers,
            faces,
            seed,
        })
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
    pub fn read<'py>(&self, output: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, kind) = (output.py(), output.get_borrowed_item(0)?);
        let slot: usize = output.get_borrowed_item(1)?.cast::<PyTuple>()?.get_borrowed_item(0)?.extract()?;
        match self.numbers.get(slot) {
            Some(number) if kind.is(intern!(py, "integer")) => number.into_bound_py_any(py),
            Some(number) if kind.is(intern!(py, "flag")) => (*number != 0).into_bound_py_any(py),
            _ => output.call_method1(intern!(py, "read"), (&self.numbers,)),
        }
    }

    /// It is written on first use, and kept by the bound action.
    #[pyo3(name = "_script")]
    fn script<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Script>> {
        let (bound, name) = (self.bound.bind(py), intern!(py, "_script"));
        let script = match bound.getattr_opt(name)? {
            Some(script) => script,
            None => bound.call_method0(intern!(py, "_write_script"))?,
        };
        Ok(script.cast_into()?)
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.script(py)?.get().narrate(py, self, None)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.bound)
    }
}

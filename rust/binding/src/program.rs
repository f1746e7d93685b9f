//! A finished program, and one trial of it.

use std::cell::RefCell;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use rollwright_core::program::Range;
use rollwright_core::roll::{Given, Random, Roller};

use crate::errors::{FacesError, OrRaise, UsageError, integer, signalled};
use crate::limits::limits_of;
use crate::seeds::resolve_seed;

thread_local! {
    static ROLLER: RefCell<Roller> = RefCell::new(Roller::interruptible(signalled));
}

/// Lends this thread's roller, or a new one to a signal handler that rolls in the middle of a roll.
pub fn with_roller<T>(work: impl FnOnce(&mut Roller) -> T) -> T {
    ROLLER.with(|kept| {
        let (mut kept, mut spare) = (kept.try_borrow_mut(), None);
        work(match &mut kept {
            Ok(roller) => roller,
            Err(_) => spare.insert(Roller::interruptible(signalled)),
        })
    })
}

/// The value of `faces=`.
pub fn given_faces(faces: &Bound<PyAny>, seed: Option<&Bound<PyAny>>) -> PyResult<Vec<i64>> {
    if seed.is_some() {
        return Err(UsageError::new_err(
            "give faces= or seed=, not both: given faces leave nothing to chance",
        ));
    }
    faces
        .extract()
        .map_err(|_| FacesError::new_err(format!("faces must be a list of whole numbers, not {faces:?}")))
}

/// The value of `explode_depth=`.
pub fn explode_depth(depth: &Bound<PyAny>) -> PyResult<u32> {
    let depth = integer(depth, "explode_depth")?;
    let most = rollwright_core::Limits::DEFAULT.dice;
    if (0..=most).contains(&depth) {
        Ok(depth as u32)
    } else {
        Err(UsageError::new_err(format!("explode_depth must be from 0 to {most}, not {depth}")))
    }
}

#[pyclass(frozen, module = "rollwright._core")]
pub struct Program(pub rollwright_core::program::Program);

/// A trial's outputs, its faces, and its seed unless the faces were given.
type Trial<'py> = (Bound<'py, PyTuple>, Bound<'py, PyTuple>, Option<u64>);

#[pymethods]
impl Program {
    #[pyo3(signature = (inputs, seed=None, faces=None))]
    fn roll<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<i64>,
        seed: Option<&Bound<PyAny>>,
        faces: Option<&Bound<PyAny>>,
    ) -> PyResult<Trial<'py>> {
        let (outputs, faces, seed) = self.rolled(&inputs, seed, faces)?;
        Ok((PyTuple::new(py, outputs)?, PyTuple::new(py, faces)?, seed))
    }

    fn with_explode_depth(&self, depth: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0.with_explode_depth(explode_depth(depth)?)))
    }

    fn with_limits(&self, limits: &Bound<PyAny>) -> PyResult<Self> {
        self.0.with_limits(limits_of(Some(limits))?).map(Self).or_raise()
    }

    /// The least and greatest value of each output, for these inputs.
    fn output_ranges(&self, inputs: Vec<i64>) -> PyResult<Vec<(i64, i64)>> {
        let all: Vec<usize> = (0..self.0.outputs.len()).collect();
        let known = self.0.specialised(&inputs, &all, true, &|| false).or_raise()?;
        Ok(known
            .outputs
            .iter()
            .map(|output| known.range(*output))
            .map(|Range { low, high }| (low, high))
            .collect())
    }

    #[new]
    fn decode(bytes: &[u8]) -> PyResult<Self> {
        rollwright_core::program::Program::decode(bytes).map(Self).or_raise()
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.0.encode().or_raise()?),))
    }

    fn __len__(&self) -> usize {
        self.0.nodes.len()
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }
}

impl Program {
    /// A [`Trial`], in plain numbers.
    pub fn rolled(
        &self,
        inputs: &[i64],
        seed: Option<&Bound<PyAny>>,
        faces: Option<&Bound<PyAny>>,
    ) -> PyResult<(Vec<i64>, Vec<i64>, Option<u64>)> {
        Ok(if let Some(faces) = faces {
            let faces = given_faces(faces, seed)?;
            (self.trial(inputs, &mut Given::new(&faces))?, faces, None)
        } else {
            let seed = resolve_seed(seed)?;
            let mut random = Random::new(seed);
            (self.trial(inputs, &mut random)?, random.faces, Some(seed))
        })
    }

    pub fn trial(
        &self,
        inputs: &[i64],
        source: &mut impl rollwright_core::roll::Source,
    ) -> PyResult<Vec<i64>> {
        with_roller(|roller| roller.run(&self.0, inputs, source).map(|()| roller.outputs(&self.0).collect()))
            .or_raise()
    }
}

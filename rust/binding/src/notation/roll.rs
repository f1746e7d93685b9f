//! `rollwright.roll`. A roll records only its faces; its story is told by replaying them when asked.

use std::hash::BuildHasher;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::notation::{Dialect, Style, Telling};
use rollwright_core::roll::{Given, Random, Source};
use rustc_hash::FxBuildHasher;

use super::cache::{Entry, Options, compiled};
use super::options::text_of;
use super::pointing::pointed;
use super::story::Throw;
use crate::builder::fraction_type;
use crate::errors::{OrRaise, UsageError};
use crate::program::{given_faces, with_roller};
use crate::seeds::resolve_seed;

type Argument<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

/// Rolls dice notation, a bound action or a scenario once.
#[pyfunction]
#[pyo3(signature = (subject, *, seed=None, faces=None, dialect=None, variables=None, explode_depth=None, limits=None))]
pub fn roll<'py>(
    subject: &Bound<'py, PyAny>,
    seed: Argument<'_, 'py>,
    faces: Argument<'_, 'py>,
    dialect: Argument<'_, 'py>,
    variables: Argument<'_, 'py>,
    explode_depth: Argument<'_, 'py>,
    limits: Argument<'_, 'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = subject.py();
    let Ok(text) = subject.cast::<PyString>() else {
        let method = subject.getattr_opt(intern!(py, "_roll"))?;
        check_subject(subject, method.is_some(), dialect, variables)?;
        return method.into_bound_py_any(py)?.call1((seed, faces, explode_depth, limits));
    };
    let entry = compiled(py, text_of(text)?, Options::new(dialect, explode_depth, limits)?, variables)?;
    let roll = match faces {
        Some(faces) => Roll::replayed(py, entry, given_faces(faces, seed)?, None)?,
        None => {
            let seed = resolve_seed(seed)?;
            let mut random = Random::new(seed);
            Roll { total: total(py, &entry, &mut random)?, entry, faces: random.faces, seed: Some(seed) }
        }
    };
    roll.into_bound_py_any(py)
}

/// Refuses, for every verb alike, what is not text and cannot be rolled with these options.
#[pyfunction]
pub fn check_subject(
    subject: &Bound<PyAny>,
    rollable: bool,
    dialect: Argument,
    variables: Argument,
) -> PyResult<()> {
    if !rollable {
        let hint = if subject.is_callable() {
            "; an action must be called first, as in knight.strike(target=ogre)"
        } else {
            ""
        };
        let kind = subject.get_type().name()?;
        return Err(UsageError::new_err(format!(
            "expected dice notation such as '1d20+5', a bound action or a scenario, not {kind}{hint}"
        )));
    }
    if dialect.is_some() || variables.is_some() {
        return Err(UsageError::new_err(
            "dialect= and variables= are for dice notation, not actions or scenarios",
        ));
    }
    Ok(())
}

#[inline(always)]
fn total(py: Python, entry: &Entry, source: &mut impl Source) -> PyResult<i64> {
    with_roller(|roller| entry.compiled.roll(roller, source)).map_err(|error| pointed(py, &entry.text, error))
}

/// One roll of dice notation. `str()` narrates it.
#[pyclass(frozen, module = "rollwright")]
pub struct Roll {
    entry: Arc<Entry>,
    #[pyo3(get)]
    total: i64,
    #[pyo3(get)]
    faces: Vec<i64>,
    #[pyo3(get)]
    seed: Option<u64>,
}

impl Roll {
    fn replayed(py: Python, entry: Arc<Entry>, faces: Vec<i64>, seed: Option<u64>) -> PyResult<Self> {
        Ok(Self { total: total(py, &entry, &mut Given::new(&faces))?, entry, faces, seed })
    }

    fn tell<T>(&self, tell: impl FnOnce(Telling) -> T) -> PyResult<T> {
        with_roller(|roller| self.entry.compiled.replay(roller, &self.faces).map(tell)).or_raise()
    }
}

#[pymethods]
impl Roll {
    #[getter]
    fn notation(&self) -> String {
        self.entry.compiled.notation()
    }

    #[getter]
    fn comment(&self) -> Option<&str> {
        self.entry.compiled.expression.comment()
    }

    fn markdown(&self) -> PyResult<String> {
        self.tell(|telling| telling.narrate(Style::Markdown))
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (exact, throws, text) =
            self.tell(|telling| (telling.exact(), telling.throws(), telling.narrate(Style::Plain)))?;
        let throws = throws.into_iter().map(|throw| Throw(throw).to_dict(py));
        let fields = PyDict::new(py);
        fields.set_item("notation", self.notation())?;
        fields.set_item("total", self.total)?;
        fields.set_item("exact", exact.to_string())?;
        fields.set_item("faces", &self.faces)?;
        fields.set_item("seed", self.seed)?;
        fields.set_item("comment", self.comment())?;
        fields.set_item("text", text)?;
        fields.set_item("throws", throws.collect::<PyResult<Vec<_>>>()?)?;
        Ok(fields)
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.tell(|telling| format!("<span>{}</span>", telling.narrate(Style::Html)))
    }

    fn __str__(&self) -> PyResult<String> {
        self.tell(|telling| telling.narrate(Style::Plain))
    }

    fn __repr__(&self) -> PyResult<String> {
        Ok(format!("<Roll {}>", self.__str__()?))
    }

    fn __int__(&self) -> i64 {
        self.total
    }

    /// A replay equals the roll that it repeats, though it has no seed.
    fn __eq__(&self, other: &Self) -> bool {
        self.faces == other.faces && self.notation() == other.notation()
    }

    fn __hash__(&self) -> u64 {
        FxBuildHasher.hash_one((self.total, &self.faces))
    }

    #[new]
    fn restore(
        text: &Bound<PyString>,
        faces: Vec<i64>,
        seed: Option<u64>,
        dialect: Argument,
        variables: Argument,
        explode_depth: Argument,
    ) -> PyResult<Self> {
        let entry =
            compiled(text.py(), text_of(text)?, Options::new(dialect, explode_depth, None)?, variables)?;
        Self::replayed(text.py(), entry, faces, seed)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Entry { text, options, compiled } = &*self.entry;
        let variables = PyDict::new(py);
        for (name, value) in compiled.expression.variables().iter().zip(&compiled.values) {
            variables.set_item(name, fraction_type(py)?.call1((value.numerator, value.denominator))?)?;
        }
        (
            &**text,
            &self.faces,
            self.seed,
            options.dialect.map(Dialect::name),
            variables,
            compiled.explode_depth,
        )
            .into_pyobject(py)
    }
}

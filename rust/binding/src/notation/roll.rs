//! `rollwright.roll`.
//! A roll records only its seed or its given faces; its story is worked out when asked for.

use std::hash::BuildHasher;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::notation::{Dialect, Style, Telling};
use rustc_hash::FxBuildHasher;

use super::Argument;
use super::cache::{Entry, Options, compiled};
use super::options::text_of;
use super::pointing::pointed;
use super::story::throws_data;
use super::table::{Made, Origin};
use crate::builder::fraction_type;
use crate::errors::{OrRaise, UsageError};
use crate::program::given_faces;
use crate::seeds::resolve_seed;

/// Rolls dice notation, a bound action or a scenario once.
#[pyfunction]
#[pyo3(signature = (
    subject, *, seed=None, faces=None, dialect=None, variables=None, explode_depth=None, limits=None
))]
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
        // It is passed its subject, so that a class can stand there and no Python need run.
        let method = subject.getattr_opt(intern!(py, "_roll"))?;
        check_subject(subject, method.is_some(), dialect, variables)?;
        return method.into_bound_py_any(py)?.call1((subject, seed, faces, explode_depth, limits));
    };
    let entry = compiled(py, text_of(text)?, Options::new(dialect, explode_depth, limits)?, variables)?;
    let (origin, seed) = match faces {
        Some(faces) => (Origin::Faces(given_faces(faces, seed)?), None),
        None => resolve_seed(seed).map(|seed| (Origin::Seed(seed), Some(seed)))?,
    };
    Roll::of(py, entry, origin, seed)?.into_bound_py_any(py)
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

/// One roll of dice notation. `str()` narrates it.
#[pyclass(frozen, module = "rollwright")]
pub struct Roll {
    entry: Arc<Entry>,
    made: Made,
    #[pyo3(get)]
    seed: Option<u64>,
}

impl Roll {
    #[inline(always)]
    fn of(py: Python, entry: Arc<Entry>, origin: Origin, seed: Option<u64>) -> PyResult<Self> {
        let made = Made::roll(&entry.compiled, origin).map_err(|error| pointed(py, &entry.text, error))?;
        Ok(Self { entry, made, seed })
    }

    fn tell<T>(&self, tell: impl FnOnce(Telling) -> T) -> PyResult<T> {
        self.made.tell(&self.entry.compiled, tell).or_raise()
    }
}

#[pymethods]
impl Roll {
    #[getter]
    fn total(&self) -> i64 {
        self.made.total
    }

    #[getter]
    fn faces(&self) -> PyResult<Vec<i64>> {
        self.tell(|telling| telling.faces())
    }

    #[getter]
    fn notation(&self) -> String {
        self.entry.compiled.notation()
    }

    #[getter]
    fn comment(&self) -> Option<&str> {
        self.entry.compiled.expression.comment()
    }

    fn markdown<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        self.made.narrate(py, &self.entry.compiled, Style::Markdown).or_raise()
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let mut exact = String::new();
        let (faces, throws) = self.tell(|telling| {
            telling.exact().push(&mut exact);
            (telling.faces(), telling.throws())
        })?;
        let fields = PyDict::new(py);
        fields.set_item(intern!(py, "notation"), self.notation())?;
        fields.set_item(intern!(py, "total"), self.made.total)?;
        fields.set_item(intern!(py, "exact"), exact)?;
        fields.set_item(intern!(py, "faces"), faces)?;
        fields.set_item(intern!(py, "seed"), self.seed)?;
        fields.set_item(intern!(py, "comment"), self.comment())?;
        fields.set_item(intern!(py, "text"), self.__str__(py)?)?;
        fields.set_item(intern!(py, "throws"), throws_data(py, &throws)?)?;
        Ok(fields)
    }

    fn _repr_html_(&self) -> PyResult<String> {
        self.tell(|telling| telling.narrate(Style::Html, "<span>".into()) + "</span>")
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        self.made.narrate(py, &self.entry.compiled, Style::Plain).or_raise()
    }

    fn __repr__(&self) -> PyResult<String> {
        self.tell(|telling| telling.narrate(Style::Plain, "<Roll ".into()) + ">")
    }

    fn __int__(&self) -> i64 {
        self.made.total
    }

    /// A replay equals the roll that it repeats, though it has no seed.
    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(self.faces()? == other.faces()? && self.notation() == other.notation())
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(FxBuildHasher.hash_one((self.made.total, self.faces()?)))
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
        Self::of(text.py(), entry, Origin::Faces(faces), seed)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Entry { text, options, compiled } = &*self.entry;
        let variables = PyDict::new(py);
        for (name, value) in compiled.expression.variables().iter().zip(&compiled.values) {
            variables.set_item(name, fraction_type(py)?.call1((value.numerator, value.denominator))?)?;
        }
        (
            &**text,
            self.faces()?,
            self.seed,
            options.dialect.map(Dialect::name),
            variables,
            compiled.explode_depth,
        )
            .into_pyobject(py)
    }
}

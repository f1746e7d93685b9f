//! How the rolls of one bound action are told. It holds all that the dice do not change.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use rollwright_core::notation::Style;

use super::story::{Step, each_step, throws_data};
use super::trial::Trial;

/// A stored value's name, what it was, and what it became.
type Change<'py> = (Bound<'py, PyString>, Bound<'py, PyAny>, Bound<'py, PyAny>);

#[pyclass(frozen, module = "rollwright._core")]
pub struct Script {
    #[pyo3(get)]
    title: String,
    /// Each declared output's name and `Output`.
    outputs: Vec<(String, Py<PyTuple>)>,
    /// Each stored value that the rule may write: its name, what it was, and its `Output`.
    writes: Vec<(Py<PyString>, Py<PyAny>, Py<PyTuple>)>,
    mark: char,
    /// Maps a role, as it is written between `⟨` and `⟩`, to its character's name.
    names: Py<PyAny>,
    /// The line for a [`Change`], if it deserves one.
    tell_change: Py<PyAny>,
}

impl Script {
    fn named<'a>(&self, py: Python, words: &'a str) -> PyResult<Cow<'a, str>> {
        if words.is_ascii() {
            return Ok(words.into());
        }
        let (mut named, mut rest) = (String::with_capacity(2 * words.len()), words);
        while let Some((before, mention)) = rest.split_once('⟨')
            && let Some((role, after)) = mention.split_once('⟩')
        {
            named.push_str(before);
            named.push_str(self.names.bind(py).get_item(role)?.extract()?);
            rest = after;
        }
        Ok((named + rest).into())
    }
}

#[pymethods]
impl Script {
    #[new]
    fn new(
        title: String,
        outputs: Vec<(String, Py<PyTuple>)>,
        writes: Vec<(Py<PyString>, Py<PyAny>, Py<PyTuple>)>,
        mark: char,
        names: Py<PyAny>,
        tell_change: Py<PyAny>,
    ) -> Self {
        Self { title, outputs, writes, mark, names, tell_change }
    }

    /// It is Markdown if `escape` is given, for all that is not dice.
    pub fn narrate(&self, py: Python, trial: &Trial, escape: Option<&Bound<PyAny>>) -> PyResult<String> {
        let (style, line_break, indent) =
            if escape.is_some() { (Style::Markdown, "  \n", "- ") } else { (Style::Plain, "\n", "  ") };
        let push_words = |out: &mut String, words: &str| -> PyResult<()> {
            match escape {
                Some(escape) => out.push_str(escape.call1((words,))?.extract()?),
                None => out.push_str(words),
            }
            Ok(())
        };
        let mut out = String::with_capacity(400);
        push_words(&mut out, &self.title)?;
        each_step(trial.events()?, self.mark, |step| {
            out.push_str(line_break);
            let (label, text, throws, total) = match step {
                Step::Note(note) => return push_words(&mut out, &self.named(py, note)?),
                Step::Roll { label, text, throws, total } => (label, text, throws, total),
            };
            out.push_str(indent);
            if !label.is_empty() {
                push_words(&mut out, &self.named(py, label)?)?;
                out.push_str(": ");
            }
            push_words(&mut out, text)?;
            for throw in throws {
                out.push(' ');
                throw.push_dice(&mut out, style);
            }
            if !total.is_empty() {
                out.push_str(" = ");
                out.push_str(total);
            }
            Ok(())
        })?;
        for (place, (name, output)) in self.outputs.iter().enumerate() {
            out.push_str(if place == 0 { line_break } else { ", " });
            push_words(&mut out, name)?;
            out.push_str(": ");
            push_words(&mut out, trial.read(output.bind(py))?.str()?.to_str()?)?;
        }
        for change in self.changes(py, trial)? {
            if let Some(line) = self.tell_change.bind(py).call1(change)?.extract()? {
                out.push_str(line_break);
                push_words(&mut out, line)?;
            }
        }
        Ok(out)
    }

    fn changes<'py>(&self, py: Python<'py>, trial: &Trial) -> PyResult<Vec<Change<'py>>> {
        let mut changes = Vec::new();
        for (name, before, output) in &self.writes {
            let after = trial.read(output.bind(py))?;
            if after.ne(before)? {
                changes.push((name.bind(py).clone(), before.bind(py).clone(), after));
            }
        }
        Ok(changes)
    }

    /// Notes as they are, and each `roll(...)` as its label, its text and its throws.
    fn steps<'py>(&self, py: Python<'py>, trial: &Trial) -> PyResult<Bound<'py, PyList>> {
        let steps = PyList::empty(py);
        each_step(trial.events()?, self.mark, |step| {
            steps.append(match step {
                Step::Note(note) => self.named(py, note)?.into_bound_py_any(py)?,
                Step::Roll { label, text, throws, .. } => {
                    (self.named(py, label)?, text, throws_data(py, throws)?).into_bound_py_any(py)?
                }
            })
        })?;
        Ok(steps)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.names)
    }
}

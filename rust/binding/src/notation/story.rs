//! The throws and notes of a rule's roll, as text and as data.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict, PyList};
use pyo3::{IntoPyObjectExt, intern};
use rollwright_core::notation::{Style, Throw};
use rollwright_core::roll::{Event, RolledDie};

enum Step<'a> {
    Note(&'a str),
    /// One `roll(...)` of the rule. A pool has no total.
    Roll {
        label: &'a str,
        text: &'a str,
        throws: &'a [Throw],
        total: &'a str,
    },
}

/// A note that `mark` starts, and divides into label, text and total, closes the throws before it.
fn each_step(events: Vec<Event>, mark: char, mut take: impl FnMut(Step) -> PyResult<()>) -> PyResult<()> {
    let mut throws = Vec::new();
    for event in events {
        let note = match event {
            Event::Note(note) => note,
            Event::Throw { pool, hand, .. } => {
                throws.push(Throw { pool, hand });
                continue;
            }
        };
        let mut parts = note.split([mark]);
        if let [_, Some(label), Some(text), Some(total), None] = [(); 5].map(|()| parts.next()) {
            if throws.iter().any(|throw| !throw.hand.dice.is_empty()) {
                take(Step::Roll { label, text, throws: &throws, total })?;
            }
            throws.clear();
        } else {
            take(Step::Note(&note))?;
        }
    }
    Ok(())
}

/// A line for each step, each after a line break. It is Markdown if `escape` is given for the rule's own words.
pub fn lines(events: Vec<Event>, mark: char, escape: Option<&Bound<PyAny>>) -> PyResult<String> {
    let (style, line_break, indent) =
        if escape.is_some() { (Style::Markdown, "  \n", "- ") } else { (Style::Plain, "\n", "  ") };
    let push_words = |out: &mut String, words: &str| {
        match escape {
            Some(escape) => out.push_str(escape.call1((words,))?.extract()?),
            None => out.push_str(words),
        }
        Ok(())
    };
    let mut out = String::with_capacity(240);
    each_step(events, mark, |step| {
        out.push_str(line_break);
        let (label, text, throws, total) = match step {
            Step::Note(note) => return push_words(&mut out, note),
            Step::Roll { label, text, throws, total } => (label, text, throws, total),
        };
        out.push_str(indent);
        if !label.is_empty() {
            push_words(&mut out, label)?;
            out.push_str(": ");
        }
        push_words(&mut out, text)?;
        for throw in throws {
            out.push(' ');
            throw.push_dice(&mut out, style);
        }
        if !total.is_empty() {
            out.extend([" = ", total]);
        }
        Ok(())
    })?;
    Ok(out)
}

/// Notes as they are, and each `roll(...)` as its label, its text and its throws.
pub fn steps(py: Python<'_>, events: Vec<Event>, mark: char) -> PyResult<Bound<'_, PyList>> {
    let steps = PyList::empty(py);
    each_step(events, mark, |step| {
        steps.append(match step {
            Step::Note(note) => note.into_bound_py_any(py)?,
            Step::Roll { label, text, throws, .. } => {
                (label, text, throws_data(py, throws)?).into_bound_py_any(py)?
            }
        })
    })?;
    Ok(steps)
}

pub fn throws_data<'py>(py: Python<'py>, throws: &[Throw]) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let data = throws.iter().map(|throw| {
        let dice = throw.hand.dice.iter().map(|die| die_data(py, die));
        let fields = PyDict::new(py);
        fields.set_item(intern!(py, "notation"), throw.notation())?;
        fields.set_item(intern!(py, "dice"), dice.collect::<PyResult<Vec<_>>>()?)?;
        Ok(fields)
    });
    data.collect()
}

/// Copying a dict and changing what differs is several times quicker than filling a new one.
fn die_data<'py>(py: Python<'py>, die: &RolledDie) -> PyResult<Bound<'py, PyDict>> {
    static USUAL: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let flags = [
        (intern!(py, "kept"), die.kept, true),
        (intern!(py, "rerolled"), die.rerolled, false),
        (intern!(py, "exploded"), die.exploded, false),
    ];
    let (face, value, root) = (intern!(py, "face"), intern!(py, "value"), intern!(py, "compounded_into"));
    let usual = USUAL.get_or_try_init(py, || {
        let fields = [(face, 0), (value, 0)].into_py_dict(py)?;
        flags.iter().try_for_each(|(name, _, usual)| fields.set_item(name, usual))?;
        fields.set_item(root, py.None()).map(|()| fields.unbind())
    })?;
    let fields = usual.bind(py).copy()?;
    fields.set_item(face, die.face)?;
    fields.set_item(value, die.value)?;
    for (name, flag, usual) in flags {
        if flag != usual {
            fields.set_item(name, flag)?;
        }
    }
    if let Some(place) = die.compounded_into {
        fields.set_item(root, place)?;
    }
    Ok(fields)
}

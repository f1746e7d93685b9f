//! The steps of a rule's roll, and throws as data.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict};
use rollwright_core::notation::Throw;
use rollwright_core::roll::{Event, RolledDie};

pub enum Step<'a> {
    Note(&'a str),
    /// One `roll(...)` of the rule. A pool has no total.
    Roll {
        label: &'a str,
        text: &'a str,
        throws: &'a [Throw],
        total: &'a str,
    },
}

fn marked(note: &str, mark: char) -> Option<[&str; 3]> {
    let (label, rest) = note.strip_prefix(mark)?.split_once([mark])?;
    rest.split_once([mark]).map(|(text, total)| [label, text, total])
}

/// A note that `mark` starts, and divides into label, text and total, closes the throws before it.
pub fn each_step(events: Vec<Event>, mark: char, mut take: impl FnMut(Step) -> PyResult<()>) -> PyResult<()> {
    let mut throws = Vec::new();
    for event in events {
        let note = match event {
            Event::Note(note) => note,
            Event::Throw { pool, hand, .. } => {
                throws.push(Throw { pool, hand });
                continue;
            }
        };
        if let Some([label, text, total]) = marked(&note, mark) {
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

//! Errors that show the text, with carets under the characters at fault.

use std::ops::Range;

use pyo3::prelude::*;
use rollwright_core::Error;
use unicode_width::UnicodeWidthStr;

use crate::errors::exception;

/// How many characters are shown on each side of the fault, and of the fault itself.
const CONTEXT: usize = 30;

pub fn pointed(py: Python, text: &str, error: Error) -> PyErr {
    let span = error.span();
    point(py, text, span, exception(error))
}

/// The same kind of exception, with the picture in its message and `span` set.
pub fn point(py: Python, text: &str, span: Option<Range<usize>>, error: PyErr) -> PyErr {
    let remade = || {
        let picture = span.clone().map(|span| picture(text, span)).unwrap_or_default();
        let exception = error.get_type(py).call1((format!("{}{picture}", error.value(py)),))?;
        exception.setattr("span", span.map(|span| (span.start, span.end)))?;
        PyResult::Ok(PyErr::from_value(exception))
    };
    remade().unwrap_or(error)
}

fn picture(text: &str, span: Range<usize>) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let part = |range: Range<usize>| -> String {
        let characters = text.chars().skip(range.start).take(range.len());
        characters.map(|character| if character.is_control() { ' ' } else { character }).collect()
    };
    let (start, end) = (span.start.saturating_sub(CONTEXT), span.end.min(span.start + CONTEXT));
    let before = if start > 0 { "…" } else { "" }.to_owned() + &part(start..span.start);
    let (fault, after) = (part(span.start..end), part(end..end + CONTEXT));
    let more = if text.chars().nth(end + CONTEXT).is_some() { "…" } else { "" };
    format!(
        "\n  {before}{fault}{after}{more}\n  {}{}",
        " ".repeat(before.width()),
        "^".repeat(fault.width().max(1))
    )
}

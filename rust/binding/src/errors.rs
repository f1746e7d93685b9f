//! Turns the core's errors into the exceptions of `rollwright._errors`, kind for kind.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;
use rollwright_core::{Error, ErrorKind};

import_exception!(rollwright._errors, FacesError);
import_exception!(rollwright._errors, LimitError);
import_exception!(rollwright._errors, NotationError);
import_exception!(rollwright._errors, RefusedError);
import_exception!(rollwright._errors, RuleError);
import_exception!(rollwright._errors, UsageError);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Notation => NotationError::new_err(message),
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::Refused => RefusedError::new_err(message),
        ErrorKind::Faces => FacesError::new_err(message),
        ErrorKind::Malformed => RuleError::new_err(message),
        ErrorKind::Interrupted => {
            Python::attach(PyErr::take).unwrap_or_else(|| PyKeyboardInterrupt::new_err(()))
        }
    }
}

/// Gives other threads and signal handlers a turn. What a handler raises is left for [`exception`] to take.
pub fn signalled() -> bool {
    Python::attach(|py| {
        // Taking the GIL straight back would beat a waiting thread to it, for minutes on end.
        py.detach(|| std::thread::sleep(std::time::Duration::from_micros(50)));
        py.check_signals().map_err(|error| error.restore(py)).is_err()
    })
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for rollwright_core::Result<T> {
    #[inline(always)]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

/// An integer from the caller, where `what` names it in the error if it is anything else.
pub fn integer(object: &Bound<PyAny>, what: &str) -> PyResult<i64> {
    object.extract().map_err(|_| {
        if object.is_instance_of::<pyo3::types::PyInt>() {
            LimitError::new_err(format!("{what} is past the limit of 64 bits"))
        } else {
            UsageError::new_err(format!("{what} must be a whole number, not {object:?}"))
        }
    })
}

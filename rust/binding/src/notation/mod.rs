//! The core's notation module, for Python.

mod cache;
mod options;
mod pointing;
mod roll;
mod script;
mod story;
mod table;
mod text;
mod trial;

use pyo3::prelude::*;

type Argument<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<roll::Roll>()?;
    module.add_class::<script::Script>()?;
    module.add_class::<trial::Trial>()?;
    module.add_class::<text::Notation>()?;
    module.add_function(wrap_pyfunction!(roll::roll, module)?)?;
    module.add_function(wrap_pyfunction!(roll::check_subject, module)?)?;
    module.add_function(wrap_pyfunction!(text::compile_notation, module)?)
}

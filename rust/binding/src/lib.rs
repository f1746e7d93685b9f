//! `rollwright._core`: the thin layer between the Python host and `rollwright-core`.

mod arrays;
mod batch;
mod builder;
mod errors;
mod exact;
mod limits;
mod notation;
mod program;
mod seeds;
mod shapes;
mod sheets;
mod studies;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<builder::Builder>()?;
    module.add_class::<builder::Term>()?;
    module.add_class::<builder::Thrown>()?;
    module.add_class::<limits::Limits>()?;
    module.add_class::<program::Program>()?;
    module.add_class::<shapes::Shapes>()?;
    module.add_class::<sheets::SheetValue>()?;
    module.add_function(wrap_pyfunction!(sheets::work_out_sheet, module)?)?;
    arrays::register(module)?;
    seeds::register(module)?;
    studies::register(module)?;
    notation::register(module)?;
    exact::register(module)?;
    batch::register(module)
}

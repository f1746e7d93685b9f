//! Lends NumPy's memory to the core: columns to read, and new arrays to fill.

use numpy::{
    PyArrayDescrMethods, PyReadonlyArray1, PyReadwriteArray1, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rollwright_core::batch::{Column, Target};
use rollwright_core::program::Range;

use crate::errors::{LimitError, UsageError};

/// The same numbers, contiguous and in a type that the core reads. It is copied only if it must be.
pub fn readable<'py>(array: &Bound<'py, PyUntypedArray>) -> PyResult<Bound<'py, PyAny>> {
    static REQUIRE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let (kind, size) = (array.dtype().kind(), array.dtype().itemsize());
    if array.ndim() != 1 || !b"biu".contains(&kind) {
        let found = format!("{}-dimensional {}", array.ndim(), array.dtype());
        return Err(UsageError::new_err(format!(
            "a column must be one row of whole numbers or bools, not {found}"
        )));
    }
    let is_laid_out = array.is_c_contiguous() && array.is_aligned();
    let name = match (kind, size) {
        (b'b', _) => "u1".into(),
        (b'u', 8) if !array.is_empty() && array.call_method0("max")?.gt(i64::MAX)? => {
            return Err(LimitError::new_err("a value in a column is past the limit of 64 bits"));
        }
        (b'u', 8) => "i8".into(),
        _ if is_laid_out && array.dtype().is_native_byteorder() != Some(false) => {
            return Ok(array.clone().into_any());
        }
        _ => format!("{}{size}", char::from(kind)),
    };
    REQUIRE.import(array.py(), "numpy", "require")?.call1((array, name, ["C", "A"]))
}

/// The bounds of a column, unless it is empty.
pub fn range(py: Python, column: Column) -> Option<Range> {
    py.detach(|| column.range())
}

pub enum Lent<'py> {
    I64(PyReadonlyArray1<'py, i64>),
    I32(PyReadonlyArray1<'py, i32>),
    U8(PyReadonlyArray1<'py, u8>),
    I8(PyReadonlyArray1<'py, i8>),
    I16(PyReadonlyArray1<'py, i16>),
    U16(PyReadonlyArray1<'py, u16>),
    U32(PyReadonlyArray1<'py, u32>),
}

impl<'py> Lent<'py> {
    /// An array from [`readable`]. Trying each type in turn would format an error for every miss.
    pub fn new(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        let dtype = array.cast::<PyUntypedArray>()?.dtype();
        Ok(match (dtype.kind(), dtype.itemsize()) {
            (b'i', 1) => Self::I8(array.extract()?),
            (b'u', 1) => Self::U8(array.extract()?),
            (b'i', 2) => Self::I16(array.extract()?),
            (b'u', 2) => Self::U16(array.extract()?),
            (b'i', 4) => Self::I32(array.extract()?),
            (b'u', 4) => Self::U32(array.extract()?),
            _ => Self::I64(array.extract()?),
        })
    }

    pub fn column(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::I8(array) => Column::I8(array.as_slice()?),
            Self::U8(array) => Column::U8(array.as_slice()?),
            Self::I16(array) => Column::I16(array.as_slice()?),
            Self::U16(array) => Column::U16(array.as_slice()?),
            Self::I32(array) => Column::I32(array.as_slice()?),
            Self::U32(array) => Column::U32(array.as_slice()?),
            Self::I64(array) => Column::I64(array.as_slice()?),
        })
    }
}

pub enum Fresh<'py> {
    Bool(PyReadwriteArray1<'py, bool>),
    U8(PyReadwriteArray1<'py, u8>),
    I32(PyReadwriteArray1<'py, i32>),
    I64(PyReadwriteArray1<'py, i64>),
}

impl<'py> Fresh<'py> {
    /// NumPy allocates it, since it asks for huge pages and raises when memory runs out.
    pub fn new(length: u64, dtype: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyAny>, Self)> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (py, name) = (dtype.py(), dtype.extract::<&str>()?);
        // Not every byte is a bool, so those cannot start from whatever the memory held.
        let make = if name == "bool" {
            ZEROS.import(py, "numpy", "zeros")
        } else {
            EMPTY.import(py, "numpy", "empty")
        };
        let array = make?.call1((length, dtype))?;
        let fresh = match name {
            "bool" => Self::Bool(array.extract()?),
            "uint8" => Self::U8(array.extract()?),
            "int32" => Self::I32(array.extract()?),
            "int64" => Self::I64(array.extract()?),
            _ => return Err(UsageError::new_err(format!("samples cannot be written as {name}"))),
        };
        Ok((array, fresh))
    }

    pub fn target(&mut self) -> PyResult<Target<'_>> {
        Ok(match self {
            Self::Bool(array) => Target::Bool(array.as_slice_mut()?),
            Self::U8(array) => Target::U8(array.as_slice_mut()?),
            Self::I32(array) => Target::I32(array.as_slice_mut()?),
            Self::I64(array) => Target::I64(array.as_slice_mut()?),
        })
    }
}

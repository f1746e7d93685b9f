//! Rollwright's dice core. It knows no game and no Python.
//!
//! Notation and plugin rules both become one [`program::Program`], which each engine runs its own way.

pub mod batch;
mod error;
pub mod exact;
mod limits;
pub mod notation;
pub mod program;
pub mod roll;

pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;

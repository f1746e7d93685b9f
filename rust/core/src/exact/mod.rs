//! The exact engine: the whole distribution.

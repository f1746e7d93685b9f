//! The batch engine: many trials at once.

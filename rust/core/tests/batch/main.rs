//! The batch engine, tested against exact odds, plain arithmetic and itself.
//!
//! Every test is seeded. `cargo test --release -- --ignored` runs the long forms.

mod agreement;
mod arithmetic;
mod arrays;
mod failures;
mod fairness;
mod harness;
mod random_programs;
mod runs;
mod statistics;

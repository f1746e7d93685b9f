//! The batch engine: many trials at once, one to a lane, on every core.
//!
//! `compile` turns a program into steps over registers of narrow integers, `machine` runs those steps on
//! a tile of lanes that stays in cache, and `run` shares blocks of tiles among threads and collects results.
//!
//! Each block draws from its own stream, keyed by the seed and the block's number. Nothing else about a
//! run (threads, vector width, the outputs asked for) changes what a seed gives.

mod code;
mod column;
mod compile;
#[cfg(test)]
mod golden;
mod machine;
mod run;
mod table;
mod vector;

pub use column::Column;
pub use compile::{Effort, Plan};
pub use run::{Batch, RowSums, Run, Tally, Target};

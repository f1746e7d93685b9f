//! A plan with its columns and its number of trials, and the ways to collect what it gives.

mod grid;
mod sample;
mod schedule;
mod sums;
mod tally;

use std::num::NonZero;
use std::ops::Range;

use super::code::Register;
use super::machine::View;
use super::{Column, Plan};
use crate::{Error, Result};
pub use sample::Target;
pub use sums::RowSums;
pub use tally::Tally;

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    plan: &'a Plan,
    columns: &'a [Column<'a>],
    trials: u64,
    rows: usize,
}

/// How to run a batch. Only the seed changes what it gives.
pub struct Run<'a> {
    pub seed: u64,
    /// The most threads to use, or else one for each core.
    pub threads: Option<NonZero<usize>>,
    /// Called now and then on the calling thread. The run is interrupted once it gives true.
    pub interrupted: &'a dyn Fn() -> bool,
}

/// Some trials that have just been run.
struct Tile<'a> {
    first_trial: u64,
    view: View<'a>,
    outputs: &'a [Register],
}

impl<'a> Batch<'a> {
    /// `columns` are those that the plan was made for. Each row serves an equal share of the trials, in turn.
    pub fn new(plan: &'a Plan, columns: &'a [Column<'a>], trials: u64) -> Result<Self> {
        let rows = columns.first().map_or(1, |column| column.rows());
        if columns.iter().any(|column| column.rows() != rows) {
            return Err(Error::malformed("the columns are not all the same length"));
        }
        if !trials.is_multiple_of(rows as u64) {
            return Err(Error::malformed(format!(
                "{trials} trials cannot be shared equally among {rows} rows"
            )));
        }
        Ok(Self { plan, columns, trials, rows })
    }

    pub fn blocks(&self) -> u64 {
        self.trials.div_ceil(self.plan.block_size())
    }

    fn repeats(&self) -> u64 {
        (self.trials / self.rows.max(1) as u64).max(1)
    }

    fn trials_of(&self, blocks: &Range<u64>) -> Range<u64> {
        let start = |block: u64| block.saturating_mul(self.plan.block_size()).min(self.trials);
        start(blocks.start)..start(blocks.end.max(blocks.start))
    }

    fn check_slots(&self, slots: &[usize]) -> Result<()> {
        match slots.iter().find(|slot| **slot >= self.plan.outputs.len()) {
            Some(slot) => Err(Error::malformed(format!("the program has no output {slot}"))),
            None => Ok(()),
        }
    }
}

//! Short ways to run a batch.

use std::num::NonZero;

use rollwright_core::batch::{Batch, Column, Effort, Plan, Run, Target};
use rollwright_core::program::Program;
use rollwright_core::{Result, notation};

/// Planning for this many trials makes no table, and for that many makes every table that helps.
pub const PLAIN: u64 = 1;
pub const FOLDED: u64 = 1 << 22;

pub fn run(seed: u64, threads: usize) -> Run<'static> {
    Run { seed, threads: NonZero::new(threads), interrupted: &|| false }
}

/// A plan whose inputs are all columns.
pub struct Rig {
    pub plan: Plan,
    columns: Vec<Vec<i64>>,
}

impl Rig {
    pub fn new(program: &Program, columns: &[Vec<i64>], planned_trials: u64) -> Self {
        let ranges: Vec<_> = columns.iter().map(|column| Column::I64(column).range().unwrap()).collect();
        let places: Vec<usize> = (0..columns.len()).collect();
        let plan =
            Plan::new(program, &ranges, &places, Effort::for_trials(planned_trials), &|| false).unwrap();
        Self { plan, columns: columns.to_vec() }
    }

    pub fn of(text: &str, planned_trials: u64) -> Self {
        Self::new(&notation::compile(text).unwrap(), &[], planned_trials)
    }

    pub fn with_batch<T>(&self, trials: usize, work: impl FnOnce(Batch) -> T) -> T {
        let columns: Vec<Column> = self.columns.iter().map(|column| Column::I64(column)).collect();
        work(Batch::new(&self.plan, &columns, trials as u64).unwrap())
    }

    pub fn slots(&self, run: Run, trials: usize, slots: &[usize]) -> Result<Vec<Vec<i64>>> {
        let mut arrays = vec![vec![0; trials]; slots.len()];
        let targets = arrays.iter_mut().map(|array| Target::I64(array)).collect();
        self.with_batch(trials, |batch| batch.sample(run, slots, targets))?;
        Ok(arrays)
    }

    /// An array for each output.
    pub fn outputs(&self, run: Run, trials: usize) -> Result<Vec<Vec<i64>>> {
        self.slots(run, trials, &(0..self.plan.ranges().len()).collect::<Vec<_>>())
    }

    /// The first output.
    pub fn sample(&self, seed: u64, trials: usize) -> Vec<i64> {
        self.slots(run(seed, 1), trials, &[0]).unwrap().remove(0)
    }
}

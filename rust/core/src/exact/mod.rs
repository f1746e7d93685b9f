//! The exact engine: the whole distribution of a program's outputs, with no trial run.
//!
//! `planner` cuts a program into kernels, each a piece of chance that depends on a few values, and `solver`
//! works out each kernel once for each set of those values. Throws are solved in `pool`, loops in `chain`.

mod chain;
mod ledger;
mod means;
mod meter;
mod plan;
mod planner;
mod pool;
mod power;
mod rows;
mod solver;
mod sums;
mod table;
#[cfg(test)]
mod tests;
mod weight;
mod words;

use std::rc::Rc;

use crate::Result;
use crate::program::{Program, endless_explosions};
use ledger::Ledger;
pub use means::{Measure, means};
use meter::Meter;
use plan::Plan;
use solver::Solver;
pub use table::Table;
pub use weight::Weight;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The most chance that cutting off endless explosions and counts may leave unresolved.
    pub tolerance: f64,
    /// A multiple of the usual allowance of work and memory.
    pub budget: f64,
    /// Asked every few milliseconds of work.
    pub interrupted: &'a dyn Fn() -> bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { tolerance: 1e-12, budget: 1.0, interrupted: &|| false }
    }
}

/// The joint distribution of the outputs at these places, in rising order.
pub fn solve<W: Weight>(
    program: &Program,
    inputs: &[i64],
    outputs: &[usize],
    options: Options,
) -> Result<Table<W>> {
    let program = program.without_arrays(options.interrupted)?;
    let solved = |program: Program| -> Result<(Table<W>, bool)> {
        let mut meter = Meter::new(options, W::EXACT);
        let plan = Plan::of(&program, &mut meter)?;
        let mut solver = Solver::new(&plan, options.tolerance, meter);
        let (table, never_ends) = (solver.within_tolerance(inputs)?, solver.never_ends);
        drop(solver);
        Ok((Rc::unwrap_or_clone(table).sorted(), never_ends))
    };
    let (table, never_ends) = solved(program.specialised(inputs, outputs, false, options.interrupted)?)?;
    if never_ends && program.nodes.iter().any(|node| endless_explosions(&node.op) > 0) {
        // Dice that were never really thrown may be all that keeps a stalemate in doubt.
        return Ok(solved(program.specialised_with_guarded_explosions(
            inputs,
            outputs,
            options.interrupted,
        )?)?
        .0);
    }
    Ok(table)
}

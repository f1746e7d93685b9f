//! Loops, as Markov chains whose states are the values live between the stages of a round.

mod absorb;
mod components;
mod cycle;
mod graph;
mod inverse;
mod lifting;
mod rounds;
mod stage;

use super::plan::Loop;
use super::solver::Solver;
use super::{Table, Weight};
use crate::Result;
pub use cycle::{Circulate, Elimination};
use graph::Graph;
pub use inverse::Inverses;

/// A limit this near is run to, however little chance is left.
const FEW_ROUNDS: i64 = 100;

pub fn solve<W: Weight>(solver: &mut Solver<W>, looped: &Loop) -> Result<Table<W>> {
    solver.registers.run(&looped.setup)?;
    let limit = looped.limit.map(|limit| solver.registers.values[limit]);
    let mut graph = Graph::new(solver, looped);
    let complete =
        !looped.timed && limit.is_none_or(|limit| limit > FEW_ROUNDS) && graph.explore(solver, limit)?;
    let table = if complete && looped.lasts.is_empty() && !looped.counted {
        // Nothing is wanted but to know that nothing fails.
        Table::certain(&[])
    } else if complete && limit.is_none() && !looped.counted {
        absorb::outcomes(&mut graph, solver)?
    } else {
        if complete {
            components::mark_trapped(&mut graph);
        }

        rounds::outcomes(&mut graph, solver, limit, complete)?
    };
    solver.meter.release(graph.bytes);
    Ok(table)
}

//! Where an endless loop ends, however long it takes: chance flows through the states in dependency order.
//!
//! All integer weights share one denominator, which grows only when some state's weight will not divide.

use super::components::{Components, mark_trapped};
use super::cycle::{Circulate, Cycle, OUTSIDE, Visits};
use super::graph::Graph;
use crate::Result;
use crate::exact::solver::Solver;
use crate::exact::{Ledger, Table, Weight};

/// The share of one cut's allowance that a cycle may leave behind.
const NEGLIGIBLE: f64 = 1e-6;

pub fn outcomes<W: Weight>(graph: &mut Graph<W>, solver: &mut Solver<W>) -> Result<Table<W>> {
    let mut components = mark_trapped(graph);
    let mut doubtful = false;
    if graph.states.iter().any(|state| state.trapped) {
        // What was cut off might have been a way out.
        let trapped = (0..graph.states.len()).filter(|state| graph.states[*state].trapped);
        doubtful = trapped.filter_map(|state| graph.moves(state)).any(|moves| !moves.unresolved.is_zero());
        solver.never_ends |= doubtful;

        graph.stop_at_traps();
        components = Components::of(graph);
    }
    let (fixed, negligible) = (graph.fixed_denominator(solver.spare), solver.spare * NEGLIGIBLE);
    let (meter, count, one, rounding) = (&mut solver.meter, graph.states.len(), W::one(), fixed.is_some());
    // Two more entries hold the unresolved weight and the total.
    let (mut arriving, unresolved, total) = (W::Ledger::of(count + 2), count, count + 1);
    let whole = fixed.unwrap_or_else(W::one);
    [0, total].into_iter().for_each(|place| arriving.add(place, &whole, &one));
    let (mut places, mut cycle, mut ends) = (vec![OUTSIDE; count], Cycle::default(), Vec::new());
    let mut shares = W::Ledger::of(components.iter().map(<[u32]>::len).max().unwrap_or(0));
    let mut circulation = W::Circulation::default();
    for states in components.iter().rev() {
        let first = states[0] as usize;
        if graph.moves(first).is_none() {
            if doubtful && graph.states[first].trapped {
                let weight = arriving.take(first);
                arriving.add(unresolved, &weight, &one);
            } else {
                ends.push(first);
            }
            continue;
        }
        states.iter().enumerate().for_each(|(place, state)| places[*state as usize] = place as u32);
        let moving = || {
            let states = states.iter().map(|state| *state as usize);
            states.filter_map(|state| Some((state, graph.moves(state)?)))
        };
        cycle.clear();
        moving().for_each(|(state, moves)| cycle.add_state(moves, graph.runs(state, moves), &places));
        let visits = Visits { arriving: &mut arriving, states, shares: &mut shares, rounding, negligible };
        circulation.circulate(&cycle, visits, meter)?;
        // What this sends back into the component is already counted, and is dropped below.
        for (place, (state, moves)) in moving().enumerate() {
            let share = shares.sum(place);
            meter.spend(50 + moves.work(size_of_val(share) / 8))?;
            graph.runs(state, moves).for_each(|(weight, targets)| arriving.spread(share, weight, targets));
            // For integers, what is unresolved is whatever the ends lack.
            if !W::EXACT {
                arriving.spread(share, &moves.unresolved, &[unresolved as u32]);
            }
        }
        for (place, state) in states.iter().enumerate() {
            places[*state as usize] = OUTSIDE;
            arriving.clear(*state as usize);
            shares.clear(place);
        }
    }
    let ends = ends.into_iter().map(|state| (state, 0, arriving.get(state))).collect();
    graph.outcomes(solver, ends, arriving.get(unresolved), arriving.get(total))
}

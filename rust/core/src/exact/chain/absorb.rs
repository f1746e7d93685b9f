//! Where an endless loop ends, however long it takes: chance flows through the states in dependency order.
//!
//! All integer weights share one denominator, which grows only when some state's weight will not divide.

use super::components::{Components, mark_trapped};
use super::cycle::Cycle;
use super::graph::Graph;
use crate::Result;
use crate::exact::solver::Solver;
use crate::exact::table::row_bytes;
use crate::exact::{Ledger, Table, Weight};

/// The share of one cut's allowance that a cycle may leave behind.
const NEGLIGIBLE: f64 = 1e-6;
const OUTSIDE: u32 = u32::MAX;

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
    let (meter, count, one) = (&mut solver.meter, graph.states.len(), W::one());
    // The last entry is the unresolved weight.
    let mut arriving = W::Ledger::of(count + 1);
    let (mut total, mut ends) = (fixed.clone().unwrap_or_else(W::one), Vec::new());
    arriving.add(0, &total, &one);
    let (mut places, mut cycle) = (vec![OUTSIDE; count], Cycle::default());
    let mut waiting = &components.states[..];
    for component in components.iter().rev() {
        waiting = &waiting[..waiting.len() - component.len()];
        let first = component[0] as usize;
        if graph.moves(first).is_none() {
            if doubtful && graph.states[first].trapped {
                let weight = arriving.take(first);
                arriving.add(count, &weight, &one);
            } else {
                ends.push(first);
            }
            continue;
        }
        component.iter().enumerate().for_each(|(place, state)| places[*state as usize] = place as u32);
        let moving = || {
            let states = component.iter().map(|state| *state as usize);
            states.filter_map(|state| Some((state, graph.moves(state)?)))
        };
        cycle.clear();
        for (state, moves) in moving() {
            meter.spend(60 + moves.len() * (6 + W::work(total.words(), moves.total.words())))?;
            let targets = graph.targets(state).iter().map(|target| places[*target as usize]);
            let targets = targets.map(|place| (place != OUTSIDE).then_some(place as usize));
            cycle.add_state(arriving.take(state), moves, targets);
        }
        let scale = if W::EXACT && fixed.is_none() {
            W::circulate(&mut cycle, meter)?
        } else {
            cycle.approach(negligible, meter).map(|()| one.clone())?
        };
        if scale != one {
            meter.spend(count * (20 + W::work(total.words(), scale.words()) / 4))?;
            total = total.times(&scale);
            meter.expect(0.0, (count * row_bytes(0, total.words())) as f64)?;
            let holding =
                waiting.iter().map(|state| *state as usize).chain(ends.iter().copied()).chain([count]);
            holding.for_each(|state| arriving.scale(state, &scale));
        }
        // What this sends back into the component is already counted, and is dropped below.
        for ((state, moves), share) in moving().zip(&cycle.weights) {
            arriving.add_all(
                share,
                graph.targets(state).iter().map(|target| *target as usize).zip(&moves.weights),
            );
            if !moves.unresolved.is_zero() {
                arriving.add(count, share, &moves.unresolved);
            }
        }
        for state in component {
            places[*state as usize] = OUTSIDE;
            arriving.take(*state as usize);
        }
    }
    let ends = ends.into_iter().map(|state| (state, 0, arriving.take(state))).collect();
    graph.outcomes(solver, ends, arriving.take(count), total)
}

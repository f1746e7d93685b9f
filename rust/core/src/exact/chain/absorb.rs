//! Where an endless loop ends, however long it takes: chance flows through the states in dependency order.
//!
//! All integer weights share one denominator, which grows only when some state's weight will not divide.

use super::components::{Components, mark_trapped};
use super::cycle::Cycle;
use super::graph::Graph;
use crate::Result;
use crate::exact::solver::Solver;
use crate::exact::table::row_bytes;
use crate::exact::{Table, Weight};

const OUTSIDE: u32 = u32::MAX;

pub fn outcomes<W: Weight>(graph: &mut Graph<W>, solver: &mut Solver<W>) -> Result<Table<W>> {
    let mut components = mark_trapped(graph);
    if graph.states.iter().any(|state| state.trapped) {
        graph
            .states
            .iter_mut()
            .filter(|state| state.trapped && state.stage == 0)
            .for_each(|state| state.moves = None);
        components = Components::of(graph);
    }
    let (meter, count, one) = (&mut solver.meter, graph.states.len(), W::one());
    // The last entry is the unresolved weight.
    let mut arriving = vec![W::Sum::default(); count + 1];
    W::add_product(&mut arriving[0], &one, &one);
    let (mut total, mut ends) = (one.clone(), Vec::new());
    let (mut places, mut cycle) = (vec![OUTSIDE; count], Cycle::default());
    for component in components.iter().rev() {
        if graph.states[component[0] as usize].moves.is_none() {
            ends.push(component[0] as usize);
            continue;
        }
        component.iter().enumerate().for_each(|(place, state)| places[*state as usize] = place as u32);
        let moving = || {
            let states = component.iter().map(|state| *state as usize);
            states.filter_map(|state| Some((state, graph.states[state].moves.as_deref()?)))
        };
        cycle.clear();
        for (state, moves) in moving() {
            meter.spend(60 + moves.len() * (6 + W::work(total.words(), moves.total.words())))?;
            let targets = graph.targets(state).iter().map(|target| places[*target as usize]);
            let targets = targets.map(|place| (place != OUTSIDE).then_some(place as usize));
            cycle.add_state(W::summed(&std::mem::take(&mut arriving[state])), moves, targets);
        }
        let scale = W::circulate(&mut cycle, meter)?;
        if scale != one {
            meter.spend(count * (20 + W::work(total.words(), scale.words()) / 4))?;
            total = total.times(&scale);
            meter.expect(0.0, (count * row_bytes(0, total.words())) as f64)?;
            for sum in &mut arriving {
                let weight = W::summed(&std::mem::take(sum));
                if !weight.is_zero() {
                    W::add_product(sum, &weight, &scale);
                }
            }
        }
        for ((state, moves), share) in moving().zip(&cycle.weights) {
            for (target, weight) in graph.targets(state).iter().zip(&moves.weights) {
                if places[*target as usize] == OUTSIDE {
                    W::add_product(&mut arriving[*target as usize], share, weight);
                }
            }
            W::add_product(&mut arriving[count], share, &moves.unresolved);
        }
        component.iter().for_each(|state| places[*state as usize] = OUTSIDE);
    }
    let ends = ends.into_iter().map(|state| (state, 0, W::summed(&arriving[state]))).collect();
    graph.outcomes(solver, ends, W::summed(&arriving[count]), total)
}

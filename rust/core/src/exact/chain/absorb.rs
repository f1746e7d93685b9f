//! Where an endless loop ends, however long it takes: chance flows through the states in dependency order.
//!
//! All integer weights share one denominator, which grows only when some state's weight will not divide.

use super::components::{Components, mark_trapped};
use super::cycle::{Circulate, Cycle, OUTSIDE, Visits};
use super::graph::Graph;
use crate::Result;
use crate::exact::solver::Solver;
use crate::exact::table::row_bytes;
use crate::exact::{Ledger, Table, Weight};

/// The share of one cut's allowance that a cycle may leave behind.
const NEGLIGIBLE: f64 = 1e-6;
/// The first slots of the frontier belong to no state.
const UNRESOLVED: usize = 0;
const TOTAL: usize = 1;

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
    let mut frontier = Frontier::<W>::new(count, &fixed.unwrap_or_else(W::one));
    let (mut places, mut cycle, mut ends) = (vec![OUTSIDE; count], Cycle::default(), Vec::new());
    let mut shares = W::Ledger::of(components.iter().map(<[u32]>::len).max().unwrap_or(0));
    let (mut circulation, mut slots) = (W::Circulation::default(), Vec::new());
    for states in components.iter().rev() {
        frontier.find(states, &mut slots);
        let first = states[0] as usize;
        if graph.moves(first).is_none() {
            if doubtful && graph.states[first].trapped {
                let weight = frontier.weights.take(slots[0] as usize);
                frontier.weights.add(UNRESOLVED, &weight, &one);
            } else {
                ends.push((first, slots[0] as usize));
            }
            continue;
        }
        states.iter().enumerate().for_each(|(place, state)| places[*state as usize] = place as u32);
        let moving = || {
            let states = states.iter().map(|state| *state as usize);
            states.filter_map(|state| Some((graph.moves(state)?, graph.targets(state))))
        };
        cycle.clear();
        moving().for_each(|(moves, targets)| cycle.add_state(moves, targets, &places));
        let arriving = &mut frontier.weights;
        let visits = Visits { arriving, states: &slots, shares: &mut shares, rounding, negligible };
        circulation.circulate(&cycle, visits, meter)?;
        // What this sends back into the component is already counted, and is dropped below.
        for (place, (moves, targets)) in moving().enumerate() {
            let share = shares.sum(place);
            let words = size_of_val(share) / size_of::<u64>();
            meter.spend(50 + moves.work(words))?;
            if frontier.free.len() < targets.len() {
                meter.expect(0.0, ((frontier.used + targets.len()) * row_bytes(0, words)) as f64)?;
            }
            frontier.find(targets, &mut slots);
            moves.along(&slots).for_each(|(weight, slots)| frontier.weights.spread(share, weight, slots));
            // For integers, what is unresolved is whatever the ends lack.
            if !W::EXACT {
                frontier.weights.spread(share, &moves.unresolved, &[UNRESOLVED as u32]);
            }
        }
        for (place, state) in states.iter().enumerate() {
            places[*state as usize] = OUTSIDE;
            frontier.remove(*state);
            shares.clear(place);
        }
    }
    let weights = frontier.weights;
    let ends = ends.into_iter().map(|(state, slot)| (state, 0, weights.get(slot))).collect();
    graph.outcomes(solver, ends, weights.get(UNRESOLVED), weights.get(TOTAL))
}

/// The weights of the states that have been reached and not yet left. These are few of all the states, so they
/// stay in the cache and are quick to scale.
struct Frontier<W: Weight> {
    weights: W::Ledger,
    /// Each state's place in those.
    slots: Vec<u32>,
    free: Vec<u32>,
    used: usize,
}

impl<W: Weight> Frontier<W> {
    /// All the weight starts on the first state.
    fn new(states: usize, total: &W) -> Self {
        let (mut weights, mut slots, first) = (W::Ledger::of(TOTAL + 2), vec![OUTSIDE; states], TOTAL + 1);
        [first, TOTAL].into_iter().for_each(|slot| weights.add(slot, total, &W::one()));
        slots[0] = first as u32;
        Self { weights, slots, free: Vec::new(), used: first + 1 }
    }

    /// Lists the slots of these states.
    #[inline]
    fn find(&mut self, states: &[u32], found: &mut Vec<u32>) {
        found.clear();
        found.extend(states.iter().map(|state| {
            if self.slots[*state as usize] == OUTSIDE {
                self.slots[*state as usize] = self.free.pop().unwrap_or_else(|| self.grow());
            }
            self.slots[*state as usize]
        }));
    }

    #[inline(never)]
    fn grow(&mut self) -> u32 {
        self.used += 1;
        self.weights.resize(self.used);
        self.used as u32 - 1
    }

    #[inline]
    fn remove(&mut self, state: u32) {
        let slot = self.slots[state as usize];
        self.weights.clear(slot as usize);
        self.free.push(slot);
    }
}

//! Follows a loop forward a round at a time, for when the number of rounds matters or the states have no end.

use super::FEW_ROUNDS;
use super::graph::Graph;
use crate::exact::solver::Solver;
use crate::exact::table::row_bytes;
use crate::exact::{Ledger, Table, Weight};
use crate::{Limits, Result};

/// Past these many words of weights, moving them misses the cache and takes twice as long.
const CACHED_WORDS: usize = 1 << 18;

/// The weight on each state, over a denominator that grows with every stage.
struct Flow<W: Weight> {
    weights: W::Ledger,
    /// The weights that are being moved along.
    shares: W::Ledger,
    listed: Vec<bool>,
    /// The states that have weight, by stage.
    lists: Vec<Vec<usize>>,
    unresolved: W,
    total: W,
    /// Whether the total stays as it is, and weights round down.
    fixed: bool,
}

/// Weight that stopped in one round, over the denominator of that time.
struct Stopped<W> {
    states: Vec<(usize, W)>,
    /// What that round multiplied the denominator by.
    scale: W,
}

/// `complete` says whether the graph has been fully explored.
pub fn outcomes<W: Weight>(
    graph: &mut Graph<W>,
    solver: &mut Solver<W>,
    limit: Option<i64>,
    complete: bool,
) -> Result<Table<W>> {
    let (one, ended, unbounded) = (W::one(), graph.ended(), !complete && limit.is_none());
    let fixed = graph.fixed_denominator(solver.spare);
    let mut flow = Flow {
        weights: W::Ledger::of(graph.states.len()),
        shares: W::Ledger::of(1),
        listed: vec![false; graph.states.len()],
        lists: vec![Vec::new(); ended + 1],
        unresolved: W::default(),
        fixed: fixed.is_some(),
        total: fixed.unwrap_or_else(W::one),
    };
    flow.list(graph, &[0]);
    flow.weights.add(0, &flow.total, &one);
    let (mut rounds, mut stopped): (Vec<Stopped<W>>, usize) = (Vec::new(), 0);
    for round in 1.. {
        if Some(round) == limit {
            rounds.push(Stopped { states: flow.take(0), scale: one.clone() });
            break;
        }
        let mut starts = flow.unlist(0);
        for state in starts.iter().filter(|state| !graph.states[**state].trapped) {
            flow.shares.spread(flow.weights.sum(*state), &one, &[0]);
        }
        let moving = flow.shares.take(0);
        let far = limit.is_none_or(|limit| limit - round > FEW_ROUNDS);
        let cut = far && (moving.ratio(&flow.total) < solver.spare || round > Limits::ROUNDS);
        // A counter reaches ever more states, most of them with next to no weight. These shares add up to under 1.
        let slight = solver.spare / (starts.len() as f64 * ((round + 1) as f64).powi(2));
        starts.retain(|state| {
            let slight = unbounded && flow.weights.get(*state).ratio(&flow.total) < slight;
            let trapped = graph.states[*state].trapped;
            let dropped = if trapped { limit.is_none() } else { cut || slight };
            if dropped {
                solver.never_ends |= trapped || round > Limits::ROUNDS;
                flow.unresolved.add(&flow.weights.take(*state));
            }
            !dropped
        });
        if starts.is_empty() {
            break;
        }
        let mut scale = flow.advance(graph, solver, starts)?;
        for stage in 1..ended {
            let states = flow.unlist(stage);
            scale = scale.times(&flow.advance(graph, solver, states)?);
        }
        let states = if graph.looped.counted { flow.take(ended) } else { Vec::new() };
        stopped += states.len() + 1;
        solver
            .meter
            .expect(0.0, (stopped + graph.states.len()) as f64 * row_bytes(3, flow.total.words()) as f64)?;
        rounds.push(Stopped { states, scale });
    }
    let mut ends: Vec<_> = flow.take(ended).into_iter().map(|(state, weight)| (state, 0, weight)).collect();
    let mut since = one;
    for (place, Stopped { states, scale }) in rounds.into_iter().enumerate().rev() {
        for (state, weight) in states {
            solver.meter.spend(50 + W::work(weight.words(), since.words()))?;
            ends.push((state, place as i64 + 1, weight.times(&since)));
        }
        since = since.times(&scale);
    }
    ends.reverse();
    graph.outcomes(solver, ends, flow.unresolved, flow.total)
}

impl<W: Weight> Flow<W> {
    #[inline]
    fn list(&mut self, graph: &Graph<W>, states: &[u32]) {
        let listed = &mut self.listed[..];
        for state in states.iter().map(|state| *state as usize) {
            if !listed[state] {
                listed[state] = true;
                self.lists[graph.stage(state)].push(state);
            }
        }
    }

    fn unlist(&mut self, stage: usize) -> Vec<usize> {
        self.lists[stage].drain(..).inspect(|state| self.listed[*state] = false).collect()
    }

    fn take(&mut self, stage: usize) -> Vec<(usize, W)> {
        self.unlist(stage).into_iter().map(|state| (state, self.weights.take(state))).collect()
    }

    /// Moves the weight on these states along, and returns what that multiplied the denominator by.
    fn advance(&mut self, graph: &mut Graph<W>, solver: &mut Solver<W>, states: Vec<usize>) -> Result<W> {
        let mut scale = W::one();
        for state in &states {
            graph.expand(solver, *state)?;
            if let Some(moves) = graph.moves(*state).filter(|moves| !self.fixed && moves.total != scale) {
                scale = scale.multiple(&moves.total);
            }
        }
        self.weights.resize(graph.states.len());
        self.listed.resize(graph.states.len(), false);
        let each = W::work(self.total.words(), scale.words());
        solver.meter.spend(100 + 3 * each)?;
        if scale != W::one() {
            for state in self.lists.iter().flatten() {
                solver.meter.spend(10 + each)?;
                self.weights.scale(*state, &scale);
            }
            (self.unresolved, self.total) = (self.unresolved.times(&scale), self.total.times(&scale));
        }
        let moving =
            || (0..).zip(&states).filter_map(|(place, state)| Some((place, *state, graph.moves(*state)?)));
        self.shares.resize(states.len().max(1));
        let slowing = if graph.states.len() * self.total.words() > CACHED_WORDS { 2 } else { 1 };
        for (place, state, moves) in moving() {
            let factor = if self.fixed || moves.total == scale { W::one() } else { scale.over(&moves.total) };
            self.shares.spread(self.weights.sum(state), &factor, &[place]);
            self.weights.clear(state);
            if self.fixed {
                self.shares.divide(place as usize, &moves.total);
            }
        }
        for (place, state, moves) in moving() {
            let share = self.shares.sum(place as usize);
            solver.meter.spend(20 + 3 * each + slowing * moves.work(self.total.words()))?;
            moves
                .along(graph.targets(state))
                .for_each(|(weight, targets)| self.weights.spread(share, weight, targets));
            // For integers, what is unresolved is whatever the ends lack.
            if !W::EXACT {
                self.unresolved.add(&self.shares.get(place as usize).times(&moves.unresolved));
            }
            self.shares.clear(place as usize);
            self.list(graph, graph.targets(state));
        }
        Ok(scale)
    }
}

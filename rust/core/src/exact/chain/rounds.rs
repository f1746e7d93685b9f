//! Follows a loop forward a round at a time, for when the number of rounds matters or the states have no end.

use super::FEW_ROUNDS;
use super::graph::Graph;
use crate::exact::solver::Solver;
use crate::exact::table::row_bytes;
use crate::exact::{Ledger, Table, Weight};
use crate::{Limits, Result};

/// The weight on each state, over a denominator that grows with every stage.
struct Flow<W: Weight> {
    weights: W::Ledger,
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
        listed: vec![false; graph.states.len()],
        lists: vec![Vec::new(); ended + 1],
        unresolved: W::default(),
        fixed: fixed.is_some(),
        total: fixed.unwrap_or_else(W::one),
    };
    flow.list(graph, 0);
    flow.weights.add(0, &flow.total, &one);
    let (mut rounds, mut stopped): (Vec<Stopped<W>>, usize) = (Vec::new(), 0);
    for round in 1.. {
        let mut starts = flow.take(0);
        if Some(round) == limit {
            rounds.push(Stopped { states: starts, scale: one.clone() });
            break;
        }
        let mut moving = W::default();
        starts
            .iter()
            .filter(|(state, _)| !graph.states[*state].trapped)
            .for_each(|(_, weight)| moving.add(weight));
        let far = limit.is_none_or(|limit| limit - round > FEW_ROUNDS);
        let cut = far && (moving.ratio(&flow.total) < solver.spare || round > Limits::ROUNDS);
        // A counter reaches ever more states, most of them with next to no weight. These shares add up to under 1.
        let slight = solver.spare / (starts.len() as f64 * ((round + 1) as f64).powi(2));
        let slight = |weight: &W| unbounded && weight.ratio(&flow.total) < slight;
        starts.retain(|(state, weight)| {
            let trapped = graph.states[*state].trapped;
            let dropped = if trapped { limit.is_none() } else { cut || slight(weight) };
            if dropped {
                solver.never_ends |= trapped || round > Limits::ROUNDS;
                flow.unresolved.add(weight);
            }
            !dropped
        });
        if starts.is_empty() {
            break;
        }
        let mut scale = flow.advance(graph, solver, starts)?;
        for stage in 1..ended {
            let states = flow.take(stage);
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
    fn list(&mut self, graph: &Graph<W>, state: usize) {
        if !self.listed[state] {
            self.listed[state] = true;
            self.lists[graph.states[state].stage].push(state);
        }
    }

    fn take(&mut self, stage: usize) -> Vec<(usize, W)> {
        let taken = self.lists[stage].drain(..).map(|state| {
            self.listed[state] = false;
            (state, self.weights.take(state))
        });
        taken.collect()
    }

    /// Moves the weight on these states along, and returns what that multiplied the denominator by.
    fn advance(
        &mut self,
        graph: &mut Graph<W>,
        solver: &mut Solver<W>,
        states: Vec<(usize, W)>,
    ) -> Result<W> {
        let mut scale = W::one();
        for (state, _) in &states {
            graph.expand(solver, *state)?;
            if let Some(moves) = graph.moves(*state).filter(|_| !self.fixed) {
                scale = scale.multiple(&moves.total);
            }
        }
        self.weights.resize(graph.states.len());
        self.listed.resize(graph.states.len(), false);
        let each = W::work(self.total.words(), scale.words());
        solver.meter.spend(100 + 3 * each)?;
        if scale != W::one() {
            for state in self.lists.iter().flatten() {
                solver.meter.spend(60 + 2 * each)?;
                self.weights.scale(*state, &scale);
            }
            (self.unresolved, self.total) = (self.unresolved.times(&scale), self.total.times(&scale));
        }
        for (state, weight) in states {
            let Some(moves) = graph.moves(state) else { continue };
            let share = match &moves.total {
                total if *total == scale => weight,
                total if self.fixed => weight.over(total),
                total => weight.times(&scale.over(total)),
            };
            let each = 1 + W::work(share.words(), moves.total.words());
            solver.meter.spend(if W::EXACT { 150 } else { 20 } + (moves.len() + 2) * each)?;
            let targets = graph.targets(state).iter().map(|target| *target as usize);
            targets.clone().for_each(|target| self.list(graph, target));
            self.weights.add_all(&share, targets.zip(&moves.weights));
            self.unresolved.add(&share.times(&moves.unresolved));
        }
        Ok(scale)
    }
}

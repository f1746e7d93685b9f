//! The states of a loop and the moves between them, found only as they are reached.

use super::stage::{BLOCK, Moves, Numbering, Stage, UNKNOWN, USUAL_ROWS};
use crate::Result;
use crate::exact::plan::Loop;
use crate::exact::solver::{INSTRUCTION_WORK, Solver};
use crate::exact::table::Tally;
use crate::exact::{Table, Weight};

/// A variable with a wider range than this may be a counter that grows for ever.
const WIDEST_BOUNDED: u64 = 10_000;
/// With such a variable, the search for every state gives up after this many states or moves.
const MOST_DOUBTFUL_STATES: usize = 30_000;
const MOST_DOUBTFUL_MOVES: usize = 1_000_000;

/// More roundings than any budget allows.
const ROUNDINGS: f64 = 1e12;
/// How many states a loop is taken to have, before any is known.
const USUAL_STATES: usize = 500;

pub struct State {
    /// The stage that comes next: 0 at the start of a round, and one past the last once the loop has ended.
    stage: u32,
    /// Its number among the starts or the ends, or else among the stage's contexts.
    row: u32,
    /// The place of its moves.
    moves: u32,
    /// Once it has been expanded, where its targets begin and end.
    targets: Option<(u32, u32)>,
    /// Whether no way is known for the loop to end from here.
    pub trapped: bool,
}

/// The states in which rounds start, or those in which the loop ends.
struct Boundary {
    values: Numbering,
    states: Vec<u32>,
}

pub struct Graph<'a, W> {
    pub looped: &'a Loop,
    /// The loop begins in the first.
    pub states: Vec<State>,
    targets: Vec<u32>,
    moves: Vec<Moves<W>>,
    stages: Vec<Stage>,
    starts: Boundary,
    ends: Boundary,
    pub bytes: usize,
}

impl<'a, W: Weight> Graph<'a, W> {
    pub fn new(solver: &mut Solver<W>, looped: &'a Loop) -> Self {
        let plan = solver.plan;
        let boundary = |registers: &[_], expected| Boundary {
            values: Numbering::new(plan, registers.to_vec(), expected),
            states: Vec::with_capacity(expected),
        };
        let stages = looped.stages.iter().zip(looped.live.windows(2));
        let mut graph = Self {
            looped,
            states: Vec::with_capacity(4 * USUAL_STATES),
            targets: Vec::with_capacity(32 * USUAL_STATES),
            moves: Vec::with_capacity(2 * USUAL_ROWS),
            stages: stages.map(|(kernel, live)| Stage::new(plan, *kernel, &live[0], &live[1])).collect(),
            starts: boundary(&looped.variables, USUAL_STATES),
            ends: boundary(&looped.lasts, USUAL_ROWS),
            bytes: 0,
        };
        graph.starts.values.rows.push(solver.registers.cells(&looped.initial));
        graph.starts.states.push(0);
        graph.add_state(0, 0, UNKNOWN);
        graph
    }

    pub fn ended(&self) -> usize {
        self.stages.len()
    }

    #[inline]
    pub fn stage(&self, state: usize) -> usize {
        self.states[state].stage as usize
    }

    /// The values of a start or an end.
    fn row(&self, state: usize) -> &[i64] {
        let boundary = if self.stage(state) == 0 { &self.starts } else { &self.ends };
        boundary.values.rows.row(self.states[state].row as usize)
    }

    /// The outcomes of the state's next stage, once it has been expanded.
    #[inline]
    pub fn moves(&self, state: usize) -> Option<&Moves<W>> {
        let State { moves, targets, .. } = self.states[state];
        targets.map(|_| &self.moves[moves as usize])
    }

    /// Where each of those moves leads.
    #[inline]
    pub fn targets(&self, state: usize) -> &[u32] {
        self.states[state].targets.map_or(&[], |(first, end)| &self.targets[first as usize..end as usize])
    }

    /// Once explosions have been cut off, every weight is only a lower bound, and ever longer integers would buy
    /// nothing. This gives a fixed denominator, so fine that rounding down to it adds little to what is unresolved.
    pub fn fixed_denominator(&self, spare: f64) -> Option<W> {
        let all = || self.moves.iter();
        let cut = W::EXACT && all().any(|moves| !moves.unresolved.is_zero());
        let words = all().map(|moves| moves.total.words()).max().filter(|_| cut)?;
        Some(W::whole(2).raised(words * 64 + (ROUNDINGS / spare).log2() as usize))
    }

    /// Takes the moves from each trapped state that starts a round.
    pub fn stop_at_traps(&mut self) {
        for state in self.states.iter_mut().filter(|state| state.trapped && state.stage == 0) {
            state.targets = None;
        }
    }

    /// Expands every state, unless there may be no end to them or the limit comes first.
    pub fn explore(&mut self, solver: &mut Solver<W>, limit: Option<i64>) -> Result<bool> {
        let mut ranges = self.looped.variables.iter().map(|variable| solver.plan.ranges[*variable]);
        let doubtful = limit.is_some() || ranges.any(|range| range.high.abs_diff(range.low) > WIDEST_BOUNDED);
        let (mut starts, mut pending) = (vec![0], Vec::new());
        for _ in 1..limit.unwrap_or(i64::MAX) {
            std::mem::swap(&mut starts, &mut pending);
            while let Some(state) = pending.pop() {
                let known = self.states.len();
                if doubtful && (known > MOST_DOUBTFUL_STATES || self.targets.len() > MOST_DOUBTFUL_MOVES) {
                    return Ok(false);
                }
                self.expand(solver, state)?;
                for fresh in known..self.states.len() {
                    match self.stage(fresh) {
                        0 => starts.push(fresh),
                        stage if stage < self.ended() => pending.push(fresh),
                        _ => {}
                    }
                }
            }
            if starts.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn expand(&mut self, solver: &mut Solver<W>, state: usize) -> Result<()> {
        let State { stage, row, mut moves, targets: None, .. } = self.states[state] else { return Ok(()) };
        let (stage, mut context) = (stage as usize, row);
        if stage == 0 {
            self.starts.values.load(row, &mut solver.registers);
            solver.meter.spend(self.looped.opening.len() * INSTRUCTION_WORK)?;
            solver.registers.run(&self.looped.opening)?;
            moves = self.find_moves(solver, 0)?;
            context = self.stages[0].contexts.number(&solver.registers) as u32;
        } else {
            self.stages[stage].contexts.load(context, &mut solver.registers);
        }
        let (first, slots) = (self.targets.len(), self.stages[stage].targets.len());
        self.stages[stage].follow(context, &self.moves[moves as usize].outcomes, &mut self.targets);
        let (end, mut arrivals) = (self.targets.len(), 0);
        for place in first..end {
            if self.targets[place] == UNKNOWN {
                let outcome = self.moves[moves as usize].outcomes[place - first];
                let target = self.arrive(solver, stage, outcome)?;
                let slot = self.stages[stage].slot(context, outcome);
                (self.stages[stage].targets[slot], self.targets[place]) = (target, target);
                arrivals += 1;
            }
        }
        self.states[state].moves = moves;
        self.states[state].targets = Some((first as u32, end as u32));
        let lookup = if self.states.len() > MOST_DOUBTFUL_STATES { 20 } else { 5 };
        let (width, slots) = (self.looped.live[stage + 1].len(), self.stages[stage].targets.len() - slots);
        solver.meter.spend((10 + end - first) * lookup + arrivals * (60 + 8 * width))?;
        self.hold(solver, 6 * (end - first + slots) + arrivals * (100 + 16 * width))
    }

    /// The place of a stage's moves, for the values in the registers.
    #[inline]
    fn find_moves(&mut self, solver: &mut Solver<W>, stage: usize) -> Result<u32> {
        let place = self.stages[stage].inputs.number(&solver.registers);
        if place == self.stages[stage].moves.len() {
            self.solve_moves(solver, stage)?;
        }
        Ok(self.stages[stage].moves[place])
    }

    #[inline(never)]
    fn solve_moves(&mut self, solver: &mut Solver<W>, stage: usize) -> Result<()> {
        let table = solver.solve(self.looped.stages[stage])?;
        solver.meter.spend(200 + table.len() * (40 + 2 * table.width))?;
        self.stages[stage].moves.push(self.moves.len() as u32);
        self.moves.push(self.stages[stage].moves_of(&table));
        self.hold(solver, 100 + table.bytes() / 2)
    }

    /// The state after an outcome that is new in the registers' context.
    /// Stages that leave nothing to chance are passed straight through.
    #[inline]
    fn arrive(&mut self, solver: &mut Solver<W>, first: usize, mut outcome: u32) -> Result<u32> {
        for stage in first + 1..self.ended() {
            solver.meter.spend(40)?;
            self.stages[stage - 1].outcomes.load(outcome, &mut solver.registers);
            let place = self.find_moves(solver, stage)?;
            let moves = &self.moves[place as usize];
            if moves.outcomes.len() == 1 && moves.unresolved.is_zero() {
                outcome = moves.outcomes[0];
                continue;
            }
            if stage > first + 1 {
                let (fresh, before) = (self.states.len() as u32, &mut self.stages[stage - 1]);
                let context = before.contexts.number(&solver.registers) as u32;
                let slot = before.slot(context, outcome);
                if before.targets[slot] != UNKNOWN {
                    return Ok(before.targets[slot]);
                }
                before.targets[slot] = fresh;
                self.hold(solver, 6 * BLOCK)?;
            }
            let context = self.stages[stage].contexts.number(&solver.registers);
            return Ok(self.add_state(stage, context, place));
        }
        self.stages[self.ended() - 1].outcomes.load(outcome, &mut solver.registers);
        Ok(self.end_round(solver))
    }

    /// The state that follows a round, for the values in the registers.
    fn end_round(&mut self, solver: &Solver<W>) -> u32 {
        let (stage, boundary, values) = match solver.registers.values[self.looped.again] {
            0 => (self.ended(), &mut self.ends, &self.looped.lasts),
            _ => (0, &mut self.starts, &self.looped.next),
        };
        let row = boundary.values.rows.place(solver.registers.cells(values));
        if let Some(known) = boundary.states.get(row) {
            return *known;
        }
        boundary.states.push(self.states.len() as u32);
        self.add_state(stage, row, UNKNOWN)
    }

    fn add_state(&mut self, stage: usize, row: usize, moves: u32) -> u32 {
        self.states.push(State {
            stage: stage as u32,
            row: row as u32,
            moves,
            targets: None,
            trapped: false,
        });
        self.states.len() as u32 - 1
    }

    #[inline]
    fn hold(&mut self, solver: &mut Solver<W>, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        solver.meter.hold(bytes)
    }

    /// The loop's outputs, from the weights of its ends. Those at the start of a round have one round to go.
    /// Each comes with the number of its final round. For integers, all else is unresolved.
    pub fn outcomes(
        &self,
        solver: &mut Solver<W>,
        ends: Vec<(usize, i64, W)>,
        mut unresolved: W,
        total: W,
    ) -> Result<Table<W>> {
        let (looped, one) = (self.looped, W::one());
        if W::EXACT {
            unresolved = ends.iter().fold(total.clone(), |rest, (.., weight)| rest.minus(weight));
        }
        let (width, mut final_round) = (looped.lasts.len() + usize::from(looped.counted), 0);
        let (mut ended, mut unfinished) = (Tally::new(width), Tally::new(looped.variables.len()));
        for (state, round, weight) in &ends {
            if self.stage(*state) == 0 {
                unfinished.add(self.row(*state), weight, &one, &mut solver.meter)?;
                final_round = *round;
            }
        }
        let mut last = unfinished.finish(W::default(), one.clone());
        if last.len() > 0 {
            last = solver.compute(&last, &looped.variables, &looped.opening, &looped.live[0])?;
            for (place, stage) in looped.stages.iter().enumerate() {
                last = solver.draw(&last, &looped.live[place], *stage, &[], &looped.live[place + 1])?;
            }
            last = solver.compute(&last, &looped.live[looped.stages.len()], &[], &looped.lasts)?;
        }
        let mut add = |row: &[i64], round: i64, weight: &W, scale: &W| {
            ended.add(row.iter().chain(looped.counted.then_some(&round)), weight, scale, &mut solver.meter)
        };
        for (state, round, weight) in ends.iter().filter(|(state, ..)| self.stage(*state) != 0) {
            add(self.row(*state), *round, weight, &last.total)?;
        }
        last.rows().try_for_each(|(row, weight)| add(row, final_round, weight, &one))?;
        unresolved = unresolved.times(&last.total);
        unresolved.add(&last.unresolved);
        Ok(ended.finish(unresolved, total.times(&last.total)))
    }
}

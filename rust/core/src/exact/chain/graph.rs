//! The states of a loop and the moves between them, found only as they are reached.

use std::rc::Rc;

use crate::Result;
use crate::exact::plan::{Loop, Register, Row};
use crate::exact::rows::Rows;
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
    pub stage: usize,
    /// Its place among that stage's rows.
    row: u32,
    /// The place of that stage's table, once the state has been expanded.
    table: Option<u32>,
    targets: std::ops::Range<usize>,
    /// Whether no way is known for the loop to end from here.
    pub trapped: bool,
}

/// Rows of values, and the place of what each leads to.
struct Lookup {
    rows: Rows,
    places: Vec<u32>,
}

struct Stage {
    /// The stage's inputs that change from state to state, and the table for each row of them.
    inputs: Vec<Register>,
    tables: Lookup,
    /// Where its outputs go in the row that follows it.
    columns: Vec<usize>,
}

pub struct Graph<'a, W> {
    pub looped: &'a Loop,
    /// The loop begins in the first.
    pub states: Vec<State>,
    targets: Vec<u32>,
    tables: Vec<Rc<Table<W>>>,
    /// The states, by stage: the variables, what is live after each stage, and the values that the loop ends with.
    arrivals: Vec<Lookup>,
    stages: Vec<Stage>,
    pub bytes: usize,
}

impl<'a, W: Weight> Graph<'a, W> {
    pub fn new(solver: &mut Solver<W>, looped: &'a Loop) -> Result<Self> {
        let plan = solver.plan;
        let lookup = |columns: &[Register], expected| Lookup {
            rows: plan.rows(columns, expected),
            places: Vec::with_capacity(expected),
        };
        let columns = [&looped.variables].into_iter().chain(&looped.live[1..]).chain([&looped.lasts]);
        let stages = looped.stages.iter().zip(looped.live.windows(2)).map(|(kernel, live)| {
            let kernel = &plan.kernels[*kernel];
            let inputs: Vec<Register> =
                kernel.inputs.iter().copied().filter(|input| live[0].contains(input)).collect();
            let columns =
                kernel.outputs.iter().filter_map(|output| live[1].iter().position(|each| each == output));
            Stage { tables: lookup(&inputs, USUAL_STATES / 8), inputs, columns: columns.collect() }
        });
        let mut graph = Self {
            looped,
            states: Vec::with_capacity(USUAL_STATES),
            targets: Vec::with_capacity(8 * USUAL_STATES),
            tables: Vec::new(),
            arrivals: columns.map(|columns| lookup(columns, USUAL_STATES)).collect(),
            stages: stages.collect(),
            bytes: 0,
        };
        let initial = solver.registers.row(&looped.initial);
        graph.arrive(solver, 0, &initial)?;
        Ok(graph)
    }

    pub fn ended(&self) -> usize {
        self.looped.stages.len() + 1
    }

    pub fn row(&self, state: usize) -> &[i64] {
        self.arrivals[self.states[state].stage].rows.row(self.states[state].row as usize)
    }

    /// The outcomes of the state's next stage, once it has been expanded.
    #[inline]
    pub fn moves(&self, state: usize) -> Option<&Table<W>> {
        self.states[state].table.map(|table| &*self.tables[table as usize])
    }

    /// Where each of those moves leads.
    #[inline]
    pub fn targets(&self, state: usize) -> &[u32] {
        &self.targets[self.states[state].targets.clone()]
    }

    /// Once explosions have been cut off, every weight is only a lower bound, and ever longer integers would buy
    /// nothing. This gives a fixed denominator, so fine that rounding down to it adds little to what is unresolved.
    pub fn fixed_denominator(&self, spare: f64) -> Option<W> {
        let cut = W::EXACT && self.tables.iter().any(|table| !table.unresolved.is_zero());
        let bits = |table: &Rc<Table<W>>| table.total.words() * 64;
        let bits = self.tables.iter().map(bits).max().filter(|_| cut)? + (ROUNDINGS / spare).log2() as usize;
        Some(W::whole(2).raised(bits))
    }

    /// Takes the moves from each trapped state that starts a round.
    pub fn stop_at_traps(&mut self) {
        for state in self.states.iter_mut().filter(|state| state.trapped && state.stage == 0) {
            (state.table, state.targets) = (None, 0..0);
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
                    match self.states[fresh].stage {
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
        let (looped, stage) = (self.looped, self.states[state].stage);
        if self.states[state].table.is_some() {
            return Ok(());
        }
        if stage == 0 {
            solver.registers.load(&looped.variables, self.row(state));
            solver.registers.run(&looped.opening)?;
        } else {
            solver.registers.load(&looped.live[stage], self.row(state));
        }
        let table = self.table(solver, stage)?;
        let (moves, first_target) = (self.tables[table as usize].clone(), self.targets.len());
        let row = &mut solver.registers.row(&looped.live[stage + 1])[..];
        let lookup = if self.states.len() > MOST_DOUBTFUL_STATES { 40 } else { 15 };
        solver
            .meter
            .spend(100 + looped.opening.len() * INSTRUCTION_WORK + moves.len() * (lookup + 2 * row.len()))?;
        self.hold(solver, 8 * moves.len())?;
        for (outcome, _) in moves.rows() {
            self.stages[stage].columns.iter().zip(outcome).for_each(|(column, value)| row[*column] = *value);
            let Lookup { rows, places } = &self.arrivals[stage + 1];
            let target = match rows.find(row) {
                Some(known) => places[known],
                None => self.arrive(solver, stage + 1, row)?,
            };
            self.targets.push(target);
        }
        (self.states[state].table, self.states[state].targets) =
            (Some(table), first_target..self.targets.len());
        Ok(())
    }

    /// The place of a stage's table, for the values in the registers.
    #[inline]
    fn table(&mut self, solver: &mut Solver<W>, stage: usize) -> Result<u32> {
        let Stage { inputs, tables: Lookup { rows, places }, .. } = &mut self.stages[stage];
        let place = rows.place(&solver.registers.row(inputs));
        if place == places.len() {
            places.push(self.tables.len() as u32);
            self.tables.push(solver.solve(self.looped.stages[stage])?);
        }
        Ok(places[place])
    }

    /// The state for a row not seen before. Stages that leave nothing to chance are passed straight through.
    #[inline(never)]
    fn arrive(&mut self, solver: &mut Solver<W>, first: usize, row: &[i64]) -> Result<u32> {
        let (looped, mut stage, mut columns) = (self.looped, first, &[][..]);
        let mut place = self.arrivals[first].rows.push(row);
        if stage != 0 {
            solver.registers.load(&looped.live[stage], row);
        }
        while stage != 0 && stage != self.ended() {
            solver.meter.spend(60 + 8 * row.len())?;
            (stage, columns) = if let Some(kernel) = looped.stages.get(stage) {
                let table = self.table(solver, stage)?;
                let moves = &self.tables[table as usize];
                if !moves.is_certain() {
                    break;
                }
                solver.registers.load(&solver.plan.kernels[*kernel].outputs, moves.row(0));
                (stage + 1, &looped.live[stage + 1][..])
            } else if solver.registers.values[looped.again] != 0 {
                (0, &looped.next[..])
            } else {
                (self.ended(), &looped.lasts[..])
            };
        }
        let Lookup { rows, places } = &mut self.arrivals[stage];
        if stage != first {
            place = rows.place(&solver.registers.row(columns));
        }
        if place == places.len() {
            places.push(self.states.len() as u32);
            self.states.push(State { stage, row: place as u32, table: None, targets: 0..0, trapped: false });
        }
        let state = places[place];
        if stage != first {
            self.arrivals[first].places.push(state);
        }
        solver.meter.spend(150)?;
        self.hold(solver, 150 + 24 * row.len())?;
        Ok(state)
    }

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
            if self.states[*state].stage == 0 {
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
            let row: Row = row.iter().copied().chain(looped.counted.then_some(round)).collect();
            ended.add(&row, weight, scale, &mut solver.meter)
        };
        for (state, round, weight) in ends.iter().filter(|(state, ..)| self.states[*state].stage != 0) {
            add(self.row(*state), *round, weight, &last.total)?;
        }
        last.rows().try_for_each(|(row, weight)| add(row, final_round, weight, &one))?;
        unresolved = unresolved.times(&last.total);
        unresolved.add(&last.unresolved);
        Ok(ended.finish(unresolved, total.times(&last.total)))
    }
}

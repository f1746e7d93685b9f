//! The states of a loop and the moves between them, found only as they are reached.

use std::rc::Rc;

use crate::Result;
use crate::exact::plan::{Loop, Row};
use crate::exact::rows::Rows;
use crate::exact::solver::{INSTRUCTION_WORK, Solver};
use crate::exact::table::Tally;
use crate::exact::{Table, Weight};

/// A variable with a wider range than this may be a counter that grows for ever.
const WIDEST_BOUNDED: u64 = 10_000;
/// With such a variable, the search for every state gives up after this many states or moves.
const MOST_DOUBTFUL_STATES: usize = 30_000;
const MOST_DOUBTFUL_MOVES: usize = 1_000_000;

pub struct State<W> {
    /// The stage that comes next: 0 at the start of a round, and one past the last once the loop has ended.
    pub stage: usize,
    /// Its place among that stage's rows.
    row: usize,
    /// The outcomes of that stage, once the state has been expanded.
    pub moves: Option<Rc<Table<W>>>,
    first_target: usize,
    /// Whether the loop is known never to end from here.
    pub trapped: bool,
}

/// Rows of values, and the state that each leads to.
struct Arrivals {
    rows: Rows,
    states: Vec<u32>,
}

pub struct Graph<'a, W> {
    pub looped: &'a Loop,
    /// The loop begins in the first.
    pub states: Vec<State<W>>,
    targets: Vec<u32>,
    /// By stage: the variables, then what is live after each stage, then the values that the loop ends with.
    arrivals: Vec<Arrivals>,
    /// For each stage, where its outputs go in the row that follows it.
    places: Vec<Vec<usize>>,
    pub bytes: usize,
}

impl<'a, W: Weight> Graph<'a, W> {
    pub fn new(solver: &mut Solver<W>, looped: &'a Loop) -> Result<Self> {
        let columns = [&looped.variables].into_iter().chain(&looped.live[1..]).chain([&looped.lasts]);
        let arrivals =
            columns.map(|columns| Arrivals { rows: Rows::new(columns.len()), states: Vec::new() }).collect();
        let places = looped.stages.iter().zip(&looped.live[1..]).map(|(stage, live)| {
            let outputs = solver.plan.kernels[*stage].outputs.iter();
            outputs.filter_map(|output| live.iter().position(|register| register == output)).collect()
        });
        let mut graph = Self {
            looped,
            states: Vec::new(),
            targets: Vec::new(),
            arrivals,
            places: places.collect(),
            bytes: 0,
        };
        graph.arrive(solver, 0, solver.registers.row(&looped.initial))?;
        Ok(graph)
    }

    pub fn ended(&self) -> usize {
        self.looped.stages.len() + 1
    }

    pub fn row(&self, state: usize) -> &[i64] {
        self.arrivals[self.states[state].stage].rows.row(self.states[state].row)
    }

    /// Where each of a state's moves leads.
    #[inline]
    pub fn targets(&self, state: usize) -> &[u32] {
        let state = &self.states[state];
        &self.targets[state.first_target..][..state.moves.as_ref().map_or(0, |moves| moves.len())]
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
        if self.states[state].moves.is_some() {
            return Ok(());
        }
        if stage == 0 {
            solver.registers.load(&looped.variables, self.row(state));
            solver.registers.run(&looped.opening)?;
        } else {
            solver.registers.load(&looped.live[stage], self.row(state));
        }
        let moves = solver.solve(looped.stages[stage])?;
        let (mut row, first_target) = (solver.registers.row(&looped.live[stage + 1]), self.targets.len());
        let lookup = if self.states.len() > MOST_DOUBTFUL_STATES { 40 } else { 15 };
        solver
            .meter
            .spend(100 + looped.opening.len() * INSTRUCTION_WORK + moves.len() * (lookup + 2 * row.len()))?;
        self.hold(solver, 8 * moves.len())?;
        for (outcome, _) in moves.rows() {
            self.places[stage].iter().zip(outcome).for_each(|(place, value)| row[*place] = *value);
            let Arrivals { rows, states } = &self.arrivals[stage + 1];
            let target = match rows.find(&row) {
                Some(known) => states[known],
                None => self.arrive(solver, stage + 1, row.clone())?,
            };
            self.targets.push(target);
        }
        (self.states[state].moves, self.states[state].first_target) = (Some(moves), first_target);
        Ok(())
    }

    /// The state for a row not seen before. Stages that leave nothing to chance are passed straight through.
    fn arrive(&mut self, solver: &mut Solver<W>, mut stage: usize, mut row: Row) -> Result<u32> {
        let (looped, first, mut unchanged) = (self.looped, stage, true);
        let first_row = self.arrivals[first].rows.push(&row);
        while stage != 0 && stage != self.ended() {
            solver.meter.spend(60 + 8 * row.len())?;
            solver.registers.load(&looped.live[stage], &row);
            let columns;
            (stage, columns) = if let Some(kernel) = looped.stages.get(stage) {
                let moves = solver.solve(*kernel)?;
                if !moves.is_certain() {
                    break;
                }
                solver.registers.load(&solver.plan.kernels[*kernel].outputs, moves.row(0));
                (stage + 1, &looped.live[stage + 1])
            } else if solver.registers.values[looped.again] != 0 {
                (0, &looped.next)
            } else {
                (self.ended(), &looped.lasts)
            };
            solver.registers.gather(columns, &mut row);
            unchanged = false;
        }
        let arrivals = &mut self.arrivals[stage];
        let place = if unchanged { first_row } else { arrivals.rows.place(&row) };
        if place == arrivals.states.len() {
            arrivals.states.push(self.states.len() as u32);
            self.states.push(State { stage, row: place, moves: None, first_target: 0, trapped: false });
        }
        let state = arrivals.states[place];
        if !unchanged {
            self.arrivals[first].states.push(state);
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
    /// Each comes with the number of its final round.
    pub fn outcomes(
        &self,
        solver: &mut Solver<W>,
        ends: Vec<(usize, i64, W)>,
        mut unresolved: W,
        total: W,
    ) -> Result<Table<W>> {
        let (looped, one) = (self.looped, W::one());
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

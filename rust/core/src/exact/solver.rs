//! Runs a [`Plan`], solving each kernel once for each set of its inputs.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::{Body, Instruction, Plan, Register, Registers, Row, Step};
use super::rows::Rows;
use super::table::Tally;
use super::{Meter, Table, Weight, chain, pool};
use crate::Result;
use crate::program::{Binary, End, Pool, Reading, too_many_dice};

/// The work of one instruction, and of making any table at all.
pub const INSTRUCTION_WORK: usize = 4;
const TABLE_WORK: usize = 400;
const MOST_ATTEMPTS: usize = 4;

type Throw = (Pool<i64>, Vec<Reading<i64>>);

pub struct Solver<'a, W> {
    pub plan: &'a Plan,
    pub registers: Registers<'a>,
    pub meter: Meter<'a>,
    /// The chance that any one cut may leave unresolved.
    pub spare: f64,
    /// Set once some chance is unresolved because a loop seems never to end, which no finer cut is likely to mend.
    pub never_ends: bool,
    tolerance: f64,
    solved: Vec<(Rows, Vec<Rc<Table<W>>>)>,
    throws: FxHashMap<Throw, Rc<Table<W>>>,
    /// The bytes in those two.
    pub remembered: usize,
}

impl<'a, W: Weight> Solver<'a, W> {
    pub fn new(plan: &'a Plan, tolerance: f64, meter: Meter<'a>) -> Self {
        let values = plan.ranges.iter().map(|range| range.low).collect();
        let mut solver = Self {
            plan,
            registers: Registers { values, ranges: &plan.ranges },
            meter,
            spare: 0.0,
            never_ends: false,
            tolerance,
            solved: Vec::new(),
            throws: FxHashMap::default(),
            remembered: 0,
        };
        solver.start_afresh();
        solver
    }

    pub fn start_afresh(&mut self) {
        self.spare = self.tolerance / (2.0 * self.plan.cuts.max(1.0));
        self.solved =
            self.plan.kernels.iter().map(|kernel| (Rows::new(kernel.inputs.len()), Vec::new())).collect();
        self.throws.clear();
        self.meter.release(std::mem::take(&mut self.remembered));
    }

    /// Solves the whole plan. How often a cut is passed is known only afterwards, so it may take a finer one.
    pub fn within_tolerance(&mut self, inputs: &[i64]) -> Result<Rc<Table<W>>> {
        self.registers.values[self.plan.first_input..][..inputs.len()].copy_from_slice(inputs);
        self.never_ends = false;
        let mut table = self.solve(self.plan.root)?;
        for _ in 1..MOST_ATTEMPTS {
            let unresolved = table.unresolved.ratio(&table.total);
            if unresolved < self.tolerance || self.never_ends {
                break;
            }
            let finer = (self.spare * self.tolerance / unresolved / 8.0).max(f64::MIN_POSITIVE);
            self.start_afresh();
            self.spare = finer;
            table = self.solve(self.plan.root)?;
        }
        Ok(table)
    }

    /// A kernel's distribution, for its inputs as they stand in the registers.
    pub fn solve(&mut self, place: usize) -> Result<Rc<Table<W>>> {
        let kernel = &self.plan.kernels[place];
        let (known, tables) = &self.solved[place];
        if let Some(found) = known.find(self.registers.cells(&kernel.inputs)) {
            return Ok(tables[found].clone());
        }
        self.meter.spend(TABLE_WORK)?;
        let table = match &kernel.body {
            _ if kernel.guard.is_some_and(|guard| self.registers.values[guard] == 0) => {
                let idle: Row = kernel.outputs.iter().map(|output| self.plan.ranges[*output].low).collect();
                Rc::new(Table::certain(&idle))
            }
            Body::Throw { pool, readings, given } => {
                let table = self.throw(pool, readings, given)?;
                // Ranges take the limit on dice for granted, so only explosions that pass it can leave them.
                let mut outputs = kernel.outputs.iter().enumerate();
                if table.len() > 0
                    && !outputs.all(|(column, output)| table.range(column).within(self.plan.ranges[*output]))
                {
                    return Err(too_many_dice(self.plan.limits));
                }
                table
            }
            Body::Place(place, before) => {
                let before = before.map(|before| before.map(|register| self.registers.values[register]));
                Rc::new(place.read(before, &mut self.meter)?)
            }
            Body::Group { ranked, members } => {
                let dice = members.iter().map(|member| self.solve(*member)).collect::<Result<Vec<_>>>()?;
                let [from, to] = [ranked.from, ranked.to].map(|end| self.registers.values[end]);
                Rc::new(pool::ranked(&dice, from, to, &mut self.meter)?)
            }
            Body::Block { opening, steps } => self.block(opening, steps, &kernel.outputs)?,
            Body::Loop(looped) => Rc::new(chain::solve(self, looped)?),
        };
        let bytes = if Rc::strong_count(&table) == 1 { table.bytes() } else { 0 };
        self.remember(50 + 8 * kernel.inputs.len() + bytes)?;
        let (known, tables) = &mut self.solved[place];
        known.push(self.registers.cells(&kernel.inputs));
        tables.push(table.clone());
        Ok(table)
    }

    fn remember(&mut self, bytes: usize) -> Result<()> {
        self.remembered += bytes;
        self.meter.hold(bytes)
    }

    fn throw(
        &mut self,
        pool: &Pool<Register>,
        readings: &[Reading<Register>],
        given: &[Register],
    ) -> Result<Rc<Table<W>>> {
        let number = |register: Register| self.registers.values[register];
        let throw: Throw = (pool.map(number), readings.iter().map(|reading| reading.map(number)).collect());
        throw.0.check(self.plan.limits)?;
        if given.is_empty() {
            return self.read(throw);
        }
        let known: Row = self.registers.cells(given).copied().collect();
        let before = self.read((throw.0.clone(), throw.1[..known.len()].to_vec()))?;
        let table = self.read(throw)?.given(&known, &before);
        self.meter.spend(TABLE_WORK + 2 * table.bytes())?;
        Ok(Rc::new(table))
    }

    fn read(&mut self, throw: Throw) -> Result<Rc<Table<W>>> {
        if let Some(known) = self.throws.get(&throw) {
            return Ok(known.clone());
        }
        let table = Rc::new(if throw.1.is_empty() {
            Table::certain(&[])
        } else {
            pool::read(&throw.0, &throw.1, self.spare, &mut self.meter)?.sorted()
        });
        self.remember(table.bytes())?;
        self.throws.insert(throw, table.clone());
        Ok(table)
    }

    fn block(
        &mut self,
        opening: &[Instruction],
        steps: &[Step],
        outputs: &[Register],
    ) -> Result<Rc<Table<W>>> {
        self.registers.run(opening)?;
        let Some((first, rest)) = steps.split_first() else {
            let row: Row = self.registers.cells(outputs).copied().collect();
            return Ok(Rc::new(Table::certain(&row)));
        };
        let mut table = self.solve(first.kernel)?;
        let drawn = &self.plan.kernels[first.kernel].outputs;
        if !first.instructions.is_empty() || *drawn != first.kept {
            table = Rc::new(self.compute(&table, drawn, &first.instructions, &first.kept)?);
        }
        let mut columns = &first.kept;
        let plan = self.plan;
        for run in rest.chunk_by(|a, b| plan.just_adds(a) && plan.just_adds(b)) {
            let step = &run[run.len() - 1];
            table = Rc::new(match step.only {
                Some(_) if plan.just_adds(step) => self.add_up(&table, run)?,
                Some(op) => self.combine(&table, columns, op, step)?,
                None => self.draw(&table, columns, step.kernel, &step.instructions, &step.kept)?,
            });
            columns = &step.kept;
        }
        Ok(table)
    }

    /// Adds on what each step draws. Like throws are added all at once, as a power.
    fn add_up(&mut self, table: &Table<W>, steps: &[Step]) -> Result<Table<W>> {
        let mut terms: Vec<(Rc<Table<W>>, usize)> = Vec::new();
        for step in steps {
            let drawn = self.solve(step.kernel)?;
            self.meter.spend(terms.len())?;
            match terms.iter_mut().find(|(term, _)| Rc::ptr_eq(term, &drawn)) {
                Some((_, count)) => *count += 1,
                None => terms.push((drawn, 1)),
            }
        }
        let mut sum = Cow::Borrowed(table);
        for (term, count) in terms {
            sum = Cow::Owned(sum.plus(&term.repeated(count, self.spare, &mut self.meter)?, &mut self.meter)?);
        }
        Ok(sum.into_owned())
    }

    /// Runs instructions on each row of a table.
    pub fn compute(
        &mut self,
        table: &Table<W>,
        columns: &[Register],
        instructions: &[Instruction],
        kept: &[Register],
    ) -> Result<Table<W>> {
        let mut tally = Tally::of(self.plan.rows(kept, table.len()));
        let one = W::one();
        for (row, weight) in table.rows() {
            self.meter.spend(instructions.len() * INSTRUCTION_WORK)?;
            self.registers.load(columns, row);
            self.registers.run(instructions)?;
            tally.add(self.registers.cells(kept), weight, &one, &mut self.meter)?;
        }
        Ok(tally.finish(table.unresolved.clone(), table.total.clone()))
    }

    /// Puts the result of `op` in place of the value held, and what leaves that unchanged in place of the value drawn.
    fn combine(
        &mut self,
        table: &Table<W>,
        columns: &[Register],
        op: Binary,
        step: &Step,
    ) -> Result<Table<W>> {
        let mut drawn = self.solve(step.kernel)?;
        if op == Binary::Sub {
            let drawn = Rc::make_mut(&mut drawn);
            drawn.cells = drawn.cells.iter().rev().map(|value| -value).collect();
            drawn.weights.reverse();
        }
        let (combined, neutral) = match op {
            Binary::Min => (table.extreme(&drawn, End::Lowest, &mut self.meter)?, i64::MAX),
            Binary::Max => (table.extreme(&drawn, End::Highest, &mut self.meter)?, i64::MIN),
            _ => (table.plus(&drawn, &mut self.meter)?, 0),
        };
        self.registers.load(&self.plan.kernels[step.kernel].outputs, &[neutral]);
        self.compute(&combined, columns, &step.instructions, &step.kept)
    }

    /// Draws from a kernel for each row of a table, then runs instructions on each pair.
    pub fn draw(
        &mut self,
        table: &Table<W>,
        columns: &[Register],
        kernel: usize,
        instructions: &[Instruction],
        kept: &[Register],
    ) -> Result<Table<W>> {
        let independent = !self.plan.kernels[kernel].inputs.iter().any(|input| columns.contains(input));
        let mut parts = SmallVec::<[_; 1]>::new();
        for (row, _) in table.rows().take(if independent { 1 } else { usize::MAX }) {
            self.registers.load(columns, row);
            parts.push(self.solve(kernel)?);
        }
        let pairs = parts.iter().cycle().take(table.len()).map(|part| part.len()).sum();
        let each = instructions.len() * INSTRUCTION_WORK;
        self.meter.expect(pairs as f64 * (each + 15) as f64, 0.0)?;
        self.meter.spend(40 * table.len())?;
        let shares = table.shares(&parts, &mut self.meter)?;
        let mut tally = Tally::of(self.plan.rows(kept, pairs));
        let drawn = &self.plan.kernels[kernel].outputs;
        for (place, (part, share)) in parts.iter().cycle().zip(&shares.each).enumerate() {
            self.meter.spend(part.len() * each)?;
            self.registers.load(columns, table.row(place));
            for (row, weight) in part.rows() {
                self.registers.load(drawn, row);
                self.registers.run(instructions)?;
                tally.add(self.registers.cells(kept), share, weight, &mut self.meter)?;
            }
        }
        Ok(tally.finish(shares.unresolved, shares.total))
    }
}

//! Runs compiled steps on one tile of lanes at a time.

mod banks;
mod call;
mod draws;
mod generator;
mod kernels;
mod link;
mod registers;
mod repeat;
mod scalar;

use rand::Rng;

use super::code::{Access, Action, Step, Ticks};
use super::vector::{self, Lane, STRIDE, by_width};
use super::{Column, Plan};
use crate::Error;
use generator::Generator;
use link::Instruction;
pub use link::Linked;
pub use registers::View;
use registers::{Output, Registers};

/// About a millisecond.
const TICKS_BETWEEN_LOOKS: Ticks = 100_000_000;

/// Few steps take longer than this for a lane, and those that do keep their own count.
const STEP_TICKS: Ticks = 100;

pub type Outcome = Result<(), Failure>;

pub struct Failure {
    pub error: Error,
    pub lane: Option<usize>,
}

impl Failure {
    fn at(lane: usize, error: Error) -> Self {
        Self { error, lane: Some(lane) }
    }

    /// The same failure, as seen from outside a loop whose lanes may have moved.
    fn moved(self, origins: &[u16]) -> Self {
        Self {
            lane: self.lane.map(|lane| origins.get(lane).map_or(lane, |origin| usize::from(*origin))),
            ..self
        }
    }
}

/// Asks now and then whether to give up, however slow one tile is.
pub struct Watch<'a> {
    spent: Ticks,
    should_stop: &'a mut dyn FnMut() -> bool,
}

impl Watch<'_> {
    fn spend(&mut self, ticks: Ticks) -> Outcome {
        self.spent = self.spent.saturating_add(ticks);
        if self.spent >= TICKS_BETWEEN_LOOKS {
            self.spent = 0;
            if (self.should_stop)() {
                return Err(Failure { error: Error::interrupted(), lane: None });
            }
        }
        Ok(())
    }
}

pub struct Machine<'a> {
    plan: &'a Plan,
    columns: &'a [Column<'a>],
    /// The trials that each row serves.
    repeats: u64,
    instructions: &'a [Instruction<'a>],
    registers: Registers<'a>,
    banks: Vec<banks::Memory>,
    generator: Generator,
    watch: Watch<'a>,
    first_trial: u64,
    round: i64,
    /// Scratch space for lists of lanes.
    found: Vec<u16>,
    /// And for the places of a bank's cells.
    cells: Vec<u32>,
}

impl<'a> Machine<'a> {
    pub fn new(
        plan: &'a Plan,
        linked: &'a Linked,
        columns: &'a [Column<'a>],
        repeats: u64,
        memory: &'a mut Vec<u64>,
        lanes: usize,
        should_stop: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        Self {
            plan,
            columns,
            repeats,
            instructions: &linked.instructions,
            registers: Registers::new(memory, &plan.widths, &linked.constants, lanes),
            banks: plan.banks.iter().map(|bank| banks::Memory::new(*bank, lanes)).collect(),
            generator: Generator::unseeded(),
            watch: Watch { spent: 0, should_stop },
            first_trial: 0,
            round: 0,
            found: Vec::new(),
            cells: Vec::new(),
        }
    }

    pub fn begin_block(&mut self, seed: u64, block: u64) {
        self.generator = Generator::new(seed, block);
    }

    /// Runs the block's next trials, and shows the registers afterwards.
    pub fn tile(&mut self, first_trial: u64, lanes: usize) -> Result<View<'_>, Failure> {
        self.first_trial = first_trial;
        self.run(self.instructions, lanes)?;
        // Collecting the results takes time too, most of all in a sparse tally.
        self.watch.spend(self.plan.ticks.saturating_add(1000).saturating_mul(lanes as Ticks))?;
        Ok(self.registers.view(lanes))
    }

    fn run(&mut self, instructions: &[Instruction], lanes: usize) -> Outcome {
        let strides = lanes.div_ceil(STRIDE);
        for instruction in instructions {
            match instruction {
                Instruction::Call(call) => (call.kernel)(call, &mut self.registers, strides),
                Instruction::Step(step) => self.step(step, lanes)?,
                Instruction::Loop(linked) => self.repeat(linked, lanes)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn step(&mut self, step: &Step, lanes: usize) -> Outcome {
        let operands = step.operands.as_slice();
        self.watch.spend(STEP_TICKS * lanes as Ticks)?;
        let view = self.registers.view(lanes);
        match &step.action {
            Action::Fail(reason) => return scalar::fail(reason, &view, operands, self.plan.limits),
            Action::Bank(bank, Access::Fill) => self.banks[*bank].fill(&view, operands),
            Action::Bank(bank, Access::Put) => self.banks[*bank].put(&view, operands, &mut self.found),
            _ => return self.write(step, lanes),
        }
        Ok(())
    }

    fn write(&mut self, step: &Step, lanes: usize) -> Outcome {
        let Self { generator, found, cells, banks, watch, .. } = self;
        let (operands, limits) = (step.operands.as_slice(), self.plan.limits);
        self.registers.write(step.targets[0], lanes, |out: Output, view| {
            match (&step.action, operands.first().and_then(|operand| operand.register())) {
                (Action::Words, _) => draws::words(out, view, operands[0], generator, found),
                (Action::Round, _) => {
                    by_width!(out.width, T => vector::fill(out.lanes(), T::wrap(self.round)));
                }
                (Action::LaneNumbers, _) => {
                    out.lanes().iter_mut().zip(0_u16..).for_each(|(lane, number)| *lane = number);
                }
                (Action::Column(place), _) => by_width!(out.width, T => {
                    self.columns[*place].load::<T>(&mut out.lanes()[..lanes], self.first_trial, self.repeats)
                }),
                (Action::Table(table), Some(words)) => by_width!(out.width, T => {
                    let more = || generator.spare.next_u64();
                    table.draw::<T>(out.lanes(), view.padded(words), lanes, found, more)
                }),
                (Action::Lookup(table), Some(places)) => by_width!(out.width, T => {
                    vector::look_up(&mut out.lanes()[..lanes], view.live::<u16>(places), table, T::wrap)
                }),
                (Action::Bank(bank, Access::Row), _) => banks[*bank].read_row(out, view, operands, cells),
                (Action::Checked { op, idle }, _) => return scalar::checked(*op, *idle, out, view, operands),
                (Action::Hand(throw), _) => return scalar::hand(throw, out, view, operands, limits, watch),
                _ => unreachable!("linking takes care of other steps"),
            }
            Ok(())
        })
    }
}

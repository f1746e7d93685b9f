//! Runs compiled steps on one tile of lanes at a time.

mod arithmetic;
mod draws;
mod generator;
mod registers;
mod repeat;
mod scalar;

use rand::Rng;

use super::code::{Action, Operand, Step, Ticks};
use super::vector::by_width;
use super::{Column, Plan};
use crate::{Error, ErrorKind};
use generator::Generator;
use registers::Registers;
pub use registers::View;

/// About a millisecond.
const TICKS_BETWEEN_LOOKS: Ticks = 100_000_000;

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
                return Err(Failure { error: interrupted(), lane: None });
            }
        }
        Ok(())
    }
}

pub fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "the run was interrupted")
}

pub struct Machine<'a> {
    plan: &'a Plan,
    columns: &'a [Column<'a>],
    /// The trials that each row serves.
    repeats: u64,
    registers: Registers,
    generator: Generator,
    watch: Watch<'a>,
    first_trial: u64,
    round: i64,
    /// Scratch space for lists of lanes.
    found: Vec<u16>,
}

impl<'a> Machine<'a> {
    pub fn new(
        plan: &'a Plan,
        columns: &'a [Column<'a>],
        repeats: u64,
        lanes: usize,
        should_stop: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        Self {
            plan,
            columns,
            repeats,
            registers: Registers::new(&plan.widths, lanes),
            generator: Generator::unseeded(),
            watch: Watch { spent: 0, should_stop },
            first_trial: 0,
            round: 0,
            found: Vec::new(),
        }
    }

    pub fn begin_block(&mut self, seed: u64, block: u64) {
        self.generator = Generator::new(seed, block);
    }

    /// Runs the block's next trials through some of the plan's steps, and shows the registers afterwards.
    pub fn tile(&mut self, steps: &[&Step], first_trial: u64, lanes: usize) -> Result<View<'_>, Failure> {
        self.first_trial = first_trial;
        self.steps(steps.iter().copied(), lanes)?;
        // Collecting the results takes time too, most of all in a sparse tally.
        self.watch.spend(self.plan.ticks.saturating_add(1000).saturating_mul(lanes as Ticks))?;
        Ok(self.registers.view(lanes))
    }

    fn steps<'s>(&mut self, steps: impl IntoIterator<Item = &'s Step>, lanes: usize) -> Outcome {
        steps.into_iter().try_for_each(|step| self.step(step, lanes))
    }

    fn step(&mut self, step: &Step, lanes: usize) -> Outcome {
        let (operands, limits) = (step.operands.as_slice(), self.plan.limits);
        match &step.action {
            Action::Loop(looped) => return self.repeat(looped, step, lanes),
            Action::Fail(reason) => {
                return scalar::fail(reason, &self.registers.view(lanes), operands, limits);
            }
            _ => {}
        }
        let (out, view) = self.registers.split(step.targets[0], lanes);
        match &step.action {
            Action::Pure(pure) => arithmetic::run(*pure, out, &view, operands),
            Action::Words => draws::words(out, &view, operands[0], &mut self.generator, &mut self.found),
            Action::Round => arithmetic::convert(out, &view, Operand::Const(self.round)),
            Action::Column(place) => by_width!(out.width, T => {
                self.columns[*place].load::<T>(&mut out.lanes()[..lanes], self.first_trial, self.repeats)
            }),
            Action::Table(table) => {
                let Some(words) = operands[0].register() else { unreachable!("words are never constant") };
                let more = || self.generator.spare.next_u64();
                by_width!(out.width, T => table.draw::<T>(out.lanes(), view.padded(words), lanes, &mut self.found, more));
            }
            Action::Checked { op, idle } => return scalar::checked(*op, *idle, out, &view, operands),
            Action::Hand(throw) => return scalar::hand(throw, out, &view, operands, limits, &mut self.watch),
            Action::Loop(_) | Action::Fail(_) => {}
        }
        Ok(())
    }
}

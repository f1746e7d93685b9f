//! Compiles a program into a plan: steps over registers, and the size of its tiles and blocks.

mod allocate;
mod arrays;
mod die;
mod divide;
mod emit;
mod faces;
mod fold;
mod fuse;
mod generations;
mod loops;
mod lower;
mod pieces;
mod ranking;
mod spread;
mod stream;
mod summary;
mod throw;
mod words;

use std::fmt;

use super::code::{Action, Bank, Register, Step, Ticks, Width, total_ticks};
use super::vector::STRIDE;
use crate::program::{Op, Program, Range, Simplify};
use crate::{Limits, Result};
use emit::Emitter;
use fold::Folder;
use lower::Lowering;

/// The memory that a tile aims for, and its fewest and most lanes. Straight steps are quickest from the
/// first cache. A loop's last rounds cost much the same however few lanes are left, so loops want more.
const STRAIGHT_TILE: (usize, usize, usize) = (96 << 10, 2048, 4096);
const LOOPING_TILE: (usize, usize, usize) = (640 << 10, 4096, 8192);
/// A rule with a vast number of live values, such as a battle of thousands, gets fewer lanes still.
const MOST_TILE_BYTES: usize = 64 << 20;
/// About a thirtieth of a millisecond, which dwarfs the cost of starting a block.
const BLOCK_TICKS: Ticks = 3_000_000;

/// How much compiling a run can repay. Runs of about the same length share one effort, and so one plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    trials: u64,
}

impl Effort {
    pub fn for_trials(trials: u64) -> Self {
        Self { trials: 1 << trials.clamp(1, 1 << 32).ilog2() }
    }
}

/// A program compiled for inputs in known ranges. It is the same on every machine.
#[derive(Debug)]
pub struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) widths: Vec<Width>,
    pub(super) banks: Vec<Bank>,
    pub(super) outputs: Vec<Register>,
    pub(super) limits: Limits,
    pub(super) ticks: Ticks,
    pub(super) tile: usize,
    block_size: u64,
    ranges: Vec<Range>,
}

impl Plan {
    /// `columns` lists the inputs that come as columns. Every other input's range must be one number.
    pub fn new(
        program: &Program,
        inputs: &[Range],
        columns: &[usize],
        effort: Effort,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..program.outputs.len()).collect();
        let known = Simplify { inputs, outputs: &all, stop_endless: true, interrupted };
        let mut program = program.simplified(known)?;
        if program.nodes.iter().any(|node| matches!(node.op, Op::Ranked(_))) {
            program = program.comparing(&|_| true, interrupted)?.simplified(known)?;
        }
        if !arrays::keys_fit(&program) {
            program = program.without_arrays(interrupted)?.simplified(known)?;
        }
        let mut emit = Emitter::new(program.limits, Folder::new(effort.trials, interrupted));
        let outputs = Lowering::run(&program, columns, &mut emit);
        if let Some(error) = emit.folder.interruption.take() {
            return Err(error);
        }
        let mut outputs: Vec<Register> = outputs.into_iter().map(|output| emit.stored(output)).collect();
        let mut steps = std::mem::take(&mut emit.block().steps);
        let widths = allocate::allocate(&mut steps, &mut outputs, emit.depths);

        let banks = emit.banks;
        let bank_bytes = banks.iter().map(|bank| bank.rows() * bank.width.bytes());
        let lane_bytes = widths.iter().map(|width| width.bytes()).chain(bank_bytes).sum::<usize>().max(1);
        let loops = steps.iter().any(|step| matches!(step.action, Action::Loop(_)));
        let (bytes, fewest, most) = if loops { LOOPING_TILE } else { STRAIGHT_TILE };
        let tile = 1
            << (bytes / lane_bytes).clamp(fewest, most).min(MOST_TILE_BYTES / lane_bytes).max(STRIDE).ilog2();

        let ticks = total_ticks(&steps);
        let block_size = 1 << (BLOCK_TICKS / ticks).clamp(tile as u64, 1 << 16).ilog2();
        let ranges = program.outputs.iter().map(|output| program.range(*output)).collect();
        Ok(Self { steps, widths, banks, outputs, limits: program.limits, ticks, tile, block_size, ranges })
    }

    /// Bounds on each output.
    pub fn ranges(&self) -> &[Range] {
        &self.ranges
    }

    /// The trials in each block.
    pub fn block_size(&self) -> u64 {
        self.block_size
    }

    /// The steps that these outputs need, with all that draw or have effects, so that nothing else changes.
    pub(super) fn steps_for(&self, slots: impl IntoIterator<Item = usize>) -> Vec<&Step> {
        let mut needed = vec![false; self.widths.len()];
        slots.into_iter().for_each(|slot| needed[self.outputs[slot].index] = true);
        let mut steps = Vec::with_capacity(self.steps.len());
        for step in self.steps.iter().rev() {
            let written =
                step.targets.iter().filter(|target| std::mem::take(&mut needed[target.index])).count();
            if written > 0 || step.draws() || step.has_effect() {
                step.reads().for_each(|read| needed[read.index] = true);
                steps.push(step);
            }
        }
        steps.reverse();
        steps
    }
}

/// Lists the steps, for whoever is working on a slow rule.
impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fn list(out: &mut fmt::Formatter, steps: &[Step], indent: usize) -> fmt::Result {
            for step in steps {
                let name = match &step.action {
                    Action::Pure(pure) => format!("{pure:?}"),
                    Action::Table(_) => "Table".into(),
                    Action::Lookup(_) => "Lookup".into(),
                    Action::Loop(looped) => format!("Loop of {} ticks", looped.ticks),
                    other => format!("{other:?}"),
                };
                writeln!(out, "{:indent$}{:?} = {name} {:?}", "", step.targets, step.operands)?;
                if let Action::Loop(looped) = &step.action {
                    list(out, &looped.body, indent + 2)?;
                }
            }
            Ok(())
        }
        list(out, &self.steps, 0)?;
        write!(out, "outputs {:?}; {} ticks, {} lanes to a tile", self.outputs, self.ticks, self.tile)
    }
}

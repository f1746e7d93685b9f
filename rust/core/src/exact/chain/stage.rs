//! One stage of a loop's round: its moves, and the state that each of them is known to lead to.
//!
//! What is live after a stage is its *outcome* and its *context*, the values that merely pass it by. Both are
//! numbered, so following a move looks up a pair of numbers, however many values are live.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use crate::exact::plan::{Plan, Register, Registers};
use crate::exact::rows::Rows;
use crate::exact::{Table, Weight};

/// Neighbouring moves tend to have neighbouring outcomes, so this many share one lookup.
pub const BLOCK: usize = 32;
pub const UNKNOWN: u32 = u32::MAX;
/// How many rows a stage is taken to have of each sort, before any is known.
pub const USUAL_ROWS: usize = 64;

/// Numbers the distinct rows of values that some registers take.
pub struct Numbering {
    registers: Vec<Register>,
    pub rows: Rows,
}

impl Numbering {
    pub fn new(plan: &Plan, registers: Vec<Register>, expected: usize) -> Self {
        Self { rows: plan.rows(&registers, expected), registers }
    }

    #[inline(always)]
    pub fn number(&mut self, registers: &Registers) -> usize {
        self.rows.place(registers.cells(&self.registers))
    }

    #[inline(always)]
    pub fn load(&self, number: u32, registers: &mut Registers) {
        registers.load(&self.registers, self.rows.row(number as usize));
    }
}

/// A stage's table, for one row of its inputs.
pub struct Moves<W> {
    pub outcomes: Vec<u32>,
    /// Each weight, and how many outcomes in a row have it. Fair dice give few weights, and one product serves each.
    pub runs: Vec<(W, usize)>,
    pub unresolved: W,
    pub total: W,
}

impl<W: Weight> Moves<W> {
    /// Each weight, with the targets that have it.
    #[inline]
    pub fn along<'a>(&self, mut targets: &'a [u32]) -> impl Iterator<Item = (&W, &'a [u32])> {
        self.runs.iter().map(move |(weight, count)| {
            let run;
            (run, targets) = targets.split_at(*count);
            (weight, run)
        })
    }

    /// The work of sending a weight of these many words along them.
    #[inline]
    pub fn work(&self, words: usize) -> usize {
        let each = if W::EXACT { 3 + (words + self.total.words()) / 2 } else { 1 };
        self.runs.len() * W::work(words, self.total.words()) + self.outcomes.len() * each
    }
}

pub struct Stage {
    /// The stage's inputs that change from state to state. Each row of them has its moves.
    pub inputs: Numbering,
    /// The places of those among the graph's.
    pub moves: Vec<u32>,
    pub contexts: Numbering,
    pub outcomes: Numbering,
    /// Where the `targets` of each context's block of outcomes begin.
    blocks: FxHashMap<u64, u32>,
    pub targets: Vec<u32>,
}

impl Stage {
    pub fn new(plan: &Plan, kernel: usize, before: &[Register], after: &[Register]) -> Self {
        let kernel = &plan.kernels[kernel];
        let inputs = kernel.inputs.iter().copied().filter(|input| before.contains(input));
        let passing = after.iter().copied().filter(|live| !kernel.outputs.contains(live));
        Self {
            inputs: Numbering::new(plan, inputs.collect(), USUAL_ROWS),
            moves: Vec::with_capacity(USUAL_ROWS),
            contexts: Numbering::new(plan, passing.collect(), USUAL_ROWS),
            outcomes: Numbering::new(plan, kernel.outputs.clone(), USUAL_ROWS),
            blocks: FxHashMap::with_capacity_and_hasher(USUAL_ROWS, Default::default()),
            targets: Vec::with_capacity(USUAL_ROWS * BLOCK),
        }
    }

    pub fn moves_of<W: Weight>(&mut self, table: &Table<W>) -> Moves<W> {
        let number = |(row, weight)| (weight, self.outcomes.rows.place(row) as u32);
        let mut moves: Vec<(&W, u32)> = table.rows().map(number).collect();
        moves.sort_by(|a, b| a.0.partial_cmp(b.0).unwrap_or(Ordering::Equal));
        Moves {
            outcomes: moves.iter().map(|(_, outcome)| *outcome).collect(),
            runs: moves.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0.clone(), run.len())).collect(),
            unresolved: table.unresolved.clone(),
            total: table.total.clone(),
        }
    }

    /// Adds the target of each of these outcomes, or `UNKNOWN`.
    #[inline]
    pub fn follow(&mut self, context: u32, outcomes: &[u32], found: &mut Vec<u32>) {
        let first = found.len();
        found.extend_from_slice(outcomes);
        let (mut last_block, mut start) = (usize::MAX, 0);
        for each in &mut found[first..] {
            let (block, offset) = (*each as usize / BLOCK, *each as usize % BLOCK);
            if block != last_block {
                (last_block, start) = (block, self.slot(context, *each) - offset);
            }
            *each = self.targets[start + offset];
        }
    }

    /// The place in `targets` for an outcome in a context.
    #[inline(always)]
    pub fn slot(&mut self, context: u32, outcome: u32) -> usize {
        let fresh = || {
            self.targets.extend([UNKNOWN; BLOCK]);
            (self.targets.len() - BLOCK) as u32
        };
        let block = u64::from(outcome / BLOCK as u32) << 32 | u64::from(context);
        *self.blocks.entry(block).or_insert_with(fresh) as usize + outcome as usize % BLOCK
    }
}

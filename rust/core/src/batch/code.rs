//! The steps that the compiler writes and the machine runs. Each acts on every lane of a tile.

use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use smallvec::SmallVec;

use super::table::Table;
use crate::program::{Binary, Message, Pool, Range, Reading};

/// Estimated time per lane. One tick is about one pass over byte lanes, or a thirtieth of a CPU cycle.
pub type Ticks = u64;

/// The rounds that a loop is taken to run, for estimates.
pub const USUAL_ROUNDS: u64 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    I8,
    I16,
    I32,
    I64,
}

impl Width {
    /// The narrowest that holds the range.
    pub fn of(range: Range) -> Self {
        let holds = |width: &Self| {
            [range.low, range.high].iter().all(|end| matches!(end >> (width.bits() - 1), 0 | -1))
        };
        [Self::I8, Self::I16, Self::I32].into_iter().find(holds).unwrap_or(Self::I64)
    }

    pub fn bytes(self) -> usize {
        1 << self as usize
    }

    pub fn bits(self) -> u32 {
        8 << self as u32
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    pub index: usize,
    pub width: Width,
}

impl Debug for Register {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "r{}:{}", self.index, self.width.bits())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    Const(i64),
}

impl Debug for Operand {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Register(register) => register.fmt(out),
            Self::Const(number) => number.fmt(out),
        }
    }
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            Self::Const(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Simple {
    /// Both operands have one width. `Div` takes 32 bits, and `Mod` is never used.
    Binary(Binary),
    Select,
}

impl Simple {
    pub const fn operands(self) -> usize {
        if matches!(self, Self::Select) { 3 } else { 2 }
    }

    /// Whether it is common enough to be worth a kernel for each pair.
    pub fn fuses(self) -> bool {
        !matches!(self, Self::Binary(Binary::Mul | Binary::Div | Binary::Mod | Binary::Ne))
    }
}

/// Arithmetic that cannot fail. It wraps, which is exact because the target's range is proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    /// A copy in the target's width.
    Convert,
    Simple(Simple),
    /// Two steps on bytes, where the inner gives the outer's operand at `place`. Its operands are the
    /// inner's, then the rest of the outer's.
    Fused {
        outer: Simple,
        place: usize,
        inner: Simple,
    },
    ShiftRight(u32),
    LowBits(u32),
    /// A die from the operands `[word, sides]`, with faces from `first` up. `spent` is the product of
    /// the sides of the dice already taken from that word.
    Die {
        spent: u64,
        first: i64,
    },
    /// A `Die` of fixed sides, from 16 bits to a byte, with `first` not negative. It may take another
    /// lane's word, which is as random as its own.
    SmallDie {
        spent: u64,
        first: i64,
    },
}

#[derive(Debug)]
pub enum Action {
    Pure(Pure),
    /// The column with this place among the columns.
    Column(usize),
    /// The number of the loop's round. It comes first in a body.
    Round,
    /// Random words, fit to give exactly uniform dice whose sides multiply to the operand.
    Words,
    /// An entry of the table, chosen by the operand's random words.
    Table(Arc<Table>),
    /// 64-bit arithmetic that may fail, on `[guard, left, right]`. Idle lanes get `idle`.
    Checked {
        op: Binary,
        idle: i64,
    },
    /// Throws a pool lane by lane, on `[guard, seed, parameters..]`.
    Hand(Box<HandThrow>),
    /// Fails on the first lane where the first operand holds.
    Fail(Box<Reason>),
    /// Counts the lanes from 0.
    LaneNumbers,
    /// The number at the operand's place.
    Lookup(Arc<[i64]>),
    /// Uses the bank with this place among the plan's.
    Bank(usize, Access),
    /// Its operands start its variables, and its targets take the last values of those that are `kept`.
    Loop(Box<Loop>),
}

/// Rows of memory in which each lane keeps a number for each entry of an array.
#[derive(Clone, Copy, Debug)]
pub struct Bank {
    pub width: Width,
    pub leaves: usize,
    pub tree: Option<Tree>,
}

/// What joins a bank's leaves in pairs, and so on up to one root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tree {
    Sums,
    /// Of keys that end in their leaf's number.
    Minima {
        place_bits: u32,
    },
}

impl Bank {
    pub fn rows(self) -> usize {
        self.leaves << u32::from(self.tree.is_some())
    }
}

/// But for `Fill`, the first operand is the lane numbers of the block that filled the bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Sets the leaves from the operands.
    Fill,
    /// On `[lane numbers, row]`.
    Row,
    /// On `[lane numbers, leaf, number, guard]`.
    Put,
}

/// Its numbers are places among the step's operands.
#[derive(Debug)]
pub struct HandThrow {
    pub pool: Pool<usize>,
    pub reading: Reading<usize>,
    pub idle: i64,
}

#[derive(Debug)]
pub enum Reason {
    /// The message's values are the operands after the guard.
    Refusal(Message),
    /// A pool that fails its check. Its numbers are places among the step's operands.
    Pool(Pool<usize>),
    /// It matters only while one of these results of the dice is read.
    TooManyDice(Vec<Register>),
    DivisionByZero,
}

/// A body reads no register from outside, so the machine is free to move its lanes about.
#[derive(Debug)]
pub struct Loop {
    /// The first is the flag of lanes still going.
    pub variables: Vec<Variable>,
    pub body: Vec<Step>,
    pub limit: i64,
    /// The rounds that it is taken to run.
    pub rounds: u64,
    /// The cost of one round.
    pub ticks: Ticks,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub register: Register,
    /// Trades places with `register` after each round.
    pub next: Option<Register>,
    pub kept: bool,
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub operands: SmallVec<[Operand; 3]>,
    pub targets: SmallVec<[Register; 1]>,
}

impl Step {
    pub fn reads(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(|operand| operand.register())
    }

    /// Whether it must run even if nothing reads its targets.
    pub fn has_effect(&self) -> bool {
        matches!(self.action, Action::Checked { .. } | Action::Hand(_) | Action::Fail(_) | Action::Loop(_))
            || matches!(self.action, Action::Bank(_, Access::Fill | Access::Put))
    }

    /// Whether skipping it would change what later steps draw.
    pub fn draws(&self) -> bool {
        matches!(self.action, Action::Words | Action::Table(_) | Action::Loop(_))
    }

    pub fn ticks(&self) -> Ticks {
        let widths = self.reads().chain(self.targets.iter().copied()).map(|register| register.width.bytes());
        let bytes = widths.max().unwrap_or(1) as Ticks;
        match &self.action {
            Action::Pure(Pure::Fused { .. }) => 2,
            Action::Pure(Pure::Simple(Simple::Binary(Binary::Div))) | Action::Checked { .. } => 60,
            Action::Pure(_) | Action::Column(_) | Action::Round | Action::Fail(_) | Action::LaneNumbers => {
                bytes
            }
            Action::Bank(_, Access::Fill) => 2 * self.operands.len() as Ticks,
            Action::Bank(_, Access::Row) if self.operands[1].register().is_none() => bytes,
            Action::Bank(_, Access::Row | Access::Put) | Action::Lookup(_) => 40,
            Action::Words => 5 * bytes,
            Action::Table(table) => table.ticks(),
            Action::Hand(_) => 10_000,
            Action::Loop(looped) => looped.ticks.saturating_mul(looped.rounds),
        }
    }
}

pub fn total_ticks(steps: &[Step]) -> Ticks {
    steps.iter().map(Step::ticks).fold(1, Ticks::saturating_add)
}

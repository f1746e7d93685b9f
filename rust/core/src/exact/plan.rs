//! A program as the exact engine runs it: kernels of chance, joined by plain arithmetic on registers.

use super::pool::Place;
use super::rows::Rows;
use crate::program::{Binary, Message, Pool, Range, Ranked, Reading};
use crate::{Error, Limits, Result};

/// Each node, input and constant has one.
pub type Register = usize;

pub struct Plan {
    pub kernels: Vec<Kernel>,
    /// The kernel that gives the program's outputs.
    pub root: usize,
    pub ranges: Vec<Range>,
    pub first_input: Register,
    pub limits: Limits,
    /// A guess at how many times one trial passes a place where something is cut off.
    pub cuts: f64,
}

impl Plan {
    /// Whether a step does no more than add what it draws to the one value held.
    pub fn just_adds(&self, step: &Step) -> bool {
        matches!(
            (step.only, &step.instructions[..], &step.kept[..]),
            (Some(Binary::Add), [Instruction::Binary { to, guard, .. }], [kept])
                if to == kept && self.ranges[*guard].low == 1
        )
    }

    /// A place for rows of these registers. `expected` is a guess at how many will be looked up.
    pub fn rows(&self, registers: &[Register], expected: usize) -> Rows {
        let ranges = registers.iter().map(|register| self.ranges[*register]);
        let direct = Rows::within(ranges, expected);
        direct.unwrap_or_else(|| Rows::with_room(registers.len(), expected.min(200)))
    }
}

/// A distribution of `outputs` that depends on nothing but `inputs`.
pub struct Kernel {
    pub inputs: Vec<Register>,
    pub outputs: Vec<Register>,
    /// Where this is 0, the outputs are the lowest in their ranges.
    pub guard: Option<Register>,
    pub body: Body,
}

pub enum Body {
    /// The first readings are known to have come out as `given`. There is an output for each of the rest.
    Throw {
        pool: Pool<Register>,
        readings: Vec<Reading<Register>>,
        given: Vec<Register>,
    },
    /// One place in a throw that is read in order, and the outputs of the place before.
    Place(Place, Option<[Register; 2]>),
    /// A kernel for each of the values, which gives it.
    Group {
        ranked: Ranked<Register>,
        members: Vec<usize>,
    },
    Block {
        opening: Vec<Instruction>,
        steps: Vec<Step>,
    },
    Loop(Box<Loop>),
}

/// Draws from a kernel for every row so far, computes, and forgets all that is no longer needed.
pub struct Step {
    pub kernel: usize,
    pub instructions: Vec<Instruction>,
    pub kept: Vec<Register>,
    /// Set where there is one value so far and one drawn, and only their sum, difference or extreme matters.
    pub only: Option<Binary>,
}

/// A round runs `opening`, then each stage in turn. The outputs are `lasts`, then the round if it is `counted`.
pub struct Loop {
    /// What is the same in every round.
    pub setup: Vec<Instruction>,
    pub variables: Vec<Register>,
    pub initial: Vec<Register>,
    pub next: Vec<Register>,
    pub opening: Vec<Instruction>,
    pub stages: Vec<usize>,
    /// What is still needed before each stage, and after the last.
    pub live: Vec<Vec<Register>>,
    pub again: Register,
    /// `None` for an endless loop.
    pub limit: Option<Register>,
    pub lasts: Vec<Register>,
    pub counted: bool,
    /// Whether the round's number is among the variables, so that no state comes twice.
    pub timed: bool,
}

#[derive(Clone)]
pub enum Instruction {
    Binary { to: Register, op: Binary, left: Register, right: Register, guard: Register },
    Select { to: Register, flag: Register, yes: Register, no: Register },
    Refuse { guard: Register, message: Box<Message>, values: Vec<Register> },
}

pub struct Registers<'a> {
    pub values: Vec<i64>,
    pub ranges: &'a [Range],
}

impl Registers<'_> {
    #[inline]
    pub fn load(&mut self, registers: &[Register], row: &[i64]) {
        registers.iter().zip(row).for_each(|(register, value)| self.values[*register] = *value);
    }

    #[inline]
    pub fn cells(&self, registers: &[Register]) -> impl Iterator<Item = &i64> + Clone {
        let values = &self.values[..];
        registers.iter().map(move |register| &values[*register])
    }

    #[inline]
    pub fn run(&mut self, instructions: &[Instruction]) -> Result<()> {
        let values = &mut self.values[..];
        for instruction in instructions {
            match *instruction {
                Instruction::Binary { to, guard, .. } if values[guard] == 0 => {
                    values[to] = self.ranges[to].low;
                }
                Instruction::Binary { to, op, left, right, .. } => {
                    values[to] = op.apply(values[left], values[right])?
                }
                Instruction::Select { to, flag, yes, no } => {
                    values[to] = values[if values[flag] != 0 { yes } else { no }]
                }
                Instruction::Refuse { guard, .. } if values[guard] == 0 => {}
                Instruction::Refuse { ref message, values: ref shown, .. } => {
                    let mut shown = shown.iter().map(|register| values[*register]);
                    return Err(Error::refused(message.render(|_| shown.next().unwrap_or_default())));
                }
            }
        }
        Ok(())
    }
}

pub type Row = smallvec::SmallVec<[i64; 12]>;

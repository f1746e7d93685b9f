//! The memory of a tile, lent out as typed lanes: one register to write, and the rest to read.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::batch::code::{Operand, Register, Width};
use crate::batch::vector::{Input, Lane, STRIDE, by_width};

const CACHE_LINE: usize = 64;

pub struct Registers {
    memory: Vec<u64>,
    /// Where each register starts in `memory`.
    starts: Vec<usize>,
}

impl Registers {
    pub fn new(widths: &[Width], lanes: usize) -> Self {
        let words = |width: &Width| span(*width, lanes);
        let memory = vec![0_u64; widths.iter().map(words).sum::<usize>() + CACHE_LINE / 8];
        let mut next = memory.as_ptr().addr().wrapping_neg() % CACHE_LINE / 8;
        let starts = widths.iter().map(|width| {
            next += words(width);
            next - words(width)
        });
        Self { starts: starts.collect(), memory }
    }

    pub fn swap(&mut self, one: Register, other: Register) {
        self.starts.swap(one.index, other.index);
    }

    #[inline(always)]
    pub fn view(&self, lanes: usize) -> View<'_> {
        View { before: &self.memory, after: &[], after_start: usize::MAX, starts: &self.starts, lanes }
    }

    /// The target's padded memory, and a view of the other registers.
    #[inline(always)]
    pub fn split(&mut self, target: Register, lanes: usize) -> (Output<'_>, View<'_>) {
        let (start, length) = (self.starts[target.index], span(target.width, lanes));
        let (before, rest) = self.memory.split_at_mut(start);
        let (words, after) = rest.split_at_mut(length);
        let view = View { before, after, after_start: start + length, starts: &self.starts, lanes };
        (Output { words, width: target.width }, view)
    }
}

/// The words that a register takes, padding included.
#[inline(always)]
fn span(width: Width, lanes: usize) -> usize {
    lanes.div_ceil(STRIDE) * (STRIDE / 8) << width as usize
}

pub struct Output<'a> {
    pub words: &'a mut [u64],
    pub width: Width,
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn lanes<T: Lane>(self) -> &'a mut [T] {
        cast_slice_mut(self.words)
    }

    pub fn set(&mut self, lane: usize, number: i64) {
        by_width!(self.width, T => cast_slice_mut::<u64, T>(self.words)[lane] = T::wrap(number));
    }
}

pub struct View<'a> {
    before: &'a [u64],
    after: &'a [u64],
    after_start: usize,
    starts: &'a [usize],
    /// The lanes in use. Those in the padding hold anything, and must never decide anything.
    pub lanes: usize,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn padded<T: Lane>(&self, register: Register) -> &'a [T] {
        let start = self.starts[register.index];
        let rest = start
            .checked_sub(self.after_start)
            .map_or_else(|| &self.before[start..], |start| &self.after[start..]);
        cast_slice(&rest[..span(register.width, self.lanes)])
    }

    #[inline(always)]
    pub fn live<T: Lane>(&self, register: Register) -> &'a [T] {
        &self.padded(register)[..self.lanes]
    }

    #[inline(always)]
    pub fn input<T: Lane>(&self, operand: Operand) -> Input<'a, T> {
        match operand {
            Operand::Register(register) => Input::Lanes(self.padded(register)),
            Operand::Const(number) => Input::Same(T::wrap(number)),
        }
    }

    #[inline]
    pub fn number(&self, operand: Operand, lane: usize) -> i64 {
        match operand {
            Operand::Register(register) => {
                by_width!(register.width, T => self.padded::<T>(register)[lane].wide())
            }
            Operand::Const(number) => number,
        }
    }
}

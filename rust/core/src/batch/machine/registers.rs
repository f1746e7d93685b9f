//! The memory of a tile, lent out as typed lanes: one register to write, and the rest to read.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::batch::code::{Operand, Register, Width};
use crate::batch::vector::{Lane, STRIDE, by_width};

const CACHE_LINE: usize = 64;

/// A number that kernels read as a register. It takes one stride, however long the tile is.
pub type Constant = (Width, i64);

/// The plan's registers, and then the constants.
pub struct Registers<'m>(pub Vec<&'m mut [u64]>);

impl<'m> Registers<'m> {
    pub fn new(memory: &'m mut Vec<u64>, widths: &[Width], constants: &[Constant], lanes: usize) -> Self {
        let spans = widths
            .iter()
            .map(|width| span(*width, lanes))
            .chain(constants.iter().map(|(width, _)| span(*width, 1)));
        *memory = vec![0; spans.clone().sum::<usize>() + CACHE_LINE / 8];
        let aligned = memory.as_ptr().addr().wrapping_neg() % CACHE_LINE / 8;
        let mut rest = &mut memory[aligned..];
        let mut slots: Vec<_> = spans.map(|span| rest.split_off_mut(..span).unwrap_or_default()).collect();
        for (slot, (width, number)) in slots[widths.len()..].iter_mut().zip(constants) {
            by_width!(width, T => cast_slice_mut(slot).fill(T::wrap(*number)));
        }
        Self(slots)
    }

    pub fn swap(&mut self, one: Register, other: Register) {
        self.0.swap(one.index, other.index);
    }

    #[inline(always)]
    pub fn view(&self, lanes: usize) -> View<'_> {
        View { slots: &self.0, lanes }
    }

    /// Lends the target's padded memory, with a view of the other registers.
    #[inline(always)]
    pub fn write<R>(&mut self, target: Register, lanes: usize, work: impl FnOnce(Output, &View) -> R) -> R {
        let slot = std::mem::take(&mut self.0[target.index]);
        let result = work(
            Output { words: &mut slot[..span(target.width, lanes)], width: target.width },
            &self.view(lanes),
        );
        self.0[target.index] = slot;
        result
    }
}

/// The words that a register takes, padding included.
#[inline(always)]
fn span(width: Width, lanes: usize) -> usize {
    lanes.div_ceil(STRIDE) * (STRIDE / 8) * width.bytes()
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

#[derive(Clone, Copy)]
pub enum Input<'a, T> {
    Lanes(&'a [T]),
    Same(T),
}

impl<T: Copy> Input<'_, T> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> T {
        match self {
            Self::Lanes(lanes) => lanes[lane],
            Self::Same(number) => number,
        }
    }
}

pub struct View<'a> {
    slots: &'a [&'a mut [u64]],
    /// The lanes in use. Those in the padding hold anything, and must never decide anything.
    pub lanes: usize,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn padded<T: Lane>(&self, register: Register) -> &'a [T] {
        cast_slice(&self.slots[register.index][..span(register.width, self.lanes)])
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
                by_width!(register.width, T => cast_slice::<u64, T>(self.slots[register.index])[lane].wide())
            }
            Operand::Const(number) => number,
        }
    }
}

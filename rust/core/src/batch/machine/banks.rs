//! The memory behind arrays: rows of lanes, of which each lane reads and writes a row of its own choosing.

use bytemuck::cast_slice_mut;

use super::registers::{Input, Output, View};
use crate::batch::code::{Bank, Operand};
use crate::batch::vector::{self, Lane, STRIDE, by_width, in_eights};
use crate::program::Binary;

/// Rows a power of two apart would all compete for the same few lines of cache.
const SKEW_BYTES: usize = 64;

pub struct Memory {
    bank: Bank,
    /// The lanes from one row to the next.
    pitch: usize,
    words: Vec<u64>,
}

impl Memory {
    pub fn new(bank: Bank, lanes: usize) -> Self {
        let pitch = lanes.next_multiple_of(STRIDE) + SKEW_BYTES / bank.width.bytes();
        Self { bank, pitch, words: vec![0; bank.rows() * pitch * bank.width.bytes() / 8] }
    }

    pub fn fill(&mut self, view: &View, leaves: &[Operand]) {
        by_width!(self.bank.width, T => self.rows::<T>().fill(view, leaves));
    }

    pub fn read_row(&mut self, out: Output, view: &View, operands: &[Operand]) {
        let (owners, rows) = (owners(view, operands), view.input(operands[1]));
        by_width!(self.bank.width, T => self.rows::<T>().read(&mut out.lanes()[..view.lanes], owners, rows));
    }

    pub fn descend(&mut self, out: Output, view: &View, operands: &[Operand]) {
        let (owners, counts) = (owners(view, operands), view.input(operands[1]));
        by_width!(self.bank.width, T => self.rows::<T>().descend(out.lanes(), owners, counts));
    }

    pub fn put(&mut self, view: &View, operands: &[Operand], found: &mut Vec<u16>) {
        match operands[3] {
            Operand::Register(guard) => vector::find_common(found, view.live(guard)),
            Operand::Const(guard) => {
                found.clear();
                found.extend((0..view.lanes as u16).filter(|_| guard != 0));
            }
        }
        let (owners, places) = (owners(view, operands), view.input(operands[1]));
        by_width!(self.bank.width, T => self.rows::<T>().put(found, owners, places, view.input(operands[2])));
    }

    fn rows<T: Lane>(&mut self) -> Rows<'_, T> {
        Rows { bank: self.bank, pitch: self.pitch, cells: cast_slice_mut(&mut self.words) }
    }
}

/// The lane of the bank that each lane of the tile owns. They rise.
fn owners<'a>(view: &View<'a>, operands: &[Operand]) -> &'a [u16] {
    operands[0].register().map_or(&[], |numbers| view.live(numbers))
}

/// In a tree, row 1 is the root, the children of a row are at twice its number, and the leaves come last.
struct Rows<'a, T> {
    bank: Bank,
    pitch: usize,
    cells: &'a mut [T],
}

#[inline(always)]
fn joined<T: Lane>(op: Binary, one: T, other: T) -> T {
    if op == Binary::Min { one.min(other) } else { one.wrapping_add(&other) }
}

impl<T: Lane> Rows<'_, T> {
    fn first_leaf(&self) -> usize {
        self.bank.rows() - self.bank.leaves
    }

    fn fill(self, view: &View, leaves: &[Operand]) {
        let (lanes, pitch, first_leaf) = (view.lanes, self.pitch, self.first_leaf());
        for (row, leaf) in self.cells.chunks_mut(pitch).skip(first_leaf).zip(leaves) {
            match view.input(*leaf) {
                Input::Lanes(numbers) => row[..lanes].copy_from_slice(&numbers[..lanes]),
                Input::Same(number) => vector::fill(&mut row[..lanes], number),
            }
        }
        let Some(op) = self.bank.tree else { return };
        for row in (1..first_leaf).rev() {
            let (parents, children) = self.cells.split_at_mut(2 * row * pitch);
            let pairs = children.iter().zip(&children[pitch..]);
            for (parent, (left, right)) in parents[row * pitch..][..lanes].iter_mut().zip(pairs) {
                *parent = joined(op, *left, *right);
            }
        }
    }

    fn read(self, out: &mut [T], owners: &[u16], rows: Input<u16>) {
        let (cells, pitch) = (&*self.cells, self.pitch);
        match rows {
            Input::Same(row) => {
                let row = &cells[usize::from(row) * pitch..];
                let have_moved = owners.last().is_some_and(|last| usize::from(*last) >= owners.len());
                if have_moved {
                    look_up(out, owners, |owner| row[owner])
                } else {
                    out.copy_from_slice(&row[..out.len()])
                }
            }
            Input::Lanes(rows) => {
                for ((out, row), owner) in out.iter_mut().zip(rows).zip(owners) {
                    *out = cells[usize::from(*row) * pitch + usize::from(*owner)];
                }
            }
        }
    }

    /// Finds the first leaf by which the sum reaches each count, or else one past the last.
    fn descend(self, out: &mut [i32], owners: &[u16], counts: Input<i32>) {
        for (lane, (out, owner)) in out.iter_mut().zip(owners).enumerate() {
            let sum = |row: usize| self.cells[row * self.pitch + usize::from(*owner)].wide() as i32;
            let (mut row, mut count) = (1, counts.at(lane));
            let is_short = sum(row) < count;
            while row < self.bank.leaves {
                let left = sum(2 * row);
                let passes = left < count;
                (row, count) = (2 * row + usize::from(passes), count - left * i32::from(passes));
            }
            *out = (row - self.bank.leaves) as i32 + i32::from(is_short);
        }
    }

    fn put(self, lanes: &[u16], owners: &[u16], places: Input<u16>, numbers: Input<T>) {
        let (pitch, first_leaf) = (self.pitch, self.first_leaf());
        let writes = lanes.iter().map(|lane| usize::from(*lane));
        let writes = writes.map(|lane| {
            (first_leaf + usize::from(places.at(lane)), usize::from(owners[lane]), numbers.at(lane))
        });
        let mut climb = |op: Binary, (mut row, owner, mut number): (usize, usize, T)| {
            self.cells[row * pitch + owner] = number;
            for _ in 0..first_leaf.checked_ilog2().unwrap_or(0) {
                (number, row) = (joined(op, number, self.cells[(row ^ 1) * pitch + owner]), row / 2);
                self.cells[row * pitch + owner] = number;
            }
        };
        match self.bank.tree {
            Some(Binary::Min) => writes.for_each(|write| climb(Binary::Min, write)),
            _ => writes.for_each(|write| climb(Binary::Add, write)),
        }
    }
}

pub fn look_up<T: Lane>(out: &mut [T], places: &[u16], entry: impl Fn(usize) -> T) {
    in_eights(std::cell::Cell::from_mut(out).as_slice_of_cells(), places, |out, place| out.set(entry(place)));
}

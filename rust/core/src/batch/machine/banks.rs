//! The memory behind arrays: rows of lanes, of which each lane reads and writes a row of its own choosing.

use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;

use super::registers::{Input, Output, View};
use crate::batch::code::{Bank, Operand, Tree};
use crate::batch::vector::{self, Lane, STRIDE, by_width, look_up};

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

    pub fn read_row(&mut self, out: Output, view: &View, operands: &[Operand], places: &mut Vec<u32>) {
        let (owners, rows) = (owners(view, operands), view.input(operands[1]));
        by_width!(self.bank.width, T => self.rows::<T>().read(&mut out.lanes()[..view.lanes], owners, rows, places));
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

/// In a tree, the children of row 1 and those after it are at twice their number, and the leaves come last.
struct Rows<'a, T> {
    bank: Bank,
    pitch: usize,
    cells: &'a mut [T],
}

fn sum<T: Lane>(one: T, other: T) -> T {
    one.wrapping_add(&other)
}

impl<T: Lane> Rows<'_, T> {
    fn fill(self, view: &View, leaves: &[Operand]) {
        let (lanes, pitch, first_leaf) = (view.lanes, self.pitch, self.bank.rows() - self.bank.leaves);
        for (row, leaf) in self.cells.chunks_mut(pitch).skip(first_leaf).zip(leaves) {
            match view.input(*leaf) {
                Input::Lanes(numbers) => row[..lanes].copy_from_slice(&numbers[..lanes]),
                Input::Same(number) => vector::fill(&mut row[..lanes], number),
            }
        }
        let Some(tree) = self.bank.tree else { return };
        for row in (1..first_leaf).rev() {
            let (parents, children) = self.cells.split_at_mut(2 * row * pitch);
            let pairs = children.iter().zip(&children[pitch..]);
            for (parent, (left, right)) in parents[row * pitch..][..lanes].iter_mut().zip(pairs) {
                *parent = if tree == Tree::Sums { sum(*left, *right) } else { *left.min(right) };
            }
        }
        self.cells.copy_within(pitch..pitch + lanes, 0);
    }

    /// `places` is room for where each lane's cell is.
    fn read(self, out: &mut [T], owners: &[u16], rows: Input<u16>, places: &mut Vec<u32>) {
        let (cells, pitch) = (&*self.cells, self.pitch);
        match rows {
            Input::Same(row) if owners.last().is_none_or(|last| usize::from(*last) < owners.len()) => {
                out.copy_from_slice(&cells[usize::from(row) * pitch..][..out.len()]);
            }
            Input::Same(row) => look_up(out, owners, &cells[usize::from(row) * pitch..], |cell| cell),
            Input::Lanes(rows) => {
                places.resize(out.len(), 0);
                vector::combine(places, rows, owners, |row, owner| {
                    u32::from(row) * pitch as u32 + u32::from(owner)
                });
                look_up(out, places, cells, |cell| cell);
            }
        }
    }

    fn put(mut self, lanes: &mut Vec<u16>, owners: &[u16], places: Input<u16>, numbers: Input<T>) {
        let write = move |lane: &u16| {
            let lane = usize::from(*lane);
            (usize::from(owners[lane]), usize::from(places.at(lane)), numbers.at(lane))
        };
        match self.bank.tree {
            None => {
                let Self { cells, pitch, .. } = self;
                lanes
                    .iter()
                    .map(write)
                    .for_each(|(owner, leaf, number)| cells[leaf * pitch + owner] = number);
            }
            Some(Tree::Sums) => lanes.iter().map(write).for_each(|write| self.climb(write, sum)),
            Some(Tree::Minima { place_bits }) => {
                let leaf_of = move |key: T| key.wide() as usize & ((1 << place_bits) - 1);
                self.lower_leaders(lanes, write, leaf_of);
                for (owner, leaf, key) in lanes.iter().map(write) {
                    let leading = self.cells[owner];
                    if leaf_of(leading) != leaf && leading != self.cells[self.pitch + owner] {
                        self.climb((owner, leaf_of(leading), leading), T::min);
                    }
                    self.climb((owner, leaf, key), T::min);
                }
            }
        }
    }

    /// The least key often falls further, as when the weakest is hit again. That is noted in row 0 alone,
    /// until another leaf is written. This leaves in `lanes` those that have more to do.
    fn lower_leaders(
        &mut self,
        lanes: &mut Vec<u16>,
        write: impl Fn(&u16) -> Write<T>,
        leaf_of: impl Fn(T) -> usize,
    ) {
        let (roots, listed, mut left) = (&mut *self.cells, lanes.as_mut_slice(), 0);
        for at in 0..listed.len() {
            let (owner, leaf, key) = write(&listed[at]);
            let leads = (leaf_of(roots[owner]) == leaf) & (key <= roots[owner]);
            roots[owner] = select_unpredictable(leads, key, roots[owner]);
            listed[left] = listed[at];
            left += usize::from(!leads);
        }
        lanes.truncate(left);
    }

    /// Writes a leaf, and every row from there to the root.
    #[inline(always)]
    fn climb(&mut self, (owner, leaf, mut number): Write<T>, join: impl Fn(T, T) -> T) {
        let (cells, pitch, mut row) = (&mut self.cells[owner..], self.pitch, self.bank.leaves + leaf);
        while row > 1 {
            cells[row * pitch] = number;
            (number, row) = (join(number, cells[(row ^ 1) * pitch]), row / 2);
        }
        (cells[0], cells[pitch]) = (number, number);
    }
}

/// The lane of the bank, the leaf, and its new number.
type Write<T> = (usize, usize, T);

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
        let (owners, rows) = (live(view, operands[0]), view.input(operands[1]));
        by_width!(self.bank.width, T => {
            self.rows::<T>().read(&mut out.lanes()[..view.lanes], owners, rows, places)
        });
    }

    pub fn put(&mut self, view: &View, operands: &[Operand], found: &mut Vec<u16>) {
        vector::find_common(found, live(view, operands[3]));
        let (owners, leaves) = (live(view, operands[0]), live(view, operands[1]));
        by_width!(self.bank.width, T => self.rows::<T>().put(found, owners, leaves, live(view, operands[2])));
    }

    fn rows<T: Lane>(&mut self) -> Rows<'_, T> {
        Rows { bank: self.bank, pitch: self.pitch, cells: cast_slice_mut(&mut self.words) }
    }
}

fn live<'a, T: Lane>(view: &View<'a>, operand: Operand) -> &'a [T] {
    operand.register().map_or(&[], |register| view.live(register))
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

    /// `owners` gives each lane's own lane of the bank, and rises. `places` is scratch space.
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

    #[inline(never)]
    fn put(self, lanes: &mut Vec<u16>, owners: &[u16], leaves: &[u16], numbers: &[T]) {
        let Self { bank, pitch, cells } = self;
        // With one length, one check of bounds serves for all three.
        let (leaves, numbers) = (&leaves[..owners.len()], &numbers[..owners.len()]);
        let write = move |lane: u16| {
            let lane = usize::from(lane);
            (usize::from(owners[lane]), usize::from(leaves[lane]), numbers[lane])
        };
        if let Some(Tree::Minima { place_bits }) = bank.tree {
            lower_leaders(cells, lanes, write, place_bits);
        }
        let writes = lanes.iter().map(|lane| write(*lane));
        match bank.tree {
            None => {
                for (owner, leaf, number) in writes {
                    cells[leaf * pitch + owner] = number;
                }
            }
            Some(Tree::Sums) => {
                for (owner, leaf, number) in writes {
                    climb(&mut cells[owner..], pitch, bank.leaves + leaf, number, sum);
                }
            }
            Some(Tree::Minima { place_bits }) => {
                for (owner, leaf, key) in writes {
                    let cells = &mut cells[owner..];
                    let (least, leader) = (cells[0], leaf_of(cells[0], place_bits));
                    if leader != leaf && least != cells[pitch] {
                        climb(cells, pitch, bank.leaves + leader, least, T::min);
                    }
                    climb(cells, pitch, bank.leaves + leaf, key, T::min);
                }
            }
        }
    }
}

fn leaf_of<T: Lane>(key: T, place_bits: u32) -> usize {
    key.wide() as usize & ((1 << place_bits) - 1)
}

/// The least key often falls further, as when the weakest is hit again. That is noted in row 0 alone, until
/// another leaf is written. This leaves in `lanes` those that have more to do.
#[inline(never)]
fn lower_leaders<T: Lane>(
    roots: &mut [T],
    lanes: &mut Vec<u16>,
    write: impl Fn(u16) -> (usize, usize, T),
    place_bits: u32,
) {
    let (listed, mut left) = (lanes.as_mut_slice(), 0);
    for at in 0..listed.len() {
        let lane = listed[at];
        let (owner, leaf, key) = write(lane);
        let least = roots[owner];
        let leads = (leaf_of(least, place_bits) == leaf) & (key <= least);
        roots[owner] = select_unpredictable(leads, key, least);
        listed[left] = lane;
        left += usize::from(!leads);
    }
    lanes.truncate(left);
}

/// Writes a leaf of the first lane, and every row from there to the root.
#[inline(always)]
fn climb<T: Lane>(cells: &mut [T], pitch: usize, mut row: usize, mut number: T, join: impl Fn(T, T) -> T) {
    while row > 1 {
        cells[row * pitch] = number;
        (number, row) = (join(number, cells[(row ^ 1) * pitch]), row / 2);
    }
    (cells[0], cells[pitch]) = (number, number);
}

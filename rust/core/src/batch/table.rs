//! Draws from any finite distribution with one lookup, however many dice it stands for.
//!
//! Each entry owns a share of the 64-bit numbers, within 2^-63 of its chance. A guide, indexed by a
//! number's first few bits, gives the entry at once. Only where two shares meet inside one cell of the
//! guide are the other bits drawn. That takes a quarter of the random bits that an alias table needs.

use dashu_int::UBig;

use super::code::{Ticks, Width};
use super::vector::{self, Lane, by_width};
use crate::program::Range;

/// What the guide holds where it cannot tell. Entries are never negative.
const UNSURE: i64 = -1;
const LOOKUP_TICKS: Ticks = 42;
const SEARCH_TICKS: Ticks = 2000;

#[derive(Debug)]
pub struct Table {
    entries: Vec<i64>,
    /// The last number in each entry's share.
    ends: Vec<u64>,
    /// Cells of `width`, packed.
    guide: Vec<u64>,
    bits: u32,
    width: Width,
    unsure_cells: u64,
}

impl Table {
    /// From entries that are not negative, each with its weight.
    pub fn new<'a>(weighted: impl Iterator<Item = (i64, &'a UBig)>, total: &UBig) -> Self {
        let (mut entries, mut ends, mut passed) = (Vec::new(), Vec::new(), UBig::ZERO);
        for (entry, weight) in weighted {
            passed += weight;
            let end = u64::try_from(((&passed << 64) / total).max(UBig::ONE) - 1_u8).unwrap_or(u64::MAX);
            if ends.last() != Some(&end) {
                entries.push(entry);
                ends.push(end);
            }
        }
        let width = Width::of(Range::new(UNSURE, entries.iter().copied().max().unwrap_or(0)));
        let likely = ends.chunk_by(|a, b| a >> 50 == b >> 50).count();
        let bits = match likely {
            0..8 => 12,
            8..128 => 14,
            _ => 16,
        };
        let guide = vec![u64::MAX; (width.bytes() << bits) / 8];
        let mut table = Self { entries, ends, guide, bits, width, unsure_cells: 1 << bits };
        by_width!(width, T => table.write_guide::<T>());
        table
    }

    fn write_guide<T: Lane>(&mut self) {
        let (cells, cell) = (bytemuck::cast_slice_mut::<u64, T>(&mut self.guide), 1_u128 << (64 - self.bits));
        let mut start = 0_u128;
        for (entry, end) in self.entries.iter().zip(&self.ends) {
            let next = u128::from(*end) + 1;
            if let Some(whole) = cells.get_mut(start.div_ceil(cell) as usize..(next / cell) as usize) {
                whole.fill(T::wrap(*entry));
                self.unsure_cells -= whole.len() as u64;
            }
            start = next;
        }
    }

    pub fn highest(&self) -> i64 {
        self.entries.iter().copied().max().unwrap_or(0)
    }

    pub fn width(&self) -> Width {
        self.width
    }

    /// The cost of a draw, with its random words.
    pub fn ticks(&self) -> Ticks {
        LOOKUP_TICKS + ((SEARCH_TICKS * self.unsure_cells) >> self.bits)
    }

    /// Turns random words into entries. `more` gives further random bits for the lanes below `live`.
    pub fn draw<T: Lane>(
        &self,
        out: &mut [T],
        words: &[u16],
        live: usize,
        found: &mut Vec<u16>,
        mut more: impl FnMut() -> u64,
    ) {
        let cells = bytemuck::cast_slice::<u64, T>(&self.guide);
        match self.bits {
            12 => look_up::<T, { 1 << 12 }>(out, words, cells),
            14 => look_up::<T, { 1 << 14 }>(out, words, cells),
            _ => look_up::<T, { 1 << 16 }>(out, words, cells),
        }
        vector::find_rare(found, live, out, out, |entry, _| entry < T::zero());
        for lane in found.iter().map(|lane| usize::from(*lane)) {
            let number = u64::from(words[lane]) << (64 - self.bits) | more() >> self.bits;
            out[lane] = T::wrap(self.entries[self.ends.partition_point(|end| *end < number)]);
        }
    }
}

/// A guide of a size known when compiling needs no bounds checks.
fn look_up<T: Lane, const CELLS: usize>(out: &mut [T], words: &[u16], cells: &[T]) {
    let cells = &cells[..CELLS];
    for (out, words) in out.as_chunks_mut::<8>().0.iter_mut().zip(words.as_chunks::<8>().0) {
        for (out, word) in out.iter_mut().zip(words) {
            *out = cells[usize::from(*word) % CELLS];
        }
    }
}

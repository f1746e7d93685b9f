//! Dense counters for the joint outcomes of a few registers.

use smallvec::SmallVec;

use crate::batch::code::{Register, Width};
use crate::batch::machine::View;
use crate::batch::vector::{Lane, by_width, vectorised};
use crate::program::Range;

/// The cells that a byte can tell apart, which are the quickest to count.
pub const SMALL_GRID: u64 = 256;
/// For this few cells, one vector pass for each beats one increment for each lane.
const FEW_CELLS: usize = 20;
/// Neighbouring lanes count in different copies of a small grid, so that they do not wait for each other.
const COPIES: usize = 4;

pub type Outcome = SmallVec<[i64; 2]>;

pub fn cells(bounds: &[Range]) -> u64 {
    bounds.iter().map(|range| range.high.abs_diff(range.low).saturating_add(1)).fold(1, u64::saturating_mul)
}

/// Scratch space for each lane's cell.
#[derive(Default)]
pub struct Keys {
    narrow: Vec<u8>,
    wide: Vec<u32>,
}

/// Counts for every outcome within some bounds. The last slot changes fastest.
#[derive(Default)]
pub struct Grid {
    pub bounds: Vec<Range>,
    counts: Vec<u64>,
}

impl Grid {
    pub fn new(bounds: Vec<Range>) -> Self {
        Self { counts: vec![0; cells(&bounds) as usize], bounds }
    }

    pub fn is_ready(&self) -> bool {
        !self.counts.is_empty()
    }

    pub fn count(&mut self, view: &View, sources: &[Register], keys: &mut Keys) {
        let small = self.counts.len() as u64 <= SMALL_GRID;
        if let [source @ Register { width: Width::I8, .. }] = sources
            && small
        {
            self.count_bytes(view.live(*source), self.bounds[0].low as u8);
        } else if small {
            self.write_keys(view, sources, &mut keys.narrow);
            self.count_bytes(&keys.narrow, 0);
        } else {
            self.write_keys(view, sources, &mut keys.wide);
            let counts = self.counts.as_mut_slice();
            keys.wide.iter().for_each(|key| counts[*key as usize] += 1);
        }
    }

    fn write_keys<K: Lane>(&self, view: &View, sources: &[Register], keys: &mut Vec<K>) {
        keys.clear();
        keys.resize(view.lanes, K::zero());
        for (source, range) in sources.iter().zip(&self.bounds) {
            by_width!(source.width, T => extend_keys::<K, T>(keys, view.live(*source), *range));
        }
    }

    /// `first` is the byte that stands for the first cell.
    fn count_bytes(&mut self, bytes: &[u8], first: u8) {
        let (few, byte_of) = (self.counts.len() <= FEW_CELLS, |cell: usize| first.wrapping_add(cell as u8));
        if few {
            let mut rest = bytes.len();
            for cell in 1..self.counts.len() {
                let count = bytecount::count(bytes, byte_of(cell));
                self.counts[cell] += count as u64;
                rest -= count;
            }
            self.counts[0] += rest as u64;
            return;
        }
        let (mut copies, (rows, rest)) = ([[0_u32; 256]; COPIES], bytes.as_chunks::<COPIES>());
        for row in rows {
            for (copy, byte) in copies.iter_mut().zip(row) {
                copy[usize::from(*byte)] += 1;
            }
        }
        rest.iter().for_each(|byte| copies[0][usize::from(*byte)] += 1);
        for (cell, count) in self.counts.iter_mut().enumerate() {
            *count += copies.iter().map(|copy| u64::from(copy[usize::from(byte_of(cell))])).sum::<u64>();
        }
    }

    /// The outcomes that came up, in rising order.
    pub fn seen(&self) -> impl Iterator<Item = (Outcome, u64)> {
        self.counts.iter().copied().enumerate().filter(|(_, count)| *count > 0).map(|(mut cell, count)| {
            let mut outcome: Outcome = self.bounds.iter().map(|range| range.low).collect();
            for (number, range) in outcome.iter_mut().zip(&self.bounds).rev() {
                let span = cells(&[*range]) as usize;
                // Dividing is slow, and a lone slot never needs it.
                let (rest, offset) = if cell < span { (0, cell) } else { (cell / span, cell % span) };
                (cell, *number) = (rest, *number + offset as i64);
            }
            (outcome, count)
        })
    }
}

fn extend_keys<K: Lane, T: Lane>(keys: &mut [K], lanes: &[T], range: Range) {
    let (span, low) = (K::wrap(cells(&[range]) as i64), K::wrap(range.low));
    vectorised(
        #[inline(always)]
        move || {
            for (key, lane) in keys.iter_mut().zip(lanes) {
                *key = key.wrapping_mul(&span).wrapping_add(&K::wrap(lane.wide())).wrapping_sub(&low);
            }
        },
    );
}

//! Dense counters for the joint outcomes of a few registers.

use smallvec::SmallVec;

use crate::batch::code::{Register, Width};
use crate::batch::machine::View;
use crate::batch::vector::{Lane, by_width, vectorised};
use crate::program::Range;

/// A grid this small stays in the first cache.
pub const SMALL_GRID: u64 = 1 << 10;
/// For this few cells, one vector pass for each beats one increment for each lane.
const FEW_CELLS: usize = 24;
/// Neighbouring lanes count in different copies of a small grid, so that they do not wait for each other.
const COPIES: usize = 4;

pub type Outcome = SmallVec<[i64; 2]>;

pub fn cells(bounds: &[Range]) -> u64 {
    bounds.iter().map(|range| range.high.abs_diff(range.low).saturating_add(1)).fold(1, u64::saturating_mul)
}

/// Counts for every outcome within some bounds. The last slot changes fastest.
#[derive(Default)]
pub struct Grid {
    pub bounds: Vec<Range>,
    pub cells: usize,
    counts: Vec<u64>,
}

impl Grid {
    pub fn new(bounds: Vec<Range>) -> Self {
        let cells = cells(&bounds) as usize;
        let copies = if cells as u64 <= SMALL_GRID { COPIES } else { 1 };
        Self { bounds, cells, counts: vec![0; cells * copies] }
    }

    pub fn count(&mut self, view: &View, sources: &[Register], keys: &mut Vec<u32>) {
        if let [source @ Register { width: Width::I8, .. }] = sources {
            let (lanes, low) = (view.live::<i8>(*source), self.bounds[0].low);
            if self.cells > FEW_CELLS {
                return self.increment(lanes, |lane| (lane.wide() - low) as usize);
            }
            let mut rest = lanes.len();
            for cell in 1..self.cells {
                let count = bytecount::count(view.live(*source), (low + cell as i64) as u8);
                self.counts[cell] += count as u64;
                rest -= count;
            }
            return self.counts[0] += rest as u64;
        }
        keys.clear();
        keys.resize(view.lanes, 0);
        for (source, range) in sources.iter().zip(&self.bounds) {
            by_width!(source.width, T => extend_keys::<T>(keys, view.live(*source), *range));
        }
        self.increment(keys, |key| key as usize);
    }

    fn increment<T: Copy>(&mut self, lanes: &[T], cell: impl Fn(T) -> usize) {
        let apart = if self.counts.len() > self.cells { self.cells } else { 0 };
        let ((rows, rest), counts) = (lanes.as_chunks::<COPIES>(), self.counts.as_mut_slice());
        for row in rows {
            for (copy, lane) in row.iter().enumerate() {
                counts[copy * apart + cell(*lane)] += 1;
            }
        }
        rest.iter().for_each(|lane| counts[cell(*lane)] += 1);
    }

    /// The outcomes that came up, in rising order.
    pub fn seen(&self) -> impl Iterator<Item = (Outcome, u64)> {
        let counts =
            (0..self.cells).map(|cell| (cell, self.counts[cell..].iter().step_by(self.cells).sum::<u64>()));
        counts.filter(|(_, count)| *count > 0).map(|(mut cell, count)| {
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

fn extend_keys<T: Lane>(keys: &mut [u32], lanes: &[T], range: Range) {
    let (span, low) = (cells(&[range]) as u32, range.low as u32);
    vectorised(
        #[inline(always)]
        move || {
            for (key, lane) in keys.iter_mut().zip(lanes) {
                *key = *key * span + (lane.wide() as u32).wrapping_sub(low);
            }
        },
    );
}

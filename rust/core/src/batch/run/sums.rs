//! Each row's sum and sum of squares, for sweeps that want a mean and an interval for every row.

use std::ops::Range;
use std::sync::Mutex;

use super::schedule::{Collector, locked};
use super::{Batch, Run, Tile};
use crate::batch::column::row_spans;
use crate::batch::vector::{Lane, by_width, vectorised};
use crate::{Error, Result};

/// Whole numbers, so that the order of adding makes no difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowSums {
    pub sum: i128,
    pub squares: u128,
}

impl RowSums {
    /// Of at most a tile of lanes. Squares that overflow stick at the maximum.
    fn of<T: Lane>(lanes: &[T]) -> Self {
        if size_of::<T>() > 2 {
            let each = lanes.iter().map(|lane| i128::from(lane.wide()));
            return each
                .map(|sum| Self { sum, squares: (sum * sum) as u128 })
                .fold(Self::default(), Self::plus);
        }
        vectorised(
            #[inline(always)]
            move || {
                let (mut sum, mut squares) = (0_i32, 0_u64);
                for lane in lanes.iter().map(|lane| lane.wide() as i32) {
                    sum += lane;
                    squares += u64::from((lane * lane) as u32);
                }
                Self { sum: sum.into(), squares: squares.into() }
            },
        )
    }

    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares.saturating_add(other.squares) }
    }
}

struct Adder<'a> {
    slots: &'a [usize],
    repeats: u64,
    totals: &'a Mutex<Vec<Vec<RowSums>>>,
    /// One tile's sums, worked out before the totals are locked.
    fresh: Vec<(usize, RowSums)>,
}

impl Collector for Adder<'_> {
    type Share = ();

    fn collect(&mut self, _: &mut (), tile: &Tile) -> Result<()> {
        for (place, source) in self.slots.iter().map(|slot| tile.outputs[*slot]).enumerate() {
            let spans = row_spans(tile.first_trial, tile.view.lanes, self.repeats);
            by_width!(source.width, T => {
                let lanes = tile.view.live::<T>(source);
                self.fresh.extend(spans.map(|(row, span)| (row, RowSums::of(&lanes[span]))));
            });
            let totals = &mut locked(self.totals)[place];
            self.fresh.drain(..).for_each(|(row, sums)| totals[row] = totals[row].plus(sums));
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// For each slot, the sums of each row's trials among these blocks.
    pub fn row_sums(&self, run: Run, blocks: Range<u64>, slots: &[usize]) -> Result<Vec<Vec<RowSums>>> {
        self.check_slots(slots)?;
        let totals = Mutex::new(vec![vec![RowSums::default(); self.rows]; slots.len()]);
        self.schedule(
            run,
            blocks,
            slots,
            |_| (),
            || Adder { slots, repeats: self.repeats(), totals: &totals, fresh: Vec::new() },
        )?;
        let totals = std::mem::take(&mut *locked(&totals));
        if totals.iter().flatten().any(|sums| sums.squares == u128::MAX) {
            return Err(Error::limit("a sum of squares is past the limit of 128 bits"));
        }
        Ok(totals)
    }
}

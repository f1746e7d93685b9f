//! Counts outcomes in memory that does not grow with the trials.
//!
//! Proven ranges can be far wider than what comes up, so each thread counts in a dense grid around the
//! outcomes that it has seen. Outcomes too scattered for a grid go to a hash map.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::schedule::{Collector, locked};
use super::{Batch, Run, Tile};
use crate::batch::code::{Operand, Register, Width};
use crate::batch::machine::View;
use crate::batch::vector::{self, Lane, by_width, vectorised};
use crate::program::Range;
use crate::{Error, Result};

/// The most different outcomes that one tally keeps.
const MOST_OUTCOMES: usize = 1_500_000;
const MOST_CELLS: u64 = 1 << 21;
/// A grid this small is made for the proven ranges, which saves looking at each tile's.
const SMALL_GRID: u64 = 1 << 11;
/// For this few cells, one vector pass for each beats one increment for each lane.
const FEW_CELLS: usize = 24;
/// Neighbouring lanes count in different copies of a small grid, so that they do not wait for each other.
const COPIES: usize = 4;

type Outcome = SmallVec<[i64; 2]>;
type Counts = FxHashMap<Outcome, u64>;

/// The joint outcomes of a group of slots, in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// One number for each slot, for one outcome after another.
    pub outcomes: Vec<i64>,
    pub counts: Vec<u64>,
}

fn cells(bounds: &[Range]) -> u64 {
    bounds.iter().map(|range| range.high.abs_diff(range.low).saturating_add(1)).fold(1, u64::saturating_mul)
}

fn check_size(outcomes: usize) -> Result<()> {
    if outcomes <= MOST_OUTCOMES {
        return Ok(());
    }
    Err(Error::limit(format!(
        "past the limit of {MOST_OUTCOMES} different outcomes in one tally; sample gives every trial instead"
    )))
}

/// Counts for every outcome within some bounds. The last slot changes fastest.
#[derive(Default)]
struct Grid {
    bounds: Vec<Range>,
    cells: usize,
    counts: Vec<u64>,
}

impl Grid {
    fn new(bounds: Vec<Range>) -> Self {
        let cells = cells(&bounds) as usize;
        let copies = if cells as u64 <= SMALL_GRID { COPIES } else { 1 };
        Self { bounds, cells, counts: vec![0; cells * copies] }
    }

    fn count(&mut self, view: &View, sources: &[Register], keys: &mut Vec<u32>) {
        if let [source @ Register { width: Width::I8, .. }] = sources {
            let (lanes, low) = (view.live::<i8>(*source), self.bounds[0].low);
            if self.cells > FEW_CELLS {
                return self.increment(lanes, |lane| (lane.wide() - low) as usize);
            }
            let mut rest = lanes.len();
            for cell in 1..self.cells {
                let count = vector::count(lanes, (low + cell as i64) as i8);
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

    fn seen(&self) -> impl Iterator<Item = (Outcome, u64)> {
        let counts =
            (0..self.cells).map(|cell| (cell, self.counts[cell..].iter().step_by(self.cells).sum::<u64>()));
        counts.filter(|(_, count)| *count > 0).map(|(mut cell, count)| {
            let mut outcome: Outcome = self.bounds.iter().map(|range| range.low).collect();
            for (number, range) in outcome.iter_mut().zip(&self.bounds).rev() {
                let span = cells(&[*range]) as usize;
                *number += (cell % span) as i64;
                cell /= span;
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

/// One thread's counts for one group of slots.
struct Group<'a> {
    sources: Vec<Register>,
    proven: Vec<Range>,
    grid: Grid,
    total: &'a Mutex<Counts>,
}

impl Group<'_> {
    fn add(&self, counts: impl Iterator<Item = (Outcome, u64)>) -> Result<()> {
        let mut total = locked(self.total);
        for (outcome, count) in counts {
            *total.entry(outcome).or_default() += count;
            check_size(total.len())?;
        }
        Ok(())
    }

    /// Makes the grid hold this tile's outcomes, unless it would be too large.
    fn make_room(&mut self, view: &View, most_cells: u64) -> Result<bool> {
        if self.grid.cells > 0 && self.grid.bounds == self.proven {
            return Ok(true);
        }
        let mut bounds = self.proven.clone();
        if cells(&bounds) > SMALL_GRID {
            let mut fits = true;
            for (place, source) in self.sources.iter().enumerate() {
                let (low, high) = by_width!(source.width, T => vector::bounds::<T>(view.live(*source)));
                let (seen, old) = (Range::new(low, high), self.grid.bounds.get(place).copied());
                bounds[place] = old.filter(|old| seen.within(*old)).unwrap_or_else(|| {
                    fits = false;
                    with_margin(seen.union(old.unwrap_or(seen)), self.proven[place])
                });
            }
            if fits || cells(&bounds) > most_cells {
                return Ok(fits);
            }
        }
        let old = std::mem::replace(&mut self.grid, Grid::new(bounds));
        self.add(old.seen()).map(|()| true)
    }
}

/// Room to grow, so that a grid is seldom made again.
fn with_margin(seen: Range, proven: Range) -> Range {
    let margin = (seen.high.abs_diff(seen.low) / 4) as i64;
    Range::new(proven.clamp(seen.low.saturating_sub(margin)), proven.clamp(seen.high.saturating_add(margin)))
}

struct Counter<'a> {
    groups: Vec<Group<'a>>,
    most_cells: u64,
    keys: Vec<u32>,
}

impl Collector for Counter<'_> {
    type Share = ();

    fn collect(&mut self, _: &mut (), tile: &Tile) -> Result<()> {
        let view = &tile.view;
        for group in &mut self.groups {
            if group.make_room(view, self.most_cells)? {
                group.grid.count(view, &group.sources, &mut self.keys);
            } else {
                let outcome = |lane| {
                    group.sources.iter().map(|source| view.number(Operand::Register(*source), lane)).collect()
                };
                group.add((0..view.lanes).map(|lane| (outcome(lane), 1)))?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.groups.iter().try_for_each(|group| group.add(group.grid.seen()))
    }
}

impl Batch<'_> {
    /// Counts the joint outcomes of each group of slots over these blocks.
    pub fn tally(&self, run: Run, blocks: std::ops::Range<u64>, groups: &[Vec<usize>]) -> Result<Vec<Tally>> {
        let slots = groups.concat();
        self.check_slots(&slots)?;
        let totals: Vec<Mutex<Counts>> = groups.iter().map(|_| Mutex::default()).collect();
        let trials = self.trials_of(&blocks);
        let most_cells = (trials.end - trials.start).saturating_mul(16).min(MOST_CELLS);
        self.schedule(
            run,
            blocks,
            &slots,
            |_| (),
            || {
                let groups = groups.iter().zip(&totals).map(|(slots, total)| Group {
                    sources: slots.iter().map(|slot| self.plan.outputs[*slot]).collect(),
                    proven: slots.iter().map(|slot| self.plan.ranges()[*slot]).collect(),
                    grid: Grid::default(),
                    total,
                });
                Counter { groups: groups.collect(), most_cells, keys: Vec::new() }
            },
        )?;
        let sorted = |total: &Mutex<Counts>| {
            let mut seen: Vec<(Outcome, u64)> = std::mem::take(&mut *locked(total)).into_iter().collect();
            seen.sort_unstable();
            let outcomes = seen.iter().flat_map(|(outcome, _)| outcome).copied().collect();
            Tally { outcomes, counts: seen.iter().map(|(_, count)| *count).collect() }
        };
        Ok(totals.iter().map(sorted).collect())
    }
}

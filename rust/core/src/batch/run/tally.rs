//! Counts outcomes in memory that does not grow with the trials.
//!
//! Proven ranges can be far wider than what comes up, so each thread counts in a dense grid around the
//! outcomes that it has seen. Outcomes too scattered for a grid go to a hash map.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::grid::{Grid, Keys, Outcome, SMALL_GRID, cells};
use super::schedule::{Collector, locked};
use super::{Batch, Run, Tile};
use crate::batch::code::{Operand, Register};
use crate::batch::machine::View;
use crate::batch::vector::{self, by_width};
use crate::program::Range;
use crate::{Error, Result};

/// The most different outcomes that one tally keeps, and so the most cells in a grid.
const MOST_OUTCOMES: usize = crate::Limits::TALLIED;
/// A thread hands over its scattered outcomes when it has this many.
const MOST_SCATTERED: usize = 100_000;

/// The joint outcomes of a group of slots, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// One number for each slot, for one outcome after another.
    pub outcomes: Vec<i64>,
    pub counts: Vec<u64>,
}

impl Tally {
    /// Merges in more counts, which come in rising order.
    fn add(&mut self, width: usize, more: impl Iterator<Item = (Outcome, u64)>) -> Result<()> {
        let mut more = more.peekable();
        if more.peek().is_none() {
            return Ok(());
        }
        let old = std::mem::take(self);
        for (place, mut count) in old.counts.into_iter().enumerate() {
            let known = &old.outcomes[place * width..][..width];
            while let Some((outcome, extra)) = more.next_if(|(outcome, _)| **outcome <= *known) {
                if *outcome == *known { count += extra } else { self.push(&outcome, extra) }
            }
            self.push(known, count);
        }
        more.for_each(|(outcome, count)| self.push(&outcome, count));
        if self.counts.len() > MOST_OUTCOMES {
            return Err(Error::limit(format!(
                "past the limit of {MOST_OUTCOMES} different outcomes in one tally; sample gives every trial instead"
            )));
        }
        Ok(())
    }

    fn push(&mut self, outcome: &[i64], count: u64) {
        self.outcomes.extend(outcome.iter().copied());
        self.counts.push(count);
    }
}

/// One thread's counts for one group of slots.
struct Group<'a> {
    sources: Vec<Register>,
    proven: Vec<Range>,
    grid: Grid,
    scattered: FxHashMap<Outcome, u64>,
    total: &'a Mutex<Tally>,
}

impl Group<'_> {
    fn hand_over_grid(&mut self, next: Grid) -> Result<()> {
        locked(self.total).add(self.sources.len(), std::mem::replace(&mut self.grid, next).seen())
    }

    fn hand_over_scattered(&mut self) -> Result<()> {
        let mut counts: Vec<_> = self.scattered.drain().collect();
        counts.sort_unstable();
        locked(self.total).add(self.sources.len(), counts.into_iter())
    }

    fn scatter(&mut self, view: &View) -> Result<()> {
        for lane in 0..view.lanes {
            let outcome = self.sources.iter().map(|source| view.number(Operand::Register(*source), lane));
            *self.scattered.entry(outcome.collect()).or_default() += 1;
        }
        if self.scattered.len() < MOST_SCATTERED { Ok(()) } else { self.hand_over_scattered() }
    }

    /// Makes the grid hold this tile's outcomes, unless it would be too large.
    fn make_room(&mut self, view: &View, most_cells: u64) -> Result<bool> {
        if self.grid.is_ready() && self.grid.bounds == self.proven {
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
        self.hand_over_grid(Grid::new(bounds)).map(|()| true)
    }
}

/// Room to grow, so that a grid is seldom made again.
fn with_margin(seen: Range, proven: Range) -> Range {
    let margin = (seen.high.abs_diff(seen.low) / 8) as i64;
    Range::new(proven.clamp(seen.low.saturating_sub(margin)), proven.clamp(seen.high.saturating_add(margin)))
}

struct Counter<'a> {
    groups: Vec<Group<'a>>,
    most_cells: u64,
    keys: Keys,
}

impl Collector for Counter<'_> {
    type Share = ();

    fn collect(&mut self, _: &mut (), tile: &Tile) -> Result<()> {
        let view = &tile.view;
        for group in &mut self.groups {
            if group.make_room(view, self.most_cells)? {
                group.grid.count(view, &group.sources, &mut self.keys);
            } else {
                group.scatter(view)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.groups.iter_mut().try_for_each(|group| {
            group.hand_over_grid(Grid::default()).and_then(|()| group.hand_over_scattered())
        })
    }
}

impl Batch<'_> {
    /// Counts the joint outcomes of each group of slots over these blocks.
    pub fn tally(&self, run: Run, blocks: std::ops::Range<u64>, groups: &[Vec<usize>]) -> Result<Vec<Tally>> {
        let slots = groups.concat();
        self.check_slots(&slots)?;
        let totals: Vec<Mutex<Tally>> = groups.iter().map(|_| Mutex::default()).collect();
        let trials = self.trials_of(&blocks);
        let most_cells = (trials.end - trials.start).saturating_mul(16).min(MOST_OUTCOMES as u64);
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
                    scattered: FxHashMap::default(),
                    total,
                });
                Counter { groups: groups.collect(), most_cells, keys: Keys::default() }
            },
        )?;
        Ok(totals.iter().map(|total| std::mem::take(&mut *locked(total))).collect())
    }
}

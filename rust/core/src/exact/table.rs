//! A joint distribution, and the ways of building one from others.

use std::borrow::Borrow;
use std::cmp::Ordering;

use super::rows::{Cells, Rows};
use super::{Ledger, Meter, Weight};
use crate::Result;

/// The work of finding a row in a small table, besides that for each of its cells.
const LOOKUP_WORK: usize = 14;
/// Each time a table grows by this many rows more lookups miss the cache, until all of them do.
const CACHED_ROWS: usize = 1 << 15;
const MISS_WORK: usize = 200;
/// A table in the making takes room for this many weights at once.
const ROWS_AT_A_TIME: usize = 16;

/// Distinct rows of integers, each with a weight. The weights and `unresolved` add up to `total`.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<W> {
    pub width: usize,
    /// The rows, end to end.
    pub cells: Vec<i64>,
    pub weights: Vec<W>,
    pub unresolved: W,
    pub total: W,
}

impl<W: Weight> Table<W> {
    pub(super) fn certain(row: &[i64]) -> Self {
        Self::whole(row.len(), row.to_vec(), vec![W::one()], W::one())
    }

    pub(super) fn whole(width: usize, cells: Vec<i64>, weights: Vec<W>, total: W) -> Self {
        Self { width, cells, weights, unresolved: W::default(), total }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    pub fn row(&self, place: usize) -> &[i64] {
        &self.cells[place * self.width..][..self.width]
    }

    #[inline]
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = (&[i64], &W)> {
        self.weights.iter().enumerate().map(|(place, weight)| (self.row(place), weight))
    }

    pub(super) fn is_certain(&self) -> bool {
        self.len() == 1 && self.unresolved.is_zero()
    }

    pub(super) fn resolved(&self) -> W {
        self.total.minus(&self.unresolved)
    }

    pub(super) fn bytes(&self) -> usize {
        100 + self.len() * row_bytes(self.width, self.total.words())
    }

    /// The words that each draw from this table adds to a denominator.
    pub(super) fn words_each(&self) -> f64 {
        (self.total.ratio(&W::one()).log2() / 64.0).min(self.total.words() as f64)
    }

    /// In lowest terms, which for floats means a total of 1.
    pub(super) fn reduced(mut self) -> Self {
        let one = W::one();
        if self.total == one {
            return self;
        }
        let mut weights = self.weights.iter().chain(std::iter::once(&self.unresolved));
        let narrow = |divisor: W, weight| Some(divisor.common(weight)).filter(|divisor| *divisor != one);
        let Some(divisor) = weights.try_fold(self.total.clone(), narrow) else { return self };
        for weight in self.weights.iter_mut().chain([&mut self.unresolved, &mut self.total]) {
            *weight = weight.over(&divisor);
        }
        self
    }

    pub(super) fn sorted(mut self) -> Self {
        if !(0..self.len()).is_sorted_by_key(|place| self.row(place)) {
            // With each row's first cell at hand, most comparisons miss no cache.
            let mut order: Vec<(i64, usize)> =
                self.cells.iter().copied().step_by(self.width).zip(0..).collect();
            order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.row(a.1).cmp(self.row(b.1))));
            self.cells = order.iter().flat_map(|(_, place)| self.row(*place)).copied().collect();
            self.weights = order.iter().map(|(_, place)| std::mem::take(&mut self.weights[*place])).collect();
        }
        self
    }

    /// The rows of a sorted table that begin in this way.
    fn starting(&self, start: &[i64]) -> std::ops::Range<usize> {
        let first_not = |is_before: fn(Ordering) -> bool| {
            let (mut low, mut high) = (0, self.len());
            while low < high {
                let middle = low.midpoint(high);
                if is_before(self.row(middle)[..start.len()].cmp(start)) {
                    low = middle + 1
                } else {
                    high = middle
                }
            }
            low
        };
        first_not(Ordering::is_lt)..first_not(Ordering::is_le)
    }

    /// The distribution of the rest of a row, once its start has been drawn from `starts`. Both tables are sorted.
    pub(super) fn given(&self, start: &[i64], starts: &Self) -> Self {
        let mut rest = Self::whole(self.width - start.len(), Vec::new(), Vec::new(), W::default());
        for place in self.starting(start) {
            rest.cells.extend(&self.row(place)[start.len()..]);
            rest.weights.push(self.weights[place].clone());
            rest.total.add(&self.weights[place]);
        }
        if let Some(drawn) = starts.starting(start).next().filter(|_| !self.unresolved.is_zero()) {
            // This table may have been cut off sooner, and no chance may come out higher than it has it.
            rest.weights.iter_mut().for_each(|weight| *weight = weight.times(&starts.total));
            let (found, drawn) = (rest.total.times(&starts.total), starts.weights[drawn].times(&self.total));
            rest.total = if drawn > found { drawn } else { found.clone() };
            rest.unresolved = rest.total.minus(&found);
        }
        if rest.total.is_zero() {
            return Self {
                unresolved: W::one(),
                ..Self::whole(rest.width, Vec::new(), Vec::new(), W::one())
            };
        }
        rest.reduced()
    }

    /// The distribution of a function of the row, which writes its result over the last one.
    pub(super) fn map(
        &self,
        width: usize,
        meter: &mut Meter,
        mut convert: impl FnMut(&[i64], &mut [i64]),
    ) -> Result<Self> {
        let (mut tally, mut converted, one) = (Tally::new(width), vec![0; width], W::one());
        for (row, weight) in self.rows() {
            convert(row, &mut converted);
            tally.add(&converted, weight, &one, meter)?;
        }
        Ok(tally.finish(self.unresolved.clone(), self.total.clone()))
    }

    /// The distribution that follows when each row leads on to a table of its own.
    pub(super) fn then(
        &self,
        width: usize,
        meter: &mut Meter,
        mut next: impl FnMut(&[i64], &mut Meter) -> Result<Self>,
    ) -> Result<Self> {
        let (mut parts, mut bytes) = (Vec::new(), 0);
        for (row, _) in self.rows() {
            let part = next(row, meter)?;
            bytes += part.bytes();
            meter.expect(0.0, bytes as f64)?;
            parts.push(part);
        }
        if self.is_certain() {
            return Ok(parts.swap_remove(0));
        }
        let (mut tally, shares) = (Tally::new(width), self.shares(&parts, meter)?);
        for (part, share) in parts.iter().zip(&shares.each) {
            for (row, weight) in part.rows() {
                tally.add(row, share, weight, meter)?;
            }
        }
        Ok(tally.finish(shares.unresolved, shares.total))
    }

    /// Puts the tables that the rows lead on to over one denominator. A lone table serves every row.
    pub(super) fn shares(&self, parts: &[impl Borrow<Self>], meter: &mut Meter) -> Result<Shares<W>> {
        let mut scale = W::one();
        for part in parts {
            let total = &part.borrow().total;
            meter.spend(4 * W::work(scale.words() + self.total.words(), total.words()))?;
            scale = scale.multiple(total);
        }
        meter.expect(0.0, (self.len() * row_bytes(0, scale.words() + self.total.words())) as f64)?;
        let mut unresolved = self.unresolved.times(&scale);
        let each = self.weights.iter().enumerate().map(|(place, weight)| {
            let part = parts.get(place).unwrap_or(&parts[0]).borrow();
            let share =
                if part.total == scale { weight.clone() } else { weight.times(&scale.over(&part.total)) };
            if !part.unresolved.is_zero() {
                unresolved.add(&share.times(&part.unresolved));
            }
            share
        });
        Ok(Shares { each: each.collect(), unresolved, total: self.total.times(&scale) })
    }
}

pub struct Shares<W> {
    /// What to multiply each table's weights by.
    pub each: Vec<W>,
    pub unresolved: W,
    pub total: W,
}

/// With room for the working copies made on the way to it.
pub fn row_bytes(width: usize, words: usize) -> usize {
    48 + 8 * width + 12 * words
}

/// A table in the making.
pub struct Tally<W: Weight> {
    rows: Rows,
    sums: W::Ledger,
}

impl<W: Weight> Tally<W> {
    pub fn new(width: usize) -> Self {
        Self::of(Rows::new(width))
    }

    pub fn of(rows: Rows) -> Self {
        Self { rows, sums: W::Ledger::of(ROWS_AT_A_TIME) }
    }

    /// Adds the product of two weights to a row.
    #[inline(always)]
    pub fn add<'a>(&mut self, row: impl Cells<'a>, left: &W, right: &W, meter: &mut Meter) -> Result<()> {
        let (known, width) = (self.rows.len(), self.rows.width);
        let place = self.rows.place(row);
        if place == known {
            let bytes = row_bytes(width, left.words() + right.words());
            meter.spend(bytes)?;
            meter.expect(0.0, (place * bytes) as f64)?;
            if place > 0 && place.is_multiple_of(ROWS_AT_A_TIME) {
                self.sums.resize(place + ROWS_AT_A_TIME);
            }
        }
        self.sums.add(place, left, right);
        let lookup = LOOKUP_WORK + (known / CACHED_ROWS * LOOKUP_WORK).min(MISS_WORK);
        meter.spend(lookup + 2 * width + W::work(left.words(), right.words()))
    }

    pub fn finish(self, unresolved: W, total: W) -> Table<W> {
        let (width, weights) =
            (self.rows.width, (0..self.rows.len()).map(|place| self.sums.get(place)).collect());
        Table { width, cells: self.rows.into_cells(), weights, unresolved, total }.reduced()
    }
}

//! Sums of independent values, which are products of polynomials.

use super::table::{Tally, row_bytes};
use super::{Meter, Table, Weight};
use crate::Result;
use crate::program::{Binary, Range};

/// A table of one column, with its values moved along and its weights multiplied.
pub struct Shifted<'a, W> {
    pub table: &'a Table<W>,
    pub by: i64,
    pub factor: &'a W,
}

/// The weights of all the parts added up, value by value. The total is left at 1.
pub fn overlay<W: Weight>(parts: &[Shifted<W>], meter: &mut Meter) -> Result<Table<W>> {
    let mut outlines: Vec<Outline> = Vec::with_capacity(parts.len());
    let (mut low, mut high, mut terms, mut words) = (i64::MAX, i64::MIN, 0, 0);
    for (place, part) in parts.iter().enumerate() {
        let repeated = place > 0 && std::ptr::eq(parts[place - 1].table, part.table);
        let outline = if repeated { outlines[place - 1] } else { Outline::of(part.table) };
        low = low.min(Binary::Add.apply(outline.range.low, part.by)?);
        high = high.max(Binary::Add.apply(outline.range.high, part.by)?);
        terms += part.table.len();
        words = words.max(outline.words + part.factor.words());
        outlines.push(outline);
    }
    if high.abs_diff(low) / 4 > terms as u64 {
        let mut tally = Tally::new(1);
        for part in parts {
            for (value, weight) in part.table.cells.iter().zip(&part.table.weights) {
                tally.add(&[value + part.by], weight, part.factor, meter)?;
            }
        }
        return Ok(tally.finish(W::default(), W::one()));
    }
    let span = high.abs_diff(low) as usize + 1;
    meter.expect(0.0, (span * row_bytes(1, words)) as f64)?;
    meter.spend(100 + span * (5 + 15 * words.min(6) + words))?;
    let mut sums = vec![W::Sum::default(); span];
    for (&Shifted { table, by, factor }, outline) in parts.iter().zip(outlines) {
        meter.spend(10 + table.len() * W::work(outline.words, factor.words()))?;
        if outline.unbroken {
            let sums = sums[(outline.range.low + by - low) as usize..].iter_mut();
            sums.zip(&table.weights).for_each(|(sum, weight)| W::add_product(sum, weight, factor));
        } else {
            for (value, weight) in table.cells.iter().zip(&table.weights) {
                W::add_product(&mut sums[(value + by - low) as usize], weight, factor);
            }
        }
    }
    Ok(Table::spaced(low, 1, sums.iter().map(W::summed)))
}

#[derive(Clone, Copy)]
struct Outline {
    range: Range,
    /// Whether the values rise by one at a time.
    unbroken: bool,
    words: usize,
}

impl Outline {
    fn of<W: Weight>(table: &Table<W>) -> Self {
        Self {
            range: table.range(0),
            unbroken: table.cells.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])),
            words: table.weights.iter().map(W::words).max().unwrap_or(0),
        }
    }
}

impl<W: Weight> Table<W> {
    /// One column of evenly spaced values, less those with no weight. The total is left at 1.
    pub(super) fn spaced(low: i64, step: i64, weights: impl Iterator<Item = W>) -> Self {
        let room = weights.size_hint().0;
        let mut table = Self::whole(1, Vec::with_capacity(room), Vec::with_capacity(room), W::one());
        for (place, weight) in weights.enumerate().filter(|(_, weight)| !weight.is_zero()) {
            // The value fits, even where its distance from `low` does not.
            table.cells.push(low.wrapping_add(step.wrapping_mul(place as i64)));
            table.weights.push(weight);
        }
        table
    }

    pub(super) fn range(&self, column: usize) -> Range {
        let values = self.cells.iter().skip(column).step_by(self.width);
        values.map(|value| Range::only(*value)).reduce(Range::union).unwrap_or(Range::only(0))
    }

    /// The distribution of a row of this table plus an independent row of the other.
    pub(super) fn plus(&self, other: &Self, meter: &mut Meter) -> Result<Self> {
        let (long, short) = if self.len() < other.len() { (other, self) } else { (self, other) };
        let each = W::work(long.total.words(), short.total.words()) as f64;
        let work = long.len() as f64 * short.len() as f64 * each;
        let sum = if self.width != 1 || short.len() == 0 {
            meter.expect(work, 0.0)?;
            let (mut tally, mut row) = (Tally::new(self.width), vec![0; self.width]);
            for (left, weight) in long.rows() {
                for (right, factor) in short.rows() {
                    for (cell, (left, right)) in row.iter_mut().zip(left.iter().zip(right)) {
                        *cell = Binary::Add.apply(*left, *right)?;
                    }
                    tally.add(&row, weight, factor, meter)?;
                }
            }
            tally.finish(W::default(), W::one())
        } else if let Some(sum) = W::long_product(long, short, work, meter)? {
            sum
        } else {
            meter.expect(work / 2.0, 0.0)?;
            let parts = short.rows().map(|(row, factor)| Shifted { table: long, by: row[0], factor });
            overlay(&parts.collect::<Vec<_>>(), meter)?
        };
        let mut unresolved = self.unresolved.times(&other.total);
        unresolved.add(&self.resolved().times(&other.unresolved));
        Ok(Self { unresolved, total: self.total.times(&other.total), ..sum })
    }
}

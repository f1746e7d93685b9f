//! Sums of independent values, which are products of polynomials, and the higher or lower of two.

use super::table::{Tally, row_bytes};
use super::{Ledger, Meter, Table, Weight};
use crate::Result;
use crate::program::{Binary, End, Range};

/// Floats in a row are added about this many times faster than scattered ones.
const FLOAT_LANES: usize = 4;

/// A table of one column, and what is worth knowing before it is used many times.
pub struct Column<'a, W> {
    table: &'a Table<W>,
    range: Range,
    /// Whether the values rise by one at a time.
    unbroken: bool,
    words: usize,
}

impl<'a, W: Weight> Column<'a, W> {
    pub fn of(table: &'a Table<W>) -> Self {
        let unbroken = table.cells.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        let range = match table.cells[..] {
            [low, .., high] if unbroken => Range::new(low, high),
            _ => table.range(0),
        };
        Self { table, range, unbroken, words: table.weights.iter().map(W::words).max().unwrap_or(0) }
    }
}

/// A column with its values moved along and its weights multiplied.
pub struct Shifted<'a, W> {
    pub column: &'a Column<'a, W>,
    pub by: i64,
    pub factor: &'a W,
}

/// The weights of all the parts added up, value by value. The total is left at 1.
pub fn overlay<'a, W: Weight + 'a>(
    parts: impl Iterator<Item = Shifted<'a, W>> + Clone,
    meter: &mut Meter,
) -> Result<Table<W>> {
    let (mut low, mut high, mut terms, mut words) = (i64::MAX, i64::MIN, 0, 0);
    for Shifted { column, by, factor } in parts.clone() {
        low = low.min(Binary::Add.apply(column.range.low, by)?);
        high = high.max(Binary::Add.apply(column.range.high, by)?);
        terms += column.table.len();
        words = words.max(column.words + factor.words());
    }
    if high.abs_diff(low) / 4 > terms as u64 {
        let mut tally = Tally::new(1);
        for Shifted { column, by, factor } in parts {
            for (value, weight) in column.table.rows() {
                tally.add(&[value[0] + by], weight, factor, meter)?;
            }
        }
        return Ok(tally.finish(W::default(), W::one()));
    }
    let span = high.abs_diff(low) as usize + 1;
    meter.expect(0.0, (span * row_bytes(1, words)) as f64)?;
    meter.spend(100 + span * (5 + 15 * words.min(6) + words))?;
    let mut sums = W::Ledger::of(span);
    for Shifted { column: &Column { table, range, unbroken, words }, by, factor } in parts {
        let lanes = if unbroken && !W::EXACT { FLOAT_LANES } else { 1 };
        meter.spend(10 + table.len() * W::work(words, factor.words()) / lanes)?;
        if unbroken {
            sums.add_run((range.low + by - low) as usize, factor, &table.weights);
        } else {
            sums.add_all(
                factor,
                table.cells.iter().map(|value| (value + by - low) as usize).zip(&table.weights),
            );
        }
    }
    Ok(Table::spaced(low, 1, (0..span).map(|place| sums.get(place))))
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
            meter.expect(work / FLOAT_LANES as f64, 0.0)?;
            let column = &Column::of(long);
            overlay(
                short.cells.iter().zip(&short.weights).map(|(&by, factor)| Shifted { column, by, factor }),
                meter,
            )?
        };
        Ok(sum.of_both(self, other))
    }

    /// The distribution of whichever of two independent values is nearer this end.
    pub(super) fn extreme(&self, other: &Self, end: End, meter: &mut Meter) -> Result<Self> {
        let sides = [self, other].into_iter().enumerate();
        let mut values: Vec<(i64, usize, &W)> = Vec::new();
        sides.for_each(|(side, table)| {
            values.extend(table.rows().map(|(row, weight)| (row[0], side, weight)))
        });
        values.sort_by_key(|(value, ..)| *value);
        if end == End::Lowest {
            values.reverse();
        }
        // Each value beats those of the other side that came before it.
        let (mut tally, mut passed) = (Tally::new(1), [W::default(), W::default()]);
        for (value, side, weight) in values {
            if !passed[1 - side].is_zero() {
                tally.add(&[value], weight, &passed[1 - side], meter)?;
            }
            passed[side].add(weight);
        }
        Ok(tally.finish(W::default(), W::one()).of_both(self, other))
    }

    /// Gives these weights the total of two independent tables, and what either left unresolved.
    fn of_both(self, one: &Self, other: &Self) -> Self {
        let mut unresolved = one.unresolved.times(&other.total);
        unresolved.add(&one.resolved().times(&other.unresolved));
        Self { unresolved, total: one.total.times(&other.total), ..self }
    }
}

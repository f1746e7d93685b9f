//! The sum of many like dice, which is a power of one polynomial.

use dashu_base::{BitTest, DivExact};
use dashu_int::{UBig, Word};
use num_integer::Integer;

use super::pool::add_polynomial;
use super::table::row_bytes;
use super::words::Words;
use super::{Ledger, Meter, Table, Weight};
use crate::Result;
use crate::program::Binary;

/// Past this many unequal faces, squaring beats the recurrence.
const MOST_RECURRING_FACES: usize = 300;
/// Squaring floats is quicker until a sum has this many values for each die.
const SQUARING_WIDTH: f64 = 16.0;
/// The work of a long multiplication, for each word of its product.
const LONG_PRODUCT_WORK: f64 = 400.0;
/// A multiplication cannot be interrupted, so longer ones are made in pieces.
const LONGEST_PRODUCT: usize = 250_000;

/// Shortcuts for tables of one column. Each gives `None` where it would not pay.
pub trait Power: Sized {
    /// The weights of the sum of two tables, where multiplying them term by term takes this much work.
    fn long_product(_: &Table<Self>, _: &Table<Self>, _: f64, _: &mut Meter) -> Result<Option<Table<Self>>> {
        Ok(None)
    }

    /// [`Table::repeated`] for a sorted table, whose sums fit in 64 bits.
    fn recurrence(_: &Table<Self>, _: usize, _: f64, _: &mut Meter) -> Result<Option<Table<Self>>> {
        Ok(None)
    }
}

impl Power for f64 {
    /// A fair die of many sides is added one at a time, by running sums.
    fn recurrence(die: &Table<Self>, count: usize, _: f64, meter: &mut Meter) -> Result<Option<Table<Self>>> {
        let (step, degree) = die.steps();
        let fair = die.len() == degree + 1 && die.weights.iter().all(|weight| *weight == die.weights[0]);
        // Chances underflow some 38 standard deviations from the mean.
        let width = degree as f64 * (count as f64).min(22.0 * (count as f64).sqrt());
        if !fair || !die.unresolved.is_zero() || width < SQUARING_WIDTH * count as f64 {
            return Ok(None);
        }
        meter.expect(width * count as f64, 80.0 * (die.len() * count) as f64)?;
        let (mut sums, mut counts) = (vec![0.0; die.len() * count + 1], vec![0.0; count + 1]);
        counts[count] = 1.0;
        add_polynomial(&mut sums, &counts, &die.weights, meter)?;
        let sum = Table::spaced(die.cells[0] * count as i64, step, sums.into_iter().skip(count));
        Ok(Some(Table { total: sum.weights.iter().sum(), ..sum }.reduced()))
    }
}

impl<W: Weight> Table<W> {
    /// The sum of this many independent rows. Its highest values may go unresolved, up to a chance of `spare`.
    pub(super) fn repeated(&self, count: usize, spare: f64, meter: &mut Meter) -> Result<Self> {
        if count == 1 {
            return Ok(self.clone());
        }
        if count == 0 || self.len() == 0 {
            return if count == 0 { Ok(Self::certain(&vec![0; self.width])) } else { Ok(self.clone()) };
        }
        let spare = if self.unresolved.is_zero() { 0.0 } else { spare };
        // Each column is a digit of one number, wide enough that no sum carries into the next.
        let (mut digits, mut size) = (Vec::new(), Some(1_i64));
        for column in 0..self.width {
            let range = self.range(column);
            let low = Binary::Mul.apply(range.low, count as i64)?;
            let base = Binary::Mul.apply(range.high, count as i64)?.checked_sub(low);
            let base = base.and_then(|span| span.checked_add(1));
            digits.push((range.low, low, base.unwrap_or(1)));
            size = size.zip(base).and_then(|(size, base)| size.checked_mul(base));
        }
        if size.is_none() {
            return self.one_by_one(count, meter);
        }
        let packed = self.map(1, meter, |row, packed| {
            packed[0] =
                row.iter().zip(&digits).fold(0, |code, (cell, (low, _, base))| code * base + (cell - low));
        })?;
        let sum = packed.sorted().repeated_column(count, spare, meter)?;
        let mut cells = vec![0; sum.len() * self.width];
        for (place, mut code) in sum.cells.iter().copied().enumerate() {
            for (cell, (_, low, base)) in cells[place * self.width..].iter_mut().zip(&digits).rev() {
                (*cell, code) = (low + code % base, code / base);
            }
        }
        Ok(Self { width: self.width, cells, ..sum })
    }

    fn repeated_column(&self, count: usize, spare: f64, meter: &mut Meter) -> Result<Self> {
        let hands = (1..self.len()).fold(1.0, |hands, face| hands * (count + face) as f64 / face as f64);
        if hands * 16.0 < (self.steps().1 * count) as f64 {
            return self.one_by_one(count, meter);
        }
        if let Some(sum) = W::recurrence(self, count, spare, meter)? {
            return Ok(sum);
        }
        let mut sum = self.clone();
        for bit in (0..count.ilog2()).rev() {
            sum = sum.plus(&sum, meter)?;
            if count >> bit & 1 == 1 {
                sum = sum.plus(self, meter)?;
            }
            // What is cut now is doubled by each squaring to come.
            sum.trim(spare / f64::from(count.ilog2() << bit));
        }
        // Each squaring also doubles the rounding error in the sum of floats.
        sum.total = sum.weights.iter().fold(sum.unresolved.clone(), |mut total, weight| {
            total.add(weight);
            total
        });
        Ok(sum.reduced())
    }

    fn one_by_one(&self, count: usize, meter: &mut Meter) -> Result<Self> {
        (1..count).try_fold(self.clone(), |sum, _| sum.plus(self, meter))
    }

    /// The widest even spacing that sorted values lie on, and how many such steps they span.
    fn steps(&self) -> (i64, usize) {
        let step = self.cells.iter().fold(0, |step, value| step.gcd(&(value - self.cells[0]))).max(1);
        (step, ((self.cells[self.len() - 1] - self.cells[0]) / step) as usize)
    }

    fn trim(&mut self, mut spare: f64) {
        while let Some(last) = self.weights.last().filter(|last| last.ratio(&self.total) < spare) {
            spare -= last.ratio(&self.total);
            self.unresolved.add(last);
            self.weights.pop();
            self.cells.pop();
        }
    }
}

impl Power for UBig {
    /// Kronecker substitution: each table is laid out as one huge integer.
    fn long_product(
        left: &Table<Self>,
        right: &Table<Self>,
        work: f64,
        meter: &mut Meter,
    ) -> Result<Option<Table<Self>>> {
        let words = (left.total.bit_len() + right.total.bit_len()).div_ceil(Word::BITS as usize);
        let (a, b) = (left.range(0), right.range(0));
        let [left_span, right_span] = [a, b].map(|range| range.high.abs_diff(range.low) as f64 + 1.0);
        let piece = (LONGEST_PRODUCT / 2 / words).max(1);
        let passes = |span: f64| (span / piece as f64).ceil();
        let product_words = (left_span * passes(right_span) + right_span * passes(left_span)) * words as f64;
        if product_words * LONG_PRODUCT_WORK >= work {
            return Ok(None);
        }
        let span = (left_span + right_span) as usize;
        meter.expect(product_words * LONG_PRODUCT_WORK, 2.0 * span as f64 * row_bytes(1, words) as f64)?;
        let low = Binary::Add.apply(a.low, b.low)?;
        Binary::Add.apply(a.high, b.high)?;
        let pieces = |table: &Table<Self>, low: i64, span: f64| -> Vec<Self> {
            let mut laid_out = vec![0; span as usize * words];
            for (row, weight) in table.rows() {
                laid_out[(row[0] - low) as usize * words..][..weight.words()]
                    .copy_from_slice(weight.as_words());
            }
            laid_out.chunks(piece * words).map(Self::from_words).collect()
        };
        let (lefts, rights) = (pieces(left, a.low, left_span), pieces(right, b.low, right_span));
        let mut weights = vec![Self::ZERO; span];
        for (i, left) in lefts.iter().enumerate() {
            for (j, right) in rights.iter().enumerate() {
                meter.spend((left.words() + right.words()) * LONG_PRODUCT_WORK as usize)?;
                let product = left * right;
                for (weight, part) in
                    weights[(i + j) * piece..].iter_mut().zip(product.as_words().chunks(words))
                {
                    *weight += Self::from_words(part);
                }
            }
        }
        Ok(Some(Table::spaced(low, 1, weights.into_iter())))
    }

    /// J. C. P. Miller's recurrence, which follows from `P A' = n P' A` where `A` is `P` to the power `n`.
    fn recurrence(
        die: &Table<Self>,
        count: usize,
        spare: f64,
        meter: &mut Meter,
    ) -> Result<Option<Table<Self>>> {
        let ((step, degree), lowest) = (die.steps(), &die.weights[0]);
        let fair = die.len() == degree + 1 && die.weights.iter().all(|weight| weight == lowest);
        if !fair && die.len() > MOST_RECURRING_FACES {
            return Ok(None);
        }
        let (last, words) = (degree * count, die.total.bit_len() * count / Word::BITS as usize + 1);
        let mirrored = fair && spare == 0.0;
        let terms = if fair { 3 } else { die.len() };
        let each = 100 + 6 * words + terms * (10 + Self::work(words, die.total.words()));
        let expected = if spare > 0.0 { count.min(last) } else { last } as f64;
        meter.expect(expected * each as f64 / 2.0, expected * row_bytes(1, words) as f64)?;

        let (total, resolved) = (die.total.pow(count), die.resolved().pow(count));
        let mut weights = vec![lowest.pow(count)];
        let mut to_come = &resolved - &weights[0];
        let (n, sides) = (count as i64, degree as i64 + 1);
        let offsets: Vec<i64> = die.cells.iter().map(|value| (value - die.cells[0]) / step).collect();
        // What the next weight gains, and what it loses.
        let mut sums = Words::of(2);
        for k in 1..=if mirrored { last / 2 } else { last } as i64 {
            if spare > 0.0 && to_come.ratio(&total) < spare {
                break;
            }
            meter.spend(each)?;
            meter.expect(0.0, k as f64 * row_bytes(1, words) as f64)?;

            let mut term = |back: i64, factor: i64, weight: &Self| {
                if back <= k {
                    sums.add(
                        usize::from(factor < 0),
                        &(weight * factor.unsigned_abs()),
                        &weights[(k - back) as usize],
                    );
                }
            };
            let divisor = if fair {
                // `P` is `(1 - x^sides) / (1 - x)`, which leaves three terms however many sides there are.
                term(1, k - 1 + n, &Self::ONE);
                term(sides, k - sides - n * sides, &Self::ONE);
                term(sides + 1, n * (sides - 1) + sides + 1 - k, &Self::ONE);
                Self::from(k as u64)
            } else {
                offsets
                    .iter()
                    .zip(&die.weights)
                    .skip(1)
                    .for_each(|(j, weight)| term(*j, (n + 1) * j - k, weight));
                lowest * k as u64
            };
            let weight = (sums.take(0) - sums.take(1)).div_exact(divisor, &()).expect("weights are whole");
            if spare > 0.0 {
                to_come -= &weight;
            }
            weights.push(weight);
        }
        if mirrored {
            for k in weights.len()..=last {
                weights.push(weights[last - k].clone());
            }
        }
        let unresolved = &total - resolved + if spare > 0.0 { to_come } else { Self::ZERO };
        Ok(Some(Table { unresolved, total, ..Table::spaced(die.cells[0] * n, step, weights.into_iter()) }))
    }
}

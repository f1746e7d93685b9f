//! Sorts without a branch, by comparisons that are fixed beforehand.

use super::{Binary, Builder, Ratio, Value};
use crate::Result;

/// The pairs of places to put in order, by Batcher's network, as in Knuth's Algorithm 5.2.2M.
pub fn merge_exchange(count: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let top = count.next_power_of_two() / 2;
    for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|bit| *bit > 0) {
        let (mut span, mut side, mut distance) = (top, 0, bit);
        while distance > 0 {
            pairs.extend(
                (0..count.saturating_sub(distance))
                    .filter(|place| place & bit == side)
                    .map(|place| (place, place + distance)),
            );
            (distance, span, side) = (span - bit, span / 2, bit);
            if span * 2 == bit {
                break;
            }
        }
    }
    pairs
}

impl Builder {
    /// Puts rows of one length in falling order, comparing them as words are in a dictionary.
    pub fn sort_rows(&mut self, rows: &mut [Vec<Ratio>]) -> Result<()> {
        for (first, second) in merge_exchange(rows.len()) {
            let (front, back) = rows.split_at_mut(second);
            let mut swaps = Value::FALSE;
            for (one, other) in front[first].iter().zip(&back[0]).rev() {
                let [less, level] = [Binary::Lt, Binary::Le].map(|op| self.arithmetic(op, *one, *other));
                swaps = self.select(swaps, level.numerator, less.numerator);
            }
            for (one, other) in front[first].iter_mut().zip(&mut back[0]) {
                (*one, *other) = (self.choose(swaps, *other, *one), self.choose(swaps, *one, *other));
            }
            self.check_size()?;
        }
        Ok(())
    }
}

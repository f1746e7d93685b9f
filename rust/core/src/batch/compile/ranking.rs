//! Sorts dice without a branch, by a fixed network of minima and maxima.

use super::emit::{Emitter, Lanes};
use super::spread::Held;
use crate::program::{Binary, End, Range, merge_exchange};

/// For this few dice on one side of a split, passing over all the dice for each beats sorting.
const FEW: usize = 2;

#[derive(Clone, Copy)]
pub enum Wanted {
    Order,
    /// Only which dice are among the first so many.
    Split(i64),
}

/// A value that ranks after every one in the range.
pub fn filler(values: Range, end: End) -> i64 {
    if end == End::Highest { values.low - 1 } else { values.high + 1 }
}

impl Emitter<'_> {
    /// The dice counted from that end, with those not kept last. Steps that nothing reads are pruned later.
    pub fn ranked(&mut self, dice: &[Held], end: End, wanted: Wanted) -> Vec<Held> {
        let Some(range) = dice.iter().map(|held| held.value.range).reduce(Range::union) else {
            return Vec::new();
        };
        let filler = filler(range, end);
        let mut values: Vec<Lanes> =
            dice.iter().map(|held| self.select(held.kept, held.value, filler)).collect();
        for (first, second) in comparisons(values.len(), wanted) {
            (values[first], values[second]) = self.in_order(values[first], values[second], end);
        }
        values.into_iter().map(|value| Held { value, kept: self.binary(Binary::Ne, value, filler) }).collect()
    }

    pub fn in_order(&mut self, one: Lanes, other: Lanes, end: End) -> (Lanes, Lanes) {
        let (low, high) = (self.binary(Binary::Min, one, other), self.binary(Binary::Max, one, other));
        if end == End::Highest { (high, low) } else { (low, high) }
    }
}

fn comparisons(count: usize, wanted: Wanted) -> Vec<(usize, usize)> {
    let Wanted::Split(front) = wanted else { return merge_exchange(count) };
    let front = count.min(front as usize);
    if front <= FEW.min(count - front) {
        (0..front).flat_map(|first| (first + 1..count).map(move |second| (first, second))).collect()
    } else if count - front <= FEW {
        (front..count).rev().flat_map(|second| (0..second).map(move |first| (first, second))).collect()
    } else {
        merge_exchange(count)
    }
}

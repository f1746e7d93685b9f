//! The sum of some of several values, chosen by rank. As one step, exact odds can treat the values as a pool.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Binary, Builder, End, Op, Range, Ratio, Value, merge_exchange};
use crate::Result;

/// To keep or drop more values than this takes fewer steps by sorting them all.
const MOST_SIFTED: usize = 8;

/// The sum of the values whose places in rising order, counted from 0, are at least `from` and below `to`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ranked<V> {
    pub values: Vec<V>,
    pub from: V,
    pub to: V,
}

impl<V: Copy> Ranked<V> {
    pub fn map<W>(&self, mut convert: impl FnMut(V) -> W) -> Ranked<W> {
        let values = self.values.iter().map(|value| convert(*value)).collect();
        Ranked { values, from: convert(self.from), to: convert(self.to) }
    }

    /// Defines the sum. The engines' other methods must agree with it.
    pub fn sum(&self, number: impl Fn(V) -> i64) -> i64 {
        let mut values: SmallVec<[i64; 16]> = self.values.iter().map(|value| number(*value)).collect();
        values.sort_unstable();
        values.iter().take(number(self.to) as usize).skip(number(self.from) as usize).sum()
    }
}

impl Builder {
    /// A place past either end means that end. Where plain arithmetic is as simple, or may overflow, it is used.
    pub fn ranked(&mut self, ranked: &Ranked<Value>) -> Result<Value> {
        let (mut ranked, count) = (ranked.map(|value| self.visible(value)), ranked.values.len() as i64);
        [ranked.from, ranked.to] = [ranked.from, ranked.to].map(|end| self.held(end, Range::new(0, count)));
        let ranges = ranked.map(|value| self.range(value));
        let widest = ranges.values.iter().fold(Range::only(0), |widest, range| widest.union(*range));
        let (any_sum, overflows) = Binary::Mul.range(widest, Range::only(count));
        let range = match (ranked.from, ranked.to) {
            _ if overflows => None,
            (Value::Const(from), Value::Const(to)) => {
                let is_plain = to <= from || to - from == count || to == 1 || from == count - 1;
                (!is_plain).then(|| Range::new(ranges.sum(|each| each.low), ranges.sum(|each| each.high)))
            }
            _ => Some(any_sum),
        };
        match range {
            Some(range) => Ok(self.pure(Op::Ranked(Box::new(ranked)), range, false)),
            None => self.ranked_by_comparing(&ranked),
        }
    }

    /// [`Self::ranked`] in plain arithmetic.
    pub(super) fn ranked_by_comparing(&mut self, ranked: &Ranked<Value>) -> Result<Value> {
        let values = ranked.values.iter().map(|value| Ratio::from(*value)).collect();
        let between = self.between(values, ranked.from, ranked.to)?;
        Ok(between.into_iter().fold(Value::Const(0), |sum, (value, kept)| {
            let worth = self.select(kept, value.numerator, 0.into());
            self.binary(Binary::Add, sum, worth)
        }))
    }

    /// The values that may lie from one place in rising order up to another, each with a flag for whether it does.
    pub(crate) fn between(
        &mut self,
        mut values: Vec<Ratio>,
        from: Value,
        to: Value,
    ) -> Result<Vec<(Ratio, Value)>> {
        let count = values.len();
        if let (Value::Const(from), Value::Const(to)) = (from, to) {
            let to = to.clamp(0, count as i64) as usize;
            let from = from.clamp(0, to as i64) as usize;
            let mut drops = [(from, End::Lowest), (count - to, End::Highest)];
            drops.sort_by_key(|(dropped, _)| std::cmp::Reverse(*dropped));
            let [(more, _), (fewer, _)] = drops;
            if more.min(count - more).max(fewer.min(to - from)) <= MOST_SIFTED {
                for (dropped, end) in drops {
                    values = self.sift(values, end, dropped)?;
                }
                return Ok(values.into_iter().map(|value| (value, Value::TRUE)).collect());
            }
        }
        for (low, high) in merge_exchange(count) {
            let (one, other) = (values[low], values[high]);
            [values[low], values[high]] =
                [Binary::Min, Binary::Max].map(|op| self.arithmetic(op, one, other));
            self.check_size()?;
        }
        let flagged = (0..).map(Value::Const).zip(values).map(|(place, value)| {
            let (begun, unfinished) =
                (self.binary(Binary::Le, from, place), self.binary(Binary::Lt, place, to));
            (value, self.and(begun, unfinished))
        });
        Ok(flagged.collect())
    }

    /// Drops values from one end. They pass one by one through the few that are the most extreme so far, whether
    /// kept or dropped, which are all that exact odds then have to remember.
    fn sift(&mut self, values: Vec<Ratio>, end: End, dropped: usize) -> Result<Vec<Ratio>> {
        let kept = values.len() - dropped;
        let (few, keeps_few) = (kept.min(dropped), kept <= dropped);
        let highest = keeps_few == (end == End::Lowest);
        let (stays, leaves) = if highest { (Binary::Max, Binary::Min) } else { (Binary::Min, Binary::Max) };
        let (mut extremes, mut others) = (Vec::new(), Vec::new());
        for mut value in values {
            for (place, held) in extremes.iter_mut().enumerate() {
                let before = *held;
                *held = self.arithmetic(stays, before, value);
                if !keeps_few || place + 1 < few {
                    value = self.arithmetic(leaves, before, value);
                }
            }
            if extremes.len() < few { &mut extremes } else { &mut others }.push(value);
            self.check_size()?;
        }
        Ok(if keeps_few { extremes } else { others })
    }
}

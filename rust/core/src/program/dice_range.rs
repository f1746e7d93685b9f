//! Bounds on what a throw can give, when its counts and sizes are only known to lie in ranges.

use std::cell::Cell;

use super::{Explosion, Modifier, Pool, Range, Reading, Term};
use crate::Limits;

/// Bounds on a group of kept dice: how many there are, and what each can show.
#[derive(Clone, Copy)]
struct Kept {
    fewest: i64,
    most: i64,
    low: i128,
    high: i128,
}

impl Kept {
    #[inline(always)]
    fn of<V: Copy>(term: &Term<V>, range: impl Fn(V) -> Range, limits: Limits) -> Self {
        let faces = term.die.map(|sides| range(sides).high.clamp(1, limits.sides.max(1))).range();
        let (low, high, count) = (i128::from(faces.low), i128::from(faces.high), range(term.count));
        let allowed = |count: i64| count.min(limits.dice).max(0);
        let mut kept = Self { fewest: allowed(count.low), most: allowed(count.high), low, high };
        for modifier in &term.modifiers {
            kept = kept.after(&modifier.map(&range), (low, high), limits);
        }
        kept
    }

    /// `faces` bounds a freshly thrown die.
    #[inline(always)]
    fn after(mut self, modifier: &Modifier<Range>, faces: (i128, i128), limits: Limits) -> Self {
        let ends = |range: &Range| (i128::from(range.low), i128::from(range.high));
        match modifier {
            Modifier::Keep(_, count) => {
                self.fewest = self.fewest.min(count.low).max(0);
                self.most = self.most.min(count.high).max(0);
            }
            Modifier::Drop(_, count) => {
                self.fewest = (self.fewest - count.high.max(0)).max(0);
                self.most = (self.most - count.low.max(0)).max(0);
            }
            Modifier::KeepMatching(_) | Modifier::DropMatching(_) => self.fewest = 0,
            Modifier::Reroll { .. } => {
                (self.low, self.high) = (self.low.min(faces.0), self.high.max(faces.1))
            }
            Modifier::Explode { style, depth, .. } => {
                let extras = depth.map_or(limits.dice, i64::from).min(limits.dice);
                if *style == Explosion::Compound {
                    self.low += i128::from(extras) * faces.0.min(0);
                    self.high += i128::from(extras) * faces.1.max(0);
                } else {
                    let added =
                        if *style == Explosion::Single { 1 } else { self.most.saturating_mul(extras) };
                    self.most = self.most.saturating_add(added).min(limits.dice);
                    self.low = self.low.min(faces.0 - i128::from(*style == Explosion::Penetrating));
                    self.high = self.high.max(faces.1);
                }
            }
            Modifier::AtLeast(floor) => {
                (self.low, self.high) = (self.low.max(ends(floor).0), self.high.max(ends(floor).1))
            }
            Modifier::AtMost(top) => {
                (self.low, self.high) = (self.low.min(ends(top).0), self.high.min(ends(top).1))
            }
        }
        self
    }

    #[inline(always)]
    fn sum(self) -> (i128, i128) {
        let low = self.low * i128::from(if self.low < 0 { self.most } else { self.fewest });
        (low, self.high * i128::from(if self.high < 0 { self.fewest } else { self.most }))
    }

    fn joined(self, other: Self) -> Self {
        Self {
            fewest: self.fewest.saturating_add(other.fewest),
            most: self.most.saturating_add(other.most),
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}

/// `range` bounds each of the pool's numbers.
impl<V: Copy> Pool<V> {
    /// Whether some numbers in the ranges fail [`Pool::check`], or a single die can overflow.
    #[inline(always)]
    pub(super) fn can_fail(&self, range: impl Fn(V) -> Range, limits: Limits) -> bool {
        let varies = Cell::new(false);
        let high = |value| range(value).high;
        let low = |value| {
            let Range { low, high } = range(value);
            varies.set(varies.get() | (low != high));
            low
        };
        let overflows = |term: &Term<V>| {
            term.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Explode { .. })) && {
                let kept = Kept::of(term, &range, limits);
                Range::spanning([kept.low, kept.high]).1
            }
        };
        // A threshold between the two ends can match a lone face that neither end matches.
        let computed_repeat = |term: &Term<V>| {
            let lone_face = term.die.map(low).range().single();
            let mut selectors = term.modifiers.iter().filter_map(Modifier::repeats_on);
            selectors.any(|selector| lone_face.is_some_and(|face| range(selector.value).contains(face)))
        };
        if self.check_with(low, limits).is_err() || self.terms.iter().any(overflows) {
            return true;
        }
        varies.get()
            && (self.terms.iter().any(computed_repeat)
                || self.check_with(high, limits).is_err()
                || self.check_sized(high, low, limits).is_err())
    }

    /// Every value of the reading, and whether it can overflow.
    #[inline(always)]
    pub(super) fn reading_range(
        &self,
        reading: &Reading<V>,
        range: impl Fn(V) -> Range,
        limits: Limits,
    ) -> (Range, bool) {
        let (mut all, mut sum) = (None::<Kept>, [0, 0]);
        for term in &self.terms {
            let kept = Kept::of(term, &range, limits);
            let (low, high) = kept.sum();
            (all, sum) = (Some(all.map_or(kept, |all| all.joined(kept))), [sum[0] + low, sum[1] + high]);
        }
        if matches!(reading, Reading::Sum) && self.modifiers.is_empty() {
            return Range::spanning(sum);
        }
        let all = all.unwrap_or(Kept { fewest: 0, most: 0, low: 0, high: 0 });
        let modifiers = self.modifiers.iter().map(|modifier| modifier.map(&range));
        let kept = modifiers.fold(all, |kept, modifier| kept.after(&modifier, (all.low, all.high), limits));
        let die_or_zero = |always_a_die: bool| {
            (Range::spanning([kept.low, kept.high].into_iter().chain((!always_a_die).then_some(0))).0, false)
        };
        match reading.map(&range) {
            Reading::Sum => Range::spanning(<[i128; 2]>::from(kept.sum())),
            Reading::Count(_) => Range::spanning([0, kept.most].map(i128::from)),
            Reading::Nth(_, place) => die_or_zero(place.low >= 1 && place.high <= kept.fewest),
            Reading::LargestSetValue => die_or_zero(kept.fewest > 0),
            Reading::LargestSet | Reading::LongestRun => {
                Range::spanning([kept.fewest.min(1), kept.most].map(i128::from))
            }
        }
    }
}

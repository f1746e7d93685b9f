//! Bounds on what a throw can give, when its counts and sizes are only known to lie in ranges.

use super::{Die, Explosion, Modifier, Pool, Range, Reading};
use crate::Limits;

/// Bounds on a group of kept dice: how many there are, and what each can show.
#[derive(Clone, Copy)]
struct Kept {
    fewest: i128,
    most: i128,
    low: i128,
    high: i128,
}

impl Kept {
    /// `faces` bounds a freshly thrown die.
    fn after(mut self, modifier: &Modifier<Range>, faces: (i128, i128), limits: Limits) -> Self {
        let ends = |range: &Range| (i128::from(range.low), i128::from(range.high));
        match modifier {
            Modifier::Keep(_, count) => {
                self.fewest = self.fewest.min(ends(count).0).max(0);
                self.most = self.most.min(ends(count).1).max(0);
            }
            Modifier::Drop(_, count) => {
                self.fewest = (self.fewest - ends(count).1.max(0)).max(0);
                self.most = (self.most - ends(count).0.max(0)).max(0);
            }
            Modifier::KeepMatching(_) | Modifier::DropMatching(_) => self.fewest = 0,
            Modifier::Reroll { .. } => {
                (self.low, self.high) = (self.low.min(faces.0), self.high.max(faces.1))
            }
            Modifier::Explode { style, depth, .. } => {
                let dice = i128::from(limits.dice);
                let extras = depth.map_or(dice, i128::from).min(dice);
                if *style == Explosion::Compound {
                    self.low += extras * faces.0.min(0);
                    self.high += extras * faces.1.max(0);
                } else {
                    let added = if *style == Explosion::Single { 1 } else { self.most * extras };
                    self.most = (self.most + added).min(dice);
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

    fn sum(self) -> (i128, i128) {
        (
            (self.low * self.fewest).min(self.low * self.most),
            (self.high * self.fewest).max(self.high * self.most),
        )
    }

    fn joined(self, other: Self) -> Self {
        Self {
            fewest: self.fewest + other.fewest,
            most: self.most + other.most,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}

impl Pool<Range> {
    fn groups(&self, limits: Limits) -> impl Iterator<Item = Kept> {
        self.terms.iter().map(move |term| {
            let faces = term.die.map(|sides| sides.high.clamp(1, limits.sides.max(1))).range();
            let (low, high) = (i128::from(faces.low), i128::from(faces.high));
            let [fewest, most] =
                [term.count.low, term.count.high].map(|count| count.min(limits.dice).max(0).into());
            let thrown = Kept { fewest, most, low, high };
            term.modifiers.iter().fold(thrown, |kept, modifier| kept.after(modifier, (low, high), limits))
        })
    }

    fn kept(&self, limits: Limits) -> Kept {
        let all =
            self.groups(limits).reduce(Kept::joined).unwrap_or(Kept { fewest: 0, most: 0, low: 0, high: 0 });
        self.modifiers.iter().fold(all, |kept, modifier| kept.after(modifier, (all.low, all.high), limits))
    }

    /// Whether some numbers in the ranges fail [`Pool::check`], or a single die can overflow.
    pub(super) fn can_fail(&self, limits: Limits) -> bool {
        let computed_repeat = self.terms.iter().any(|term| {
            let fewest_faces = term.die.map(|sides| sides.low).range();
            let mut selectors = term.modifiers.iter().filter_map(Modifier::repeats_on);
            // A threshold between the two ends can match a lone face that neither end matches.
            selectors.any(|selector| fewest_faces.single().is_some_and(|face| selector.value.contains(face)))
        });
        let smallest_dice = |pool: Pool<i64>| {
            let terms = pool.terms.into_iter().zip(&self.terms).map(|(mut term, ranges)| {
                if let Die::Numbered(sides) = ranges.die {
                    term.die = Die::Numbered(sides.low);
                }
                term
            });
            Pool { terms: terms.collect(), modifiers: pool.modifiers }
        };
        let (lows, highs) = (self.map(|range| range.low), self.map(|range| range.high));
        let overflows = self.groups(limits).any(|kept| Range::spanning([kept.low, kept.high]).1);
        computed_repeat
            || overflows
            || lows.check(limits).is_err()
            || highs.check(limits).is_err()
            || smallest_dice(highs).check(limits).is_err()
    }

    /// Every value of the reading, and whether it can overflow.
    pub(super) fn reading_range(&self, reading: &Reading<Range>, limits: Limits) -> (Range, bool) {
        let kept = self.kept(limits);
        let die_or_zero = |always_a_die: bool| {
            (Range::spanning([kept.low, kept.high].into_iter().chain((!always_a_die).then_some(0))).0, false)
        };
        match reading {
            Reading::Sum if self.modifiers.is_empty() => {
                let (low, high) =
                    self.groups(limits).map(Kept::sum).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
                Range::spanning([low, high])
            }
            Reading::Sum => Range::spanning(<[i128; 2]>::from(kept.sum())),
            Reading::Count(_) => Range::spanning([0, kept.most]),
            Reading::Nth(_, place) => die_or_zero(place.low >= 1 && i128::from(place.high) <= kept.fewest),
            Reading::LargestSetValue => die_or_zero(kept.fewest > 0),
            Reading::LargestSet | Reading::LongestRun => Range::spanning([kept.fewest.min(1), kept.most]),
        }
    }
}

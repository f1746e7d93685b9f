//! Bounds on a value. They prove operations safe, fold constants and choose lane widths.

use serde::{Deserialize, Serialize};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    pub const FLAG: Self = Self::new(0, 1);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn only(number: i64) -> Self {
        Self::new(number, number)
    }

    /// The smallest range that holds the numbers (0 if there are none), and whether 64 bits cut it short.
    pub fn spanning(numbers: impl IntoIterator<Item = i128>) -> (Self, bool) {
        let ends =
            numbers.into_iter().map(|number| (number, number)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or_default();
        let fit = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let range = Self::new(fit(low), fit(high));
        (range, i128::from(range.low) != low || i128::from(range.high) != high)
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, number: i64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn clamp(self, number: i64) -> i64 {
        number.clamp(self.low, self.high)
    }

    /// `other` with both ends clamped, so never empty, even where the two do not meet.
    pub fn confine(self, other: Self) -> Self {
        Self::new(self.clamp(other.low), self.clamp(other.high))
    }
}

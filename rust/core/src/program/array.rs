//! Indexed state, so that picking one of many fighters takes one step and not one for each of them.

use serde::{Deserialize, Serialize};

use super::{Range, Value};

/// Numbers at places from 0. It starts afresh from `entries` each time that its node is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Array {
    pub entries: Vec<Value>,
    pub writable: bool,
}

impl Array {
    /// So that the rows of a tree over the entries can be numbered in 16 bits.
    pub const MOST_ENTRIES: usize = 1 << 14;
}

/// What can be asked of an array. An entry of 0 counts as absent, and a search that fails gives the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Look<T> {
    At(T),
    /// How many entries are present.
    Count,
    /// The first place of the least entry present.
    Least,
    /// The first place by which this many entries are present.
    Nth(T),
}

impl<T: Copy> Look<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Look<U> {
        match self {
            Self::At(place) => Look::At(convert(place)),
            Self::Count => Look::Count,
            Self::Least => Look::Least,
            Self::Nth(count) => Look::Nth(convert(count)),
        }
    }

    pub fn parameter(self) -> Option<T> {
        match self {
            Self::At(parameter) | Self::Nth(parameter) => Some(parameter),
            Self::Count | Self::Least => None,
        }
    }

    pub fn range(self, length: usize, entries: Range) -> Range {
        if matches!(self, Self::At(_)) { entries } else { Range::new(0, length as i64) }
    }
}

impl Look<i64> {
    /// Defines each look. The engines' faster methods must agree with it.
    pub fn of(self, length: usize, entry: impl Fn(usize) -> i64) -> i64 {
        let mut present = (0..length).filter(|place| entry(*place) != 0);
        let place = match self {
            Self::At(place) => return entry(place as usize),
            Self::Count => return present.count() as i64,
            Self::Least => present.min_by_key(|place| entry(*place)),
            Self::Nth(..=0) => Some(0),
            Self::Nth(count) => present.nth(count as usize - 1),
        };
        place.unwrap_or(length) as i64
    }
}

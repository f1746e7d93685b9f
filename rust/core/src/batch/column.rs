//! An input that differs from row to row, read in place in whatever width the caller holds it.

use super::vector::{self, Lane};
use crate::program::Range;

#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    I8(&'a [i8]),
    U8(&'a [u8]),
    I16(&'a [i16]),
    U16(&'a [u16]),
    I32(&'a [i32]),
    U32(&'a [u32]),
    I64(&'a [i64]),
}

macro_rules! with_rows {
    ($column:expr, $rows:ident => $work:expr) => {
        match $column {
            Column::I8($rows) => $work,
            Column::U8($rows) => $work,
            Column::I16($rows) => $work,
            Column::U16($rows) => $work,
            Column::I32($rows) => $work,
            Column::U32($rows) => $work,
            Column::I64($rows) => $work,
        }
    };
}

impl Column<'_> {
    pub fn rows(self) -> usize {
        with_rows!(self, rows => rows.len())
    }

    /// The least and greatest entry, if there are any.
    pub fn range(self) -> Option<Range> {
        let (low, high) = with_rows!(self, rows => vector::bounds(rows));
        (low <= high).then_some(Range::new(low, high))
    }

    /// Gives each lane the entry for its trial, where each row serves `repeats` trials in turn.
    pub(super) fn load<T: Lane>(self, lanes: &mut [T], first_trial: u64, repeats: u64) {
        if repeats == 1 {
            return with_rows!(self, rows => vector::map(lanes, &rows[first_trial as usize..], |row| T::wrap(row.wide())));
        }
        for (row, span) in row_spans(first_trial, lanes.len(), repeats) {
            vector::fill(&mut lanes[span], T::wrap(with_rows!(self, rows => rows[row].wide())));
        }
    }
}

/// The rows that a tile meets, each with its lanes.
pub(super) fn row_spans(
    first_trial: u64,
    lanes: usize,
    repeats: u64,
) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let end = first_trial + lanes as u64;
    let lane = move |trial: u64| (trial.clamp(first_trial, end) - first_trial) as usize;
    (first_trial / repeats..end.div_ceil(repeats))
        .map(move |row| (row as usize, lane(row * repeats)..lane((row + 1) * repeats)))
}

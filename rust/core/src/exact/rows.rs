//! Numbers distinct rows of integers in the order they are first seen, with no allocation per row.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::program::Range;

/// A row, which need not be gathered into one place first.
pub trait Cells<'a>: IntoIterator<Item = &'a i64> + Clone {}
impl<'a, T: IntoIterator<Item = &'a i64> + Clone> Cells<'a> for T {}

pub struct Rows {
    pub width: usize,
    count: usize,
    cells: Vec<i64>,
    index: Index,
}

enum Index {
    Hashed(HashTable<u32>),
    /// A slot for every possible row, holding its place plus 1.
    Direct {
        slots: Vec<u32>,
        strides: SmallVec<[i64; 4]>,
        origin: i64,
    },
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self::with_room(width, 0)
    }

    pub fn with_room(width: usize, room: usize) -> Self {
        let index = Index::Hashed(HashTable::with_capacity(room));
        Self { width, count: 0, cells: Vec::with_capacity(width * room), index }
    }

    /// For rows whose cells lie in these ranges. Where few are possible beside the number `expected`,
    /// they need no hashing.
    pub fn within(ranges: impl ExactSizeIterator<Item = Range>, expected: usize) -> Option<Self> {
        let most = 16 * expected.min(1 << 20);
        let (width, mut size, mut origin) = (ranges.len(), 1_usize, 0_i64);
        let mut strides = SmallVec::new();
        for range in ranges {
            strides.push(size as i64);
            origin = origin.wrapping_add(range.low.wrapping_mul(size as i64));
            let span = usize::try_from(range.high.abs_diff(range.low)).ok()?.checked_add(1)?;
            size = size.checked_mul(span).filter(|size| *size <= most)?;
        }
        let (cells, slots) = (Vec::with_capacity(width * size.min(expected).min(256)), vec![0; size]);
        Some(Self { width, count: 0, cells, index: Index::Direct { slots, strides, origin } })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn row(&self, place: usize) -> &[i64] {
        &self.cells[place * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn find<'a>(&self, row: impl Cells<'a>) -> Option<usize> {
        match &self.index {
            Index::Direct { slots, strides, origin } => {
                (slots[slot(row, strides, *origin)] as usize).checked_sub(1)
            }
            Index::Hashed(places) => {
                let same =
                    |place: &u32| self.row(*place as usize).iter().zip(row.clone()).all(|(a, b)| a == b);
                places.find(hash(row.clone()), same).map(|place| *place as usize)
            }
        }
    }

    /// The row's place, which is the old [`Self::len`] if it is new.
    #[inline(always)]
    pub fn place<'a>(&mut self, row: impl Cells<'a>) -> usize {
        self.find(row.clone()).unwrap_or_else(|| self.push(row))
    }

    /// Adds a row that is not here yet.
    pub fn push<'a>(&mut self, row: impl Cells<'a>) -> usize {
        let (place, Self { width, count, cells, index }) = (self.count, self);
        cells.extend(row.clone().into_iter().copied());
        *count += 1;
        match index {
            Index::Direct { slots, strides, origin } => slots[slot(row, strides, *origin)] = *count as u32,
            Index::Hashed(places) => {
                places.insert_unique(hash(row), place as u32, |old| {
                    hash(&cells[*old as usize * *width..][..*width])
                });
            }
        }
        place
    }

    pub fn into_cells(self) -> Vec<i64> {
        self.cells
    }
}

#[inline(always)]
fn slot<'a>(row: impl Cells<'a>, strides: &[i64], origin: i64) -> usize {
    let terms = row.into_iter().zip(strides).map(|(cell, stride)| cell.wrapping_mul(*stride));
    terms.fold(origin.wrapping_neg(), i64::wrapping_add) as usize
}

#[inline]
fn hash<'a>(row: impl Cells<'a>) -> u64 {
    let mut hasher = FxHasher::default();
    row.into_iter().for_each(|cell| hasher.write_i64(*cell));
    hasher.finish()
}

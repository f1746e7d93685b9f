//! Numbers distinct rows of integers in the order they are first seen, with no allocation per row.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

#[derive(Default)]
pub struct Rows {
    width: usize,
    cells: Vec<i64>,
    places: HashTable<u32>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    #[inline]
    pub fn row(&self, place: usize) -> &[i64] {
        &self.cells[place * self.width..][..self.width]
    }

    #[inline]
    pub fn find(&self, row: &[i64]) -> Option<usize> {
        // Quicker than `==`, which calls `memcmp`, on rows this short.
        let same = |place: &u32| self.row(*place as usize).iter().zip(row).all(|(a, b)| a == b);
        self.places.find(hash(row), same).map(|place| *place as usize)
    }

    /// The row's place, which is the old [`Self::len`] if it is new.
    #[inline]
    pub fn place(&mut self, row: &[i64]) -> usize {
        self.find(row).unwrap_or_else(|| self.push(row))
    }

    /// Adds a row that is not here yet.
    pub fn push(&mut self, row: &[i64]) -> usize {
        let (place, Self { width, cells, places }) = (self.len(), self);
        cells.extend_from_slice(row);
        places.insert_unique(hash(row), place as u32, |old| hash(&cells[*old as usize * *width..][..*width]));
        place
    }

    pub fn into_cells(self) -> Vec<i64> {
        self.cells
    }
}

#[inline]
fn hash(row: &[i64]) -> u64 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|cell| hasher.write_i64(*cell));
    hasher.finish()
}

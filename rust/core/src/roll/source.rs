//! Where a single roll's faces come from: a generator, or dice already on the table.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::program::{Die, Face};
use crate::{Error, ErrorKind, Result};

pub trait Source {
    fn face(&mut self, die: &Die<i64>) -> Result<i64>;

    /// Called once the roll needs no more faces.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A die with more faces than this is searched by halves.
const FEW_FACES: usize = 16;

/// Exactly uniform faces from a seed, recorded so that the roll can be replayed.
pub struct Random {
    generator: Xoshiro256PlusPlus,
    pub faces: Vec<i64>,
    /// The last die of many faces, and the sides that there are up to each face.
    large_die: Option<(Arc<[Face]>, Vec<u64>)>,
}

impl Random {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self {
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
            faces: Vec::with_capacity(16),
            large_die: None,
        }
    }

    #[inline(never)]
    fn one_of_many(&mut self, faces: &Arc<[Face]>) -> i64 {
        self.large_die.take_if(|(known, _)| !Arc::ptr_eq(known, faces));
        let (_, ends) = self.large_die.get_or_insert_with(|| {
            let mut sides = 0;
            let ends = faces.iter().map(|face| {
                sides += face.weight;
                sides
            });
            (faces.clone(), ends.collect())
        });
        let side = self.generator.random_range(0..ends[ends.len() - 1]);
        faces[ends.partition_point(|end| *end <= side)].value
    }
}

impl Source for Random {
    #[inline(always)]
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        let face = match die {
            Die::Custom(faces) if faces.len() > FEW_FACES => self.one_of_many(faces),
            _ => die.face(self.generator.random_range(0..die.sides())),
        };
        self.faces.push(face);
        Ok(face)
    }
}

/// Faces given in advance. They must be possible, and used up exactly.
pub struct Given<'a> {
    faces: &'a [i64],
    used: usize,
}

impl<'a> Given<'a> {
    pub fn new(faces: &'a [i64]) -> Self {
        Self { faces, used: 0 }
    }
}

impl Source for Given<'_> {
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        let name = || match die {
            Die::Numbered(sides) => format!("a d{sides}"),
            Die::Custom(faces) => {
                format!("a die with faces {:?}", faces.iter().map(|face| face.value).collect::<Vec<_>>())
            }
        };
        let given = self.faces.len();
        self.used += 1;
        let complaint = match self.faces.get(self.used - 1) {
            Some(face) if die.shows(*face) => return Ok(*face),
            Some(face) => format!("face {} of {given} is {face}, which {} cannot show", self.used, name()),
            None => format!("too few faces: {given} given, and the roll goes on to {}", name()),
        };
        Err(Error::new(ErrorKind::Faces, complaint))
    }

    fn finish(&mut self) -> Result<()> {
        if self.used == self.faces.len() {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Faces,
            format!("too many faces: {} given, and the roll uses {}", self.faces.len(), self.used),
        ))
    }
}

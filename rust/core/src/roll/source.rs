//! Where a single roll's faces come from: a generator, or dice already on the table.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::hand::{Hand, RolledDie, Source};
use crate::program::{Die, Face, too_many_dice};
use crate::{Error, ErrorKind, Limits, Result};

/// Another source, as far as the limit on dice.
pub(super) struct Limited<'a, S> {
    pub source: &'a mut S,
    pub dice_left: &'a mut i64,
    pub limits: &'a Limits,
}

impl<S> Limited<'_, S> {
    #[inline(always)]
    fn spend(&mut self, count: usize) -> Result<()> {
        *self.dice_left -= count as i64;
        if *self.dice_left < 0 { Err(too_many_dice(*self.limits)) } else { Ok(()) }
    }
}

impl<S: Source> Source for Limited<'_, S> {
    #[inline(always)]
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        self.spend(1)?;
        self.source.face(die)
    }

    #[inline(always)]
    fn add(&mut self, die: &Die<i64>, count: usize, term: u32, hand: &mut Hand) -> Result<()> {
        self.spend(count)?;
        self.source.add(die, count, term, hand)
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

    /// Starts again from another seed, in the same memory.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.faces.clear();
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

    #[inline(always)]
    fn add(&mut self, die: &Die<i64>, count: usize, term: u32, hand: &mut Hand) -> Result<()> {
        let start = self.faces.len();
        if let Die::Numbered(sides) = *die {
            // A copy of the generator can stay in registers.
            let mut generator = self.generator.clone();
            self.faces.resize(start + count, 0);
            for face in &mut self.faces[start..] {
                *face = Die::Numbered(sides).face(generator.random_range(0..sides as u64));
            }
            self.generator = generator;
        } else {
            (0..count).try_for_each(|_| self.face(die).map(drop))?;
        }
        hand.dice.extend(self.faces[start..].iter().map(|face| RolledDie::showing(*face, term)));
        Ok(())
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

    /// Why the last face asked for will not do.
    #[cold]
    fn unfit(&self, die: &Die<i64>) -> Error {
        let name = match die {
            Die::Numbered(sides) => format!("a d{sides}"),
            Die::Custom(faces) => {
                format!("a die with faces {:?}", faces.iter().map(|face| face.value).collect::<Vec<_>>())
            }
        };
        let given = self.faces.len();
        let complaint = match self.faces.get(self.used - 1) {
            Some(face) => format!("face {} of {given} is {face}, which {name} cannot show", self.used),
            None => format!("too few faces: {given} given, and the roll goes on to {name}"),
        };
        Error::new(ErrorKind::Faces, complaint)
    }
}

impl Source for Given<'_> {
    #[inline(always)]
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        self.used += 1;
        self.faces.get(self.used - 1).copied().filter(|face| die.shows(*face)).ok_or_else(|| self.unfit(die))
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

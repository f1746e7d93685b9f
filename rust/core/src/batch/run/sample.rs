//! Writes every trial's results straight into the caller's arrays.

use super::schedule::Collector;
use super::{Batch, Run, Tile};
use crate::batch::code::Register;
use crate::batch::machine::View;
use crate::batch::vector::{self, Lane, by_width};
use crate::program::Range;
use crate::{Error, Result};

/// An array with one place for each trial.
pub enum Target<'a> {
    Bool(&'a mut [bool]),
    U8(&'a mut [u8]),
    I32(&'a mut [i32]),
    I64(&'a mut [i64]),
}

impl Target<'_> {
    /// Its length, and the numbers that it can hold.
    fn capacity(&self) -> (usize, Range) {
        match self {
            Self::Bool(places) => (places.len(), Range::FLAG),
            Self::U8(places) => (places.len(), Range::new(0, u8::MAX.into())),
            Self::I32(places) => (places.len(), Range::new(i32::MIN.into(), i32::MAX.into())),
            Self::I64(places) => (places.len(), Range::ANY),
        }
    }

    fn take_front(&mut self, count: usize) -> Self {
        match self {
            Self::Bool(places) => Self::Bool(places.split_off_mut(..count).unwrap_or_default()),
            Self::U8(places) => Self::U8(places.split_off_mut(..count).unwrap_or_default()),
            Self::I32(places) => Self::I32(places.split_off_mut(..count).unwrap_or_default()),
            Self::I64(places) => Self::I64(places.split_off_mut(..count).unwrap_or_default()),
        }
    }

    fn write(self, view: &View, source: Register) {
        by_width!(source.width, T => {
            let lanes = view.live::<T>(source);
            match self {
                Self::Bool(places) => vector::map(places, lanes, |lane| lane != 0),
                Self::U8(places) => vector::map(places, lanes, |lane| u8::wrap(lane.wide())),
                Self::I32(places) => vector::map(places, lanes, |lane| i32::wrap(lane.wide())),
                Self::I64(places) => vector::map(places, lanes, T::wide),
            }
        });
    }
}

struct Writer<'a, 't>(&'a [usize], std::marker::PhantomData<Target<'t>>);

impl<'t> Collector for Writer<'_, 't> {
    type Share = Vec<Target<'t>>;

    fn collect(&mut self, targets: &mut Self::Share, tile: &Tile) -> Result<()> {
        for (slot, target) in self.0.iter().zip(targets) {
            target.take_front(tile.view.lanes).write(&tile.view, tile.outputs[*slot]);
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Fills one target for each slot.
    pub fn sample(&self, run: Run, slots: &[usize], mut targets: Vec<Target>) -> Result<()> {
        self.check_slots(slots)?;
        let fits = |(slot, target): (&usize, &Target)| {
            let (length, range) = target.capacity();
            length as u64 == self.trials && self.plan.ranges()[*slot].within(range)
        };
        if slots.len() != targets.len() || !slots.iter().zip(&targets).all(fits) {
            return Err(Error::malformed("the arrays cannot hold the outputs"));
        }
        let deal = |trials| targets.iter_mut().map(|target| target.take_front(trials)).collect();
        self.schedule(run, 0..self.blocks(), slots, deal, || Writer(slots, std::marker::PhantomData))
    }
}

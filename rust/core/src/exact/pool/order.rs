//! Plain dice read in order from one end, one place at a time.
//!
//! All that the later places need to know is the last face read, and how many dice lie past that face.

use super::{mix, sweep};
use crate::Result;
use crate::exact::table::Tally;
use crate::exact::{Meter, Table, Weight};
use crate::program::{Die, End};

pub struct Place {
    pub die: Die<i64>,
    pub from: End,
    /// The dice at this place and after it.
    pub unread: usize,
    /// How many of those will be read.
    pub wanted: usize,
}

impl Place {
    /// The face at this place and the dice past that face, given the same for the place `before`.
    /// Dice that will never be read all count as past it.
    pub fn read<W: Weight>(&self, before: Option<[i64; 2]>, meter: &mut Meter) -> Result<Table<W>> {
        if let Some(tied) = before.filter(|[_, past]| *past < self.unread as i64) {
            return Ok(Table::certain(&tied));
        }
        let mut faces = sweep::faces(mix::faces::<W>(&self.die, meter)?, self.from);
        if let Some([last, _]) = before {
            faces.truncate(faces.iter().take_while(|face| face.value != last).count());
        }
        let total = faces.last().map_or_else(W::one, |face| W::unseen(self.unread, &face.onward));
        let (mut tally, mut reached) = (Tally::new(2), W::one());
        while let Some(face) = faces.pop() {
            meter.spend(self.wanted * (100 + W::work(total.words(), total.words())) + 8 * self.unread)?;
            let later = faces.last().map_or_else(W::default, |next| next.onward.clone());
            let (fewer, more) = W::binomial(self.unread, self.wanted, &face.weight, &later);
            let some = fewer
                .iter()
                .enumerate()
                .map(|(showing, ways)| ways.times(&W::unseen(self.unread - showing, &later)));
            for (showing, weight) in
                some.chain([more]).enumerate().skip(1).filter(|(_, weight)| !weight.is_zero())
            {
                tally.add(&[face.value, (self.unread - showing) as i64], &weight, &reached, meter)?;
            }
            reached = reached.times(&fewer[0]);
        }
        Ok(tally.finish(W::default(), total))
    }
}

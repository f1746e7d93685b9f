//! A die parted by a selector, and the chains of extra dice that explosions make of it.

use crate::Result;
use crate::exact::table::Tally;
use crate::exact::{Meter, Table, Weight};
use crate::program::Selector;

/// Dice sorted by whether they match a selector.
pub struct Halves<W> {
    pub matching: Option<Table<W>>,
    pub others: Option<Table<W>>,
    /// How many there are of each.
    pub which: Table<W>,
}

impl<W: Weight> Halves<W> {
    pub fn of(die: &Table<W>, selector: Selector<i64>) -> Self {
        let mut which = Table::whole(2, Vec::new(), Vec::new(), die.total.clone());
        which.unresolved = die.unresolved.clone();
        let [matching, others] = [true, false].map(|wanted| {
            let mut half = Table::whole(1, Vec::new(), Vec::new(), W::default());
            for (face, weight) in die.rows().filter(|(face, _)| selector.matches(face[0]) == wanted) {
                half.cells.push(face[0]);
                half.weights.push(weight.clone());
                half.total.add(weight);
            }
            (!half.total.is_zero()).then(|| {
                which.cells.extend([i64::from(wanted), i64::from(!wanted)]);
                which.weights.push(half.total.clone());
                half.reduced()
            })
        });
        Self { matching, others, which: which.reduced() }
    }

    /// From one die to a chain of them, each thrown because the one before it matched.
    pub fn chained(self, depth: Option<u32>, spare: f64, meter: &mut Meter) -> Result<Self> {
        let weight =
            |half: usize| self.which.rows().find(|(row, _)| row[half] == 1).map(|(_, weight)| weight.clone());
        let Some(again) = weight(0) else { return Ok(self) };
        let (stop, sides) = (weight(1), &self.which.total);
        let length = depth.map_or_else(|| (spare.ln() / again.ratio(sides).ln()).ceil().max(1.0), f64::from);
        let words = length * sides.ratio(&W::one()).log2() / 64.0;
        meter.expect(length * words * words.sqrt() * 20.0, length * (100.0 + 12.0 * words))?;
        let (length, mut tally) = (length as usize, Tally::new(2));
        if let Some(stop) = stop {
            for run in 0..length {
                let weight = again.raised(run).times(&stop);
                tally.add(&[run as i64, 1], &weight, &sides.raised(length - run - 1), meter)?;
            }
        }
        let mut unbroken = again.raised(length);
        if depth.is_some() {
            tally.add(&[length as i64, 0], &std::mem::take(&mut unbroken), &W::one(), meter)?;
        }
        Ok(Self { which: tally.finish(unbroken, sides.raised(length)), ..self })
    }
}

//! The joint distribution of several readings of one throw.

mod binomial;
mod dropping;
mod halves;
mod horner;
mod mix;
mod order;
mod sweep;

use std::rc::Rc;

use super::{Meter, Table, Weight};
use crate::Result;
use crate::program::{End, Explosion, Modifier, Pool, Reading};
pub use binomial::Binomial;
pub use dropping::Dropping;
pub use horner::add_polynomial;
use mix::{Mix, place, ranks};
pub use order::Place;

/// Cutting off each endless explosion leaves a chance of about `spare` unresolved.
pub fn read<W: Weight>(
    pool: &Pool<i64>,
    readings: &[Reading<i64>],
    spare: f64,
    meter: &mut Meter,
) -> Result<Table<W>> {
    if !readings.iter().all(adds_up) || pool.modifiers.iter().any(ranks) {
        return Mix::of(pool, spare, meter)?.read(readings, meter);
    }
    let mut sum: Option<Table<W>> = None;
    for term in pool.terms.iter().filter(|term| term.count > 0) {
        let modifiers = || term.modifiers.iter().chain(&pool.modifiers);
        let together = modifiers().any(|modifier| {
            ranks(modifier) || matches!(modifier, Modifier::Explode { style: Explosion::Single, .. })
        });
        let (thrown, copies) = if together { (term.count, 1) } else { (1, term.count) };
        let mix = Mix::thrown(&term.die, thrown, modifiers(), spare / copies as f64, meter)?;
        let mut part = mix.read(readings, meter)?;
        if copies > 1 {
            part = part.repeated(copies as usize, spare, meter)?;
        }
        sum = Some(match sum {
            Some(sum) => sum.plus(&part, meter)?,
            None => part,
        });
    }
    Ok(sum.unwrap_or_else(|| Table::certain(&vec![0; readings.len()])))
}

/// The sum of these independent values from one place in rising order up to another.
pub fn ranked<W: Weight>(dice: &[Rc<Table<W>>], from: i64, to: i64, meter: &mut Meter) -> Result<Table<W>> {
    let (mut kinds, mut counts) = (Vec::new(), vec![0; dice.len()]);
    for like in dice.chunk_by(Rc::ptr_eq) {
        meter.spend(like[0].bytes() + 10 * kinds.len())?;
        counts[place(&mut kinds, Table::clone(&like[0]).sorted().reduced())] += like.len() as i64;
    }
    let ranks = vec![Modifier::Keep(End::Lowest, to), Modifier::Drop(End::Lowest, from)];
    Mix { counts: Table::certain(&counts[..kinds.len()]), kinds, ranks }.read(&[Reading::Sum], meter)
}

/// How many of these dice the ranks skip from one end, and how many they then keep.
fn window(dice: i64, ranks: &[Modifier<i64>], from: End) -> (i64, i64) {
    let (mut skip, mut keep) = (0, dice);
    for modifier in ranks {
        let (kept, from_front) = match *modifier {
            Modifier::Keep(end, count) => (count.min(keep), end != from),
            Modifier::Drop(end, count) => (keep - count.min(keep), end == from),
            _ => continue,
        };
        (skip, keep) = (if from_front { skip + keep - kept } else { skip }, kept);
    }
    (skip, keep)
}

/// Whether keeping and dropping by value leave a die that shows this.
fn passes(modifiers: &[Modifier<i64>], value: i64) -> bool {
    modifiers.iter().all(|modifier| match modifier {
        Modifier::KeepMatching(selector) => selector.matches(value),
        Modifier::DropMatching(selector) => !selector.matches(value),
        _ => true,
    })
}

/// Whether the reading of many dice is the sum of the readings of each.
fn adds_up(reading: &Reading<i64>) -> bool {
    matches!(reading, Reading::Sum | Reading::Count(_))
}

//! The sum of many like dice, where those dropped are all from one end.
//!
//! A sweep would follow every number of dice still unseen. But once the last dropped die is placed, the rest are
//! simply a power of the faces still to come. Placing it takes a subtraction, so floats use [`horner`] instead.

use dashu_int::UBig;

use super::mix::Mix;
use super::{horner, sweep};
use crate::Result;
use crate::exact::table::row_bytes;
use crate::exact::{Ledger, Meter, Table, Weight};
use crate::program::End;

/// Powers beat the sweep once the cube of the dice kept is this many times the product of those thrown and dropped.
const ADVANTAGE: f64 = 100.0;

/// Each gives `None` where its method does not apply or would not pay. `from` is the end that loses dice.
pub trait Dropping: Sized {
    fn without(
        die: &Table<Self>,
        dice: i64,
        dropped: i64,
        from: End,
        meter: &mut Meter,
    ) -> Result<Option<Table<Self>>>;
}

/// `None` where this does not apply or would not pay.
pub fn sum<W: Weight>(mix: &Mix<W>, meter: &mut Meter) -> Result<Option<Table<W>>> {
    let ([die], &[dice]) = (&mix.kinds[..], &mix.counts.cells[..]) else { return Ok(None) };
    let windows = [End::Lowest, End::Highest].map(|from| (from, super::window(dice, &mix.ranks, from)));
    let Some((from, (dropped, _))) = windows.into_iter().find(|(_, (skip, keep))| skip + keep == dice) else {
        return Ok(None);
    };
    let range = die.range(0);
    let applies = die.len() > 0 && mix.counts.is_certain() && dropped > 0;
    let dense = range.high.abs_diff(range.low) / 4 <= die.len() as u64;
    let fits = [range.low, range.high].iter().all(|face| face.checked_mul(2 * dice).is_some());
    if applies && dense && fits { W::without(die, dice, dropped, from, meter) } else { Ok(None) }
}

impl Dropping for UBig {
    fn without(
        die: &Table<Self>,
        dice: i64,
        dropped: i64,
        from: End,
        meter: &mut Meter,
    ) -> Result<Option<Table<Self>>> {
        let pays = ((dice - dropped) as f64).powi(3) > ADVANTAGE * dice as f64 * dropped as f64;
        (pays && die.unresolved.is_zero()).then(|| by_powers(die, dice, dropped, from, meter)).transpose()
    }
}

impl Dropping for f64 {
    fn without(
        die: &Table<Self>,
        dice: i64,
        dropped: i64,
        from: End,
        meter: &mut Meter,
    ) -> Result<Option<Table<Self>>> {
        let (kept, range) = (dice - dropped, die.range(0));
        if dropped > 4 * kept {
            return Ok(None);
        }
        let (worst, step) = if from == End::Lowest { (range.low, 1) } else { (range.high, -1) };
        let mut faces = vec![0.0; range.high.abs_diff(range.low) as usize + 1];
        die.rows().for_each(|(face, chance)| faces[face[0].abs_diff(worst) as usize] = *chance);
        let sums = horner::highest(&faces, dice as usize, kept as usize, meter)?;
        let resolved = die.resolved().raised(dice as usize);
        let table = Table::spaced(worst * kept, step, sums.iter().map(|chance| chance * resolved));
        Ok(Some(Table { unresolved: sweep::any_cut(std::slice::from_ref(die), &[dice]), ..table }.sorted()))
    }
}

/// The last die dropped shows a face if fewer than `dropped` dice come before that face, but not if so few come
/// before the next one too.
fn by_powers<W: Weight>(
    die: &Table<W>,
    dice: i64,
    dropped: i64,
    from: End,
    meter: &mut Meter,
) -> Result<Table<W>> {
    let (mut onward, range) = (die.clone().sorted(), die.range(0));
    let (low, span) = (range.low * (dice - dropped), ((range.high - range.low) * dice + 1) as usize);
    let words = (dice as f64 * die.words_each()) as usize + 1;
    meter.expect(0.0, 3.0 * span as f64 * row_bytes(1, words) as f64)?;
    // Terms that cancel may lie below the lowest sum.
    let margin = (range.high - range.low) * dropped;
    let (mut gains, mut losses) =
        (W::Ledger::of(span + margin as usize), W::Ledger::of(span + margin as usize));
    let mut previous = None;
    while onward.len() > 0 {
        let next = if from == End::Lowest { 0 } else { onward.len() - 1 };
        let (face, passed) = (onward.cells[next], die.total.minus(&onward.total));
        // The ways for `before` of the dice to show faces already passed.
        let mut ways = W::one();
        for before in 0..if previous.is_some() { dropped } else { 1 } {
            let rest = onward.repeated((dice - before) as usize, 0.0, meter)?;
            let factor = ways.times(&onward.total.raised((dice - before) as usize).over(&rest.total));
            meter.spend(2 * rest.len() * W::work(rest.total.words(), factor.words()))?;
            for (sums, last) in [(&mut gains, Some(face)), (&mut losses, previous)] {
                let Some(last) = last else { continue };
                let place = |sum: &i64| (sum - (dropped - before) * last - low + margin) as usize;
                sums.add_all(&factor, rest.cells.iter().map(place).zip(&rest.weights));
            }
            ways = ways.times(&passed).times(&W::whole((dice - before) as u64));
            ways = ways.over(&W::whole(before as u64 + 1));
        }
        previous = Some(onward.cells.remove(next));
        onward.total = onward.total.minus(&onward.weights.remove(next));
    }
    let weights = (margin as usize..span).map(|place| gains.get(place).minus(&losses.get(place)));
    Ok(Table { total: die.total.raised(dice as usize), ..Table::spaced(low, 1, weights) }.reduced())
}

//! What is remembered of a stream of dice: running totals, and the few dice nearest one end.

use super::emit::{Emitter, Lanes};
use super::ranking::filler;
use super::spread::Held;
use super::throw::reading_range;
use crate::Limits;
use crate::program::{Binary, End, Modifier, Pool, Range, Reading};

const MOST_RANKED: i64 = 64;

/// Its numbers are the totals, then the ranked dice.
pub struct Summary<'a> {
    readings: &'a [Reading<Lanes>],
    /// The range of each reading's total over all the dice, or empty if only ranked dice are read.
    totals: Vec<Range>,
    end: End,
    pub ranked: usize,
    /// The range of a ranked die, whose far end stands for no die.
    values: Range,
    /// Picks, from the ranked dice, those to read or else those to take off the totals.
    choice: Vec<Modifier<Lanes>>,
}

/// The end and number of dice that these readings look at, if they are all ranks from one end.
fn ranks_read(readings: &[Reading<Lanes>]) -> Option<(End, i64)> {
    let Some(&Reading::Nth(end, _)) = readings.first() else { return None };
    readings.iter().try_fold((end, 0), |(_, most), reading| match reading {
        Reading::Nth(same, place) if *same == end => Some((end, place.range.high.max(most))),
        _ => None,
    })
}

impl<'a> Summary<'a> {
    /// For the readings of a pool after some further modifiers, if a short summary is enough.
    pub fn new(
        pool: &Pool<Lanes>,
        further: &[Modifier<Lanes>],
        readings: &'a [Reading<Lanes>],
        limits: Limits,
    ) -> Option<Self> {
        let additive = readings.iter().all(|reading| matches!(reading, Reading::Sum | Reading::Count(_)));
        let ((end, ranked), choice, has_totals) = match *further {
            [] if additive => ((End::Highest, 0), Vec::new(), true),
            [] => (ranks_read(readings)?, Vec::new(), false),
            [Modifier::Drop(end, count)] if additive => {
                ((end, count.range.high), vec![Modifier::Keep(end, count)], true)
            }
            [Modifier::Keep(end, count), ..] => ((end, count.range.high), further.to_vec(), false),
            _ => return None,
        };
        if ranked > MOST_RANKED || choice.iter().any(Modifier::throws_more) {
            return None;
        }
        let range = |reading: Reading<Lanes>| reading_range(pool, reading, limits).union(Range::only(0));
        let totals = readings.iter().filter(|_| has_totals).map(|reading| range(*reading)).collect();
        let values = if ranked > 0 { range(Reading::Nth(end, 1.into())) } else { Range::only(0) };
        let values = values.union(Range::only(filler(values, end)));
        Some(Self { readings, totals, end, ranked: ranked as usize, values, choice })
    }

    /// The readings, if their totals are all that it holds.
    pub fn only_totals(&self) -> Option<&'a [Reading<Lanes>]> {
        (self.ranked == 0 && !self.totals.is_empty()).then_some(self.readings)
    }

    fn no_die(&self) -> i64 {
        if self.end == End::Highest { self.values.low } else { self.values.high }
    }

    pub fn empty(&self) -> Vec<Lanes> {
        self.totals.iter().map(|_| 0).chain(vec![self.no_die(); self.ranked]).map(Lanes::from).collect()
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.totals.iter().copied().chain(vec![self.values; self.ranked])
    }

    pub fn absorb(&self, emit: &mut Emitter, dice: &[Held], numbers: &mut [Lanes]) {
        let (totals, ranked) = numbers.split_at_mut(self.totals.len());
        for ((total, reading), range) in totals.iter_mut().zip(self.readings).zip(&self.totals) {
            let added = emit.read(dice, *reading);
            *total = emit.binary(Binary::Add, *total, added).within(*range);
        }
        for held in dice {
            let mut passed_on = emit.select(held.kept, held.value, self.no_die());
            for best in &mut ranked[..self.ranked] {
                (*best, passed_on) = emit.in_order(*best, passed_on, self.end);
            }
        }
    }

    pub fn read(&self, emit: &mut Emitter, numbers: &[Lanes]) -> Vec<Lanes> {
        let (totals, ranked) = numbers.split_at(self.totals.len());
        let held = |&value: &Lanes| Held { value, kept: emit.binary(Binary::Ne, value, self.no_die()) };
        let dice = ranked[..self.ranked].iter().map(held).collect();
        let dice = self.choice.iter().fold(dice, |dice, modifier| emit.rearrange(dice, *modifier));
        let read = |(place, reading): (usize, &Reading<Lanes>)| {
            let chosen = emit.read(&dice, *reading);
            totals.get(place).map_or(chosen, |total| emit.binary(Binary::Sub, *total, chosen))
        };
        self.readings.iter().enumerate().map(read).collect()
    }
}

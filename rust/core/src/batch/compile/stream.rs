//! A pool too large for registers, or with no bound. Its dice pass through loops, a few at a time,
//! and only a summary of them is carried: running totals, or the best few so far.

use super::emit::{Emitter, Lanes};
use super::ranking::filler;
use super::spread::{self, Held};
use super::throw::reading_range;
use crate::batch::code::Reason;
use crate::program::{Binary, Die, End, Explosion, Modifier, Pool, Range, Reading, Selector, Term};

/// The dice thrown in one round of a loop.
const GROUP: i64 = 12;
const MOST_KEPT: i64 = 32;

/// A term, split at its endless explosion and at its first choice among dice.
pub struct Stream<'a> {
    count: Lanes,
    die: &'a Die<Lanes>,
    before: Vec<Modifier<Lanes>>,
    explosion: Option<(Selector<Lanes>, Explosion)>,
    after: Vec<Modifier<Lanes>>,
    summary: Summary,
    readings: &'a [Reading<Lanes>],
    /// The range of each number in the summary.
    ranges: Vec<Range>,
}

enum Summary {
    Totals,
    Best { end: End, filler: i64, then: Vec<Modifier<Lanes>> },
}

/// Whether a modifier treats each die alone.
pub fn is_per_die<V>(modifier: &Modifier<V>) -> bool {
    !matches!(
        modifier,
        Modifier::Keep(..) | Modifier::Drop(..) | Modifier::Explode { style: Explosion::Single, .. }
    )
}

pub fn is_additive<V>(reading: &Reading<V>) -> bool {
    matches!(reading, Reading::Sum | Reading::Count(_))
}

/// The end and number of dice that these readings look at, if they are all ranks from one end.
fn ranks_read(readings: &[Reading<Lanes>]) -> Option<(End, i64)> {
    let Some(&Reading::Nth(end, _)) = readings.first() else { return None };
    readings.iter().try_fold((end, 0), |(_, most), reading| match reading {
        Reading::Nth(same, place) if *same == end => Some((end, place.range.high.max(most))),
        _ => None,
    })
}

impl<'a> Stream<'a> {
    pub fn new(pool: &'a Pool<Lanes>, readings: &'a [Reading<Lanes>], emit: &Emitter) -> Option<Self> {
        let [Term { count, die, modifiers }] = pool.terms.as_slice() else { return None };
        let all: Vec<Modifier<Lanes>> = modifiers.iter().chain(&pool.modifiers).copied().collect();
        let endless = all.iter().enumerate().find_map(|(place, modifier)| match *modifier {
            Modifier::Explode {
                selector,
                style: style @ (Explosion::Separate | Explosion::Penetrating),
                depth: None,
            } => Some((place, (selector, style))),
            _ => None,
        });
        let resumes = endless.map_or(0, |(place, _)| place + 1);
        let choice = resumes + all[resumes..].iter().take_while(|modifier| is_per_die(modifier)).count();
        let (before, after, rest) =
            (&all[..resumes.saturating_sub(1)], &all[resumes..choice], &all[choice..]);
        let group =
            if before.iter().all(is_per_die) { count.range.high.min(GROUP) } else { count.range.high };
        spread::size(spread::size(group, die, before)?, die, after)?;

        let range = |modifiers: &[Modifier<Lanes>], reading: Reading<Lanes>| {
            let term = Term { count: *count, die: die.clone(), modifiers: modifiers.to_vec() };
            reading_range(&Pool::of(term), reading, emit.limits).union(Range::only(0))
        };
        let (summary, ranges) = if rest.is_empty() && readings.iter().all(is_additive) {
            (Summary::Totals, readings.iter().map(|reading| range(&all, *reading)).collect())
        } else {
            let (end, kept) = match rest {
                [] => ranks_read(readings)?,
                [Modifier::Keep(end, kept), ..] => (*end, kept.range.high),
                _ => return None,
            };
            if kept > MOST_KEPT || rest.iter().any(Modifier::throws_more) {
                return None;
            }
            let values = range(&all[..choice], Reading::Nth(end, 1.into()));
            let filler = filler(values, end);
            (
                Summary::Best { end, filler, then: rest.to_vec() },
                vec![values.union(Range::only(filler)); kept as usize],
            )
        };
        let (before, after, explosion) =
            (before.to_vec(), after.to_vec(), endless.map(|(_, explosion)| explosion));
        Some(Self { count: *count, die, before, explosion, after, summary, readings, ranges })
    }

    /// Throws the dice and gives each reading.
    pub fn throw(&self, emit: &mut Emitter, guard: Lanes) -> Vec<Lanes> {
        let empty = if let Summary::Best { filler, .. } = self.summary { filler } else { 0 };
        let mut summary = vec![Lanes::from(empty); self.ranges.len()];
        let mut pending = 0.into();
        if self.count.range.high <= 2 * GROUP
            && spread::size(self.count.range.high, self.die, &self.after).is_some()
            || !self.before.iter().all(is_per_die)
        {
            pending = self.first_dice(emit, self.count, guard, &mut summary);
        } else {
            self.in_groups(emit, guard, &mut summary, &mut pending);
        }
        if let Some((selector, style)) = self.explosion {
            self.extra_dice(emit, selector, style, guard, &mut summary, pending);
        }
        let Summary::Best { filler, then, .. } = &self.summary else { return summary };
        let best = summary
            .iter()
            .map(|&value| Held { value, kept: emit.binary(Binary::Ne, value, *filler) })
            .collect();
        let dice = emit.modify(best, self.die, then, guard);
        self.readings.iter().map(|reading| emit.read(&dice, *reading)).collect()
    }

    /// Throws some of the term's own dice into the summary, and gives how many explode.
    fn first_dice(&self, emit: &mut Emitter, count: Lanes, guard: Lanes, summary: &mut [Lanes]) -> Lanes {
        let dice =
            emit.throw_term(&Term { count, die: self.die.clone(), modifiers: self.before.clone() }, guard);
        let exploding =
            self.explosion.map_or(0.into(), |(selector, _)| emit.read(&dice, Reading::Count(selector)));
        self.absorb(emit, dice, guard, summary);
        exploding
    }

    fn in_groups(&self, emit: &mut Emitter, guard: Lanes, summary: &mut Vec<Lanes>, pending: &mut Lanes) {
        let counts = Range::new(0, self.count.range.high);
        let pendings = Range::new(0, if self.explosion.is_some() { emit.limits.dice } else { 0 });
        let starts =
            self.starts(summary, [(*pending, pendings), (emit.select(guard, self.count, 0), counts)]);
        *summary = emit.repeat(guard, (counts.high / GROUP + 1).into(), &starts, |emit, round| {
            let (mut state, [pending, left]) = split_last(round.variables);
            let count = emit.binary(Binary::Min, left, GROUP);
            let exploding = self.first_dice(emit, count, Lanes::TRUE, &mut state);
            let left = emit.binary(Binary::Sub, left, count).within(counts);
            state.extend([emit.binary(Binary::Add, pending, exploding).within(pendings), left]);
            (emit.binary(Binary::Lt, 0, left), state)
        });
        (*summary, [*pending, _]) = split_last(std::mem::take(summary));
    }

    /// Throws one extra die a round until none is pending.
    fn extra_dice(
        &self,
        emit: &mut Emitter,
        selector: Selector<Lanes>,
        style: Explosion,
        guard: Lanes,
        summary: &mut Vec<Lanes>,
        pending: Lanes,
    ) {
        // Each round takes one and gives at most one back.
        let pendings = Range::new(0, pending.range.high);
        let starts = self.starts(summary, [(pending, pendings)]);
        let any = emit.binary(Binary::Lt, 0, pending);
        let (any, allowed) = (emit.and(any, guard), emit.binary(Binary::Sub, emit.limits.dice, self.count));
        let lasts = emit.repeat(any, allowed, &starts, |emit, round| {
            let ((mut state, [pending]), active) = (split_last(round.variables), emit.block().active);
            let (extra, explodes) = emit.extra_die(self.die, selector, style, active);
            self.absorb(emit, vec![extra], Lanes::TRUE, &mut state);
            let settled = emit.binary(Binary::Sub, active, explodes);
            let pending = emit.binary(Binary::Sub, pending, settled).within(pendings);
            state.push(pending);
            (emit.binary(Binary::Lt, 0, pending), state)
        });
        let (state, [pending]) = split_last(lasts);
        let unfinished = emit.binary(Binary::Lt, 0, pending);
        let unfinished = emit.and(unfinished, guard);
        emit.fail(unfinished, Reason::TooManyDice, []);
        *summary = state;
    }

    fn starts<const N: usize>(&self, summary: &[Lanes], more: [(Lanes, Range); N]) -> Vec<(Lanes, Range)> {
        summary.iter().copied().zip(self.ranges.iter().copied()).chain(more).collect()
    }

    fn absorb(&self, emit: &mut Emitter, dice: Vec<Held>, guard: Lanes, summary: &mut [Lanes]) {
        let dice = emit.modify(dice, self.die, &self.after, guard);
        let Summary::Best { end, filler, .. } = self.summary else {
            for ((total, reading), range) in summary.iter_mut().zip(self.readings).zip(&self.ranges) {
                let added = emit.read(&dice, *reading);
                *total = emit.binary(Binary::Add, *total, added).within(*range);
            }
            return;
        };
        for held in dice {
            let mut passed_on = emit.select(held.kept, held.value, filler);
            for best in summary.iter_mut() {
                (*best, passed_on) = emit.in_order(*best, passed_on, end);
            }
        }
    }
}

fn split_last<const N: usize>(mut variables: Vec<Lanes>) -> (Vec<Lanes>, [Lanes; N]) {
    let last = variables.split_off(variables.len() - N);
    (variables, std::array::from_fn(|place| last[place]))
}

//! Sweeps the faces in order, weighing how many dice show each by a binomial (Liu, "Icepool", AIIDE 2022).
//!
//! A state is how many dice of each kind are unseen, how many more to skip and then to keep, and what the
//! readings have noted so far. The sum is no part of it: each state holds a whole table of sums.

use rustc_hash::FxHashMap;

use super::mix::Mix;
use super::{passes, window};
use crate::Result;
use crate::exact::rows::Rows;
use crate::exact::sums::{Column, Shifted, overlay};
use crate::exact::table::Tally;
use crate::exact::{Meter, Table, Weight};
use crate::program::{Binary, End, Modifier, Reading};

/// Places in a state. Two notes for each reading follow, then the unseen dice of each kind.
const SKIP: usize = 0;
const KEEP: usize = 1;
/// Kept dice that show the current value.
const SHOWING: usize = 2;
const NOTES: usize = 3;

pub fn read<W: Weight>(mix: Mix<W>, readings: &[Reading<i64>], meter: &mut Meter) -> Result<Table<W>> {
    let most = mix.counts.rows().map(|(counts, _)| counts.iter().sum()).max().unwrap_or(0);
    let depth = |from: &End| opening(most, &mix.ranks, readings, *from)[..=KEEP].iter().sum::<i64>();
    let from = [End::Highest, End::Lowest].into_iter().min_by_key(depth).unwrap_or(End::Highest);
    let mut values = mix.values();
    if from == End::Highest {
        values.reverse();
    }
    let (mut sweep, unresolved, total) = Sweep::begin(mix, readings, from, meter)?;
    for (place, value) in values.iter().enumerate() {
        sweep.merge_like_kinds();
        let run_goes_on = values.get(place + 1).is_some_and(|next| next.abs_diff(*value) == 1);
        let showing = |kind: &usize| sweep.kinds[*kind].last().is_some_and(|face| face.value == *value);
        let kinds: Vec<usize> = (0..sweep.kinds.len()).filter(showing).collect();
        meter.spend(50 + 4 * sweep.kinds.len())?;
        for kind in &kinds {
            sweep.show(*kind, (Some(kind) == kinds.last()).then_some(run_goes_on), meter)?;
        }
        if sweep.sums.is_empty() {
            break;
        }
    }
    Ok(sweep.done.finish(unresolved, total))
}

/// The state before any of these many dice is seen, as far as the notes.
fn opening(dice: i64, ranks: &[Modifier<i64>], readings: &[Reading<i64>], from: End) -> Vec<i64> {
    let (skip, keep) = window(dice, ranks, from);
    let (mut state, mut needed) = (vec![skip, 0, 0], 0);
    for reading in readings {
        let place = match *reading {
            Reading::Nth(end, place) if (1..=keep).contains(&place) => {
                if end == from {
                    place
                } else {
                    keep + 1 - place
                }
            }
            _ => 0,
        };
        needed = needed.max(if matches!(reading, Reading::Nth(..)) { place } else { keep });
        state.extend([0, place]);
    }
    state[KEEP] = needed;
    state
}

/// Updates a reading's result so far, and its other note, for the kept dice that show a value.
fn note(reading: &Reading<i64>, notes: &mut [i64], value: i64, showing: i64, run_goes_on: bool) {
    let [result, other] = notes else { return };
    match reading {
        Reading::Sum => {}
        Reading::Count(selector) => *result += if selector.matches(value) { showing } else { 0 },
        Reading::Nth(..) => {
            if (1..=showing).contains(other) {
                *result = value;
            }
            *other = (*other - showing).max(0);
        }
        Reading::LargestSet => *result = showing.max(*result),
        Reading::LargestSetValue if showing == 0 => {}
        Reading::LargestSetValue => (*other, *result) = (showing, value).max((*other, *result)),
        Reading::LongestRun => {
            let run = if showing > 0 { *other + 1 } else { 0 };
            (*result, *other) = (run.max(*result), if run_goes_on { run } else { 0 });
        }
    }
}

#[derive(PartialEq)]
pub struct Face<W> {
    pub value: i64,
    pub weight: W,
    /// The weight of this face and all that come after it.
    pub onward: W,
}

struct Sweep<'a, W: Weight> {
    readings: &'a [Reading<i64>],
    ranks: Vec<Modifier<i64>>,
    /// The faces still to come on each kind of die, the next one last.
    kinds: Vec<Vec<Face<W>>>,
    /// Kinds whose unseen dice are to be counted as another's from now on.
    merged: Vec<(usize, usize)>,
    states: Rows,
    sums: Vec<Table<W>>,
    done: Tally<W>,
    /// The size of the denominator, which no weight passes.
    words: usize,
}

impl<'a, W: Weight> Sweep<'a, W> {
    /// Also returns the unresolved weight and the total.
    fn begin(
        mix: Mix<W>,
        readings: &'a [Reading<i64>],
        from: End,
        meter: &mut Meter,
    ) -> Result<(Self, W, W)> {
        let Mix { kinds, counts, ranks } = mix;
        let most: Vec<usize> = (0..kinds.len()).map(|kind| counts.range(kind).high as usize).collect();
        let words = kinds.iter().zip(&most).map(|(kind, most)| *most as f64 * kind.words_each());
        let words = counts.total.words() + words.sum::<f64>() as usize;
        meter.spend(counts.len().saturating_mul(kinds.len() * 50 + 4 * W::work(words, words)))?;
        let scale = kinds
            .iter()
            .zip(&most)
            .fold(W::one(), |scale, (kind, most)| scale.times(&kind.total.raised(*most)));
        let (mut unresolved, total) = (counts.unresolved.times(&scale), counts.total.times(&scale));
        let mut sweep = Self {
            readings,
            ranks,
            kinds: kinds.iter().map(|kind| faces(kind.clone().sorted(), from)).collect(),
            merged: Vec::new(),
            states: Rows::new(NOTES + 2 * readings.len() + kinds.len()),
            sums: Vec::new(),
            done: Tally::new(readings.len()),
            words,
        };
        for (dice, weight) in counts.rows() {
            let (mut resolved, mut unseen) = (weight.clone(), W::one());
            for ((kind, dice), most) in kinds.iter().zip(dice).zip(&most) {
                let dice = *dice as usize;
                resolved =
                    resolved.times(&kind.total.raised(most - dice)).times(&kind.resolved().raised(dice));
                unseen = unseen.times(&W::unseen(dice, &kind.resolved()));
            }
            unresolved.add(&if W::EXACT {
                weight.times(&scale).minus(&resolved)
            } else {
                weight.times(&any_cut(&kinds, dice))
            });
            let mut state = opening(dice.iter().sum(), &sweep.ranks, readings, from);
            if state[KEEP] == 0 {
                sweep.done.add(&vec![0; readings.len()], &resolved, &W::one(), meter)?;
            } else if !unseen.is_zero() {
                state.extend(dice);
                sweep.states.push(&state);
                sweep.sums.push(Table::whole(1, vec![0], vec![resolved.over(&unseen)], W::one()));
            }
        }
        Ok((sweep, unresolved, total))
    }

    /// Once its 12, 11, 10 and 9 are past, a d12 is a d8.
    fn merge_like_kinds(&mut self) {
        for kind in 1..self.kinds.len() {
            let faces = &self.kinds[kind];
            let like =
                |other: &usize| self.kinds[*other].last() == faces.last() && self.kinds[*other] == *faces;
            if let Some(other) = (!faces.is_empty()).then(|| (0..kind).find(like)).flatten() {
                self.merged.push((kind, other));
                self.kinds[kind].clear();
            }
        }
    }

    /// Decides how many dice of a kind show its next face. If no other kind has that value still to show,
    /// `closing` says whether the next value is a neighbour.
    fn show(&mut self, kind: usize, closing: Option<bool>, meter: &mut Meter) -> Result<()> {
        let Some(face) = self.kinds[kind].pop() else { return Ok(()) };
        let later = self.kinds[kind].last().map_or_else(W::default, |next| next.onward.clone());
        let (unseen, merged) = (NOTES + 2 * self.readings.len(), std::mem::take(&mut self.merged));
        let (width, summing) = (unseen + self.kinds.len(), self.readings.contains(&Reading::Sum));
        let (mut states, mut binomials) = (Rows::with_room(width, 2 * self.sums.len()), FxHashMap::default());
        let mut moves: Vec<(usize, usize, i64, W)> = Vec::new();
        let passed = passes(&self.ranks, face.value);
        let (mut state, mut next) = (vec![0; width], vec![0; width]);
        for source in 0..self.sums.len() {
            state.copy_from_slice(self.states.row(source));
            for (from, into) in &merged {
                state[unseen + into] += std::mem::take(&mut state[unseen + from]);
            }
            let (dice, enough) = (state[unseen + kind] as usize, (state[SKIP] + state[KEEP]).max(1) as usize);
            let listed = enough.min(dice + 1);
            let each = 100 + 8 * width + 10 * self.words;
            meter.spend(listed * each + if W::EXACT { W::work(self.words, self.words) } else { 8 * dice })?;
            meter.expect(0.0, ((moves.len() + listed) * 2 * each) as f64)?;
            let (fewer, more) = binomials
                .entry((dice, enough))
                .or_insert_with(|| W::binomial(dice, enough, &face.weight, &later));
            for (showing, weight) in fewer.iter().chain([&*more]).enumerate() {
                if weight.is_zero() || (later.is_zero() && showing < listed.min(dice)) {
                    continue;
                }
                let (mut weight, showing) = (weight.clone(), showing as i64);
                let kept = (showing - state[SKIP]).clamp(0, state[KEEP]);
                next.copy_from_slice(&state);
                next[SKIP] = (state[SKIP] - showing).max(0);
                next[KEEP] -= kept;
                let kept = if passed { kept } else { 0 };
                next[SHOWING] += kept;
                next[unseen + kind] = if showing as usize == listed { 0 } else { dice as i64 - showing };
                if next[KEEP] == 0 {
                    for (dice, faces) in
                        next[unseen..].iter_mut().zip(&self.kinds).filter(|(dice, _)| **dice > 0)
                    {
                        let onward = faces.last().map_or_else(W::default, |face| face.onward.clone());
                        weight = weight.times(&W::unseen(std::mem::take(dice) as usize, &onward));
                    }
                }
                if let Some(run_goes_on) = closing {
                    let showing = std::mem::take(&mut next[SHOWING]);
                    for (reading, notes) in self.readings.iter().zip(next[NOTES..].chunks_mut(2)) {
                        note(reading, notes, face.value, showing, run_goes_on);
                    }
                }
                let added = if summing { Binary::Mul.apply(face.value, kept)? } else { 0 };
                moves.push((states.place(&next), source, added, weight));
            }
        }
        moves.sort_by_key(|(target, ..)| *target);
        let sources = std::mem::take(&mut self.sums);
        let columns: Vec<_> = sources.iter().map(Column::of).collect();
        self.states = Rows::with_room(width, states.len());
        let mut bytes = 0;
        for moves in moves.chunk_by(|a, b| a.0 == b.0) {
            let parts = moves.iter().map(|(_, source, by, factor)| Shifted {
                column: &columns[*source],
                by: *by,
                factor,
            });
            let (sums, state) = (overlay(parts, meter)?, states.row(moves[0].0));
            if state[KEEP] == 0 && closing.is_some() {
                self.finish(state, &sums, meter)?;
            } else if sums.len() > 0 {
                bytes += sums.bytes() + sums.len() * 12 * self.words;
                meter.expect(0.0, bytes as f64)?;
                self.states.push(state);
                self.sums.push(sums);
            }
        }
        Ok(())
    }

    fn finish(&mut self, state: &[i64], sums: &Table<W>, meter: &mut Meter) -> Result<()> {
        let (mut row, one) = (vec![0; self.readings.len()], W::one());
        for (sum, weight) in sums.rows() {
            for (place, reading) in self.readings.iter().enumerate() {
                row[place] = if *reading == Reading::Sum { sum[0] } else { state[NOTES + 2 * place] };
            }
            self.done.add(&row, weight, &one, meter)?;
        }
        Ok(())
    }
}

/// The chance that any of these dice was cut off, in floats, which would lose it in a subtraction.
pub fn any_cut<W: Weight>(kinds: &[Table<W>], dice: &[i64]) -> W {
    let mut cut = W::default();
    for (kind, dice) in kinds.iter().zip(dice).filter(|(kind, _)| !kind.unresolved.is_zero()) {
        (0..*dice).for_each(|_| cut.add(&W::one().minus(&cut).times(&kind.unresolved)));
    }
    cut
}

/// In the order that puts the first face from that end last.
pub fn faces<W: Weight>(die: Table<W>, from: End) -> Vec<Face<W>> {
    // Only the ratios of floats matter, and on this scale the low faces of a d12 are those of a d8.
    let likeliest = die.weights.iter().reduce(|a, b| if a < b { b } else { a });
    let unit = likeliest.filter(|weight| !W::EXACT && !weight.is_zero()).cloned().unwrap_or_else(W::one);
    let mut faces: Vec<(i64, W)> = die.rows().map(|(face, weight)| (face[0], weight.over(&unit))).collect();
    if from == End::Lowest {
        faces.reverse();
    }
    let mut onward = W::default();
    let face = |(value, weight)| {
        onward.add(&weight);
        Face { value, weight, onward: onward.clone() }
    };
    faces.into_iter().map(face).collect()
}

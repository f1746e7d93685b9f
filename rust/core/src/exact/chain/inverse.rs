//! Solves cycles in integers. A loop has many small cycles but few kinds of them, such as "both fighters miss",
//! so each kind is inverted once, in short numbers, and the long weights are only multiplied by the result.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig, Word};
use rustc_hash::FxHashMap;

use super::cycle::{Circulate, Cycle, Visits};
use super::lifting;
use crate::Result;
use crate::exact::words::Words;
use crate::exact::{Ledger, Meter, Weight};

/// Up to these many states, inverting is the quickest way.
const FEW_STATES: usize = 12;
/// The inverses are forgotten once they hold these many words.
const MOST_WORDS: usize = 200_000;

#[derive(Default)]
pub struct Inverses {
    known: FxHashMap<Vec<Word>, Inverse>,
    /// The latest cycle, spelt out in words.
    key: Vec<Word>,
    words: usize,
}

struct Inverse {
    /// Row by row, each state's share of a unit of weight that arrives at the row's state.
    numerators: Vec<UBig>,
    denominator: UBig,
    /// How often the weights have failed to divide by that.
    shortfalls: usize,
}

impl Circulate<UBig> for Inverses {
    fn circulate(&mut self, cycle: &Cycle<UBig>, visits: Visits<UBig>, meter: &mut Meter) -> Result<()> {
        if visits.states.len() > FEW_STATES {
            return circulate_large(cycle, visits, meter);
        }
        self.key.clear();
        let leaving = cycle.leaving.iter().enumerate().map(|(state, weight)| (state, state, weight));
        for (from, to, weight) in leaving.chain(cycle.moves.iter().copied()) {
            self.key.push(((weight.words() * FEW_STATES + from) * FEW_STATES + to) as Word);
            weight.as_words().iter().for_each(|word| self.key.push(*word));
        }
        if let Some(inverse) = self.known.get_mut(&self.key) {
            return inverse.apply(visits, meter);
        }
        if self.words > MOST_WORDS {
            (self.known, self.words) = Default::default();
        }
        let inverse = Inverse::of(cycle, meter)?;
        self.words += self.key.len() + (inverse.numerators.len() + 4) * (4 + inverse.denominator.words());
        self.known.entry(self.key.clone()).or_insert(inverse).apply(visits, meter)
    }
}

impl Inverse {
    /// Gauss-Jordan elimination in place, where every division is even as in Bareiss's method.
    fn of(cycle: &Cycle<UBig>, meter: &mut Meter) -> Result<Self> {
        let size = cycle.leaving.len();
        let mut cells = vec![IBig::ZERO; size * size];
        for (state, outflow) in cycle.leaving.iter().enumerate() {
            cells[state * size + state] = outflow.clone().into();
        }
        cycle.moves.iter().for_each(|(from, to, weight)| cells[from * size + to] -= *weight);
        let mut previous = IBig::ONE;
        for state in 0..size {
            let pivot = std::mem::replace(&mut cells[state * size + state], previous.clone());
            let words = pivot.bit_len() / 64 + 1;
            meter.spend(size * size * (60 + 4 * UBig::work(words, words)))?;
            for row in (0..size).filter(|row| *row != state) {
                let through = std::mem::take(&mut cells[row * size + state]);
                for column in 0..size {
                    let passed = &through * &cells[state * size + column];
                    let cell = &mut cells[row * size + column];
                    *cell = (&*cell * &pivot - passed) / &previous;
                }
            }
            previous = pivot;
        }
        let mut numerators: Vec<UBig> = cells.into_iter().map(IBig::unsigned_abs).collect();
        let denominator = reduce(&mut numerators, previous.unsigned_abs(), meter)?;
        Ok(Self { numerators, denominator, shortfalls: 0 })
    }

    fn apply(&mut self, visits: Visits<UBig>, meter: &mut Meter) -> Result<()> {
        let (Visits { arriving, states, shares, rounding, .. }, denominator) = (visits, &self.denominator);
        loop {
            for (state, row) in states.iter().zip(self.numerators.chunks(states.len())) {
                let weight = arriving.sum(*state as usize);
                meter.spend((states.len() + 4) * UBig::work(weight.len(), denominator.words()))?;
                (0..).zip(row).for_each(|(place, numerator)| shares.spread(weight, numerator, &[place]));
            }
            let mut divisor = None;
            for place in 0..states.len() {
                let remainder = shares.divide(place, denominator);
                if !rounding && !remainder.is_zero() {
                    divisor = Some(divisor.as_ref().unwrap_or(denominator).common(&remainder));
                }
            }
            let Some(divisor) = divisor else { return Ok(()) };
            // Scaling touches every state, so a factor that is wanted again and again is taken up to a word ahead.
            self.shortfalls += 1;
            let factor = denominator / divisor;
            scale(
                arriving,
                &factor.pow((64 / factor.bit_len()).min(self.shortfalls.saturating_pow(3)).max(1)),
                meter,
            )?;
            (0..states.len()).for_each(|place| shares.clear(place));
        }
    }
}

fn circulate_large(cycle: &Cycle<UBig>, mut visits: Visits<UBig>, meter: &mut Meter) -> Result<()> {
    let arrived = visits.states.iter().map(|state| visits.arriving.take(*state as usize));
    let mut weights: Vec<UBig> = arrived.collect();
    if visits.rounding && cycle.approach(&mut weights, &mut visits, meter)? {
        return Ok(());
    }
    let denominator = lifting::solve(cycle, &mut weights, meter)?;
    if visits.rounding {
        weights.iter_mut().for_each(|weight| *weight /= &denominator);
    } else {
        scale(visits.arriving, &reduce(&mut weights, denominator, meter)?, meter)?;
    }
    weights.iter().enumerate().for_each(|(place, share)| visits.shares.add(place, share, &UBig::ONE));
    Ok(())
}

/// Puts fractions over their least common denominator, and returns that.
fn reduce(numerators: &mut [UBig], denominator: UBig, meter: &mut Meter) -> Result<UBig> {
    let mut divisor = denominator.clone();
    for numerator in &*numerators {
        meter.spend(40 + 8 * UBig::work(numerator.words(), divisor.words()))?;
        let remainder = numerator % &divisor;
        if !remainder.is_zero() {
            divisor = divisor.common(&remainder);
        }
    }
    numerators.iter_mut().for_each(|numerator| *numerator /= &divisor);
    Ok(denominator / divisor)
}

fn scale(weights: &mut Words, factor: &UBig, meter: &mut Meter) -> Result<()> {
    if *factor != UBig::ONE {
        meter.spend(UBig::work(weights.size(), factor.words()))?;
        meter.expect(0.0, 12.0 * (weights.size() + weights.count() * factor.words()) as f64)?;
        (0..weights.count()).for_each(|place| weights.scale(place, factor));
    }
    Ok(())
}

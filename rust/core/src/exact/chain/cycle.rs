//! The linear algebra for a group of states that can all reach one another.

use dashu_int::UBig;

use super::lifting;
use crate::Result;
use crate::exact::{Ledger, Meter, Table, Weight};

/// Up to these many states, elimination is the quickest way.
const FEW_EXACT_STATES: usize = 12;
const FEW_FLOAT_STATES: usize = 40;
/// Past this many, a full matrix takes too much memory.
const MOST_ELIMINATED: usize = 4_000;
const MOST_SWEEPS: usize = 2_000;

#[derive(Default)]
pub struct Cycle<W> {
    /// At first, the weight that comes into each state from outside. Once solved, what each of the state's
    /// moves is to be multiplied by, over all visits.
    pub weights: Vec<W>,
    /// The weight of each state's moves out of the group.
    pub leaving: Vec<W>,
    /// From, to and weight, in order of the first. A move from a state to itself changes nothing, so it is left out.
    pub moves: Vec<(usize, usize, W)>,
    matrix: Vec<W>,
}

pub trait Circulate: Sized {
    /// Solves the cycle in full. Returns what the common denominator must be multiplied by.
    fn circulate(cycle: &mut Cycle<Self>, meter: &mut Meter) -> Result<Self>;
}

impl<W: Weight> Cycle<W> {
    pub fn clear(&mut self) {
        self.weights.clear();
        self.leaving.clear();
        self.moves.clear();
    }

    /// `targets` has the place of each move's target, if that is in the group.
    #[inline]
    pub fn add_state(&mut self, arriving: W, moves: &Table<W>, targets: impl Iterator<Item = Option<usize>>) {
        // Most moves leave. Integers are quicker to take from the total; floats would lose precision that way.
        let (state, mut counted) =
            (self.weights.len(), if W::EXACT { W::default() } else { moves.unresolved.clone() });
        for (target, weight) in targets.zip(&moves.weights) {
            if target.is_some() == W::EXACT {
                counted.add(weight);
            }
            if let Some(target) = target.filter(|target| *target != state) {
                self.moves.push((state, target, weight.clone()));
            }
        }
        self.weights.push(arriving);
        self.leaving.push(if W::EXACT { moves.total.minus(&counted) } else { counted });
    }

    /// The weight of all that each state's moves take away from it.
    pub fn outflows(&self) -> Vec<W> {
        let mut outflows = self.leaving.clone();
        self.moves.iter().for_each(|(from, _, weight)| outflows[*from].add(weight));
        outflows
    }

    /// Solves the cycle for all but a `negligible` share of what came in, rounding integers down.
    /// Most loops soon end, so passing the weight round until that little is left beats elimination.
    pub fn approach(&mut self, negligible: f64, meter: &mut Meter) -> Result<()> {
        let (size, one) = (self.weights.len(), W::one());
        let mut shares = Vec::new();
        if size > if W::EXACT { FEW_EXACT_STATES } else { FEW_FLOAT_STATES } {
            let sum = |weights: &[W]| {
                weights.iter().fold(W::default(), |mut sum, weight| {
                    sum.add(weight);
                    sum
                })
            };
            let (outflows, entered) = (self.outflows(), sum(&self.weights));
            let each = 1 + W::work(entered.words(), sum(&outflows).words());
            let work = each * (self.moves.len() + 10 * size);
            let patience = match size {
                ..=MOST_ELIMINATED if W::EXACT => MOST_SWEEPS,
                ..=MOST_ELIMINATED => (size.pow(3) / 8 / work).min(MOST_SWEEPS),
                _ => usize::MAX,
            };
            let mut waiting = W::Ledger::of(size);
            shares.resize(size, W::default());
            for _ in 0..patience {
                meter.spend(work)?;
                self.weights.iter().enumerate().for_each(|(state, weight)| waiting.add(state, weight, &one));
                for moves in self.moves.chunk_by(|a, b| a.0 == b.0) {
                    let state = moves[0].0;
                    let share = waiting.take(state).over(&outflows[state]);
                    waiting.add_all(&share, moves.iter().map(|(_, target, weight)| (*target, weight)));
                    shares[state].add(&share);
                }
                self.weights = (0..size).map(|state| waiting.take(state)).collect();
                if entered.is_zero() || sum(&self.weights).ratio(&entered) <= negligible {
                    self.weights = shares;
                    return Ok(());
                }
            }
        }
        let denominator = W::circulate(self, meter)?;
        if denominator != one {
            self.weights.iter_mut().for_each(|weight| *weight = weight.over(&denominator));
        }
        self.weights.iter_mut().zip(&shares).for_each(|(weight, share)| weight.add(share));
        Ok(())
    }

    /// Removes one state at a time, sending what came to it straight on (Grassmann, Taksar and Heyman).
    /// Nothing is subtracted, so floats keep their precision. Integers divide evenly as in Bareiss's method,
    /// and come out multiplied by the determinant, which is returned.
    fn eliminate(&mut self, meter: &mut Meter) -> Result<W> {
        let Self { weights, leaving, moves, matrix } = self;
        let size = weights.len();
        matrix.clear();
        matrix.resize(size * size, W::default());
        moves.iter().for_each(|(from, to, weight)| matrix[from * size + to].add(weight));
        let mut previous = W::one();
        for state in 0..size {
            let (above, below) = matrix.split_at_mut((state + 1) * size);
            let (pivot, onward) = above[state * size + state..].split_at_mut(1);
            let pivot = &mut pivot[0];
            *pivot = leaving[state].clone();
            onward.iter().for_each(|weight| pivot.add(weight));
            let each = if W::EXACT { 60 + 4 * W::work(pivot.words(), pivot.words()) } else { 1 };
            let pass_on = |through: &W, cells: &mut [W], onward: &[W]| {
                if W::EXACT {
                    for (cell, weight) in cells.iter_mut().zip(onward) {
                        let mut sum = cell.times(pivot);
                        sum.add(&through.times(weight));
                        *cell = if state == 0 { sum } else { sum.over(&previous) };
                    }
                } else {
                    let share = through.over(pivot);
                    cells.iter_mut().zip(onward).for_each(|(cell, weight)| cell.add(&share.times(weight)));
                }
            };
            let (left, later) = leaving.split_at_mut(state + 1);
            for (row, leaves) in below.chunks_mut(size).zip(later.chunks_mut(1)) {
                let (through, cells) = row[state..].split_at_mut(1);
                if W::EXACT || !through[0].is_zero() {
                    meter.spend(each * (size - state))?;
                    pass_on(&through[0], cells, onward);
                    pass_on(&through[0], leaves, &left[state..]);
                }
            }
            meter.spend((size - state) * (5 + 4 * W::work(weights[state].words(), pivot.words())))?;
            let (through, cells) = weights[state..].split_at_mut(1);
            pass_on(&through[0], cells, onward);
            if W::EXACT {
                previous = pivot.clone();
            }
        }
        for state in (0..size).rev().skip(usize::from(W::EXACT)) {
            let mut visits = weights[state].times(&previous);
            (state + 1..size).for_each(|from| visits.add(&weights[from].times(&matrix[from * size + state])));
            weights[state] = visits.over(&matrix[state * size + state]);
        }
        Ok(previous)
    }
}

impl Circulate for UBig {
    fn circulate(cycle: &mut Cycle<Self>, meter: &mut Meter) -> Result<Self> {
        let few = cycle.weights.len() <= FEW_EXACT_STATES;
        let denominator = if few { cycle.eliminate(meter)? } else { lifting::solve(cycle, meter)? };
        let mut divisor = denominator.clone();
        for weight in &cycle.weights {
            meter.spend(40 + 8 * Self::work(weight.words(), divisor.words()))?;
            let remainder = weight % &divisor;
            if !remainder.is_zero() {
                divisor = divisor.common(&remainder);
            }
        }
        cycle.weights.iter_mut().for_each(|weight| *weight /= &divisor);
        Ok(denominator / divisor)
    }
}

impl Circulate for f64 {
    fn circulate(cycle: &mut Cycle<Self>, meter: &mut Meter) -> Result<Self> {
        cycle.eliminate(meter)
    }
}

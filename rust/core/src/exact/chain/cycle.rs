//! The linear algebra for a group of states that can all reach one another.

use super::stage::Moves;
use crate::Result;
use crate::exact::{Ledger, Meter, Weight};

/// Up to these many states, elimination is the quickest way for floats.
const FEW_STATES: usize = 40;
/// Past this many, a full matrix takes too much memory.
const MOST_ELIMINATED: usize = 4_000;
const MOST_SWEEPS: usize = 2_000;
/// The place in a cycle of a state that is not in it.
pub const OUTSIDE: u32 = u32::MAX;

#[derive(Default)]
pub struct Cycle<'a, W> {
    /// The weight of each state's moves to any other. Floats would lose precision in taking `moves` from that, so
    /// theirs counts only the moves out of the group.
    pub leaving: Vec<W>,
    /// From, to and weight, in order of the first. A move from a state to itself changes nothing, so it is left out.
    pub moves: Vec<(usize, usize, &'a W)>,
}

/// The weights of one cycle, before and after it is solved.
pub struct Visits<'a, W: Weight> {
    /// The weight that comes from outside into the states of the loop. All of it may be scaled up.
    pub arriving: &'a mut W::Ledger,
    /// The cycle's own places in that.
    pub states: &'a [u32],
    /// By place in the cycle, what each state's moves are to be multiplied by, over all visits. At first 0.
    pub shares: &'a mut W::Ledger,
    /// Whether integers round down instead of being scaled up.
    pub rounding: bool,
    /// The part of the weight that floats, and integers that round, may leave behind.
    pub negligible: f64,
}

/// A way to solve cycles, with whatever it keeps from one to the next.
pub trait Circulate<W: Weight>: Default {
    fn circulate(&mut self, cycle: &Cycle<W>, visits: Visits<W>, meter: &mut Meter) -> Result<()>;
}

impl<'a, W: Weight> Cycle<'a, W> {
    pub fn clear(&mut self) {
        self.leaving.clear();
        self.moves.clear();
    }

    /// `places` has each state's place in the group.
    #[inline]
    pub fn add_state(&mut self, moves: &'a Moves<W>, targets: &[u32], places: &[u32]) {
        let state = self.leaving.len();
        let mut leaving = if W::EXACT { &moves.total } else { &moves.unresolved }.clone();
        for (weight, targets) in moves.along(targets) {
            for target in targets {
                match places[*target as usize] {
                    OUTSIDE if W::EXACT => {}
                    OUTSIDE => leaving.add(weight),
                    place if place as usize != state => self.moves.push((state, place as usize, weight)),
                    _ if W::EXACT => leaving = leaving.minus(weight),
                    _ => {}
                }
            }
        }
        self.leaving.push(leaving);
    }

    /// The weight of all that each state's moves take away from it.
    fn outflows(&self) -> Vec<W> {
        let mut outflows = self.leaving.clone();
        if !W::EXACT {
            self.moves.iter().for_each(|(from, _, weight)| outflows[*from].add(weight));
        }
        outflows
    }

    /// Passes the weights round, adding to the shares and rounding integers down, and says whether what is left
    /// of them is negligible. Most loops soon end, so this tends to beat solving the cycle outright.
    pub fn approach(&self, weights: &mut [W], visits: &mut Visits<W>, meter: &mut Meter) -> Result<bool> {
        let (size, one) = (weights.len(), W::one());
        let sum = |weights: &[W]| {
            let mut sum = W::default();
            weights.iter().for_each(|weight| sum.add(weight));
            sum
        };
        let (outflows, entered) = (self.outflows(), sum(weights));
        let each = 1 + W::work(entered.words(), sum(&outflows).words());
        let work = each * (self.moves.len() + 6 * size);
        let patience = match size {
            ..=MOST_ELIMINATED if W::EXACT => MOST_SWEEPS,
            ..=MOST_ELIMINATED => (size.pow(3) / 8 / work).min(MOST_SWEEPS),
            _ => usize::MAX,
        };
        let (mut waiting, mut held) = (W::Ledger::of(size), W::Ledger::of(1));
        weights.iter().enumerate().for_each(|(state, weight)| waiting.add(state, weight, &one));
        for _ in 0..patience {
            meter.spend(work)?;
            for moves in self.moves.chunk_by(|a, b| a.0 == b.0) {
                let state = moves[0].0;
                held.spread(waiting.sum(state), &one, &[0]);
                held.divide(0, &outflows[state]);
                waiting.clear(state);
                let share = held.sum(0);
                moves.iter().for_each(|(_, target, weight)| waiting.spread(share, weight, &[*target as u32]));
                visits.shares.spread(share, &one, &[state as u32]);
                held.clear(0);
            }
            (0..size).for_each(|state| held.spread(waiting.sum(state), &one, &[0]));
            if entered.is_zero() || held.take(0).ratio(&entered) <= visits.negligible {
                return Ok(true);
            }
        }
        weights.iter_mut().enumerate().for_each(|(state, weight)| *weight = waiting.get(state));
        Ok(false)
    }
}

/// Removes one state at a time, sending what came to it straight on (Grassmann, Taksar and Heyman).
/// Nothing is subtracted, so floats keep their precision.
#[derive(Default)]
pub struct Elimination {
    weights: Vec<f64>,
    /// A row for each state: its moves to the others, and then out of the group.
    matrix: Vec<f64>,
}

impl Circulate<f64> for Elimination {
    fn circulate(&mut self, cycle: &Cycle<f64>, mut visits: Visits<f64>, meter: &mut Meter) -> Result<()> {
        let (Self { weights, matrix }, size) = (self, visits.states.len());
        weights.clear();
        weights.extend(visits.states.iter().map(|state| visits.arriving[*state as usize]));
        if size > FEW_STATES && cycle.approach(weights, &mut visits, meter)? {
            return Ok(());
        }
        let width = size + 1;
        matrix.clear();
        matrix.resize(size * width, 0.0);
        cycle.moves.iter().for_each(|(from, to, weight)| matrix[from * width + to] += *weight);
        cycle.leaving.iter().enumerate().for_each(|(from, weight)| matrix[from * width + size] = *weight);
        for state in 0..size {
            let (above, below) = matrix.split_at_mut((state + 1) * width);
            let (pivot, onward) = above[state * width + state..].split_at_mut(1);
            pivot[0] = onward.iter().sum();
            let rows = below.chunks_mut(width).chain([&mut weights[..]]);
            for (through, cells) in rows.map(|row| row[state..].split_at_mut(1)) {
                if through[0] != 0.0 {
                    meter.spend(5 + size - state)?;
                    let share = through[0] / pivot[0];
                    cells.iter_mut().zip(&*onward).for_each(|(cell, weight)| *cell += share * weight);
                }
            }
        }
        for state in (0..size).rev() {
            let back: f64 = (state + 1..size).map(|from| weights[from] * matrix[from * width + state]).sum();
            weights[state] = (weights[state] + back) / matrix[state * width + state];
            visits.shares[state] += weights[state];
        }
        Ok(())
    }
}

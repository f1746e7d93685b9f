//! Solves a large cycle exactly by Dixon's method: once modulo a prime, then a digit at a time.

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use num_integer::Integer;

use super::cycle::Cycle;
use crate::exact::words::Words;
use crate::exact::{Ledger, Meter, Weight};
use crate::{Error, Result};

/// The primes are `2^BITS` less each of these. Many products of two digits add up within 128 bits.
const BITS: usize = 56;
const MOST_TERMS: usize = 1 << (128 - 2 * BITS);
const OFFSETS: [u64; 4] = [5, 27, 47, 57];

/// Turns the weights that arrive into the numerators of the shares, and returns their denominator.
pub fn solve(cycle: &Cycle<UBig>, weights: &mut [UBig], meter: &mut Meter) -> Result<UBig> {
    let (size, outflows) = (weights.len(), &cycle.leaving);
    // No minor of a diagonally dominant matrix of this kind is above the product of its diagonal.
    let minor_bits = outflows.iter().fold(UBig::ONE, |product, outflow| product * outflow).bit_len();
    let numerator_bits = minor_bits + weights.iter().sum::<UBig>().bit_len();
    let digits = (numerator_bits + minor_bits + 1).div_ceil(BITS - 1);
    let widest = outflows.iter().map(UBig::words).max().unwrap_or(1);
    let digit_work = 2 * size * size + cycle.moves.len() * 2 * widest + size * (300 + digits);
    let cells = size as f64 * size as f64;
    meter.expect(
        cells * size as f64 / 2.0 + digits as f64 * digit_work as f64,
        16.0 * (cells + (size * digits) as f64),
    )?;

    let mut factored = None;
    for offset in OFFSETS {
        if factored.is_none() {
            factored = Factored::new(cycle, (1 << BITS) - offset, meter)?;
        }
    }
    let factored =
        factored.ok_or_else(|| Error::limit("these odds have no exact solution here: try exact=False"))?;
    let prime = factored.prime;
    let mut residue: Vec<IBig> = weights.iter().cloned().map(IBig::from).collect();
    let (mut lifted, inflows, mut modulus) = (Words::of(size), Inflow::all(cycle), UBig::ONE);
    for _ in 0..digits {
        meter.spend(digit_work)?;
        let reduced =
            residue.iter().map(|rest| u64::try_from(rest.rem_euclid(IBig::from(prime))).unwrap_or(0));
        let digit = factored.solve(reduced.collect());
        for state in 0..size {
            residue[state] += inflows[state].weight(&digit) - &outflows[state] * digit[state];
            residue[state] /= prime;
            lifted.add(state, &modulus, &digit[state].into());
        }
        modulus *= prime;
    }

    // Nearly every state needs the same denominator, so few of them need reconstructing.
    let mut denominator = UBig::ONE;
    for state in 0..size {
        meter.spend(3 * UBig::work(digits, digits))?;
        let mut numerator = lifted.take(state) * &denominator % &modulus;
        if numerator.bit_len() > numerator_bits {
            let factor;
            (numerator, factor) = fraction(numerator, &modulus, numerator_bits, meter)?;
            weights[..state].iter_mut().for_each(|weight| *weight *= &factor);
            denominator *= factor;
        }
        weights[state] = numerator;
    }
    Ok(denominator)
}

/// The moves into one state, with their weights cut into pieces of `BITS`, lowest first.
#[derive(Clone, Default)]
struct Inflow(Vec<Vec<(usize, u64)>>);

impl Inflow {
    fn all(cycle: &Cycle<UBig>) -> Vec<Self> {
        let (mut all, mask) = (vec![Self::default(); cycle.leaving.len()], (1_u64 << BITS) - 1);
        for (from, to, weight) in &cycle.moves {
            let (Self(pieces), count) = (&mut all[*to], weight.bit_len().div_ceil(BITS));
            pieces.resize(pieces.len().max(count), Vec::new());
            (0..count).for_each(|piece| pieces[piece].push((*from, (*weight >> (piece * BITS)) & mask)));
        }
        all
    }

    /// What comes in when each state's moves are multiplied by its digit.
    fn weight(&self, digits: &[u64]) -> IBig {
        let product = |(from, piece): &(usize, u64)| u128::from(digits[*from]) * u128::from(*piece);
        self.0.iter().rev().fold(IBig::ZERO, |higher, pieces| {
            let sums = pieces.chunks(MOST_TERMS).map(|terms| terms.iter().map(product).sum::<u128>());
            sums.fold(higher << BITS, |weight, sum| weight + sum)
        })
    }
}

/// The positive fraction with a numerator of at most `bits` that equals `residue` modulo `modulus`.
fn fraction(residue: UBig, modulus: &UBig, bits: usize, meter: &mut Meter) -> Result<(UBig, UBig)> {
    let (mut earlier, mut later) = ((modulus.clone(), IBig::ZERO), (residue, IBig::ONE));
    while later.0.bit_len() > bits {
        meter.spend(200 + 6 * modulus.words())?;
        let (quotient, remainder) = earlier.0.div_rem(&later.0);
        let next = (remainder, earlier.1 - quotient * &later.1);
        earlier = std::mem::replace(&mut later, next);
    }
    Ok((later.0, later.1.unsigned_abs()))
}

/// The LU factors of the cycle's equations, modulo a prime.
struct Factored {
    prime: u64,
    /// `L` below the diagonal and `U` above it, row by row.
    cells: Vec<u64>,
    /// The inverse of each diagonal cell of `U`.
    inverses: Vec<u64>,
}

impl Factored {
    /// Every true pivot is positive, so this gives `None` only where the prime happens to divide one.
    fn new(cycle: &Cycle<UBig>, prime: u64, meter: &mut Meter) -> Result<Option<Self>> {
        let size = cycle.leaving.len();
        let mut this = Self { prime, cells: vec![0; size * size], inverses: Vec::new() };
        for (state, outflow) in cycle.leaving.iter().enumerate() {
            this.cells[state * size + state] = outflow % prime;
        }
        for (from, to, weight) in &cycle.moves {
            let cell = &mut this.cells[to * size + from];
            *cell = (*cell + prime - *weight % prime) % prime;
        }
        for place in 0..size {
            meter.spend(size * (place + 30))?;
            let mut column: Vec<u64> = this.cells[place..].iter().step_by(size).copied().collect();
            for row in 0..size {
                let known = row.min(place);
                column[row] = this.less(column[row], &this.cells[row * size..][..known], &column[..known]);
            }
            if column[place] == 0 {
                return Ok(None);
            }
            let inverse =
                (column[place] as i64).extended_gcd(&(prime as i64)).x.rem_euclid(prime as i64) as u64;
            this.inverses.push(inverse);
            for (row, cell) in column.into_iter().enumerate() {
                this.cells[row * size + place] = if row > place { this.times(cell, inverse) } else { cell };
            }
        }
        Ok(Some(this))
    }

    fn solve(&self, mut values: Vec<u64>) -> Vec<u64> {
        let size = values.len();
        for (place, row) in self.cells.chunks(size).enumerate() {
            values[place] = self.less(values[place], &row[..place], &values[..place]);
        }
        for (place, row) in self.cells.chunks(size).enumerate().rev() {
            let rest = self.less(values[place], &row[place + 1..], &values[place + 1..]);
            values[place] = self.times(rest, self.inverses[place]);
        }
        values
    }

    fn times(&self, left: u64, right: u64) -> u64 {
        (u128::from(left) * u128::from(right) % u128::from(self.prime)) as u64
    }

    /// `value` less a dot product, which fits for up to `MOST_TERMS`: more states than memory would hold.
    fn less(&self, value: u64, left: &[u64], right: &[u64]) -> u64 {
        let product: u128 = left.iter().zip(right).map(|(a, b)| u128::from(*a) * u128::from(*b)).sum();
        (value + self.prime - (product % u128::from(self.prime)) as u64) % self.prime
    }
}

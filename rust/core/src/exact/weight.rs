//! The two kinds of number that odds are worked out in: big integers over one denominator, and floats.

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;

use super::chain::{Circulate, Elimination, Inverses};
use super::ledger::Ledger;
use super::pool::{Binomial, Dropping};
use super::power::Power;
use super::words::{SCHOOLBOOK_WORDS, Words};

pub trait Weight: Clone + Default + PartialOrd + Binomial + Dropping + Power {
    const EXACT: bool;
    type Ledger: Ledger<Self>;
    type Circulation: Circulate<Self>;

    fn whole(number: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn add(&mut self, other: &Self);
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// Integers round down.
    fn over(&self, divisor: &Self) -> Self;
    fn raised(&self, power: usize) -> Self;
    /// The greatest common divisor. Any float divides any other, so for floats it is `self`.
    fn common(&self, other: &Self) -> Self;
    /// The quotient, roughly.
    fn ratio(&self, total: &Self) -> f64;
    /// The machine words that it takes, or 0 for a float.
    fn words(&self) -> usize;

    fn one() -> Self {
        Self::whole(1)
    }

    fn multiple(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { self.over(&self.common(other)).times(other) }
    }

    /// The work of adding a product of numbers of these many words.
    fn work(left: usize, right: usize) -> usize {
        let (short, long) = (left.min(right), left.max(right));

        let passes = if short > SCHOOLBOOK_WORDS { (short * SCHOOLBOOK_WORDS).isqrt() } else { short };
        if Self::EXACT { 6 + long * passes * 3 / 2 } else { 1 }
    }
}

impl Weight for UBig {
    const EXACT: bool = true;
    type Ledger = Words;
    type Circulation = Inverses;

    #[inline]
    fn whole(number: u64) -> Self {
        number.into()
    }

    #[inline]
    fn is_zero(&self) -> bool {
        UBig::is_zero(self)
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn over(&self, divisor: &Self) -> Self {
        self / divisor
    }

    fn raised(&self, power: usize) -> Self {
        self.pow(power)
    }

    #[inline]
    fn common(&self, other: &Self) -> Self {
        self.gcd(other)
    }

    fn ratio(&self, total: &Self) -> f64 {
        let leading = |number: &Self| {
            let dropped = number.bit_len().saturating_sub(64);
            ((number >> dropped).to_f64().value(), dropped as f64)
        };
        let ((top, up), (bottom, down)) = (leading(self), leading(total));
        top / bottom * (up - down).exp2()
    }

    #[inline]
    fn words(&self) -> usize {
        self.as_words().len()
    }
}

impl Weight for f64 {
    const EXACT: bool = false;
    type Ledger = Vec<f64>;
    type Circulation = Elimination;

    #[inline]
    fn whole(number: u64) -> Self {
        number as f64
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn minus(&self, other: &Self) -> Self {
        (self - other).max(0.0)
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn over(&self, divisor: &Self) -> Self {
        self / divisor
    }

    fn raised(&self, power: usize) -> Self {
        self.powf(power as f64)
    }

    fn common(&self, _: &Self) -> Self {
        *self
    }

    fn ratio(&self, total: &Self) -> f64 {
        self / total
    }

    #[inline]
    fn words(&self) -> usize {
        0
    }
}

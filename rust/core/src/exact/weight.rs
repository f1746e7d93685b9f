//! The two kinds of number that odds are worked out in: big integers over one denominator, and floats.

use dashu_base::{BitTest, Gcd};
use dashu_int::{DoubleWord, UBig, Word};
use smallvec::SmallVec;

use super::chain::Circulate;
use super::pool::Binomial;
use super::power::Power;

pub trait Weight: Clone + Default + PartialEq + Circulate + Binomial + Power {
    const EXACT: bool;
    /// A running sum of products.
    type Sum: Clone + Default;

    fn whole(number: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn add(&mut self, other: &Self);
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// For integers, the divisor must go in evenly.
    fn over(&self, divisor: &Self) -> Self;
    fn raised(&self, power: usize) -> Self;
    /// The greatest common divisor. Any float divides any other, so for floats it is `self`.
    fn common(&self, other: &Self) -> Self;
    /// The quotient, roughly.
    fn ratio(&self, total: &Self) -> f64;
    /// The machine words that it takes, or 0 for a float.
    fn words(&self) -> usize;
    fn add_product(sum: &mut Self::Sum, left: &Self, right: &Self);
    fn summed(sum: &Self::Sum) -> Self;

    fn one() -> Self {
        Self::whole(1)
    }

    fn multiple(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { self.over(&self.common(other)).times(other) }
    }

    /// The work of one [`Self::add_product`] on numbers of these many words.
    fn work(left: usize, right: usize) -> usize {
        let (short, long) = (left.min(right), left.max(right));
        // Long numbers multiply in less than quadratic time.
        let passes = if short > SCHOOLBOOK_WORDS { (short * SCHOOLBOOK_WORDS).isqrt() } else { short };
        if Self::EXACT { 6 + long * passes * 3 / 2 } else { 1 }
    }
}

const SCHOOLBOOK_WORDS: usize = 32;

impl Weight for UBig {
    const EXACT: bool = true;
    type Sum = SmallVec<[Word; 4]>;

    fn whole(number: u64) -> Self {
        number.into()
    }

    fn is_zero(&self) -> bool {
        UBig::is_zero(self)
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, divisor: &Self) -> Self {
        self / divisor
    }

    fn raised(&self, power: usize) -> Self {
        self.pow(power)
    }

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

    fn words(&self) -> usize {
        self.as_words().len()
    }

    /// Works in place, since `*sum += left * right` spends most of its time allocating.
    #[inline]
    fn add_product(sum: &mut Self::Sum, left: &Self, right: &Self) {
        let (a, b) = (left.as_words(), right.as_words());
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        if short.len() > SCHOOLBOOK_WORDS {
            add_words(sum, &[1], (left * right).as_words());
        } else {
            add_words(sum, short, long);
        }
    }

    fn summed(sum: &Self::Sum) -> Self {
        UBig::from_words(sum)
    }
}

#[inline(always)]
fn add_words(sum: &mut SmallVec<[Word; 4]>, short: &[Word], long: &[Word]) {
    // A spare word on top takes the carries of more additions than any budget allows.
    if sum.len() <= short.len() + long.len() {
        sum.resize(short.len() + long.len() + 1, 0);
    }
    let sum = sum.as_mut_slice();
    for (place, factor) in short.iter().enumerate() {
        let (low, high) = sum[place..].split_at_mut(long.len());
        let mut carry = 0;
        for (word, other) in low.iter_mut().zip(long) {
            let wide =
                *other as DoubleWord * *factor as DoubleWord + *word as DoubleWord + carry as DoubleWord;
            (*word, carry) = (wide as Word, (wide >> Word::BITS) as Word);
        }
        for word in high {
            let overflowed;
            (*word, overflowed) = word.overflowing_add(carry);
            if !overflowed {
                break;
            }
            carry = 1;
        }
    }
}

impl Weight for f64 {
    const EXACT: bool = false;
    type Sum = f64;

    fn whole(number: u64) -> Self {
        number as f64
    }

    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn minus(&self, other: &Self) -> Self {
        (self - other).max(0.0)
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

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

    fn words(&self) -> usize {
        0
    }

    #[inline(always)]
    fn add_product(sum: &mut f64, left: &Self, right: &Self) {
        *sum += left * right;
    }

    fn summed(sum: &f64) -> Self {
        *sum
    }
}

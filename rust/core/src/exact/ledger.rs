//! Many running sums of products, which is where nearly all the engine's arithmetic is done.
//!
//! Big integers are added up in place in one block of words, since `sum += left * right` spends most of
//! its time allocating.

use dashu_int::{DoubleWord, UBig, Word};

/// Past this length, the library multiplies in less than quadratic time.
pub const SCHOOLBOOK_WORDS: usize = 32;

pub trait Ledger<W>: Default {
    /// New sums are 0.
    fn resize(&mut self, count: usize);
    /// Adds `factor` times each weight to the sum at its place.
    fn add_all<'a>(&mut self, factor: &W, terms: impl Iterator<Item = (usize, &'a W)>)
    where
        W: 'a;
    /// Leaves 0 behind.
    fn take(&mut self, place: usize) -> W;
    fn scale(&mut self, place: usize, factor: &W);

    fn of(count: usize) -> Self {
        let mut ledger = Self::default();
        ledger.resize(count);
        ledger
    }

    #[inline]
    fn add(&mut self, place: usize, factor: &W, weight: &W) {
        self.add_all(factor, std::iter::once((place, weight)));
    }

    /// [`Self::add_all`] for places in a row.
    #[inline]
    fn add_run(&mut self, start: usize, factor: &W, weights: &[W]) {
        self.add_all(factor, (start..).zip(weights));
    }
}

impl Ledger<f64> for Vec<f64> {
    fn resize(&mut self, count: usize) {
        self.resize(count, 0.0);
    }

    #[inline(always)]
    fn add_all<'a>(&mut self, factor: &f64, terms: impl Iterator<Item = (usize, &'a f64)>) {
        terms.for_each(|(place, weight)| self[place] += factor * weight);
    }

    fn take(&mut self, place: usize) -> f64 {
        std::mem::take(&mut self[place])
    }

    fn scale(&mut self, place: usize, factor: &f64) {
        self[place] *= factor;
    }

    #[inline]
    fn add_run(&mut self, start: usize, factor: &f64, weights: &[f64]) {
        let factor = *factor;
        self[start..].iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
    }
}

pub struct Words {
    words: Vec<Word>,
    /// The words of each sum. It stays above the length of any product, and that spare word takes the
    /// carries of more additions than any budget allows.
    stride: usize,
}

impl Default for Words {
    fn default() -> Self {
        Self { words: Vec::new(), stride: 4 }
    }
}

impl Words {
    #[cold]
    fn widen(&mut self, product: usize) {
        let stride = product + 2 + product / 4;
        let mut words = vec![0; self.words.len() / self.stride * stride];
        for (new, old) in words.chunks_mut(stride).zip(self.words.chunks(self.stride)) {
            new[..old.len()].copy_from_slice(old);
        }
        *self = Self { words, stride };
    }

    #[inline(always)]
    fn add_product(&mut self, place: usize, short: &[Word], long: &[Word]) {
        if short.len() + long.len() >= self.stride {
            self.widen(short.len() + long.len());
        }
        let sum = &mut self.words[place * self.stride..][..self.stride];
        for (shift, factor) in short.iter().enumerate() {
            let (low, high) = sum[shift..].split_at_mut(long.len());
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

    #[inline(never)]
    fn add_long_product(&mut self, place: usize, left: &UBig, right: &UBig) {
        let (short, long) =
            if left.as_words().len() < right.as_words().len() { (left, right) } else { (right, left) };
        if short.as_words().len() > SCHOOLBOOK_WORDS {
            self.add_product(place, &[1], (left * right).as_words());
        } else {
            self.add_product(place, short.as_words(), long.as_words());
        }
    }
}

impl Ledger<UBig> for Words {
    fn resize(&mut self, count: usize) {
        self.words.resize(count * self.stride, 0);
    }

    #[inline(always)]
    fn add_all<'a>(&mut self, factor: &UBig, terms: impl Iterator<Item = (usize, &'a UBig)>) {
        let words = factor.as_words();
        for (place, weight) in terms {
            // Lengths that the compiler can see let it unroll the commonest products.
            match (words, weight.as_words()) {
                (&[one], &[other]) => self.add_product(place, &[one], &[other]),
                (&[one], &[low, high]) | (&[low, high], &[one]) => {
                    self.add_product(place, &[one], &[low, high])
                }
                (&[one], long) | (long, &[one]) => self.add_product(place, &[one], long),
                _ => self.add_long_product(place, factor, weight),
            }
        }
    }

    #[inline]
    fn take(&mut self, place: usize) -> UBig {
        let sum = &mut self.words[place * self.stride..][..self.stride];
        match sum.iter().rposition(|word| *word != 0) {
            None => UBig::ZERO,
            Some(..2) => {
                let (low, high) = (std::mem::take(&mut sum[0]), std::mem::take(&mut sum[1]));
                UBig::from_dword(low as DoubleWord | (high as DoubleWord) << Word::BITS)
            }
            Some(top) => {
                let number = UBig::from_words(&sum[..=top]);
                sum[..=top].fill(0);
                number
            }
        }
    }

    #[inline]
    fn scale(&mut self, place: usize, factor: &UBig) {
        if self.words[place * self.stride..][..self.stride].iter().any(|word| *word != 0) {
            let sum = self.take(place);
            self.add(place, factor, &sum);
        }
    }
}

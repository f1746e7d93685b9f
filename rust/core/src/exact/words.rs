//! The ledger of big integers. They are added up in place in one block of words, since `sum += left * right`
//! spends most of its time allocating.

use dashu_base::DivRem;
use dashu_int::{DoubleWord, UBig, Word};

use super::Ledger;

/// A longer product than this goes to its places a piece at a time.
const PIECE_WORDS: usize = 20;
/// Past this length, the library multiplies in less than quadratic time.
pub const SCHOOLBOOK_WORDS: usize = 32;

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
    pub fn count(&self) -> usize {
        self.words.len() / self.stride
    }

    /// The words of all the sums together.
    pub fn size(&self) -> usize {
        self.words.len()
    }

    #[cold]
    fn widen(&mut self, product: usize) {
        let stride = product + 2 + product / 4;
        let mut words = vec![0; self.words.len() / self.stride * stride];
        for (new, old) in words.chunks_mut(stride).zip(self.words.chunks(self.stride)) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.words, self.stride) = (words, stride);
    }

    /// A sum, with room for a product of these many words.
    #[inline(always)]
    fn room(&mut self, place: usize, product: usize) -> &mut [Word] {
        if product >= self.stride {
            self.widen(product);
        }
        &mut self.words[place * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn add_product(&mut self, place: usize, left: &[Word], right: &[Word]) {
        multiply_add(self.room(place, left.len() + right.len()), left, right);
    }

    #[inline(never)]
    fn spread_long(&mut self, factor: &[Word], weight: &[Word], places: &[u32]) {
        let &[word] = weight else {
            return places.iter().for_each(|place| self.add_product(*place as usize, weight, factor));
        };
        for (shift, piece) in (0..).step_by(PIECE_WORDS - 1).zip(factor.chunks(PIECE_WORDS - 1)) {
            self.spread_piece(shift, piece, word, places);
        }
    }

    /// With a length that the compiler can see, each addition is one unbroken chain of carries.
    #[inline(always)]
    fn spread_piece(&mut self, shift: usize, piece: &[Word], word: Word, places: &[u32]) {
        let spread = match piece.len() {
            0..2 => Self::spread_words::<2>,
            2..4 => Self::spread_words::<4>,
            4..6 => Self::spread_words::<6>,
            6..8 => Self::spread_words::<8>,
            8..10 => Self::spread_words::<10>,
            10..13 => Self::spread_words::<13>,
            13..16 => Self::spread_words::<16>,
            _ => Self::spread_words::<PIECE_WORDS>,
        };
        spread(self, shift, piece, word, places);
    }

    fn spread_words<const N: usize>(&mut self, shift: usize, piece: &[Word], word: Word, places: &[u32]) {
        let mut carry = 0;
        let product: [Word; N] = std::array::from_fn(|place| {
            let low;
            (low, carry) = piece.get(place).unwrap_or(&0).carrying_mul(word, carry);
            low
        });
        self.room(0, shift + N);
        let (words, stride) = (&mut self.words[shift..], self.stride);
        for start in places.iter().map(|place| *place as usize * stride) {
            let mut carry = false;
            for (sum, word) in words[start..start + N].iter_mut().zip(product) {
                (*sum, carry) = sum.carrying_add(word, carry);
            }
            if carry {
                add_carry(&mut words[start + N..], 1);
            }
        }
    }
}

#[inline(always)]
fn multiply_add(sum: &mut [Word], left: &[Word], right: &[Word]) {
    // Lengths that the compiler can see let it unroll the commonest products.
    match (left, right) {
        (&[one], &[other]) => add_multiple(sum, one, &[other]),
        (&[one], &[low, high]) | (&[low, high], &[one]) => add_multiple(sum, one, &[low, high]),
        (&[one], long) | (long, &[one]) => add_multiple(sum, one, long),
        _ => multiply_add_long(sum, left, right),
    }
}

#[inline(never)]
fn multiply_add_long(sum: &mut [Word], left: &[Word], right: &[Word]) {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    if short.len() > SCHOOLBOOK_WORDS {
        add_multiple(sum, 1, (UBig::from_words(short) * UBig::from_words(long)).as_words());
    } else {
        short.iter().enumerate().for_each(|(shift, factor)| add_multiple(&mut sum[shift..], *factor, long));
    }
}

#[inline(always)]
fn add_multiple(sum: &mut [Word], factor: Word, number: &[Word]) {
    let (low, high) = sum.split_at_mut(number.len());
    let mut carry = 0;
    for (word, other) in low.iter_mut().zip(number) {
        (*word, carry) = other.carrying_mul_add(factor, *word, carry);
    }
    add_carry(high, carry);
}

#[inline(always)]
fn add_carry(sum: &mut [Word], mut carry: Word) {
    for word in sum {
        let overflowed;
        (*word, overflowed) = word.overflowing_add(carry);
        if !overflowed {
            break;
        }
        carry = 1;
    }
}

#[inline(always)]
fn trimmed(number: &[Word]) -> &[Word] {
    &number[..number.iter().rposition(|word| *word != 0).map_or(0, |top| top + 1)]
}

impl Ledger<UBig> for Words {
    type Sum = [Word];

    fn resize(&mut self, count: usize) {
        self.words.resize(count * self.stride, 0);
    }

    #[inline(always)]
    fn add_all<'a>(&mut self, factor: &UBig, terms: impl Iterator<Item = (usize, &'a UBig)>) {
        let words = factor.as_words();
        for (place, weight) in terms {
            self.add_product(place, words, weight.as_words());
        }
    }

    #[inline(always)]
    fn spread(&mut self, factor: &[Word], weight: &UBig, places: &[u32]) {
        match *weight.as_words() {
            [word] if factor.len() < PIECE_WORDS => self.spread_piece(0, factor, word, places),
            ref weight => self.spread_long(factor, weight, places),
        }
    }

    #[inline]
    fn sum(&self, place: usize) -> &[Word] {
        trimmed(&self.words[place * self.stride..][..self.stride])
    }

    #[inline]
    fn get(&self, place: usize) -> UBig {
        match *self.sum(place) {
            [] => UBig::ZERO,
            [word] => UBig::from_word(word),
            ref words => UBig::from_words(words),
        }
    }

    #[inline]
    fn clear(&mut self, place: usize) {
        self.room(place, 0).fill(0);
    }

    #[inline]
    fn scale(&mut self, place: usize, factor: &UBig) {
        match (self.sum(place).len(), factor.as_words()) {
            (0, _) => {}
            (length, &[factor]) => {
                let mut carry = 0;
                for word in &mut self.room(place, length + 1)[..=length] {
                    (*word, carry) = word.carrying_mul(factor, carry);
                }
            }
            _ => {
                let sum = self.take(place);
                self.add(place, factor, &sum);
            }
        }
    }

    #[inline]
    fn divide(&mut self, place: usize, divisor: &UBig) -> UBig {
        let &[divisor] = divisor.as_words() else {
            let (quotient, remainder) = self.take(place).div_rem(divisor);
            self.add(place, &UBig::ONE, &quotient);
            return remainder;
        };
        let (length, mut remainder) = (self.sum(place).len(), 0);
        for word in self.room(place, 0)[..length].iter_mut().rev() {
            let wide = DoubleWord::from(remainder) << Word::BITS | DoubleWord::from(*word);
            let quotient = (wide / DoubleWord::from(divisor)) as Word;
            (*word, remainder) = (quotient, word.wrapping_sub(quotient.wrapping_mul(divisor)));
        }
        UBig::from_word(remainder)
    }
}

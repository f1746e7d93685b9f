//! The random stream of one block: 32 SFC64 generators in step, so that they fill vectors.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::batch::vector::vectorised;

const STREAMS: usize = 32;
/// The rounds that a stream runs between loading its state and storing it.
const BURST: usize = 8;
/// The rounds that SFC64's author discards after seeding.
const WARM_UP: usize = 12;

type Row = [u64; STREAMS];

#[repr(C, align(64))]
pub struct Generator {
    state: [Row; 3],
    counter: u64,
    /// For the few lanes that need another word.
    pub spare: Xoshiro256PlusPlus,
}

impl Generator {
    /// A stand-in until the first block begins.
    pub fn unseeded() -> Self {
        Self { state: [[0; STREAMS]; 3], counter: 0, spare: Xoshiro256PlusPlus::seed_from_u64(0) }
    }

    /// No two pairs of seed and block start from the same state.
    pub fn new(seed: u64, block: u64) -> Self {
        let words = |key: u64| -> Row {
            let mut mixer = SplitMix64::seed_from_u64(key);
            std::array::from_fn(|_| mixer.next_u64())
        };
        let (of_seed, of_block) = (words(seed), words(!block));
        let both = of_seed[0] ^ of_block[0].rotate_left(32);
        let spare = Xoshiro256PlusPlus::seed_from_u64(of_seed[1] ^ of_block[1].rotate_left(32));
        let mut generator = Self { state: [of_seed, of_block, words(both)], counter: 1, spare };
        generator.fill(&mut [0; STREAMS * WARM_UP]);
        generator
    }

    /// Fills whole rows, which take one word from each stream.
    pub fn fill(&mut self, words: &mut [u64]) {
        let (rows, mut counter) = (words.as_chunks_mut::<STREAMS>().0, self.counter);
        self.counter += rows.len() as u64;
        vectorised(
            #[inline(always)]
            move || {
                let (bursts, rest) = rows.as_chunks_mut::<BURST>();
                for rows in bursts {
                    advance(&mut self.state, rows, counter);
                    counter += BURST as u64;
                }
                for row in rest {
                    advance(&mut self.state, std::array::from_mut(row), counter);
                    counter += 1;
                }
            },
        );
    }
}

#[inline(always)]
fn advance<const ROUNDS: usize>(state: &mut [Row; 3], rows: &mut [Row; ROUNDS], counter: u64) {
    for stream in 0..STREAMS {
        let (mut a, mut b, mut c) = (state[0][stream], state[1][stream], state[2][stream]);
        for (round, row) in rows.iter_mut().enumerate() {
            let word = a.wrapping_add(b).wrapping_add(counter + round as u64);
            (a, b, c) = (b ^ (b >> 11), c.wrapping_add(c << 3), c.rotate_left(24).wrapping_add(word));
            row[stream] = word;
        }
        (state[0][stream], state[1][stream], state[2][stream]) = (a, b, c);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected words come from `numpy.random.SFC64`, with its state set to `[1, 2, 3, 1]`.
    #[test]
    fn every_stream_is_sfc64() {
        let mut generator = Generator {
            state: [[1; STREAMS], [2; STREAMS], [3; STREAMS]],
            counter: 1,
            ..Generator::unseeded()
        };
        let mut rows = vec![[0; STREAMS]; 1003];
        rows.chunks_mut(7).for_each(|rows| generator.fill(rows.as_flattened_mut()));
        for (round, word) in [(0, 0x4), (1, 0x1f), (2, 0x1b00_0042), (1002, 0xd865_ccdd_5762_ea3c)] {
            assert_eq!(rows[round], [word; STREAMS]);
        }
    }
}

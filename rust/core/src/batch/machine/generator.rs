//! The random stream of one block: eight SFC64 generators in step, so that they fill vectors.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::batch::vector::vectorised;

const STREAMS: usize = 8;
/// The rounds that SFC64's author discards after seeding.
const WARM_UP: usize = 12;

pub struct Generator {
    state: [[u64; STREAMS]; 3],
    counter: u64,
    /// For the few lanes that need another word.
    pub spare: Xoshiro256PlusPlus,
}

impl Generator {
    /// No two pairs of seed and block start from the same state.
    pub fn new(seed: u64, block: u64) -> Self {
        let words = |key: u64| -> [u64; STREAMS] {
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

    /// Fills a multiple of eight words, taking one from each stream in turn.
    pub fn fill(&mut self, words: &mut [u64]) {
        let (start, counter) = (self.state, self.counter);
        self.counter += (words.len() / STREAMS) as u64;
        self.state = vectorised(
            #[inline(always)]
            move || {
                let ([mut a, mut b, mut c], mut counters) = (start, [counter; STREAMS]);
                for row in words.as_chunks_mut::<STREAMS>().0 {
                    for stream in 0..STREAMS {
                        let word = a[stream].wrapping_add(b[stream]).wrapping_add(counters[stream]);
                        counters[stream] = counters[stream].wrapping_add(1);
                        a[stream] = b[stream] ^ (b[stream] >> 11);
                        b[stream] = c[stream].wrapping_add(c[stream] << 3);
                        c[stream] = c[stream].rotate_left(24).wrapping_add(word);
                        row[stream] = word;
                    }
                }
                [a, b, c]
            },
        );
    }
}

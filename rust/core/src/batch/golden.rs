//! Pins what a seed gives. It must be the same on every CPU, and with or without wide vectors.
//!
//! A change to how trials are drawn changes these numbers, which is allowed only between releases.

use std::num::NonZero;

use super::vector::NARROW;
use super::{Batch, Effort, Plan, Run, Target};
use crate::notation;

const TRIALS: usize = 70_001;

/// Notation, the trials planned for, the first totals, and a checksum of them all.
const STREAMS: [(&str, u64, [i64; 4], i64); 10] = [
    ("1d20", 1, [17, 19, 4, 19], 872244122),
    ("4d6kh3", 1, [11, 15, 13, 15], 509199244),
    ("1d100000", 1, [15975, 40533, 21752, 34316], 756514868),
    ("1d1000000000", 1, [405326665, 343157619, 439601663, 381226689], 826338991),
    ("1d100 // 1d(1d12)", 1, [28, 31, 8, 17], 757208993),
    ("8d6!", 1, [28, 37, 37, 57], 966346262),
    ("{2d4!+1d6}kh2", 1, [7, 8, 7, 8], 713752106),
    ("8d6!kh4!", 1, [17, 18, 24, 21], 542455354),
    ("100d6", 1 << 30, [343, 356, 379, 355], 931052518),
    ("2d6!", 1 << 30, [6, 9, 18, 9], 498585158),
];

fn stream(text: &str, planned: u64) -> ([i64; 4], i64) {
    let plan = Plan::new(&notation::compile(text).unwrap(), &[], &[], Effort::for_trials(planned), &|| false)
        .unwrap();
    let (mut totals, run) =
        (vec![0; TRIALS], Run { seed: 2027, threads: NonZero::new(1), interrupted: &|| false });
    Batch::new(&plan, &[], TRIALS as u64).unwrap().sample(run, &[0], vec![Target::I64(&mut totals)]).unwrap();
    (
        std::array::from_fn(|place| totals[place]),
        totals.iter().fold(0, |sum, total| (sum * 31 + total) % 1_000_000_007),
    )
}

#[test]
fn a_seed_gives_the_pinned_streams_on_either_path() {
    for narrow in [false, true] {
        NARROW.set(narrow);
        let found = STREAMS.map(|(text, planned, ..)| {
            let (first, checksum) = stream(text, planned);
            (text, planned, first, checksum)
        });
        assert_eq!(found, STREAMS);
    }
}

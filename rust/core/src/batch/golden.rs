//! Pins what a seed gives. It must be the same on every CPU, and with or without wide vectors.
//!
//! A change to how trials are drawn changes these numbers, which is allowed only between releases.

use std::num::NonZero;

use super::vector::NARROW;
use super::{Batch, Effort, Plan, Run, Target};
use crate::notation;

const TRIALS: usize = 70_001;

/// Notation, the trials planned for, the first totals, and a checksum of them all.
const STREAMS: [(&str, u64, [i64; 4], i64); 9] = [
    ("1d20", 1, [0; 4], 0),
    ("4d6kh3", 1, [0; 4], 0),
    ("1d100000", 1, [0; 4], 0),
    ("1d1000000000", 1, [0; 4], 0),
    ("1d100 // 1d(1d12)", 1, [0; 4], 0),
    ("8d6!", 1, [0; 4], 0),
    ("{2d4!+1d6}kh2", 1, [0; 4], 0),
    ("100d6", 1 << 30, [0; 4], 0),
    ("2d6!", 1 << 30, [0; 4], 0),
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

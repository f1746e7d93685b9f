//! Samples of random pools and rules fit their exact odds, row by row, with tables and without.

use std::ops::Range;

use rand::RngExt;
use rollwright_core::program::Program;
use rollwright_core::{ErrorKind, notation};

use crate::harness::{FOLDED, PLAIN, Rig, run};
use crate::random_programs::{Author, INPUT_RANGE, INPUTS};
use crate::statistics::{SIGNIFICANT, exact_odds, misfit};

/// Not a multiple of any tile.
const TRIALS_PER_ROW: usize = 5003;

/// Whether there were exact odds to compare with.
fn compare(seed: u64, write: fn(Author) -> Program) -> bool {
    let mut author = Author::new(seed);
    let columns: Vec<Vec<i64>> = (0..INPUTS)
        .map(|_| (0..2).map(|_| author.random.random_range(INPUT_RANGE.low..=INPUT_RANGE.high)).collect())
        .collect();
    let program = write(author);
    let odds =
        [0, 1].map(|row| exact_odds(&program, &columns.iter().map(|column| column[row]).collect::<Vec<_>>()));
    if odds.iter().any(|odds| odds.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit)) {
        return false;
    }
    for planned in [PLAIN, FOLDED] {
        let rig = Rig::new(&program, &columns, planned);
        let context = format!("seed {seed}, columns {columns:?}\n{program}\n{}", rig.plan);
        let outputs = rig.outputs(run(seed, 1), 2 * TRIALS_PER_ROW);
        let [Ok(first), Ok(second)] = &odds else {
            assert_eq!(outputs.err().map(|error| error.kind()), Some(ErrorKind::Refused), "{context}");
            continue;
        };
        let outputs = outputs.unwrap_or_else(|error| panic!("{error}: {context}"));
        for (row, odds) in [first, second].into_iter().enumerate() {
            let trials = row * TRIALS_PER_ROW..(row + 1) * TRIALS_PER_ROW;
            let misfit =
                misfit(trials.map(|trial| outputs.iter().map(|output| output[trial]).collect()), odds);
            assert!(misfit < SIGNIFICANT, "row {row} is off by {misfit}: {context}");
        }
    }
    true
}

fn compare_most(seeds: Range<u64>, write: fn(Author) -> Program) {
    let compared = seeds.clone().filter(|seed| compare(*seed, write)).count();
    assert!(compared * 4 > seeds.count() * 3, "only {compared} had exact odds");
}

#[test]
fn random_pools_fit_their_odds() {
    compare_most(0..120, Author::pool);
}

#[test]
fn pools_that_keep_many_of_many_dice_fit_their_odds() {
    let counted_by_face = [
        "140d4kh70",
        "140d4kl70",
        "140d4dh70",
        "140d4dl70cs>=3",
        "150dFdl60dh70",
        "135d3kh200",
        "(1d3+130)d2kl(1d4+64)",
        "8d4!dl2dh1",
        "9d3!kh7",
        "6d4!pkl5",
        "{2d4!+2d6!}kh2",
        "{3d4!kh2+(1d2)d6}dl1",
        "{2d4!+2d6!}cs>=4",
        "3d50!dl1dh1",
    ];
    for text in counted_by_face.into_iter().chain(["130d{1,500,999}kh66"]) {
        let rig = Rig::of(text, 4096);
        assert!(!rig.plan.to_string().contains("Hand"), "{text} goes lane by lane");
        let odds = exact_odds(&notation::compile(text).unwrap(), &[]).unwrap();
        let misfit = misfit(rig.sample(1, 20_000).into_iter().map(|total| vec![total]), &odds);
        assert!(misfit < SIGNIFICANT, "{text} is off by {misfit}");
    }
}

#[test]
fn random_rules_fit_their_odds() {
    compare_most(0..120, Author::rule);
}

#[test]
#[ignore = "takes minutes"]
fn many_random_pools_fit_their_odds() {
    compare_most(120..3000, Author::pool);
}

#[test]
#[ignore = "takes minutes"]
fn many_random_rules_fit_their_odds() {
    compare_most(120..3000, Author::rule);
}

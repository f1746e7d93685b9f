//! Failures are raised from live lanes only, and alike on any number of threads.

use rollwright_core::batch::Run;
use rollwright_core::program::{Binary, Builder, Message, Range, Value};
use rollwright_core::{ErrorKind, Limits, notation};

use crate::harness::{FOLDED, PLAIN, Rig, run};
use crate::runs::roll;

#[test]
fn impossible_rolls_raise_what_a_single_roll_would() {
    let cases = [
        ("1d6 // (1d6 - 1)", "division by zero"),
        ("(1d4 - 2)d6", "cannot throw -1 dice"),
        ("1d(1d4 - 1)", "a die cannot have 0 sides"),
        ("1d6 * 1d6 * 300000000000000000", "past the limit of 64 bits"),
        ("1d(1d6)!", "would never stop"),
        ("90000d6!", "past the limit of 100000 dice"),
    ];
    for (text, message) in cases {
        for planned in [PLAIN, FOLDED] {
            let error = Rig::of(text, planned).outputs(run(1, 1), 200).unwrap_err();
            assert!(error.to_string().contains(message), "{text}: {error}");
        }
    }
}

#[test]
fn a_rare_refusal_is_the_same_on_any_number_of_threads() {
    let mut builder = Builder::new(Limits::DEFAULT);
    let die = roll(&mut builder, 1, 1_000_000_000);
    let rare = builder.binary(Binary::Le, die, 2000.into());
    builder.refuse(rare, &Message { parts: vec!["rolled ".into()], values: vec![die] });
    let rig = Rig::new(&builder.finish([rare]).unwrap(), &[], PLAIN);
    let error = |threads| {
        rig.with_batch(1 << 26, |batch| batch.tally(run(2, threads), 0..u64::MAX, &[vec![0]])).unwrap_err()
    };
    assert!(error(1).to_string().starts_with("rolled "));
    assert_eq!([error(2), error(7)], [error(1), error(1)]);
}

/// Row `n` runs `n % 50 + 1` rounds, and one row refuses in its last, after lanes have been moved about.
#[test]
fn a_refusal_in_a_loop_names_its_row_and_spares_finished_lanes() {
    let outputs = |late_by: i64| {
        let mut builder = Builder::new(Limits::DEFAULT);
        let [rounds, fatal_round] = [(); 2].map(|()| builder.input(Range::new(0, 100)));
        let round = builder.begin_loop(100.into(), false).unwrap();
        let fatal = builder.binary(Binary::Eq, round, fatal_round);
        builder.refuse(fatal, &Message { parts: vec!["round ".into()], values: vec![round] });
        let (again, die) = (builder.binary(Binary::Lt, round, rounds), roll(&mut builder, 10, 6));
        builder.end_loop(again).unwrap();
        let rounds: Vec<i64> = (0..9000).map(|row| row % 50 + 1).collect();
        let mut fatal_rounds: Vec<i64> = rounds.iter().map(|rounds| rounds + 1).collect();
        fatal_rounds[7249] = 50 + late_by;
        Rig::new(&builder.finish([round, die, Value::TRUE]).unwrap(), &[rounds, fatal_rounds], PLAIN)
            .outputs(run(1, 1), 9000)
    };
    assert_eq!(outputs(0).unwrap_err().to_string(), "row 7249: round 50");
    assert!(outputs(1).unwrap()[0].iter().copied().eq((0..9000).map(|row| row % 50 + 1)));
}

#[test]
fn a_tally_of_too_many_outcomes_is_refused() {
    let tally = Rig::of("1d1000000000", PLAIN)
        .with_batch(1_000_000_000, |batch| batch.tally(run(1, 2), 0..u64::MAX, &[vec![0]]));
    assert_eq!(tally.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_interruption_stops_even_one_slow_block() {
    for threads in [1, 3] {
        let rig = Rig::new(&notation::compile("50000d1000000kh25000").unwrap(), &[], PLAIN);
        let interrupted = Run { interrupted: &|| true, ..run(1, threads) };
        assert_eq!(rig.outputs(interrupted, 1_000_000).unwrap_err().kind(), ErrorKind::Interrupted);
    }
}

mod oracle;
mod random;

use dashu_int::{UBig, Word};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::words::Words;
use super::{Ledger, Measure, Meter, Options, Table, Weight, means, solve};
use crate::Limits;
use crate::program::{Binary, Builder, Die, End, Modifier, Pool, Program, Range, Reading, Term, Value};
use oracle::{check, distance, solve_all};
use random::{INPUT, Maker};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn pools_match_brute_force(seed: u64) {
        check(&Maker::new(seed).pool(), &[0]);
    }

    #[test]
    fn programs_match_brute_force(seed: u64, input in INPUT.low..=INPUT.high) {
        check(&Maker::new(seed).program(), &[input]);
    }

    #[test]
    fn many_readings_match_brute_force(seed: u64, input in INPUT.low..=INPUT.high) {
        check(&Maker::new(seed).readings(), &[input]);
    }

    #[test]
    fn sums_by_rank_match_brute_force(seed: u64, input in INPUT.low..=INPUT.high) {
        let program = Maker::new(seed).groups();
        check(&program, &[input]);
        let compared = program.comparing(&|_| true, &|| false).unwrap();
        let both = (solve_all::<UBig>(&program, &[input]), solve_all::<f64>(&compared, &[input]));
        if let (Ok(pooled), Ok(compared)) = both {
            prop_assert!(distance(&pooled, &compared) < 2e-12);
        }
    }

    #[test]
    fn an_endless_loop_ends_as_a_long_one_does(seed: u64, input in INPUT.low..=INPUT.high) {
        const LIMIT: i64 = 100;
        let endless = Maker::new(seed).long_loop(1, true);
        let long = solve_all::<f64>(&Maker::new(seed).long_loop(LIMIT, false), &[input]);
        let ends = solve::<UBig>(&endless, &[input], &[0, 1], Options::default());
        prop_assert_eq!(ends.is_ok(), long.is_ok());
        let (Ok(ends), Ok(long)) = (ends, long) else { return Ok(()) };
        prop_assert_eq!(&ends.weights.iter().sum::<UBig>(), &ends.total);
        let floats = solve::<f64>(&endless, &[input], &[0, 1], Options::default()).unwrap();
        prop_assert!(distance(&ends, &floats) < 1e-13);

        let unfinished = long.rows().filter(|(row, _)| row[2] == LIMIT);
        let open = 2e-12 + unfinished.map(|(_, chance)| chance).sum::<f64>();
        let meter = &mut Meter::new(Options::default(), false);
        let long_ends = long.map(2, meter, |row, ends| ends.copy_from_slice(&row[..2])).unwrap();
        prop_assert!(distance(&ends, &long_ends) < open);
        prop_assert!(distance(&solve_all::<f64>(&endless, &[input]).unwrap(), &long) < open);
    }

    #[test]
    fn dropping_a_few_dice_matches_the_sweep(seed: u64) {
        let program = Maker::new(seed).large_pool();
        let both = solve_all::<UBig>(&program, &[0]).unwrap();
        let meter = &mut Meter::new(Options::default(), true);
        let swept = both.map(1, meter, |row, sum| sum[0] = row[0]).unwrap();
        let floats = solve::<f64>(&program, &[0], &[0], Options::default()).unwrap();
        prop_assert!(distance(&floats, &swept) < 1e-13 && floats.len() == swept.len());
        prop_assert_eq!(solve::<UBig>(&program, &[0], &[0], Options::default()).unwrap(), swept.sorted());
    }

    #[test]
    fn the_ledger_agrees_with_the_library(factor in number(45), weight in number(3), divisor in number(2)) {
        let (mut ledger, divisor) = (Words::of(3), divisor + 1_u8);
        ledger.add(1, &factor, &factor);
        (0..2).for_each(|_| ledger.spread(factor.as_words(), &weight, &[2, 1]));
        ledger.scale(2, &divisor);
        let (sum, product) = (&factor * (&factor + 2_u8 * &weight), 2_u8 * &factor * &weight * &divisor);
        prop_assert_eq!(ledger.divide(1, &divisor), &sum % &divisor);
        prop_assert_eq!([0, 1, 2].map(|place| ledger.take(place)), [UBig::ZERO, sum / divisor, product]);
    }

    #[test]
    fn many_rows_match_each_row_alone(seed: u64) {
        let (program, mut results) = (Maker::new(seed).program(), [0.0; 40]);
        let inputs: Vec<i64> = (0..40).map(|row| row % (INPUT.high + 1)).collect();
        let together = means(&program, &inputs, Measure::Mean(0), None, Options::default(), &mut results);
        let alone = |input| solve::<f64>(&program, &[input], &[0], Options::default());
        let alone = (INPUT.low..=INPUT.high).map(alone).collect::<crate::Result<Vec<_>>>();
        prop_assert_eq!(together.is_ok(), alone.is_ok());
        for (table, result) in alone.unwrap_or_default().iter().cycle().zip(results) {
            let mean: f64 = table.rows().map(|(row, chance)| row[0] as f64 * chance).sum();
            prop_assert!((mean - result).abs() < 1e-9 * (1.0 + mean.abs()));
        }
    }
}

/// Words of all ones make the longest carries.
fn number(most_words: usize) -> impl Strategy<Value = UBig> {
    let word = prop_oneof![Just(0), Just(Word::MAX), any::<Word>()];
    prop::collection::vec(word, 0..=most_words).prop_map(|words| UBig::from_words(&words))
}

fn sum(builder: &mut Builder, count: i64, sides: i64) -> Value {
    let term = Term { count: count.into(), die: Die::Numbered(sides.into()), modifiers: Vec::new() };
    let throw = builder.throw(&Pool::of(term)).unwrap();
    builder.read(throw, Reading::Sum).unwrap()
}

/// From `start`, a step down or up as some d3 fall below or above their mean, until 0 or `goal`.
/// Gives the end and the rounds.
fn walk(start: i64, goal: i64, dice: i64) -> Program {
    let mut builder = Builder::new(Limits::DEFAULT);
    let round = builder.begin_loop(1.into(), true).unwrap();
    let place = builder.carry(1, start.into(), Range::new(0, goal)).unwrap();
    let thrown = sum(&mut builder, dice, 3);
    let step = builder.binary(Binary::Sub, thrown, (2 * dice).into());
    let step = builder.binary(Binary::Min, step, 1.into());
    let step = builder.binary(Binary::Max, step, (-1).into());
    let next = builder.binary(Binary::Add, Value::Node(place), step);
    builder.advance(place, next).unwrap();
    let again = builder.binary(Binary::Mod, next, goal.into());
    builder.end_loop(again).unwrap();
    builder.finish([next, round]).unwrap()
}

#[test]
fn a_fair_walk_ends_in_proportion_to_where_it_starts() {
    for (goal, dice) in [(4, 1), (11, 1), (30, 1), (200, 1), (11, 100), (30, 100)] {
        let wanted = Table::whole(
            1,
            vec![0, goal],
            vec![UBig::whole(goal as u64 - 3), UBig::whole(3)],
            (goal as u64).into(),
        );
        let floats = solve::<f64>(&walk(3, goal, dice), &[], &[0], Options::default()).unwrap();
        assert!(distance(&floats, &wanted) < 1e-13);
        assert_eq!(
            solve::<UBig>(&walk(3, goal, dice), &[], &[0], Options::default()).unwrap(),
            wanted.reduced()
        );
    }
}

#[test]
fn a_fair_walk_takes_the_known_number_of_rounds() {
    let rounds = solve::<UBig>(&walk(3, 7, 1), &[], &[1], Options::default()).unwrap();
    let mean: f64 = rounds.rows().map(|(row, weight)| row[0] as f64 * weight.ratio(&rounds.total)).sum();
    assert!((mean - 3.0 * 4.0 * 1.5).abs() < 1e-9);
    assert!(rounds.unresolved.ratio(&rounds.total) < 1e-12);
}

/// Each of three fighters who is standing takes a d2 less 1 from the next, until the last falls or stands alone.
/// A fallen fighter's stage leaves nothing to chance. Gives the last one's hit points.
fn melee(hit_points: [i64; 3], limit: i64, endless: bool) -> Program {
    let mut builder = Builder::new(Limits::DEFAULT);
    builder.begin_loop(limit.into(), endless).unwrap();
    let variables = hit_points.map(|hp| builder.carry(1, hp.into(), Range::new(0, hp)).unwrap());
    let mut left = variables.map(Value::Node);
    for (attacker, target) in [(0, 1), (1, 2), (2, 0)] {
        let (standing, die) = (builder.binary(Binary::Lt, 0.into(), left[attacker]), sum(&mut builder, 1, 2));
        let damage = builder.binary(Binary::Sub, die, 1.into());
        let hurt = builder.binary(Binary::Sub, left[target], damage);
        let hurt = builder.binary(Binary::Max, hurt, 0.into());
        left[target] = builder.select(standing, hurt, left[target]);
        builder.advance(variables[target], left[target]).unwrap();
    }
    let others = builder.binary(Binary::Max, left[0], left[1]);
    let least = builder.binary(Binary::Min, others, left[2]);
    let again = builder.binary(Binary::Lt, 0.into(), least);
    builder.end_loop(again).unwrap();
    builder.finish([left[2]]).unwrap()
}

#[test]
fn rounds_of_several_stages_match_brute_force() {
    for hit_points in [[1, 1, 1], [3, 1, 2], [2, 2, 3], [0, 3, 2], [9, 7, 8]] {
        check(&melee(hit_points, 4, false), &[]);
        let [endless, long] =
            [true, false].map(|endless| solve_all::<UBig>(&melee(hit_points, 100, endless), &[]));
        assert!(distance(&endless.unwrap(), &long.unwrap()) < 1e-12);
    }
}

#[test]
fn dropping_one_of_many_dice_matches_brute_force() {
    for end in [End::Lowest, End::Highest] {
        let mut builder = Builder::new(Limits::DEFAULT);
        let modifiers = vec![Modifier::Drop(end, 1.into())];
        let term = Term { count: 13.into(), die: Die::Numbered(2.into()), modifiers };
        let throw = builder.throw(&Pool::of(term)).unwrap();
        let kept = builder.read(throw, Reading::Sum).unwrap();
        check(&builder.finish([kept]).unwrap(), &[]);
    }
}

/// The loop's first variable is settled a draw before the loop knows whether it is wanted.
#[test]
fn a_value_for_the_next_round_survives_the_outcomes_that_end_the_loop() {
    check(&Maker::new(6_641_277_489_319_811_460).program(), &[0]);
}

#[test]
fn two_large_sums_add_up_to_one() {
    let total = |counts: &[i64]| {
        let mut builder = Builder::new(Limits::DEFAULT);
        let sums: Vec<Value> = counts.iter().map(|count| sum(&mut builder, *count, 20)).collect();
        let total = sums.into_iter().reduce(|left, right| builder.binary(Binary::Add, left, right));
        solve::<UBig>(&builder.finish(total).unwrap(), &[], &[0], Options::default()).unwrap()
    };
    assert!(total(&[140, 160]) == total(&[300]));
}

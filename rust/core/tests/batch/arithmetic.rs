//! Every operation, in every width, against [`Binary::checked`].

use rollwright_core::Limits;
use rollwright_core::program::{Binary, Builder, Range, Value};

use crate::harness::{PLAIN, Rig, run};
use crate::random_programs::OPERATIONS;

const RANGES: [(i64, i64); 10] = [
    (0, 1),
    (1, 11),
    (-9, 0),
    (-128, 127),
    (0, 255),
    (-32_768, 32_767),
    (1, 100_000),
    (-(i32::MAX as i64), i32::MAX as i64),
    (i32::MIN as i64, 1 << 31),
    (i64::MIN, i64::MAX),
];
const CONSTANTS: [i64; 14] = [i64::MIN, -1000, -7, -2, -1, 1, 2, 3, 7, 16, 100, 256, 99_991, 1 << 40];

/// The ends of a range, and numbers near 0 and spread between.
fn probes((low, high): (i64, i64), spread: i128) -> Vec<i64> {
    let between = (0..=spread)
        .map(|step| (i128::from(low) + (i128::from(high) - i128::from(low)) * step / spread) as i64);
    between.chain([low + 1, high - 1]).chain(-3..=3).filter(|number| (low..=high).contains(number)).collect()
}

/// Pairs that would fail are guarded, so they must pass unnoticed. A lone probe becomes a constant.
fn check(op: Binary, lefts: &[i64], rights: &[i64]) {
    let pairs: Vec<(i64, i64)> =
        lefts.iter().flat_map(|left| rights.iter().map(move |right| (*left, *right))).collect();
    let expected: Vec<Option<i64>> = pairs.iter().map(|(left, right)| op.checked(*left, *right)).collect();
    let mut builder = Builder::new(Limits::DEFAULT);
    let [left, right, guard] = [Range::ANY, Range::ANY, Range::FLAG].map(|range| builder.input(range));
    builder.set_guard(guard);
    let result = builder.binary(op, left, right);
    let result = builder.select(guard, result, Value::Const(0));
    let (lefts, rights) = pairs.iter().copied().unzip();
    let columns = [lefts, rights, expected.iter().map(|result| result.is_some().into()).collect()];
    let rig = Rig::new(&builder.finish([result]).unwrap(), &columns, PLAIN);
    let results = rig.outputs(run(0, 1), pairs.len()).unwrap().remove(0);
    for ((pair, result), expected) in pairs.iter().zip(results).zip(expected) {
        assert_eq!(result, expected.unwrap_or(0), "{op:?} of {pair:?}\n{}", rig.plan);
    }
}

#[test]
fn operations_on_two_columns_are_exact() {
    for op in OPERATIONS {
        for left in RANGES {
            RANGES.iter().for_each(|right| check(op, &probes(left, 13), &probes(*right, 13)));
        }
    }
}

#[test]
fn operations_with_a_constant_are_exact() {
    for op in OPERATIONS {
        for probes in RANGES.map(|range| probes(range, 997)) {
            for constant in CONSTANTS {
                check(op, &probes, &[constant]);
                check(op, &[constant], &probes);
            }
        }
    }
}

#[test]
fn division_by_small_constants_is_exact_for_every_dividend() {
    for divisor in 1..=40 {
        for (low, high) in [(0, 20), (-50, 127), (-3000, 3000)] {
            check(Binary::Div, &(low..=high).collect::<Vec<_>>(), &[divisor]);
            check(Binary::Mod, &(low..=high).collect::<Vec<_>>(), &[-divisor]);
        }
    }
}

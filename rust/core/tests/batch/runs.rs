//! What a seed gives does not depend on how a run is shared out or collected.

use std::collections::BTreeMap;

use rollwright_core::Limits;
use rollwright_core::batch::{RowSums, Tally};
use rollwright_core::program::{Binary, Builder, Die, Pool, Program, Range, Reading, Term, Value};

use crate::harness::{FOLDED, PLAIN, Rig, run};

const TRIALS: usize = 600_030;

pub fn roll(builder: &mut Builder, count: i64, sides: i64) -> Value {
    let term = Term { count: count.into(), die: Die::Numbered(sides.into()), modifiers: Vec::new() };
    let throw = builder.throw(&Pool::of(term)).unwrap();
    builder.read(throw, Reading::Sum).unwrap()
}

/// Wears the input down by 1d8 a round. Gives the rounds, the last die, 40d6 and a d1000000000.
fn wearing_down() -> Program {
    let mut builder = Builder::new(Limits::DEFAULT);
    let (start, before) = (builder.input(Range::new(1, 500)), roll(&mut builder, 40, 6));
    let round = builder.begin_loop(1000.into(), true).unwrap();
    let left = builder.carry(1, start, Range::new(0, 500)).unwrap();
    let die = roll(&mut builder, 1, 8);
    let next = builder.binary(Binary::Sub, Value::Node(left), die);
    builder.advance(left, next).unwrap();
    let again = builder.binary(Binary::Lt, 0.into(), next);
    builder.end_loop(again).unwrap();
    let after = roll(&mut builder, 1, 1_000_000_000);
    builder.finish([round, die, before, after]).unwrap()
}

fn rig() -> Rig {
    Rig::new(&wearing_down(), &[vec![1, 30, 200]], FOLDED)
}

fn counted(tallies: &[Tally]) -> BTreeMap<Vec<i64>, u64> {
    let mut counts = BTreeMap::new();
    for tally in tallies {
        for (outcome, count) in
            tally.outcomes.chunks(tally.outcomes.len() / tally.counts.len()).zip(&tally.counts)
        {
            *counts.entry(outcome.to_vec()).or_default() += count;
        }
    }
    counts
}

#[test]
fn one_two_and_seven_threads_give_the_same_samples() {
    let rig = rig();
    let [one, two, seven] = [1, 2, 7].map(|threads| rig.outputs(run(5, threads), TRIALS).unwrap());
    assert!(one == two && one == seven);
    assert!(one != rig.outputs(run(6, 1), TRIALS).unwrap());
}

#[test]
fn an_output_is_the_same_whichever_others_are_asked_for() {
    let rig = rig();
    for (slot, among_all) in rig.outputs(run(5, 1), 30_000).unwrap().into_iter().enumerate() {
        assert!(rig.slots(run(5, 1), 30_000, &[slot]).unwrap() == [among_all]);
    }
}

#[test]
fn tallies_count_the_samples_however_the_blocks_are_split() {
    let (rig, trials) = (rig(), 90_000);
    let samples = rig.outputs(run(5, 1), trials).unwrap();
    for group in [vec![0], vec![1], vec![3], vec![1, 0, 2], vec![1, 3]] {
        let mut expected = BTreeMap::new();
        (0..trials).for_each(|trial| {
            *expected
                .entry(group.iter().map(|slot| samples[*slot][trial]).collect::<Vec<_>>())
                .or_default() += 1
        });
        rig.with_batch(trials, |batch| {
            let tally = |blocks, threads| {
                batch.tally(run(5, threads), blocks, std::slice::from_ref(&group)).unwrap().remove(0)
            };
            let whole = tally(0..batch.blocks(), 7);
            assert!(whole.outcomes.chunks(group.len()).is_sorted());
            assert!(counted(&[whole]) == expected);
            assert!(counted(&[tally(0..1, 1), tally(1..3, 2), tally(3..u64::MAX, 1)]) == expected);
        });
    }
}

#[test]
fn row_sums_add_up_each_rows_samples() {
    let (rig, trials) = (rig(), 90_009);
    let sums = |row: &[i64]| RowSums {
        sum: row.iter().map(|x| i128::from(*x)).sum(),
        squares: row.iter().map(|x| (x * x) as u128).sum(),
    };
    let samples = rig.outputs(run(5, 1), trials).unwrap();
    let expected: Vec<Vec<RowSums>> =
        samples.iter().map(|output| output.chunks(trials / 3).map(sums).collect()).collect();
    assert_eq!(
        rig.with_batch(trials, |batch| batch.row_sums(run(5, 2), 0..batch.blocks(), &[0, 1, 2, 3])),
        Ok(expected)
    );
}

#[test]
fn no_trials_give_nothing() {
    let rig = Rig::of("1d6", PLAIN);
    assert!(rig.sample(1, 0).is_empty());
    assert!(
        rig.with_batch(0, |batch| batch.tally(run(1, 1), 0..1, &[vec![0]])).unwrap()[0].counts.is_empty()
    );
}

//! Goodness of fit and independence, for every way that the core draws.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rollwright_core::notation;
use rollwright_core::program::Die;
use rollwright_core::roll::{Random, Source};

use crate::harness::{FOLDED, PLAIN, Rig, run};
use crate::statistics::{Odds, SIGNIFICANT, exact_odds, misfit, pairs, uniform};

const QUICK: usize = 400_000;
const LONG: usize = 100_000_000;
/// Of dice drawn from 16 bits, this is among the most biased if no word is ever redrawn.
const TOUCHY_SIDES: i64 = 13_090;
const TOUCHY_TRIALS: usize = 8_000_000;

/// One for each way of drawing, with the planned trials that lead to it.
const WAYS: [(&str, u64); 12] = [
    ("1d6", PLAIN),
    // Three dice from one word, each a digit of the total.
    ("1d3*9 + 1d3*3 + 1d3", PLAIN),
    // Words of 32 and 64 bits.
    ("(1d100000 - 1) % 20", PLAIN),
    ("1d(1d12)", PLAIN),
    ("1d{1,1,1,2,5,5}", PLAIN),
    ("1d{1,2,2,3,5,8,13,21,34,55,89,144,233,377,377,377}", PLAIN),
    ("1d6rr2", PLAIN),
    ("20d10kh10", FOLDED),
    ("100d6", FOLDED),
    ("1d6!", PLAIN),
    ("1d6!", FOLDED),
    // Lane by lane.
    ("{2d4!+1d6}kh2", PLAIN),
];

fn odds_of(text: &str) -> Odds<i64> {
    exact_odds(&notation::compile(text).unwrap(), &[])
        .unwrap()
        .into_iter()
        .map(|(row, chance)| (row[0], chance))
        .collect()
}

fn assert_fits<K: std::hash::Hash + Eq>(what: &str, draws: impl IntoIterator<Item = K>, odds: &Odds<K>) {
    let misfit = misfit(draws, odds);
    assert!(misfit < SIGNIFICANT, "{what} is off by {misfit} standard deviations");
}

/// Pairs each draw with the one that far on, using none twice.
fn apart(draws: &[i64], distance: usize) -> impl Iterator<Item = (i64, i64)> {
    draws
        .chunks_exact(2 * distance)
        .flat_map(move |both| (0..distance).map(move |place| (both[place], both[distance + place])))
}

fn check_batches(trials: usize) {
    for (text, planned) in WAYS {
        let (rig, odds) = (Rig::of(text, planned), odds_of(text));
        let draws = rig.outputs(run(7, 3), trials).unwrap().remove(0);
        assert_fits(text, draws.iter().copied(), &odds);
        let both = pairs(&odds);
        // Lanes of one word, one generator's successive words, tiles, blocks, and different threads.
        for distance in [1, 4, 128, 4096, rig.plan.block_size() as usize, trials / 2] {
            assert_fits(&format!("{text}, {distance} apart"), apart(&draws, distance), &both);
        }
        let half = trials / 2;
        assert_fits(
            &format!("{text}, on the next seed"),
            draws.iter().copied().zip(rig.sample(8, half)),
            &both,
        );
        let next_block = draws[rig.plan.block_size() as usize..].iter().copied();
        assert_fits(
            &format!("{text}, a seed back and a block on"),
            next_block.zip(rig.sample(8, half)),
            &both,
        );
    }
}

fn check_single_rolls(trials: usize) {
    for sides in [6, 20] {
        let (die, odds) = (Die::Numbered(sides), uniform(sides));
        let mut source = Random::new(3);
        let faces: Vec<i64> = (0..trials).map(|_| source.face(&die).unwrap()).collect();
        let first_faces: Vec<i64> =
            (0..trials as u64).map(|seed| Random::new(seed).face(&die).unwrap()).collect();
        for (what, draws) in [("one seed", faces), ("neighbouring seeds", first_faces)] {
            assert_fits(what, apart(&draws, 1), &pairs(&odds));
            assert_fits(what, draws, &odds);
        }
    }
}

#[test]
fn batches_are_fair_and_independent() {
    check_batches(QUICK);
}

#[test]
fn single_rolls_are_fair_and_independent() {
    check_single_rolls(QUICK);
}

#[test]
#[ignore = "takes minutes"]
fn every_way_of_drawing_is_fair_at_length() {
    check_batches(LONG);
    check_single_rolls(LONG);
}

#[test]
fn the_first_trials_of_neighbouring_seeds_are_independent() {
    let rig = Rig::of("1d6", PLAIN);
    let firsts: Vec<i64> = (0..20_000).map(|seed| rig.sample(seed, 1)[0]).collect();
    assert_fits("first trials", apart(&firsts, 1), &pairs(&uniform(6)));
}

#[test]
fn huge_dice_are_fair_in_their_high_and_low_digits() {
    let draws = Rig::of("1d999999000 - 1", PLAIN).sample(1, QUICK);
    assert_fits("high digits", draws.iter().map(|draw| draw / 999_999 + 1), &uniform(1000));
    assert_fits("low digits", draws.iter().map(|draw| draw % 1000 + 1), &uniform(1000));
}

#[test]
fn words_that_would_bias_a_die_are_redrawn() {
    let draws = Rig::of(&format!("1d{TOUCHY_SIDES}"), PLAIN).sample(1, TOUCHY_TRIALS);
    assert_fits("a touchy die", draws, &uniform(TOUCHY_SIDES));
}

#[test]
fn these_tests_catch_planted_biases() {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut bits = |count: u32| (generator.next_u64() >> (64 - count)) as i64;
    let modulo: Vec<i64> = (0..QUICK).map(|_| bits(8) % 20 + 1).collect();
    assert!(misfit(modulo, &uniform(20)) > SIGNIFICANT);
    let never_redrawn = (0..TOUCHY_TRIALS).map(|_| ((bits(16) * TOUCHY_SIDES) >> 16) + 1);
    assert!(misfit(never_redrawn, &uniform(TOUCHY_SIDES)) > SIGNIFICANT);
    let mut echoing = Rig::of("1d6", PLAIN).sample(1, QUICK);
    (0..QUICK).step_by(100).for_each(|place| echoing[place + 1] = echoing[place]);
    assert!(misfit(apart(&echoing, 1), &pairs(&uniform(6))) > SIGNIFICANT);
}

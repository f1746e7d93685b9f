//! Pearson's chi-squared test, as a count of standard deviations.

use std::hash::Hash;

use rollwright_core::exact;
use rollwright_core::program::Program;
use rustc_hash::FxHashMap;

/// Fair dice pass this about three million times for each failure.
pub const SIGNIFICANT: f64 = 5.0;
/// Outcomes expected less often than this are counted together.
const LEAST_EXPECTED: f64 = 20.0;

pub type Odds<K> = Vec<(K, f64)>;

pub fn exact_odds(program: &Program, inputs: &[i64]) -> rollwright_core::Result<Odds<Vec<i64>>> {
    let outputs: Vec<usize> = (0..program.outputs.len()).collect();
    let options = exact::Options { budget: 0.2, tolerance: 1e-9, ..Default::default() };
    let table = exact::solve::<f64>(program, inputs, &outputs, options)?;
    Ok(table.rows().map(|(row, weight)| (row.to_vec(), weight / table.total)).collect())
}

pub fn uniform(sides: i64) -> Odds<i64> {
    (1..=sides).map(|face| (face, 1.0 / sides as f64)).collect()
}

/// The odds of two independent draws.
pub fn pairs(odds: &Odds<i64>) -> Odds<(i64, i64)> {
    odds.iter().flat_map(|(a, p)| odds.iter().map(move |(b, q)| ((*a, *b), p * q))).collect()
}

/// How much worse the draws fit the odds than is usual. An impossible draw fits infinitely badly.
pub fn misfit<K: Hash + Eq>(draws: impl IntoIterator<Item = K>, odds: &Odds<K>) -> f64 {
    let mut counts: FxHashMap<K, f64> = FxHashMap::default();
    draws.into_iter().for_each(|draw| *counts.entry(draw).or_default() += 1.0);
    let trials: f64 = counts.values().sum();
    let (mut cells, mut rare) = (Vec::new(), (0.0, 0.0));
    for (outcome, chance) in odds {
        rare = (rare.0 + counts.remove(outcome).unwrap_or(0.0), rare.1 + chance * trials);
        if rare.1 >= LEAST_EXPECTED {
            cells.push(std::mem::take(&mut rare));
        }
    }
    if !counts.is_empty() {
        return f64::INFINITY;
    }
    let [first, _, ..] = cells.as_mut_slice() else { return 0.0 };
    *first = (first.0 + rare.0, first.1 + rare.1);
    let statistic: f64 = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    // Wilson and Hilferty's approximation.
    let freedom = cells.len() as f64 - 1.0;
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

//! The mean of a tally, and 95% intervals that stay sound where an event is rare or has not come up.
//!
//! Each end is a score interval's: the furthest that the mean can be pulled toward an extreme outcome
//! before the sample would be a surprise. For a chance this is Wilson's interval with continuity correction.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::errors::UsageError;

/// The square of the normal distribution's 97.5th percentile.
const Z_SQUARED: f64 = 3.841458820694124;

#[pyclass(frozen, get_all, module = "rollwright._core")]
pub struct Moments {
    trials: f64,
    mean: f64,
    variance: f64,
    lowest: f64,
    highest: f64,
    /// How many trials gave the commonest outcome.
    commonest: f64,
}

#[pymethods]
impl Moments {
    #[new]
    fn new(outcomes: PyReadonlyArray2<i64>, counts: PyReadonlyArray1<i64>) -> PyResult<Self> {
        let (outcomes, counts) = (outcomes.as_array(), counts.as_array());
        if outcomes.is_empty() || outcomes.nrows() != counts.len() {
            return Err(UsageError::new_err("a tally needs a count for each of its outcomes"));
        }
        let part = |row, column| outcomes.get((row, column)).map_or(1, |&part| i128::from(part));
        let value = |row| part(row, 0) as f64 / part(row, 1) as f64;
        // Distances from the first outcome keep their digits, however large the outcomes are.
        let distance = |row| {
            (part(row, 0) * part(0, 1) - part(0, 0) * part(row, 1)) as f64
                / (part(row, 1) * part(0, 1)) as f64
        };
        let rows: Vec<(f64, f64)> =
            counts.iter().enumerate().map(|(row, &count)| (distance(row), count as f64)).collect();
        let trials: f64 = rows.iter().map(|(_, count)| count).sum();
        let total: f64 = rows.iter().map(|(distance, count)| distance * count).sum();
        let squares: f64 =
            rows.iter().map(|(distance, count)| (distance - total / trials).powi(2) * count).sum();
        let (lowest, highest) = (value(0), value(rows.len() - 1));
        Ok(Self {
            trials,
            mean: ((lowest * trials + total) / trials).max(lowest).min(highest),
            variance: squares / trials,
            lowest,
            highest,
            commonest: rows.iter().map(|(_, count)| *count).fold(0.0, f64::max),
        })
    }

    #[staticmethod]
    fn of_chance(hits: f64, trials: f64) -> Self {
        let (mean, commonest) = (hits / trials, hits.max(trials - hits));
        let (lowest, highest) = (f64::from(hits == trials), f64::from(hits > 0.0));
        Self { trials, mean, variance: mean * (1.0 - mean), lowest, highest, commonest }
    }

    fn interval(&self, floor: f64, ceiling: f64) -> (f64, f64) {
        (self.pulled(floor, self.highest).min(self.mean), self.pulled(ceiling, self.lowest).max(self.mean))
    }
}

impl Moments {
    fn pulled(&self, extreme: f64, opposite: f64) -> f64 {
        // Outcomes are discrete, so first move half a trial from the opposite end.
        let moved = 0.5 / self.trials;
        let shift = moved * (extreme - opposite);
        let widened = moved * ((extreme - self.mean).powi(2) - (opposite - self.mean).powi(2));
        let variance = self.variance + widened - shift.powi(2);
        let reach = extreme - self.mean - shift;
        if reach * (extreme - opposite) <= 0.0 {
            return extreme;
        }
        // Mixing in a share t of the extreme passes the test while trials * t² <= z² * (1 - t) * (ratio + t).
        let (ratio, weight) = (variance.max(0.0) / reach.powi(2), Z_SQUARED / (self.trials + Z_SQUARED));
        let half = weight * (1.0 - ratio) / 2.0;
        let root = (half.powi(2) + weight * ratio).sqrt();
        let share = if half >= 0.0 { half + root } else { weight * ratio / (root - half) };
        self.mean + shift + share * reach
    }
}

//! The sum of many like dice kept from one end, in floats, where nothing may be subtracted.
//!
//! Given the face of the last die kept, the sum is a fixed amount plus how far some number of dice go beyond that
//! face. That is a polynomial in the odds of one such die, so Horner's rule finds it in a step for each die kept.

use super::Binomial;
use crate::Result;
use crate::exact::{Ledger, Meter};

/// With more faces than this, all as likely, running sums beat a pass for each face.
const FEW_FACES: usize = 8;

/// The chance of each sum of the highest dice. Here faces and sums are places in a list, counted from 0.
pub fn highest(faces: &[f64], dice: usize, kept: usize, meter: &mut Meter) -> Result<Vec<f64>> {
    let span = (faces.len() - 1) * kept + 1;
    meter.expect(0.0, 80.0 * span as f64)?;
    let mut sums = vec![0.0; span];
    for (last, at) in faces.iter().enumerate().filter(|(_, chance)| **chance > 0.0) {
        let [before, beyond] = [&faces[..last], &faces[last + 1..]].map(|side| side.iter().sum::<f64>());
        // The chance that the last die kept shows this face, by how many dice are beyond it.
        let mut counts = vec![0.0; kept];
        let (lower, _) = f64::binomial(dice, dice - kept + 1, &before, &(at + beyond));
        for (lower, chance) in lower.iter().enumerate().filter(|(_, chance)| **chance > 0.0) {
            meter.spend(8 * dice)?;
            counts.add_run(0, chance, &f64::binomial(dice - lower, kept, &beyond, at).0);
        }
        let excess: Vec<f64> = faces[last + 1..].iter().map(|chance| chance / beyond).collect();
        add_polynomial(&mut sums[last * kept..], &counts, &excess, meter)?;
    }
    Ok(sums)
}

/// Adds the odds of a sum of dice, given the chance of each number of them. The die's faces start at 1.
pub fn add_polynomial(sums: &mut [f64], counts: &[f64], die: &[f64], meter: &mut Meter) -> Result<()> {
    let is_fair = die.len() > FEW_FACES && die.iter().all(|chance| *chance == die[0]);
    // Arithmetic on floats that have begun to underflow is very slow, so they are let go.
    let counts_for_something = |chance: &f64| *chance >= f64::MIN_POSITIVE;
    let (mut held, mut next, mut low) = (Vec::<f64>::new(), Vec::new(), 0);
    for count in counts.iter().rev().skip_while(|count| !counts_for_something(count)) {
        meter.spend(50 + held.len() * (2 + if is_fair { FEW_FACES } else { die.len() }) / 3)?;
        let start = if counts_for_something(count) { low + 1 } else { 0 };
        next.clear();
        next.resize(start + held.len() + die.len(), 0.0);
        if is_fair {
            add_windows(&mut next[start..], &held, die.len(), die[0]);
        } else {
            (start..).zip(die).for_each(|(place, chance)| next.add_run(place, chance, &held));
        }
        if start > 0 {
            next[0] = *count;
        }
        let first = next.iter().position(counts_for_something).unwrap_or(0);
        let end = next.iter().rposition(counts_for_something).map_or(0, |last| last + 1);
        low = low + 1 + first - start;
        next.truncate(end);
        next.drain(..first);
        std::mem::swap(&mut held, &mut next);
    }
    sums.iter_mut().skip(low).zip(held).for_each(|(sum, chance)| *sum += chance);
    Ok(())
}

/// Adds each chance, scaled, to `width` places in a row. A place gets the head of one block and the tail of another.
fn add_windows(sums: &mut [f64], chances: &[f64], width: usize, scale: f64) {
    for (start, block) in (0..).step_by(width).zip(chances.chunks(width)) {
        let (mut head, mut tail) = (0.0, 0.0);
        for place in 0..width {
            head += block.get(place).unwrap_or(&0.0);
            sums[start + place] += scale * head;
        }
        for place in (1..block.len()).rev() {
            tail += block[place];
            sums[start + width + place - 1] += scale * tail;
        }
    }
}

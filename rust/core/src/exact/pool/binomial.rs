//! How many of a group of dice show one face, when the rest must show faces still to come.
//!
//! Integers count ways, and leave the other dice to be counted when their turn comes. Floats would overflow
//! that way, so they use chances given that no die showed an earlier face.

use dashu_int::UBig;

pub trait Binomial: Sized {
    /// The weights for 0, 1 and so on of the dice, short of `enough`; and the weight for `enough` or more
    /// with the other dice counted too. `face` and `later` are weights on one die.
    fn binomial(dice: usize, enough: usize, face: &Self, later: &Self) -> (Vec<Self>, Self);

    /// Counts dice that show any of the faces still to come.
    fn unseen(dice: usize, later: &Self) -> Self;
}

impl Binomial for UBig {
    fn binomial(dice: usize, enough: usize, face: &Self, later: &Self) -> (Vec<Self>, Self) {
        let mut ways = vec![Self::ONE];
        for showing in 1..enough.min(dice + 1) {
            ways.push(&ways[showing - 1] * (face * (dice + 1 - showing)) / showing);
        }
        if enough > dice {
            return (ways, Self::ZERO);
        }
        let fewer =
            ways.iter().fold(Self::ZERO, |sum, ways| sum * later + ways) * later.pow(dice + 1 - enough);
        (ways, (face + later).pow(dice) - fewer)
    }

    fn unseen(dice: usize, later: &Self) -> Self {
        later.pow(dice)
    }
}

impl Binomial for f64 {
    /// Works outward from the likeliest number, so that only what is negligible underflows.
    fn binomial(dice: usize, enough: usize, face: &Self, later: &Self) -> (Vec<Self>, Self) {
        let likeliest = (((dice + 1) as f64 * face / (face + later)) as usize).min(dice);
        let mut chances = vec![0.0; dice + 1];
        chances[likeliest] = 1.0;
        for showing in likeliest + 1..=dice {
            chances[showing] =
                chances[showing - 1] * (face * (dice + 1 - showing) as f64 / (later * showing as f64));
        }
        for showing in (0..likeliest).rev() {
            chances[showing] =
                chances[showing + 1] * (later * (showing + 1) as f64 / (face * (dice - showing) as f64));
        }
        let total: f64 = chances.iter().sum();
        let more: f64 = chances.drain(enough.min(dice + 1)..).sum();
        (chances.iter().map(|chance| chance / total).collect(), more / total)
    }

    fn unseen(_: usize, _: &Self) -> Self {
        1.0
    }
}

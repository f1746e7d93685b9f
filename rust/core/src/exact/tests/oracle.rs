//! Brute force: the roll engine, run on every sequence of faces.

use std::collections::BTreeMap;

use dashu_int::UBig;

use crate::exact::{Options, Table, Weight, solve};
use crate::program::{Die, Program};
use crate::roll::{Roller, Source};
use crate::{Error, ErrorKind, Result};

/// Every die in these tests has a number of sides that divides this.
const SIDES: u64 = 60;
const MOST_DICE: usize = 20;
/// A sequence of faces is not followed once it is less likely than one in this many.
const RAREST: u64 = 20_000;

/// The side shown by each die so far, and how many sides it has.
#[derive(Default)]
struct Odometer {
    dice: Vec<(u64, u64)>,
    used: usize,
}

impl Odometer {
    fn ways(&self) -> u64 {
        self.dice.iter().map(|(_, sides)| sides).product()
    }

    fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((side, sides)) = self.dice.pop() {
            if side + 1 < sides {
                self.dice.push((side + 1, sides));
                return true;
            }
        }
        false
    }
}

impl Source for Odometer {
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        if self.used == self.dice.len() {
            if self.used == MOST_DICE || self.ways() * die.sides() > RAREST {
                return Err(Error::new(ErrorKind::Faces, "not followed"));
            }
            self.dice.push((0, die.sides()));
        }
        self.used += 1;
        Ok(die.face(self.dice[self.used - 1].0))
    }
}

/// `unresolved` is the weight of the sequences that were not followed.
fn brute_force(program: &Program, inputs: &[i64]) -> Result<Table<UBig>> {
    let total = u128::from(SIDES).pow(MOST_DICE as u32);
    let (mut roller, mut odometer) = (Roller::default(), Odometer::default());
    let (mut found, mut open) = (BTreeMap::<Vec<i64>, u128>::new(), 0);
    loop {
        let outcome = roller.run(program, inputs, &mut odometer);
        let weight = total / u128::from(odometer.ways());
        match outcome {
            Ok(()) => *found.entry(roller.outputs(program).collect()).or_default() += weight,
            Err(error) if error.kind() == ErrorKind::Faces => open += weight,
            Err(error) => return Err(error),
        }
        if !odometer.advance() {
            let (cells, weights) =
                (found.keys().flatten().copied(), found.values().map(|weight| (*weight).into()));
            let table = Table::whole(program.outputs.len(), cells.collect(), weights.collect(), total.into());
            return Ok(Table { unresolved: open.into(), ..table });
        }
    }
}

pub fn solve_all<W: Weight>(program: &Program, inputs: &[i64]) -> Result<Table<W>> {
    let outputs: Vec<usize> = (0..program.outputs.len()).collect();
    solve(program, inputs, &outputs, Options { budget: 0.1, ..Options::default() })
}

/// The most by which a row's chance in one table passes its chance in the other.
pub fn distance<A: Weight, B: Weight>(left: &Table<A>, right: &Table<B>) -> f64 {
    let mut gaps = BTreeMap::<&[i64], f64>::new();
    left.rows().for_each(|(row, weight)| *gaps.entry(row).or_default() += weight.ratio(&left.total));
    right.rows().for_each(|(row, weight)| *gaps.entry(row).or_default() -= weight.ratio(&right.total));
    gaps.values().fold(0.0, |most, gap| gap.abs().max(most))
}

/// Checks both kinds of odds against brute force: exactly, or within whatever either side left open.
pub fn check(program: &Program, inputs: &[i64]) {
    let (brute, exact) = match (brute_force(program, inputs), solve_all::<UBig>(program, inputs)) {
        (_, Err(error)) if error.to_string().contains("budget") => return,
        (Ok(brute), Ok(exact)) => (brute, exact),
        (Ok(brute), Err(error)) => return assert!(!brute.unresolved.is_zero(), "{error} in\n{program}"),
        (Err(error), exact) => return assert!(exact.is_err(), "no {error} in\n{program}"),
    };
    assert_eq!(exact.weights.iter().sum::<UBig>() + &exact.unresolved, exact.total, "{program}");
    assert!(exact.unresolved.ratio(&exact.total) < 1e-12, "{program}");
    if brute.unresolved.is_zero() {
        assert_eq!(exact, brute.reduced(), "{program}");
    } else {
        let solved: BTreeMap<_, _> = exact.rows().collect();
        for (row, least) in brute.rows() {
            let most = &exact.unresolved + solved.get(row).copied().unwrap_or(&UBig::ZERO);
            assert!(least * &exact.total <= most * &brute.total, "{row:?} in\n{program}");
        }
    }
    if let Ok(float) = solve_all::<f64>(program, inputs) {
        assert!(distance(&exact, &float) < 2e-12, "{program}");
    }
}

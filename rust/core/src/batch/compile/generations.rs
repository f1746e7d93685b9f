//! A table for the first generations of an exploding pool, with an escape for the rest.

use super::emit::{Emitter, Lanes};
use super::throw::constants;
use crate::batch::code::Ticks;
use crate::program::{Binary, Builder, Die, Explosion, Pool, Program, Reading, Selector, Term, Value};

/// Generations are folded until fewer than one trial in this many has a die left to throw, for a lone die.
/// Large pools settle for less, since their tables take long to make.
const TRIALS_PER_ESCAPE: f64 = 20_000.0;
const MOST_GENERATIONS: usize = 12;
/// Roughly what the loop over extra dice costs, and what each first die adds to that.
const EXPLOSION_TICKS: (Ticks, Ticks) = (100, 25);

/// The most dice that a table stands for, for each first die.
pub const DICE_IN_TABLE: i64 = MOST_GENERATIONS as i64 + 1;

/// The chance that a die matches, if that is fixed.
pub fn chance(die: &Die<Lanes>, selector: Selector<Lanes>) -> Option<f64> {
    let selector = selector.value.constant().map(|value| selector.map(|_| value))?;
    if let Die::Numbered(sides) = die {
        sides.constant()?;
    }
    let die = &die.map(|sides| sides.range.low);
    let matching = match die {
        Die::Custom(faces) => {
            faces.iter().filter(|face| selector.matches(face.value)).map(|face| face.weight).sum()
        }
        Die::Numbered(sides) => {
            let mut edges = [1, selector.value, selector.value.saturating_add(1), sides + 1]
                .map(|edge| edge.clamp(1, sides + 1));
            edges.sort_unstable();
            edges
                .windows(2)
                .filter(|span| selector.matches(span[0]))
                .map(|span| span[0].abs_diff(span[1]))
                .sum::<u64>()
        }
    };
    Some(matching as f64 / die.sides() as f64)
}

impl Emitter<'_> {
    /// The totals of an exploding term's first few generations, then how many extra dice are still owed.
    /// Those are really thrown afterwards, so no tail is cut off.
    pub fn fold_generations(
        &mut self,
        term: &Term<Lanes>,

        selector: Selector<Lanes>,
        style: Explosion,
        readings: &[Reading<Lanes>],
    ) -> Option<Vec<Lanes>> {
        let (first, readings) = constants(&Pool::of(term.clone()), readings)?;
        let (explodes, count, limits) = (chance(&term.die, selector)?, term.count.constant()?, self.limits);
        let owed = std::iter::successors(Some(count as f64 * explodes), |owed| Some(owed * explodes));
        let extra_generations = owed
            .take(MOST_GENERATIONS)
            .take_while(|owed| owed * TRIALS_PER_ESCAPE > (count * count).min(400) as f64)
            .count();
        let program = || -> Option<Program> {
            let mut builder = Builder::new(limits);
            let (mut pool, mut totals, mut less) = (first, vec![Value::Const(0); readings.len()], 0);
            for _ in 0..=extra_generations {
                let (throw, count) = (builder.throw(&pool).ok()?, pool.terms[0].count);
                for (total, reading) in totals.iter_mut().zip(&readings) {
                    let read = builder
                        .read(
                            throw,
                            reading.map(|value| {
                                value.constant().map_or(value, |value| value.saturating_add(less).into())
                            }),
                        )
                        .ok()?;
                    let lost = if *reading == Reading::Sum && less == 1 { count } else { 0.into() };
                    let read = builder.binary(Binary::Sub, read, lost);
                    *total = builder.binary(Binary::Add, *total, read);
                }
                pool.terms[0].count =
                    builder.read(throw, Reading::Count(selector.map(|value| value.range.low.into()))).ok()?;
                pool.terms[0].modifiers.clear();
                less = i64::from(style == Explosion::Penetrating);
            }
            builder.finish(totals.into_iter().chain([pool.terms[0].count])).ok()
        };
        self.fold(EXPLOSION_TICKS.0 + EXPLOSION_TICKS.1 * count as Ticks, program)
    }
}

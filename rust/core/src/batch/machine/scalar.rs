//! The steps that go lane by lane: those that can fail, and pools too unusual for vectors.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::registers::{Output, View};
use super::{Failure, Outcome, Watch};
use crate::batch::code::{HandThrow, Operand, Reason, Ticks};
use crate::batch::vector;
use crate::program::{Binary, too_many_dice};
use crate::roll::Hand;
use crate::{Error, Limits, Result};

const TICKS_PER_DIE: Ticks = 1000;

pub fn checked(op: Binary, idle: i64, out: Output, view: &View, operands: &[Operand]) -> Outcome {
    let (guard, left, right) =
        (view.input::<i8>(operands[0]), view.input(operands[1]), view.input(operands[2]));
    for (lane, out) in out.lanes()[..view.lanes].iter_mut().enumerate() {
        *out = match op.checked(left.at(lane), right.at(lane)) {
            Some(number) => number,
            None if guard.at(lane) == 0 => idle,
            None => return Err(Failure::at(lane, op.failure(right.at(lane)))),
        };
    }
    Ok(())
}

pub fn fail(reason: &Reason, view: &View, operands: &[Operand], limits: Limits) -> Outcome {
    let first = match operands[0] {
        Operand::Register(flags) if vector::bounds::<i8>(view.live(flags)).1 == 0 => None,
        guard => (0..view.lanes).find(|lane| view.number(guard, *lane) != 0),
    };
    let Some(lane) = first else { return Ok(()) };
    let mut numbers = operands[1..].iter().map(|operand| view.number(*operand, lane));
    let failed: Result<()> = match reason {
        Reason::Refusal(message) => {
            Err(Error::refused(message.render(|_| numbers.next().unwrap_or_default())))
        }
        Reason::Pool(pool) => pool.check_with(|place| view.number(operands[place], lane), limits),
        Reason::TooManyDice(_) => Err(too_many_dice(limits)),
        Reason::DivisionByZero => Err(Binary::Div.failure(0)),
    };
    failed.map_err(|error| Failure::at(lane, error))
}

/// Each lane's dice come from its own seed, so every reading of one throw sees the same dice.
pub fn hand(
    throw: &HandThrow,
    mut out: Output,
    view: &View,
    operands: &[Operand],
    limits: Limits,
    watch: &mut Watch,
) -> Outcome {
    let mut hand = Hand::default();
    for lane in 0..view.lanes {
        let number = |place: usize| view.number(operands[place], lane);
        if number(0) == 0 {
            out.set(lane, throw.idle);
            continue;
        }
        let (mut generator, mut thrown) = (Xoshiro256PlusPlus::seed_from_u64(number(1) as u64), 0);
        let reading = throw.pool.check_with(number, limits).and_then(|()| {
            hand.throw(&throw.pool, number, |die| {
                thrown += 1;
                if thrown > limits.dice {
                    Err(too_many_dice(limits))
                } else {
                    Ok(die.face(generator.random_range(0..die.sides())))
                }
            })?;
            hand.read(throw.reading.map(number))
        });
        out.set(lane, reading.map_err(|error| Failure::at(lane, error))?);
        watch.spend(TICKS_PER_DIE * (thrown as Ticks + 1))?;
    }
    Ok(())
}

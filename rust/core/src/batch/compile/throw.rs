//! Chooses how to throw a pool: in registers, streamed through loops, counted by face, or lane by lane.

use super::emit::{Emitter, Lanes};
use super::fold::pool_ticks;
use super::spread::{Held, MOST_DICE, USUAL_DICE};
use super::stream::Stream;
use crate::Limits;
use crate::batch::code::{Action, HandThrow, Operand, Reason, Width};
use crate::program::{Binary, Builder, Die, Modifier, Pool, Range, Reading, Value};

/// No total of numbers this size can overflow, even with every die compounding to the limit.
const MODEST: Range = Range::new(-(1 << 36), 1 << 36);
/// Past this many registers, a plan stops growing with the size of its pools.
const MOST_REGISTERS: usize = 500_000;
/// The lanes that repay compiling the sort of a very large pool.
const USES_TO_SORT_MANY: u64 = 2000;
const FACES_AS_SLOW_AS_A_SORT: usize = 40;
/// With more, going lane by lane is quicker than counting each face.
const MOST_FACES: usize = 128;

/// A pool once thrown, in whatever form its readings are taken from.
pub enum Thrown {
    Spread(Vec<Held>),
    Read(Vec<(Reading<Lanes>, Lanes)>),
    /// Thrown afresh from these seeds for each reading.
    Seeded {
        pool: Pool<Lanes>,
        guard: Lanes,
        seeds: Operand,
    },
}

/// What the program's builder proves of a reading: its range, and whether anything can fail.
fn proven(pool: &Pool<Lanes>, reading: Reading<Lanes>, limits: Limits) -> (Range, bool) {
    let mut builder = Builder::new(limits);
    let (pool, reading) =
        (pool.map(|lanes| builder.input(lanes.range)), reading.map(|lanes| builder.input(lanes.range)));
    let read = builder.throw(&pool).and_then(|throw| builder.read(throw, reading));
    let program = read.and_then(|value| builder.finish([value]));
    program.map_or((Range::ANY, true), |program| {
        (program.range(program.outputs[0]), program.nodes.iter().any(|node| node.fallible))
    })
}

pub fn reading_range(pool: &Pool<Lanes>, reading: Reading<Lanes>, limits: Limits) -> Range {
    proven(pool, reading, limits).0
}

/// Whether the pool has no last outcome, so that no table can hold them all.
pub fn never_ends<V: Copy>(pool: &Pool<V>) -> bool {
    let mut modifiers = pool.terms.iter().flat_map(|term| &term.modifiers);
    modifiers.any(|modifier| matches!(modifier, Modifier::Explode { .. }) && modifier.repeats_on().is_some())
}

/// The pool and readings as a program has them, if every number in them is fixed.
pub fn constants(
    pool: &Pool<Lanes>,
    readings: &[Reading<Lanes>],
) -> Option<(Pool<Value>, Vec<Reading<Value>>)> {
    let mut numbers = pool.parameters().into_iter().chain(readings.iter().filter_map(Reading::parameter));
    let value = |lanes: Lanes| Value::Const(lanes.range.low);
    numbers
        .all(|lanes| lanes.constant().is_some())
        .then(|| (pool.map(value), readings.iter().map(|reading| reading.map(value)).collect()))
}

/// Lists a pool's numbers as operands, and gives the pool of their places.
fn listed(pool: &Pool<Lanes>, operands: &mut Vec<Operand>) -> Pool<usize> {
    pool.map(|lanes| {
        operands.push(lanes.operand);
        operands.len() - 1
    })
}

impl Emitter<'_> {
    /// `readings` lists every reading that will be taken, if their numbers are all known by now.
    pub fn throw(
        &mut self,
        pool: &Pool<Lanes>,
        readings: Option<&[Reading<Lanes>]>,
        guard: Lanes,
        fallible: bool,
    ) -> Thrown {
        let faces = pool.terms.iter().map(|term| term.die.map(|_| 1).range());
        let sound = if fallible { self.made_sound(pool, guard) } else { Some(pool.clone()) };
        let modest = |sound: &Pool<Lanes>| {
            sound.parameters().iter().map(|lanes| lanes.range).chain(faces).all(|range| range.within(MODEST))
        };
        let overflows = |sound: &Pool<Lanes>| {
            sound.terms.iter().any(|term| term.modifiers.iter().any(Modifier::throws_more))
                && proven(sound, Reading::Sum, self.limits).1
        };
        if let Some(sound) =
            sound.filter(|sound| modest(sound) && !overflows(sound) && self.depths.len() < MOST_REGISTERS)
            && let Some(thrown) = self.in_vectors(&sound, readings, guard)
        {
            return thrown;
        }
        let thrown = Thrown::Seeded { pool: pool.clone(), guard, seeds: self.words(Width::I64) };
        if fallible && readings.is_some_and(<[_]>::is_empty) {
            self.reading(&thrown, Reading::LargestSet, Range::ANY);
        }
        thrown
    }

    fn in_vectors(
        &mut self,
        pool: &Pool<Lanes>,
        readings: Option<&[Reading<Lanes>]>,
        guard: Lanes,
    ) -> Option<Thrown> {
        let most = if self.uses() < USES_TO_SORT_MANY { USUAL_DICE } else { MOST_DICE };
        let Some(readings) = readings else { return self.spread(pool, guard, most).map(Thrown::Spread) };
        let read = |values: Vec<Lanes>| Thrown::Read(readings.iter().copied().zip(values).collect());
        if let Some(values) = self.fold_throw(pool, readings) {
            return Some(read(values));
        }
        let stream = Stream::new(pool, readings, self.limits);
        if !stream.as_ref().is_some_and(Stream::beats_spreading)
            && let Some(dice) = self.spread(pool, guard, USUAL_DICE)
        {
            return Some(Thrown::Spread(dice));
        }
        // A face costs about as much as a ranked die does.
        let few_faces = stream.as_ref().map_or(FACES_AS_SLOW_AS_A_SORT, Stream::ranked);
        let counted = self.by_faces(pool, readings, guard, few_faces);
        if let Some(values) = counted.or_else(|| Some(stream?.throw(self, guard))) {
            return Some(read(values));
        }
        let sorted = self.spread(pool, guard, most).map(Thrown::Spread);
        sorted.or_else(|| self.by_faces(pool, readings, guard, MOST_FACES).map(read))
    }

    /// The readings of a fixed pool from one table, if that is quicker.
    pub fn fold_throw(&mut self, pool: &Pool<Lanes>, readings: &[Reading<Lanes>]) -> Option<Vec<Lanes>> {
        let limits = self.limits;
        self.fold(pool_ticks(&pool.map(|lanes| lanes.range)), || {
            let ((pool, readings), mut builder) =
                (constants(pool, readings).filter(|_| !never_ends(pool))?, Builder::new(limits));
            let throw = builder.throw(&pool).ok()?;
            let outputs: Option<Vec<Value>> =
                readings.into_iter().map(|reading| builder.read(throw, reading).ok()).collect();
            builder.finish(outputs?).ok()
        })
    }

    /// Fails where a count or size is impossible, and gives a pool that cannot fail, if that is all it takes.
    fn made_sound(&mut self, pool: &Pool<Lanes>, guard: Lanes) -> Option<Pool<Lanes>> {
        let mut sound = pool.clone();
        let (limits, mut impossible) = (self.limits, Lanes::from(0));
        let mut hold = |lanes: &mut Lanes, low: i64, high: i64| {
            for outside in [self.binary(Binary::Lt, *lanes, low), self.binary(Binary::Lt, high, *lanes)] {
                impossible = self.binary(Binary::Max, impossible, outside);
            }
            *lanes = self.clamp(*lanes, Range::new(low, high));
        };
        for term in &mut sound.terms {
            hold(&mut term.count, 0, limits.dice);
            if let Die::Numbered(sides) = &mut term.die {
                hold(sides, 1, limits.sides);
            }
        }
        for modifier in
            sound.terms.iter_mut().flat_map(|term| &mut term.modifiers).chain(&mut sound.modifiers)
        {
            if let Modifier::Keep(_, count) | Modifier::Drop(_, count) = modifier {
                hold(count, 0, i64::MAX);
            }
        }
        if proven(&sound, Reading::Sum, limits).1 {
            return None;
        }
        let (failing, mut operands) = (self.and(guard, impossible), vec![guard.operand]);
        let places = listed(pool, &mut operands);
        self.fail(failing, Reason::Pool(places), operands.into_iter().skip(1));
        Some(sound)
    }

    /// A reading of a throw, which is known to lie in `range` wherever the throw is not idle.
    pub fn reading(&mut self, thrown: &Thrown, reading: Reading<Lanes>, range: Range) -> Lanes {
        match thrown {
            Thrown::Spread(dice) => self.read(dice, reading),
            Thrown::Read(values) => values
                .iter()
                .find(|(taken, _)| *taken == reading)
                .map_or(range.low.into(), |(_, value)| *value),
            Thrown::Seeded { pool, guard, seeds } => {
                let mut operands = vec![self.live(*guard), *seeds];
                let pool = listed(pool, &mut operands);
                let reading = reading.map(|lanes| {
                    operands.push(lanes.operand);
                    operands.len() - 1
                });
                let action = Action::Hand(Box::new(HandThrow { pool, reading, idle: range.low }));
                Lanes::new(self.step(action, &operands, Width::of(range)), range)
            }
        }
    }
}

//! Seeded random pools and programs that nobody has tuned for.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rollwright_core::Limits;
use rollwright_core::program::{
    Binary, Builder, Comparison, Die, End, Explosion, Face, Modifier, Pool, Program, Range, Reading,
    Selector, Term, Value,
};

pub const OPERATIONS: [Binary; 11] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Mod, Min, Max, Eq, Ne, Lt, Le]
};
pub const INPUTS: usize = 2;
pub const INPUT_RANGE: Range = Range::new(0, 5);

pub struct Author {
    pub random: Xoshiro256PlusPlus,
    builder: Builder,
    inputs: Vec<Value>,
    /// The values that may be read at this point.
    values: Vec<Value>,
    depth: usize,
}

impl Author {
    pub fn new(seed: u64) -> Self {
        let mut builder = Builder::new(Limits::DEFAULT);
        let inputs: Vec<Value> = (0..INPUTS).map(|_| builder.input(INPUT_RANGE)).collect();
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            builder,
            values: inputs.clone(),
            inputs,
            depth: 0,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    /// A constant, or now and then an input moved to about the same size.
    fn number(&mut self, low: i64, high: i64) -> Value {
        let number = self.random.random_range(low..=high);
        if self.random.random_bool(0.75) {
            return number.into();
        }
        let input = self.pick(&self.inputs.clone());
        self.builder.binary(Binary::Add, input, (number - 3).max(low).into())
    }

    fn selector(&mut self) -> Selector<Value> {
        Selector {
            comparison: self.pick(&[Comparison::Equal, Comparison::AtMost, Comparison::AtLeast]),
            value: self.number(0, 6),
        }
    }

    fn modifier(&mut self, may_throw: bool) -> Modifier<Value> {
        let (end, selector) = (self.pick(&[End::Highest, End::Lowest]), self.selector());
        let style =
            self.pick(&[Explosion::Separate, Explosion::Compound, Explosion::Penetrating, Explosion::Single]);
        match self.random.random_range(0..if may_throw { 12 } else { 6 }) {
            0 => Modifier::Keep(end, self.number(0, 5)),
            1 => Modifier::Drop(end, self.number(0, 4)),
            2 => Modifier::KeepMatching(selector),
            3 => Modifier::DropMatching(selector),
            4 => Modifier::AtLeast(self.number(0, 4)),
            5 => Modifier::AtMost(self.number(2, 8)),
            6 | 7 => Modifier::Reroll { selector, once: self.random.random() },
            _ => Modifier::Explode {
                selector,
                style,
                depth: self.pick(&[None, None, None, Some(0), Some(1), Some(3), Some(30)]),
            },
        }
    }

    fn term(&mut self) -> Term<Value> {
        let most = self.pick(&[2, 4, 4, 8, 30, 150]);
        let die = if self.random.random_bool(0.8) {
            Die::Numbered(self.number(2, 10))
        } else {
            let faces = (0..4).map(|_| Face {
                value: self.random.random_range(-3..8),
                weight: self.random.random_range(1..4),
            });
            Die::custom(faces).unwrap()
        };
        let modifiers = (0..self.random.random_range(0..3)).map(|_| self.modifier(true)).collect();
        Term { count: self.number(0, most), die, modifiers }
    }

    fn reading(&mut self) -> Reading<Value> {
        match self.random.random_range(0..10) {
            0 | 1 => Reading::Count(self.selector()),
            2 => Reading::Nth(self.pick(&[End::Highest, End::Lowest]), self.number(0, 3)),
            3 => self.pick(&[Reading::LargestSet, Reading::LargestSetValue, Reading::LongestRun]),
            _ => Reading::Sum,
        }
    }

    /// One throw of any kind, read once or twice.
    pub fn pool(mut self) -> Program {
        let mut pool = Pool::of(self.term());
        if self.random.random_bool(0.15) {
            pool.terms.push(self.term());
            pool.modifiers.push(self.modifier(false));
        }
        let (throw, reading) = (self.builder.throw(&pool).unwrap(), self.reading());
        let mut outputs = vec![self.builder.read(throw, reading).unwrap()];
        if self.random.random_bool(0.3) {
            let matching_the_first =
                Reading::Count(Selector { comparison: Comparison::Equal, value: outputs[0] });
            let another = self.reading();
            let reading = self.pick(&[another, another, matching_the_first]);
            outputs.push(self.builder.read(throw, reading).unwrap());
        }
        self.builder.finish(outputs).unwrap()
    }

    /// Arithmetic on small dice, with guards and loops.
    pub fn rule(mut self) -> Program {
        self.statements(8);
        self.builder.finish(self.values.iter().rev().take(3).copied()).unwrap()
    }

    fn value(&mut self) -> Value {
        let recent = self.values[self.values.len().saturating_sub(5)..].to_vec();
        if self.random.random_bool(0.2) { self.random.random_range(-3..6).into() } else { self.pick(&recent) }
    }

    fn flag(&mut self) -> Value {
        let (op, left, right) =
            (self.pick(&[Binary::Lt, Binary::Le, Binary::Ne]), self.value(), self.value());
        self.builder.binary(op, left, right)
    }

    fn dice(&mut self, count: Value) -> Value {
        let die = Die::Numbered(self.number(2, 4));
        let throw = self.builder.throw(&Pool::of(Term { count, die, modifiers: Vec::new() })).unwrap();
        self.builder.read(throw, Reading::Sum).unwrap()
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let (left, right) = (self.value(), self.value());
            let value = match self.random.random_range(0..12) {
                0..=2 => {
                    let count = self.pick(&[1, 1, 2, 5]);
                    self.dice(count.into())
                }
                3 => {
                    let flag = self.flag();
                    self.builder.select(flag, left, right)
                }
                4 => {
                    let count = self.builder.binary(Binary::Min, left, 3.into());
                    let possible = self.builder.binary(Binary::Le, 0.into(), count);
                    self.guarded(possible, |author| author.dice(count))
                }
                5 | 6 if self.depth < 2 => {
                    let flag = self.flag();
                    let flag = self.pick(&[flag, Value::TRUE]);
                    self.guarded(flag, Self::repeat)
                }
                _ => {
                    let op = self.pick(&OPERATIONS);
                    let possible = if matches!(op, Binary::Div | Binary::Mod) { right } else { Value::TRUE };
                    self.guarded(possible, |author| author.builder.binary(op, left, right))
                }
            };
            self.values.push(value);
        }
    }

    fn guarded(&mut self, flag: Value, inside: impl FnOnce(&mut Self) -> Value) -> Value {
        let (outer, otherwise) = (self.builder.guard(), self.value());
        let both = self.builder.and(outer, flag);
        self.builder.set_guard(both);
        let value = inside(self);
        self.builder.set_guard(outer);
        self.builder.select(flag, value, otherwise)
    }

    fn repeat(&mut self) -> Value {
        let (limit, initials, visible) = (self.number(1, 6), [self.value(), self.value()], self.values.len());
        let round = self.builder.begin_loop(limit, false).unwrap();
        self.depth += 1;
        let variables = initials.map(|initial| {
            let held = self.builder.carry(self.depth, initial, Range::new(-6, 6));
            held.or_else(|_| self.builder.carry(self.depth, 0.into(), Range::new(-6, 6))).unwrap()
        });
        let die = self.dice(1.into());
        self.values.extend([round, Value::Node(variables[0]), Value::Node(variables[1]), die]);
        self.statements(3);
        for variable in variables {
            let next = self.value();
            self.builder.advance(variable, next).unwrap();
        }
        let (again, last) = (self.flag(), self.value());
        let again = self.pick(&[again, again, Value::TRUE]);
        self.builder.end_loop(again).unwrap();
        self.depth -= 1;
        self.values.truncate(visible);
        self.builder.binary(Binary::Add, last, round)
    }
}

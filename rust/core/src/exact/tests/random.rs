//! Small random pools and programs.

mod ranks;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Limits;
use crate::program::{
    Binary, Builder, Comparison, Die, End, Explosion, Face, Message, Modifier, Pool, Program, Range, Reading,
    Selector, Term, Value,
};

/// The range of every program's one input.
pub const INPUT: Range = Range::new(0, 3);

pub struct Maker {
    random: Xoshiro256PlusPlus,
    builder: Builder,
    values: Vec<Value>,
    depth: usize,
    /// Whether statements may be sums by rank.
    groups: bool,
}

impl Maker {
    pub fn new(seed: u64) -> Self {
        let mut builder = Builder::new(Limits::DEFAULT);
        let values = vec![builder.input(INPUT)];
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), builder, values, depth: 0, groups: false }
    }

    /// One throw with any modifiers, and a few readings of it.
    pub fn pool(mut self) -> Program {
        let terms = (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| Term {
            count: self.pick(&[0, 1, 1, 2, 2, 3, 4]).into(),
            die: self.die(),
            modifiers: (0..self.pick(&[0, 1, 1, 2, 3])).map(|_| self.modifier(10)).collect(),
        });
        let terms = terms.collect();
        let modifiers = (0..self.pick(&[0, 0, 1, 2])).map(|_| self.modifier(6)).collect();
        let throw = self.builder.throw(&Pool { terms, modifiers }).unwrap();
        let outputs: Vec<Value> = (0..self.pick(&[1, 1, 2, 3]))
            .map(|_| {
                let parameter = self.number();
                let reading = self.reading(parameter);
                self.builder.read(throw, reading).unwrap()
            })
            .collect();
        self.builder.finish(outputs).unwrap()
    }

    /// Many dice, less a few at one end. The second output keeps the first from being found as a power.
    pub fn large_pool(mut self) -> Program {
        let (end, count, dropped) =
            (self.pick(&[End::Highest, End::Lowest]), self.pick(&[14, 19, 25]), self.pick(&[1, 1, 2, 3]));
        let rank =
            self.pick(&[Modifier::Drop(end, dropped.into()), Modifier::Keep(end, (count - dropped).into())]);
        let reroll = Modifier::Reroll { selector: self.selector(2.into()), once: true };
        let modifiers = if self.random.random_bool(0.3) { vec![reroll, rank] } else { vec![rank] };
        let term = Term { count: count.into(), die: self.die(), modifiers };
        let throw = self.builder.throw(&Pool::of(term)).unwrap();
        let readings = [Reading::Sum, Reading::Nth(end, 1.into())];
        let outputs = readings.map(|reading| self.builder.read(throw, reading).unwrap());
        self.builder.finish(outputs).unwrap()
    }

    /// Arithmetic, guards, refusals and short loops over small dice.
    pub fn program(mut self) -> Program {
        self.statements(10);
        let outputs: Vec<Value> = (0..self.pick(&[1, 2, 3])).map(|_| self.value()).collect();
        self.builder.finish(outputs).unwrap()
    }

    /// One loop, with the values that it ends with and then its number of rounds.
    pub fn long_loop(mut self, limit: i64, endless: bool) -> Program {
        let outputs = self.repeat(limit, endless, false);
        self.builder.finish(outputs).unwrap()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn number(&mut self) -> Value {
        self.pick(&[0, 1, 1, 2, 2, 3, 4]).into()
    }

    fn value(&mut self) -> Value {
        let back = self.pick(&[0, 0, 0, 1, 1, 2, 3, 5, 8]);
        self.values[self.values.len() - 1 - back % self.values.len()]
    }

    fn operand(&mut self) -> Value {
        if self.random.random_bool(0.3) { self.number() } else { self.value() }
    }

    fn die(&mut self) -> Die<Value> {
        let faces = |faces: [(i64, u64); 3]| {
            Die::custom(faces.map(|(value, weight)| Face { value, weight })).unwrap()
        };
        match self.random.random_range(1..=7) {
            5 => faces([(-1, 1), (0, 1), (1, 1)]),
            6 => faces([(1, 2), (2, 1), (4, 1)]),
            7 => faces([(-2, 1), (3, 1), (1000, 1)]),
            sides => Die::Numbered(sides.into()),
        }
    }

    fn selector(&mut self, value: Value) -> Selector<Value> {
        let comparison =
            self.pick(&[Comparison::Equal, Comparison::Equal, Comparison::AtLeast, Comparison::AtMost]);
        Selector { comparison, value }
    }

    /// The first six choices throw nothing more.
    fn modifier(&mut self, choices: u32) -> Modifier<Value> {
        let (end, number) = (self.pick(&[End::Highest, End::Lowest]), self.number());
        let (selector, either) = (self.selector(number), self.random.random_bool(0.5));
        match self.random.random_range(0..choices) {
            0..=2 => Modifier::Keep(end, number),
            3 => Modifier::Drop(end, number),
            4 if either => Modifier::KeepMatching(selector),
            4 => Modifier::DropMatching(selector),
            5 if either => Modifier::AtLeast(number),
            5 => Modifier::AtMost(number),
            6 => Modifier::Reroll { selector, once: either },
            _ => Modifier::Explode {
                selector,
                style: self.pick(&[
                    Explosion::Separate,
                    Explosion::Compound,
                    Explosion::Penetrating,
                    Explosion::Single,
                ]),
                depth: self.pick(&[None, Some(0), Some(1), Some(1), Some(2)]),
            },
        }
    }

    fn reading(&mut self, parameter: Value) -> Reading<Value> {
        match self.random.random_range(0..9) {
            0..=2 => Reading::Sum,
            3 | 4 => Reading::Count(self.selector(parameter)),
            5 => Reading::Nth(self.pick(&[End::Highest, End::Lowest]), parameter),
            _ => self.pick(&[Reading::LargestSet, Reading::LargestSetValue, Reading::LongestRun]),
        }
    }

    fn statements(&mut self, count: usize) {
        use Binary::*;
        for _ in 0..count {
            let (left, right) = (self.value(), self.operand());
            let value = match self.random.random_range(0..20) {
                0..=2 if self.groups => self.group(),
                0..=5 => self.throw(),
                6 => {
                    let flag = self.flag();
                    self.builder.select(flag, left, right)
                }
                7 | 8 => self.guarded(right),
                9 if self.depth == 0 => {
                    let (flag, message) = (self.builder.binary(Eq, left, 5.into()), Message::plain("no"));
                    self.builder.refuse(flag, &message);
                    continue;
                }
                10 if self.depth < 2 => {
                    let limit = self.pick(&[1, 2, 3]);
                    let results = self.repeat(limit, false, true);
                    self.values.extend(results);
                    continue;
                }
                _ => {
                    let op = self.pick(&[Add, Add, Add, Sub, Sub, Mul, Div, Mod, Min, Max, Eq, Ne, Lt, Le]);
                    self.builder.binary(op, left, right)
                }
            };
            self.values.push(value);
        }
    }

    fn flag(&mut self) -> Value {
        let (op, left, right) =
            (self.pick(&[Binary::Lt, Binary::Le, Binary::Ne]), self.value(), self.operand());
        self.builder.binary(op, left, right)
    }

    fn throw(&mut self) -> Value {
        let (value, sides) = (self.value(), self.pick(&[2, 2, 3, 4]));
        let computed = self.builder.binary(Binary::Min, value, 2.into());
        let count = self.pick(&[1.into(), 1.into(), 1.into(), 2.into(), computed]);
        let term = Term { count, die: Die::Numbered(sides.into()), modifiers: Vec::new() };
        let throw = self.builder.throw(&Pool::of(term)).unwrap();
        let sum = self.builder.read(throw, Reading::Sum).unwrap();
        if self.random.random_bool(0.8) {
            return sum;
        }
        self.values.push(sum);
        let parameter = self.operand();
        let reading = self.reading(parameter);
        self.builder.read(throw, reading).unwrap()
    }

    fn guarded(&mut self, otherwise: Value) -> Value {
        let (outer, known, flag) = (self.builder.guard(), self.values.len(), self.flag());
        let guard = self.builder.and(outer, flag);
        self.builder.set_guard(guard);
        self.statements(2);
        let inside = self.value();
        self.values.truncate(known);
        self.builder.set_guard(outer);
        self.builder.select(flag, inside, otherwise)
    }

    fn repeat(&mut self, limit: i64, endless: bool, timed: bool) -> Vec<Value> {
        let (known, initial) = (self.values.len(), [self.operand(), self.operand()]);
        let round = self.builder.begin_loop(limit.into(), endless).unwrap();
        self.depth += 1;
        let variables =
            initial.map(|initial| self.builder.carry(self.depth, initial, Range::new(0, 6)).unwrap());
        self.values.extend(timed.then_some(round));
        self.values.extend(variables.map(Value::Node));
        let mut results = Vec::new();
        for variable in variables {
            let thrown = self.throw();
            self.values.push(thrown);
            self.statements(2);
            let (op, change) = (self.pick(&[Binary::Add, Binary::Sub]), self.value());
            let next = self.builder.binary(op, Value::Node(variable), change);
            let next = self.builder.binary(Binary::Mod, next, 5.into());
            self.builder.advance(variable, next).unwrap();
            self.values.push(next);
            results.push(next);
        }
        let again = self.flag();
        self.builder.end_loop(again).unwrap();
        self.depth -= 1;
        self.values.truncate(known);
        results.push(round);
        results
    }
}

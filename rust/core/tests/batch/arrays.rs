//! Random dice-free programs over arrays give the roll engine's answers in every lane, and when spread out.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rollwright_core::Limits;
use rollwright_core::program::{Binary, Builder, Look, NodeId, Program, Range, Ratio, Value};
use rollwright_core::roll::{Given, Roller};

use crate::harness::{FOLDED, PLAIN, Rig, run};

const ROWS: usize = 700;
const INPUT: Range = Range::new(0, 9999);

struct Author {
    random: Xoshiro256PlusPlus,
    builder: Builder,
    values: Vec<Value>,
    /// Each with its length, and whether it is writable.
    arrays: Vec<(NodeId, i64, bool)>,
    depth: usize,
}

impl Author {
    fn program(seed: u64) -> Program {
        let mut builder = Builder::new(Limits::DEFAULT);
        let values = vec![builder.input(INPUT), builder.input(INPUT)];
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut author = Self { random, builder, values, arrays: Vec::new(), depth: 0 };
        (0..2).for_each(|_| author.array());
        author.statements(14);
        (0..6).for_each(|_| author.look());
        author.builder.finish(author.values.into_iter().rev().take(8)).unwrap()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    /// From -1 to one less than `size`: a constant, or something that differs from row to row.
    fn number(&mut self, size: i64) -> Value {
        if self.random.random_bool(0.25) {
            return self.random.random_range(-1..size).into();
        }
        let known = self.values.clone();
        let (one, other) = (self.pick(&known), self.pick(&known[known.len().saturating_sub(3)..]));
        let [one, other] = [one, other].map(|each| self.builder.binary(Binary::Mod, each, 997.into()));
        let sum = self.builder.binary(Binary::Add, one, other);
        let wrapped = self.builder.binary(Binary::Mod, sum, (size + 1).into());
        self.builder.binary(Binary::Sub, wrapped, 1.into())
    }

    /// Some are wide, and some too wide for a search's keys.
    fn entry(&mut self) -> Value {
        let (number, scale) = (self.number(4), self.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1000, 1 << 40]));
        let scale = if self.random.random_bool(0.005) { 1 << 61 } else { scale };
        self.builder.binary(Binary::Mul, number, scale.into())
    }

    fn array(&mut self) {
        let (length, is_constant) = (self.pick(&[1, 2, 5, 8, 33]), self.random.random_bool(0.5));
        let entries: Vec<Value> = (0..length)
            .map(|_| if is_constant { self.random.random_range(-2..5).into() } else { self.number(4) })
            .collect();
        let writable = self.random.random_bool(0.7);
        let array =
            if writable { self.builder.array(&entries, Range::ANY) } else { self.builder.table(&entries) };
        self.arrays.push((array.unwrap(), length, writable));
    }

    fn look(&mut self) {
        let (array, length, _) = self.pick(&self.arrays.clone());
        let number = self.number(length + 2);
        let look =
            self.pick(&[Look::At(number), Look::At(number), Look::Count, Look::Least, Look::Nth(number)]);
        self.values.push(self.builder.look(array, look).unwrap());
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let (outer, chance) = (self.builder.guard(), self.number(2));
            let guard = self.builder.and(outer, chance);
            match (self.random.random_range(0..10), self.pick(&self.arrays.clone())) {
                (0, _) => self.array(),
                (1 | 2, _) if self.depth < 2 => {
                    self.builder.set_guard(guard);
                    self.repeat();
                }
                (1..=6, (array, length, true)) => {
                    let (place, entry) = (self.number(length + 1), self.entry());
                    self.builder.set_guard(guard);
                    self.builder.put(array, place, entry).unwrap();
                }
                _ => self.look(),
            }
            self.builder.set_guard(outer);
        }
    }

    fn repeat(&mut self) {
        let (values, arrays, limit) = (self.values.len(), self.arrays.len(), self.pick(&[2, 5, 12]));
        self.values.push(self.builder.begin_loop(limit.into(), false).unwrap());
        self.depth += 1;
        self.statements(6);
        let chance = self.number(3);
        let again = self.pick(&[chance, chance, Value::TRUE]);
        self.builder.end_loop(again).unwrap();
        self.depth -= 1;
        self.values.truncate(values);
        self.arrays.truncate(arrays);
    }
}

fn rolled(program: &Program, inputs: &[i64]) -> Vec<i64> {
    let mut roller = Roller::default();
    roller.run(program, inputs, &mut Given::new(&[])).unwrap();
    roller.outputs(program).collect()
}

fn compare(seed: u64) {
    let program = Author::program(seed);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let columns =
        [(); 2].map(|()| (0..ROWS).map(|_| random.random_range(0..=INPUT.high)).collect::<Vec<_>>());
    let inputs = |row: usize| [columns[0][row], columns[1][row]];
    let expected: Vec<Vec<i64>> = (0..ROWS).map(|row| rolled(&program, &inputs(row))).collect();
    for planned in [PLAIN, FOLDED] {
        let rig = Rig::new(&program, &columns, planned);
        let outputs = rig.outputs(run(seed, 1), ROWS).unwrap();
        for (row, expected) in expected.iter().enumerate() {
            let found: Vec<i64> = outputs.iter().map(|output| output[row]).collect();
            assert_eq!(found, *expected, "seed {seed}, row {row}\n{program}\n{}", rig.plan);
        }
    }
    let (spread, decoded) =
        (program.without_arrays(&|| false).unwrap(), Program::decode(&program.encode().unwrap()));
    let all: Vec<usize> = (0..program.outputs.len()).collect();
    for (row, expected) in expected.iter().enumerate().take(10) {
        let specialised = program.specialised(&inputs(row), &all, true, &|| false).unwrap();
        for same in [&*spread, decoded.as_ref().unwrap(), &specialised] {
            assert_eq!(rolled(same, &inputs(row)), *expected, "seed {seed}, row {row}\n{program}\n{same}");
        }
    }
}

#[test]
fn every_engine_reads_arrays_alike() {
    (0..150).for_each(compare);
}

#[test]
#[ignore = "takes minutes"]
fn every_engine_reads_many_arrays_alike() {
    (150..10_000).for_each(compare);
}

#[test]
fn looks_pass_over_absent_entries() {
    let entries = [0, 7, -2, 0, -2, 5];
    let looks = [Look::At(1), Look::Count, Look::Least, Look::Nth(1), Look::Nth(3), Look::Nth(5)];
    assert_eq!(looks.map(|look| look.of(entries.len(), |place| entries[place])), [7, 4, 2, 1, 4, 6]);
    assert_eq!(Look::Least.of(3, |_| 0), 3);
}

#[test]
fn rows_sort_as_the_standard_library_sorts_them() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for count in 1..40 {
        let mut numbers: Vec<[i64; 3]> =
            (0..count).map(|_| [(); 3].map(|()| random.random_range(0..3))).collect();
        let mut builder = Builder::new(Limits::DEFAULT);
        let mut rows: Vec<Vec<Ratio>> =
            (0..count).map(|_| (0..3).map(|_| builder.input(INPUT).into()).collect()).collect();
        builder.sort_rows(&mut rows).unwrap();
        let program = builder.finish(rows.concat().iter().map(|each| each.numerator)).unwrap();
        let sorted = rolled(&program, numbers.as_flattened());
        numbers.sort_by(|one, other| other.cmp(one));
        assert_eq!(sorted, numbers.as_flattened());
    }
}

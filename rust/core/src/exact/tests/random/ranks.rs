//! Random programs that rank values or read one throw in many ways.

use rand::RngExt;

use super::Maker;
use crate::program::{Binary, Comparison, End, Pool, Program, Ranked, Reading, Selector, Term, Value};

impl Maker {
    /// One or two throws with many readings: counts of single faces, places in order, or readings that depend on earlier ones.
    pub fn readings(mut self) -> Program {
        let (style, end) = (self.pick(&[0, 1, 2]), self.pick(&[End::Highest, End::Lowest]));
        let throws = (0..self.pick(&[1, 1, 2])).map(|_| {
            let modifiers = (0..self.pick(&[0, 0, 0, 1, 2])).map(|_| self.modifier(10)).collect();
            let count = self.pick(&[self.values[0], 2.into(), 3.into(), 4.into(), 5.into(), 6.into()]);
            let term = Term { count, die: self.die(), modifiers };
            self.builder.throw(&Pool::of(term)).unwrap()
        });
        let (throws, mut outputs): (Vec<_>, _) = (throws.collect(), Vec::new());
        let lowest = self.pick(&[-2, -1, 1, 1]);
        for face in lowest..5 {
            let (throw, parameter) = (self.pick(&throws), self.operand());
            let count = Reading::Count(Selector { comparison: Comparison::Equal, value: face.into() });
            let reading = [count, Reading::Nth(end, (5 - face).into()), self.reading(parameter)][style];
            let read = self.builder.read(throw, reading).unwrap();
            self.values.push(read);
            outputs.extend((style < 2 || face == 4 || self.random.random_bool(0.5)).then_some(read));
        }
        self.builder.finish(outputs).unwrap()
    }

    /// Sums by rank of values that share some chance or none, in a loop or not.
    pub fn groups(mut self) -> Program {
        self.groups = true;
        if self.random.random_bool(0.2) {
            let outputs = self.repeat(2, false, true);
            return self.builder.finish(outputs).unwrap();
        }
        let count = self.pick(&[0, 0, 1, 3]);
        self.statements(count);
        let mut outputs = vec![self.group()];
        outputs.extend(self.random.random_bool(0.3).then(|| self.value()));
        self.builder.finish(outputs).unwrap()
    }

    pub(super) fn group(&mut self) -> Value {
        let outer = std::mem::replace(&mut self.groups, false);
        let (count, like) =
            (self.pick(&[3, 3, 4, 5, 6]), self.random.random_bool(0.3).then(|| self.random.clone()));
        let values = (0..count).map(|_| {
            self.random = like.clone().unwrap_or_else(|| self.random.clone());
            self.member(outer)
        });
        let values = values.collect();
        let from = self.pick(&[0, 0, 1, 1, 2, 3]);
        let (computed, to) = (self.value(), self.pick(&[from + 1, from + 2, count - 1, count, count]));
        let [from, to] =
            [from, to].map(|end| if self.random.random_bool(0.15) { computed } else { end.into() });
        self.groups = outer;
        self.builder.ranked(&Ranked { values, from, to }).unwrap()
    }

    fn member(&mut self, nests: bool) -> Value {
        let known = self.values.len();
        let member = match self.random.random_range(0..12) {
            0 => self.operand(),
            1 if nests => self.group(),
            2 | 3 => {
                self.statements(3);
                self.value()
            }
            4 | 5 => self.throw(),
            _ => {
                let modifiers = (0..self.pick(&[0, 0, 0, 1])).map(|_| self.modifier(8)).collect();
                let term = Term { count: self.pick(&[1, 1, 2]).into(), die: self.die(), modifiers };
                let throw = self.builder.throw(&Pool::of(term)).unwrap();
                let (sum, bonus) = (self.builder.read(throw, Reading::Sum).unwrap(), self.operand());
                self.builder.binary(Binary::Add, sum, bonus)
            }
        };
        if self.random.random_bool(0.85) {
            self.values.truncate(known);
        }
        member
    }
}

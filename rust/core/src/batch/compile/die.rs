//! One die in every lane.

use std::sync::Arc;

use dashu_int::UBig;

use super::emit::{Emitter, Lanes};
use super::words::word_width;
use crate::batch::code::{Action, Operand, Pure, Width};
use crate::batch::table::Table;
use crate::program::{Binary, Comparison, Die, Face, Range, Selector};

/// Past this many uneven faces, a table is quicker than comparing with each.
const MOST_COMPARED_FACES: usize = 12;

impl Emitter<'_> {
    pub fn die(&mut self, die: &Die<Lanes>) -> Lanes {
        match die {
            Die::Numbered(sides) => self.uniform(*sides, 1),
            Die::Custom(faces) => self.custom(faces),
        }
    }

    /// A die thrown until it does not match. A custom die needs a constant selector.
    pub fn die_avoiding(&mut self, die: &Die<Lanes>, selector: Selector<Lanes>) -> Lanes {
        let sides = match die {
            Die::Numbered(sides) => *sides,
            Die::Custom(faces) => {
                let selector = selector.map(|value| value.range.low);
                let others: Vec<Face> =
                    faces.iter().filter(|face| !selector.matches(face.value)).copied().collect();
                return self.custom(&others);
            }
        };
        let (first, last) = match selector.comparison {
            Comparison::Equal => (selector.value, selector.value),
            Comparison::AtMost => (1.into(), selector.value),
            Comparison::AtLeast => (selector.value, sides),
        };
        let (first, last) = (self.binary(Binary::Max, first, 1), self.binary(Binary::Min, last, sides));
        let before = self.binary(Binary::Sub, first, 1);
        let skipped = self.binary(Binary::Sub, last, before);
        let skipped = self.binary(Binary::Max, skipped, 0);
        let others = self.binary(Binary::Sub, sides, skipped).within(Range::new(1, sides.range.high));
        let face = self.uniform(others, 1);
        let passes = self.binary(Binary::Le, first, face);
        let skip = self.select(passes, skipped, 0);
        self.binary(Binary::Add, face, skip).within(Range::new(1, sides.range.high))
    }

    /// Random words that no die shares.
    pub fn words(&mut self, width: Width) -> Operand {
        Operand::Register(self.step(Action::Words, &[Operand::Const(1)], width))
    }

    pub fn table(&mut self, table: Arc<Table>) -> Lanes {
        let (words, width, highest) = (self.words(Width::I16), table.width(), table.highest());
        Lanes::new(self.step(Action::Table(table), &[words], width), Range::new(0, highest))
    }

    /// Equally likely numbers from `first` up.
    fn uniform(&mut self, sides: Lanes, first: i64) -> Lanes {
        let range = Range::new(first, first + (sides.range.high - 1));
        if sides.constant() == Some(1) {
            return first.into();
        }
        let (fixed, spent) = (sides.constant().is_some(), 1);
        let width = word_width(sides.range.high, fixed);
        let sides = self.sized(sides, width);
        let words = Operand::Register(self.step(Action::Words, &[sides], width));
        let small = fixed && width == Width::I16 && range.within(Range::new(0, i8::MAX.into()));
        let die = if small { Pure::SmallDie { spent, first } } else { Pure::Die { spent, first } };
        Lanes::new(self.pure(die, &[words, sides], Width::of(range)), range)
    }

    fn custom(&mut self, faces: &[Face]) -> Lanes {
        let lowest = faces[0].value;
        if faces.windows(2).all(|pair| pair[0].weight == pair[1].weight && pair[0].value + 1 == pair[1].value)
        {
            return self.uniform((faces.len() as i64).into(), lowest);
        }
        if faces.len() > MOST_COMPARED_FACES {
            let weights: Vec<UBig> = faces.iter().map(|face| face.weight.into()).collect();
            let table =
                Table::new(faces.iter().map(|face| face.value - lowest).zip(&weights), &weights.iter().sum());
            let entry = self.table(Arc::new(table));
            return self.binary(Binary::Add, entry, lowest);
        }
        let side = self.uniform(faces.iter().map(|face| face.weight as i64).sum::<i64>().into(), 0);
        let (mut shown, mut passed) = (lowest.into(), 0);
        for pair in faces.windows(2) {
            passed += pair[0].weight as i64;
            let beyond = self.binary(Binary::Le, passed, side);
            shown = self.select(beyond, pair[1].value, shown);
        }
        shown
    }
}

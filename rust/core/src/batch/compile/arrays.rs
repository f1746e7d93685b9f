//! Writes arrays. Each way of looking at one has a bank of its own, which every put keeps up to date.

use std::sync::Arc;

use smallvec::smallvec;

use super::emit::{Emitter, Lanes};
use crate::batch::code::{Access, Action, Bank, Operand, Pure, Register, Step, Tree, Width};
use crate::program::{Binary, Look, Op, Program, Range};

/// A table that changes its number no more often than this is quicker to select from than to look up.
const FEW_CHANGES: usize = 12;
/// The row in which a tree is read.
const ROOT: i64 = 0;

/// What a bank holds for each entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aspect {
    Number,
    /// 1 if it is present, in a tree of sums.
    Presence,
    /// Its number and then its place, as the digits of one key, in a tree of minima.
    Rank,
}

impl<T> From<Look<T>> for Aspect {
    fn from(look: Look<T>) -> Self {
        match look {
            Look::At(_) => Self::Number,
            Look::Count | Look::Nth(_) => Self::Presence,
            Look::Least => Self::Rank,
        }
    }
}

pub struct Stored {
    /// As it starts.
    entries: Vec<Lanes>,
    range: Range,
    writable: bool,
    depth: usize,
    banks: Vec<(Aspect, usize)>,
    constants: Option<Arc<[i64]>>,
}

/// The bits of a key that hold the place.
fn place_bits(length: usize) -> u32 {
    length.ilog2() + 1
}

/// The key of an absent entry, which follows every other, if 64 bits can hold it.
fn last_key(length: usize, range: Range) -> Option<i64> {
    let numbers = range.high.checked_sub(range.low)?.checked_add(1)?;
    numbers.checked_mul(1 << place_bits(length))?.checked_add(length as i64)
}

/// Whether every search for a least entry can be made with keys.
pub fn keys_fit(program: &Program) -> bool {
    program.nodes.iter().all(|node| match node.op {
        Op::Look(array, Look::Least) => {
            last_key(node.range.high as usize, program.node(array).range).is_some()
        }
        _ => true,
    })
}

impl Emitter<'_> {
    /// `looks` lists every look that will be made at a writable array.
    pub fn array<T>(&mut self, entries: Vec<Lanes>, range: Range, looks: Option<Vec<Look<T>>>) -> Stored {
        let constants = entries.iter().map(|entry| entry.constant()).collect();
        let (writable, depth) = (looks.is_some(), self.depth());
        let mut array = Stored { entries, range, writable, depth, banks: Vec::new(), constants };
        for look in looks.into_iter().flatten() {
            self.bank(&mut array, look.into());
        }
        array
    }

    pub fn look(&mut self, array: &mut Stored, look: Look<Lanes>) -> Lanes {
        if let Look::At(place) = look
            && let Some(found) = self.without_bank(array, place)
        {
            return found;
        }
        let (aspect, length) = (Aspect::from(look), array.entries.len());
        match look {
            Look::At(place) => self.row(array, aspect, place),
            Look::Count => self.row(array, aspect, ROOT.into()),
            Look::Least => {
                let key = self.row(array, aspect, ROOT.into());
                self.low_bits(key, place_bits(length)).within(look.range(length, array.range))
            }
            Look::Nth(count) => self.descend(array, count),
        }
    }

    /// Goes down the tree of sums to the first leaf by which they reach the count.
    fn descend(&mut self, array: &mut Stored, count: Lanes) -> Lanes {
        let length = array.entries.len() as i64;
        let (total, leaves) =
            (self.row(array, Aspect::Presence, ROOT.into()), (length as u64).next_power_of_two());
        let is_short = self.binary(Binary::Lt, total, count);
        let (mut row, mut count) = (Lanes::from(1), self.clamp(count, Range::new(0, length)));
        let counts = Range::new(0, count.range.high);
        for _ in 0..leaves.ilog2() {
            let left = self.binary(Binary::Add, row, row);
            let on_left = self.row(array, Aspect::Presence, left);
            let (passes, rest) =
                (self.binary(Binary::Lt, on_left, count), self.binary(Binary::Sub, count, on_left));
            (row, count) =
                (self.binary(Binary::Add, left, passes), self.select(passes, rest, count).within(counts));
        }
        let leaf = self.binary(Binary::Sub, row, leaves as i64);
        self.select(is_short, length, leaf)
    }

    fn row(&mut self, array: &mut Stored, aspect: Aspect, row: Lanes) -> Lanes {
        let (bank, range) = (self.bank(array, aspect), aspect_range(array, aspect));
        let operands = [self.lane_numbers(array.depth), self.sized(row, Width::I16)];
        Lanes::new(self.step(Action::Bank(bank, Access::Row), &operands, Width::of(range)), range)
    }

    pub fn put(&mut self, array: &Stored, guard: Lanes, place: Lanes, number: Lanes) {
        let (guard, row) = (self.live(guard), self.sized(place, Width::I16));
        let (guard, row) = (self.in_register(guard, Width::I8), self.in_register(row, Width::I16));
        for &(aspect, bank) in &array.banks {
            let leaf = self.leaf(array, aspect, place, number);
            let leaf = self.in_register(leaf, self.banks[bank].width);
            let operands = smallvec![self.lane_numbers(array.depth), row, leaf, guard];
            let put = Step { action: Action::Bank(bank, Access::Put), operands, targets: smallvec![] };
            self.block().steps.push(put);
        }
    }

    /// A constant is filled in on the spot, since a loop would have to carry one from outside.
    fn in_register(&mut self, operand: Operand, width: Width) -> Operand {
        let filled = || self.step(Action::Pure(Pure::Convert), &[operand], width);
        Operand::Register(operand.register().unwrap_or_else(filled))
    }

    /// An entry of a table, where that is known, or a bank would not repay filling.
    fn without_bank(&mut self, array: &Stored, place: Lanes) -> Option<Lanes> {
        if array.writable {
            return None;
        }
        let (entries, Range { low, high }) = (&array.entries, place.range);
        let changes = (low + 1..=high).filter(|at| entries[*at as usize] != entries[*at as usize - 1]);
        match &array.constants {
            _ if changes.clone().nth(FEW_CHANGES).is_none() => {}
            Some(constants) => {
                let operands = [self.sized(place, Width::I16)];
                let found = self.step(Action::Lookup(constants.clone()), &operands, Width::of(array.range));
                return Some(Lanes::new(found, array.range));
            }
            None if array.depth < self.depth() => return None,
            None => {}
        }
        Some(changes.fold(entries[low as usize], |earlier, at| {
            let is_reached = self.binary(Binary::Le, at, place);
            self.select(is_reached, entries[at as usize], earlier)
        }))
    }

    /// The bank's number. A new one is filled in the block that made the array.
    fn bank(&mut self, array: &mut Stored, aspect: Aspect) -> usize {
        if let Some((_, bank)) = array.banks.iter().find(|(known, _)| *known == aspect) {
            return *bank;
        }
        let length = array.entries.len();
        let tree = aspect.tree(length);
        let leaves = if tree.is_some() { length.next_power_of_two() } else { length };
        let mut operands = smallvec![];
        for place in 0..leaves {
            let number = array.entries.get(place).copied().unwrap_or(0.into());
            operands.push(self.leaf(array, aspect, (place as i64).into(), number));
        }
        let bank = self.banks.len();
        self.banks.push(Bank { width: Width::of(aspect_range(array, aspect)), leaves, tree });
        let fill = Step { action: Action::Bank(bank, Access::Fill), operands, targets: smallvec![] };
        self.blocks[array.depth].steps.push(fill);
        array.banks.push((aspect, bank));
        bank
    }

    fn leaf(&mut self, array: &Stored, aspect: Aspect, place: Lanes, number: Lanes) -> Operand {
        let range = aspect_range(array, aspect);
        let leaf = match aspect {
            Aspect::Number => number,
            Aspect::Presence => self.binary(Binary::Ne, number, 0),
            Aspect::Rank if number.constant() == Some(0) => range.high.into(),
            Aspect::Rank => {
                let is_present = self.binary(Binary::Ne, number, 0);
                let digit = self.binary(Binary::Sub, number.within(array.range), array.range.low);
                let shifted = self.binary(Binary::Mul, digit, 1 << place_bits(array.entries.len()));
                let key = self.binary(Binary::Add, shifted, place);
                self.select(is_present, key, range.high)
            }
        };
        self.sized(leaf, Width::of(range))
    }

    /// Each lane's place in a bank, which a loop carries along when it packs its lanes.
    fn lane_numbers(&mut self, depth: usize) -> Operand {
        let known: Option<Register> = self.blocks[depth].lane_numbers;
        let numbers = known.unwrap_or_else(|| self.place(Action::LaneNumbers, &[], Width::I16, depth));
        self.blocks[depth].lane_numbers = Some(numbers);
        Operand::Register(numbers)
    }
}

impl Aspect {
    fn tree(self, length: usize) -> Option<Tree> {
        match self {
            Self::Number => None,
            Self::Presence => Some(Tree::Sums),
            Self::Rank => Some(Tree::Minima { place_bits: place_bits(length) }),
        }
    }
}

/// Holds every number in the bank.
fn aspect_range(array: &Stored, aspect: Aspect) -> Range {
    let length = array.entries.len();
    match aspect {
        Aspect::Number => array.range,
        Aspect::Presence => Range::new(0, length as i64),
        Aspect::Rank => Range::new(0, last_key(length, array.range).unwrap_or(i64::MAX)),
    }
}

//! Writes steps, each into a register of its own. It tracks ranges, which choose the width of every step.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::fold::Folder;
use crate::Limits;
use crate::batch::code::{Action, Bank, Operand, Pure, Reason, Register, Simple, Step, Width};
use crate::program::{Binary, Range};

/// A number in every lane. Its register may be wider than its range needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub operand: Operand,
    pub range: Range,
}

impl From<i64> for Lanes {
    fn from(number: i64) -> Self {
        Self { operand: Operand::Const(number), range: Range::only(number) }
    }
}

impl Lanes {
    pub const TRUE: Self = Self { operand: Operand::Const(1), range: Range::only(1) };

    pub fn new(register: Register, range: Range) -> Self {
        range.single().map_or(Self { operand: Operand::Register(register), range }, Self::from)
    }

    pub fn constant(self) -> Option<i64> {
        self.range.single()
    }

    /// The same number, known on other grounds to lie in this range.
    pub fn within(self, known: Range) -> Self {
        let range = known.confine(self.range);
        range.single().map_or(Self { range, ..self }, Self::from)
    }
}

/// The outermost steps, or the body of a loop being written.
pub struct Block {
    pub steps: Vec<Step>,
    /// Where the block's lanes are really running.
    pub active: Lanes,
    pub lane_numbers: Option<Register>,
}

impl Block {
    pub fn new(active: Lanes) -> Self {
        Self { steps: Vec::new(), active, lane_numbers: None }
    }
}

type Key = (Pure, SmallVec<[Operand; 3]>, Width);

pub struct Emitter<'a> {
    pub limits: Limits,
    pub folder: Folder<'a>,
    pub blocks: Vec<Block>,
    pub banks: Vec<Bank>,
    /// How many loops each register is inside.
    pub depths: Vec<usize>,
    shared: FxHashMap<Key, Register>,
    /// The comparison that each flag came from.
    comparisons: FxHashMap<Operand, (Binary, Lanes, Lanes)>,
}

impl<'a> Emitter<'a> {
    pub fn new(limits: Limits, folder: Folder<'a>) -> Self {
        Self {
            limits,
            folder,
            blocks: vec![Block::new(Lanes::TRUE)],
            banks: Vec::new(),
            depths: Vec::new(),
            shared: FxHashMap::default(),
            comparisons: FxHashMap::default(),
        }
    }

    pub fn depth(&self) -> usize {
        self.blocks.len() - 1
    }

    pub fn block(&mut self) -> &mut Block {
        let depth = self.depth();
        &mut self.blocks[depth]
    }

    pub fn register(&mut self, width: Width, depth: usize) -> Register {
        self.depths.push(depth);
        Register { index: self.depths.len() - 1, width }
    }

    pub fn place(&mut self, action: Action, operands: &[Operand], width: Width, depth: usize) -> Register {
        let target = self.register(width, depth);
        self.blocks[depth].steps.push(Step { action, operands: operands.into(), targets: smallvec![target] });
        target
    }

    pub fn step(&mut self, action: Action, operands: &[Operand], width: Width) -> Register {
        self.place(action, operands, width, self.depth())
    }

    /// Shares equal steps, and moves each out of the loops that it does not depend on.
    pub fn pure(&mut self, pure: Pure, operands: &[Operand], width: Width) -> Register {
        let key = (pure, operands.into(), width);
        if let Some(known) = self.shared.get(&key) {
            return *known;
        }
        let depths = operands.iter().filter_map(|operand| Some(self.depths[operand.register()?.index]));
        let target = self.place(Action::Pure(pure), operands, width, depths.max().unwrap_or(0));
        self.shared.insert(key, target);
        target
    }

    /// The number's low bits, in this width.
    pub fn sized(&mut self, lanes: Lanes, width: Width) -> Operand {
        match lanes.operand {
            Operand::Register(register) if register.width != width => {
                Operand::Register(self.pure(Pure::Convert, &[lanes.operand], width))
            }
            operand => operand,
        }
    }

    /// The number in a register of the narrowest width, even if it is a constant.
    pub fn stored(&mut self, lanes: Lanes) -> Register {
        let width = Width::of(lanes.range);
        self.sized(lanes, width)
            .register()
            .unwrap_or_else(|| self.pure(Pure::Convert, &[lanes.operand], width))
    }

    /// Any operation but division, on operands that cannot overflow.
    pub fn binary(&mut self, op: Binary, left: impl Into<Lanes>, right: impl Into<Lanes>) -> Lanes {
        use Binary::*;
        let (left, right): (Lanes, Lanes) = (left.into(), right.into());
        let (a, b) = (left.range, right.range);
        let range = op.range(a, b).0;
        match (op, a.single(), b.single()) {
            _ if range.single().is_some() => return range.low.into(),
            (Add | Sub, _, Some(0)) | (Mul, _, Some(1)) => return left,
            (Add, Some(0), _) | (Mul, Some(1), _) => return right,
            (Min, ..) if a.high <= b.low || left == right => return left,
            (Max, ..) if a.low >= b.high || left == right => return left,
            (Min, ..) if b.high <= a.low => return right,
            (Max, ..) if b.low >= a.high => return right,
            (Mul, Some(2), _) => return self.binary(Add, right, right),
            (Mul, _, Some(2)) => return self.binary(Add, left, left),
            (Mul, ..) if a == Range::FLAG => return self.select(left, right, 0),
            (Mul, ..) if b == Range::FLAG => return self.select(right, left, 0),
            _ => {}
        }
        let compares = matches!(op, Eq | Ne | Lt | Le);
        if compares && let Some(simpler) = self.compare_flag(op, left, right) {
            return simpler;
        }
        // The low bits of a sum or product depend only on the low bits of its operands.
        let width = Width::of(if matches!(op, Add | Sub | Mul) { range } else { a.union(b) });
        let mut operands = [self.sized(left, width), self.sized(right, width)];
        if op.commutes() {
            operands.sort_by_key(|operand| operand.register().map(|register| register.index));
        }
        let result = Lanes::new(
            self.pure(Pure::Simple(Simple::Binary(op)), &operands, if compares { Width::I8 } else { width }),
            range,
        );
        if compares {
            self.comparisons.insert(result.operand, (op, left, right));
        }
        result
    }

    /// A flag compared with a constant is itself, or the opposite of the comparison that it came from.
    fn compare_flag(&mut self, op: Binary, left: Lanes, right: Lanes) -> Option<Lanes> {
        let flag = [left, right].into_iter().find(|lanes| lanes.range == Range::FLAG)?;
        left.constant().or(right.constant())?;
        if op.checked(left.constant().unwrap_or(1), right.constant().unwrap_or(1)) == Some(1) {
            return Some(flag);
        }
        Some(match *self.comparisons.get(&flag.operand)? {
            (Binary::Eq, a, b) => self.binary(Binary::Ne, a, b),
            (Binary::Ne, a, b) => self.binary(Binary::Eq, a, b),
            (Binary::Lt, a, b) => self.binary(Binary::Le, b, a),
            (_, a, b) => self.binary(Binary::Lt, b, a),
        })
    }

    pub fn and(&mut self, left: Lanes, right: Lanes) -> Lanes {
        self.binary(Binary::Min, left, right)
    }

    pub fn clamp(&mut self, lanes: Lanes, range: Range) -> Lanes {
        let raised = self.binary(Binary::Max, lanes, range.low);
        self.binary(Binary::Min, raised, range.high)
    }

    pub fn select(&mut self, flag: Lanes, yes: impl Into<Lanes>, no: impl Into<Lanes>) -> Lanes {
        let (yes, no): (Lanes, Lanes) = (yes.into(), no.into());
        match (flag.constant(), yes.constant(), no.constant()) {
            (Some(0), ..) => no,
            (Some(_), ..) => yes,
            (_, Some(1), Some(0)) => flag,
            _ if yes == no => yes,
            _ => {
                let range = yes.range.union(no.range);
                let width = Width::of(range);
                let operands = [self.sized(flag, Width::I8), self.sized(yes, width), self.sized(no, width)];
                Lanes::new(self.pure(Pure::Simple(Simple::Select), &operands, width), range)
            }
        }
    }

    /// Adds in pairs, which keeps most of the additions narrow.
    pub fn sum(&mut self, terms: &[Lanes]) -> Lanes {
        match terms {
            [] => 0.into(),
            [only] => *only,
            _ => {
                let (front, back) = terms.split_at(terms.len() / 2);
                let (front, back) = (self.sum(front), self.sum(back));
                self.binary(Binary::Add, front, back)
            }
        }
    }

    /// The flag of lanes where the guard holds and the enclosing loop is still going.
    pub fn live(&mut self, guard: Lanes) -> Operand {
        let active = self.block().active;
        let both = self.and(active, guard);
        self.sized(both, Width::I8)
    }

    pub fn fail(&mut self, guard: Lanes, reason: Reason, details: impl IntoIterator<Item = Operand>) {
        let guard = self.live(guard);
        if guard != Operand::Const(0) {
            let operands = [guard].into_iter().chain(details).collect();
            self.block().steps.push(Step {
                action: Action::Fail(Box::new(reason)),
                operands,
                targets: smallvec![],
            });
        }
    }
}

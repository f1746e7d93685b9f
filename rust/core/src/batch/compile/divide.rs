//! Arithmetic that may fail, and division without a hardware divide wherever ranges allow.

use num_integer::Integer;

use super::emit::{Emitter, Lanes};
use crate::batch::code::{Action, Pure, Reason, Simple, Width};
use crate::program::{Binary, Range};

/// Numbers whose quotients and remainders all fit in 32 bits.
const SMALL: Range = Range::new(-(i32::MAX as i64), i32::MAX as i64);

impl Emitter<'_> {
    /// Any operation. It fails only where the guard holds.
    pub fn guarded_binary(&mut self, op: Binary, left: Lanes, right: Lanes, guard: Lanes) -> Lanes {
        let (range, fallible) = op.range(left.range, right.range);
        if matches!(op, Binary::Div | Binary::Mod) {
            if let Some(result) = self.divide(op, left, right, guard) {
                return result.within(range);
            }
        } else if !fallible {
            return self.binary(op, left, right);
        }
        let operands = [self.live(guard), self.sized(left, Width::I64), self.sized(right, Width::I64)];
        Lanes::new(self.step(Action::Checked { op, idle: range.low }, &operands, Width::I64), range)
    }

    fn divide(&mut self, op: Binary, left: Lanes, mut right: Lanes, guard: Lanes) -> Option<Lanes> {
        let power = right.constant().filter(|by| *by > 0 && by.count_ones() == 1).map(i64::ilog2);
        if let Some(bits) = power {
            return Some(if op == Binary::Div {
                self.shift_right(left, bits)
            } else {
                self.low_bits(left, bits)
            });
        }
        if !left.range.union(right.range).within(SMALL) || right.constant() == Some(0) {
            return None;
        }
        if right.range.contains(0) {
            let zero = self.binary(Binary::Eq, right, 0);
            let failing = self.and(guard, zero);
            self.fail(failing, Reason::DivisionByZero, []);
            right = self.select(zero, if right.range.high > 0 { 1 } else { -1 }, right);
        }
        let range = Binary::Div.range(left.range, right.range).0;
        let quotient =
            right.constant().and_then(|by| self.divide_by_multiplying(left, by)).unwrap_or_else(|| {
                let operands = [self.sized(left, Width::I32), self.sized(right, Width::I32)];
                Lanes::new(self.pure(Pure::Simple(Simple::Binary(Binary::Div)), &operands, Width::I32), range)
            });
        if op == Binary::Div {
            return Some(quotient);
        }
        let whole = self.binary(Binary::Mul, quotient.within(range), right);
        Some(self.binary(Binary::Sub, left, whole))
    }

    /// Multiplies by the smallest rounded-up reciprocal that is exact over the range, if 32 bits hold it.
    fn divide_by_multiplying(&mut self, left: Lanes, by: i64) -> Option<Lanes> {
        if by < 0 {
            let negated = self.binary(Binary::Sub, 0, left);
            return self.divide_by_multiplying(negated, -by);
        }
        let least_quotient = Integer::div_floor(&left.range.low.min(0), &by);
        let greatest = left.range.high - least_quotient * by;
        let reciprocal = |bits: u32| Integer::div_ceil(&(1_i64 << bits), &by);
        let bits = (0..31)
            .find(|bits| (reciprocal(*bits) * by - (1 << bits)).saturating_mul(greatest) < 1 << bits)?;
        if !SMALL.contains(greatest.saturating_mul(reciprocal(bits))) {
            return None;
        }
        let positive = self.binary(Binary::Sub, left, least_quotient * by);
        let scaled = self.binary(Binary::Mul, positive, reciprocal(bits));
        let quotient = self.shift_right(scaled, bits);
        Some(self.binary(Binary::Add, quotient, least_quotient))
    }

    pub fn shift_right(&mut self, lanes: Lanes, bits: u32) -> Lanes {
        let width = Width::of(lanes.range);
        let (bits, operand) = (bits.min(width.bits() - 1), self.sized(lanes, width));
        let range = Range::new(lanes.range.low >> bits, lanes.range.high >> bits);
        if bits == 0 {
            lanes
        } else {
            Lanes::new(self.pure(Pure::ShiftRight(bits), &[operand], width), range)
        }
    }

    pub fn low_bits(&mut self, lanes: Lanes, bits: u32) -> Lanes {
        let range = Range::new(0, (1 << bits) - 1);
        if lanes.range.within(range) {
            return lanes;
        }
        let operand = self.sized(lanes, Width::of(range));
        Lanes::new(self.pure(Pure::LowBits(bits), &[operand], Width::of(range)), range)
    }
}

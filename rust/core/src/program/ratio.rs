//! Exact fractions, lowered to pairs of integers so that the engines need nothing but integers.

use num_integer::Integer;

use super::{Binary, Builder, Message, Value};

/// The denominator is positive. The pair is in lowest terms only when both are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio {
    pub numerator: Value,
    pub denominator: Value,
}

impl Ratio {
    pub fn new(numerator: Value, denominator: Value) -> Self {
        match (numerator, denominator) {
            (Value::Const(top), Value::Const(bottom @ 2..)) => {
                let common = top.unsigned_abs().gcd(&bottom.unsigned_abs()) as i64;
                Self { numerator: (top / common).into(), denominator: (bottom / common).into() }
            }
            _ => Self { numerator, denominator },
        }
    }

    /// The value, where it is whole by construction.
    pub fn whole(self) -> Option<Value> {
        (self.denominator == Value::Const(1)).then_some(self.numerator)
    }
}

impl From<Value> for Ratio {
    fn from(numerator: Value) -> Self {
        Self { numerator, denominator: Value::Const(1) }
    }
}

impl Builder {
    /// [`Builder::binary`] for fractions.
    pub fn arithmetic(&mut self, op: Binary, left: Ratio, right: Ratio) -> Ratio {
        if let (Some(left), Some(right)) = (left.whole(), right.whole()) {
            return self.binary(op, left, right).into();
        }
        if op == Binary::Mul {
            let (a, b) = (
                self.cancel(left.numerator, right.denominator),
                self.cancel(right.numerator, left.denominator),
            );
            return Ratio::new(self.binary(op, a.0, b.0), self.binary(op, a.1, b.1));
        }
        let (left, right, denominator) = self.over_one_denominator(left, right);
        let result = self.binary(op, left, right);
        match op {
            Binary::Add | Binary::Sub | Binary::Mod | Binary::Min | Binary::Max => {
                Ratio::new(result, denominator)
            }
            _ => result.into(),
        }
    }

    /// Exact division.
    pub fn divide(&mut self, left: Ratio, right: Ratio) -> Ratio {
        let zero = self.not(right.numerator);
        self.refuse(zero, &Message::plain(Binary::Div.failure(0).to_string()));
        let negative = self.binary(Binary::Lt, right.numerator, 0.into());
        let sign = self.select(negative, (-1).into(), 1.into());
        let size = self.binary(Binary::Mul, right.numerator, sign);
        // Keeps the denominator's range positive; a divisor of 0 was refused above.
        let size = self.binary(Binary::Max, size, 1.into());
        let inverse = Ratio::new(self.binary(Binary::Mul, right.denominator, sign), size);
        self.arithmetic(Binary::Mul, left, inverse)
    }

    pub fn choose(&mut self, condition: Value, yes: Ratio, no: Ratio) -> Ratio {
        if yes.denominator.constant().is_none() || no.denominator.constant().is_none() {
            let numerator = self.select(condition, yes.numerator, no.numerator);
            return Ratio::new(numerator, self.select(condition, yes.denominator, no.denominator));
        }
        let (yes, no, denominator) = self.over_one_denominator(yes, no);
        Ratio::new(self.select(condition, yes, no), denominator)
    }

    pub fn negate(&mut self, ratio: Ratio) -> Ratio {
        Ratio::new(self.binary(Binary::Sub, 0.into(), ratio.numerator), ratio.denominator)
    }

    pub fn abs(&mut self, ratio: Ratio) -> Ratio {
        let negated = self.negate(ratio).numerator;
        let size = self.binary(Binary::Max, ratio.numerator, negated);
        Ratio::new(self.binary(Binary::Max, size, 0.into()), ratio.denominator)
    }

    pub fn floor(&mut self, ratio: Ratio) -> Value {
        self.binary(Binary::Div, ratio.numerator, ratio.denominator)
    }

    pub fn ceil(&mut self, ratio: Ratio) -> Value {
        let remainder = self.binary(Binary::Mod, ratio.numerator, ratio.denominator);
        let (floor, inexact) = (self.floor(ratio), self.truth(remainder));
        self.binary(Binary::Add, floor, inexact)
    }

    /// Halves go up.
    pub fn round(&mut self, ratio: Ratio) -> Value {
        let remainder = self.binary(Binary::Mod, ratio.numerator, ratio.denominator);
        let rest = self.binary(Binary::Sub, ratio.denominator, remainder);
        let (floor, up) = (self.floor(ratio), self.binary(Binary::Le, rest, remainder));
        self.binary(Binary::Add, floor, up)
    }

    /// Rounds toward 0.
    pub fn truncate(&mut self, ratio: Ratio) -> Value {
        let negative = self.binary(Binary::Lt, ratio.numerator, 0.into());
        let (ceil, floor) = (self.ceil(ratio), self.floor(ratio));
        self.select(negative, ceil, floor)
    }

    /// The value as an integer, refusing with this message where it is not one.
    pub fn exactly_whole(&mut self, ratio: Ratio, message: &str) -> Value {
        let remainder = self.binary(Binary::Mod, ratio.numerator, ratio.denominator);
        self.refuse(remainder, &Message::plain(message));
        self.floor(ratio)
    }

    fn cancel(&self, top: Value, bottom: Value) -> (Value, Value) {
        let reduced = Ratio::new(top, bottom);
        (reduced.numerator, reduced.denominator)
    }

    fn over_one_denominator(&mut self, left: Ratio, right: Ratio) -> (Value, Value, Value) {
        if left.denominator == right.denominator {
            return (left.numerator, right.numerator, left.denominator);
        }
        let (right_scale, left_scale) = self.cancel(left.denominator, right.denominator);
        (
            self.binary(Binary::Mul, left.numerator, left_scale),
            self.binary(Binary::Mul, right.numerator, right_scale),
            self.binary(Binary::Mul, left.denominator, left_scale),
        )
    }
}

//! The kernels of steps that cannot fail. They must agree with [`Binary::checked`] wherever ranges hold.

use super::draws;
use super::registers::{Output, View};
use crate::batch::code::{Operand, Pure};
use crate::batch::vector::{self, Input, Lane, by_width, combine};
use crate::program::Binary;

#[inline(always)]
pub fn run(pure: Pure, out: Output, view: &View, operands: &[Operand]) {
    match pure {
        Pure::Convert => convert(out, view, operands[0]),
        Pure::Binary(op) => {
            let width = operands[0]
                .register()
                .or(operands[1].register())
                .map_or(out.width, |register| register.width);
            by_width!(width, T => binary::<T>(op, out, view.input(operands[0]), view.input(operands[1])));
        }
        Pure::Select => match view.input(operands[0]) {
            Input::Lanes(flags) => by_width!(out.width, T => {
                vector::select::<T>(out.lanes(), flags, view.input(operands[1]), view.input(operands[2]))
            }),
            Input::Same(flag) => convert(out, view, operands[if flag == 0 { 2 } else { 1 }]),
        },
        Pure::ShiftRight(bits) => {
            by_width!(out.width, T => unary::<T>(out, view, operands[0], move |lane| lane >> bits))
        }
        Pure::LowBits(bits) => by_width!(out.width, T => {
            let mask = T::wrap((1 << bits) - 1);
            unary::<T>(out, view, operands[0], move |lane| lane & mask)
        }),
        Pure::Die { spent, first } => draws::die(out, view, operands, spent, first),
    }
}

pub fn convert(out: Output, view: &View, source: Operand) {
    by_width!(out.width, T => match source {
        Operand::Const(number) => vector::fill(out.lanes(), T::wrap(number)),
        Operand::Register(source) => by_width!(source.width, S => {
            vector::map(out.lanes(), view.padded::<S>(source), |lane| T::wrap(lane.wide()))
        }),
    });
}

fn unary<T: Lane>(out: Output, view: &View, source: Operand, each: impl Fn(T) -> T) {
    match view.input(source) {
        Input::Lanes(lanes) => vector::map(out.lanes(), lanes, each),
        Input::Same(number) => vector::fill(out.lanes(), each(number)),
    }
}

#[inline(always)]
fn binary<T: Lane>(op: Binary, out: Output, left: Input<T>, right: Input<T>) {
    match op {
        Binary::Add => combine(out.lanes(), left, right, |a, b| a.wrapping_add(&b)),
        Binary::Sub => combine(out.lanes(), left, right, |a, b| a.wrapping_sub(&b)),
        Binary::Mul => combine(out.lanes(), left, right, |a, b| a.wrapping_mul(&b)),
        Binary::Div if size_of::<T>() == 4 => {
            combine(out.lanes(), left, right, |a, b| quotient(a.wide() as i32, b.wide() as i32))
        }
        Binary::Div | Binary::Mod => unreachable!("the compiler writes these as other steps"),
        Binary::Min => combine(out.lanes(), left, right, T::min),
        Binary::Max => combine(out.lanes(), left, right, T::max),
        Binary::Eq => combine(out.lanes(), left, right, |a, b| i8::from(a == b)),
        Binary::Ne => combine(out.lanes(), left, right, |a, b| i8::from(a != b)),
        Binary::Lt => combine(out.lanes(), left, right, |a, b| i8::from(a < b)),
        Binary::Le => combine(out.lanes(), left, right, |a, b| i8::from(a <= b)),
    }
}

/// Floats divide in vectors, and 53 bits leave no quotient of 32-bit numbers in doubt.
#[inline(always)]
fn quotient(left: i32, right: i32) -> i32 {
    // Adding this leaves a whole number in the low bits, where a cast would not vectorise.
    const UNITS: f64 = (3_u64 << 51) as f64;
    ((f64::from(left) / f64::from(right)).floor() + UNITS).to_bits() as i32
}

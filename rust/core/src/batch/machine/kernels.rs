//! The kernel for each pure step. They must agree with [`Binary::checked`] wherever ranges hold.

use std::hint::select_unpredictable;

use super::call::Kernel;
use super::draws::{Word, by_word};
use crate::batch::code::{Pure, Simple, Width};
use crate::batch::vector::{Lane, STRIDE, by_width};
use crate::program::Binary::{self, *};

/// A step's kernel and numbers, from the widths of its first source and its target.
pub fn kernel(pure: Pure, source: Width, target: Width) -> (Kernel, [i64; 2]) {
    let kernel: Kernel = match pure {
        Pure::Convert => by_width!(source, S => by_width!(target, T => {
            |call, registers, strides| call.apply(registers, strides, |lane: S, []: [S; 0]| T::wrap(lane.wide()))
        })),
        Pure::Simple(Simple::Binary(op)) => by_width!(source, T => binary::<T>(op)),
        Pure::Simple(Simple::Select) => by_width!(target, T => {
            |call, registers, strides| call.apply(registers, strides, |flag, [yes, no]: [T; 2]| choose(flag, yes, no))
        }),
        Pure::Fused { outer, place, inner } => fused(outer, place, inner),
        Pure::ShiftRight(_) => by_width!(target, T => |call, registers, strides| {
            let bits = call.numbers[0] as u32 % T::BITS;
            call.apply(registers, strides, move |lane: T, []: [T; 0]| lane >> bits)
        }),
        Pure::LowBits(_) => by_width!(target, T => |call, registers, strides| {
            let mask = T::wrap((1 << call.numbers[0]) - 1);
            call.apply(registers, strides, move |lane: T, []: [T; 0]| lane & mask)
        }),
        Pure::SmallDie { .. } => |call, registers, strides| {
            let [spent, first] = call.numbers.map(u16::wrap);
            call.apply_to_strides(
                registers,
                strides,
                #[inline(always)]
                move |out, words, [sides]| small_dice(out, words, sides, spent, first),
            )
        },
        Pure::Die { .. } => by_word!(source, W => by_width!(target, T => |call, registers, strides| {
            let (spent, first) = (W::wrap(call.numbers[0]), T::wrap(call.numbers[1]));
            call.apply(registers, strides, move |word: W, [sides]| T::wrap(word.wrapping_mul(spent).high_product(sides).wide()).wrapping_add(first))
        })),
    };
    let numbers = match pure {
        Pure::ShiftRight(bits) | Pure::LowBits(bits) => [bits.into(), 0],
        Pure::Die { spent, first } | Pure::SmallDie { spent, first } => [spent as i64, first],
        _ => [0; 2],
    };
    (kernel, numbers)
}

/// Puts the faces from two distant words side by side, which takes no shuffling, unlike keeping their order.
#[inline(always)]
fn small_dice(out: &mut [u8; STRIDE], words: &[u16; STRIDE], sides: &[u16; STRIDE], spent: u16, first: u16) {
    let face = |lane: usize| words[lane].wrapping_mul(spent).high_product(sides[lane]);
    for (lane, pair) in out.as_chunks_mut().0.iter_mut().enumerate() {
        *pair = ((face(lane) | face(lane + STRIDE / 2) << 8) + first * 0x101).to_le_bytes();
    }
}

#[inline(always)]
fn choose<T>(flag: i8, yes: T, no: T) -> T {
    select_unpredictable(flag == 0, no, yes)
}

#[inline(always)]
fn arithmetic<T: Lane>(op: Binary, a: T, b: T) -> T {
    match op {
        Add => a.wrapping_add(&b),
        Sub => a.wrapping_sub(&b),
        Mul => a.wrapping_mul(&b),
        Min => a.min(b),
        Max => a.max(b),
        Eq => T::wrap((a == b).into()),
        Ne => T::wrap((a != b).into()),
        Lt => T::wrap((a < b).into()),
        Le => T::wrap((a <= b).into()),
        Div => T::wrap(quotient(a.wide() as i32, b.wide() as i32).into()),
        Mod => unreachable!("a remainder is compiled from a quotient"),
    }
}

/// Floats divide in vectors, and 53 bits leave no quotient of 32-bit numbers in doubt.
#[inline(always)]
fn quotient(left: i32, right: i32) -> i32 {
    // Adding this leaves a whole number in the low bits, where a cast would not vectorise.
    const UNITS: f64 = (3_u64 << 51) as f64;
    ((f64::from(left) / f64::from(right)).floor() + UNITS).to_bits() as i32
}

fn binary<T: Lane>(op: Binary) -> Kernel {
    macro_rules! kernels {
        ($($op:ident: $source:ty => $target:ty),*) => {
            match op {
                $($op => |call, registers, strides| {
                    call.apply(registers, strides, |a: $source, [b]| <$target>::wrap(arithmetic($op, a, b).wide()))
                },)*
                Mod => unreachable!("a remainder is compiled from a quotient"),
            }
        };
    }
    kernels!(Add: T => T, Sub: T => T, Mul: T => T, Min: T => T, Max: T => T, Div: i32 => i32, Eq: T => i8, Ne: T => i8, Lt: T => i8, Le: T => i8)
}

#[inline(always)]
fn simple(op: Simple, operands: &[i8]) -> i8 {
    match op {
        Simple::Binary(op) => arithmetic(op, operands[0], operands[1]),
        Simple::Select => choose(operands[0], operands[1], operands[2]),
    }
}

/// The inner step's operands come first, then the outer step's others.
#[inline(always)]
fn both<const N: usize>(outer: Simple, place: usize, inner: Simple, first: i8, rest: [i8; N]) -> i8 {
    let mut all = [first; 6];
    all[1..=N].copy_from_slice(&rest);
    let (result, others) = (simple(inner, &all), &all[inner.operands()..]);
    let operands = match place {
        0 => [result, others[0], others[1]],
        1 => [others[0], result, others[1]],
        _ => [others[0], others[1], result],
    };
    simple(outer, &operands)
}

/// A kernel for every pair of steps that [`Simple::fuses`].
fn fused(outer: Simple, place: usize, inner: Simple) -> Kernel {
    macro_rules! pair {
        ($outer:expr, $place:literal, $inner:expr) => {
            |call, registers, strides| {
                const MORE: usize = $outer.operands() + $inner.operands() - 2;
                call.apply(
                    registers,
                    strides,
                    #[inline(always)]
                    |first, rest: [i8; MORE]| both($outer, $place, $inner, first, rest),
                )
            }
        };
    }
    macro_rules! inside {
        ($outer:expr, $place:literal) => { inside!($outer, $place, Add Sub Min Max Eq Lt Le) };
        ($outer:expr, $place:literal, $($op:ident)*) => {
            match inner {
                $(Simple::Binary($op) => pair!($outer, $place, Simple::Binary($op)),)*
                Simple::Select => pair!($outer, $place, Simple::Select),
                _ => unreachable!("{inner:?} does not fuse"),
            }
        };
    }
    macro_rules! outside {
        ($($op:ident $place:literal),*) => {
            match (outer, place) {
                $((Simple::Binary($op), $place) => inside!(Simple::Binary($op), $place),)*
                (Simple::Select, 0) => inside!(Simple::Select, 0),
                (Simple::Select, 1) => inside!(Simple::Select, 1),
                (Simple::Select, 2) => inside!(Simple::Select, 2),
                _ => unreachable!("{outer:?} does not fuse at {place}"),
            }
        };
    }
    outside!(Add 0, Min 0, Max 0, Eq 0, Sub 0, Sub 1, Lt 0, Lt 1, Le 0, Le 1)
}

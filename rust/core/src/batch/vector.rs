//! Plain loops over lanes, written so that they vectorise, with the vector width chosen at run time.

use std::cell::Cell;

use bytemuck::Pod;
use multiversion::multiversion;
use num_traits::{PrimInt, WrappingAdd, WrappingMul, WrappingSub};

/// Registers are padded to a multiple of this many lanes, so that no loop has a scalar tail.
pub const STRIDE: usize = 128;

pub trait Lane: Pod + PrimInt + WrappingAdd + WrappingSub + WrappingMul {
    /// The low bits of the number.
    fn wrap(number: i64) -> Self;
    fn wide(self) -> i64;
}

macro_rules! lanes {
    ($($lane:ty)*) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn wrap(number: i64) -> Self {
                number as Self
            }

            #[inline(always)]
            fn wide(self) -> i64 {
                self as i64
            }
        }
    )*};
}
lanes!(i8 i16 i32 i64 u8 u16 u32 u64);

/// Evaluates the expression with `$lane` as the signed type of that width.
macro_rules! by_width {
    ($width:expr, $lane:ident => $work:expr) => {
        match $width {
            $crate::batch::code::Width::I8 => {
                type $lane = i8;
                $work
            }
            $crate::batch::code::Width::I16 => {
                type $lane = i16;
                $work
            }
            $crate::batch::code::Width::I32 => {
                type $lane = i32;
                $work
            }
            $crate::batch::code::Width::I64 => {
                type $lane = i64;
                $work
            }
        }
    };
}
pub(super) use by_width;

#[cfg(test)]
thread_local! {
    /// Lets a test take the path of a CPU with no wide vectors.
    pub static NARROW: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` compiled for this CPU's widest vectors. It must be marked `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
    fn widest<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    #[cfg(test)]
    if NARROW.get() {
        return work();
    }
    widest(work)
}

#[inline(always)]
pub fn map<A: Copy, R>(out: &mut [R], lanes: &[A], each: impl Fn(A) -> R) {
    vectorised(
        #[inline(always)]
        move || {
            for (out, a) in out.iter_mut().zip(lanes) {
                *out = each(*a);
            }
        },
    );
}

#[inline(always)]
pub fn combine<A: Copy, R>(out: &mut [R], left: &[A], right: &[A], each: impl Fn(A, A) -> R) {
    vectorised(
        #[inline(always)]
        move || out.iter_mut().zip(left).zip(right).for_each(|((out, a), b)| *out = each(*a, *b)),
    );
}

#[inline(never)]
pub fn look_up<E: Copy, T>(out: &mut [T], places: &[impl Lane], table: &[E], convert: impl Fn(E) -> T) {
    in_eights(Cell::from_mut(out).as_slice_of_cells(), places, |out, place| out.set(convert(table[place])));
}

pub fn fill<T: Copy>(out: &mut [T], value: T) {
    vectorised(
        #[inline(always)]
        move || out.iter_mut().for_each(|out| *out = value),
    );
}

/// The least and greatest of some lanes.
pub fn bounds<T: Lane>(lanes: &[T]) -> (i64, i64) {
    let (low, high) = vectorised(
        #[inline(always)]
        move || {
            let (mut low, mut high) = (T::max_value(), T::min_value());
            for lane in lanes {
                (low, high) = (low.min(*lane), high.max(*lane));
            }
            (low, high)
        },
    );
    (low.wide(), high.wide())
}

/// One bit for each of eight flags.
#[inline(always)]
fn packed(flags: [u8; 8]) -> u8 {
    (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Lists the lanes below `live` that pass a test which few do. The slices are padded.
#[inline(always)]
pub fn find_rare<T: Copy>(
    found: &mut Vec<u16>,
    live: usize,
    left: &[T],
    right: &[T],
    test: impl Fn(T, T) -> bool,
) {
    found.clear();
    vectorised(
        #[inline(always)]
        move || {
            let rows = left.as_chunks::<64>().0.iter().zip(right.as_chunks::<64>().0);
            for (row, (left, right)) in rows.enumerate() {
                let mut any = false;
                for place in 0..64 {
                    any |= test(left[place], right[place]);
                }
                if any {
                    // Cleared for every row, it could straddle two pages of a thread's stack, which is slow.
                    let mut flags = [0_u8; 64];
                    for place in 0..64 {
                        flags[place] = test(left[place], right[place]).into();
                    }
                    list(found, &flags, row * 64, live);
                }
            }
        },
    );
}

#[inline(never)]
fn list(found: &mut Vec<u16>, flags: &[u8; 64], first: usize, live: usize) {
    let eights = flags.as_chunks::<8>().0;
    let mut bits = u64::from_le_bytes(std::array::from_fn(|place| packed(eights[place])));
    while bits != 0 {
        let lane = first + bits.trailing_zeros() as usize;
        if lane < live {
            found.push(lane as u16);
        }
        bits &= bits - 1;
    }
}

/// For each byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut found) = (byte, 0);
        while rest != 0 {
            places[byte][found] = rest.trailing_zeros() as u16;
            (rest, found) = (rest & (rest - 1), found + 1);
        }
        byte += 1;
    }
    places
};

/// Lists the lanes whose flag is 1, without a branch for each.
pub fn find_common(found: &mut Vec<u16>, flags: &[u8]) {
    found.resize(flags.len(), 0);
    let (eights, rest) = flags.as_chunks::<8>();
    let places = found.as_mut_slice();
    let length = vectorised(
        #[inline(always)]
        move || {
            let mut length = 0;
            for (row, flags) in eights.iter().enumerate() {
                let bits = packed(*flags);
                let lanes = SET_BITS[usize::from(bits)].map(|bit| bit + 8 * row as u16);
                places[length..length + 8].copy_from_slice(&lanes);
                length += bits.count_ones() as usize;
            }
            length
        },
    );
    found.truncate(length);
    found.extend(
        (flags.len() - rest.len()..flags.len()).filter(|lane| flags[*lane] != 0).map(|lane| lane as u16),
    );
}

/// Unrolled by hand, since the optimiser leaves alone a loop that checks bounds.
#[inline(always)]
pub fn in_eights<T>(lanes: &[T], places: &[impl Lane], mut each: impl FnMut(&T, usize)) {
    let ((lanes, last_lanes), (places, last_places)) = (lanes.as_chunks::<8>(), places.as_chunks::<8>());
    for (lanes, places) in lanes.iter().zip(places) {
        for at in 0..8 {
            each(&lanes[at], places[at].wide() as usize);
        }
    }
    last_lanes.iter().zip(last_places).for_each(|(lane, place)| each(lane, place.wide() as usize));
}

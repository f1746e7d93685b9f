//! A pure step, ready to run: a kernel and the places of its registers.
//!
//! A fight makes thousands of these calls for each tile, many on few lanes, so they decide nothing at run time.

use bytemuck::{cast_slice, cast_slice_mut};

use super::registers::Registers;
use crate::batch::vector::{Lane, STRIDE, vectorised};

/// Its last argument is the number of strides to work on.
pub type Kernel = fn(&Call, &mut Registers, usize);

pub struct Call {
    pub kernel: Kernel,
    pub target: u32,
    pub sources: [u32; 5],
    /// What else the step needs, such as the size of a shift.
    pub numbers: [i64; 2],
}

/// Walks a register a stride at a time, or stands still on a constant.
#[derive(Clone, Copy)]
struct Cursor<T> {
    stride: *const [T; STRIDE],
    step: usize,
}

impl<T: Lane> Cursor<T> {
    /// It points into `slot` for at least that many strides.
    #[inline(always)]
    fn new(slot: &[u64], strides: usize) -> Self {
        let all = cast_slice::<u64, T>(slot).as_chunks::<STRIDE>().0;
        assert!(!all.is_empty(), "a step reads its own target");
        Self { stride: all.as_ptr(), step: usize::from(all.len() >= strides) }
    }

    #[inline(always)]
    fn advance(&mut self) -> *const [T; STRIDE] {
        let next = self.stride.wrapping_add(self.step);
        std::mem::replace(&mut self.stride, next)
    }
}

impl Call {
    /// Fills the target from the first source and `N` more.
    #[inline(always)]
    pub fn apply<A: Lane, B: Lane, R: Lane, const N: usize>(
        &self,
        registers: &mut Registers,
        strides: usize,
        each: impl Fn(A, [B; N]) -> R,
    ) {
        self.apply_to_strides(
            registers,
            strides,
            #[inline(always)]
            move |out, first, rest| stride(out, first, rest, &each),
        );
    }

    #[inline(always)]
    pub fn apply_to_strides<A: Lane, B: Lane, R: Lane, const N: usize>(
        &self,
        registers: &mut Registers,
        strides: usize,
        each: impl Fn(&mut [R; STRIDE], &[A; STRIDE], [&[B; STRIDE]; N]),
    ) {
        vectorised(
            #[inline(always)]
            move || {
                let slots = registers.0.as_mut_slice();
                let target = std::mem::take(&mut slots[self.target as usize]);
                let mut first = Cursor::<A>::new(slots[self.sources[0] as usize], strides);
                let mut rest = [Cursor::<B> { stride: std::ptr::null(), step: 0 }; N];
                for (cursor, source) in rest.iter_mut().zip(&self.sources[1..]) {
                    *cursor = Cursor::new(slots[*source as usize], strides);
                }
                for out in &mut cast_slice_mut::<u64, R>(target).as_chunks_mut().0[..strides] {
                    // SAFETY: each cursor advances at most `strides` times, so it stays within its slot, and no
                    // slot but the target's is written meanwhile. Checked indexing costs as much as the arithmetic.
                    let (first, rest) = unsafe {
                        (
                            &*first.advance(),
                            std::array::from_fn(
                                #[inline(always)]
                                |place| &*rest[place].advance(),
                            ),
                        )
                    };
                    each(out, first, rest);
                }
                slots[self.target as usize] = target;
            },
        );
    }
}

#[inline(always)]
fn stride<A: Lane, B: Lane, R, const N: usize>(
    out: &mut [R; STRIDE],
    first: &[A; STRIDE],
    rest: [&[B; STRIDE]; N],
    each: &impl Fn(A, [B; N]) -> R,
) {
    for lane in 0..STRIDE {
        let mut others = [B::zero(); N];
        for place in 0..N {
            others[place] = rest[place][lane];
        }
        out[lane] = each(first[lane], others);
    }
}

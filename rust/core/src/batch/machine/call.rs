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

/// A register's strides, or a constant's one stride over and over.
#[derive(Clone, Copy)]
struct Source<'a, T> {
    strides: &'a [[T; STRIDE]],
    mask: usize,
}

impl<'a, T: Lane> Source<'a, T> {
    #[inline(always)]
    fn new(slot: &'a [u64]) -> Self {
        let strides = cast_slice::<u64, T>(slot).as_chunks().0;
        Self { strides, mask: if strides.len() == 1 { 0 } else { usize::MAX } }
    }

    #[inline(always)]
    fn at(self, place: usize) -> &'a [T; STRIDE] {
        &self.strides[place & self.mask]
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
                let first = Source::<A>::new(slots[self.sources[0] as usize]);
                let mut rest = [Source::<B> { strides: &[], mask: 0 }; N];
                for (source, slot) in rest.iter_mut().zip(&self.sources[1..]) {
                    *source = Source::new(slots[*slot as usize]);
                }
                for (place, out) in
                    cast_slice_mut::<u64, R>(target).as_chunks_mut().0[..strides].iter_mut().enumerate()
                {
                    each(
                        out,
                        first.at(place),
                        std::array::from_fn(
                            #[inline(always)]
                            |source| rest[source].at(place),
                        ),
                    );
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

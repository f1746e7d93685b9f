//! Exactly uniform dice, several from each random word.
//!
//! A word times a die's sides gives the face in its high half, and in its low half a word for the next die.
//! The faces are exactly uniform and independent once the few words are redrawn whose last low half falls
//! below a threshold (Brackett-Rozinsky and Lemire, "Batched Ranged Random Integer Generation", 2024).

use rand::Rng;

use super::generator::Generator;
use super::registers::{Input, Output, View};
use crate::batch::code::{Operand, Width};
use crate::batch::vector::{self, Lane};

pub trait Word: Lane {
    fn high_product(self, other: Self) -> Self;
}

macro_rules! words {
    ($($word:ty: $double:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn high_product(self, other: Self) -> Self {
                ((<$double>::from(self) * <$double>::from(other)) >> Self::BITS) as Self
            }
        }
    )*};
}
words!(u16: u32, u32: u64, u64: u128);

macro_rules! by_word {
    ($width:expr, $word:ident => $work:expr) => {
        match $width {
            Width::I8 | Width::I16 => {
                type $word = u16;
                $work
            }
            Width::I32 => {
                type $word = u32;
                $work
            }
            Width::I64 => {
                type $word = u64;
                $work
            }
        }
    };
}

pub(super) use by_word;

pub fn words(out: Output, view: &View, product: Operand, generator: &mut Generator, found: &mut Vec<u16>) {
    generator.fill(out.words);
    by_word!(out.width, W => redraw::<W>(out.lanes(), view.input(product), view.lanes, generator, found));
}

fn redraw<W: Word>(
    words: &mut [W],
    product: Input<W>,
    live: usize,
    generator: &mut Generator,
    found: &mut Vec<u16>,
) {
    let threshold = |product: W| W::zero().wrapping_sub(&product) % product;
    let mut settle = |word: &mut W, product: W, threshold: W| {
        while word.wrapping_mul(&product) < threshold {
            *word = W::wrap(generator.spare.next_u64() as i64);
        }
    };
    match product {
        Input::Same(product) if threshold(product).is_zero() => {}
        Input::Same(product) => {
            let threshold = threshold(product);
            // The padding is settled too, since a live lane may take its words.
            vector::find_rare(found, words.len(), words, words, move |word, _| {
                word.wrapping_mul(&product) < threshold
            });
            found.iter().for_each(|lane| settle(&mut words[usize::from(*lane)], product, threshold));
        }
        Input::Lanes(products) => {
            // The threshold is less than the product, so only these lanes need a division.
            vector::find_rare(found, live, words, products, |word, product| {
                word.wrapping_mul(&product) < product
            });
            for lane in found.iter().map(|lane| usize::from(*lane)) {
                settle(&mut words[lane], products[lane], threshold(products[lane]));
            }
        }
    }
}

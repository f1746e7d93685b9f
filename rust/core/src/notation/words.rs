//! The spellings of modifiers, and how they are told from prose.

use super::Dialect;
use super::parser::Parser;
use crate::program::{End, Explosion};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Keep(End),
    Drop(End),
    Only,
    Omit,
    Reroll {
        once: bool,
    },
    Explode(Explosion, Option<u32>),
    Cap,
    Min,
    Max,
    Successes,
    Failures,
    Deducted,
    /// Roll20's sorting, which changes no total.
    Sort,
    /// A spelling whose meaning depends on the dialect.
    Bare(u8),
}

impl Parser<'_> {
    /// The longest modifier that comes next, with its length.
    #[inline(always)]
    pub fn modifier_word(&self) -> Option<(Word, usize)> {
        self.word_at(self.scanner.at)
    }

    #[inline(always)]
    fn word_at(&self, place: usize) -> Option<(Word, usize)> {
        let spells = |word| self.scanner.spells(place, word);
        Some(match (self.scanner.byte(place), self.scanner.byte(place + 1)) {
            (b'k', b'h') => (Word::Keep(End::Highest), 2),
            (b'k', b'l') => (Word::Keep(End::Lowest), 2),
            (b'd' | b'p', b'h') => (Word::Drop(End::Highest), 2),
            (b'd' | b'p', b'l') => (Word::Drop(End::Lowest), 2),
            (b'd', b'f') => (Word::Deducted, 2),
            (b'r', b'o') => (Word::Reroll { once: true }, 2),
            (b'r', b'r') => (Word::Reroll { once: false }, 2),
            (b'r', b'a') => (Word::Bare(b'a'), 2),
            (b'!', b'!') => (Word::Explode(Explosion::Compound, None), 2),
            (b'!', b'p') => (Word::Explode(Explosion::Penetrating, None), 2),
            (b'!' | b'e', _) => (Word::Explode(Explosion::Separate, None), 1),
            (b'x', b'o') => (Word::Explode(Explosion::Separate, Some(1)), 2),
            (b'x', b's') => (Word::Explode(Explosion::Single, None), 2),
            (b'm', b'i') => (Word::Min, 2 + usize::from(spells("min"))),
            (b'm', b'a') => (Word::Max, 2 + usize::from(spells("max"))),
            (b'c', b's') => (Word::Successes, 2),
            (b'c', b'f') => (Word::Failures, 2),
            (b'c', _) if spells("cap") => (Word::Cap, 3),
            (b'o', _) if spells("only") => (Word::Only, 4),
            (b'o', _) if spells("omit") => (Word::Omit, 4),
            (b's', next) if self.speaks(Dialect::Roll20) => {
                (Word::Sort, 1 + usize::from(matches!(next, b'a' | b'd')))
            }
            (letter @ (b'k' | b'd' | b'p' | b'r' | b'x' | b'f'), _) => (Word::Bare(letter), 1),
            _ => return None,
        })
    }

    /// Whether the letters that come next are a word of prose, though they start like a modifier.
    /// `dex` would otherwise drop a die and explode twice.
    #[inline]
    pub fn at_prose(&self, first_length: usize) -> bool {
        let start = self.scanner.at;
        if !self.scanner.byte(start + first_length).is_ascii_alphabetic() {
            return false;
        }
        let end = start + self.scanner.run(|byte| byte.is_ascii_alphabetic());
        let (mut place, mut words) = (start + first_length, 1);
        while place < end {
            let Some((_, length)) = self.word_at(place) else { return true };
            (place, words) = (place + length, words + 1);
        }
        let selects = matches!(self.scanner.byte(end), b'0'..=b'9' | b'=' | b'<' | b'>' | b'(' | b'@');
        words > 1 && !selects && (self.scanner.end < start || words > 2 && words == end - start)
    }
}

//! Reads text a token at a time, seeing through letter case, spaces and the look-alikes that people paste.

use std::borrow::Cow;

use super::syntax::{Relation, Span};
use crate::{Error, ErrorKind, Result};

/// Stand-ins for what has no ASCII form. No ASCII text holds these bytes.
const AT_MOST: u8 = 0x80;
const AT_LEAST: u8 = 0x81;
const UNEQUAL: u8 = 0x82;
const LETTER: u8 = 0x83;
const OTHER: u8 = 0x84;
pub(super) const END: u8 = 0xFF;

/// The most characters of the user's text that a message repeats.
const LONGEST_QUOTE: usize = 60;

fn narrowed(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ => character,
    }
}

// Unicode's own compatibility folding would join `2²` into 22.
fn folded(character: char) -> u8 {
    match narrowed(character) {
        ascii if ascii.is_ascii() => ascii as u8,
        '−' | '–' | '‐' | '‑' | '‒' => b'-',
        '×' => b'*',
        '÷' => b'/',
        '≤' => AT_MOST,
        '≥' => AT_LEAST,
        '≠' => UNEQUAL,
        '\u{200B}' | '\u{2060}' | '\u{FEFF}' => b' ',
        space if space.is_whitespace() => b' ',
        letter if letter.is_alphanumeric() => LETTER,
        _ => OTHER,
    }
}

pub(super) fn mistake(span: Span, message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Notation, message).at(span)
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// One byte for each character.
    bytes: Cow<'a, [u8]>,
    /// Where each character starts in the text, unless that is ASCII.
    offsets: Vec<usize>,
    /// The start of the next token.
    pub at: usize,
    /// The end of the last one.
    pub end: usize,
    /// The byte at the start of the next token.
    next: u8,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        let (bytes, offsets) = if text.is_ascii() {
            (Cow::Borrowed(text.as_bytes()), Vec::new())
        } else {
            let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
            (text.chars().map(folded).collect(), offsets.collect())
        };
        let mut scanner = Self { text, bytes, offsets, at: 0, end: 0, next: END };
        scanner.advance(0);
        scanner
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn byte(&self, place: usize) -> u8 {
        self.bytes.get(place).map_or(END, u8::to_ascii_lowercase)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.next
    }

    /// How many characters from here on pass the test.
    #[inline(always)]
    pub fn run(&self, test: impl Fn(u8) -> bool) -> usize {
        self.bytes[self.at..].iter().take_while(|byte| test(**byte)).count()
    }

    /// Takes a token of this length, and the spaces after it.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
        self.end = self.at;
        while self.bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        self.next = self.byte(self.at);
    }

    /// Goes back to the token at `at`, after one that ended at `end`.
    pub fn rewind(&mut self, at: usize, end: usize) {
        (self.at, self.end, self.next) = (at, end, self.byte(at));
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn spells(&self, place: usize, word: &str) -> bool {
        word.bytes().enumerate().all(|(index, byte)| self.byte(place + index) == byte)
    }

    /// The text as it was typed.
    pub fn typed(&self, span: Span) -> &'a str {
        let offset = |place: usize| self.offsets.get(place).copied().unwrap_or(place);
        &self.text[offset(span.start)..offset(span.end)]
    }

    /// [`Self::typed`], cut short enough for a message.
    pub fn quote(&self, span: Span) -> String {
        if span.len() <= LONGEST_QUOTE {
            return self.typed(span).trim().to_owned();
        }
        format!("…{}", self.typed(span.end - LONGEST_QUOTE..span.end).trim())
    }

    /// The next word, number or sign, for an error to point at.
    pub fn next_span(&self) -> Span {
        let word = self.run(|byte| byte.is_ascii_alphabetic() || byte == LETTER);
        let length = word.max(self.run(|byte| byte.is_ascii_digit())).max(1);
        self.at..(self.at + length).min(self.len())
    }

    pub fn at_word(&self) -> bool {
        self.peek().is_ascii_alphabetic() || self.peek() == LETTER
    }

    #[inline(always)]
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.peek() == b'.' && self.byte(self.at + 1).is_ascii_digit()
    }

    /// Takes a number, as its digits and how many of them follow the point.
    #[inline(always)]
    pub fn number(&mut self) -> Result<(u64, u32)> {
        let (mut end, mut digits) = (self.at, 0_u64);
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(end) {
            (end, digits) = (end + 1, digits.wrapping_mul(10).wrapping_add((digit - b'0').into()));
        }
        if end - self.at > u64::MAX.ilog10() as usize || self.bytes.get(end) == Some(&b'.') {
            return self.long_number(end);
        }
        self.advance(end - self.at);
        Ok((digits, 0))
    }

    /// A number that may overflow or go on past `point`, where its whole part ends.
    #[cold]
    fn long_number(&mut self, point: usize) -> Result<(u64, u32)> {
        let start = self.at;
        let (mut end, mut significant) = (point, point);
        if self.byte(point) == b'.' && self.byte(point + 1).is_ascii_digit() {
            end += 1;
            while self.byte(end).is_ascii_digit() {
                end += 1;
                if self.byte(end - 1) != b'0' {
                    significant = end;
                }
            }
        }
        let places = significant.saturating_sub(point + 1) as u32;
        let mut digits = self.bytes[start..significant].iter().filter(|byte| **byte != b'.');
        let number =
            digits.try_fold(0_u64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()));
        self.advance(end - start);
        number
            .filter(|_| places <= i64::MAX.ilog10())
            .map(|number| (number, places))
            .ok_or_else(|| too_large(start..end))
    }

    /// Takes the `@name` that comes next.
    pub fn name(&mut self) -> Result<String> {
        self.at += 1;
        let length = self.run(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | LETTER));
        if length == 0 {
            return Err(mistake(self.at - 1..self.at, "a name must follow `@` directly, as in `@strength`"));
        }
        let name = self.typed(self.at..self.at + length).chars().map(narrowed).collect();
        self.advance(length);
        Ok(name)
    }

    /// The comparison sign that comes next, with its length. A lone `=` is one only in a selector.
    #[inline(always)]
    pub fn relation(&self) -> Option<(Relation, usize)> {
        let equals = || self.byte(self.at + 1) == b'=';
        Some(match self.peek() {
            b'=' => (Relation::Equal, 1 + usize::from(equals())),
            b'!' if equals() => (Relation::Unequal, 2),
            b'<' if equals() => (Relation::AtMost, 2),
            b'>' if equals() => (Relation::AtLeast, 2),
            b'<' => (Relation::Below, 1),
            b'>' => (Relation::Above, 1),
            AT_MOST => (Relation::AtMost, 1),
            AT_LEAST => (Relation::AtLeast, 1),
            UNEQUAL => (Relation::Unequal, 1),
            _ => return None,
        })
    }
}

pub(super) fn too_large(span: Span) -> Error {
    Error::limit("this number is past the limit of 64 bits").at(span)
}

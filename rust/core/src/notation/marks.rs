//! How thrown dice are shown, for notation and for rules alike.

use super::print::{Printer, push_number};
use super::syntax::{Amount, Expression, Tally};
use crate::program::{Comparison, Modifier, Pool};
use crate::roll::{Hand, RolledDie};

/// More than this many dice in one throw would flood a chat.
const MOST_SHOWN: usize = 100;
const DROPPED: &str = " dropped";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Markdown,
    Html,
}

impl Style {
    /// What goes before and after something that does not count.
    pub(super) fn struck(self) -> [&'static str; 2] {
        match self {
            Self::Plain => ["", DROPPED],
            Self::Markdown => ["~~", "~~"],
            Self::Html => ["<s>", "</s>"],
        }
    }

    pub(super) fn bold(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Plain => None,
            Self::Markdown => Some(["**", "**"]),
            Self::Html => Some(["<b>", "</b>"]),
        }
    }

    /// Adds users' text so that it stays text, on one line.
    pub(super) fn push_text(self, out: &mut String, text: &str) {
        for character in text.chars() {
            match (self, character) {
                _ if character.is_control() => out.push(' '),
                (
                    Self::Markdown,
                    '\\' | '`' | '*' | '_' | '~' | '|' | '[' | ']' | '(' | '<' | '>' | '&' | '@' | '$',
                ) => {
                    out.extend(['\\', character]);
                }
                (Self::Html, '<') => out.push_str("&lt;"),
                (Self::Html, '>') => out.push_str("&gt;"),
                (Self::Html, '&') => out.push_str("&amp;"),
                _ => out.push(character),
            }
        }
    }
}

/// One throw, with its numbers resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Throw {
    pub pool: Pool<i64>,
    pub hand: Hand,
}

impl Throw {
    /// The pool in its canonical spelling.
    pub fn notation(&self) -> String {
        let mut pool = self.pool.map(Amount::Number);
        for (term, known) in pool.terms.iter_mut().zip(&self.pool.terms) {
            for modifier in &mut term.modifiers {
                if let Modifier::Explode { selector, .. } = modifier
                    && (selector.comparison, selector.value)
                        == (Comparison::Equal, Amount::Number(known.die.range().high))
                {
                    selector.value = Amount::Usual;
                }
            }
        }
        let nothing = Expression::default();
        let mut printer = Printer::new(&nothing);
        printer.pool(&pool);
        printer.out
    }

    /// The dice in brackets, marked.
    pub fn push_dice(&self, out: &mut String, style: Style) {
        push_dice(out, &self.hand, None, style);
    }
}

pub(super) fn push_dice(out: &mut String, hand: &Hand, tally: Option<Tally<i64>>, style: Style) {
    out.push('(');
    let mut shown = 0;
    for (place, die) in hand.dice.iter().enumerate() {
        shown += usize::from(die.compounded_into.is_none());
        if die.compounded_into.is_some() || shown > MOST_SHOWN {
            continue;
        }
        if place > 0 {
            out.push_str(", ");
        }
        if die.kept {
            push_die(out, hand, place, die);
        } else if style == Style::Plain {
            push_die(out, hand, place, die);
            out.push_str(if die.rerolled { " rerolled" } else { DROPPED });
        } else {
            let [before, after] = style.struck();
            out.push_str(before);
            push_die(out, hand, place, die);
            out.push_str(after);
            out.extend(die.rerolled.then_some('↻'));
        }
        if let Some(tally) = tally.filter(|_| die.kept) {
            if tally.counted.matches(die.value) {
                out.push(if tally.failures { '✗' } else { '✓' });
            }
            if tally.deducted.is_some_and(|selector| selector.matches(die.value)) {
                out.push('✗');
            }
        }
    }
    if shown > MOST_SHOWN {
        out.push_str(", and ");
        push_number(out, (shown - MOST_SHOWN) as i64);
        out.push_str(" more");
    }
    out.push(')');
}

#[inline(always)]
fn push_die(out: &mut String, hand: &Hand, place: usize, die: &RolledDie) {
    if die.exploded || die.value != die.face {
        push_changed_die(out, hand, place, die);
    } else {
        push_number(out, die.face);
    }
}

/// The face, any faces compounded into it, and what it counts as if that differs.
fn push_changed_die(out: &mut String, hand: &Hand, place: usize, die: &RolledDie) {
    let later = if die.exploded { &hand.dice[place..] } else { &[] };
    let extras = later.iter().filter(|extra| extra.compounded_into == Some(place as u32));
    for (index, part) in [die].into_iter().chain(extras).enumerate() {
        if index == MOST_SHOWN {
            out.push('…');
            break;
        }
        if index > 0 && part.face >= 0 {
            out.push('+');
        }
        push_number(out, part.face);
        if part.exploded {
            out.push('!');
        }
    }
    if die.value != die.face {
        out.push('→');
        push_number(out, die.value);
    }
}

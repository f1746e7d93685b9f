//! The canonical spelling of dice and their modifiers.

use std::fmt::Write;

use super::print::{Printer, push_number, push_short};
use super::syntax::{Amount, FATE, Id, Syntax, Tally};
use crate::program::{Comparison, Die, End, Explosion, Modifier, Pool, Selector, Term};

/// A face of greater weight is written `face:weight` and not repeated.
const MOST_REPEATS: u64 = 3;

/// The term that a modifier belongs to, and how many of its modifiers come first.
type Seen<'a> = Option<(&'a Term<Amount>, usize)>;

impl Printer<'_> {
    pub fn pool(&mut self, pool: &Pool<Amount>) {
        let grouped = pool.terms.len() != 1 || !pool.modifiers.is_empty();
        self.out.extend(grouped.then_some('{'));
        for (place, term) in pool.terms.iter().enumerate() {
            self.out.extend((place > 0).then_some('+'));
            self.term(term);
        }
        self.out.extend(grouped.then_some('}'));
        pool.modifiers.iter().for_each(|modifier| self.modifier(modifier, None));
    }

    #[inline(always)]
    fn amount(&mut self, amount: Amount) {
        match amount {
            Amount::Number(number) => push_number(&mut self.out, number),
            Amount::Computed(id) => self.computed(id),
            Amount::Usual => {}
        }
    }

    fn computed(&mut self, id: Id) {
        let outer = std::mem::take(&mut self.pooled);
        let bracketed = matches!(self.tree.syntax(id), Syntax::Parenthesised(_));
        self.wrapped((!bracketed).then_some("("), id);
        self.pooled = outer;
    }

    pub fn term(&mut self, term: &Term<Amount>) {
        self.amount(term.count);
        self.out.push('d');
        match &term.die {
            Die::Numbered(sides) => self.amount(*sides),
            Die::Custom(faces) if **faces == FATE => self.out.push('F'),
            Die::Custom(faces) => {
                let mut separator = '{';
                for face in faces.iter() {
                    let weighted = face.weight > MOST_REPEATS;
                    for _ in 0..if weighted { 1 } else { face.weight } {
                        self.out.push(std::mem::replace(&mut separator, ','));
                        push_number(&mut self.out, face.value);
                    }
                    if weighted {
                        _ = write!(self.out, ":{}", face.weight);
                    }
                }
                self.out.push('}');
            }
        }
        for (place, modifier) in term.modifiers.iter().enumerate() {
            self.modifier(modifier, Some((term, place)));
        }
    }

    #[inline]
    pub fn tally(&mut self, tally: Option<&Tally>, term: Option<&Term<Amount>>) {
        let Some(tally) = tally else { return };
        let seen = term.map(|term| (term, term.modifiers.len()));
        self.out.push_str(if tally.failures { "cf" } else { "cs" });
        self.selector(tally.counted, seen);
        if let Some(deducted) = tally.deducted {
            self.out.push_str("df");
            self.selector(deducted, seen);
        }
    }

    pub fn modifier(&mut self, modifier: &Modifier<Amount>, seen: Seen) {
        let (word, amount) = match *modifier {
            Modifier::Keep(End::Highest, count) => ("kh", count),
            Modifier::Keep(End::Lowest, count) => ("kl", count),
            Modifier::Drop(End::Highest, count) => ("dh", count),
            Modifier::Drop(End::Lowest, count) => ("dl", count),
            Modifier::AtLeast(bound) => ("min", bound),
            Modifier::AtMost(bound) => ("max", bound),
            Modifier::KeepMatching(selector) => return self.selecting("only", selector, seen),
            Modifier::DropMatching(selector) => return self.selecting("omit", selector, seen),
            Modifier::Reroll { selector, once } => {
                return self.selecting(if once { "ro" } else { "rr" }, selector, seen);
            }
            Modifier::Explode { selector, style, depth } => {
                let (word, cap) = match (style, depth.into_iter().chain(self.explode_depth).min()) {
                    (Explosion::Separate, Some(1)) => ("xo", None),
                    (Explosion::Separate, cap) => ("!", cap),
                    (Explosion::Compound, cap) => ("!!", cap),
                    (Explosion::Penetrating, cap) => ("!p", cap),
                    (Explosion::Single, cap) => ("xs", cap),
                };
                self.selecting(word, selector, seen);
                let Some(cap) = cap else { return };
                ("cap", Amount::Number(cap.into()))
            }
        };
        push_short(&mut self.out, word);
        self.amount(amount);
    }

    pub fn selecting(&mut self, word: &str, selector: Selector<Amount>, seen: Seen) {
        if word.starts_with('!') && self.out.ends_with('!') {
            self.out.push(' ');
        }
        self.out.push_str(word);
        self.selector(selector, seen);
    }

    /// Parentheses say that a selector which matches no face is meant, and keep `!=` from being spelt.
    fn selector(&mut self, selector: Selector<Amount>, seen: Seen) {
        let number = selector.value.number();
        let unmatched = number.zip(seen).is_some_and(|(number, (term, applied))| {
            !term.could_match_after(applied, selector.map(|_| number))
        });
        let negative = selector.comparison == Comparison::Equal && number.is_some_and(i64::is_negative);
        let bracketed = unmatched || negative && self.out.ends_with('!');
        // A bare number after these would look like a count of dice.
        let by_face = self.out.ends_with("only") || self.out.ends_with("omit");
        self.push_sign(match selector.comparison {
            Comparison::Equal if by_face || negative && !bracketed => "=",
            Comparison::Equal => "",
            Comparison::AtMost => "<=",
            Comparison::AtLeast => ">=",
        });
        self.out.extend(bracketed.then_some('('));
        self.amount(selector.value);
        self.out.extend(bracketed.then_some(')'));
    }
}

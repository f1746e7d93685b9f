//! Reads dice terms and groups.

use super::Dialect;
use super::parser::Parser;
use super::scanner::{mistake, too_large};
use super::syntax::{Amount, FATE, Group, Id, Syntax};
use crate::Result;
use crate::program::{Die, Face, Term};

impl Parser<'_> {
    /// Whether the `d` of a die comes next, and not a word that starts with one.
    #[inline(always)]
    pub fn at_die(&self) -> bool {
        let next = || self.scanner.byte(self.scanner.at + 1);
        self.scanner.peek() == b'd' && (next() == b'f' || !next().is_ascii_alphabetic())
    }

    /// Reads a term from its `d` on.
    #[inline(always)]
    pub fn dice(&mut self, start: usize, count: Amount) -> Result<Id> {
        self.scanner.advance(1);
        let die = self.die()?;
        if self.past_modifiers() {
            return Ok(self.node(start, Syntax::Dice(Term { count, die, modifiers: Vec::new() }, None)));
        }
        let mut term = Term { count, die, modifiers: Vec::new() };
        let tally = self.modifiers(start, &mut term, false)?;
        Ok(self.node(start, Syntax::Dice(term, tally)))
    }

    #[inline(always)]
    fn die(&mut self) -> Result<Die<Amount>> {
        let start = self.scanner.at;
        if let Some(sides) = self.amount("the size of a die")? {
            return Ok(Die::Numbered(sides));
        }
        if self.scanner.take(b'f') {
            Die::custom(FATE)
        } else if self.scanner.take(b'%') {
            if self.speaks(Dialect::Avrae) {
                return Die::custom((0..10).map(|tens| Face { value: tens * 10, weight: 1 }));
            }
            Ok(Die::Numbered(Amount::Number(100)))
        } else if self.scanner.peek() == b'{' {
            let faces = self.bracketed(b'}', Self::faces)?;
            Die::custom(faces).map_err(|error| error.at(start..self.scanner.end))
        } else {
            let message =
                "a die needs a size of 1 or more after the `d`, as in `d6`, `d%`, `dF` or `d{1,1,2}`";
            Err(mistake(self.scanner.end - 1..self.scanner.next_span().end, message))
        }
    }

    fn faces(&mut self) -> Result<Vec<Face>> {
        let mut faces = Vec::new();
        loop {
            let value = self.whole_number("a face")?;
            let start = self.scanner.at;
            let weight = if self.scanner.take(b':') { self.whole_number("a weight")? } else { 1 };
            let negative = |_| mistake(start..self.scanner.end, "a weight cannot be negative");
            faces.push(Face { value, weight: weight.try_into().map_err(negative)? });
            if !self.scanner.take(b',') {
                return Ok(faces);
            }
        }
    }

    /// A whole number written out, with any sign.
    #[inline(always)]
    pub fn whole_number(&mut self, what: &str) -> Result<i64> {
        let start = self.scanner.at;
        let negative = !self.scanner.take(b'+') && self.scanner.take(b'-');
        if !self.scanner.at_number() {
            return Err(mistake(
                self.scanner.next_span(),
                format!("expected {what} here, as a whole number"),
            ));
        }
        let (digits, places) = self.scanner.number()?;
        if places > 0 {
            return Err(mistake(start..self.scanner.end, format!("{what} must be a whole number")));
        }
        let number = if negative { -i128::from(digits) } else { digits.into() };
        number.try_into().map_err(|_| too_large(start..self.scanner.end))
    }

    /// The number, `(expression)` or `@name` that comes next, if one does.
    #[inline(always)]
    pub fn amount(&mut self, what: &str) -> Result<Option<Amount>> {
        Ok(Some(match self.scanner.peek() {
            _ if self.scanner.at_number() => Amount::Number(self.whole_number(what)?),
            b'(' => Amount::Computed(self.parenthesised()?),
            b'@' => Amount::Computed(self.variable()?),
            _ => return Ok(None),
        }))
    }

    /// An amount that must be there, so a sign before it is its own.
    pub fn signed_amount(&mut self, what: &str) -> Result<Amount> {
        match self.amount(what)? {
            Some(amount) => Ok(amount),
            None => self.whole_number(what).map(Amount::Number),
        }
    }

    pub fn group(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let (members, _) = self.list(b'}')?;
        let first = members[0];
        let mut group = self.modified_group(start, members)?;
        if group.pooled && self.tree.summed_dice(first).is_none() {
            // With a single die in it, counting the die with its bonus and counting the total agree.
            let dice: Vec<_> = self.tree.dice_within(first).collect();
            let one_die =
                matches!(dice[..], [term] if term.count == Amount::Number(1) && term.modifiers.is_empty());
            if !(one_die && group.modifiers.is_empty()) {
                let message = "a group with one member chooses among a sum of dice only, \
                               as in `{1d6+5d4}dl1`; move the rest outside it, \
                               or separate totals with commas";
                return Err(mistake(self.tree.span(first), message));
            }
            group.pooled = false;
        }
        Ok(self.node(start, Syntax::Group(group)))
    }

    /// Avrae's parentheses, which are a set if they hold a comma or are followed by `k` or `p`.
    pub fn set(&mut self) -> Result<Id> {
        let start = self.scanner.at;
        let (members, comma) = self.list(b')')?;
        if members.len() == 1 && !matches!(self.scanner.peek(), b'k' | b'p') {
            return Ok(self.node(start, Syntax::Parenthesised(members[0])));
        }
        if members.len() == 1
            && (comma || !matches!(self.tree.syntax(self.tree.bare(members[0])), Syntax::Dice(_, None)))
        {
            let message = "a set of one total has nothing to choose among; separate totals with commas, \
                           or write `{1d6+5d4}kh1` to choose among dice";
            return Err(mistake(start..self.scanner.end, message));
        }
        let group = self.modified_group(start, members)?;
        Ok(self.node(start, Syntax::Group(group)))
    }

    /// Reads the modifiers as if for a term of as many dice, of which nothing else is known.
    fn modified_group(&mut self, start: usize, members: Vec<Id>) -> Result<Group> {
        let count = match members[..] {
            [only] => self
                .tree
                .summed_dice(only)
                .and_then(|terms| terms.iter().try_fold(0_i64, |sum, term| sum.checked_add(term.kept()?))),
            _ => Some(members.len() as i64),
        };
        let count = count.map_or(Amount::Usual, Amount::Number);
        let mut term = Term { count, die: Die::Numbered(Amount::Usual), modifiers: Vec::new() };
        self.stepped = None;
        let tally = self.modifiers(start, &mut term, true)?;
        if let Some(span) = self.stepped.take()
            && members.iter().any(|member| self.tree.may_be_fractional(*member, &[]))
        {
            return Err(mistake(
                span,
                "`<` and `>` select among whole totals only; round them with `floor`, or write `<=` or `>=`",
            ));
        }
        let pooled = members.len() == 1 && (tally.is_some() || !term.modifiers.is_empty());
        Ok(Group { members, modifiers: term.modifiers, tally, pooled })
    }
}

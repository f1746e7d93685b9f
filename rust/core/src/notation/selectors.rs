//! Reads selectors, and joins those that Roll20 and Avrae take as alternatives.

use smallvec::smallvec;

use super::Dialect;
use super::parser::Parser;
use super::scanner::{mistake, too_large};
use super::syntax::{Amount, Operator, Relation, Syntax};
use crate::Result;
use crate::program::{Comparison, Range, Selector, Term};

const WHAT: &str = "a selector's value";

impl Parser<'_> {
    /// The selector that comes next, if one does, in the term that begins at `term_start`.
    pub fn selector(&mut self, term_start: usize, term: &Term<Amount>) -> Result<Option<Selector<Amount>>> {
        let start = self.scanner.at;
        let selector = match self.scanner.relation() {
            Some((Relation::Unequal, _)) => return Ok(None),
            Some((relation, length)) => {
                self.scanner.advance(length);
                let value = self.signed_amount(WHAT)?;
                self.inclusive(term_start, start, relation, value)?
            }
            None => match self.amount(WHAT)? {
                Some(value) => Selector { comparison: Comparison::Equal, value },
                None => return Ok(None),
            },
        };
        let Amount::Number(number) = selector.value else { return Ok(Some(selector)) };
        if self.dialect.is_some() || term.could_match(selector.map(|_| number)) {
            return Ok(Some(selector));
        }
        let sign = match selector.comparison {
            Comparison::Equal => "==",
            Comparison::AtMost => "<=",
            Comparison::AtLeast => ">=",
        };
        let dice = self.scanner.quote(term_start..start);
        let mut message =
            format!("no face matches this selector: write `{dice}{sign}({number})` if that is meant");
        if !dice.ends_with(['s', 'f', 'S', 'F', 'y', 't']) {
            message += &format!(", or `({dice}){sign}{number}` to compare the total");
        }
        Err(mistake(start..self.scanner.end, message.replace("!==(", "!(")))
    }

    fn inclusive(
        &mut self,
        term_start: usize,
        start: usize,
        relation: Relation,
        value: Amount,
    ) -> Result<Selector<Amount>> {
        let (comparison, step, sign) = match relation {
            Relation::Below => (Comparison::AtMost, -1, "<="),
            Relation::Above => (Comparison::AtLeast, 1, ">="),
            Relation::AtMost => return Ok(Selector { comparison: Comparison::AtMost, value }),
            Relation::AtLeast => return Ok(Selector { comparison: Comparison::AtLeast, value }),
            Relation::Equal | Relation::Unequal => {
                return Ok(Selector { comparison: Comparison::Equal, value });
            }
        };
        let value = match (self.dialect, value) {
            (None, _) => {
                let (dice, typed) = (self.scanner.quote(term_start..start), self.since(start + 1));
                let stepped = value.number().map_or(format!("({typed}{step:+})"), |number| {
                    (i128::from(number) + i128::from(step)).to_string()
                });
                let message = format!(
                    "tools disagree on whether `{}` includes {typed}: write `{dice}{sign}{typed}` to include it \
                     (Roll20), or `{dice}{sign}{stepped}` to leave it out (Foundry, Avrae)",
                    relation.spelling()
                );
                return Err(mistake(start..self.scanner.end, message));
            }
            (Some(Dialect::Roll20), _) | (_, Amount::Usual) => value,
            (_, Amount::Number(number)) => {
                Amount::Number(number.checked_add(step).ok_or_else(|| too_large(start..self.scanner.end))?)
            }
            (_, Amount::Computed(inner)) => {
                let operator = if step < 0 { Operator::Subtract } else { Operator::Add };
                let one = self.node(start, Syntax::Number(1));
                Amount::Computed(self.node(start, Syntax::Chain(inner, smallvec![(operator, one)])))
            }
        };
        Ok(Selector { comparison, value })
    }
}

/// One selector for the dice that either matches, among these values, if there is one.
pub(super) fn either(
    first: Selector<Amount>,
    second: Selector<Amount>,
    values: Range,
) -> Option<Selector<Amount>> {
    let matched = |selector: Selector<Amount>| {
        let number = selector.value.number()?;
        let low = if selector.comparison == Comparison::AtMost { i64::MIN } else { number };
        let high = if selector.comparison == Comparison::AtLeast { i64::MAX } else { number };
        Some(Range::new(low.max(values.low), high.min(values.high)))
    };
    let (a, b) = (matched(first)?, matched(second)?);
    if b.low > b.high || b.within(a) {
        return Some(first);
    }
    if a.low > a.high || a.within(b) {
        return Some(second);
    }
    let (both, touching) = (a.union(b), a.low.max(b.low) <= a.high.min(b.high).saturating_add(1));
    let (comparison, value) = match touching {
        true if both.low == values.low => (Comparison::AtMost, both.high),
        true if both.high == values.high => (Comparison::AtLeast, both.low),
        _ => return None,
    };
    Some(Selector { comparison, value: Amount::Number(value) })
}

//! Reads the selectors that say which dice a modifier is for.

use smallvec::smallvec;

use super::Dialect;
use super::parser::Parser;
use super::scanner::{mistake, too_large};
use super::syntax::{Amount, Operator, Relation, Syntax};
use crate::Result;
use crate::program::{Comparison, Selector, Term};

impl Parser<'_> {
    /// The selector that comes next, if one does, in the term that begins at `term_start`.
    pub fn selector(&mut self, term_start: usize, term: &Term<Amount>) -> Result<Option<Selector<Amount>>> {
        const WHAT: &str = "a selector's value";
        let start = self.scanner.at;
        let Some((relation, length)) =
            self.scanner.relation().filter(|(relation, _)| *relation != Relation::Unequal)
        else {
            return Ok(self.amount(WHAT)?.map(|value| Selector { comparison: Comparison::Equal, value }));
        };
        self.scanner.advance(length);
        let (comparison, step) = relation.inclusive();
        let included = Selector { comparison, value: self.signed_amount(WHAT)? };
        if step == 0 || self.speaks(Dialect::Roll20) {
            return Ok(Some(included));
        }
        let excluded = Selector { comparison, value: self.stepped(start, included.value, step)? };
        match self.dialect {
            None => Err(self.included_or_not(term_start, start, term, [included, excluded])),
            Some(_) => Ok(Some(excluded)),
        }
    }

    fn stepped(&mut self, start: usize, value: Amount, step: i64) -> Result<Amount> {
        self.stepped = Some(start..self.scanner.end);
        if let Amount::Computed(inner) = value {
            let operator = if step < 0 { Operator::Subtract } else { Operator::Add };
            let one = self.node(start, Syntax::Number(1));
            return Ok(Amount::Computed(self.node(start, Syntax::Chain(inner, smallvec![(operator, one)]))));
        }
        let number = value.number().and_then(|number| number.checked_add(step));
        number.map(Amount::Number).ok_or_else(|| too_large(start..self.scanner.end))
    }

    /// The selector of the modifier that begins at `word_start`, which has no default.
    pub fn needed_selector(
        &mut self,
        term_start: usize,
        word_start: usize,
        term: &Term<Amount>,
    ) -> Result<Selector<Amount>> {
        let start = self.scanner.at;
        let Some(selector) = self.selector(term_start, term)? else {
            let (word, dice) = (self.since(word_start), self.since(term_start));
            return Err(mistake(
                word_start..self.scanner.end,
                format!("`{word}` needs a selector, as in `{dice}=1` or `{dice}>=2`"),
            ));
        };
        self.check_matches_a_face(term_start, start, term, selector, false)?;
        Ok(selector)
    }

    /// The selector of a reroll or explosion.
    pub fn trigger(&mut self, term_start: usize, term: &Term<Amount>) -> Result<Selector<Amount>> {
        let (start, bare_number) = (self.scanner.at, self.scanner.at_number());
        let Some(selector) = self.selector(term_start, term)? else {
            return Ok(Selector { comparison: Comparison::Equal, value: Amount::Usual });
        };
        if self.speaks(Dialect::Foundry) && bare_number && self.scanner.relation().is_some() {
            let message = format!(
                "Foundry reads this number as the most extra dice for the whole term, \
                 which is not supported; \
                 `cap` bounds each die, as in `3d6!>=5cap2`, and `({})` gives a total to compare",
                self.since(term_start)
            );
            return Err(mistake(start..self.scanner.end, message));
        }
        self.check_matches_a_face(term_start, start, term, selector, true)?;
        Ok(selector)
    }
}

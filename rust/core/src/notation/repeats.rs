//! Roll20 and Avrae read a repeated modifier, such as `r1r2`, as one that matches either selector.

use super::Dialect::{Avrae, Roll20};
use super::parser::Parser;
use super::scanner::mistake;
use super::syntax::Amount;
use crate::Result;
use crate::program::{Comparison, Modifier, Range, Selector, Term};

impl Parser<'_> {
    /// Adds the modifier that begins at `start`, or joins it to the one before.
    #[inline(always)]
    pub fn add(&self, start: usize, term: &mut Term<Amount>, modifier: Modifier<Amount>) -> Result<()> {
        let joins = self.speaks(Avrae) || self.speaks(Roll20) && modifier.throws_more();
        let Some(last) = term.modifiers.pop_if(|_| joins) else {
            term.modifiers.push(modifier);
            return Ok(());
        };
        self.join(start, term, last, modifier)
    }

    fn join(
        &self,
        start: usize,
        term: &mut Term<Amount>,
        last: Modifier<Amount>,
        modifier: Modifier<Amount>,
    ) -> Result<()> {
        use Modifier::*;
        let drops = |modifier: &Modifier<Amount>| matches!(modifier, Drop(..) | DropMatching(_));
        let after_drop = term.modifiers.last().is_some_and(drops);
        let either = |first, second| either(first, second, term.values());
        let joined = match (last, modifier) {
            (Reroll { selector: a, once }, Reroll { selector: b, once: same }) if once == same => {
                either(a, b).map(|selector| Reroll { selector, once })
            }
            (Explode { selector: a, style, depth }, Explode { selector: b, style: same, .. })
                if style == same =>
            {
                either(a, b).map(|selector| Explode { selector, style, depth })
            }
            (KeepMatching(a), KeepMatching(b)) => either(a, b).map(KeepMatching),
            (Keep(end, Amount::Number(a)), Keep(same, Amount::Number(b))) if end == same => {
                Some(Keep(end, Amount::Number(a.max(b))))
            }
            (Drop(end, Amount::Number(a)), Drop(same, Amount::Number(b))) if end == same => {
                Some(Drop(end, Amount::Number(a.max(b))))
            }
            (Drop(..), Drop(..)) if after_drop => None,
            (Keep(..) | KeepMatching(_), Keep(..) | KeepMatching(_)) | (DropMatching(_), Drop(..)) => None,
            _ => {
                term.modifiers.extend([last, modifier]);
                return Ok(());
            }
        };
        let message = "this dialect takes a repeated modifier as one that matches either selector, \
                       which is supported only where one selector such as `<=2` says the same; \
                       with no dialect they apply in turn";
        term.modifiers.push(joined.ok_or_else(|| mistake(start..self.scanner.end, message))?);
        Ok(())
    }
}

/// One selector for the dice that either matches, among these values, if there is one.
fn either(first: Selector<Amount>, second: Selector<Amount>, values: Range) -> Option<Selector<Amount>> {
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

//! Reads the modifiers after dice or a group. Most of what the tools disagree on is settled or refused here.

use super::Dialect::{Avrae, Foundry, Roll20};
use super::parser::Parser;
use super::scanner::mistake;
use super::selectors::either;
use super::syntax::{Amount, Relation, Tally};
use crate::program::{Comparison, End, Explosion, Modifier, Selector, Term};
use crate::{Error, Result};

/// Each modifier is a pass over all the dice.
const MOST_MODIFIERS: usize = 50;
const USUAL: Selector<Amount> = Selector { comparison: Comparison::Equal, value: Amount::Usual };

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
    /// A spelling whose meaning depends on the dialect.
    Bare(u8),
}

/// The counting modifiers read so far.
#[derive(Default)]
struct Counts {
    successes: Option<Selector<Amount>>,
    failures: Option<Selector<Amount>>,
    deducted: Option<Selector<Amount>>,
}

impl Counts {
    fn any(&self) -> bool {
        self.successes.or(self.failures).or(self.deducted).is_some()
    }
}

impl Parser<'_> {
    /// The longest modifier that comes next, with its length.
    #[inline(always)]
    pub fn modifier_word(&self) -> Option<(Word, usize)> {
        self.word_at(self.scanner.at)
    }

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
            (letter @ (b'k' | b'd' | b'p' | b'r' | b'x' | b'f'), _) => (Word::Bare(letter), 1),
            _ => return None,
        })
    }

    /// Whether the letters that come next are a word of prose, though they start like a modifier.
    /// `dex` would otherwise drop a die and explode twice.
    pub fn at_prose(&self, first_length: usize) -> bool {
        let start = self.scanner.at;
        let end = start + self.scanner.run(|byte| byte.is_ascii_alphabetic());
        let (mut place, mut words) = (start + first_length, 1);
        while place < end {
            let Some((_, length)) = self.word_at(place) else { return true };
            (place, words) = (place + length, words + 1);
        }
        let selects = matches!(self.scanner.byte(end), b'0'..=b'9' | b'=' | b'<' | b'>' | b'(' | b'@');
        words > 1 && !selects && (self.scanner.end < start || words > 2 && words == end - start)
    }

    /// Adds modifiers to the term that begins at `term_start`, and returns how it is counted.
    pub fn modifiers(
        &mut self,
        term_start: usize,
        term: &mut Term<Amount>,
        group: bool,
    ) -> Result<Option<Tally>> {
        let mut counts = Counts::default();
        loop {
            let start = self.scanner.at;
            let relation = self.scanner.relation().map(|(relation, _)| relation);
            if relation == Some(Relation::Unequal) {
                if group || self.speaks(Avrae) || self.scanner.peek() != b'!' {
                    break;
                } else if !self.speaks(Roll20) {
                    return Err(self.explode_or_unequal(term_start));
                }
            } else if relation.is_some() && self.speaks(Roll20) && counts.successes.is_none() {
                counts.successes = self.selector(term_start, term)?;
                continue;
            }
            let Some((word, length)) = self.modifier_word() else { break };
            if self.at_prose(length) {
                return Err(self.unknown_word());
            }
            self.scanner.advance(length);
            let meaning = if let Word::Bare(letter) = word {
                self.settle(term_start, start, letter, term)?
            } else {
                word
            };
            if let Word::Successes | Word::Failures | Word::Deducted = meaning {
                self.count(term_start, start, meaning, term, &mut counts)?;
                continue;
            }
            let Some(modifier) = self.modifier(term_start, start, meaning, term)? else { continue };
            let span = start..self.scanner.end;
            // Roll20 counts last wherever the count is written.
            if counts.any() && (!self.speaks(Roll20) || word == Word::Bare(b'd')) {
                let message = format!(
                    "counting comes last: move `{}` before it, as in `5d10!cs>=7`",
                    self.since(start)
                );
                return Err(mistake(span, message));
            }
            if group && modifier.throws_more() {
                return Err(mistake(
                    span,
                    "a group cannot reroll or explode; put this on the dice inside it",
                ));
            }
            if term.modifiers.len() == MOST_MODIFIERS {
                return Err(Error::limit(format!(
                    "past the limit of {MOST_MODIFIERS} modifiers on one term"
                ))
                .at(span));
            }
            if word == Word::Bare(b'd') && self.dialect.is_none() {
                self.check_leaves_a_die(term_start, start, term, modifier)?;
            }
            self.add(start, term, modifier)?;
        }
        let complaint = match counts {
            Counts { successes: None, failures: None, deducted: None } => return Ok(None),
            Counts { successes: Some(_), failures: Some(_), .. } => {
                "`cs` and `cf` each make the total; to take failures off the successes, write `df` for `cf`"
            }
            Counts { successes: Some(counted), deducted, .. } => {
                return Ok(Some(Tally { counted, failures: false, deducted }));
            }
            Counts { failures: Some(counted), deducted: None, .. } => {
                return Ok(Some(Tally { counted, failures: true, deducted: None }));
            }
            _ if self.speaks(Roll20) => {
                "failures are taken off successes, so count those too, as in `5d10>7f1`"
            }
            _ => {
                "`df` takes failures off successes, so it needs `cs`, as in `5d10cs>=7df1`; `cf` counts failures alone"
            }
        };
        Err(mistake(term_start..self.scanner.end, complaint))
    }

    /// What a dialect means by the letter just taken. `a` stands for `ra`.
    fn settle(&mut self, term_start: usize, start: usize, letter: u8, term: &Term<Amount>) -> Result<Word> {
        let before_number = self.scanner.at_number() || matches!(self.scanner.peek(), b'(' | b'@');
        Ok(match (letter, self.dialect) {
            (b'k', Some(Avrae)) => Word::Only,
            (b'p', Some(Avrae)) => Word::Omit,
            (b'a', Some(Avrae)) => Word::Explode(Explosion::Single, None),
            (b'k', _) => Word::Keep(End::Highest),
            (b'd', _) => Word::Drop(End::Lowest),
            (b'f', Some(Roll20)) => Word::Deducted,
            (b'r', Some(Roll20)) => Word::Reroll { once: false },
            (b'r', Some(Foundry)) => Word::Reroll { once: true },
            (b'x', dialect) if dialect == Some(Foundry) || !before_number => {
                Word::Explode(Explosion::Separate, None)
            }
            _ => return Err(self.unsettled(term_start, start, letter, term)),
        })
    }

    #[cold]
    fn unsettled(&mut self, term_start: usize, start: usize, letter: u8, term: &Term<Amount>) -> Error {
        let (dice, after) = (self.scanner.quote(term_start..start), self.scanner.at);
        let strict = matches!(self.scanner.relation(), Some((Relation::Below | Relation::Above, _)));
        let mut selector_in = |dialect| {
            (self.dialect, self.scanner.at, self.scanner.end) = (Some(dialect), after, after);
            match self.selector(term_start, term) {
                Ok(Some(selector)) if strict => self.tree.selector_text(selector),
                _ => self.since(after),
            }
        };
        let (inclusive, selector) = (selector_in(Roll20), selector_in(Foundry));
        let message = match letter {
            b'r' => format!(
                "tools disagree on how often `r` rerolls: write `{dice}ro{selector}` to reroll once (Foundry), \
                 or `{dice}rr{inclusive}` to reroll until it stops matching (Roll20)"
            ),
            b'x' => format!(
                "`x` could multiply or explode: write `{dice}*{selector}` to multiply, or `{dice}!{selector}` to \
                 explode on {selector} (Foundry)"
            ),
            b'a' => format!("`ra` is Avrae's: write `{dice}xs{selector}` to add one die if any matches, or use that dialect"),
            b'f' => "`f` is Roll20's: write `df` to take failures off successes, or `cf` to count them".into(),
            _ => "`p` is Avrae's: write `dl` or `dh` to drop the lowest or highest dice, or `omit=1` to drop by face".into(),
        };
        mistake(start..self.scanner.end.max(start + 1), message)
    }

    #[cold]
    fn explode_or_unequal(&mut self, term_start: usize) -> Error {
        let (start, dice) = (self.scanner.at, self.since(term_start));
        self.scanner.advance(2);
        let after = self.scanner.at;
        let value = self.signed_amount("a number").map_or("…".into(), |_| self.since(after));
        let message = format!(
            "`!=` after dice could explode or compare: write `{dice}e={value}` to explode on {value} (Roll20), \
             or `({dice})!={value}` for not equal (Avrae)"
        );
        mistake(start..start + 2, message)
    }

    fn check_leaves_a_die(
        &self,
        term_start: usize,
        start: usize,
        term: &Term<Amount>,
        drop: Modifier<Amount>,
    ) -> Result<()> {
        let Modifier::Drop(_, Amount::Number(count)) = drop else { return Ok(()) };
        if term.kept().is_none_or(|kept| count < kept) {
            return Ok(());
        }
        let dice = self.scanner.quote(term_start..start);
        let message = format!(
            "this drops every die: write `{dice}+d{count}` to add a die, or `{dice}dl{count}` to drop them"
        );
        Err(mistake(start..self.scanner.end, message))
    }

    fn needed_selector(
        &mut self,
        term_start: usize,
        start: usize,
        term: &Term<Amount>,
    ) -> Result<Selector<Amount>> {
        self.selector(term_start, term)?.ok_or_else(|| {
            let (word, dice) = (self.since(start), self.since(term_start));
            mistake(
                start..self.scanner.end,
                format!("`{word}` needs a selector, as in `{dice}=1` or `{dice}>=2`"),
            )
        })
    }

    fn count(
        &mut self,
        term_start: usize,
        start: usize,
        word: Word,
        term: &Term<Amount>,
        counts: &mut Counts,
    ) -> Result<()> {
        if self.speaks(Roll20) && word != Word::Deducted {
            // These only colour a die in Roll20.
            return self.selector(term_start, term).map(drop);
        }
        let slot = match word {
            Word::Successes => &mut counts.successes,
            Word::Failures => &mut counts.failures,
            _ => &mut counts.deducted,
        };
        match slot.replace(self.needed_selector(term_start, start, term)?) {
            None => Ok(()),
            Some(_) => Err(mistake(
                start..self.scanner.end,
                "these dice are already counted; use one selector such as `>=7`",
            )),
        }
    }

    /// Reads what follows a modifier's word. `cap` changes the modifier before it, and gives none.
    fn modifier(
        &mut self,
        term_start: usize,
        start: usize,
        word: Word,
        term: &mut Term<Amount>,
    ) -> Result<Option<Modifier<Amount>>> {
        let one = Amount::Number(1);
        Ok(Some(match word {
            Word::Keep(end) => Modifier::Keep(end, self.amount("a number of dice to keep")?.unwrap_or(one)),
            Word::Drop(end) => Modifier::Drop(end, self.amount("a number of dice to drop")?.unwrap_or(one)),
            Word::Only => Modifier::KeepMatching(self.needed_selector(term_start, start, term)?),
            Word::Omit => Modifier::DropMatching(self.needed_selector(term_start, start, term)?),
            Word::Min => Modifier::AtLeast(self.signed_amount("the least that a die counts")?),
            Word::Max => Modifier::AtMost(self.signed_amount("the most that a die counts")?),
            Word::Reroll { once } => Modifier::Reroll { selector: self.trigger(term_start, term)?, once },
            Word::Explode(style, depth) => {
                Modifier::Explode { selector: self.trigger(term_start, term)?, style, depth }
            }
            _ => {
                let cap = u32::try_from(self.whole_number("the most times that a die explodes")?);
                let (Some(Modifier::Explode { depth, .. }), Ok(cap)) = (term.modifiers.last_mut(), cap)
                else {
                    let message =
                        "`cap` says how often a die may explode, straight after the explosion: `3d6!cap2`";
                    return Err(mistake(start..self.scanner.end, message));
                };
                *depth = Some(depth.map_or(cap, |depth| depth.min(cap)));
                return Ok(None);
            }
        }))
    }

    /// The selector of a reroll or explosion.
    fn trigger(&mut self, term_start: usize, term: &Term<Amount>) -> Result<Selector<Amount>> {
        let (start, bare_number) = (self.scanner.at, self.scanner.at_number());
        let selector = self.selector(term_start, term)?;
        if self.speaks(Foundry) && bare_number && self.scanner.relation().is_some() {
            let message = format!(
                "Foundry reads this number as the most extra dice for the whole term, which is not supported; \
                 `cap` bounds each die, as in `3d6!>=5cap2`, and `({})` compares the total",
                self.since(term_start)
            );
            return Err(mistake(start..self.scanner.end, message));
        }
        Ok(selector.unwrap_or(USUAL))
    }

    /// In Avrae, and for Roll20's rerolls and explosions, a modifier said twice in a row is one with both selectors.
    fn add(&self, start: usize, term: &mut Term<Amount>, modifier: Modifier<Amount>) -> Result<()> {
        use Modifier::*;
        let avrae = self.speaks(Avrae);
        let joins = avrae || self.speaks(Roll20) && modifier.throws_more();
        let Some(last) = term.modifiers.pop_if(|_| joins) else {
            term.modifiers.push(modifier);
            return Ok(());
        };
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
            (Keep(..) | KeepMatching(_), Keep(..) | KeepMatching(_)) | (DropMatching(_), Drop(..)) => None,
            _ => {
                term.modifiers.extend([last, modifier]);
                return Ok(());
            }
        };
        let message = "this dialect takes a repeated modifier as one that matches either selector, which is supported \
                       only where one selector such as `<=2` says the same; with no dialect they apply in turn";
        term.modifiers.push(joined.ok_or_else(|| mistake(start..self.scanner.end, message))?);
        Ok(())
    }
}

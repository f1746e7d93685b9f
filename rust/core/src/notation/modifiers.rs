//! Reads the modifiers after dice or a group. Most of what the tools disagree on is settled here.

use super::Dialect::{Avrae, Foundry, Roll20};
use super::parser::Parser;
use super::scanner::{END, mistake};

use super::syntax::{Amount, Relation, Tally};
use super::words::Word;
use crate::program::{End, Explosion, Modifier, Selector, Term};
use crate::{Error, Result};

/// Each modifier is a pass over all the dice.
const MOST_MODIFIERS: usize = 50;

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
    /// Whether what most often follows a term comes next.
    #[inline(always)]
    pub fn past_modifiers(&self) -> bool {
        matches!(self.scanner.peek(), b'+' | b'-' | b'*' | b'/' | b')' | END)
    }

    /// Adds modifiers to the term that begins at `term_start`, and returns how it is counted.
    pub fn modifiers(
        &mut self,
        term_start: usize,
        term: &mut Term<Amount>,
        group: bool,
    ) -> Result<Option<Box<Tally>>> {
        let mut counts = Counts::default();
        while !self.past_modifiers() {
            let start = self.scanner.at;
            let relation = self.scanner.relation().map(|(relation, _)| relation);
            if relation == Some(Relation::Unequal) {
                if group || self.speaks(Avrae) || self.scanner.peek() != b'!' {
                    break;
                } else if !self.speaks(Roll20) {
                    return Err(self.explode_or_unequal(term_start, term));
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
                return Ok(Some(Box::new(Tally { counted, failures: false, deducted })));
            }
            Counts { failures: Some(counted), deducted: None, .. } => {
                return Ok(Some(Box::new(Tally { counted, failures: true, deducted: None })));
            }
            _ if self.speaks(Roll20) => {
                "failures are taken off successes, so count those too, as in `5d10>7f1`"
            }
            _ => {
                "`df` takes failures off successes, so it needs `cs`, as in `5d10cs>=7df1`; \
                 `cf` counts failures alone"
            }
        };
        Err(mistake(term_start..self.scanner.end, complaint))
    }

    /// What a dialect means by the letter just taken. `a` stands for `ra`.
    fn settle(&mut self, term_start: usize, start: usize, letter: u8, term: &Term<Amount>) -> Result<Word> {
        let spaced_die = self.scanner.end < self.scanner.at && self.at_die();
        let before_number =
            spaced_die || self.scanner.at_number() || matches!(self.scanner.peek(), b'(' | b'@');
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

    /// Reads what follows a modifier's word. `cap` changes the modifier before it, and so gives none.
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
            Word::Sort => return Ok(None),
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
}

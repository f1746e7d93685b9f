//! Refuses text that has more than one reading, giving each reading in a spelling that works.

use super::Dialect::{Foundry, Roll20};
use super::parser::Parser;
use super::scanner::mistake;
use super::syntax::{Amount, Expression, Id, Relation, Syntax};
use crate::program::{Comparison, Modifier, Selector, Term};
use crate::{Error, Result};

/// For several dice compared with a number that one of them can show, or a name for one.
#[cold]
pub(super) fn count_or_total(tree: &Expression, left: Id, relation: Relation, right: Id) -> Error {
    let (dice, sign, value) =
        (tree.text_of(tree.bare(left)), relation.spelling(), tree.text_of(tree.bare(right)));
    let counts = match (relation, tree.unlabelled(left), tree.literal(right)) {
        (Relation::Above | Relation::Below, Syntax::Dice(term, _), Some(number)) => {
            let (comparison, step) = relation.inclusive();
            let strict = Selector { comparison, value: Amount::Number(number.saturating_add(step)) };
            format!(
                "`{dice}cs{sign}={value}` (Roll20) or `{}`",
                tree.selecting_text(&format!("{dice}cs"), strict, term)
            )
        }
        (Relation::Above | Relation::Below, ..) => format!("`{dice}cs{sign}={value}`"),
        _ => format!("`{dice}cs{}{value}`", sign.replace("==", "=")),
    };
    let message = format!(
        "this could count dice or compare their total: write {counts} to count, \
         or `({dice}){sign}{value}` to compare"
    );
    mistake(tree.span(left).start..tree.span(right).end, message)
}

impl Parser<'_> {
    /// For a letter, just taken, that the dialect gives no meaning.
    #[cold]
    pub fn unsettled(&mut self, term_start: usize, start: usize, letter: u8, term: &Term<Amount>) -> Error {
        let (dice, after, end) = (self.scanner.quote(term_start..start), self.scanner.at, self.scanner.end);
        let mut reading = |dialect, word: &str| {
            self.dialect = Some(dialect);
            self.scanner.rewind(after, end);
            match self.selector(term_start, term) {
                Ok(Some(selector)) => self.tree.selecting_text(&format!("{dice}{word}"), selector, term),
                _ => format!("{dice}{word}"),
            }
        };
        let message = match letter {
            b'r' => format!(
                "tools disagree on how often `r` rerolls: write `{}` to reroll once (Foundry), \
                 or `{}` to reroll until it stops matching (Roll20)",
                reading(Foundry, "ro"),
                reading(Roll20, "rr")
            ),
            b'x' => {
                let explode = reading(Foundry, "!");
                format!(
                    "`x` could multiply or explode: write `{dice}*{}` to multiply, \
                     or `{explode}` to explode (Foundry)",
                    self.since(after)
                )
            }
            b'a' => format!(
                "`ra` is Avrae's: write `{}` to add one die if any matches, or use that dialect",
                reading(Foundry, "xs")
            ),
            b'f' => {
                "`f` is Roll20's: write `df` to take failures off successes, or `cf` to count them".into()
            }
            _ => "`p` is Avrae's: write `dl` or `dh` to drop the lowest or highest dice, \
                  or `omit=1` to drop by face"
                .into(),
        };
        mistake(start..self.scanner.end, message)
    }

    #[cold]
    pub fn explode_or_unequal(&mut self, term_start: usize, term: &Term<Amount>) -> Error {
        let (start, dice) = (self.scanner.at, self.since(term_start));
        self.scanner.advance(2);
        let after = self.scanner.at;
        let value = self.signed_amount("a number").unwrap_or(Amount::Usual);
        let selector = Selector { comparison: Comparison::Equal, value };
        let (explode, value) =
            (self.tree.selecting_text(&format!("{dice}!"), selector, term), self.since(after));
        let message = format!(
            "`!=` after dice could explode or compare: write `{explode}` to explode (Roll20), \
             or `({dice})!={value}` for not equal (Avrae)"
        );
        mistake(start..start + 2, message)
    }

    /// For a bare `<` or `>`, just taken with its value, read in each of the two ways.
    #[cold]
    pub fn included_or_not(
        &self,
        term_start: usize,
        start: usize,
        term: &Term<Amount>,
        readings: [Selector<Amount>; 2],
    ) -> Error {
        let dice = self.scanner.quote(term_start..start);
        let [included, excluded] = readings.map(|selector| self.tree.selecting_text(&dice, selector, term));
        let message = format!(
            "tools disagree on whether `{}` includes {}: write `{included}` to include it (Roll20), \
             or `{excluded}` to leave it out (Foundry, Avrae)",
            self.since(start),
            self.since(start + 1)
        );
        mistake(start..self.scanner.end, message)
    }

    /// For the selector just taken. It is `optional` if the dice make sense without it.
    pub fn check_matches_a_face(
        &self,
        term_start: usize,
        start: usize,
        term: &Term<Amount>,
        selector: Selector<Amount>,
        optional: bool,
    ) -> Result<()> {
        let Amount::Number(number) = selector.value else { return Ok(()) };
        if self.dialect.is_some() || term.could_match(selector.map(|_| number)) {
            return Ok(());
        }
        let dice = self.scanner.quote(term_start..start);
        let meant = self.tree.selecting_text(&dice, selector, term);
        let sign = match selector.comparison {
            Comparison::Equal => "==",
            Comparison::AtMost => "<=",
            Comparison::AtLeast => ">=",
        };
        let other = if optional {
            format!(", or `({dice}){sign}{number}` to compare the total")
        } else {
            String::new()
        };
        Err(mistake(
            start..self.scanner.end,
            format!("no face matches this selector: write `{meant}` if that is meant{other}"),
        ))
    }

    /// For the bare `d` just taken, with its count.
    pub fn check_leaves_a_die(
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
}

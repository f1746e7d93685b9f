//! Writes the tree out: in its canonical spelling, or with a roll's dice beside each term.

use std::fmt::{self, Write};

use super::compiled::{Fraction, Scene};
use super::marks::Style;
use super::outlook::could_mean_counting;
use super::syntax::{Amount, Expression, Group, Id, Relation, Syntax};
use crate::program::{Modifier, Selector, Term};

/// A few ASCII characters are quicker pushed than copied.
#[inline(always)]
pub(super) fn push_short(out: &mut String, text: &'static str) {
    debug_assert!(text.is_ascii());
    text.bytes().for_each(|byte| out.push(char::from(byte & 0x7F)));
}

#[inline(always)]
pub(super) fn push_number(out: &mut String, number: i64) {
    let digit = |number: u32| char::from(b'0' + (number % 10) as u8);
    let Ok(small @ ..1000) = u32::try_from(number) else { return push_long_number(out, number) };
    if small >= 10 {
        if small >= 100 {
            out.push(digit(small / 100));
        }
        out.push(digit(small / 10));
    }
    out.push(digit(small));
}

#[inline(never)]
fn push_long_number(out: &mut String, number: i64) {
    out.push_str(itoa::Buffer::new().format(number));
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Printer::new(self).canonical())
    }
}

impl Expression {
    pub(super) fn text_of(&self, id: Id) -> String {
        let mut printer = Printer::new(self);
        printer.node(id);
        printer.out
    }

    /// A selector for this term, after the text that leads up to it.
    pub(super) fn selecting_text(
        &self,
        before: &str,
        selector: Selector<Amount>,
        term: &Term<Amount>,
    ) -> String {
        let mut printer = Printer::new(self);
        printer.selecting(before, selector, Some((term, term.modifiers.len())));
        printer.out
    }
}

pub(super) struct Printer<'a> {
    pub tree: &'a Expression,
    pub out: String,
    /// The variables' values, where they are known.
    pub values: &'a [Fraction],
    pub explode_depth: Option<u32>,
    /// The roll being narrated, if one is.
    pub scene: Option<Scene<'a>>,
    /// Inside a group that is one throw, whose dice are shown once at its end.
    pub pooled: bool,
}

impl<'a> Printer<'a> {
    pub fn new(tree: &'a Expression) -> Self {
        Self::onto(String::with_capacity(240), tree)
    }

    #[inline(always)]
    pub fn onto(out: String, tree: &'a Expression) -> Self {
        Self { tree, out, values: &[], explode_depth: None, scene: None, pooled: false }
    }

    pub fn canonical(mut self) -> String {
        let truncated = self.tree.truncates && self.tree.may_be_fractional(self.tree.root(), self.values);
        self.wrapped(truncated.then_some("trunc("), self.tree.root());
        if let Some(comment) = self.tree.comment() {
            self.out.extend([" # ", comment]);
        }
        self.out
    }

    pub fn wrapped(&mut self, opening: Option<&str>, id: Id) {
        let Some(opening) = opening else { return self.node(id) };
        self.out.push_str(opening);
        self.node(id);
        self.out.push(')');
    }

    /// Narration is spaced for reading.
    #[inline(always)]
    fn sign(&mut self, sign: &'static str) {
        if self.scene.is_none() {
            return self.push_sign(sign);
        }
        self.out.push(' ');
        self.push_sign(sign);
        self.out.push(' ');
    }

    #[inline]
    pub fn push_sign(&mut self, sign: &'static str) {
        match self.scene.as_ref().map(|scene| scene.style) {
            Some(Style::Html) => self.text(sign),
            Some(Style::Markdown) if sign == "*" => self.text(sign),
            _ => push_short(&mut self.out, sign),
        }
    }

    fn text(&mut self, text: &str) {
        match &self.scene {
            None => self.out.push_str(text),
            Some(scene) => scene.style.push_text(&mut self.out, text),
        }
    }

    pub fn node(&mut self, id: Id) {
        match self.tree.syntax(id) {
            Syntax::Number(number) => push_number(&mut self.out, *number),
            Syntax::Decimal { digits, places } => {
                let (unit, width) = (10_i64.pow(*places), *places as usize);
                _ = write!(self.out, "{}.{:0width$}", digits / unit, digits % unit);
            }
            Syntax::Variable(place) => self.variable(*place),
            Syntax::Dice(term, tally) => {
                self.term(term);
                self.tally(tally.as_deref(), Some(term));
                if !self.pooled {
                    self.thrown(tally.is_some());
                }
            }
            Syntax::Group(group) => self.group(group),
            Syntax::Negated(inner) => {
                self.out.push('-');
                self.node(*inner);
            }
            Syntax::Chain(first, rest) => {
                self.node(*first);
                for (operator, operand) in rest {
                    self.sign(operator.spelling());
                    self.node(*operand);
                }
            }
            Syntax::Compare { left, relation, right, .. } => {
                let number = self.tree.literal(*right);
                let is_number = number.is_some() || self.is_variable(*right);
                let doubtful = is_number && could_mean_counting(self.tree, *left, number)
                    || self.would_take(*left, *relation);
                self.wrapped(doubtful.then_some("("), *left);
                self.sign(relation.spelling());
                self.node(*right);
            }
            Syntax::Call(function, arguments) => {
                self.out.extend([function.spelling(), "("]);
                self.members(arguments, None);
                self.out.push(')');
            }
            Syntax::Parenthesised(inner) => self.wrapped(Some("("), *inner),
            Syntax::Labelled(inner, labels) => {
                self.node(*inner);
                for label in labels {
                    self.out.push_str(if self.scene.is_some() { " [" } else { "[" });
                    self.text(label);
                    self.out.push(']');
                }
            }
        }
    }

    fn is_variable(&self, id: Id) -> bool {
        match self.tree.unlabelled(id) {
            Syntax::Negated(inner) => self.is_variable(*inner),
            syntax => matches!(syntax, Syntax::Variable(_)),
        }
    }

    /// Whether the text ends in dice that would read this comparison as part of themselves.
    fn would_take(&self, id: Id, relation: Relation) -> bool {
        match self.tree.syntax(id) {
            Syntax::Negated(inner) => self.would_take(*inner, relation),
            Syntax::Chain(_, rest) => rest.last().is_some_and(|(_, last)| self.would_take(*last, relation)),
            Syntax::Dice(term, _) => {
                let open = match term.modifiers.last() {
                    Some(Modifier::Reroll { selector, .. } | Modifier::Explode { selector, .. }) => {
                        selector.value == Amount::Usual
                    }
                    _ => false,
                };
                open || relation == Relation::Unequal
            }
            _ => false,
        }
    }

    fn variable(&mut self, place: usize) {
        let value = self.values.get(place);
        if value.is_none() || self.scene.is_some() {
            self.out.push('@');
            self.text(&self.tree.variables[place]);
        }
        let Some(value) = value else { return };
        if self.scene.is_some() {
            self.out.push(' ');
        } else if value.denominator == 1 && value.numerator >= 0 {
            return value.push(&mut self.out);
        }
        self.out.push('(');
        value.push(&mut self.out);
        self.out.push(')');
    }

    fn members(&mut self, members: &[Id], kept: Option<Vec<bool>>) {
        for (place, member) in members.iter().enumerate() {
            if place > 0 {
                self.out.push_str(if self.scene.is_some() { ", " } else { "," });
            }
            let dropped = kept.as_ref().is_some_and(|kept| !kept[place]);
            // Markdown cannot strike what is already struck, so only the outer mark is made.
            let marks = self.scene.as_mut().filter(|scene| dropped && !scene.struck).map(|scene| {
                scene.struck = true;
                scene.style.struck()
            });
            self.out.extend(marks.map(|[before, _]| before));
            self.node(*member);
            if let (Some([_, after]), Some(scene)) = (marks, &mut self.scene) {
                scene.struck = false;
                self.out.push_str(after);
            }
        }
    }

    fn group(&mut self, group: &Group) {
        let kept = self.scene.as_mut().filter(|_| !group.pooled).and_then(Scene::next_choice);
        self.out.push('{');
        let outer = std::mem::replace(&mut self.pooled, group.pooled);
        self.members(&group.members, kept);
        self.pooled = outer;
        self.out.push('}');
        group.modifiers.iter().for_each(|modifier| self.modifier(modifier, None));
        self.tally(group.tally.as_deref(), None);
        if group.pooled {
            self.thrown(group.tally.is_some());
        }
    }

    #[inline(always)]
    fn thrown(&mut self, counted: bool) {
        if let Some(scene) = &mut self.scene {
            scene.push_next_throw(&mut self.out, counted);
        }
    }
}

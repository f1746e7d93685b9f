//! Writes the tree out: in its canonical spelling, or with a roll's dice beside each term.

use std::fmt::{self, Write};

use super::compiled::{Fraction, Scene};
use super::marks::Style;
use super::outlook::could_mean_counting;
use super::syntax::{Amount, Expression, FATE, Function, Group, Id, Operator, Relation, Syntax, Tally};
use crate::program::{Comparison, Die, End, Explosion, Modifier, Pool, Selector, Term};

/// A face of greater weight is written `face:weight` and not repeated.
const MOST_REPEATS: u64 = 3;

pub(super) fn push_number(out: &mut String, number: i64) {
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

    pub(super) fn selector_text(&self, selector: Selector<Amount>) -> String {
        let mut printer = Printer::new(self);
        printer.selector(selector, None);
        printer.out
    }
}

pub(super) struct Printer<'a> {
    tree: &'a Expression,
    pub out: String,
    /// The variables' values, where they are known.
    pub values: &'a [Fraction],
    pub explode_depth: Option<u32>,
    /// The roll being narrated, if one is.
    pub scene: Option<Scene<'a>>,
    /// Inside a group that is one throw, whose dice are shown once at its end.
    pooled: bool,
}

impl<'a> Printer<'a> {
    pub fn new(tree: &'a Expression) -> Self {
        Self {
            tree,
            out: String::with_capacity(96),
            values: &[],
            explode_depth: None,
            scene: None,
            pooled: false,
        }
    }

    pub fn canonical(mut self) -> String {
        let truncated = self.tree.truncates && self.may_be_fractional(self.tree.root());
        self.wrapped(truncated.then_some("trunc("), self.tree.root());
        if let Some(comment) = self.tree.comment() {
            self.out.extend([" # ", comment]);
        }
        self.out
    }

    fn may_be_fractional(&self, id: Id) -> bool {
        let any = |ids: &[Id]| ids.iter().any(|id| self.may_be_fractional(*id));
        match self.tree.syntax(self.tree.bare(id)) {
            Syntax::Decimal { .. } => true,
            Syntax::Variable(place) => self.values.get(*place).is_none_or(|value| value.denominator != 1),
            Syntax::Negated(inner) => any(&[*inner]),
            Syntax::Chain(first, rest) => {
                any(&[*first])
                    || rest.iter().any(|(operator, next)| *operator == Operator::Divide || any(&[*next]))
            }
            Syntax::Group(Group { members, .. })
            | Syntax::Call(Function::Abs | Function::Min | Function::Max, members) => any(members),
            _ => false,
        }
    }

    fn wrapped(&mut self, opening: Option<&str>, id: Id) {
        self.out.extend(opening);
        self.node(id);
        self.out.extend(opening.map(|_| ')'));
    }

    /// Narration is spaced for reading, and is escaped.
    fn sign(&mut self, sign: &str) {
        match &self.scene {
            None => self.out.push_str(sign),
            Some(scene) => {
                self.out.push(' ');
                match (scene.style, sign) {
                    (Style::Markdown, "*") | (Style::Html, _) => scene.style.push_text(&mut self.out, sign),
                    _ => self.out.push_str(sign),
                }
                self.out.push(' ');
            }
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
                self.tally(*tally, Some(term));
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
                let open = matches!(
                    term.modifiers.last(),
                    Some(Modifier::Reroll { selector, .. } | Modifier::Explode { selector, .. }) if selector.value == Amount::Usual
                );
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
        _ = match value {
            None => Ok(()),
            Some(value) if self.scene.is_some() => write!(self.out, " ({value})"),
            Some(value) if value.denominator == 1 && value.numerator > i64::MIN => {
                write!(self.out, "{value}")
            }
            Some(value) => write!(self.out, "({value})"),
        };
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
        self.tally(group.tally, None);
        if group.pooled {
            self.thrown(group.tally.is_some());
        }
    }

    fn thrown(&mut self, counted: bool) {
        if let Some(scene) = &mut self.scene {
            scene.push_next_throw(&mut self.out, counted);
        }
    }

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

    fn amount(&mut self, amount: Amount) {
        match amount {
            Amount::Number(number) => push_number(&mut self.out, number),
            Amount::Computed(id) => {
                let outer = std::mem::take(&mut self.pooled);
                let bracketed = matches!(self.tree.syntax(id), Syntax::Parenthesised(_));
                self.wrapped((!bracketed).then_some("("), id);
                self.pooled = outer;
            }
            Amount::Usual => {}
        }
    }

    fn term(&mut self, term: &Term<Amount>) {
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

    fn tally(&mut self, tally: Option<Tally>, term: Option<&Term<Amount>>) {
        let Some(tally) = tally else { return };
        let seen = term.map(|term| (term, term.modifiers.len()));
        self.out.push_str(if tally.failures { "cf" } else { "cs" });
        self.selector(tally.counted, seen);
        if let Some(deducted) = tally.deducted {
            self.out.push_str("df");
            self.selector(deducted, seen);
        }
    }

    fn modifier(&mut self, modifier: &Modifier<Amount>, seen: Seen) {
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
        self.out.push_str(word);
        self.amount(amount);
    }

    fn selecting(&mut self, word: &str, selector: Selector<Amount>, seen: Seen) {
        if word.starts_with('!') && self.out.ends_with('!') {
            self.out.push(' ');
        }
        self.out.push_str(word);
        self.selector(selector, seen);
    }

    /// Parentheses say that a selector which matches no face is meant, and keep `!=` from being spelt.
    fn selector(&mut self, selector: Selector<Amount>, seen: Seen) {
        let number = selector.value.number();
        let (negative, after_bang) = (number.is_some_and(i64::is_negative), self.out.ends_with('!'));
        let html = self.scene.as_ref().is_some_and(|scene| scene.style == Style::Html);
        self.out.push_str(match selector.comparison {
            Comparison::Equal if negative && !after_bang || self.out.ends_with(['y', 't']) => "=",
            Comparison::Equal => "",
            Comparison::AtMost if html => "&lt;=",
            Comparison::AtLeast if html => "&gt;=",
            Comparison::AtMost => "<=",
            Comparison::AtLeast => ">=",
        });
        let unmatched = number.zip(seen).is_some_and(|(number, (term, applied))| {
            !term.could_match_after(applied, selector.map(|_| number))
        });
        let bracketed = unmatched || negative && self.out.ends_with('!');
        self.out.extend(bracketed.then_some('('));
        self.amount(selector.value);
        self.out.extend(bracketed.then_some(')'));
    }
}

/// The term that a modifier belongs to, and how many of its modifiers come first.
type Seen<'a> = Option<(&'a Term<Amount>, usize)>;

//! Text that is a whole roll: its program, and the story of any faces that the program was run on.

use std::{fmt, slice};

use num_integer::Integer;

use super::lower::Lowering;
use super::marks::{Style, Throw, push_dice};
use super::print::{Printer, push_number};
use super::syntax::{Expression, Tally};
use super::totals::Choice;
use crate::program::{Builder, Node, NodeId, Op, Program, Ratio, Value};
use crate::roll::{Given, Hand, Roller, Source};
use crate::{Error, Limits, Result};

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub numerator: i64,
    pub denominator: i64,
}

impl fmt::Display for Fraction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.denominator {
            1 => write!(formatter, "{}", self.numerator),
            denominator => write!(formatter, "{}/{denominator}", self.numerator),
        }
    }
}

#[derive(Debug)]
pub struct Compiled {
    pub expression: Expression,
    /// One for each of the expression's variables.
    pub values: Vec<Fraction>,
    pub explode_depth: Option<u32>,
    /// It has no inputs, and one output: the rounded total.
    pub program: Program,
    exact: Ratio,
    tallies: Vec<Tally<Value>>,
    choices: Vec<Choice>,
}

impl Compiled {
    pub fn new(
        expression: Expression,
        values: Vec<Fraction>,
        explode_depth: Option<u32>,
        limits: Limits,
    ) -> Result<Self> {
        let mut builder = Builder::new(limits);
        let (exact, tallies, choices) = lower(&expression, &values, explode_depth, &mut builder, None)?;
        let total = match exact.whole() {
            Some(whole) => whole,
            None if expression.truncates => builder.truncate(exact),
            None => builder.floor(exact),
        };
        Ok(Self {
            program: builder.finish([total])?,
            expression,
            values,
            explode_depth,
            exact,
            tallies,
            choices,
        })
    }

    /// The total of one roll. An error points at the text that failed.
    #[inline]
    pub fn roll(&self, roller: &mut Roller, source: &mut impl Source) -> Result<i64> {
        match roller.run(&self.program, &[], source) {
            Ok(()) => Ok(roller.value(self.program.outputs[0])),
            Err(error) => Err(self.located(roller.failed_at(), error)),
        }
    }

    /// Programs keep no spans, so this lowers the text again as far as the step that failed.
    #[cold]
    fn located(&self, step: Option<NodeId>, error: Error) -> Error {
        let (builder, failed) =
            (&mut Builder::new(self.program.limits), step.map(|step| (step, error.clone())));
        lower(&self.expression, &self.values, self.explode_depth, builder, failed).err().unwrap_or(error)
    }

    /// The canonical spelling, which holds the variables' values and the depth of explosions.
    pub fn notation(&self) -> String {
        self.printer().canonical()
    }

    /// About how many bytes it holds, apart from its text. It allows for two lists' spare room, and for what each node keeps on the heap.
    pub fn size(&self) -> usize {
        size_of::<Self>() + 2048 + 4 * size_of::<Node>() * (self.program.nodes.len() + self.expression.len())
    }

    /// Rolls these faces again, to tell how they gave their total.
    pub fn replay<'a>(&'a self, roller: &'a mut Roller, faces: &[i64]) -> Result<Telling<'a>> {
        roller.run(&self.program, &[], &mut Given::new(faces))?;
        Ok(Telling { compiled: self, roller })
    }

    fn printer(&self) -> Printer<'_> {
        let mut printer = Printer::new(&self.expression);
        (printer.values, printer.explode_depth) = (&self.values, self.explode_depth);
        printer
    }
}

#[inline(always)]
fn lower(
    expression: &Expression,
    values: &[Fraction],
    explode_depth: Option<u32>,
    builder: &mut Builder,
    failed: Option<(NodeId, Error)>,
) -> Result<(Ratio, Vec<Tally<Value>>, Vec<Choice>)> {
    let ratios: Vec<_> =
        values.iter().map(|value| Ratio::new(value.numerator.into(), value.denominator.into())).collect();
    let mut lowering = Lowering::new(expression, builder, &ratios)?;
    (lowering.standalone, lowering.explode_depth, lowering.failed) = (true, explode_depth, failed);
    Ok((lowering.value(expression.root())?, lowering.tallies, lowering.choices))
}

/// A roll that has just been replayed.
pub struct Telling<'a> {
    compiled: &'a Compiled,
    roller: &'a Roller,
}

impl Telling<'_> {
    /// The total before rounding.
    pub fn exact(&self) -> Fraction {
        let Ratio { numerator, denominator } = self.compiled.exact;
        let (numerator, denominator) = (self.roller.value(numerator), self.roller.value(denominator));
        if denominator == 1 {
            return Fraction { numerator, denominator };
        }
        let common = numerator.unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
        Fraction { numerator: numerator / common, denominator: denominator / common }
    }

    pub fn throws(&self) -> Vec<Throw> {
        let pools = self.compiled.program.nodes.iter().filter_map(|node| match &node.op {
            Op::Throw(pool) => Some(pool.map(|value| self.roller.value(value))),
            _ => None,
        });
        pools.zip(self.roller.hands()).map(|(pool, hand)| Throw { pool, hand: hand.clone() }).collect()
    }

    pub fn narrate(&self, style: Style) -> String {
        let Self { compiled, roller } = *self;
        let mut printer = compiled.printer();
        let (hands, tallies, choices) =
            (roller.hands().iter(), compiled.tallies.iter(), compiled.choices.iter());
        printer.scene = Some(Scene { style, struck: false, roller, hands, tallies, choices });
        printer.node(compiled.expression.root());
        let (mut out, exact, total) = (printer.out, self.exact(), roller.value(compiled.program.outputs[0]));
        out.push_str(" = ");
        if exact.denominator != 1 {
            let way = if compiled.expression.truncates && exact.numerator < 0 { "up" } else { "down" };
            out.push_str(&format!("{exact}, rounded {way} to "));
        }
        let [before, after] = style.bold();
        out.push_str(before);
        push_number(&mut out, total);
        out.push_str(after);
        if let Some(comment) = compiled.expression.comment() {
            out.push_str(" # ");
            style.push_text(&mut out, comment);
        }
        out
    }
}

/// What happened in a roll, handed out in the order that printing meets it.
pub(super) struct Scene<'a> {
    pub style: Style,
    /// Inside a member of a group that was dropped.
    pub struck: bool,
    roller: &'a Roller,
    hands: slice::Iter<'a, Hand>,
    tallies: slice::Iter<'a, Tally<Value>>,
    choices: slice::Iter<'a, Choice>,
}

impl Scene<'_> {
    pub fn push_next_throw(&mut self, out: &mut String, counted: bool) {
        let tally = if counted { self.tallies.next() } else { None };
        let tally = tally.map(|tally| tally.map(|value| self.roller.value(value)));
        if let Some(hand) = self.hands.next() {
            out.push(' ');
            push_dice(out, hand, tally, if self.struck { Style::Plain } else { self.style });
        }
    }

    /// Which members of the next group of totals were kept.
    pub fn next_choice(&mut self) -> Option<Vec<bool>> {
        self.choices.next()?.kept(|value| self.roller.value(value))
    }
}

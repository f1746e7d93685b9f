//! Text that is a whole roll: its program, and the story of any faces that the program was run on.

use std::slice;

use num_integer::Integer;
use smallvec::SmallVec;

use super::lower::Lowering;
use super::marks::{Style, Throw, push_dice};
use super::print::{Printer, push_number};
use super::syntax::{Expression, Tally};
use super::totals::Choice;
use crate::program::{Builder, Node, NodeId, Op, Program, Ratio, Value};
use crate::roll::{Hand, Roller, Source};
use crate::{Error, Limits, Result};

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fraction {
    pub numerator: i64,
    pub denominator: i64,
}

impl Fraction {
    /// The denominator must be positive.
    #[inline]
    pub fn reduced(numerator: i64, denominator: i64) -> Self {
        if denominator == 1 {
            return Self { numerator, denominator };
        }
        let common = numerator.unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
        Self { numerator: numerator / common, denominator: denominator / common }
    }

    pub fn push(self, out: &mut String) {
        push_number(out, self.numerator);
        if self.denominator != 1 {
            out.push('/');
            push_number(out, self.denominator);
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

/// Holds no roll until it has been built.
impl Default for Compiled {
    fn default() -> Self {
        Self {
            expression: Expression::default(),
            values: Vec::new(),
            explode_depth: None,
            program: Program::empty(Limits::DEFAULT),
            exact: Value::Const(0).into(),
            tallies: Vec::new(),
            choices: Vec::new(),
        }
    }
}

impl Compiled {
    pub fn new(
        expression: Expression,
        values: Vec<Fraction>,
        explode_depth: Option<u32>,
        limits: Limits,
    ) -> Result<Self> {
        let mut compiled = Self { expression, values, explode_depth, ..Self::default() };
        compiled.build(limits).map(|()| compiled)
    }

    /// Makes the program for the expression, values and depth that it now holds, in the memory of the last.
    pub fn build(&mut self, limits: Limits) -> Result<()> {
        let mut builder = Builder::reusing(&mut self.program, limits);
        (self.exact, self.tallies, self.choices) =
            lower(&self.expression, &self.values, self.explode_depth, &mut builder, None)?;
        let total = match self.exact.whole() {
            Some(whole) => whole,
            None if self.expression.truncates => builder.truncate(self.exact),
            None => builder.floor(self.exact),
        };
        self.program = builder.finish([total])?;
        Ok(())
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
        self.printer(String::with_capacity(64)).canonical()
    }

    /// About how many bytes it holds, apart from its text.
    /// It allows for two lists' spare room, and for what each node keeps on the heap.
    pub fn size(&self) -> usize {
        size_of::<Self>() + 2048 + 4 * size_of::<Node>() * (self.program.nodes.len() + self.expression.len())
    }

    /// The story of the roller's last trial, which must be a roll of this.
    pub fn telling<'a>(&'a self, roller: &'a Roller) -> Telling<'a> {
        Telling { compiled: self, roller }
    }

    #[inline(always)]
    fn printer(&self, out: String) -> Printer<'_> {
        let mut printer = Printer::onto(out, &self.expression);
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
    let mut ratios = SmallVec::<[_; 4]>::new();
    for value in values {
        ratios.push(Ratio::new(value.numerator.into(), value.denominator.into()));
    }
    let mut lowering = Lowering::new(expression, builder, &ratios)?;
    (lowering.standalone, lowering.explode_depth, lowering.failed) = (true, explode_depth, failed);
    Ok((lowering.value(expression.root())?, lowering.tallies, lowering.choices))
}

/// A roll that has just been made.
pub struct Telling<'a> {
    compiled: &'a Compiled,
    roller: &'a Roller,
}

impl Telling<'_> {
    /// The total before rounding.
    pub fn exact(&self) -> Fraction {
        let Ratio { numerator, denominator } = self.compiled.exact;
        Fraction::reduced(self.roller.value(numerator), self.roller.value(denominator))
    }

    /// Every face, in the order thrown.
    pub fn faces(&self) -> Vec<i64> {
        let hands = self.roller.hands();
        let mut faces = Vec::with_capacity(hands.iter().map(|hand| hand.dice.len()).sum());
        hands.iter().for_each(|hand| faces.extend(hand.dice.iter().map(|die| die.face)));
        faces
    }

    pub fn throws(&self) -> Vec<Throw> {
        let pools = self.compiled.program.nodes.iter().filter_map(|node| match &node.op {
            Op::Throw(pool) => Some(pool.map(|value| self.roller.value(value))),
            _ => None,
        });
        pools.zip(self.roller.hands()).map(|(pool, hand)| Throw { pool, hand: hand.clone() }).collect()
    }

    /// Adds the narration to `out`, and gives that back.
    pub fn narrate(&self, style: Style, out: String) -> String {
        let Self { compiled, roller } = *self;
        let mut printer = compiled.printer(out);
        let (hands, tallies, choices) =
            (roller.hands().iter(), compiled.tallies.iter(), compiled.choices.iter());
        printer.scene = Some(Scene { style, struck: false, roller, hands, tallies, choices });
        printer.node(compiled.expression.root());
        let (mut out, exact, total) = (printer.out, self.exact(), roller.value(compiled.program.outputs[0]));
        out.push_str(" = ");
        if exact.denominator != 1 {
            let way = if compiled.expression.truncates && exact.numerator < 0 { "up" } else { "down" };
            exact.push(&mut out);
            out.extend([", rounded ", way, " to "]);
        }
        let bold = style.bold();
        out.extend(bold.map(|[before, _]| before));
        push_number(&mut out, total);
        out.extend(bold.map(|[_, after]| after));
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
    #[inline(always)]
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

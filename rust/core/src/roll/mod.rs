//! The single-roll engine: one trial, one die at a time, in the order that the rule was written.
//!
//! It runs any program as built, so it can follow physical dice and tell the story of a roll.
//! The other engines are tested against it.

mod hand;
mod source;

use crate::Result;
use crate::program::{Loop, Node, NodeId, Op, Pool, Program, Value, too_many_dice};
pub use hand::{Hand, RolledDie};
pub use source::{Given, Random, Source};

/// Room for more dice than this in one hand is not kept for the next trial.
const LARGE_HAND: usize = 256;

/// Something that happened in a roll, for narration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Throw { node: NodeId, pool: Pool<i64>, hand: Hand },
    Note(String),
}

/// The working memory for trials. Reusing one saves allocating.
#[derive(Default)]
pub struct Roller {
    inputs: Vec<i64>,
    values: Vec<i64>,
    /// A throw's value is its place here.
    hands: Vec<Hand>,
    hands_used: usize,
    holds_large_hand: bool,
    dice_left: i64,
    story: Option<Vec<Event>>,
    failed_at: Option<NodeId>,
}

impl Roller {
    /// Runs one trial. Afterwards [`Self::value`] reads its results.
    pub fn run(&mut self, program: &Program, inputs: &[i64], source: &mut impl Source) -> Result<()> {
        program.check_inputs(inputs)?;
        self.failed_at = None;
        if std::mem::take(&mut self.holds_large_hand) {
            self.hands.clear();
        }
        self.inputs.clear();
        self.inputs.extend(inputs);
        self.values.resize(program.nodes.len(), 0);
        (self.hands_used, self.dice_left) = (0, program.limits.dice);
        self.block(program, &program.main, source)?;
        source.finish()
    }

    /// [`Self::run`], keeping every throw and note in order.
    pub fn narrate(
        &mut self,
        program: &Program,
        inputs: &[i64],
        source: &mut impl Source,
    ) -> Result<Vec<Event>> {
        self.story = Some(Vec::new());
        let outcome = self.run(program, inputs, source);
        let story = self.story.take().unwrap_or_default();
        outcome.map(|()| story)
    }

    #[inline(always)]
    pub fn value(&self, value: Value) -> i64 {
        read(&self.values, &self.inputs, value)
    }

    pub fn outputs(&self, program: &Program) -> impl ExactSizeIterator<Item = i64> {
        program.outputs.iter().map(|output| self.value(*output))
    }

    /// The step at which the last trial failed, if it failed at one.
    pub fn failed_at(&self) -> Option<NodeId> {
        self.failed_at
    }

    /// The dice of the last trial's throws outside any loop, in order.
    pub fn hands(&self) -> &[Hand] {
        &self.hands[..self.hands_used]
    }

    fn block(&mut self, program: &Program, block: &[NodeId], source: &mut impl Source) -> Result<()> {
        for &id in block {
            let node = program.node(id);
            self.values[id.index()] = if self.value(node.guard) == 0 {
                node.range.low
            } else {
                self.step(program, id, node, source)
                    .inspect_err(|_| self.failed_at = self.failed_at.or(Some(id)))?
            };
        }
        Ok(())
    }

    #[inline(always)]
    fn step(&mut self, program: &Program, id: NodeId, node: &Node, source: &mut impl Source) -> Result<i64> {
        Ok(match &node.op {
            Op::Binary(op, left, right) => op.apply(self.value(*left), self.value(*right))?,
            Op::Select(flag, yes, no) => self.value(if self.value(*flag) != 0 { *yes } else { *no }),
            Op::Throw(pool) => self.throw(program, id, pool, source)?,
            Op::Read(throw, reading) => self.hands[self.values[throw.index()] as usize]
                .read(reading.map(|value| self.value(value)))?,
            Op::Refuse(message) => {
                return Err(crate::Error::refused(message.render(|value| self.value(value))));
            }
            Op::Note(message) => {
                if let Some(story) = &mut self.story {
                    story.push(Event::Note(message.render(|value| read(&self.values, &self.inputs, value))));
                }
                0
            }
            Op::Loop(looped) => {
                self.repeat(program, looped, source)?;
                1
            }
            Op::Last(looped, value) if self.values[looped.index()] != 0 => self.value(*value),
            Op::Last(..) | Op::Carried | Op::Round => node.range.low,
        })
    }

    fn throw(
        &mut self,
        program: &Program,
        id: NodeId,
        pool: &Pool<Value>,
        source: &mut impl Source,
    ) -> Result<i64> {
        let number = |value| read(&self.values, &self.inputs, value);
        if program.node(id).fallible {
            pool.check_with(number, program.limits)?;
        }
        let place = self.hands_used;
        self.hands_used += 1;
        if place == self.hands.len() {
            self.hands.push(Hand::default());
        }
        let dice_left = &mut self.dice_left;
        let thrown = self.hands[place].throw(pool, number, |die| {
            *dice_left -= 1;
            if *dice_left < 0 { Err(too_many_dice(program.limits)) } else { source.face(die) }
        });
        self.holds_large_hand |= self.hands[place].dice.len() > LARGE_HAND;
        thrown?;
        if let Some(story) = &mut self.story {
            story.push(Event::Throw { node: id, pool: pool.map(number), hand: self.hands[place].clone() });
        }
        Ok(place as i64)
    }

    fn repeat(&mut self, program: &Program, looped: &Loop, source: &mut impl Source) -> Result<()> {
        let (hands_used, dice_left, limit) = (self.hands_used, self.dice_left, self.value(looped.limit));
        let mut state: Vec<i64> = looped.carried.iter().map(|carried| self.value(carried.initial)).collect();
        for round in 1..=limit {
            self.values[looped.round.index()] = round;
            for (carried, value) in looped.carried.iter().zip(&state) {
                self.values[carried.node.index()] = *value;
            }
            self.block(program, &looped.body, source)?;
            (self.hands_used, self.dice_left) = (hands_used, dice_left);
            if self.value(looped.again) == 0 {
                break;
            }
            for (carried, value) in looped.carried.iter().zip(&mut state) {
                *value = self.value(carried.next);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn read(values: &[i64], inputs: &[i64], value: Value) -> i64 {
    match value {
        Value::Node(id) => values[id.index()],
        Value::Input(index) => inputs[index as usize],
        Value::Const(number) => number,
    }
}

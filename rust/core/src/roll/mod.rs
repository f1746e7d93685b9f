//! The single-roll engine: one trial, one die at a time, in the order that the rule was written.
//!
//! It runs any program as built, so it can follow physical dice and tell the story of a roll.
//! The other engines are tested against it.

mod hand;
mod source;

use crate::program::{Array, Look, Loop, Node, NodeId, Op, Pool, Program, Value};
use crate::{Error, Result};
pub use hand::{Hand, RolledDie, Source};
use source::Limited;
pub use source::{Given, Random};

/// Room for more dice than this in one hand is not kept for the next trial.
const LARGE_HAND: usize = 256;
/// A roll keeps every face and its story every event, and loops could make either fill the memory.
const MOST_FACES: usize = 5_000_000;
const MOST_EVENTS: usize = 500_000;
/// A few milliseconds' worth of steps and dice.
const WORK_PER_POLL: usize = 200_000;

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
    /// The entries of every writable array, whose value is the place of its first.
    entries: Vec<i64>,
    holds_large_hand: bool,
    dice_left: i64,
    story: Option<Vec<Event>>,
    failed_at: Option<NodeId>,
    /// The dice of the whole trial, and the steps of its loops.
    thrown: usize,
    steps: usize,
    polled_at: usize,
    interrupted: Option<fn() -> bool>,
}

impl Roller {
    /// A roller whose long loops ask now and then whether to stop.
    pub fn interruptible(interrupted: fn() -> bool) -> Self {
        Self { interrupted: Some(interrupted), ..Self::default() }
    }

    /// Runs one trial. Afterwards [`Self::value`] reads its results.
    pub fn run(&mut self, program: &Program, inputs: &[i64], source: &mut impl Source) -> Result<()> {
        program.check_inputs(inputs)?;
        (self.failed_at, self.thrown, self.steps, self.polled_at) = (None, 0, 0, 0);
        if std::mem::take(&mut self.holds_large_hand) {
            self.hands.clear();
        }
        self.inputs.clear();
        self.entries.clear();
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
        self.story = Some(Vec::with_capacity(8));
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
            Op::Ranked(ranked) => ranked.sum(|value| self.value(value)),
            Op::Throw(pool) => self.throw(program, id, pool, source)?,
            Op::Read(throw, reading) => self.hands[self.values[throw.index()] as usize]
                .read(reading.map(|value| self.value(value)))?,
            Op::Array(array) => self.store(array),
            Op::Look(array, look) => self.look(program, *array, *look),
            Op::Put(array, place, value) => {
                let place = self.values[array.index()] + self.value(*place);
                self.entries[place as usize] = self.value(*value);
                0
            }
            Op::Refuse(message) => {
                return Err(Error::refused(message.render(|value| self.value(value))));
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
        let source = Limited { source, dice_left: &mut self.dice_left, limits: &program.limits };
        let thrown = self.hands[place].throw_from(pool, number, source);
        self.holds_large_hand |= self.hands[place].dice.len() > LARGE_HAND;
        thrown?;
        self.thrown += self.hands[place].dice.len();
        if let Some(story) = &mut self.story {
            story.push(Event::Throw { node: id, pool: pool.map(number), hand: self.hands[place].clone() });
        }
        Ok(place as i64)
    }

    fn store(&mut self, array: &Array) -> i64 {
        let first = self.entries.len();
        if array.writable {
            self.entries.extend(array.entries.iter().map(|entry| read(&self.values, &self.inputs, *entry)));
        }
        first as i64
    }

    fn look(&self, program: &Program, id: NodeId, look: Look<Value>) -> i64 {
        let Op::Array(array) = &program.node(id).op else { unreachable!("only an array can be looked at") };
        let (look, length) = (look.map(|value| self.value(value)), array.entries.len());
        if array.writable {
            let entries = &self.entries[self.values[id.index()] as usize..][..length];
            look.of(length, |place| entries[place])
        } else {
            look.of(length, |place| self.value(array.entries[place]))
        }
    }

    fn repeat(&mut self, program: &Program, looped: &Loop, source: &mut impl Source) -> Result<()> {
        let (hands_used, dice_left, limit) = (self.hands_used, self.dice_left, self.value(looped.limit));
        let mut state: Vec<i64> = looped.carried.iter().map(|carried| self.value(carried.initial)).collect();
        let entries = self.entries.len();
        for round in 1..=limit {
            self.entries.truncate(entries);
            self.values[looped.round.index()] = round;
            for (carried, value) in looped.carried.iter().zip(&state) {
                self.values[carried.node.index()] = *value;
            }
            self.block(program, &looped.body, source)?;
            self.end_round(looped)?;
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

    fn end_round(&mut self, looped: &Loop) -> Result<()> {
        self.steps += looped.body.len() + 1;
        if self.thrown > MOST_FACES {
            return Err(Error::limit(format!(
                "this roll is past the limit of {MOST_FACES} recorded faces; sample and simulate record none"
            )));
        }
        if self.story.as_ref().is_some_and(|story| story.len() > MOST_EVENTS) {
            return Err(Error::limit(format!(
                "this roll's narration is past the limit of {MOST_EVENTS} throws and notes"
            )));
        }
        if self.steps + self.thrown > self.polled_at + WORK_PER_POLL {
            self.polled_at = self.steps + self.thrown;
            if self.interrupted.is_some_and(|interrupted| interrupted()) {
                return Err(Error::interrupted());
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

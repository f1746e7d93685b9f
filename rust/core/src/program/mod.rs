//! The one description of a rule that every engine runs.
//!
//! A program is a list of nodes over 64-bit integers, each computed once from earlier ones. There are no
//! jumps. A branch is a *guard*: a flag (0 or 1) on each node that throws dice or can fail. Where its guard
//! is 0 a node is *idle*: it throws nothing, cannot fail, and holds some value in its range that no output
//! depends on. So an engine may skip an idle node, or run it and discard the result.

mod array;
mod builder;
mod copy;
mod dice;
mod dice_range;
mod drift;
mod listing;
mod operation;
mod range;
mod ranked;
mod ratio;
mod simplify;
mod sorting;
mod study;
mod wire;

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::{Error, Limits, Result};
pub use array::{Array, Look};
pub use builder::Builder;
pub use dice::{
    Comparison, Die, End, Explosion, Face, Modifier, Pool, Reading, Selector, Term, too_many_dice,
};
pub use operation::Binary;
pub use range::Range;
pub use ranked::Ranked;
pub use ratio::Ratio;
pub(crate) use simplify::NODES_PER_POLL;
pub use simplify::{Simplify, endless_explosions};
pub use sorting::merge_exchange;
pub use study::split_groups;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Anything that a node can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    Node(NodeId),
    Input(u32),
    Const(i64),
}

impl Value {
    pub const FALSE: Self = Self::Const(0);
    pub const TRUE: Self = Self::Const(1);

    pub fn constant(self) -> Option<i64> {
        match self {
            Self::Const(number) => Some(number),
            _ => None,
        }
    }

    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Node(id) => Some(id),
            _ => None,
        }
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Const(number)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Binary(Binary, Value, Value),
    /// The second value where the flag is 1, else the third.
    Select(Value, Value, Value),
    Ranked(Box<Ranked<Value>>),
    /// Throws dice. It has no value itself; `Read` nodes in the same block look at the result.
    Throw(Box<Pool<Value>>),
    Read(NodeId, Reading<Value>),
    /// It has no value itself, and its range holds every entry that it can have.
    Array(Box<Array>),
    /// Asks about an array of this block or one around it, as the puts so far have left it.
    Look(NodeId, Look<Value>),
    /// Writes the second value at the place that the first gives. No engine may run it where it is idle.
    Put(NodeId, Value, Value),
    /// Fails wherever its guard holds.
    Refuse(Box<Message>),
    /// A line of narration, which only the roll engine sees.
    Note(Box<Message>),
    Loop(Box<Loop>),
    /// A loop's variable, as it stands at the start of a round. It is in no block.
    Carried,
    /// The number of a loop's current round, from 1. It is in no block.
    Round,
    /// What a value inside the loop was in the loop's final round. The only way out of a loop.
    Last(NodeId, Value),
}

impl Op {
    /// Whether an equal node may serve in its place.
    fn is_shared(&self) -> bool {
        match self {
            Self::Array(array) => !array.writable,
            _ => matches!(
                self,
                Self::Binary(..) | Self::Select(..) | Self::Ranked(_) | Self::Read(..) | Self::Last(..)
            ),
        }
    }

    /// The values read directly, besides the guard. A `Read` lists its throw, a `Last` its loop, and a `Look`
    /// or `Put` its array; a loop lists its limit and its variables' initial values.
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        match self {
            Self::Binary(_, left, right) => smallvec![*left, *right],
            Self::Select(flag, yes, no) => smallvec![*flag, *yes, *no],
            Self::Ranked(ranked) => ranked.values.iter().copied().chain([ranked.from, ranked.to]).collect(),
            Self::Throw(pool) => pool.parameters(),
            Self::Read(throw, reading) => {
                [Value::Node(*throw)].into_iter().chain(reading.parameter()).collect()
            }
            Self::Array(array) => array.entries.iter().copied().collect(),
            Self::Look(array, look) => [Value::Node(*array)].into_iter().chain(look.parameter()).collect(),
            Self::Put(array, place, value) => smallvec![Value::Node(*array), *place, *value],
            Self::Refuse(message) | Self::Note(message) => message.values.iter().copied().collect(),
            Self::Loop(looped) => [looped.limit]
                .into_iter()
                .chain(looped.carried.iter().map(|carried| carried.initial))
                .collect(),
            Self::Carried | Self::Round => SmallVec::new(),
            Self::Last(looped, value) => smallvec![Value::Node(*looped), *value],
        }
    }
}

/// Text with gaps: `parts[0]`, `values[0]`, `parts[1]` and so on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub parts: Vec<String>,
    pub values: Vec<Value>,
}

impl Message {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { parts: vec![text.into()], values: Vec::new() }
    }

    pub fn render(&self, mut number: impl FnMut(Value) -> i64) -> String {
        let mut text = String::with_capacity(64);
        for (index, part) in self.parts.iter().enumerate() {
            text += part;
            if let Some(value) = self.values.get(index) {
                text += itoa::Buffer::new().format(number(*value));
            }
        }
        text
    }
}

/// Runs its body once, then again while `again` holds and fewer than `limit` rounds have run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loop {
    /// The loop's [`Op::Round`] node.
    pub round: NodeId,
    pub carried: Vec<Carried>,
    pub body: Vec<NodeId>,
    pub again: Value,
    /// At most [`Limits::ROUNDS`].
    pub limit: Value,
    /// The limit only stops engines that throw dice from running for ever, so exact odds ignore it.
    /// For them, a loop that can no longer end stops after the first round begun in that certainty.
    pub endless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Carried {
    /// The variable's [`Op::Carried`] node.
    pub node: NodeId,
    pub initial: Value,
    pub next: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    pub op: Op,
    /// Relative to the node's block: inside a loop, the loop's own guard is taken as read.
    pub guard: Value,
    /// Holds every value that the node can take, idle or not.
    pub range: Range,
    /// Whether the node can refuse, overflow, divide by zero or ask for impossible dice.
    pub fallible: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub inputs: Vec<Range>,
    pub nodes: Vec<Node>,
    /// The outermost block, in the order it runs.
    pub main: Vec<NodeId>,
    pub outputs: Vec<Value>,
    pub limits: Limits,
}

impl Program {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn range(&self, value: Value) -> Range {
        match value {
            Value::Const(number) => Range::only(number),
            Value::Input(index) => self.inputs[index as usize],
            Value::Node(id) => self.node(id).range,
        }
    }

    /// The arrays that a loop writes, with those of the loops inside it.
    pub(crate) fn arrays_written_in(&self, looped: &Loop) -> Vec<NodeId> {
        let mut arrays = Vec::new();
        for id in &looped.body {
            match &self.node(*id).op {
                Op::Put(array, ..) => arrays.push(*array),
                Op::Loop(inner) => arrays.extend(self.arrays_written_in(inner)),
                _ => {}
            }
        }
        arrays.sort_unstable();
        arrays.dedup();
        arrays
    }

    /// The engines trust ranges, so inputs from outside are checked against them first.
    pub fn check_inputs(&self, inputs: &[i64]) -> Result<()> {
        let fits = inputs.len() == self.inputs.len()
            && inputs.iter().zip(&self.inputs).all(|(input, range)| range.contains(*input));
        if fits { Ok(()) } else { Err(Error::malformed("the inputs do not fit the program")) }
    }
}

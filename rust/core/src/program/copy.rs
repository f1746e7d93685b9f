//! Builds a program again as it stands, trusting nothing.

mod spread;

use rustc_hash::FxHashMap;

use super::{Builder, Die, Loop, Message, NODES_PER_POLL, NodeId, Op, Program, Value};
use crate::{Error, Limits, Result};

impl Program {
    /// The same steps under other limits, with every range worked out afresh.
    pub fn with_limits(&self, limits: Limits) -> Result<Self> {
        Copy::new(self, limits, false, &|| false).finish()
    }

    /// The same rule, with the sums by rank that `compares` picks written as plain arithmetic.
    pub fn comparing(
        &self,
        compares: &dyn Fn(NodeId) -> bool,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Self> {
        Copy { compares, ..Copy::new(self, self.limits, false, interrupted) }.finish()
    }
}

pub(super) fn damaged() -> Error {
    Error::malformed("the bytes are not a Rollwright program")
}

struct Copy<'a> {
    source: &'a Program,
    builder: Builder,
    inputs: Vec<Value>,
    built: Vec<Option<Value>>,
    /// Apart from `built`, since a throw or an array has no value for another node to use.
    handles: FxHashMap<NodeId, NodeId>,
    seen: Vec<bool>,
    /// Whether arrays are spread out into `entries`.
    spreads: bool,
    entries: FxHashMap<NodeId, Vec<Value>>,
    /// Picks the sums by rank to write as plain arithmetic.
    compares: &'a dyn Fn(NodeId) -> bool,
    interrupted: &'a dyn Fn() -> bool,
    /// The number of the node at which to ask next whether to give up.
    next_poll: usize,
}

impl<'a> Copy<'a> {
    fn new(source: &'a Program, limits: Limits, spreads: bool, interrupted: &'a dyn Fn() -> bool) -> Self {
        let mut builder = Builder::new(limits);
        let inputs = source.inputs.iter().map(|range| builder.input(*range)).collect();
        let (built, seen) = (vec![None; source.nodes.len()], vec![false; source.nodes.len()]);
        let (handles, entries) = Default::default();
        Self {
            source,
            builder,
            inputs,
            built,
            handles,
            seen,
            spreads,
            entries,
            compares: &|_| false,
            interrupted,
            next_poll: NODES_PER_POLL,
        }
    }

    fn finish(mut self) -> Result<Program> {
        self.block(&self.source.main, 0)?;
        let outputs = self.values(&self.source.outputs)?;
        self.builder.finish(outputs)
    }

    fn handle(&self, id: NodeId) -> Result<NodeId> {
        self.handles.get(&id).copied().ok_or_else(damaged)
    }

    fn value(&self, value: Value) -> Result<Value> {
        match value {
            Value::Node(id) => self.built.get(id.index()).copied().flatten(),
            Value::Input(index) => self.inputs.get(index as usize).copied(),
            Value::Const(_) => Some(value),
        }
        .ok_or_else(damaged)
    }

    fn values(&self, values: &[Value]) -> Result<Vec<Value>> {
        values.iter().map(|value| self.value(*value)).collect()
    }

    /// Each node may be defined once.
    fn claim(&mut self, id: NodeId) -> Result<()> {
        let seen = self.seen.get_mut(id.index()).ok_or_else(damaged)?;
        if std::mem::replace(seen, true) { Err(damaged()) } else { Ok(()) }
    }

    fn block(&mut self, block: &[NodeId], depth: usize) -> Result<()> {
        for &id in block {
            self.claim(id)?;
            self.built[id.index()] = self.node(id, depth)?;
            self.builder.check_size()?;
            if self.builder.node(NodeId(self.next_poll as u32)).is_some() {
                self.next_poll += NODES_PER_POLL;
                if (self.interrupted)() {
                    return Err(Error::interrupted());
                }
            }
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId, depth: usize) -> Result<Option<Value>> {
        let source = self.source;
        let node = source.node(id);
        self.builder.set_guard(self.value(node.guard)?);
        let mut given = node.op.operands();
        if let Op::Read(..) | Op::Last(..) | Op::Look(..) | Op::Put(..) = node.op {
            given.remove(0);
        }
        let operands = self.values(&given)?;
        let mut each = operands.iter().copied();
        let mut next = |unmatched| each.next().unwrap_or(unmatched);
        let message = |message: &Message| Message { parts: message.parts.clone(), values: operands.clone() };
        match &node.op {
            Op::Binary(op, ..) => return Ok(Some(self.builder.binary(*op, operands[0], operands[1]))),
            Op::Select(..) => return Ok(Some(self.builder.select(operands[0], operands[1], operands[2]))),
            Op::Ranked(ranked) if (self.compares)(id) => {
                return self.builder.ranked_by_comparing(&ranked.map(next)).map(Some);
            }
            Op::Ranked(ranked) => return self.builder.ranked(&ranked.map(next)).map(Some),
            Op::Last(..) => return Ok(Some(self.builder.visible(operands[0]))),
            Op::Read(throw, reading) => {
                return self.builder.read(self.handle(*throw)?, reading.map(next)).map(Some);
            }
            Op::Throw(pool) => {
                let mut pool = pool.map(&mut next);
                for term in &mut pool.terms {
                    if let Die::Custom(faces) = &term.die {
                        term.die = Die::custom(faces.iter().copied())?;
                    }
                }
                self.handles.insert(id, self.builder.throw(&pool)?);
            }
            Op::Refuse(text) => self.builder.refuse(Value::TRUE, &message(text)),
            Op::Note(text) => self.builder.note(&message(text)),
            Op::Array(_) if self.spreads => _ = self.entries.insert(id, operands),
            Op::Look(array, look) if self.spreads => {
                let entries = self.entries.get(array).ok_or_else(damaged)?;
                return Ok(Some(spread::look(&mut self.builder, entries, look.map(next))));
            }
            Op::Put(array, ..) if self.spreads => {
                let entries = self.entries.get_mut(array).ok_or_else(damaged)?;
                spread::put(&mut self.builder, entries, operands[0], operands[1]);
            }
            Op::Array(array) if array.writable => {
                self.handles.insert(id, self.builder.array(&operands, node.range)?);
            }
            Op::Array(_) => _ = self.handles.insert(id, self.builder.table(&operands)?),
            Op::Look(array, look) => {
                return self.builder.look(self.handle(*array)?, look.map(next)).map(Some);
            }
            Op::Put(array, ..) => self.builder.put(self.handle(*array)?, operands[0], operands[1])?,
            Op::Loop(looped) => self.repeat(looped, &operands, depth + 1)?,
            Op::Carried | Op::Round => return Err(damaged()),
        }
        Ok(None)
    }

    fn repeat(&mut self, looped: &Loop, operands: &[Value], depth: usize) -> Result<()> {
        self.claim(looped.round)?;
        self.built[looped.round.index()] = Some(self.builder.begin_loop(operands[0], looped.endless)?);
        let mut variables = Vec::new();
        for (carried, initial) in looped.carried.iter().zip(&operands[1..]) {
            self.claim(carried.node)?;
            let variable = self.builder.carry(depth, *initial, self.source.node(carried.node).range)?;
            self.built[carried.node.index()] = Some(Value::Node(variable));
            variables.push((variable, carried.next));
        }
        let entries = self.carry_entries(looped, depth)?;
        self.block(&looped.body, depth)?;
        for (variable, next) in variables {
            self.builder.advance(variable, self.value(next)?)?;
        }
        self.advance_entries(&entries)?;
        self.builder.end_loop(self.value(looped.again)?)?;
        self.settle_entries(&entries)
    }
}

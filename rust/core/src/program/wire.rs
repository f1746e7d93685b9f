//! Programs as bytes, for sending work to other processes that run the same release.
//!
//! Engines trust a program's ranges, so decoded nodes are never run as they came: they are built again.

use super::{Builder, Die, Message, NodeId, Op, Program, Value};
use crate::{Error, Limits, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Program {
    pub fn encode(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&(RELEASE, self)).map_err(|error| Error::malformed(error.to_string()))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (release, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(|_| damaged())?;
        if release != RELEASE {
            return Err(Error::malformed(format!(
                "the program comes from Rollwright {release}, and this is {RELEASE}"
            )));
        }
        let program: Self = postcard::from_bytes(rest).map_err(|_| damaged())?;
        let (limits, most) = (program.limits, Limits::DEFAULT);
        let sound = (1..=most.dice).contains(&limits.dice)
            && (1..=most.sides).contains(&limits.sides)
            && program.inputs.iter().all(|range| range.low <= range.high);
        if sound { program.with_limits(limits) } else { Err(damaged()) }
    }

    /// The same steps under other limits, with every range worked out afresh.
    pub fn with_limits(&self, limits: Limits) -> Result<Self> {
        let mut builder = Builder::new(limits);
        let inputs = self.inputs.iter().map(|range| builder.input(*range)).collect();
        let mut copy = Copy {
            source: self,
            builder,
            inputs,
            built: vec![None; self.nodes.len()],
            seen: vec![false; self.nodes.len()],
        };
        copy.block(&self.main, 0)?;
        let outputs = copy.values(&self.outputs)?;
        copy.builder.finish(outputs)
    }
}

fn damaged() -> Error {
    Error::malformed("the bytes are not a Rollwright program")
}

/// Builds each node again as it stands, trusting nothing.
struct Copy<'a> {
    source: &'a Program,
    builder: Builder,
    inputs: Vec<Value>,
    built: Vec<Option<Value>>,
    seen: Vec<bool>,
}

impl Copy<'_> {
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
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId, depth: usize) -> Result<Option<Value>> {
        let source = self.source;
        let node = source.node(id);
        self.builder.set_guard(self.value(node.guard)?);
        let mut given = node.op.operands();
        if let Op::Read(..) | Op::Last(..) = node.op {
            given.remove(0);
        }
        let operands = self.values(&given)?;
        let mut each = operands.iter().copied();
        let mut next = |unmatched| each.next().unwrap_or(unmatched);
        let message = |message: &Message| Message { parts: message.parts.clone(), values: operands.clone() };
        match &node.op {
            Op::Binary(op, ..) => return Ok(Some(self.builder.binary(*op, operands[0], operands[1]))),
            Op::Select(..) => return Ok(Some(self.builder.select(operands[0], operands[1], operands[2]))),
            Op::Last(..) => return Ok(Some(self.builder.visible(operands[0]))),
            Op::Read(throw, reading) => {
                let throw = self.thrown(*throw)?;
                return self.builder.read(throw, reading.map(next)).map(Some);
            }
            Op::Throw(pool) => {
                let mut pool = pool.map(&mut next);
                for term in &mut pool.terms {
                    if let Die::Custom(faces) = &term.die {
                        term.die = Die::custom(faces.iter().copied())?;
                    }
                }
                return self.builder.throw(&pool).map(|throw| Some(Value::Node(throw)));
            }
            Op::Refuse(text) => self.builder.refuse(Value::TRUE, &message(text)),
            Op::Note(text) => self.builder.note(&message(text)),
            Op::Loop(looped) => {
                self.claim(looped.round)?;
                self.built[looped.round.index()] =
                    Some(self.builder.begin_loop(operands[0], looped.endless)?);
                let mut variables = Vec::new();
                for (carried, initial) in looped.carried.iter().zip(&operands[1..]) {
                    self.claim(carried.node)?;
                    let variable =
                        self.builder.carry(depth + 1, *initial, source.node(carried.node).range)?;
                    self.built[carried.node.index()] = Some(Value::Node(variable));
                    variables.push((variable, carried.next));
                }
                self.block(&looped.body, depth + 1)?;
                for (variable, next) in variables {
                    self.builder.advance(variable, self.value(next)?)?;
                }
                self.builder.end_loop(self.value(looped.again)?)?;
            }
            Op::Carried | Op::Round => return Err(damaged()),
        }
        Ok(None)
    }

    fn thrown(&self, throw: NodeId) -> Result<NodeId> {
        self.value(Value::Node(throw))?.node().ok_or_else(damaged)
    }
}

//! Programs as bytes, for sending work to other processes that run the same release.
//!
//! Engines trust a program's ranges, so decoded nodes are never run as they came: they are built again.

use rustc_hash::FxHashMap;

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
            throws: FxHashMap::default(),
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
    /// Apart from `built`, since a throw has no value for another node to use.
    throws: FxHashMap<NodeId, NodeId>,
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
                let throw = *self.throws.get(throw).ok_or_else(damaged)?;
                return self.builder.read(throw, reading.map(next)).map(Some);
            }
            Op::Throw(pool) => {
                let mut pool = pool.map(&mut next);
                for term in &mut pool.terms {
                    if let Die::Custom(faces) = &term.die {
                        term.die = Die::custom(faces.iter().copied())?;
                    }
                }
                self.throws.insert(id, self.builder.throw(&pool)?);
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::compile;

    #[test]
    fn a_program_survives_the_wire() {
        let program = compile("(1d4)d6!kh2 + 3").unwrap();
        assert_eq!(Program::decode(&program.encode().unwrap()).unwrap().to_string(), program.to_string());
    }

    #[test]
    fn every_truncation_is_refused() {
        let bytes = compile("2d{1,1,2}ro1 * 1d6").unwrap().encode().unwrap();
        assert!((0..bytes.len()).all(|length| Program::decode(&bytes[..length]).is_err()));
    }

    #[test]
    fn a_throw_cannot_stand_for_a_number() {
        let mut program = compile("1d6").unwrap();
        program.outputs = vec![Value::Node(program.main[0])];
        assert_eq!(Program::decode(&program.encode().unwrap()), Err(damaged()));
    }
}

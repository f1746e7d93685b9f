//! Specialises a program for the exact and batch engines, by building it again with more known.
//!
//! Known inputs become constants, loop variables get tight ranges, and whatever no output or failure
//! depends on goes. Narration goes too, and throws that cannot fail lose their guards, which leaves them
//! independent of everything but their own counts and sizes. So the result no longer replays given faces.

mod arrays;
mod needs;
mod unroll;

use super::drift::reach;
use super::{Binary, Builder, Loop, Message, Modifier, NodeId, Op, Program, Range, Value};
use crate::{Error, Result};
use needs::Need;

/// After this many tries, a loop variable that is still growing jumps straight to the next integer width.
const PATIENT_PASSES: usize = 8;
/// After this many, its drift is no longer trusted to settle.
const DRIFTING_PASSES: usize = 32;
/// About a millisecond's worth.
pub(crate) const NODES_PER_POLL: usize = 1 << 14;
const WIDTHS: [i64; 9] =
    [i64::MIN, i32::MIN as i64, i16::MIN as i64, -128, 0, 127, i16::MAX as i64, i32::MAX as i64, i64::MAX];

#[derive(Clone, Copy)]
pub struct Simplify<'a> {
    /// What is known of each input. One that is down to a single number becomes a constant, and keeps its place.
    pub inputs: &'a [Range],
    /// The places of the outputs to keep, in their new order.
    pub outputs: &'a [usize],
    /// Whether endless loops stop at their limits, as they do when dice are really thrown.
    pub stop_endless: bool,
    /// Asked now and then, in a large program, whether to give up.
    pub interrupted: &'a dyn Fn() -> bool,
}

impl Program {
    pub fn simplified(&self, options: Simplify) -> Result<Program> {
        self.reduced(options, |_| false)
    }

    /// Nodes that `guarded` picks keep their guards.
    fn reduced(&self, options: Simplify, guarded: fn(&Op) -> bool) -> Result<Program> {
        let fits = options.inputs.len() == self.inputs.len()
            && options
                .inputs
                .iter()
                .zip(&self.inputs)
                .all(|(known, range)| known.low <= known.high && known.within(*range));
        let outputs: Option<Vec<Value>> =
            options.outputs.iter().map(|place| self.outputs.get(*place).copied()).collect();
        let outputs = outputs
            .filter(|_| fits)
            .ok_or_else(|| Error::malformed("the inputs or outputs do not fit the program"))?;

        let live = self.live(&outputs, guarded);
        let mut assumed = vec![None; self.nodes.len()];
        let mut pass = 0;
        let folded = loop {
            let mut rebuild = Rebuild::new(self, options, &live, &mut assumed, pass);
            rebuild.block(&self.main)?;
            if rebuild.settled {
                break rebuild.finish(&outputs)?;
            }
            pass += 1;
        };

        folded.rebuilt(options, guarded, false)?.unrolled(options, guarded)
    }

    /// [`Self::simplified`] for inputs that are all known.
    pub fn specialised(
        &self,
        inputs: &[i64],
        outputs: &[usize],
        stop_endless: bool,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Program> {
        let inputs: Vec<Range> = inputs.iter().map(|input| Range::only(*input)).collect();
        self.simplified(Simplify { inputs: &inputs, outputs, stop_endless, interrupted })
    }

    /// [`Self::specialised`], except that dice which can explode for ever are thrown only where they really are.
    pub fn specialised_with_guarded_explosions(
        &self,
        inputs: &[i64],
        outputs: &[usize],
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Program> {
        let inputs: Vec<Range> = inputs.iter().map(|input| Range::only(*input)).collect();
        self.reduced(Simplify { inputs: &inputs, outputs, stop_endless: false, interrupted }, |op| {
            endless_explosions(op) > 0
        })
    }

    /// The same program with no die exploding more than `depth` times. Its ranges still hold.
    pub fn with_explode_depth(&self, depth: u32) -> Program {
        let mut program = self.clone();
        for node in &mut program.nodes {
            let Op::Throw(pool) = &mut node.op else { continue };
            for modifier in pool.terms.iter_mut().flat_map(|term| &mut term.modifiers) {
                if let Modifier::Explode { depth: own, .. } = modifier {
                    *own = Some(own.map_or(depth, |own| own.min(depth)));
                }
            }
        }
        program
    }

    /// The constants that values are clamped to, which are where a loop variable's range tends to end.
    fn landmarks(&self, translate: impl Fn(Value) -> Value) -> Vec<i64> {
        let bounds =
            self.nodes.iter().filter(|node| matches!(node.op, Op::Binary(Binary::Min | Binary::Max, ..)));
        bounds
            .flat_map(|node| node.op.operands())
            .filter_map(|operand| translate(operand).constant())
            .collect()
    }
}

/// How many modifiers of a throw can set off more dice without end.
pub fn endless_explosions(op: &Op) -> usize {
    let Op::Throw(pool) = op else { return 0 };
    let modifiers = pool.terms.iter().flat_map(|term| &term.modifiers);
    modifiers.filter(|each| matches!(each, Modifier::Explode { .. }) && each.repeats_on().is_some()).count()
}

struct Rebuild<'a> {
    source: &'a Program,
    builder: Builder,
    live: &'a [Need],
    inputs: Vec<Value>,
    built: Vec<Option<Value>>,
    /// The range tried for each loop variable. A pass that finds one too narrow widens it for the next.
    assumed: &'a mut [Option<Range>],
    settled: bool,
    pass: usize,
    options: Simplify<'a>,
    visits: usize,
    depth: usize,
    unrolls: bool,
    /// The guard of the loops now being written out, which their steps took as read.
    within: Value,
}

impl<'a> Rebuild<'a> {
    fn new(
        source: &'a Program,
        options: Simplify<'a>,
        live: &'a [Need],
        assumed: &'a mut [Option<Range>],
        pass: usize,
    ) -> Self {
        let mut builder = Builder::new(source.limits);
        let inputs = options.inputs.iter().map(|range| builder.input(*range)).collect();
        let built = vec![None; source.nodes.len()];
        Self {
            source,
            builder,
            live,
            inputs,
            built,
            assumed,
            settled: true,
            pass,
            options,
            visits: 0,
            depth: 0,
            unrolls: false,
            within: Value::TRUE,
        }
    }

    fn finish(self, outputs: &[Value]) -> Result<Program> {
        let outputs: Vec<Value> = outputs.iter().map(|output| self.value(*output)).collect();
        self.builder.finish(outputs)
    }

    /// What was never built is idle for good, so any value in its range will do.
    fn value(&self, value: Value) -> Value {
        match value {
            Value::Node(id) => {
                self.built[id.index()].unwrap_or_else(|| self.source.node(id).range.clamp(0).into())
            }
            Value::Input(index) => self.inputs[index as usize],
            Value::Const(_) => value,
        }
    }

    fn block(&mut self, block: &[NodeId]) -> Result<()> {
        for id in block.iter().filter(|id| self.live[id.index()] != Need::Nothing) {
            self.built[id.index()] = self.node(*id)?;
            self.visits += 1;
            if self.visits.is_multiple_of(NODES_PER_POLL) && (self.options.interrupted)() {
                return Err(Error::interrupted());
            }
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId) -> Result<Option<Value>> {
        let node = self.source.node(id);
        let guarded = self.live[id.index()] == Need::GuardedValue;
        let guard = if guarded { self.builder.and(self.within, self.value(node.guard)) } else { Value::TRUE };
        self.builder.set_guard(guard);
        Ok(match &node.op {
            Op::Binary(op, left, right) => {
                Some(self.builder.binary(*op, self.value(*left), self.value(*right)))
            }
            Op::Select(flag, yes, no) => {
                Some(self.builder.select(self.value(*flag), self.value(*yes), self.value(*no)))
            }
            Op::Ranked(ranked) => Some(self.builder.ranked(&ranked.map(|value| self.value(value)))?),
            Op::Last(_, value) => Some(self.builder.visible(self.value(*value))),
            _ if guard == Value::FALSE => None,
            Op::Throw(pool) => Some(Value::Node(self.builder.throw(&pool.map(|value| self.value(value)))?)),
            Op::Read(throw, reading) => match self.built[throw.index()].and_then(Value::node) {
                Some(throw) => Some(self.builder.read(throw, reading.map(|value| self.value(value)))?),
                None => None,
            },
            Op::Array(array) => Some(Value::Node(self.array(id, array)?)),
            Op::Look(array, look) => match self.built[array.index()].and_then(Value::node) {
                Some(array) => Some(self.builder.look(array, look.map(|value| self.value(value)))?),
                None => None,
            },
            Op::Put(array, place, value) => {
                self.put(*array, self.value(*place), self.value(*value))?;
                None
            }
            Op::Refuse(message) => {
                let values = message.values.iter().map(|value| self.value(*value)).collect();
                self.builder.refuse(Value::TRUE, &Message { parts: message.parts.clone(), values });
                None
            }
            Op::Loop(looped) => {
                let places = if self.unrolls { self.source.places(looped) } else { None };
                let outer = std::mem::replace(&mut self.within, places.map_or(Value::TRUE, |_| guard));
                match places {
                    Some(rounds) => self.unroll(looped, rounds)?,
                    None => self.repeat(looped)?,
                }
                self.within = outer;
                None
            }
            Op::Note(_) | Op::Carried | Op::Round => None,
        })
    }

    fn repeat(&mut self, looped: &Loop) -> Result<()> {
        let round = self
            .builder
            .begin_loop(self.value(looped.limit), looped.endless && !self.options.stop_endless)?;
        self.built[looped.round.index()] = Some(round);
        self.depth += 1;
        let mut variables = Vec::new();
        for carried in
            looped.carried.iter().filter(|carried| self.live[carried.node.index()] != Need::Nothing)
        {
            let (place, initial) = (carried.node.index(), self.value(carried.initial));
            let start = self.builder.range(initial);
            let range = self.assumed[place].map_or(start, |assumed| assumed.union(start));
            let unchanging = carried.next == Value::Node(carried.node);
            let variable = if unchanging || range.single().is_some() {
                None
            } else {
                Some(self.builder.carry(self.depth, initial, range)?)
            };
            self.built[place] = Some(variable.map_or(initial, Value::Node));
            variables.push((carried, variable, range));
        }
        self.block(&looped.body)?;
        let mut landmarks = None;
        for (carried, variable, range) in variables {
            let next = self.value(carried.next);
            let mut bounds = self.source.node(carried.node).range;
            if self.pass < DRIFTING_PASSES && !self.builder.range(next).within(range) {
                let range_of = |value| self.builder.range(self.value(value));
                let reach = reach(self.source, looped, carried, range_of).union(range);
                bounds = bounds.confine(reach);
            }
            let reached = bounds.confine(self.builder.range(next));
            if !reached.within(range) {
                let known = landmarks.get_or_insert_with(|| self.landmarks());
                self.assumed[carried.node.index()] = Some(bounds.confine(widened(range, reached, known)));
                self.settled = false;
            }
            if let Some(variable) = variable {
                self.builder.advance(variable, next)?;
            }
        }
        self.depth -= 1;
        self.builder.end_loop(self.value(looped.again))
    }

    fn landmarks(&self) -> Vec<i64> {
        let mut landmarks = WIDTHS.to_vec();
        if self.pass < PATIENT_PASSES {
            landmarks.push(1);
            landmarks.extend(self.source.landmarks(|value| match value {
                Value::Node(id) => self.built[id.index()].unwrap_or(value),
                _ => self.value(value),
            }));
        }
        landmarks
    }
}

/// Moves each end of `range` that `reached` passes out to the next landmark.
fn widened(range: Range, reached: Range, landmarks: &[i64]) -> Range {
    let below = landmarks.iter().copied().filter(|mark| *mark <= reached.low).max().unwrap_or(i64::MIN);
    let above = landmarks.iter().copied().filter(|mark| *mark >= reached.high).min().unwrap_or(i64::MAX);
    Range::new(
        if reached.low < range.low { below } else { range.low },
        if reached.high > range.high { above } else { range.high },
    )
}

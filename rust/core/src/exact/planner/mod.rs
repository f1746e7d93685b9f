//! Turns a simplified program into a [`Plan`].

mod groups;
mod loops;
mod schedule;
mod throws;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Meter;
use super::plan::{Body, Instruction, Kernel, Plan, Register, Step};
use crate::Result;
use crate::program::{Binary, NODES_PER_POLL, NodeId, Op, Program, Range, Value};
use schedule::{Registers, Unit, Work};

/// No sum or difference of values in this range overflows.
const MODEST: Range = Range::new(i64::MIN / 4, i64::MAX / 4);

/// The work of planning one unit, each time that it is made, ordered or put in a kernel.
const UNIT_WORK: usize = 200;
/// The work that went into each node of a large program, before it came here.
const SIMPLIFYING_WORK: usize = 1000;
/// The work of listing one value that is still needed.
const LIVE_WORK: usize = 10;

struct Planner<'a, 'm> {
    meter: &'a mut Meter<'m>,
    program: &'a Program,
    kernels: Vec<Kernel>,
    ranges: Vec<Range>,
    constants: FxHashMap<i64, Register>,
    /// The `Read` nodes of each throw, and the `Last` nodes of each loop.
    results: FxHashMap<NodeId, Vec<NodeId>>,
    /// Units that stand where their reading does, so that they are drawn just before it is used.
    deferred: FxHashMap<NodeId, Unit>,
    /// Sums by rank that are better written as plain arithmetic.
    unsuited: FxHashSet<NodeId>,
    repeats: f64,
    cuts: f64,
}

impl Plan {
    pub fn of(program: &Program, meter: &mut Meter) -> Result<Self> {
        meter.spend(program.nodes.len().saturating_sub(NODES_PER_POLL) * SIMPLIFYING_WORK)?;
        let mut planner = Planner {
            meter,
            program,
            kernels: Vec::new(),
            ranges: program
                .nodes
                .iter()
                .map(|node| node.range)
                .chain(program.inputs.iter().copied())
                .collect(),
            constants: FxHashMap::default(),
            results: FxHashMap::default(),
            deferred: FxHashMap::default(),
            unsuited: FxHashSet::default(),
            repeats: 1.0,
            cuts: 0.0,
        };
        for (index, node) in program.nodes.iter().enumerate() {
            if let Op::Read(source, _) | Op::Last(source, _) = node.op {
                planner.results.entry(source).or_default().push(NodeId(index as u32));
            }
        }
        let outputs = planner.registers(program.outputs.iter().copied());
        let units = planner.units(&program.main)?;
        let units = planner.gather(units, &outputs)?;
        if !planner.unsuited.is_empty() {
            let compared =
                program.comparing(&|id| planner.unsuited.contains(&id), planner.meter.interrupted())?;
            return Self::of(&compared, planner.meter);
        }
        let root = planner.whole(units, outputs)?;
        let Planner { kernels, ranges, cuts, .. } = planner;
        Ok(Self { kernels, root, ranges, first_input: program.nodes.len(), limits: program.limits, cuts })
    }
}

impl Planner<'_, '_> {
    fn register(&mut self, value: Value) -> Register {
        match value {
            Value::Node(id) => id.index(),
            Value::Input(index) => self.program.nodes.len() + index as usize,
            Value::Const(number) => *self.constants.entry(number).or_insert_with(|| {
                self.ranges.push(Range::only(number));
                self.ranges.len() - 1
            }),
        }
    }

    fn registers(&mut self, values: impl IntoIterator<Item = Value>) -> Vec<Register> {
        values.into_iter().map(|value| self.register(value)).collect()
    }

    /// The distinct registers among these that are not constants.
    fn varying(&self, registers: impl IntoIterator<Item = Register>) -> Registers {
        let mut varying: Registers =
            registers.into_iter().filter(|each| self.ranges[*each].single().is_none()).collect();
        varying.sort_unstable();
        varying.dedup();
        varying
    }

    fn units(&mut self, block: &[NodeId]) -> Result<Vec<Unit>> {
        let mut units = Vec::with_capacity(block.len());
        for &id in block {
            self.meter.spend(UNIT_WORK)?;
            let node = self.program.node(id);
            let (to, guard) = (id.index(), self.register(node.guard));
            let operands = self.registers(node.op.operands());
            let instruction = match &node.op {
                Op::Binary(op, ..) => {
                    Instruction::Binary { to, op: *op, left: operands[0], right: operands[1], guard }
                }
                Op::Select(..) => {
                    Instruction::Select { to, flag: operands[0], yes: operands[1], no: operands[2] }
                }
                Op::Refuse(message) => {
                    Instruction::Refuse { guard, message: message.clone(), values: operands.clone() }
                }
                Op::Throw(pool) => {
                    units.extend(self.throw(id, pool, guard));
                    continue;
                }
                Op::Ranked(ranked) => {
                    let ranked = ranked.map(|value| self.register(value));
                    units.push(self.group(id, ranked));
                    continue;
                }
                Op::Loop(looped) => {
                    units.push(self.repeat(id, looped, guard)?);
                    continue;
                }
                _ => {
                    units.extend(self.deferred.remove(&id));
                    continue;
                }
            };
            let reads = self.varying(operands.into_iter().chain([guard]));
            units.push(Unit {
                work: Work::Compute(instruction),
                reads,
                writes: Registers::from_slice(&[to]),
            });
        }
        Ok(units)
    }

    fn draw(
        &mut self,
        reads: Registers,
        outputs: Vec<Register>,
        guard: Option<Register>,
        body: Body,
    ) -> Unit {
        let writes = outputs.iter().copied().collect();
        self.kernels.push(Kernel { inputs: reads.to_vec(), outputs, guard, body });
        Unit { work: Work::Draw(self.kernels.len() - 1), reads, writes }
    }

    /// A kernel that runs these units in the best order.
    fn whole(&mut self, units: Vec<Unit>, outputs: Vec<Register>) -> Result<usize> {
        let (mut certain, rest) = self.schedule(units, &[], &outputs)?;
        certain.extend(rest);
        Ok(self.block(certain, outputs)?.0)
    }

    fn close(&mut self, mut units: Vec<Unit>, wanted: Registers) -> Result<Unit> {
        if units.len() == 1 && units[0].writes == wanted {
            return Ok(units.swap_remove(0));
        }
        Ok(self.block(units, wanted.to_vec())?.1)
    }

    /// A kernel that runs these units in order.
    fn block(&mut self, units: Vec<Unit>, outputs: Vec<Register>) -> Result<(usize, Unit)> {
        let first_draw =
            units.iter().position(|unit| matches!(unit.work, Work::Draw(_))).unwrap_or(units.len());
        let uncertain: FxHashSet<Register> =
            units[first_draw..].iter().flat_map(|unit| &unit.writes).copied().collect();
        let mut fixed: BTreeSet<Register> = BTreeSet::new();
        let mut live: BTreeSet<Register> = BTreeSet::new();
        for register in self.varying(outputs.iter().copied()) {
            if uncertain.contains(&register) { &mut live } else { &mut fixed }.insert(register);
        }
        let (mut steps, mut instructions, mut kept) = (Vec::new(), Vec::new(), outputs.clone());
        for unit in units.into_iter().rev() {
            self.meter.spend(UNIT_WORK / 2 + LIVE_WORK * unit.reads.len())?;
            for register in &unit.writes {
                live.remove(register);
                fixed.remove(register);
            }
            for register in &unit.reads {
                if uncertain.contains(register) { &mut live } else { &mut fixed }.insert(*register);
            }
            match unit.work {
                Work::Compute(instruction) => instructions.push(instruction),
                Work::Draw(kernel) => {
                    self.meter.spend(LIVE_WORK * live.len())?;
                    let before: Vec<Register> = live.iter().copied().collect();
                    let mut step = Step {
                        kernel,
                        instructions: instructions.drain(..).rev().collect(),
                        kept,
                        only: None,
                    };
                    step.only = self.only(&before, &step);
                    steps.push(step);
                    kept = before;
                }
            }
        }
        steps.reverse();
        instructions.reverse();
        let unit = self.draw(
            fixed.into_iter().collect(),
            outputs,
            None,
            Body::Block { opening: instructions, steps },
        );
        Ok((self.kernels.len() - 1, unit))
    }

    fn only(&self, before: &[Register], step: &Step) -> Option<Binary> {
        let kernel = &self.kernels[step.kernel];
        let (&[held], &[drawn]) = (before, &kernel.outputs[..]) else { return None };
        let either = |register: &Register| [held, drawn].contains(register);
        let modest = self.ranges[held].within(MODEST) && self.ranges[drawn].within(MODEST);
        if !modest || kernel.inputs.contains(&held) || step.kept.iter().any(either) {
            return None;
        }
        let mut only = None;
        for instruction in &step.instructions {
            let reads = match *instruction {
                Instruction::Binary { op, left, right, guard, .. } if either(&left) && either(&right) => {
                    let needs = match op {
                        _ if left == right || either(&guard) => return None,
                        Binary::Add | Binary::Min | Binary::Max => op,
                        Binary::Sub | Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le => Binary::Sub,
                        _ => return None,
                    };
                    *only.get_or_insert(needs) != needs
                }
                Instruction::Binary { left, right, guard, .. } => [left, right, guard].iter().any(either),
                Instruction::Select { flag, yes, no, .. } => [flag, yes, no].iter().any(either),
                Instruction::Refuse { .. } => true,
            };
            if reads {
                return None;
            }
        }
        only
    }
}

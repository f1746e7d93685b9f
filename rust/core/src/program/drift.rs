//! Bounds a loop's counters and running totals. What moves by a bounded step for a bounded number of rounds
//! cannot overflow, so it needs no check, and can go altogether where no output reads it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Binary, Carried, Loop, NodeId, Op, Program, Range, Value};

/// A value that is the variable plus something in `step`, or else lies in `reset`.
#[derive(Clone, Copy)]
struct Drift {
    step: Option<Range>,
    reset: Option<Range>,
}

/// Holds every value of the variable in the rounds that the loop can run.
pub fn reach(
    program: &Program,
    looped: &Loop,
    carried: &Carried,
    range_of: impl Fn(Value) -> Range,
) -> Range {
    let mut drifts = FxHashMap::default();
    drifts.insert(Value::Node(carried.node), Drift { step: Some(Range::only(0)), reset: None });
    let drift_of = |drifts: &FxHashMap<Value, Drift>, value| {
        drifts.get(&value).copied().unwrap_or_else(|| Drift { step: None, reset: Some(range_of(value)) })
    };
    let union = |a: Option<Range>, b| a.into_iter().chain(b).reduce(Range::union);
    for id in steps_toward(program, carried) {
        let node = program.node(id);
        let drift = match node.op {
            Op::Binary(op @ (Binary::Add | Binary::Sub), mut moved, mut by) => {
                if op == Binary::Add && !drifts.contains_key(&moved) {
                    (moved, by) = (by, moved);
                }
                let Drift { step, reset } = drift_of(&drifts, moved);
                let shift = |range| op.range(range, range_of(by)).0;
                Drift { step: step.map(shift), reset: reset.map(shift) }
            }
            Op::Binary(Binary::Min | Binary::Max, one, other) | Op::Select(_, one, other) => {
                let (one, other) = (drift_of(&drifts, one), drift_of(&drifts, other));
                Drift { step: union(one.step, other.step), reset: union(one.reset, other.reset) }
            }
            _ => continue,
        };
        if drift.step.is_some() {
            drifts.insert(Value::Node(id), drift);
        }
    }
    let Drift { step, reset } = drift_of(&drifts, carried.next);
    let start = reset.into_iter().fold(range_of(carried.initial), Range::union);
    let rounds = Range::new(0, range_of(Value::Node(looped.round)).high);
    match Binary::Mul.range(step.unwrap_or(Range::only(0)), rounds) {
        (moved, false) => Binary::Add.range(start, moved).0,
        (_, true) => Range::ANY,
    }
}

/// The steps that can pass the variable on to its next value, in order. A long body has few of them.
fn steps_toward(program: &Program, carried: &Carried) -> BTreeSet<NodeId> {
    let (mut steps, mut pending) = (BTreeSet::new(), vec![carried.next]);
    while let Some(value) = pending.pop() {
        let Some(id) = value.node().filter(|id| *id > carried.node && steps.insert(*id)) else { continue };
        if let Op::Binary(Binary::Add | Binary::Sub | Binary::Min | Binary::Max, one, other)
        | Op::Select(_, one, other) = program.node(id).op
        {
            pending.extend([one, other]);
        }
    }
    steps
}

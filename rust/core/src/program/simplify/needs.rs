//! Finds the nodes that a program's outputs and failures depend on, so that the rest can go.

use rustc_hash::FxHashMap;

use crate::program::{NodeId, Op, Program, Value};

/// What is kept of a node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Nothing,
    Value,
    GuardedValue,
    WrittenArray,
}

impl Program {
    /// Marks the nodes that these values, or any failure, depend on.
    pub(super) fn live(&self, outputs: &[Value], guarded: fn(&Op) -> bool) -> Vec<Need> {
        let mut sources: Vec<Option<[Value; 2]>> = vec![None; self.nodes.len()];
        let mut pending = outputs.to_vec();
        let mut keeps_guard: Vec<bool> = self
            .nodes
            .iter()
            .map(|node| node.fallible || matches!(node.op, Op::Loop(_) | Op::Put(..)) || guarded(&node.op))
            .collect();
        for (index, node) in self.nodes.iter().enumerate() {
            if node.fallible {
                pending.push(Value::Node(NodeId(index as u32)));
                // A reading takes its guard from its throw.
                if let Op::Read(throw, _) = node.op {
                    keeps_guard[throw.index()] = true;
                }
            }
            if let Op::Loop(looped) = &node.op {
                for carried in &looped.carried {
                    sources[carried.node.index()] = Some([carried.initial, carried.next]);
                }
            }
        }
        let writers = self.writers();
        let mut live = vec![Need::Nothing; self.nodes.len()];
        while let Some(value) = pending.pop() {
            let Some(id) = value.node().filter(|id| live[id.index()] == Need::Nothing) else { continue };
            let guarded = keeps_guard[id.index()];
            live[id.index()] = if guarded { Need::GuardedValue } else { Need::Value };
            let node = self.node(id);
            if let (Op::Array(_), Some(writers)) = (&node.op, writers.get(&id)) {
                live[id.index()] = Need::WrittenArray;
                pending.extend(writers);
            }
            match &node.op {
                Op::Loop(looped) => pending.extend([node.guard, looped.limit, looped.again]),
                Op::Carried => pending.extend(sources[id.index()].into_iter().flatten()),
                op => pending.extend(op.operands().into_iter().chain(guarded.then_some(node.guard))),
            }
        }
        live
    }

    /// For each array that is written, its puts and the loops that they are in.
    fn writers(&self) -> FxHashMap<NodeId, Vec<Value>> {
        let mut writers: FxHashMap<NodeId, Vec<Value>> = FxHashMap::default();
        for (id, node) in (0..).map(NodeId).zip(&self.nodes) {
            let arrays = match &node.op {
                Op::Put(array, ..) => vec![*array],
                // A loop's node follows those of its puts.
                Op::Loop(looped) if !writers.is_empty() => self.arrays_written_in(looped),
                _ => continue,
            };
            arrays.into_iter().for_each(|array| writers.entry(array).or_default().push(Value::Node(id)));
        }
        writers
    }
}

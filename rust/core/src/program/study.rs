//! Finds the rows of inputs that a program cannot tell apart, so that a study works each out only once.

use rustc_hash::FxHashMap;

use super::{Binary, Node, NodeId, Op, Program, Range, Simplify, Value};
use crate::Result;

impl Program {
    /// A program with no dice, on the same inputs. Rows that it gives equal outputs have equal odds here.
    ///
    /// Its outputs pack the values that are settled before any die is thrown and that chance goes on to use.
    pub fn fingerprint(&self, inputs: &[Range], outputs: &[usize]) -> Result<Program> {
        let mut program =
            self.simplified(Simplify { inputs, outputs, stop_endless: false, interrupted: &|| false })?;
        let settled = program.settled();
        let mut used = program.outputs.clone();
        for (node, _) in program.nodes.iter_mut().zip(&settled).filter(|(_, settled)| !**settled) {
            used.push(node.guard);
            match &node.op {
                // The wording of a refusal changes no odds.
                Op::Refuse(_) => {}
                Op::Loop(looped) => {
                    used.extend([looped.limit, looped.again]);
                    used.extend(looped.carried.iter().flat_map(|carried| [carried.initial, carried.next]));
                }
                op => used.extend(op.operands()),
            }
            node.fallible = false;
        }
        used.retain(|value| value.constant().is_none() && value.node().is_none_or(|id| settled[id.index()]));
        used.sort_unstable();
        used.dedup();
        program.main.retain(|id| settled[id.index()]);
        program.outputs = program.packed(&used);
        let words: Vec<usize> = (0..program.outputs.len()).collect();
        program.simplified(Simplify { inputs, outputs: &words, stop_endless: false, interrupted: &|| false })
    }

    /// Marks the nodes outside any loop that depend on nothing but inputs.
    fn settled(&self) -> Vec<bool> {
        let mut settled = vec![false; self.nodes.len()];
        for id in &self.main {
            let node = self.node(*id);
            let mut reads = node.op.operands().into_iter().chain([node.guard]).filter_map(Value::node);
            settled[id.index()] = matches!(node.op, Op::Binary(..) | Op::Select(..) | Op::Ranked(_))
                && reads.all(|read| settled[read.index()]);
        }
        settled
    }

    /// As few numbers as can hold all the values, each as one digit in a mixed radix.
    fn packed(&mut self, values: &[Value]) -> Vec<Value> {
        let mut words: Vec<Value> = Vec::new();
        for value in values {
            match words.last().and_then(|word| self.with_digit(*word, *value)) {
                Some(longer) => {
                    words.pop();
                    words.push(longer);
                }
                None => words.push(*value),
            }
        }
        words
    }

    fn with_digit(&mut self, word: Value, digit: Value) -> Option<Value> {
        let Range { low, high } = self.range(digit);
        let radix = high.checked_sub(low)?.checked_add(1)?;
        let shifted = self.appended(Binary::Mul, word, radix.into())?;
        self.appended(Binary::Add, shifted, digit)
    }

    /// `None` if it could overflow.
    fn appended(&mut self, op: Binary, left: Value, right: Value) -> Option<Value> {
        let (range, fallible) = op.range(self.range(left), self.range(right));
        (!fallible).then(|| {
            let id = NodeId(self.nodes.len() as u32);
            self.nodes.push(Node { op: Op::Binary(op, left, right), guard: Value::TRUE, range, fallible });
            self.main.push(id);
            Value::Node(id)
        })
    }
}

/// Splits groups of rows wherever `column` differs within one. Groups are numbered as they first appear,
/// and this gives the first row of each.
pub fn split_groups(groups: &mut [i64], column: &[i64]) -> Vec<i64> {
    let mut numbers = FxHashMap::default();
    let mut firsts = Vec::new();
    for (row, (group, value)) in (0..).zip(groups.iter_mut().zip(column)) {
        *group = *numbers.entry((*group, *value)).or_insert_with(|| {
            firsts.push(row);
            firsts.len() as i64 - 1
        });
    }
    firsts
}

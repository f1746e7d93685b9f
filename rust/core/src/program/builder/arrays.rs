//! Builds arrays, and the nodes that look at them and write to them.

use super::Builder;
use crate::program::{Array, Look, Node, NodeId, Op, Range, Value};
use crate::{Error, Result};

impl Builder {
    /// An array that is never written. Like arithmetic, it is shared and moves out of loops.
    pub fn table(&mut self, entries: &[Value]) -> Result<NodeId> {
        let node = self.array_node(entries, None)?;
        let home = node.op.operands().iter().map(|entry| self.home(*entry)).max().unwrap_or(0);
        self.share(node, home).node().ok_or_else(not_an_array)
    }

    /// An array in the current block. Whatever is put in it is held within `range`.
    pub fn array(&mut self, entries: &[Value], range: Range) -> Result<NodeId> {
        let node = self.array_node(entries, Some(range))?;
        Ok(self.place(node, self.current))
    }

    fn array_node(&mut self, entries: &[Value], written: Option<Range>) -> Result<Node> {
        if entries.len() > Array::MOST_ENTRIES {
            return Err(Error::limit(format!("past the limit of {} entries in a list", Array::MOST_ENTRIES)));
        }
        let entries: Vec<Value> = entries.iter().map(|entry| self.visible(*entry)).collect();
        let range = self.spanning(&entries).ok_or_else(|| Error::malformed("an array needs an entry"))?;
        let op = Op::Array(Box::new(Array { entries, writable: written.is_some() }));
        let range = written.map_or(range, |written| written.union(range));
        Ok(Node { op, guard: Value::TRUE, range, fallible: false })
    }

    /// A place past either end of the array means that end.
    pub fn look(&mut self, array: NodeId, look: Look<Value>) -> Result<Value> {
        let (length, writable) = self.open(array).map(|found| (found.entries.len(), found.writable))?;
        let look = match look {
            Look::At(place) => Look::At(self.held(place, Range::new(0, length as i64 - 1))),
            _ => look.map(|parameter| self.visible(parameter)),
        };
        let (op, mut range) = (Op::Look(array, look), look.range(length, self.range(Value::Node(array))));
        if let (false, Look::At(place)) = (writable, look) {
            let Range { low, high } = self.range(place);
            let reachable = &self.open(array)?.entries[low as usize..=high as usize];
            if reachable.iter().all(|entry| *entry == reachable[0]) {
                return Ok(reachable[0]);
            }
            range = self.spanning(reachable).unwrap_or(range);
        }
        if let Some(known) = range.single().map(Value::Const).or(self.looked_at(array, look)) {
            return Ok(known);
        }
        let node = Node { op, guard: Value::TRUE, range, fallible: false };
        let found = Value::Node(self.place(node, self.current));
        self.looks.entry(array).or_default().insert(look, found);
        Ok(found)
    }

    /// Writes an entry wherever the guard holds.
    pub fn put(&mut self, array: NodeId, place: Value, value: Value) -> Result<()> {
        let Array { entries, writable: true } = self.open(array)? else {
            return Err(Error::malformed("a table cannot be written"));
        };
        let place = self.held(place, Range::new(0, entries.len() as i64 - 1));
        let value = self.held(value, self.range(Value::Node(array)));
        let before = self.looked_at(array, Look::At(place));
        if self.guard == Value::FALSE || before == Some(value) {
            return Ok(());
        }
        self.effect(Op::Put(array, place, value), self.guard, false);
        let after = before.map(|before| (Look::At(place), self.select(self.guard, value, before)));
        self.looks.insert(array, after.into_iter().collect());
        Ok(())
    }

    fn looked_at(&self, array: NodeId, look: Look<Value>) -> Option<Value> {
        self.looks.get(&array)?.get(&look).copied()
    }

    fn open(&self, array: NodeId) -> Result<&Array> {
        match self.node(array).map(|node| &node.op) {
            Some(Op::Array(found)) if self.scopes[self.home(Value::Node(array))].closed.is_none() => {
                Ok(found)
            }
            _ => Err(not_an_array()),
        }
    }

    fn spanning(&self, values: &[Value]) -> Option<Range> {
        values.iter().map(|value| self.range(*value)).reduce(Range::union)
    }
}

fn not_an_array() -> Error {
    Error::malformed("an array can be used only inside the block that made it")
}

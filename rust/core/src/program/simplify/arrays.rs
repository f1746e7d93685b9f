//! Builds an array again, with a range that holds whatever is put in it.

use super::{Need, Rebuild, widened};
use crate::Result;
use crate::program::{Array, NodeId, Value};

impl Rebuild<'_> {
    pub(super) fn array(&mut self, id: NodeId, array: &Array) -> Result<NodeId> {
        let entries: Vec<Value> = array.entries.iter().map(|entry| self.value(*entry)).collect();
        if self.live[id.index()] != Need::WrittenArray {
            return self.builder.table(&entries);
        }
        let range = self.assumed[id.index()].unwrap_or(self.builder.range(entries[0]));
        self.builder.array(&entries, range)
    }

    pub(super) fn put(&mut self, array: NodeId, place: Value, value: Value) -> Result<()> {
        let Some(built) = self.built[array.index()].and_then(Value::node) else { return Ok(()) };
        let bounds = self.source.node(array).range;
        let start = self.builder.range(Value::Node(built));
        let reached = bounds.confine(self.builder.range(value));
        let range = self.assumed[array.index()].map_or(start, |assumed| assumed.union(start));
        if !reached.within(range) {
            self.assumed[array.index()] = Some(bounds.confine(widened(range, reached, &self.landmarks())));
            self.settled = false;
        }
        self.builder.put(built, place, value)
    }
}

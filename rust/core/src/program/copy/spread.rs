//! Spreads each array out into plain values, for an engine that has no indexed state.

use std::borrow::Cow;

use super::{Copy, damaged};
use crate::Result;
use crate::program::{Binary, Builder, Look, Loop, NodeId, Op, Program, Value};

impl Program {
    /// The same rule, where a look or a put takes a step for each entry.
    pub fn without_arrays(&self, interrupted: &dyn Fn() -> bool) -> Result<Cow<'_, Self>> {
        if !self.nodes.iter().any(|node| matches!(node.op, Op::Array(_))) {
            return Ok(Cow::Borrowed(self));
        }
        Copy::new(self, self.limits, true, interrupted).finish().map(Cow::Owned)
    }
}

/// An entry that a loop writes, and so has to carry.
pub(super) struct CarriedEntry {
    array: NodeId,
    place: usize,
    before: Value,
    variable: NodeId,
}

impl Copy<'_> {
    pub(super) fn carry_entries(&mut self, looped: &Loop, depth: usize) -> Result<Vec<CarriedEntry>> {
        let mut carried = Vec::new();
        for array in if self.spreads { self.source.arrays_written_in(looped) } else { Vec::new() } {
            for (place, entry) in self.entries.get_mut(&array).into_iter().flatten().enumerate() {
                let variable = self.builder.carry(depth, *entry, self.source.node(array).range)?;
                let before = std::mem::replace(entry, Value::Node(variable));
                carried.push(CarriedEntry { array, place, before, variable });
            }
        }
        Ok(carried)
    }

    pub(super) fn advance_entries(&mut self, carried: &[CarriedEntry]) -> Result<()> {
        carried
            .iter()
            .try_for_each(|each| self.builder.advance(each.variable, self.entries[&each.array][each.place]))
    }

    /// Where the loop that has just ended did not run, its entries are as they were.
    pub(super) fn settle_entries(&mut self, carried: &[CarriedEntry]) -> Result<()> {
        for each in carried {
            let entry = &mut self.entries.get_mut(&each.array).ok_or_else(damaged)?[each.place];
            *entry = self.builder.select(self.builder.guard(), *entry, each.before);
        }
        Ok(())
    }
}

pub(super) fn put(builder: &mut Builder, entries: &mut [Value], place: Value, value: Value) {
    for (each, entry) in (0..).zip(entries) {
        let is_meant = builder.binary(Binary::Eq, place, each.into());
        let is_written = builder.and(builder.guard(), is_meant);
        *entry = builder.select(is_written, value, *entry);
    }
}

pub(super) fn look(builder: &mut Builder, entries: &[Value], look: Look<Value>) -> Value {
    let places = (0..entries.len() as i64).map(Value::Const).zip(entries.iter().copied());
    let (mut found, mut running) = (Value::Const(0), Value::Const(0));
    match look {
        Look::At(place) => {
            found = entries[0];
            for (each, entry) in places.skip(1) {
                let is_meant = builder.binary(Binary::Eq, place, each);
                found = builder.select(is_meant, entry, found);
            }
        }
        Look::Count | Look::Nth(_) => {
            for (_, entry) in places {
                let is_present = builder.truth(entry);
                running = builder.binary(Binary::Add, running, is_present);
                let counts =
                    look.parameter().map_or(is_present, |count| builder.binary(Binary::Lt, running, count));
                found = builder.binary(Binary::Add, found, counts);
            }
        }
        Look::Least => {
            found = Value::Const(entries.len() as i64);
            for (each, entry) in places {
                let (is_first, is_less) = (builder.not(running), builder.binary(Binary::Lt, entry, running));
                let beats = builder.binary(Binary::Max, is_first, is_less);
                let leads = builder.and(entry, beats);
                (found, running) =
                    (builder.select(leads, each, found), builder.select(leads, entry, running));
            }
        }
    }
    found
}

//! Plans a throw. Its readings are taken together, unless one has to wait for another or they are better apart.

use rustc_hash::FxHashSet;

use super::Planner;
use super::schedule::{Registers, Unit, Work};
use crate::exact::plan::{Body, Instruction, Register};
use crate::program::{
    Binary, Comparison, Die, Face, NodeId, Op, Pool, Range, Reading, Selector, Term, Value,
    endless_explosions,
};

/// From this many, counts of single faces have too many combinations to list before they are used.
const MANY_COUNTS: usize = 4;

/// A reading, and the node that holds it.
type Read = (NodeId, Reading<Value>);

impl Planner<'_, '_> {
    /// A unit for the readings that can be taken at once, then one for each that may depend on those before it.
    pub(super) fn throw(&mut self, id: NodeId, pool: &Pool<Value>, guard: Register) -> Vec<Unit> {
        let reads = self.results.get(&id).into_iter().flatten().filter_map(|read| {
            match self.program.node(*read).op {
                Op::Read(_, reading) => Some((*read, reading)),
                _ => None,
            }
        });
        let (late, mut reads): (Vec<Read>, Vec<Read>) =
            reads.partition(|(_, reading)| reading.parameter().is_some_and(|value| self.depends(value, id)));
        let early = reads.len();
        reads.extend(late);
        if let Some(units) = self.face_by_face(id, pool, &reads) {
            return units;
        }
        let pool = pool.map(|value| self.register(value));
        let units = (early..=reads.len()).map(|taken| {
            self.cuts += self.repeats * 2.0 * endless_explosions(&self.program.node(id).op) as f64;
            let known = if taken == early { 0 } else { taken - 1 };
            self.readings(pool.clone(), &reads[..taken], known, guard)
        });
        units.collect()
    }

    /// Takes all but the first `known` readings, given what those were.
    fn readings(&mut self, pool: Pool<Register>, reads: &[Read], known: usize, guard: Register) -> Unit {
        let readings: Vec<_> =
            reads.iter().map(|(_, reading)| reading.map(|value| self.register(value))).collect();
        let [given, outputs] = [&reads[..known], &reads[known..]]
            .map(|reads| reads.iter().map(|(id, _)| id.index()).collect::<Vec<_>>());
        let parameters = readings.iter().filter_map(Reading::parameter).chain(pool.parameters());
        let inputs = self.varying(parameters.chain(given.iter().copied()).chain([guard]));
        self.draw(inputs, outputs, Some(guard), Body::Throw { pool, readings, given })
    }

    /// Where plain dice are only asked how many show each of many faces, each count is a throw of the dice still
    /// unseen. It can then be used and forgotten before the next.
    fn face_by_face(&mut self, id: NodeId, pool: &Pool<Value>, reads: &[Read]) -> Option<Vec<Unit>> {
        let (node, [term]) = (self.program.node(id), &pool.terms[..]) else { return None };
        let is_plain = term.modifiers.is_empty() && pool.modifiers.is_empty();
        if reads.len() < MANY_COUNTS || !is_plain || node.fallible || node.guard != Value::TRUE {
            return None;
        }
        let die = match &term.die {
            Die::Numbered(sides) => Die::Numbered(sides.constant()?),
            Die::Custom(faces) => Die::Custom(faces.clone()),
        };
        let (mut sides, mut seen) = (die.sides(), FxHashSet::default());
        let shows_face = |(_, reading): &Read| {
            let Reading::Count(Selector { comparison: Comparison::Equal, value }) = *reading else {
                return None;
            };
            let weight = die.weight(value.constant().filter(|face| seen.insert(*face))?);
            sides -= weight;
            let other = if weight == 0 { 1 } else { sides };
            Die::custom([Face { value: 0, weight: other }, Face { value: 1, weight }]).ok()
        };
        let dice: Vec<Die<Register>> = reads.iter().map(shows_face).collect::<Option<_>>()?;
        let (mut units, mut unseen, guard) =
            (Vec::new(), self.register(term.count), self.register(Value::TRUE));
        for (&(read, _), die) in reads.iter().zip(dice) {
            let pool = Pool::of(Term { count: unseen, die, modifiers: Vec::new() });
            units.push(self.readings(pool, &[(read, Reading::Sum)], 0, guard));
            let (to, left, right) = (self.ranges.len(), unseen, read.index());
            self.ranges.push(Range::new(0, self.ranges[unseen].high));
            let work = Work::Compute(Instruction::Binary { to, op: Binary::Sub, left, right, guard });
            units.push(Unit {
                work,
                reads: self.varying([left, right]),
                writes: Registers::from_slice(&[to]),
            });
            unseen = to;
        }
        units.pop();
        Some(units)
    }

    /// Whether a value may have to wait for a throw, given that any reading may need the others of its throw.
    fn depends(&self, value: Value, throw: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            let Some(id) = value.node().filter(|id| seen.insert(*id)) else { continue };
            let node = self.program.node(id);
            if id == throw || (id > throw && matches!(node.op, Op::Loop(_))) {
                return true;
            }
            pending.extend(node.op.operands().into_iter().chain([node.guard]));
            match &node.op {
                Op::Throw(_) => {
                    pending.extend(self.results.get(&id).into_iter().flatten().map(|read| Value::Node(*read)))
                }
                Op::Loop(looped) => pending.extend(looped.body.iter().map(|inner| Value::Node(*inner))),
                _ => {}
            }
        }
        false
    }
}

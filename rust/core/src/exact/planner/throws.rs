//! Plans a throw. Its readings are taken together, unless one has to wait for another or they are better apart.

use rustc_hash::FxHashSet;

use super::Planner;
use super::schedule::{Registers, Unit, Work};
use crate::exact::plan::{Body, Instruction, Register};
use crate::exact::pool::Place;
use crate::program::{
    Binary, Comparison, Die, Face, NodeId, Op, Pool, Range, Reading, Selector, Term, Value,
    endless_explosions,
};

/// From this many, readings have too many combinations to list before they are used.
const MANY_READINGS: usize = 4;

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
        if reads.len() >= MANY_READINGS
            && let Some((count, die)) = self.plain(id, pool)
            && let Some(units) =
                self.face_by_face(count, &die, &reads).or_else(|| self.place_by_place(count, &die, &reads))
        {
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

    /// The count and die of a throw of like dice that is always made, has no modifiers and cannot fail.
    fn plain(&self, id: NodeId, pool: &Pool<Value>) -> Option<(Value, Die<i64>)> {
        let (node, [term]) = (self.program.node(id), &pool.terms[..]) else { return None };
        let die = match &term.die {
            Die::Numbered(sides) => Die::Numbered(sides.constant()?),
            Die::Custom(faces) => Die::Custom(faces.clone()),
        };
        let is_unmodified = term.modifiers.is_empty() && pool.modifiers.is_empty();
        (is_unmodified && !node.fallible && node.guard == Value::TRUE).then_some((term.count, die))
    }

    /// Where the readings are the first few places from one end, each is drawn given the one before.
    fn place_by_place(&mut self, count: Value, die: &Die<i64>, reads: &[Read]) -> Option<Vec<Unit>> {
        let (count, Reading::Nth(from, _)) = (count.constant()? as usize, reads[0].1) else { return None };
        let at = |place: usize| {
            let wanted = Reading::Nth(from, Value::Const(place as i64));
            reads.iter().find(|(_, reading)| *reading == wanted && place <= count).map(|(read, _)| *read)
        };
        let mut before: Option<[Register; 2]> = None;
        for (passed, read) in (1..=reads.len()).map(at).collect::<Option<Vec<_>>>()?.into_iter().enumerate() {
            let place =
                Place { die: die.clone(), from, unread: count - passed, wanted: reads.len() - passed };
            let outputs = [read.index(), self.ranges.len()];
            self.ranges.push(Range::new((count - reads.len()) as i64, count as i64 - 1));
            let inputs = self.varying(before.into_iter().flatten());
            let unit = self.draw(inputs, outputs.to_vec(), None, Body::Place(place, before));
            self.deferred.insert(read, unit);
            before = Some(outputs);
        }
        Some(Vec::new())
    }

    /// Where the readings are counts of single faces, each is a throw of the dice still unseen.
    fn face_by_face(&mut self, count: Value, die: &Die<i64>, reads: &[Read]) -> Option<Vec<Unit>> {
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
        let (mut units, mut unseen, guard) = (Vec::new(), self.register(count), self.register(Value::TRUE));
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

//! Plans a sum by rank as a pool. The work that only one of its values needs becomes a kernel, which serves as a
//! die. Given what they share, these dice are independent.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::Planner;
use super::schedule::{Registers, Unit, Work};
use crate::Result;
use crate::exact::plan::{Body, Register};
use crate::program::{NodeId, Op, Range, Ranked};

/// A range wider than this is mostly the reach of rare explosions.
const MOST_LIKELY_VALUES: f64 = 100.0;

/// A block's units, and who writes and reads each register.
struct Claims {
    units: Vec<Option<Unit>>,
    writers: FxHashMap<Register, usize>,
    readers: FxHashMap<Register, usize>,
}

impl Claims {
    fn read<'a>(&mut self, registers: impl IntoIterator<Item = &'a Register>) {
        registers.into_iter().for_each(|register| *self.readers.entry(*register).or_default() += 1);
    }

    /// Gives up one read of each register, and takes every unit that is left with no reader, in order.
    fn release(&mut self, mut pending: Registers) -> Vec<Unit> {
        let mut taken = Vec::new();
        while let Some(register) = pending.pop() {
            self.readers.entry(register).and_modify(|readers| *readers -= 1);
            let Some(&place) = self.writers.get(&register) else { continue };
            let unread = |register| self.readers.get(register).is_none_or(|readers| *readers == 0);
            if self.units[place].as_ref().is_some_and(|unit| unit.writes.iter().all(unread))
                && let Some(unit) = self.units[place].take()
            {
                pending.extend_from_slice(&unit.reads);
                taken.push((place, unit));
            }
        }
        taken.sort_unstable_by_key(|(place, _)| *place);
        taken.into_iter().map(|(_, unit)| unit).collect()
    }
}

impl Planner<'_, '_> {
    /// The group's kernel has no members until [`Self::gather`]. Till then it reads a value as often as it lists it.
    pub(super) fn group(&mut self, id: NodeId, ranked: Ranked<Register>) -> Unit {
        let listed = ranked.values.iter().chain([&ranked.from, &ranked.to]);
        let reads = listed.flat_map(|register| self.varying([*register])).collect();
        self.draw(reads, vec![id.index()], None, Body::Group { ranked, members: Vec::new() })
    }

    /// Moves into each group of a block the units that only it needs.
    pub(super) fn gather(&mut self, units: Vec<Unit>, results: &[Register]) -> Result<Vec<Unit>> {
        let group_in = |(place, unit): (usize, &Unit)| match unit.work {
            Work::Draw(kernel) => match &self.kernels[kernel].body {
                Body::Group { ranked, .. } => Some((place, kernel, ranked.clone())),
                _ => None,
            },
            Work::Compute(_) => None,
        };
        let groups: Vec<_> = units.iter().enumerate().filter_map(group_in).collect();
        if groups.is_empty() {
            return Ok(units);
        }
        let mut claims =
            Claims { units: Vec::new(), writers: FxHashMap::default(), readers: FxHashMap::default() };
        claims.read(units.iter().flat_map(|unit| &unit.reads).chain(results));
        for (place, unit) in units.into_iter().enumerate() {
            // A group cannot be taken into another until it has its members.
            if groups.binary_search_by_key(&place, |(place, ..)| *place).is_err() {
                claims.writers.extend(unit.writes.iter().map(|register| (*register, place)));
            }
            claims.units.push(Some(unit));
        }
        for (place, kernel, ranked) in groups {
            let Some(mut unit) = claims.units[place].take() else { continue };
            let (mut members, mut kinds, mut held) = (Vec::new(), FxHashMap::default(), Registers::new());
            for &value in &ranked.values {
                let own = claims.release(self.varying([value]));
                *kinds.entry(self.likeness(&own, value)).or_default() += 1;
                let member = self.whole(own, vec![value])?;
                claims.read(&self.kernels[member].inputs);
                held.extend_from_slice(&self.kernels[member].inputs);
                members.push(member);
            }
            if self.sifting_is_quicker(&ranked, kinds.into_values().collect(), &self.varying(held.clone())) {
                self.unsuited.insert(NodeId(unit.writes[0] as u32));
            }
            held.extend([ranked.from, ranked.to].into_iter().flat_map(|end| self.varying([end])));
            unit.reads = self.varying(held.clone());
            claims.read(&unit.reads);
            claims.release(held);
            self.kernels[kernel].inputs = unit.reads.to_vec();
            self.kernels[kernel].body = Body::Group { ranked, members };
            claims.writers.insert(unit.writes[0], place);
            claims.units[place] = Some(unit);
        }
        Ok(claims.units.into_iter().flatten().collect())
    }

    /// The same for members that are likely to have the same odds. Only the choice of method rests on it.
    fn likeness(&self, units: &[Unit], value: Register) -> u64 {
        let mut hasher = FxHasher::default();
        self.ranges[value].hash(&mut hasher);
        for register in units.iter().flat_map(|unit| &unit.writes) {
            self.ranges[*register].hash(&mut hasher);
            if let Some(Op::Read(throw, _)) = self.program.nodes.get(*register).map(|node| &node.op) {
                self.program.node(*throw).op.hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// A sweep follows every choice of the members seen so far, for every combination of the values that they
    /// share. Sifting follows every combination of the few values kept or dropped.
    fn sifting_is_quicker(&self, ranked: &Ranked<Register>, kinds: Vec<usize>, shared: &[Register]) -> bool {
        let ranges = ranked.map(|register| self.ranges[register]);
        let (Some(from), Some(to)) = (ranges.from.single(), ranges.to.single()) else { return false };
        let (count, from, to) = (ranges.values.len(), from as usize, to as usize);
        let span = |range: Range| (range.high.abs_diff(range.low) as f64 + 1.0).min(MOST_LIKELY_VALUES);
        let shared = shared.iter().filter(|register| **register < self.program.nodes.len());
        let shared: Vec<f64> = shared.map(|register| span(self.ranges[*register])).collect();
        if to <= from || (kinds.len() == 1 && shared.len() <= 1) {
            return false;
        }
        let faces = ranges.values.into_iter().map(span).fold(1.0, f64::max);
        let (depth, dropped) = (to.min(count - from), from + count - to);
        let sums = (to - from) as f64 * faces / 3.0;

        let mut choices = vec![1.0; depth];
        for members in &kinds {
            for seen in (0..depth).rev() {
                choices[seen] = choices[seen.saturating_sub(*members)..=seen].iter().sum();
            }
        }
        let moves = faces * count as f64 * choices[depth - 1];
        let sweeping = moves * (100.0 + 8.0 * (kinds.len() as f64 + sums)) * shared.iter().product::<f64>();

        let few = depth.min(dropped);
        let hands: f64 = (0..few).map(|held| (faces + held as f64) / (held + 1) as f64).product();
        let rows = hands * if dropped < depth { sums } else { 1.0 } * shared.into_iter().fold(1.0, f64::max);
        30.0 * count as f64 * faces * rows < sweeping
    }
}

//! Orders a block's work so that its tables stay small, which is variable elimination.
//!
//! Each independent source of chance starts a strand. Arithmetic on one strand is done at once, since it
//! can only merge rows. Strands are joined only when nothing else can be done, and the smaller ones are then
//! closed into kernels that keep just the values still needed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::exact::plan::{Instruction, Register};

pub type Registers = SmallVec<[Register; 4]>;

/// One piece of work.
#[derive(Clone)]
pub struct Unit {
    pub work: Work,
    /// Never a constant.
    pub reads: Registers,
    pub writes: Registers,
}

#[derive(Clone)]
pub enum Work {
    Compute(Instruction),
    Draw(usize),
}

#[derive(Default)]
struct Strand {
    units: Vec<Unit>,
    /// Units in all, those closed into kernels too. The largest strand takes in the others, so nesting is shallow.
    size: usize,
}

#[derive(Default)]
struct Use {
    /// Until the value has been written.
    awaited: bool,
    /// `None` for a value that owes nothing to chance.
    strand: Option<usize>,
    readers: SmallVec<[usize; 2]>,
    reads_left: usize,
}

struct Scheduler {
    units: Vec<Option<Unit>>,
    uses: FxHashMap<Register, Use>,
    strands: Vec<Strand>,
    /// Units whose operands are written, by whether they would multiply rows, then in the program's order.
    ready: BTreeSet<(bool, usize)>,
}

/// Returns the work that owes nothing to chance or to a loop's `variables`, and then the rest in order.
/// `close` makes one unit from several and the values wanted of them.
pub fn schedule(
    units: Vec<Unit>,
    variables: &[Register],
    results: &[Register],
    mut close: impl FnMut(Vec<Unit>, Registers) -> Unit,
) -> (Vec<Unit>, Vec<Unit>) {
    let mut uses: FxHashMap<Register, Use> = FxHashMap::default();
    uses.reserve(2 * units.len());
    for (place, unit) in units.iter().enumerate() {
        unit.writes.iter().for_each(|register| uses.entry(*register).or_default().awaited = true);
        for register in &unit.reads {
            let used = uses.entry(*register).or_default();
            used.readers.push(place);
            used.reads_left += 1;
        }
    }
    results.iter().for_each(|register| uses.entry(*register).or_default().reads_left += 1);
    variables.iter().for_each(|register| uses.entry(*register).or_default().strand = Some(0));
    // The strand of a loop's variables takes in all that it meets, so that the rest is solved once.
    let strands =
        vec![Strand { units: Vec::new(), size: if variables.is_empty() { 0 } else { usize::MAX / 2 } }];
    let mut scheduler =
        Scheduler { units: units.into_iter().map(Some).collect(), uses, strands, ready: BTreeSet::new() };
    (0..scheduler.units.len()).for_each(|place| scheduler.consider(place));

    let mut certain = Vec::new();
    while let Some((_, place)) = scheduler.ready.pop_first() {
        let Some(unit) = scheduler.units[place].take() else { continue };
        let mut strand = scheduler.join(&scheduler.strands_of(&unit), &mut close);
        if strand.is_none() && matches!(unit.work, Work::Draw(_)) {
            strand = Some(scheduler.strands.len());
            scheduler.strands.push(Strand::default());
        }
        unit.reads.iter().for_each(|register| scheduler.uses.entry(*register).or_default().reads_left -= 1);
        scheduler.assign(&unit.writes, strand);
        match strand.map(|strand| &mut scheduler.strands[strand]) {
            Some(strand) => {
                strand.size += 1;
                strand.units.push(unit);
            }
            None => certain.push(unit),
        }
    }
    let open: Vec<usize> =
        (0..scheduler.strands.len()).filter(|strand| scheduler.strands[*strand].size > 0).collect();
    let last = scheduler.join(&open, &mut close).unwrap_or(0);
    (certain, scheduler.strands.swap_remove(last).units)
}

impl Scheduler {
    fn strands_of(&self, unit: &Unit) -> SmallVec<[usize; 4]> {
        let mut strands: SmallVec<_> =
            unit.reads.iter().filter_map(|register| self.uses[register].strand).collect();
        strands.sort_unstable();
        strands.dedup();
        strands
    }

    fn consider(&mut self, place: usize) {
        let Some(unit) = &self.units[place] else { return };
        if !unit.reads.iter().any(|register| self.uses[register].awaited) {
            let sources = self.strands_of(unit).len() + usize::from(matches!(unit.work, Work::Draw(_)));
            self.ready.insert((sources > 1, place));
        }
    }

    fn assign(&mut self, registers: &[Register], strand: Option<usize>) {
        let mut readers = SmallVec::<[usize; 8]>::new();
        for register in registers {
            let used = self.uses.entry(*register).or_default();
            (used.awaited, used.strand) = (false, strand);
            readers.extend_from_slice(&used.readers);
        }
        readers.into_iter().for_each(|reader| self.consider(reader));
    }

    fn join(
        &mut self,
        strands: &[usize],
        close: &mut impl FnMut(Vec<Unit>, Registers) -> Unit,
    ) -> Option<usize> {
        let host = *strands.iter().rev().max_by_key(|strand| self.strands[**strand].size)?;
        for strand in strands.iter().filter(|strand| **strand != host) {
            let Strand { units, size } = std::mem::take(&mut self.strands[*strand]);
            let written = units.iter().flat_map(|unit| &unit.writes).copied();
            let wanted: Registers = written.filter(|register| self.uses[register].reads_left > 0).collect();
            self.assign(&wanted, Some(host));
            self.strands[host].size += size;
            self.strands[host].units.push(close(units, wanted));
        }
        Some(host)
    }
}

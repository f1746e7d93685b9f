//! Orders a block's work so that its tables stay small, which is variable elimination.
//!
//! Each independent source of chance starts a strand. Arithmetic on one strand is done at once, since it
//! can only merge rows. Strands are joined only when nothing else can be done, and the smaller ones are then
//! closed into kernels that keep just the values still needed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{LIVE_WORK, Planner, UNIT_WORK};
use crate::Result;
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
    /// `None` for a value that owes nothing to chance.
    strand: Option<usize>,
    readers: SmallVec<[usize; 2]>,
    reads_left: usize,
}

struct Scheduler {
    units: Vec<Option<Unit>>,
    /// How many of its operands each unit still waits for.
    awaited: Vec<usize>,
    uses: FxHashMap<Register, Use>,
    strands: Vec<Strand>,
    /// Units whose operands are written, by whether they would multiply rows, then in the program's order.
    ready: BTreeSet<(bool, usize)>,
}

impl Planner<'_, '_> {
    /// Returns the work that owes nothing to chance or to a loop's `variables`, and then the rest in order.
    pub(super) fn schedule(
        &mut self,
        units: Vec<Unit>,
        variables: &[Register],
        results: &[Register],
    ) -> Result<(Vec<Unit>, Vec<Unit>)> {
        let mut uses: FxHashMap<Register, Use> = FxHashMap::default();
        uses.reserve(2 * units.len());
        for (place, unit) in units.iter().enumerate() {
            self.meter.spend(UNIT_WORK / 2)?;
            for register in &unit.reads {
                let used = uses.entry(*register).or_default();
                used.readers.push(place);
                used.reads_left += 1;
            }
        }
        let mut awaited = vec![0; units.len()];
        for used in units.iter().flat_map(|unit| &unit.writes).filter_map(|register| uses.get(register)) {
            self.meter.spend(UNIT_WORK / 4)?;
            used.readers.iter().for_each(|reader| awaited[*reader] += 1);
        }
        results.iter().for_each(|register| uses.entry(*register).or_default().reads_left += 1);
        variables.iter().for_each(|register| uses.entry(*register).or_default().strand = Some(0));
        // The strand of a loop's variables takes in all that it meets, so that the rest is solved once.
        let strands =
            vec![Strand { units: Vec::new(), size: if variables.is_empty() { 0 } else { usize::MAX / 2 } }];
        let mut scheduler = Scheduler {
            units: units.into_iter().map(Some).collect(),
            awaited,
            uses,
            strands,
            ready: BTreeSet::new(),
        };
        (0..scheduler.units.len()).for_each(|place| _ = scheduler.consider(place));

        let mut certain = Vec::new();
        while let Some((_, place)) = scheduler.ready.pop_first() {
            let Some(unit) = scheduler.units[place].take() else { continue };
            self.meter.spend(UNIT_WORK)?;
            let mut strand = scheduler.join(&scheduler.strands_of(&unit), self)?;
            if strand.is_none() && matches!(unit.work, Work::Draw(_)) {
                strand = Some(scheduler.strands.len());
                scheduler.strands.push(Strand::default());
            }
            unit.reads
                .iter()
                .for_each(|register| scheduler.uses.entry(*register).or_default().reads_left -= 1);
            for used in unit.writes.iter().filter_map(|register| scheduler.uses.get(register)) {
                used.readers.iter().for_each(|reader| scheduler.awaited[*reader] -= 1);
            }
            scheduler.assign(&unit.writes, strand, self)?;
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
        let last = scheduler.join(&open, self)?.unwrap_or(0);
        Ok((certain, scheduler.strands.swap_remove(last).units))
    }
}

impl Scheduler {
    fn strands_of(&self, unit: &Unit) -> SmallVec<[usize; 4]> {
        let mut strands: SmallVec<_> =
            unit.reads.iter().filter_map(|register| self.uses[register].strand).collect();
        strands.sort_unstable();
        strands.dedup();
        strands
    }

    /// Returns how many operands it had to look at.
    fn consider(&mut self, place: usize) -> usize {
        let (Some(unit), 0) = (&self.units[place], self.awaited[place]) else { return 0 };
        let sources = self.strands_of(unit).len() + usize::from(matches!(unit.work, Work::Draw(_)));
        self.ready.insert((sources > 1, place));
        unit.reads.len()
    }

    fn assign(&mut self, registers: &[Register], strand: Option<usize>, planner: &mut Planner) -> Result<()> {
        let mut readers = SmallVec::<[usize; 8]>::new();
        for register in registers {
            let used = self.uses.entry(*register).or_default();
            used.strand = strand;
            readers.extend_from_slice(&used.readers);
        }
        readers.sort_unstable();
        readers.dedup();
        for reader in readers {
            let reads = self.consider(reader);
            planner.meter.spend(LIVE_WORK * (1 + reads))?;
        }
        Ok(())
    }

    fn join(&mut self, strands: &[usize], planner: &mut Planner) -> Result<Option<usize>> {
        let Some(&host) = strands.iter().rev().max_by_key(|strand| self.strands[**strand].size) else {
            return Ok(None);
        };
        for strand in strands.iter().filter(|strand| **strand != host) {
            let Strand { units, size } = std::mem::take(&mut self.strands[*strand]);
            let written = units.iter().flat_map(|unit| &unit.writes).copied();
            let wanted: Registers = written.filter(|register| self.uses[register].reads_left > 0).collect();
            self.assign(&wanted, Some(host), planner)?;
            self.strands[host].size += size;
            self.strands[host].units.push(planner.close(units, wanted)?);
        }
        Ok(Some(host))
    }
}

//! Plans a loop: its variables, and the stages that each round is cut into.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::schedule::{Registers, Unit, Work};
use super::{LIVE_WORK, Planner};
use crate::Result;
use crate::exact::plan::{Body, Instruction, Loop, Register};
use crate::program::{self, Binary, NodeId, Op, Range, Value};

/// Rounds that a loop is taken to last, when the tolerance is first shared out.
const USUAL_ROUNDS: f64 = 100.0;
/// Up to these many rows, making a table costs more than filling it.
const FEW_ROWS: f64 = 40.0;

impl Planner<'_, '_> {
    pub(super) fn repeat(&mut self, id: NodeId, looped: &program::Loop, guard: Register) -> Result<Unit> {
        let outer = self.repeats;
        self.cuts += 2.0 * outer;
        self.repeats *= USUAL_ROUNDS;
        let mut units = self.units(&looped.body)?;
        self.repeats = outer;

        let mut variables: Vec<Register> =
            looped.carried.iter().map(|carried| carried.node.index()).collect();
        let mut initial = self.registers(looped.carried.iter().map(|carried| carried.initial));
        let mut next = self.registers(looped.carried.iter().map(|carried| carried.next));
        let (round, again, one) =
            (looped.round.index(), self.register(looped.again), self.register(1.into()));
        let limit = (!looped.endless).then(|| self.register(looped.limit));
        let timed =
            again == round || next.contains(&round) || units.iter().any(|unit| unit.reads.contains(&round));
        if timed {
            let to = self.ranges.len();
            self.ranges.push(Range::new(2, i64::MAX));
            let count = Instruction::Binary { to, op: Binary::Add, left: round, right: one, guard: one };
            let [reads, writes] = [round, to].map(|register| Registers::from_slice(&[register]));
            units.push(Unit { work: Work::Compute(count), reads, writes });
            variables.push(round);
            initial.push(one);
            next.push(to);
        }
        let (mut outputs, mut lasts, mut count) = (Vec::new(), Vec::new(), None);
        for last in self.results.get(&id).cloned().unwrap_or_default() {
            let Op::Last(_, value) = self.program.node(last).op else { continue };
            if value == Value::Node(looped.round) && !timed {
                count = Some(last.index());
            } else {
                outputs.push(last.index());
                lasts.push(self.register(value));
            }
        }
        outputs.extend(count);

        let results = self.varying(next.iter().chain(&lasts).copied().chain([again]));
        let units = self.gather(units, &results)?;
        let own: FxHashSet<Register> =
            units.iter().flat_map(|unit| &unit.writes).chain(&variables).copied().collect();
        let outside =
            units.iter().flat_map(|unit| &unit.reads).chain(&results).filter(|each| !own.contains(each));
        let reads = self.varying(outside.chain(&initial).copied().chain(limit).chain([guard]));
        let (setup, mut opening) = self.schedule(units, &variables, &results)?;
        let first_draw =
            opening.iter().position(|unit| matches!(unit.work, Work::Draw(_))).unwrap_or(opening.len());
        let changing = opening.iter().flat_map(|unit| &unit.writes).chain(&variables).copied().collect();
        let (stages, live) =
            self.stages(opening.split_off(first_draw), &results, &changing, again, &mut next, &lasts)?;
        let [setup, opening] = [setup, opening].map(|units| {
            let computed = |unit: Unit| {
                if let Work::Compute(instruction) = unit.work { Some(instruction) } else { None }
            };
            units.into_iter().filter_map(computed).collect()
        });
        let counted = count.is_some();
        let looped = Loop {
            setup,
            variables,
            initial,
            next,
            opening,
            stages,
            live,
            again,
            limit,
            lasts,
            counted,
            timed,
        };
        Ok(self.draw(reads, outputs, Some(guard), Body::Loop(Box::new(looped))))
    }

    /// A stage is solved again for many states. If its draws are small and owe nothing to the state, it is quicker
    /// to join them once, and then each time to make one table instead of one for each draw.
    fn drawn_together(&mut self, units: Vec<Unit>, changing: &FxHashSet<Register>) -> Result<Vec<Unit>> {
        let is_draw = |unit: &Unit| matches!(unit.work, Work::Draw(_));
        let draws = || units.iter().filter(|unit| is_draw(unit));
        let drawn: Registers = draws().flat_map(|unit| &unit.writes).copied().collect();
        let spans = drawn.iter().map(|each| self.ranges[*each].high.abs_diff(self.ranges[*each].low));
        let rows: f64 = spans.map(|span| span as f64 + 1.0).product();
        if rows > FEW_ROWS || draws().flat_map(|unit| &unit.reads).any(|each| changing.contains(each)) {
            return Ok(units);
        }
        let (draws, mut units): (Vec<_>, Vec<_>) = units.into_iter().partition(is_draw);
        if !draws.is_empty() {
            units.insert(0, self.close(draws, drawn)?);
        }
        Ok(units)
    }

    /// Replaces a value that only the next round would read by one that is blank when there is no next round, so
    /// that ends which differ in nothing else are one.
    fn blank_unless(&mut self, again: Register, value: &mut Register, next: &mut [Register]) -> Unit {
        let (range, yes) = (self.ranges[*value], *value);
        let (no, to) = (self.register(range.low.into()), self.ranges.len());
        self.ranges.push(range);
        next.iter_mut().chain([value]).filter(|each| **each == yes).for_each(|each| *each = to);
        let work = Work::Compute(Instruction::Select { to, flag: again, yes, no });
        Unit { work, reads: self.varying([again, yes]), writes: Registers::from_slice(&[to]) }
    }

    /// Cuts a round wherever a number has changed and no more numbers are live than at its start, such as
    /// after each attack. A round then costs the sum of its stages' outcomes, not their product.
    fn stages(
        &mut self,
        units: Vec<Unit>,
        results: &[Register],
        changing: &FxHashSet<Register>,
        again: Register,
        next: &mut [Register],
        lasts: &[Register],
    ) -> Result<(Vec<usize>, Vec<Vec<Register>>)> {
        let mut live: BTreeSet<Register> =
            results.iter().copied().filter(|each| changing.contains(each)).collect();
        let mut boundaries: Vec<Vec<Register>> = vec![live.iter().copied().collect()];
        for unit in units.iter().rev() {
            self.meter.spend(LIVE_WORK * (unit.reads.len() + unit.writes.len()))?;
            for register in &unit.writes {
                live.remove(register);
            }
            live.extend(unit.reads.iter().filter(|register| changing.contains(register)));
            if matches!(unit.work, Work::Draw(_)) {
                self.meter.spend(4 * LIVE_WORK * live.len())?;
                boundaries.push(live.iter().copied().collect());
            }
        }
        let first = boundaries.last().cloned().unwrap_or_default();
        let numbers = |live: &[Register], ranges: &[Range]| -> Vec<Register> {
            live.iter().copied().filter(|register| !ranges[*register].within(Range::FLAG)).collect()
        };
        let most = numbers(&first, &self.ranges).len();
        let (mut stages, mut lives, mut stage) = (Vec::new(), vec![first], Vec::new());
        for unit in units.into_iter().map(Some).chain([None]) {
            if unit.as_ref().is_none_or(|unit| matches!(unit.work, Work::Draw(_))) {
                let (mut now, before) = (boundaries.pop().unwrap_or_default(), &lives[lives.len() - 1]);
                // Only the last list can be out of order.
                let is_new = |register: &Register| before.binary_search(register).is_err();
                let held = numbers(&now, &self.ranges);
                if unit.is_none() || (held.len() <= most && held.iter().any(is_new)) {
                    if unit.is_none() && is_new(&again) {
                        let unwanted = |each: &Register| *each != again && !lasts.contains(each);
                        for value in now.iter_mut().filter(|each| is_new(each) && unwanted(each)) {
                            self.meter.spend(next.len() + lasts.len())?;
                            stage.push(self.blank_unless(again, value, next));
                        }
                    }
                    let written = now.iter().copied().filter(is_new).collect();
                    let units = self.drawn_together(std::mem::take(&mut stage), changing)?;
                    stages.push(self.block(units, written)?.0);
                    lives.push(now);
                }
            }
            stage.extend(unit);
        }
        Ok((stages, lives))
    }
}

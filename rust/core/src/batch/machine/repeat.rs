//! Runs a loop on every lane in step. Finished lanes idle until it pays to pack the rest together.

use super::{Machine, Outcome, arithmetic};
use crate::batch::code::{Loop, Operand, Register, Step, Ticks};
use crate::batch::vector::{self, Lane, STRIDE, by_width};

/// The cost of moving one lane of one variable.
const MOVE_TICKS: Ticks = 36;
/// The cost, for each lane, of finding those still going.
const SEARCH_TICKS: Ticks = 12;

impl Machine<'_> {
    pub(super) fn repeat(&mut self, looped: &Loop, step: &Step, mut lanes: usize) -> Outcome {
        let outer_lanes = lanes;
        for (variable, initial) in looped.variables.iter().zip(&step.operands) {
            let (out, view) = self.registers.split(variable.register, lanes);
            arithmetic::convert(out, &view, *initial);
        }
        let moves = MOVE_TICKS * (looped.variables.len() + step.targets.len() + 1) as Ticks;
        // The outer lane that each lane stands for, or empty while none has moved.
        let mut origins: Vec<u16> = Vec::new();
        let mut wasted: Ticks = 0;
        for round in 1..=looped.limit {
            let going = bytecount::count(self.registers.view(lanes).live(looped.variables[0].register), 1);
            if going == 0 {
                break;
            }
            wasted = wasted.saturating_add(looped.ticks.saturating_mul((lanes - going) as Ticks));
            let saves = going.div_ceil(STRIDE) < lanes.div_ceil(STRIDE);
            if saves && wasted > moves * going as Ticks + SEARCH_TICKS * lanes as Ticks {
                self.hand_over(looped, step, outer_lanes, &origins);
                self.pack(looped, lanes, &mut origins);
                (lanes, wasted) = (going, 0);
            }
            self.round = round;
            self.steps(&looped.body, lanes).map_err(|failure| failure.moved(&origins))?;
            for variable in &looped.variables {
                variable.next.inspect(|next| self.registers.swap(variable.register, *next));
            }
            self.watch.spend(looped.ticks.saturating_mul(lanes.max(STRIDE) as Ticks))?;
        }
        self.hand_over(looped, step, outer_lanes, &origins);
        Ok(())
    }

    /// Writes the kept variables to the lanes that they came from.
    fn hand_over(&mut self, looped: &Loop, step: &Step, outer_lanes: usize, origins: &[u16]) {
        for (variable, target) in looped.variables.iter().filter(|variable| variable.kept).zip(&step.targets)
        {
            let (out, view) = self.registers.split(*target, outer_lanes);
            if origins.is_empty() {
                arithmetic::convert(out, &view, Operand::Register(variable.register));
            } else {
                by_width!(target.width, T => scatter::<T>(out.lanes(), view.padded(variable.register), origins));
            }
        }
    }

    /// Moves the lanes still going to the front.
    fn pack(&mut self, looped: &Loop, lanes: usize, origins: &mut Vec<u16>) {
        let active: Register = looped.variables[0].register;
        vector::find_common(&mut self.found, self.registers.view(lanes).live(active));
        vector::fill(self.registers.split(active, self.found.len()).0.lanes(), 1_i8);
        for variable in &looped.variables[1..] {
            let (out, _) = self.registers.split(variable.register, lanes);
            by_width!(out.width, T => gather::<T>(out.lanes(), &self.found));
        }
        if origins.is_empty() {
            origins.extend(&self.found);
        } else {
            gather(origins, &self.found);
            origins.truncate(self.found.len());
        }
    }
}

/// `from` rises, so no lane is overwritten before it is read.
fn gather<T: Lane>(lanes: &mut [T], from: &[u16]) {
    let lanes = std::cell::Cell::from_mut(lanes).as_slice_of_cells();
    for (to, from) in lanes.iter().zip(from) {
        to.set(lanes[usize::from(*from)].get());
    }
}

fn scatter<T: Lane>(out: &mut [T], lanes: &[T], to: &[u16]) {
    for (lane, to) in lanes.iter().zip(to) {
        out[usize::from(*to)] = *lane;
    }
}

//! Runs a loop on every lane in step. Finished lanes idle until it pays to pack the rest together.

use std::cell::Cell;

use super::link::LinkedLoop;
use super::{Machine, Outcome};
use crate::batch::code::{Loop, Ticks};
use crate::batch::vector::{self, Lane, STRIDE, by_width, in_eights};

/// The cost of moving one lane of one variable.
const MOVE_TICKS: Ticks = 36;
/// The cost, for each lane, of finding those still going.
const SEARCH_TICKS: Ticks = 6;
/// With fewer than one lane in this many still going, it is quicker to skip over the rest.
const RARE: usize = 64;

impl Machine<'_> {
    pub(super) fn repeat(&mut self, linked: &LinkedLoop, mut lanes: usize) -> Outcome {
        let (looped, outer_lanes) = (linked.looped, lanes);
        let moves = MOVE_TICKS * (looped.variables.len() + linked.targets.len() + 1) as Ticks;
        // The outer lane that each lane stands for, or empty while none has moved.
        let mut origins: Vec<u16> = Vec::new();
        let mut wasted: Ticks = 0;
        for round in 1..=looped.limit {
            let going = bytecount::count(self.registers.view(lanes).live(looped.variables[0].register), 1);
            if going == 0 {
                break;
            }
            // Packing once idle lanes have cost as much as it does is never far from the best choice.
            wasted = wasted.saturating_add(looped.ticks.saturating_mul((lanes - going) as Ticks));
            let saves = going.div_ceil(STRIDE) < lanes.div_ceil(STRIDE);
            if saves && wasted > moves * going as Ticks + SEARCH_TICKS * lanes as Ticks {
                self.hand_over(linked, outer_lanes, &origins);
                self.pack(looped, lanes, going, &mut origins);
                (lanes, wasted) = (going, 0);
            }
            self.round = round;
            self.run(&linked.body, lanes).map_err(|failure| failure.moved(&origins))?;
            for variable in &looped.variables {
                variable.next.inspect(|next| self.registers.swap(variable.register, *next));
            }
            self.watch.spend(looped.ticks.saturating_mul(lanes.max(4 * STRIDE) as Ticks))?;
        }
        self.hand_over(linked, outer_lanes, &origins);
        Ok(())
    }

    /// Writes the kept variables to the lanes that they came from.
    fn hand_over(&mut self, linked: &LinkedLoop, outer_lanes: usize, origins: &[u16]) {
        for (variable, target) in
            linked.looped.variables.iter().filter(|variable| variable.kept).zip(linked.targets)
        {
            let source = variable.register;
            self.registers.write(*target, outer_lanes, |out, view| match origins {
                [] => out.words.copy_from_slice(view.padded(source)),
                _ => by_width!(out.width, T => scatter::<T>(out.lanes(), view.padded(source), origins)),
            });
        }
    }

    /// Moves the lanes still going to the front.
    fn pack(&mut self, looped: &Loop, lanes: usize, going: usize, origins: &mut Vec<u16>) {
        let (active, view) = (looped.variables[0].register, self.registers.view(lanes));
        if going * RARE < lanes {
            vector::find_rare::<u8>(
                &mut self.found,
                lanes,
                view.padded(active),
                view.padded(active),
                |flag, _| flag != 0,
            );
        } else {
            vector::find_common(&mut self.found, view.live(active));
        }
        self.registers.write(active, going, |out, _| out.lanes().fill(1_u8));
        for variable in &looped.variables[1..] {
            self.registers.write(
                variable.register,
                lanes,
                |out, _| by_width!(out.width, T => gather::<T>(out.lanes(), &self.found)),
            );
        }
        if origins.is_empty() {
            origins.extend(&self.found);
        } else {
            gather(origins, &self.found);
            origins.truncate(going);
        }
    }
}

/// `from` rises, so no lane is overwritten before it is read.
fn gather<T: Lane>(lanes: &mut [T], from: &[u16]) {
    let lanes = Cell::from_mut(lanes).as_slice_of_cells();
    in_eights(&lanes[..from.len()], from, |to, from| to.set(lanes[from].get()));
}

fn scatter<T: Lane>(out: &mut [T], lanes: &[T], to: &[u16]) {
    in_eights(&lanes[..to.len()], to, |lane, to| out[to] = *lane);
}

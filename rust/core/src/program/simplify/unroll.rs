//! Writes out a loop over places, such as a round's turns, where knowing the place folds most of it away.
//!
//! Such a loop selects among many values by its round's number. Traced once, it keeps a rule small. Written
//! out, with the inputs known, it often selects nothing at all.

use super::{DRIFTING_PASSES, Rebuild, Simplify};
use crate::program::{Binary, Carried, Look, Loop, NodeId, Op, Program, Value};
use crate::{ErrorKind, Result};

/// The most nodes that writing out a loop may visit.
const MOST_VISITS: u64 = 1_000_000;
/// A loop this short, such as two attacks a turn, costs more to run as a loop than it has steps.
const FEW_ROUNDS: i64 = 4;
/// The rounds that a loop of unknown length is taken to run.
const USUAL_ROUNDS: u64 = 6;
/// What it costs to read a place that differs from trial to trial.
const LOOKUP_STEPS: u64 = 16;

impl Program {
    /// Builds a simplified program again, without what nothing needs.
    pub(super) fn rebuilt(
        &self,
        options: Simplify,
        guarded: fn(&Op) -> bool,
        unrolls: bool,
    ) -> Result<Program> {
        let live = self.live(&self.outputs, guarded);
        let mut proven: Vec<_> = self.nodes.iter().map(|node| Some(node.range)).collect();
        let mut rebuild = Rebuild::new(self, options, &live, &mut proven, DRIFTING_PASSES);
        rebuild.unrolls = unrolls;
        rebuild.block(&self.main)?;
        rebuild.finish(&self.outputs)
    }

    /// The program with its loops over places written out, if that at least halves the steps of a trial.
    pub(super) fn unrolled(self, options: Simplify, guarded: fn(&Op) -> bool) -> Result<Program> {
        let over_places = |op: &Op| matches!(op, Op::Loop(looped) if self.places(looped).is_some());
        if !self.nodes.iter().any(|node| over_places(&node.op)) {
            return Ok(self);
        }
        match self
            .rebuilt(options, guarded, true)
            .and_then(|written| written.rebuilt(options, guarded, false))
        {
            Ok(written) if written.steps(&written.main) <= self.steps(&self.main) / 2 => Ok(written),
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            // If it grew past the limit of size, the loops will do.
            _ => Ok(self),
        }
    }

    /// How many rounds a loop runs, if that is fixed, and it is very short or tests the round's number.
    pub(super) fn places(&self, looped: &Loop) -> Option<i64> {
        let tests_round = |id: &NodeId| {
            let op = &self.node(*id).op;
            matches!(op, Op::Binary(Binary::Eq, ..) | Op::Look(..))
                && op.operands().contains(&Value::Node(looped.round))
        };
        // The batch engine packs the few lanes that enter such a loop, and they have nothing to bring back.
        if looped.again == Value::FALSE && !self.arrays_written_in(looped).is_empty() {
            return None;
        }
        fixed_rounds(looped).filter(|rounds| {
            (*rounds <= FEW_ROUNDS || looped.body.iter().any(tests_round))
                && self.visits(&looped.body).saturating_mul(*rounds as u64) <= MOST_VISITS
        })
    }

    fn visits(&self, block: &[NodeId]) -> u64 {
        let visits_to = |id: &NodeId| match &self.node(*id).op {
            Op::Loop(looped) => {
                self.visits(&looped.body).saturating_mul(fixed_rounds(looped).unwrap_or(1) as u64)
            }
            _ => 1,
        };
        block.iter().map(visits_to).fold(0, u64::saturating_add)
    }

    /// Roughly what a trial costs.
    fn steps(&self, block: &[NodeId]) -> u64 {
        let steps_of = |id: &NodeId| match &self.node(*id).op {
            Op::Loop(looped) => (self.steps(&looped.body).saturating_add(looped.carried.len() as u64))
                .saturating_mul(match fixed_rounds(looped) {
                    Some(rounds @ ..=FEW_ROUNDS) => 2 * rounds as u64,
                    Some(rounds) => rounds as u64,
                    None => USUAL_ROUNDS,
                }),
            Op::Look(_, Look::At(Value::Node(_))) => LOOKUP_STEPS,
            _ => 1,
        };
        block.iter().map(steps_of).fold(0, u64::saturating_add)
    }
}

fn fixed_rounds(looped: &Loop) -> Option<i64> {
    if looped.again == Value::FALSE {
        return Some(1);
    }
    looped.limit.constant().filter(|_| looped.again == Value::TRUE && !looped.endless)
}

impl Rebuild<'_> {
    pub(super) fn unroll(&mut self, looped: &Loop, rounds: i64) -> Result<()> {
        for round in 1..=rounds {
            let start =
                |carried: &Carried| self.value(if round == 1 { carried.initial } else { carried.next });
            let starts: Vec<Value> = looped.carried.iter().map(start).collect();
            for (carried, start) in looped.carried.iter().zip(starts) {
                self.built[carried.node.index()] = Some(start);
            }
            self.built[looped.round.index()] = Some(round.into());
            self.block(&looped.body)?;
            self.builder.check_size()?;
        }
        Ok(())
    }
}

//! Writes loops: those of the program, and those that throw large or exploding pools.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::emit::{Block, Emitter, Lanes};
use crate::batch::code::{
    Action, Loop, Operand, Pure, Reason, Register, Step, USUAL_ROUNDS, Variable, Width,
};
use crate::program::{Binary, Range};

/// What a loop's body starts from.
pub struct Round {
    pub number: Lanes,
    pub variables: Vec<Lanes>,
}

impl Emitter<'_> {
    /// Fails where a loop of explosions met the limit on dice, unless nothing reads its results.
    pub fn fail_unfinished(&mut self, unfinished: Lanes, results: &[Lanes]) {
        self.fail(
            unfinished,
            Reason::TooManyDice(results.iter().filter_map(|result| result.operand.register()).collect()),
            [],
        );
    }

    /// Writes a loop whose variables each start from a number and stay in a range, and gives their last values.
    ///
    /// The body gives the flag to go on, and each variable's next value. It goes on running in lanes that
    /// have finished, so a variable that is wanted afterwards must stand still where the block is not active.
    pub fn repeat(
        &mut self,
        guard: Lanes,
        limit: Lanes,
        starts: &[(Lanes, Range)],
        body: impl FnOnce(&mut Self, Round) -> (Lanes, Vec<Lanes>),
    ) -> Vec<Lanes> {
        let (outer, inner) = (self.depth(), self.depth() + 1);
        let has_rounds = self.binary(Binary::Lt, 0, limit);
        let guard = self.and(guard, has_rounds);
        let mut operands: SmallVec<_> = smallvec![self.live(guard)];
        operands.extend(starts.iter().map(|(start, _)| start.operand));
        let ranges: Vec<Range> = [Range::FLAG]
            .into_iter()
            .chain(starts.iter().map(|(start, range)| range.union(start.range)))
            .collect();
        let registers: Vec<Register> =
            ranges.iter().map(|range| self.register(Width::of(*range), inner)).collect();
        let mut variables: Vec<Lanes> =
            registers.iter().zip(&ranges).map(|(register, range)| Lanes::new(*register, *range)).collect();

        let active = variables.remove(0);
        self.blocks.push(Block::new(active));
        let rounds = Range::new(1, limit.range.high.max(1));
        let number = Lanes::new(self.step(Action::Round, &[], Width::of(rounds)), rounds);
        let (again, nexts) = body(self, Round { number, variables });
        let mut again = self.and(active, again);
        if limit.constant().is_none() {
            let has_more = self.binary(Binary::Lt, number, limit);
            again = self.and(again, has_more);
        }

        let mut taken: FxHashSet<Register> = registers.iter().copied().collect();
        let variables = registers.iter().zip([again].into_iter().chain(nexts)).map(|(&register, next)| {
            let next = (next.operand != Operand::Register(register)).then(|| {
                let next = self.sized(next, register.width);
                let own =
                    next.register().filter(|next| self.depths[next.index] == inner && taken.insert(*next));
                own.unwrap_or_else(|| self.step(Action::Pure(Pure::Convert), &[next], register.width))
            });
            Variable { register, next, kept: true }
        });
        let variables = variables.collect();
        let body = self.blocks.pop().map(|block| block.steps).unwrap_or_default();
        let targets: SmallVec<_> =
            registers.iter().map(|register| self.register(register.width, outer)).collect();
        let lasts =
            targets.iter().zip(ranges).skip(1).map(|(target, range)| Lanes::new(*target, range)).collect();
        let rounds = USUAL_ROUNDS.min(rounds.high as u64);
        let action =
            Action::Loop(Box::new(Loop { variables, body, limit: limit.range.high, rounds, ticks: 0 }));
        self.block().steps.push(Step { action, operands, targets });
        lasts
    }

    /// Sets how many rounds the loop just written is taken to run.
    pub fn expect_rounds(&mut self, rounds: u64) {
        if let Some(Action::Loop(looped)) = self.block().steps.last_mut().map(|step| &mut step.action) {
            looped.rounds = rounds;
        }
    }
}

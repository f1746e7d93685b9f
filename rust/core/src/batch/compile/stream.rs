//! A pool too large for registers, or with no bound. Its dice pass through loops, a few at a time,
//! and only a summary of them is carried.

use super::emit::{Emitter, Lanes};
use super::generations::{DICE_IN_TABLE, chance};
use super::spread::{USUAL_DICE, size};
use super::summary::Summary;
use crate::Limits;
use crate::program::{Binary, Die, Explosion, Modifier, Pool, Range, Reading, Selector, Term};

/// The dice thrown one by one in a round of a loop.
const GROUP: i64 = 12;
/// Up to this many, passing each die by the ranked ones beats sorting them all.
const FEW_RANKED: usize = 4;
/// The dice that one table may stand for, most first. Fewer than the last are thrown one by one.
const TABLE_SIZES: [i64; 4] = [512, 128, 32, 8];

/// A term, split at its endless explosion and at its first choice among dice.
pub struct Stream<'a> {
    count: Lanes,
    die: &'a Die<Lanes>,
    before: Vec<Modifier<Lanes>>,
    explosion: Option<(Selector<Lanes>, Explosion)>,
    after: Vec<Modifier<Lanes>>,
    /// A limit on dice that is lower than the caller's, and yet will never be met.
    ample_dice: Option<i64>,
    summary: Summary<'a>,
}

/// The summary's numbers, and then how many extra dice are owed.
type State = Vec<Lanes>;

/// Whether a modifier treats each die alone.
fn is_per_die(modifier: &Modifier<Lanes>) -> bool {
    !matches!(
        modifier,
        Modifier::Keep(..) | Modifier::Drop(..) | Modifier::Explode { style: Explosion::Single, .. }
    )
}

/// Where at most half the faces explode, the chance of needing more dice than this is below 2^-200.
/// Taking it as the limit keeps totals narrow. A trial that did pass it would fail, not be cut short.
fn ample_dice(count: Lanes, die: &Die<Lanes>, selector: Selector<Lanes>) -> Option<i64> {
    (chance(die, selector)? <= 0.5).then_some((DICE_IN_TABLE + 4) * count.range.high + 400)
}

impl<'a> Stream<'a> {
    pub fn new(pool: &'a Pool<Lanes>, readings: &'a [Reading<Lanes>], limits: Limits) -> Option<Self> {
        let [Term { count, die, modifiers }] = pool.terms.as_slice() else { return None };
        let mut all: Vec<Modifier<Lanes>> = modifiers.iter().chain(&pool.modifiers).copied().collect();
        // To a sum it makes no difference whether extra dice stand alone.
        if let (
            Some(Modifier::Explode { style: style @ Explosion::Compound, depth: None, .. }),
            [Reading::Sum],
        ) = (all.last_mut(), readings)
        {
            *style = Explosion::Separate;
        }
        let endless = all.iter().enumerate().find_map(|(place, modifier)| match *modifier {
            Modifier::Explode {
                selector,
                style: style @ (Explosion::Separate | Explosion::Penetrating),
                depth: None,
            } => Some((place, (selector, style))),
            _ => None,
        });
        let resumes = endless.map_or(0, |(place, _)| place + 1);
        let choice = resumes + all[resumes..].iter().take_while(|modifier| is_per_die(modifier)).count();
        let (before, after) = (all[..resumes.saturating_sub(1)].to_vec(), all[resumes..choice].to_vec());
        let at_once =
            if before.iter().all(is_per_die) { count.range.high.min(GROUP) } else { count.range.high };
        size(size(at_once, die, &before, USUAL_DICE)?, die, &after, USUAL_DICE)?;
        let unchosen = Pool::of(Term { count: *count, die: die.clone(), modifiers: all[..choice].to_vec() });
        let explosion = endless.map(|(_, explosion)| explosion);
        let explodes_once =
            all.iter().filter(|modifier| matches!(modifier, Modifier::Explode { .. })).count() == 1;
        let ample_dice = explosion
            .filter(|_| explodes_once)
            .and_then(|(selector, _)| ample_dice(*count, die, selector))
            .filter(|dice| *dice <= limits.dice);
        let summary = Summary::new(
            &unchosen,
            &all[choice..],
            readings,
            Limits { dice: ample_dice.unwrap_or(limits.dice), ..limits },
        )?;
        Some(Self { count: *count, die, before, explosion, after, ample_dice, summary })
    }

    pub fn beats_spreading(&self) -> bool {
        self.count.range.high > GROUP && self.ranked() <= FEW_RANKED
    }

    /// How many dice it keeps in order.
    pub fn ranked(&self) -> usize {
        self.summary.ranked
    }

    /// Throws the dice and gives each reading.
    pub fn throw(&self, emit: &mut Emitter, guard: Lanes) -> Vec<Lanes> {
        let mut state = self.summary.empty();
        state.push(0.into());
        let mut escapes_are_rare = false;
        if let Some(totals) = self.folded(emit, self.count) {
            (state, escapes_are_rare) = (totals, true);
        } else if self.count.range.high <= GROUP || !self.before.iter().all(is_per_die) {
            self.one_by_one(emit, self.count, guard, &mut state);
        } else {
            self.in_groups(emit, guard, &mut state);
        }
        if let Some((selector, style)) = self.explosion {
            state =
                self.extra_dice(emit, selector, style, guard, state, if escapes_are_rare { 0 } else { 2 });
        }
        self.summary.read(emit, &state)
    }

    /// The state after this many dice alone, from one table.
    fn folded(&self, emit: &mut Emitter, count: Lanes) -> Option<State> {
        let readings = self.summary.only_totals()?;
        let term = |modifiers: &[Modifier<Lanes>]| Term {
            count,
            die: self.die.clone(),
            modifiers: modifiers.to_vec(),
        };
        match self.explosion {
            None => Some(
                emit.fold_throw(&Pool::of(term(&self.after)), readings)?
                    .into_iter()
                    .chain([0.into()])
                    .collect(),
            ),
            Some((selector, style)) if self.after.is_empty() && self.ample_dice.is_some() => {
                emit.fold_generations(&term(&self.before), selector, style, readings)
            }
            Some(_) => None,
        }
    }

    fn one_by_one(&self, emit: &mut Emitter, count: Lanes, guard: Lanes, state: &mut State) {
        let dice =
            emit.throw_term(&Term { count, die: self.die.clone(), modifiers: self.before.clone() }, guard);
        if let (Some((selector, _)), Some(owed)) = (self.explosion, state.last_mut()) {
            let exploding = emit.read(&dice, Reading::Count(selector));
            *owed = emit.binary(Binary::Add, *owed, exploding);
        }
        let dice = emit.modify(dice, self.die, &self.after, guard);
        self.summary.absorb(emit, &dice, state);
    }

    /// Adds a fixed number of dice from a table, in the lanes where they are `present`.
    fn by_table(&self, emit: &mut Emitter, count: i64, present: Lanes, state: &mut State) -> bool {
        let Some(totals) = self.folded(emit, count.into()) else { return false };
        for (total, more) in state.iter_mut().zip(totals) {
            let more = emit.select(present, more, 0);
            *total = emit.binary(Binary::Add, *total, more);
        }
        true
    }

    /// Takes the largest groups that have a table, then those of each lower power of two, then single dice.
    fn in_groups(&self, emit: &mut Emitter, guard: Lanes, state: &mut State) {
        let mut left = self.count;
        // The trial lookup is never read, so it is pruned.
        let largest = TABLE_SIZES
            .into_iter()
            .find(|size| *size <= left.range.high && self.folded(emit, (*size).into()).is_some());
        let mut size = largest.unwrap_or(0);
        while size >= TABLE_SIZES[TABLE_SIZES.len() - 1] {
            let groups = emit.shift_right(left, size.ilog2());
            self.repeat(emit, guard, groups, state, |emit, present, state| {
                if !self.by_table(emit, size, present, state) {
                    let count = emit.select(present, size, 0);
                    self.loose(emit, count, Lanes::TRUE, state);
                }
            });
            (left, size) = (emit.low_bits(left, size.ilog2()), size / 2);
            if left.constant().is_some_and(|count| self.by_table(emit, count, Lanes::TRUE, state)) {
                return;
            }
        }
        self.loose(emit, left, guard, state);
    }

    fn loose(&self, emit: &mut Emitter, count: Lanes, guard: Lanes, state: &mut State) {
        let [groups, rest] =
            [Binary::Div, Binary::Mod].map(|op| emit.guarded_binary(op, count, GROUP.into(), guard));
        self.repeat(emit, guard, groups, state, |emit, present, state| {
            let count = emit.select(present, GROUP, 0);
            self.one_by_one(emit, count, present, state);
        });
        self.one_by_one(emit, rest.within(Range::new(0, count.range.high)), guard, state);
    }

    /// Adds so many groups. Each must add nothing where it is not present.
    fn repeat(
        &self,
        emit: &mut Emitter,
        guard: Lanes,
        groups: Lanes,
        state: &mut State,
        group: impl Fn(&mut Emitter, Lanes, &mut State),
    ) {
        if groups.range.high <= 3 {
            for place in 0..groups.range.high {
                let present = emit.binary(Binary::Lt, place, groups);
                group(emit, present, state);
            }
            return;
        }
        let owed = Range::new(0, if self.explosion.is_some() { self.count.range.high } else { 0 });
        *state = emit.repeat(guard, groups, &self.starts(state, owed), |emit, mut round| {
            // With a fixed count, lanes that are not active hold nothing that matters.
            let present = if groups.constant().is_some() { Lanes::TRUE } else { emit.block().active };
            group(emit, present, &mut round.variables);
            (Lanes::TRUE, round.variables)
        });
        emit.expect_rounds(groups.range.low.max(2) as u64);
    }

    /// Throws one extra die a round until none is owed.
    fn extra_dice(
        &self,
        emit: &mut Emitter,
        selector: Selector<Lanes>,
        style: Explosion,
        guard: Lanes,
        state: State,
        usual_rounds: u64,
    ) -> State {
        // Each round takes one and gives at most one back, so what is owed never grows.
        let (last, owed) = (state.len() - 1, Range::new(0, state[state.len() - 1].range.high));
        let owes = |emit: &mut Emitter, state: &State, guard: Lanes| {
            let any = emit.binary(Binary::Lt, 0, state[last]);
            emit.and(any, guard)
        };
        let allowed = match self.ample_dice {
            Some(dice) => (dice - DICE_IN_TABLE * self.count.range.high).into(),
            None => emit.binary(Binary::Sub, emit.limits.dice, self.count),
        };
        let entering = owes(emit, &state, guard);
        let state = emit.repeat(entering, allowed, &self.starts(&state, owed), |emit, round| {
            let (mut state, active) = (round.variables, emit.block().active);
            let (extra, explodes) = emit.extra_die(self.die, selector, style, active);
            let dice = emit.modify(vec![extra], self.die, &self.after, Lanes::TRUE);
            self.summary.absorb(emit, &dice, &mut state);
            let settled = emit.binary(Binary::Sub, active, explodes);
            state[last] = emit.binary(Binary::Sub, state[last], settled).within(owed);
            (owes(emit, &state, Lanes::TRUE), state)
        });
        emit.expect_rounds(usual_rounds);
        let unfinished = owes(emit, &state, guard);
        emit.fail_unfinished(unfinished, &state[..last]);
        state
    }

    fn starts(&self, state: &State, owed: Range) -> Vec<(Lanes, Range)> {
        state
            .iter()
            .zip(self.summary.ranges().chain([owed]))
            .map(|(start, range)| (start.within(range), range))
            .collect()
    }
}

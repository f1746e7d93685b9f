//! A pool small enough to give each die a register. It must agree with [`crate::roll::Hand`].

use super::emit::{Emitter, Lanes};
use super::ranking::Wanted;
use super::stream::Stream;
use crate::program::{
    Binary, Comparison, Die, End, Explosion, Modifier, Pool, Range, Reading, Selector, Term,
};

pub const USUAL_DICE: i64 = 128;
/// Sorting this many takes long to compile, and is for when nothing else will do.
pub const MOST_DICE: i64 = 1024;

#[derive(Clone, Copy)]
pub struct Held {
    pub value: Lanes,
    /// 0 where the die was dropped, or never thrown.
    pub kept: Lanes,
}

/// How many registers these dice need after the modifiers, unless that is too many or has no bound.
pub fn size(count: i64, die: &Die<Lanes>, modifiers: &[Modifier<Lanes>], most: i64) -> Option<i64> {
    let fits = |size: i64| (size <= most).then_some(size);
    modifiers.iter().try_fold(fits(count)?, |size, modifier| match *modifier {
        Modifier::Explode { style: Explosion::Compound, .. } => Some(size),
        Modifier::Explode { style: Explosion::Single, .. } => fits(size + 1),
        Modifier::Explode { depth, .. } => fits(size * (1 + i64::from(depth?))),
        Modifier::Reroll { selector, once: false } if matches!(die, Die::Custom(_)) => {
            selector.value.constant().and(Some(size))
        }
        _ => Some(size),
    })
}

impl Emitter<'_> {
    /// Throws a pool, if it has room in `most` registers.
    pub fn spread(&mut self, pool: &Pool<Lanes>, guard: Lanes, most: i64) -> Option<Vec<Held>> {
        let sizes =
            pool.terms.iter().map(|term| size(term.count.range.high, &term.die, &term.modifiers, most));
        sizes.sum::<Option<i64>>().filter(|size| *size <= most.min(self.limits.dice))?;
        let mut dice: Vec<Held> = pool.terms.iter().flat_map(|term| self.throw_term(term, guard)).collect();
        for modifier in &pool.modifiers {
            dice = self.rearrange(dice, *modifier);
        }
        Some(dice)
    }

    pub fn throw_term(&mut self, term: &Term<Lanes>, guard: Lanes) -> Vec<Held> {
        if let [first @ Modifier::Explode { style: Explosion::Compound, depth: None, .. }, rest @ ..] =
            term.modifiers.as_slice()
        {
            // Each die is then the sum of a pool of its own, which may have a table.
            let chain = Pool::of(Term { count: 1.into(), die: term.die.clone(), modifiers: vec![*first] });
            if let Some(chain) = Stream::new(&chain, &[Reading::Sum], self.limits) {
                let dice = (0..term.count.range.high).map(|place| Held {
                    value: chain.throw(self, guard)[0],
                    kept: self.binary(Binary::Lt, place, term.count),
                });
                let dice = dice.collect();
                return self.modify(dice, &term.die, rest, guard);
            }
        }
        let dice = (0..term.count.range.high).map(|place| Held {
            value: self.die(&term.die),
            kept: self.binary(Binary::Lt, place, term.count),
        });
        let dice = dice.collect();
        self.modify(dice, &term.die, &term.modifiers, guard)
    }

    pub fn modify(
        &mut self,
        mut dice: Vec<Held>,
        die: &Die<Lanes>,
        modifiers: &[Modifier<Lanes>],
        guard: Lanes,
    ) -> Vec<Held> {
        for modifier in modifiers {
            match *modifier {
                Modifier::Reroll { selector, once } => {
                    for held in &mut dice {
                        let matches = self.matches(selector, held.value);
                        let fresh = if once { self.die(die) } else { self.die_avoiding(die, selector) };
                        held.value = self.select(matches, fresh, held.value);
                    }
                }
                Modifier::Explode { depth: Some(0), .. } => {}
                Modifier::Explode { selector, style: Explosion::Compound, depth } => {
                    for held in &mut dice {
                        let explodes = self.kept_and_matches(selector, *held);
                        let explodes = self.and(explodes, guard);
                        let extra = self.compounded(die, selector, depth, explodes);
                        held.value = self.binary(Binary::Add, held.value, extra);
                    }
                }
                Modifier::Explode { selector, style: Explosion::Single, .. } => {
                    let kept = dice.iter().fold(0.into(), |any: Lanes, held| {
                        let explodes = self.kept_and_matches(selector, *held);
                        self.binary(Binary::Max, any, explodes)
                    });
                    dice.push(Held { value: self.die(die), kept });
                }
                Modifier::Explode { selector, style, depth } => {
                    for place in 0..dice.len() {
                        let mut explodes = self.kept_and_matches(selector, dice[place]);
                        for _ in 0..depth.unwrap_or_default() {
                            let extra;
                            (extra, explodes) = self.extra_die(die, selector, style, explodes);
                            dice.push(extra);
                        }
                    }
                }
                other => dice = self.rearrange(dice, other),
            }
        }
        dice
    }

    /// The die that an explosion adds where `thrown` holds, and whether it explodes in turn.
    pub fn extra_die(
        &mut self,
        die: &Die<Lanes>,
        selector: Selector<Lanes>,
        style: Explosion,
        thrown: Lanes,
    ) -> (Held, Lanes) {
        let face = Held { value: self.die(die), kept: thrown };
        let value = self.binary(Binary::Sub, face.value, i64::from(style == Explosion::Penetrating));
        (Held { value, kept: thrown }, self.kept_and_matches(selector, face))
    }

    /// The total of the dice that one die sets off.
    fn compounded(
        &mut self,
        die: &Die<Lanes>,
        selector: Selector<Lanes>,
        depth: Option<u32>,
        explodes: Lanes,
    ) -> Lanes {
        let most = self.limits.dice - 1;
        let rounds = depth.map_or(most, i64::from).min(most);
        let faces = die.map(|sides| sides.range.high).range();
        let totals = Range::new(faces.low.min(0) * rounds, faces.high.max(0) * rounds);
        let starts = [(0.into(), totals), (explodes, Range::FLAG)];
        let lasts = self.repeat(explodes, rounds.into(), &starts, |emit, round| {
            let active = emit.block().active;
            let (extra, again) = emit.extra_die(die, selector, Explosion::Compound, active);
            let added = emit.read(&[extra], Reading::Sum);
            (again, vec![emit.binary(Binary::Add, round.variables[0], added).within(totals), again])
        });
        if depth.is_none_or(|depth| i64::from(depth) > most) {
            self.fail_unfinished(lasts[1], &lasts[..1]);
        }
        lasts[0]
    }

    /// Applies a modifier that throws nothing.
    pub fn rearrange(&mut self, mut dice: Vec<Held>, modifier: Modifier<Lanes>) -> Vec<Held> {
        if let Modifier::Keep(end, count) | Modifier::Drop(end, count) = modifier {
            dice = self.ranked(&dice, end, count.constant().map_or(Wanted::Order, Wanted::Split));
        }
        for (place, held) in (0_i64..).zip(&mut dice) {
            let mut stays = Lanes::TRUE;
            match modifier {
                Modifier::Keep(_, count) => stays = self.binary(Binary::Lt, place, count),
                Modifier::Drop(_, count) => stays = self.binary(Binary::Le, count, place),
                Modifier::KeepMatching(selector) => stays = self.matches(selector, held.value),
                Modifier::DropMatching(selector) => {
                    let matches = self.matches(selector, held.value);
                    stays = self.binary(Binary::Eq, matches, 0);
                }
                Modifier::AtLeast(floor) => held.value = self.binary(Binary::Max, held.value, floor),
                Modifier::AtMost(ceiling) => held.value = self.binary(Binary::Min, held.value, ceiling),
                Modifier::Reroll { .. } | Modifier::Explode { .. } => {}
            }
            held.kept = self.and(held.kept, stays);
        }
        dice.retain(|held| held.kept.constant() != Some(0));
        dice
    }

    pub fn matches(&mut self, selector: Selector<Lanes>, value: Lanes) -> Lanes {
        match selector.comparison {
            Comparison::Equal => self.binary(Binary::Eq, value, selector.value),
            Comparison::AtMost => self.binary(Binary::Le, value, selector.value),
            Comparison::AtLeast => self.binary(Binary::Le, selector.value, value),
        }
    }

    fn kept_and_matches(&mut self, selector: Selector<Lanes>, held: Held) -> Lanes {
        let matches = self.matches(selector, held.value);
        self.and(held.kept, matches)
    }

    pub fn read(&mut self, dice: &[Held], reading: Reading<Lanes>) -> Lanes {
        let terms: Vec<Lanes> = match reading {
            Reading::Sum => dice.iter().map(|held| self.select(held.kept, held.value, 0)).collect(),
            Reading::Count(selector) => {
                dice.iter().map(|held| self.kept_and_matches(selector, *held)).collect()
            }
            Reading::Nth(end, wanted) => {
                let ranked = self.ranked(dice, end, Wanted::Order);
                return (1_i64..).zip(ranked).fold(0.into(), |found, (place, held)| {
                    let here = self.binary(Binary::Eq, wanted, place);
                    let here = self.and(here, held.kept);
                    self.select(here, held.value, found)
                });
            }
            Reading::LargestSet => return self.longest_streak(dice, false).0,
            Reading::LargestSetValue => return self.longest_streak(dice, false).1,
            Reading::LongestRun => return self.longest_streak(dice, true).0,
        };
        self.sum(&terms)
    }

    /// The length and top value of the longest streak of equal dice, or else of consecutive ones.
    fn longest_streak(&mut self, dice: &[Held], consecutive: bool) -> (Lanes, Lanes) {
        let [mut longest, mut top, mut streak, mut previous] = [Lanes::from(0); 4];
        for held in self.ranked(dice, End::Lowest, Wanted::Order) {
            let expected = self.binary(Binary::Add, previous, i64::from(consecutive));
            let goes_on = self.binary(Binary::Eq, held.value, expected);
            let before = self.select(goes_on, streak, 0);
            let grown = self.binary(Binary::Add, before, 1);
            let repeats = if consecutive { self.binary(Binary::Eq, held.value, previous) } else { 0.into() };
            let held_over = self.binary(Binary::Max, streak, 1);
            (streak, previous) = (self.select(repeats, held_over, grown), held.value);
            let leads = self.binary(Binary::Le, longest, streak);
            let leads = self.and(leads, held.kept);
            (longest, top) = (self.select(leads, streak, longest), self.select(leads, held.value, top));
        }
        (longest, top)
    }
}

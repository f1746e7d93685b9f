//! How a throw of dice is described. `V` is a [`Value`] in a program, and an `i64` once that is known.
//! [`crate::roll::Hand`] gives the description its meaning.

use std::convert::identity;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Range, Value};
use crate::{Error, Limits, Result};

/// Terms are thrown in order, each with its own modifiers; then the pool's modifiers see all their dice.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pool<V> {
    pub terms: SmallVec<[Term<V>; 1]>,
    /// Only those that throw nothing more.
    pub modifiers: Vec<Modifier<V>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Term<V> {
    pub count: V,
    pub die: Die<V>,
    pub modifiers: Vec<Modifier<V>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Die<V> {
    /// Faces 1 up to this many sides.
    Numbered(V),
    /// Made by [`Die::custom`]: distinct faces in rising order.
    Custom(Arc<[Face]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Face {
    pub value: i64,
    pub weight: u64,
}

/// Each modifier sees only the dice still kept, at their current values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Modifier<V> {
    Keep(End, V),
    Drop(End, V),
    KeepMatching(Selector<V>),
    DropMatching(Selector<V>),
    /// Replaces matching dice once, or else until they stop matching.
    Reroll {
        selector: Selector<V>,
        once: bool,
    },
    /// `depth` is the most extra dice that one die can set off.
    Explode {
        selector: Selector<V>,
        style: Explosion,
        depth: Option<u32>,
    },
    AtLeast(V),
    AtMost(V),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum End {
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Explosion {
    /// Each extra die joins the pool.
    Separate,
    /// Each extra die is added to the die that set it off.
    Compound,
    /// Each extra die joins the pool and counts 1 less than its face.
    Penetrating,
    /// One extra die joins the pool if any die matches.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selector<V> {
    pub comparison: Comparison,
    pub value: V,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    AtMost,
    AtLeast,
}

/// A number taken from the kept dice of a throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reading<V> {
    Sum,
    Count(Selector<V>),
    /// The nth die from that end, counting from 1; 0 where there is no such die.
    Nth(End, V),
    /// How many dice the largest set of equal dice has.
    LargestSet,
    /// The value shown by the largest set, the highest of equals; 0 with no dice.
    LargestSetValue,
    /// The length of the longest run of consecutive values.
    LongestRun,
}

impl<V: Copy> Selector<V> {
    pub fn map<W>(&self, convert: impl FnOnce(V) -> W) -> Selector<W> {
        Selector { comparison: self.comparison, value: convert(self.value) }
    }
}

impl Selector<i64> {
    #[inline(always)]
    pub fn matches(&self, value: i64) -> bool {
        match self.comparison {
            Comparison::Equal => value == self.value,
            Comparison::AtMost => value <= self.value,
            Comparison::AtLeast => value >= self.value,
        }
    }
}

impl<V: Copy> Reading<V> {
    #[inline(always)]
    pub fn map<W>(&self, convert: impl FnOnce(V) -> W) -> Reading<W> {
        match self {
            Self::Sum => Reading::Sum,
            Self::Count(selector) => Reading::Count(selector.map(convert)),
            Self::Nth(end, place) => Reading::Nth(*end, convert(*place)),
            Self::LargestSet => Reading::LargestSet,
            Self::LargestSetValue => Reading::LargestSetValue,
            Self::LongestRun => Reading::LongestRun,
        }
    }

    pub fn parameter(&self) -> Option<V> {
        let mut parameter = None;
        self.map(|value| parameter = Some(value));
        parameter
    }
}

impl<V: Copy> Modifier<V> {
    /// Converts each of a list. For the usual one or none, this is quicker than `collect`.
    #[inline(always)]
    pub(crate) fn map_each<W>(
        all: &[Self],
        mut convert: impl FnMut(&Self) -> Modifier<W>,
    ) -> Vec<Modifier<W>> {
        let mut converted = Vec::with_capacity(all.len());
        for modifier in all {
            converted.push(convert(modifier));
        }
        converted
    }

    #[inline(always)]
    pub fn map<W>(&self, convert: impl FnOnce(V) -> W) -> Modifier<W> {
        match *self {
            Self::Keep(end, count) => Modifier::Keep(end, convert(count)),
            Self::Drop(end, count) => Modifier::Drop(end, convert(count)),
            Self::KeepMatching(selector) => Modifier::KeepMatching(selector.map(convert)),
            Self::DropMatching(selector) => Modifier::DropMatching(selector.map(convert)),
            Self::Reroll { selector, once } => Modifier::Reroll { selector: selector.map(convert), once },
            Self::Explode { selector, style, depth } => {
                Modifier::Explode { selector: selector.map(convert), style, depth }
            }
            Self::AtLeast(floor) => Modifier::AtLeast(convert(floor)),
            Self::AtMost(ceiling) => Modifier::AtMost(convert(ceiling)),
        }
    }

    pub fn throws_more(&self) -> bool {
        matches!(self, Self::Reroll { .. } | Self::Explode { .. })
    }

    /// The selector of a modifier that goes on for as long as new dice match it.
    pub fn repeats_on(&self) -> Option<Selector<V>> {
        match *self {
            Self::Reroll { selector, once: false } => Some(selector),
            Self::Explode { selector, style, depth: None } if style != Explosion::Single => Some(selector),
            _ => None,
        }
    }
}

impl<V: Copy> Die<V> {
    /// A die with these faces. Repeated faces add their weights.
    pub fn custom(faces: impl IntoIterator<Item = Face>) -> Result<Self> {
        let mut faces: Vec<Face> = faces.into_iter().filter(|face| face.weight > 0).collect();
        if faces.is_empty() {
            return Err(Error::refused("a die needs at least one face"));
        }
        if faces.iter().map(|face| u128::from(face.weight)).sum::<u128>() > Limits::DEFAULT.sides as u128 {
            return Err(too_many_sides(Limits::DEFAULT));
        }
        faces.sort_by_key(|face| face.value);
        let merged = faces.chunk_by(|a, b| a.value == b.value);
        let merged = merged
            .map(|same| Face { value: same[0].value, weight: same.iter().map(|face| face.weight).sum() });
        Ok(Self::Custom(merged.collect()))
    }

    #[inline(always)]
    pub fn map<W>(&self, convert: impl FnOnce(V) -> W) -> Die<W> {
        match self {
            Self::Numbered(sides) => Die::Numbered(convert(*sides)),
            Self::Custom(faces) => Die::Custom(faces.clone()),
        }
    }
}

impl Die<i64> {
    /// The lowest and highest face.
    #[inline]
    pub fn range(&self) -> Range {
        match self {
            Self::Numbered(sides) => Range::new(1, *sides),
            Self::Custom(faces) => Range::new(faces[0].value, faces[faces.len() - 1].value),
        }
    }

    /// The number of equally likely sides, which is the sum of the weights.
    #[inline]
    pub fn sides(&self) -> u64 {
        match self {
            Self::Numbered(sides) => *sides as u64,
            Self::Custom(faces) => faces.iter().map(|face| face.weight).sum(),
        }
    }

    /// The value on a side, counted from 0.
    #[inline(always)]
    pub fn face(&self, side: u64) -> i64 {
        let Self::Custom(faces) = self else { return side as i64 + 1 };
        // Counts without stopping early, since where it would stop cannot be predicted.
        let (mut sides, mut passed) = (0, 0);
        for face in faces.iter() {
            sides += face.weight;
            passed += usize::from(sides <= side);
        }
        faces.get(passed).map_or(0, |face| face.value)
    }

    #[inline]
    pub fn shows(&self, value: i64) -> bool {
        self.weight(value) > 0
    }

    /// How many sides show this value.
    #[inline]
    pub fn weight(&self, value: i64) -> u64 {
        match self {
            Self::Numbered(_) => self.range().contains(value).into(),
            Self::Custom(faces) => {
                faces.iter().find(|face| face.value == value).map_or(0, |face| face.weight)
            }
        }
    }
}

impl<V: Copy> Pool<V> {
    pub fn of(term: Term<V>) -> Self {
        Self { terms: SmallVec::from_buf([term]), modifiers: Vec::new() }
    }

    pub fn map<W>(&self, mut convert: impl FnMut(V) -> W) -> Pool<W> {
        let mut mapped = |term: &Term<V>| Term {
            count: convert(term.count),
            die: term.die.map(&mut convert),
            modifiers: Modifier::map_each(&term.modifiers, |modifier| modifier.map(&mut convert)),
        };
        let terms = match &self.terms[..] {
            [term] => SmallVec::from_buf([mapped(term)]),
            terms => terms.iter().map(mapped).collect(),
        };
        Pool { terms, modifiers: Modifier::map_each(&self.modifiers, |modifier| modifier.map(&mut convert)) }
    }

    /// Every count, size and threshold, in the order that [`Self::map`] visits them.
    pub fn parameters(&self) -> SmallVec<[V; 4]> {
        let mut parameters = SmallVec::new();
        let visit = |modifiers: &[Modifier<V>], parameters: &mut SmallVec<_>| {
            modifiers.iter().for_each(|modifier| _ = modifier.map(|value| parameters.push(value)));
        };
        for term in &self.terms {
            parameters.push(term.count);
            term.die.map(|sides| parameters.push(sides));
            visit(&term.modifiers, &mut parameters);
        }
        visit(&self.modifiers, &mut parameters);
        parameters
    }
}

impl Pool<Value> {
    /// The same pool in plain numbers, if nothing in it is computed.
    pub fn constant(&self) -> Option<Pool<i64>> {
        let mut known = true;
        let pool = self.map(|value| {
            known &= value.constant().is_some();
            value.constant().unwrap_or_default()
        });
        known.then_some(pool)
    }
}

impl Pool<i64> {
    /// Refuses, before any die is thrown, a pool that is impossible, too large or would never stop.
    pub fn check(&self, limits: Limits) -> Result<()> {
        self.check_with(identity, limits)
    }
}

impl<V: Copy> Pool<V> {
    /// [`Pool::check`], for a pool whose numbers are looked up.
    pub fn check_with(&self, number: impl Fn(V) -> i64, limits: Limits) -> Result<()> {
        self.check_sized(&number, &number, limits)
    }

    /// The sizes of dice are looked up apart from the other numbers.
    #[inline(always)]
    pub(super) fn check_sized(
        &self,
        number: impl Fn(V) -> i64,
        size: impl Fn(V) -> i64,
        limits: Limits,
    ) -> Result<()> {
        let mut dice = 0_i64;
        for term in &self.terms {
            let (count, die) = (number(term.count), term.die.map(&size));
            if count < 0 {
                return Err(Error::refused(format!("cannot throw {count} dice")));
            }
            if let Die::Numbered(sides @ ..1) = die {
                return Err(Error::refused(format!("a die cannot have {sides} sides")));
            }
            dice = dice.saturating_add(count);
            if dice > limits.dice {
                return Err(too_many_dice(limits));
            }
            if die.sides() > limits.sides as u64 {
                return Err(too_many_sides(limits));
            }
            let faces = die.range();
            let mut repeating =
                term.modifiers.iter().filter_map(Modifier::repeats_on).map(|each| each.map(&number));
            if repeating.any(|selector| selector.matches(faces.low) && selector.matches(faces.high)) {
                return Err(Error::refused("every face rerolls or explodes, so this roll would never stop"));
            }
        }
        let check_counts = |modifiers: &[Modifier<V>]| {
            modifiers.iter().try_for_each(|modifier| match *modifier {
                Modifier::Keep(_, count) | Modifier::Drop(_, count) if number(count) < 0 => {
                    Err(Error::refused(format!("cannot keep or drop {} dice", number(count))))
                }
                _ => Ok(()),
            })
        };
        self.terms.iter().try_for_each(|term| check_counts(&term.modifiers))?;
        check_counts(&self.modifiers)
    }
}

pub fn too_many_dice(limits: Limits) -> Error {
    Error::limit(format!("past the limit of {} dice in one roll", limits.dice))
}

fn too_many_sides(limits: Limits) -> Error {
    Error::limit(format!("past the limit of {} sides on a die", limits.sides))
}

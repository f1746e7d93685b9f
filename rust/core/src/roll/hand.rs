//! The meaning of every dice modifier and reading, on real dice. Faster methods elsewhere must agree with it.

use smallvec::SmallVec;

use crate::Result;
use crate::program::{Binary, Die, End, Explosion, Modifier, Pool, Reading, Selector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RolledDie {
    /// What came up.
    pub face: i64,
    /// What it counts as, after clamping, compounding or penetrating.
    pub value: i64,
    /// The place of its term in the pool.
    pub term: u32,
    pub kept: bool,
    /// Replaced by a later die, and so not kept.
    pub rerolled: bool,
    /// Set off a later die.
    pub exploded: bool,
    /// Added into the die at this place, and so not kept.
    pub compounded_into: Option<u32>,
}

impl RolledDie {
    #[inline(always)]
    pub(super) fn showing(face: i64, term: u32) -> Self {
        Self { face, value: face, term, kept: true, rerolled: false, exploded: false, compounded_into: None }
    }
}

/// The dice of one throw, in the order they were thrown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hand {
    pub dice: Vec<RolledDie>,
}

pub trait Source {
    fn face(&mut self, die: &Die<i64>) -> Result<i64>;

    /// Adds several dice of one term to a hand.
    fn add(&mut self, die: &Die<i64>, count: usize, term: u32, hand: &mut Hand) -> Result<()> {
        for _ in 0..count {
            hand.dice.push(RolledDie::showing(self.face(die)?, term));
        }
        Ok(())
    }

    /// Called once the roll needs no more faces.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Faces from a function.
struct Drawn<F>(F);

impl<F: FnMut(&Die<i64>) -> Result<i64>> Source for Drawn<F> {
    #[inline(always)]
    fn face(&mut self, die: &Die<i64>) -> Result<i64> {
        self.0(die)
    }
}

/// This many dice are ranked without allocating.
const FEW_DICE: usize = 24;

type Scratch<T> = SmallVec<[T; FEW_DICE]>;

impl Hand {
    /// Throws a pool that has passed [`Pool::check`], in place of what the hand held.
    #[inline]
    pub fn throw<V: Copy>(
        &mut self,
        pool: &Pool<V>,
        number: impl Fn(V) -> i64,
        draw: impl FnMut(&Die<i64>) -> Result<i64>,
    ) -> Result<()> {
        self.throw_from(pool, number, Drawn(draw))
    }

    #[inline(always)]
    pub(super) fn throw_from<V: Copy>(
        &mut self,
        pool: &Pool<V>,
        number: impl Fn(V) -> i64,
        mut source: impl Source,
    ) -> Result<()> {
        self.dice.clear();
        for (place, term) in pool.terms.iter().enumerate() {
            let (start, die) = (self.dice.len(), term.die.map(&number));
            source.add(&die, number(term.count).max(0) as usize, place as u32, self)?;
            let mut another = || Ok(RolledDie::showing(source.face(&die)?, place as u32));
            for modifier in &term.modifiers {
                match modifier.map(&number) {
                    Modifier::Reroll { selector, once } => {
                        self.reroll(start, selector, once, &mut another)?
                    }
                    Modifier::Explode { selector, style, depth } => {
                        self.explode(start, selector, style, depth, &mut another)?
                    }
                    other => rearrange(&mut self.dice[start..], other),
                }
            }
        }
        for modifier in &pool.modifiers {
            rearrange(&mut self.dice, modifier.map(&number));
        }
        Ok(())
    }

    fn reroll(
        &mut self,
        start: usize,
        selector: Selector<i64>,
        once: bool,
        mut another: impl FnMut() -> Result<RolledDie>,
    ) -> Result<()> {
        let end = if once { self.dice.len() } else { usize::MAX };
        let mut place = start;
        while place < end.min(self.dice.len()) {
            let die = &mut self.dice[place];
            if die.kept && selector.matches(die.value) {
                (die.kept, die.rerolled) = (false, true);
                self.dice.push(another()?);
            }
            place += 1;
        }
        Ok(())
    }

    /// Extra dice join the back of the queue, so they are thrown a generation at a time.
    fn explode(
        &mut self,
        start: usize,
        selector: Selector<i64>,
        style: Explosion,
        depth: Option<u32>,
        mut another: impl FnMut() -> Result<RolledDie>,
    ) -> Result<()> {
        let mut generation = start..self.dice.len();
        for age in 0..depth.unwrap_or(u32::MAX) {
            for place in generation.clone() {
                let die = self.dice[place];
                let matches = if age == 0 {
                    die.kept && selector.matches(die.value)
                } else {
                    selector.matches(die.face)
                };
                if !matches {
                    continue;
                }
                self.dice[place].exploded = true;
                let mut extra = another()?;
                if style == Explosion::Compound {
                    let root = die.compounded_into.unwrap_or(place as u32);
                    let total = &mut self.dice[root as usize].value;
                    *total = Binary::Add.apply(*total, extra.face)?;
                    (extra.kept, extra.compounded_into) = (false, Some(root));
                } else if style == Explosion::Penetrating {
                    extra.value = Binary::Sub.apply(extra.face, 1)?;
                }
                self.dice.push(extra);
                if style == Explosion::Single {
                    return Ok(());
                }
            }
            generation = generation.end..self.dice.len();
            if generation.is_empty() {
                break;
            }
        }
        Ok(())
    }

    pub fn kept(&self) -> impl Iterator<Item = i64> {
        self.dice.iter().filter(|die| die.kept).map(|die| die.value)
    }

    #[inline]
    pub fn read(&self, reading: Reading<i64>) -> Result<i64> {
        let largest_set = || {
            let sorted = self.sorted();
            sorted.chunk_by(i64::eq).map(|set| (set.len() as i64, set[0])).max().unwrap_or_default()
        };
        Ok(match reading {
            Reading::Sum => i64::try_from(self.kept().map(i128::from).sum::<i128>())
                .map_err(|_| Binary::Add.failure(1))?,
            Reading::Count(selector) => self.kept().filter(|value| selector.matches(*value)).count() as i64,
            Reading::Nth(end, place) => {
                let (sorted, skipped) =
                    (self.sorted(), usize::try_from(place.saturating_sub(1)).unwrap_or(usize::MAX));
                let die =
                    if end == End::Lowest { sorted.get(skipped) } else { sorted.iter().nth_back(skipped) };
                die.copied().unwrap_or(0)
            }
            Reading::LargestSet => largest_set().0,
            Reading::LargestSetValue => largest_set().1,
            Reading::LongestRun => {
                let mut distinct = self.sorted();
                distinct.dedup();
                distinct.chunk_by(|a, b| a + 1 == *b).map(<[i64]>::len).max().unwrap_or(0) as i64
            }
        })
    }

    fn sorted(&self) -> Scratch<i64> {
        let mut values: Scratch<i64> = self.kept().collect();
        values.sort_unstable();
        values
    }
}

/// Applies a modifier that throws nothing.
fn rearrange(dice: &mut [RolledDie], modifier: Modifier<i64>) {
    let kept = dice.iter_mut().filter(|die| die.kept);
    match modifier {
        Modifier::Keep(end, count) => rank(dice, end, count as usize, true),
        Modifier::Drop(end, count) => rank(dice, end, count as usize, false),
        Modifier::KeepMatching(selector) => kept.for_each(|die| die.kept = selector.matches(die.value)),
        Modifier::DropMatching(selector) => kept.for_each(|die| die.kept = !selector.matches(die.value)),
        Modifier::AtLeast(floor) => kept.for_each(|die| die.value = die.value.max(floor)),
        Modifier::AtMost(ceiling) => kept.for_each(|die| die.value = die.value.min(ceiling)),
        Modifier::Reroll { .. } | Modifier::Explode { .. } => {}
    }
}

/// Keeps, or else drops, the `count` kept dice nearest one end. Of equal dice, the earlier is nearer.
fn rank(dice: &mut [RolledDie], end: End, count: usize, keep: bool) {
    let flip = if end == End::Highest { !0 } else { 0 };
    let (mut few, mut many) = ([0; FEW_DICE], Vec::new());
    let keys = few.get_mut(..dice.len()).unwrap_or_else(|| {
        many.resize(dice.len(), 0);
        &mut many
    });
    let mut kept = 0;
    for die in &*dice {
        keys[kept] = die.value ^ flip;
        kept += usize::from(die.kept);
    }
    // The nearest key that is left out, and how many dice with that key are taken all the same.
    let (edge, mut ties) = if count < kept {
        let (nearer, edge, _) = keys[..kept].select_nth_unstable(count);
        (*edge, nearer.iter().filter(|key| *key == edge).count())
    } else {
        (i64::MAX, kept)
    };
    for die in dice {
        let key = die.value ^ flip;
        let tied = die.kept & (key == edge) & (ties > 0);
        ties -= usize::from(tied);
        die.kept &= ((key < edge) | tied) == keep;
    }
}

//! Modifiers, applied to a description of the dice in place of the dice themselves.
//!
//! The kept dice are of a few kinds, and a joint distribution says how many there are of each. Given those
//! counts, every die is independent. So `4d6!` is four dice showing 1 to 5, and some number of sixes.

use super::halves::Halves;
use super::{adds_up, dropping, sweep};
use crate::Result;
use crate::exact::table::row_bytes;
use crate::exact::{Meter, Table, Weight};
use crate::program::{Comparison, Die, Explosion, Modifier, Pool, Reading, Selector};

pub struct Mix<W> {
    /// The values that a die of each kind can show.
    pub kinds: Vec<Table<W>>,
    pub counts: Table<W>,
    /// Keeping and dropping by rank, which waits until the dice are read in order, and then any by value.
    pub ranks: Vec<Modifier<i64>>,
}

pub fn ranks(modifier: &Modifier<i64>) -> bool {
    matches!(modifier, Modifier::Keep(..) | Modifier::Drop(..))
}

impl<W: Weight> Mix<W> {
    pub fn of(pool: &Pool<i64>, spare: f64, meter: &mut Meter) -> Result<Self> {
        let mut all = Self { kinds: Vec::new(), counts: Table::certain(&[]), ranks: Vec::new() };
        for term in &pool.terms {
            let mix = Self::thrown(&term.die, term.count, &term.modifiers, spare, meter)?;
            all = if pool.terms.len() == 1 { mix } else { all.joined(mix.settled(meter)?, meter)? };
        }
        pool.modifiers.iter().try_fold(all, |all, modifier| all.rearranged(*modifier, meter))
    }

    pub fn thrown<'a>(
        die: &Die<i64>,
        count: i64,
        modifiers: impl IntoIterator<Item = &'a Modifier<i64>>,
        spare: f64,
        meter: &mut Meter,
    ) -> Result<Self> {
        let mut mix =
            Self { kinds: vec![faces(die, meter)?], counts: Table::certain(&[count]), ranks: Vec::new() };
        for modifier in modifiers {
            mix = match *modifier {
                Modifier::Reroll { selector, once } => {
                    let die = faces(die, meter)?;
                    let fresh = if once { Some(die) } else { Halves::of(&die, selector).others };
                    let fresh = fresh.unwrap_or_else(|| Table::certain(&[0]));
                    mix.settled(meter)?.replacing(selector, meter, |_, _| Ok(fresh.clone()))?
                }
                Modifier::Explode { selector, style, depth } => {
                    mix.settled(meter)?.exploded(faces(die, meter)?, selector, style, depth, spare, meter)?
                }
                other => mix.rearranged(other, meter)?,
            };
        }
        Ok(mix)
    }

    pub fn read(self, readings: &[Reading<i64>], meter: &mut Meter) -> Result<Table<W>> {
        if self.is_filtered() && readings.iter().any(|reading| matches!(reading, Reading::Nth(..))) {
            return self.settled(meter)?.read(readings, meter);
        }
        if readings == [Reading::Sum]
            && !self.is_filtered()
            && let Some(sum) = dropping::sum(&self, meter)?
        {
            return Ok(sum);
        }
        if !self.ranks.is_empty() || !readings.iter().all(adds_up) {
            return sweep::read(self, readings, meter);
        }
        let mut kinds = self.kinds;
        if readings != [Reading::Sum] {
            for kind in &mut kinds {
                *kind = kind.map(readings.len(), meter, |face, row| {
                    for (cell, reading) in row.iter_mut().zip(readings) {
                        *cell = match reading {
                            Reading::Count(selector) => selector.matches(face[0]).into(),
                            _ => face[0],
                        };
                    }
                })?;
            }
        }
        if self.counts.is_certain() && self.counts.cells == [1] {
            return Ok(kinds.swap_remove(0));
        }
        sum_of(&kinds, &self.counts, readings.len(), 0.0, meter)
    }

    /// The values that kept dice can show, and the joint distribution of how many show each.
    fn hands(self, meter: &mut Meter) -> Result<(Vec<i64>, Table<W>)> {
        let values = self.values();
        let each =
            values.iter().map(|&value| Reading::Count(Selector { comparison: Comparison::Equal, value }));
        let counts = sweep::read(self, &each.collect::<Vec<_>>(), meter)?;
        Ok((values, counts))
    }

    /// All that any die can show, in rising order.
    pub fn values(&self) -> Vec<i64> {
        let mut values: Vec<i64> = self.kinds.iter().flat_map(|kind| &kind.cells).copied().collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    fn is_filtered(&self) -> bool {
        !self.ranks.iter().all(ranks)
    }

    /// The same dice with nothing waiting. Those kept by rank are not independent, so each value becomes a kind.
    fn settled(self, meter: &mut Meter) -> Result<Self> {
        if self.ranks.is_empty() {
            return Ok(self);
        }
        let (values, counts) = self.hands(meter)?;
        Ok(Self {
            kinds: values.iter().map(|value| Table::certain(&[*value])).collect(),
            counts,
            ranks: Vec::new(),
        })
    }

    fn joined(mut self, other: Self, meter: &mut Meter) -> Result<Self> {
        let places: Vec<usize> = other.kinds.into_iter().map(|kind| place(&mut self.kinds, kind)).collect();
        let width = self.kinds.len();
        let own = self.counts.map(width, meter, |counts, row| row[..counts.len()].copy_from_slice(counts))?;
        let places: Vec<_> = places.into_iter().map(Some).collect();
        self.counts = own.plus(&moved(&other.counts, &places, width, meter)?, meter)?;
        Ok(self)
    }

    /// Applies a modifier that throws nothing.
    fn rearranged(mut self, modifier: Modifier<i64>, meter: &mut Meter) -> Result<Self> {
        if self.is_filtered() && !matches!(modifier, Modifier::KeepMatching(_) | Modifier::DropMatching(_)) {
            self = self.settled(meter)?;
        }
        let (floor, ceiling) = match modifier {
            Modifier::AtLeast(floor) => (floor, i64::MAX),
            Modifier::AtMost(ceiling) => (i64::MIN, ceiling),
            Modifier::KeepMatching(selector) | Modifier::DropMatching(selector) if self.ranks.is_empty() => {
                let keep = matches!(modifier, Modifier::KeepMatching(_));
                let (mix, _) = self.split(selector, [keep, !keep], None, 0.0, meter)?;
                return Ok(mix);
            }
            _ => {
                self.ranks.push(modifier);
                return Ok(self);
            }
        };
        // A clamp keeps the dice in order, so it can go ahead of the ranks that are waiting.
        for kind in &mut self.kinds {
            *kind = kind.map(1, meter, |face, clamped| clamped[0] = face[0].clamp(floor, ceiling))?;
        }
        Ok(self)
    }

    /// Gives each matching die a new value, drawn from a table made from the matching faces of its kind.
    fn replacing(
        mut self,
        selector: Selector<i64>,
        meter: &mut Meter,
        replacement: impl Fn(&Table<W>, &mut Meter) -> Result<Table<W>>,
    ) -> Result<Self> {
        for kind in &mut self.kinds {
            let Halves { matching: Some(matching), mut others, which } = Halves::of(kind, selector) else {
                continue;
            };
            *kind = which.then(1, meter, |counts, meter| match others.take_if(|_| counts[1] == 1) {
                Some(others) => Ok(others),
                None => replacement(&matching, meter),
            })?;
        }
        Ok(self)
    }

    fn exploded(
        self,
        die: Table<W>,
        selector: Selector<i64>,
        style: Explosion,
        depth: Option<u32>,
        spare: f64,
        meter: &mut Meter,
    ) -> Result<Self> {
        if depth == Some(0) {
            return Ok(self);
        }
        if style == Explosion::Single {
            let (mix, matching) = self.split(selector, [true, true], None, 0.0, meter)?;
            let counts = mix.counts.map(mix.kinds.len() + 1, meter, |counts, row| {
                row[..counts.len()].copy_from_slice(counts);
                row[counts.len()] = matching.iter().any(|kind| counts[*kind] > 0).into();
            })?;
            return Ok(Self { kinds: mix.kinds.into_iter().chain([die]).collect(), counts, ..mix });
        }
        let dice = self.counts.rows().map(|(counts, _)| counts.iter().sum::<i64>()).max().unwrap_or(0);
        let mut extras = Halves::of(&die, selector).chained(depth, spare / dice.max(1) as f64, meter)?;
        if style == Explosion::Compound {
            let kinds =
                [extras.matching, extras.others].map(|kind| kind.unwrap_or_else(|| Table::certain(&[0])));
            let added = sum_of(&kinds, &extras.which, 1, 0.0, meter)?;
            return self.replacing(selector, meter, |matching, meter| matching.plus(&added, meter));
        }
        if style == Explosion::Penetrating {
            for kind in [&mut extras.matching, &mut extras.others].into_iter().flatten() {
                *kind = kind.plus(&Table::certain(&[-1]), meter)?;
            }
        }
        Ok(self.split(selector, [true, true], Some(extras), spare, meter)?.0)
    }

    /// Parts each kind into its matching dice and the others, keeping either or both. Each matching die
    /// also brings `extras`. Returns the new kinds that match, too.
    fn split(
        self,
        selector: Selector<i64>,
        keep: [bool; 2],
        extras: Option<Halves<W>>,
        spare: f64,
        meter: &mut Meter,
    ) -> Result<(Self, Vec<usize>)> {
        let mut kinds = Vec::new();
        let mut placed = |halves: Halves<W>, keep: [bool; 2]| {
            let both = [(halves.matching, keep[0]), (halves.others, keep[1])];
            (halves.which, both.map(|(kind, keep)| kind.filter(|_| keep).map(|kind| place(&mut kinds, kind))))
        };
        let halves: Vec<_> = self.kinds.iter().map(|kind| placed(Halves::of(kind, selector), keep)).collect();
        let extras = extras.map(|extras| placed(extras, [true, true]));
        let width = kinds.len();
        let extras = extras.map(|(counts, places)| moved(&counts, &places, width, meter)).transpose()?;
        let mut offspring = Vec::new();
        for (which, places) in &halves {
            offspring.push(which.then(width, meter, |half, meter| {
                let die = moved(&Table::certain(half), places, width, meter)?;
                match &extras {
                    Some(extras) if half[0] == 1 => die.plus(extras, meter),
                    _ => Ok(die),
                }
            })?);
        }
        let counts = sum_of(&offspring, &self.counts, width, spare, meter)?;
        Ok((Self { kinds, counts, ..self }, halves.iter().filter_map(|(_, places)| places[0]).collect()))
    }
}

pub fn faces<W: Weight>(die: &Die<i64>, meter: &mut Meter) -> Result<Table<W>> {
    let (cells, weights) = match die {
        Die::Numbered(sides) => {
            meter.expect(0.0, *sides as f64 * row_bytes(1, 0) as f64)?;
            meter.spend(*sides as usize * 20)?;
            ((1..=*sides).collect(), vec![W::one(); *sides as usize])
        }
        Die::Custom(faces) => faces.iter().map(|face| (face.value, W::whole(face.weight))).unzip(),
    };
    Ok(Table::whole(1, cells, weights, W::whole(die.sides())).reduced())
}

pub fn place<W: Weight>(kinds: &mut Vec<Table<W>>, kind: Table<W>) -> usize {
    kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
        kinds.push(kind);
        kinds.len() - 1
    })
}

/// The counts with each column added into a new place, or dropped.
fn moved<W: Weight>(
    counts: &Table<W>,
    places: &[Option<usize>],
    width: usize,
    meter: &mut Meter,
) -> Result<Table<W>> {
    counts.map(width, meter, |counts, row| {
        row.fill(0);
        for (count, place) in counts.iter().zip(places) {
            place.inspect(|place| row[*place] += count);
        }
    })
}

/// The sum of some rows drawn from each table, where `counts` says how many.
fn sum_of<W: Weight>(
    tables: &[Table<W>],
    counts: &Table<W>,
    width: usize,
    spare: f64,
    meter: &mut Meter,
) -> Result<Table<W>> {
    counts.then(width, meter, |counts, meter| {
        let mut sum = Table::certain(&vec![0; width]);
        for (table, count) in tables.iter().zip(counts).filter(|(_, count)| **count > 0) {
            sum = sum.plus(&table.repeated(*count as usize, spare, meter)?, meter)?;
        }
        Ok(sum)
    })
}

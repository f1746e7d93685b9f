//! Keeps or drops many dice of a large pool without sorting it, by counting the dice that reach each face.

use super::emit::{Emitter, Lanes};
use super::stream::Stream;
use super::throw::reading_range;
use crate::Limits;
use crate::program::{Binary, Comparison, End, Modifier, Pool, Range, Reading, Selector, Term};

type Choices = Vec<Modifier<Lanes>>;

fn is_choice(modifier: &Modifier<Lanes>) -> bool {
    matches!(modifier, Modifier::Keep(..) | Modifier::Drop(..))
}

/// A term as a pool of its own, and the keeps and drops that ended it.
fn unchosen(term: &Term<Lanes>) -> (Pool<Lanes>, Choices) {
    let mut term = term.clone();
    let first_choice = term.modifiers.iter().rposition(|each| !is_choice(each)).map_or(0, |last| last + 1);
    let choices = term.modifiers.drain(first_choice..).collect();
    (Pool::of(term), choices)
}

impl Emitter<'_> {
    /// Throws the pool and gives each reading, if those are sums and counts of dice with so few faces.
    pub fn by_faces(
        &mut self,
        pool: &Pool<Lanes>,
        readings: &[Reading<Lanes>],
        guard: Lanes,
        most_faces: usize,
    ) -> Option<Vec<Lanes>> {
        let additive = readings.iter().all(|reading| matches!(reading, Reading::Sum | Reading::Count(_)));
        // Each term is held to the limit on dice alone, which must not pass over a caller's lower limit.
        let is_limited = pool.terms.len() > 1 && self.limits.dice < Limits::DEFAULT.dice;
        if !additive || is_limited || !pool.modifiers.iter().all(is_choice) {
            return None;
        }
        let terms: Vec<_> = pool.terms.iter().map(unchosen).collect();
        let any_die = |(term, _): &(Pool<Lanes>, _)| {
            reading_range(term, Reading::Nth(End::Highest, 1.into()), self.limits)
        };
        let faces = terms.iter().map(any_die).reduce(Range::union)?;
        if faces.high.abs_diff(faces.low) >= most_faces as u64 {
            return None;
        }
        let at_least = |face: i64| Selector { comparison: Comparison::AtLeast, value: face.into() };
        let counts: Vec<_> = (faces.low..=faces.high).map(at_least).map(Reading::Count).collect();
        let streams: Option<Vec<_>> =
            terms.iter().map(|(term, _)| Stream::new(term, &counts, self.limits)).collect();

        let mut reaching = vec![Lanes::from(0); counts.len()];
        for (stream, (_, choices)) in streams?.iter().zip(&terms) {
            let thrown = stream.throw(self, guard);
            let more = choices.iter().fold(thrown, |reaching, choice| self.chosen(&reaching, *choice));
            for (total, more) in reaching.iter_mut().zip(more) {
                *total = self.binary(Binary::Add, *total, more);
            }
        }
        let reaching =
            pool.modifiers.iter().fold(reaching, |reaching, choice| self.chosen(&reaching, *choice));
        Some(readings.iter().map(|reading| self.read_faces(&reaching, faces, *reading)).collect())
    }

    /// How many dice still reach each face. Every die reaches the first.
    fn chosen(&mut self, reaching: &[Lanes], choice: Modifier<Lanes>) -> Vec<Lanes> {
        let (Modifier::Keep(end, count) | Modifier::Drop(end, count)) = choice else {
            return reaching.to_vec();
        };
        let highest = if end == End::Highest { count } else { self.less(reaching[0], count) };
        let keeps_highest = matches!(choice, Modifier::Keep(..)) == (end == End::Highest);
        let still = |count: &Lanes| {
            if keeps_highest { self.binary(Binary::Min, *count, highest) } else { self.less(*count, highest) }
        };
        reaching.iter().map(still).collect()
    }

    /// The difference, or 0 if there is not that much to take.
    fn less(&mut self, count: Lanes, taken: Lanes) -> Lanes {
        let left = self.binary(Binary::Sub, count, taken);
        self.binary(Binary::Max, left, 0)
    }

    fn read_faces(&mut self, reaching: &[Lanes], faces: Range, reading: Reading<Lanes>) -> Lanes {
        let Reading::Count(selector) = reading else {
            let (floor, above) = (self.binary(Binary::Mul, reaching[0], faces.low), self.sum(&reaching[1..]));
            return self.binary(Binary::Add, floor, above);
        };
        let counted = |(place, face): (usize, i64)| {
            let showing = self.less(reaching[place], reaching.get(place + 1).copied().unwrap_or(0.into()));
            let matches = self.matches(selector, face.into());
            self.select(matches, showing, 0)
        };
        let counts: Vec<Lanes> = (faces.low..=faces.high).enumerate().map(counted).collect();
        self.sum(&counts)
    }
}

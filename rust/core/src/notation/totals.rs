//! Groups that choose among totals. Most become one sum by rank, and the rest plain arithmetic.

use num_integer::Integer;

use super::lower::Lowering;
use super::scanner::mistake;
use super::syntax::{Group, Id, Tally};
use crate::Result;
use crate::program::{
    Binary, Comparison, Die, End, Message, Modifier, Pool, Ranked, Ratio, Selector, Term, Value,
};
use crate::roll::Hand;

/// A group's totals and modifiers, from which narration tells which members were kept.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    totals: Vec<Ratio>,
    modifiers: Vec<Modifier<Value>>,
}

impl Choice {
    /// Treats the totals as dice, over one denominator. `None` if that passes 64 bits.
    pub fn kept(&self, number: impl Fn(Value) -> i64) -> Option<Vec<bool>> {
        let scale = common_multiple(self.totals.iter().map(|total| Some(number(total.denominator))))?;
        let scaled = |total: &Ratio| number(total.numerator).checked_mul(scale / number(total.denominator));
        let mut faces = self.totals.iter().map(scaled).collect::<Option<Vec<_>>>()?.into_iter();
        let modifiers = self.modifiers.iter().map(|modifier| match modifier {
            Modifier::Keep(..) | Modifier::Drop(..) => modifier.map(&number),
            _ => modifier.map(|value| number(value).saturating_mul(scale)),
        });
        let pool = Pool::of(Term {
            count: faces.len() as i64,
            die: Die::Numbered(1),
            modifiers: modifiers.collect(),
        });
        let mut hand = Hand::default();
        hand.throw(&pool, |number| number, |_| Ok(faces.next().unwrap_or_default())).ok()?;
        Some(hand.dice.iter().map(|die| die.kept).collect())
    }
}

impl Lowering<'_> {
    pub fn among_totals(&mut self, id: Id, group: &Group) -> Result<Ratio> {
        // Narration meets a group before the groups inside it.
        let place = self.choices.len();
        self.choices.push(Choice { totals: Vec::new(), modifiers: Vec::new() });
        let totals = group.members.iter().map(|member| self.value(*member)).collect::<Result<Vec<_>>>()?;
        let mut failure = None;
        let modifiers: Vec<_> =
            group.modifiers.iter().map(|each| each.map(|amount| self.amount(amount, &mut failure))).collect();
        let tally = group.tally.as_ref().map(|tally| tally.map(|amount| self.amount(amount, &mut failure)));
        failure.map_or(Ok(()), Err)?;

        self.choices[place] = Choice { totals: totals.clone(), modifiers: modifiers.clone() };

        let by_value =
            |each: &Modifier<Value>| matches!(each, Modifier::KeepMatching(_) | Modifier::DropMatching(_));
        let by_rank = |each: &Modifier<Value>| matches!(each, Modifier::Keep(..) | Modifier::Drop(..));
        if modifiers.iter().skip_while(|each| !by_value(each)).any(by_rank) {
            let message = "among totals, keep or drop by rank first and by value afterwards";
            return Err(mistake(self.tree.span(id), message));
        }
        let (count, (mut from, mut to)) =
            (Value::Const(totals.len() as i64), self.places(totals.len(), &modifiers));
        // Clamps keep the totals in order, and so do most counts. Those can go ahead of the ranks.
        let order = tally.map_or(Some(End::Highest), best_end).filter(|_| !modifiers.iter().any(by_value));
        let scale = if tally.is_some() {
            Some(1)
        } else {
            common_multiple(totals.iter().map(|total| total.denominator.constant()))
        };
        let (Some(best), Some(scale)) = (order, scale) else {
            let members = self.builder.between(totals, from, to)?;
            return Ok(members.into_iter().fold(Value::Const(0).into(), |sum, (total, kept)| {
                let worth = self.worth(total, kept, &modifiers, tally);
                self.builder.arithmetic(Binary::Add, sum, worth)
            }));
        };
        if best == End::Lowest {
            [from, to] = [to, from].map(|end| self.builder.binary(Binary::Sub, count, end));
        }
        let scaled = |total| {
            let worth = self.worth(total, Value::TRUE, &modifiers, tally);
            let scaled = self.builder.arithmetic(Binary::Mul, worth, Value::Const(scale).into());
            self.builder.floor(scaled)
        };
        let ranked = Ranked { values: totals.into_iter().map(scaled).collect(), from, to };
        Ok(Ratio::new(self.builder.ranked(&ranked)?, scale.into()))
    }

    /// The place in rising order of the first total that the ranks keep, and the place after the last.
    fn places(&mut self, count: usize, modifiers: &[Modifier<Value>]) -> (Value, Value) {
        let (mut from, mut to) = (Value::Const(0), Value::Const(count as i64));
        for modifier in modifiers {
            let (Modifier::Keep(end, count) | Modifier::Drop(end, count)) = *modifier else { continue };
            let negative = self.builder.binary(Binary::Lt, count, 0.into());
            self.builder.refuse(negative, &Message::plain("cannot keep or drop fewer than 0 totals"));
            let left = self.builder.binary(Binary::Sub, to, from);
            let count = self.builder.binary(Binary::Min, count, left);
            let count = self.builder.binary(Binary::Max, count, 0.into());
            let cut = match end {
                End::Lowest => self.builder.binary(Binary::Add, from, count),
                End::Highest => self.builder.binary(Binary::Sub, to, count),
            };
            let keeps_lower = matches!(modifier, Modifier::Keep(..)) == (end == End::Lowest);
            *(if keeps_lower { &mut to } else { &mut from }) = cut;
        }
        (from, to)
    }

    /// What a total adds to its group, if the ranks have `kept` it.
    fn worth(
        &mut self,
        mut total: Ratio,
        mut kept: Value,
        modifiers: &[Modifier<Value>],
        tally: Option<Tally<Value>>,
    ) -> Ratio {
        for modifier in modifiers {
            match *modifier {
                Modifier::KeepMatching(selector) | Modifier::DropMatching(selector) => {
                    let wanted = Value::Const(matches!(modifier, Modifier::KeepMatching(_)).into());
                    let matched = self.matches(total, selector);
                    let stays = self.builder.binary(Binary::Eq, matched, wanted);
                    kept = self.builder.and(kept, stays);
                }
                Modifier::AtLeast(floor) => total = self.builder.arithmetic(Binary::Max, total, floor.into()),
                Modifier::AtMost(ceiling) => {
                    total = self.builder.arithmetic(Binary::Min, total, ceiling.into())
                }
                _ => {}
            }
        }
        let worth = tally.map_or(total, |tally| {
            let counted = self.matches(total, tally.counted);
            let deducted = tally.deducted.map_or(Value::FALSE, |selector| self.matches(total, selector));
            self.builder.binary(Binary::Sub, counted, deducted).into()
        });
        self.builder.choose(kept, worth, Value::Const(0).into())
    }

    fn matches(&mut self, total: Ratio, selector: Selector<Value>) -> Value {
        let (op, left, right) = match selector.comparison {
            Comparison::Equal => (Binary::Eq, total, selector.value.into()),
            Comparison::AtMost => (Binary::Le, total, selector.value.into()),
            Comparison::AtLeast => (Binary::Le, selector.value.into(), total),
        };
        self.builder.arithmetic(op, left, right).numerator
    }
}

/// `None` if any number is unknown, or the multiple passes 64 bits.
fn common_multiple(mut numbers: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    numbers.try_fold(1_i64, |multiple, next| (multiple / multiple.gcd(&next?)).checked_mul(next?))
}

/// The end toward which a total never counts for less, if there is one.
fn best_end(tally: Tally<Value>) -> Option<End> {
    match (tally.counted.comparison, tally.deducted.map(|deducted| deducted.comparison)) {
        (Comparison::AtLeast, None | Some(Comparison::AtMost)) => Some(End::Highest),
        (Comparison::AtMost, None | Some(Comparison::AtLeast)) => Some(End::Lowest),
        _ => None,
    }
}

//! Groups that choose among totals. They become plain arithmetic, so the engines need know nothing of them.

use num_integer::Integer;

use super::lower::Lowering;
use super::scanner::mistake;
use super::syntax::{Group, Id};
use crate::Result;
use crate::program::{Binary, Comparison, Die, End, Message, Modifier, Pool, Ratio, Selector, Term, Value};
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
        let mut denominators = self.totals.iter().map(|total| number(total.denominator));
        let scale =
            denominators.try_fold(1_i64, |scale, next| (scale / scale.gcd(&next)).checked_mul(next))?;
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

/// To keep or drop more totals than this takes fewer steps by sorting them all.
const MOST_SIFTED: i64 = 8;

/// A total, and the flag that says whether it is still kept.
type Member = (Ratio, Value);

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

        let mut members: Vec<Member> = totals.iter().map(|total| (*total, Value::TRUE)).collect();
        let (mut sorted, mut filtered) = (false, false);
        for modifier in &modifiers {
            match *modifier {
                Modifier::Keep(..) | Modifier::Drop(..) if filtered => {
                    let message = "among totals, keep or drop by rank first and by value afterwards";
                    return Err(mistake(self.tree.span(id), message));
                }
                Modifier::Keep(end, Value::Const(count)) | Modifier::Drop(end, Value::Const(count))
                    if !sorted && count >= 0 && count.min(members.len() as i64 - count) <= MOST_SIFTED =>
                {
                    members =
                        self.sift(members, end, count as usize, matches!(modifier, Modifier::Keep(..)))?;
                }
                Modifier::Keep(end, count) | Modifier::Drop(end, count) => {
                    if !std::mem::replace(&mut sorted, true) {
                        self.sort(&mut members)?;
                    }
                    self.rank(&mut members, end, count, matches!(modifier, Modifier::Keep(..)));
                }
                Modifier::KeepMatching(selector) | Modifier::DropMatching(selector) => {
                    filtered = true;
                    let wanted = Value::Const(matches!(modifier, Modifier::KeepMatching(_)).into());
                    for (total, kept) in &mut members {
                        let matched = self.matches(*total, selector);
                        let stays = self.builder.binary(Binary::Eq, matched, wanted);
                        *kept = self.builder.and(*kept, stays);
                    }
                }
                Modifier::AtLeast(bound) | Modifier::AtMost(bound) => {
                    let op = if matches!(modifier, Modifier::AtLeast(_)) { Binary::Max } else { Binary::Min };
                    members
                        .iter_mut()
                        .for_each(|member| member.0 = self.builder.arithmetic(op, member.0, bound.into()));
                }
                Modifier::Reroll { .. } | Modifier::Explode { .. } => {}
            }
        }
        self.choices[place] = Choice { totals, modifiers };

        let zero = Ratio::from(Value::Const(0));
        Ok(members.into_iter().fold(zero, |sum, (total, kept)| {
            let worth = tally.map_or(total, |tally| {
                let counted = self.matches(total, tally.counted);
                let deducted = tally.deducted.map_or(Value::FALSE, |selector| self.matches(total, selector));
                self.builder.binary(Binary::Sub, counted, deducted).into()
            });
            let worth = self.builder.choose(kept, worth, zero);
            self.builder.arithmetic(Binary::Add, sum, worth)
        }))
    }

    fn matches(&mut self, total: Ratio, selector: Selector<Value>) -> Value {
        let (op, left, right) = match selector.comparison {
            Comparison::Equal => (Binary::Eq, total, selector.value.into()),
            Comparison::AtMost => (Binary::Le, total, selector.value.into()),
            Comparison::AtLeast => (Binary::Le, selector.value.into(), total),
        };
        self.builder.arithmetic(op, left, right).numerator
    }

    /// Keeps or drops the `count` members at one end. They pass one by one through the few that are the most extreme
    /// so far, which are all that exact odds then have to remember.
    fn sift(&mut self, members: Vec<Member>, end: End, count: usize, keep: bool) -> Result<Vec<Member>> {
        let rest = members.len().saturating_sub(count);
        let (few, highest, keep) = if count <= rest {
            (count, end == End::Highest, keep)
        } else {
            (rest, end == End::Lowest, !keep)
        };
        let (stays, leaves) = if highest { (Binary::Max, Binary::Min) } else { (Binary::Min, Binary::Max) };
        let (mut extremes, mut others) = (Vec::<Member>::new(), Vec::new());
        for (mut total, kept) in members {
            for (place, (held, _)) in extremes.iter_mut().enumerate() {
                let before = *held;
                *held = self.builder.arithmetic(stays, before, total);
                if !keep || place + 1 < few {
                    total = self.builder.arithmetic(leaves, before, total);
                }
            }
            if extremes.len() < few { &mut extremes } else { &mut others }.push((total, kept));
            self.builder.check_size()?;
        }
        Ok(if keep { extremes } else { others })
    }

    /// Keeps or drops the first `count` kept members from one end of a sorted list.
    fn rank(&mut self, members: &mut [Member], end: End, count: Value, keep: bool) {
        let negative = self.builder.binary(Binary::Lt, count, 0.into());
        self.builder.refuse(negative, &Message::plain("cannot keep or drop fewer than 0 totals"));
        let mut passed = Value::Const(0);
        for step in 0..members.len() {
            let kept = &mut members[if end == End::Lowest { step } else { members.len() - 1 - step }].1;
            let stays = if keep {
                self.builder.binary(Binary::Lt, passed, count)
            } else {
                self.builder.binary(Binary::Le, count, passed)
            };
            passed = self.builder.binary(Binary::Add, passed, *kept);
            *kept = self.builder.and(*kept, stays);
        }
    }

    /// Batcher's merge exchange, which leaves the totals in rising order.
    fn sort(&mut self, members: &mut [Member]) -> Result<()> {
        let top = members.len().next_power_of_two() / 2;
        for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|bit| *bit > 0) {
            let (mut reach, mut wanted, mut gap) = (top, 0, bit);
            while gap > 0 {
                for low in (0..members.len().saturating_sub(gap)).filter(|low| low & bit == wanted) {
                    let (a, b) = (members[low].0, members[low + gap].0);
                    members[low].0 = self.builder.arithmetic(Binary::Min, a, b);
                    members[low + gap].0 = self.builder.arithmetic(Binary::Max, a, b);
                }
                (gap, reach, wanted) = (reach - bit, reach / 2, bit);
                self.builder.check_size()?;
            }
        }
        Ok(())
    }
}

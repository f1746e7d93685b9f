//! What can be told about dice and totals from their text alone, which decides whether a
//! spelling is in doubt.

use super::compiled::Fraction;
use super::syntax::{Amount, Expression, Function, Group, Id, Operator, Syntax, known_die};
use crate::program::{Comparison, Explosion, Modifier, Range, Selector, Term};

impl Term<Amount> {
    /// How many dice are kept if none explodes, unless that is computed.
    pub(super) fn kept(&self) -> Option<i64> {
        self.modifiers.iter().try_fold(self.count.number()?, |kept, modifier| match modifier {
            Modifier::Keep(_, count) => Some(kept.min(count.number()?)),
            Modifier::Drop(_, count) => Some((kept - count.number()?).max(0)),
            _ => Some(kept),
        })
    }

    fn may_keep_several(&self) -> bool {
        let most = self.modifiers.iter().fold(self.count.number().unwrap_or(i64::MAX), |most, modifier| {
            match modifier {
                Modifier::Keep(_, Amount::Number(count)) => most.min(*count),
                Modifier::Drop(_, Amount::Number(count)) => (most - count).max(0),
                Modifier::Explode { style, .. } if *style != Explosion::Compound => i64::MAX,
                _ => most,
            }
        });
        most > 1
    }

    /// Bounds on what a die can count as after the modifiers so far.
    pub(super) fn values(&self) -> Range {
        self.values_after(self.modifiers.len())
    }

    fn values_after(&self, applied: usize) -> Range {
        let Some(faces) = known_die(&self.die).map(|die| die.range()) else { return Range::ANY };
        self.modifiers[..applied].iter().fold(faces, |values, modifier| match modifier {
            Modifier::AtLeast(bound) | Modifier::AtMost(bound) => {
                bound.number().map_or(Range::ANY, |bound| values.union(Range::only(bound)))
            }
            Modifier::Explode { style: Explosion::Compound, .. } => {
                Range::new(if faces.low < 0 { i64::MIN } else { values.low }, i64::MAX)
            }
            Modifier::Explode { style: Explosion::Penetrating, .. } => {
                values.union(Range::only(faces.low.saturating_sub(1)))
            }
            _ => values,
        })
    }

    pub(super) fn could_match(&self, selector: Selector<i64>) -> bool {
        self.could_match_after(self.modifiers.len(), selector)
    }

    pub(super) fn could_match_after(&self, applied: usize, selector: Selector<i64>) -> bool {
        let values = self.values_after(applied);
        if selector.comparison != Comparison::Equal {
            return selector.matches(values.low) || selector.matches(values.high);
        }
        let alters = |modifier: &Modifier<Amount>| {
            matches!(
                modifier,
                Modifier::AtLeast(_)
                    | Modifier::AtMost(_)
                    | Modifier::Explode { style: Explosion::Compound | Explosion::Penetrating, .. }
            )
        };
        match known_die(&self.die) {
            Some(die) if !self.modifiers[..applied].iter().any(alters) => die.shows(selector.value),
            _ => values.contains(selector.value),
        }
    }
}

/// Whether comparing `left` with this number (or with any, if it is unknown) could be meant to count dice.
pub(super) fn could_mean_counting(tree: &Expression, left: Id, number: Option<i64>) -> bool {
    let Syntax::Dice(term, None) = tree.unlabelled(left) else { return false };
    let shown = |value| term.could_match(Selector { comparison: Comparison::Equal, value });
    term.may_keep_several() && number.is_none_or(shown)
}

impl Expression {
    /// A variable whose value is not in `values` may be anything.
    pub(super) fn may_be_fractional(&self, id: Id, values: &[Fraction]) -> bool {
        let any = |ids: &[Id]| ids.iter().any(|id| self.may_be_fractional(*id, values));
        match self.syntax(self.bare(id)) {
            Syntax::Decimal { .. } => true,
            Syntax::Variable(place) => values.get(*place).is_none_or(|value| value.denominator != 1),
            Syntax::Negated(inner) => any(&[*inner]),
            Syntax::Chain(first, rest) => {
                any(&[*first])
                    || rest.iter().any(|(operator, next)| *operator == Operator::Divide || any(&[*next]))
            }
            Syntax::Group(Group { members, .. })
            | Syntax::Call(Function::Abs | Function::Min | Function::Max, members) => any(members),
            _ => false,
        }
    }
}

//! What each arithmetic operation means, for numbers and for ranges. Every engine defers to this.

use num_integer::Integer;
use serde::{Deserialize, Serialize};

use super::Range;
use crate::{Error, Result};

/// On flags, `Min` is "and" and `Max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Rounds down, like Python's `//`.
    Div,
    /// Takes the divisor's sign, like Python's `%`.
    Mod,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
}

impl Binary {
    /// `None` on overflow or division by zero.
    #[inline(always)]
    pub fn checked(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right).map(|_| Integer::div_floor(&left, &right)),
            Self::Mod if right == -1 => Some(0),
            Self::Mod => (right != 0).then(|| left.mod_floor(&right)),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Eq => Some((left == right).into()),
            Self::Ne => Some((left != right).into()),
            Self::Lt => Some((left < right).into()),
            Self::Le => Some((left <= right).into()),
        }
    }

    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> Result<i64> {
        self.checked(left, right).ok_or_else(|| self.failure(right))
    }

    /// Why [`Self::checked`] gave nothing for this right operand.
    #[cold]
    pub fn failure(self, right: i64) -> Error {
        if matches!(self, Self::Div | Self::Mod) && right == 0 {
            Error::refused("division by zero")
        } else {
            Error::limit("a value is past the limit of 64 bits")
        }
    }

    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::Min | Self::Max | Self::Eq | Self::Ne)
    }

    /// Every result for operands in these ranges, and whether any of them fails.
    pub fn range(self, left: Range, right: Range) -> (Range, bool) {
        let [a, b, c, d] = [left.low, left.high, right.low, right.high].map(i128::from);
        let flag = |always: bool, never: bool| (Range::new(always.into(), (!never).into()), false);
        match self {
            Self::Add => Range::spanning([a + c, b + d]),
            Self::Sub => Range::spanning([a - d, b - c]),
            Self::Mul => Range::spanning([a * c, a * d, b * c, b * d]),
            Self::Div => {
                let divisors = [c, d, -1, 1].into_iter().filter(|by| *by != 0 && (c..=d).contains(by));
                let quotients = divisors.flat_map(|by| [a, b].map(|end| Integer::div_floor(&end, &by)));
                let (range, overflows) = Range::spanning(quotients);
                (range, overflows || right.contains(0))
            }
            Self::Mod => (Range::spanning([(c + 1).min(0), (d - 1).max(0)]).0, right.contains(0)),
            Self::Min => Range::spanning([a.min(c), b.min(d)]),
            Self::Max => Range::spanning([a.max(c), b.max(d)]),
            Self::Eq => flag(a == d && b == c, b < c || d < a),
            Self::Ne => flag(b < c || d < a, a == d && b == c),
            Self::Lt => flag(b < c, a >= d),
            Self::Le => flag(b <= c, a > d),
        }
    }
}

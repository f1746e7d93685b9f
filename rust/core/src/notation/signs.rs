//! The operators, comparisons and functions of arithmetic, with their spellings.

use crate::program::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

impl Operator {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Relation {
    /// As a selector, and how far its value must move to leave that value out.
    pub fn inclusive(self) -> (Comparison, i64) {
        match self {
            Self::Below => (Comparison::AtMost, -1),
            Self::AtMost => (Comparison::AtMost, 0),
            Self::Above => (Comparison::AtLeast, 1),
            Self::AtLeast => (Comparison::AtLeast, 0),
            Self::Equal | Self::Unequal => (Comparison::Equal, 0),
        }
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::AtLeast => ">=",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Floor,
    Ceil,
    Round,
    Trunc,
    Abs,
    Min,
    Max,
}

impl Function {
    pub const ALL: [Self; 7] =
        [Self::Floor, Self::Ceil, Self::Round, Self::Trunc, Self::Abs, Self::Min, Self::Max];

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Floor => "floor",
            Self::Ceil => "ceil",
            Self::Round => "round",
            Self::Trunc => "trunc",
            Self::Abs => "abs",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

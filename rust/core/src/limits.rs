//! The sizes past which a request is refused. A caller such as a chat bot can lower them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits {
    /// Characters of notation.
    pub text: usize,
    /// How deeply notation may nest.
    pub depth: usize,
    /// Dice in one roll, extras included. Each round of a loop counts afresh.
    pub dice: i64,
    pub sides: i64,
}

impl Limits {
    pub const DEFAULT: Self = Self { text: 10_000, depth: 100, dice: 100_000, sides: 1_000_000_000 };

    /// The most rounds that a loop may be given.
    pub const ROUNDS: i64 = 100_000;

    /// The most different outcomes that one tally keeps.
    pub const TALLIED: usize = 1_200_000;
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

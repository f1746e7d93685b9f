//! The tools whose readings can be asked for where they disagree.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Roll20,
    Foundry,
    Avrae,
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Roll20, Self::Foundry, Self::Avrae];

    pub fn name(self) -> &'static str {
        match self {
            Self::Roll20 => "roll20",
            Self::Foundry => "foundry",
            Self::Avrae => "avrae",
        }
    }
}

//! Where notation is rolled. The dice of the last roll stay on the table, so telling it costs no second roll.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyString;
use rollwright_core::Result;
use rollwright_core::notation::{Compiled, Style, Telling};
use rollwright_core::roll::{Given, Random, Roller};

/// All that is needed to roll the same again.
pub enum Origin {
    Seed(u64),
    Faces(Vec<i64>),
}

/// A roll that was made, and its number among all that the table has seen.
pub struct Made {
    pub total: i64,
    origin: Origin,
    number: u64,
}

struct Table {
    roller: Roller,
    random: Random,
    /// Room for narration.
    page: String,
    rolls: u64,
    /// The number of the roll that the roller holds.
    showing: Option<u64>,
}

static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(|| {
    Mutex::new(Table {
        roller: Roller::default(),
        random: Random::new(0),
        page: String::new(),
        rolls: 0,
        showing: None,
    })
});

/// Never held while Python code can run.
fn table() -> MutexGuard<'static, Table> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Table {
    fn show(&mut self, compiled: &Compiled, origin: &Origin, number: u64) -> Result<i64> {
        self.showing = None;
        let total = match origin {
            Origin::Seed(seed) => {
                self.random.reseed(*seed);
                compiled.roll(&mut self.roller, &mut self.random)?
            }
            Origin::Faces(faces) => compiled.roll(&mut self.roller, &mut Given::new(faces))?,
        };
        self.showing = Some(number);
        Ok(total)
    }
}

impl Made {
    #[inline(always)]
    pub fn roll(compiled: &Compiled, origin: Origin) -> Result<Self> {
        let mut table = table();
        table.rolls += 1;
        let number = table.rolls;
        Ok(Self { total: table.show(compiled, &origin, number)?, origin, number })
    }

    /// The table with this roll of `compiled` on it.
    #[inline(always)]
    fn shown(&self, compiled: &Compiled) -> Result<MutexGuard<'static, Table>> {
        let mut table = table();
        if table.showing != Some(self.number) {
            table.show(compiled, &self.origin, self.number)?;
        }
        Ok(table)
    }

    /// `tell` must not call into Python.
    pub fn tell<T>(&self, compiled: &Compiled, tell: impl FnOnce(Telling) -> T) -> Result<T> {
        Ok(tell(compiled.telling(&self.shown(compiled)?.roller)))
    }

    pub fn narrate<'py>(
        &self,
        py: Python<'py>,
        compiled: &Compiled,
        style: Style,
    ) -> Result<Bound<'py, PyString>> {
        let Table { roller, page, .. } = &mut *self.shown(compiled)?;
        page.clear();
        *page = compiled.telling(roller).narrate(style, std::mem::take(page));
        Ok(PyString::new(py, page))
    }
}

//! The budget. It counts work, not time, so that the same request is always solved or always refused.

use super::Options;
use crate::{Error, Result};

/// A unit of work takes about a nanosecond.
const WORK: f64 = 1.2e9;
const BYTES: f64 = 3e8;
/// No budget allows more, since a failed allocation would end the process.
const MOST_BYTES: f64 = 4e9;
const WORK_BETWEEN_POLLS: usize = 10_000_000;

pub struct Meter<'a> {
    work_left: f64,
    bytes_left: f64,
    /// Work since the last poll, not yet taken from `work_left`.
    recent: usize,
    exact: bool,
    options: Options<'a>,
}

impl<'a> Meter<'a> {
    pub fn new(options: Options<'a>, exact: bool) -> Self {
        let (work_left, bytes_left) =
            (WORK * options.budget, (BYTES * options.budget).clamp(BYTES, MOST_BYTES));
        Self { work_left, bytes_left, recent: 0, exact, options }
    }

    pub fn interrupted(&self) -> &'a dyn Fn() -> bool {
        self.options.interrupted
    }

    /// Allows a full budget of work again. What is held stays held.
    pub fn refill(&mut self) {
        self.work_left = WORK * self.options.budget + self.recent as f64;
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.recent = self.recent.saturating_add(work);
        if self.recent < WORK_BETWEEN_POLLS { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<()> {
        self.work_left -= std::mem::take(&mut self.recent) as f64;
        if (self.options.interrupted)() {
            return Err(Error::interrupted());
        }
        self.expect(0.0, 0.0)
    }

    /// Refuses ahead of time a step that would take this much more work and memory.
    #[inline]
    pub fn expect(&self, work: f64, bytes: f64) -> Result<()> {
        if work + self.recent as f64 > self.work_left {
            Err(self.refusal("work"))
        } else if bytes > self.bytes_left {
            Err(self.refusal("memory"))
        } else {
            Ok(())
        }
    }

    /// Counts memory that stays in use until it is released.
    #[inline]
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.bytes_left -= bytes as f64;
        self.expect(0.0, 0.0)
    }

    pub fn release(&mut self, bytes: usize) {
        self.bytes_left += bytes as f64;
    }

    #[cold]
    fn refusal(&self, what: &str) -> Error {
        let floats = "try exact=False for floating-point odds";
        let at_ceiling = what == "memory" && BYTES * self.options.budget >= MOST_BYTES;
        let (passed, other_ways) = match (at_ceiling, self.exact) {
            (false, true) => ("budget", format!(", {floats}, or raise budget=")),
            (false, false) => ("budget", ", or raise budget=".into()),
            (true, true) => ("4 GB limit", format!(", or {floats}")),
            (true, false) => ("4 GB limit", String::new()),
        };
        Error::limit(format!(
            "these odds are past the {passed} of {what}: estimate them with simulate{other_ways}"
        ))
    }
}

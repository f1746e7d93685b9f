//! Replaces a self-contained piece of chance with one lookup in a table of its exact odds,
//! where the run is long enough to repay working them out.

use std::rc::Rc;
use std::sync::Arc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::emit::{Emitter, Lanes};
use crate::batch::code::{Ticks, USUAL_ROUNDS};
use crate::batch::table::Table;
use crate::exact;
use crate::program::{Binary, Modifier, Pool, Program, Range};
use crate::{Error, ErrorKind};

/// A lookup at its quickest, with the random words that it takes.
pub const TABLE_TICKS: Ticks = 45;
const TICKS_PER_SECOND: f64 = 1e11;
/// Even the smallest table takes about this long to make.
const LEAST_SECONDS: f64 = 5e-5;
const MOST_SECONDS: f64 = 0.5;

/// A joint distribution. Each entry packs the outputs into fields of bits, lowest first.
struct Folded {
    table: Arc<Table>,

    fields: Vec<Range>,
}

pub struct Folder<'a> {
    trials: u64,
    interrupted: &'a dyn Fn() -> bool,
    known: FxHashMap<Program, Option<Rc<Folded>>>,
    /// Set if the caller asked to stop. No plan may be made then, since it would differ from the usual one.
    pub interruption: Option<Error>,
}

fn bits(field: Range) -> u32 {
    u64::BITS - field.high.abs_diff(field.low).leading_zeros()
}

/// Roughly what it costs to throw a pool die by die.
pub fn pool_ticks(pool: &Pool<Range>) -> Ticks {
    let of_term = |count: i64, modifiers: &mut dyn Iterator<Item = &Modifier<Range>>| {
        let count = count.max(1) as Ticks;
        let each = modifiers.map(|modifier| match modifier {
            Modifier::Keep(..) | Modifier::Drop(..) => Ticks::from(count.ilog2().pow(2) / 2),
            Modifier::Reroll { .. } => 9,
            Modifier::Explode { depth, .. } => 9 * Ticks::from(depth.unwrap_or(2)),
            _ => 2,
        });
        count.saturating_mul(7 + each.sum::<Ticks>())
    };
    let terms = pool
        .terms
        .iter()
        .map(|term| of_term(term.count.high, &mut term.modifiers.iter().chain(&pool.modifiers)));
    terms.fold(0, Ticks::saturating_add)
}

impl<'a> Folder<'a> {
    pub fn new(trials: u64, interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { trials, interrupted, known: FxHashMap::default(), interruption: None }
    }

    /// Whether the caller has asked to stop, now or before.
    pub fn is_interrupted(&mut self) -> bool {
        if self.interruption.is_none() && (self.interrupted)() {
            self.interruption = Some(Error::interrupted());
        }
        self.interruption.is_some()
    }

    fn solve(&mut self, piece: &Program, seconds: f64) -> Option<Folded> {
        let outputs: Vec<usize> = (0..piece.outputs.len()).collect();
        // The usual budget is about a second's work.
        let options = exact::Options { budget: seconds, interrupted: self.interrupted, ..Default::default() };
        let odds = match exact::solve::<UBig>(piece, &[], &outputs, options) {
            Ok(odds) if odds.unresolved.is_zero() => odds,
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                self.interruption = Some(error);
                return None;
            }
            _ => return None,
        };
        let field = |place: usize| odds.rows().map(|(row, _)| Range::only(row[place])).reduce(Range::union);
        let fields: Vec<Range> = outputs.into_iter().map(field).collect::<Option<_>>()?;
        if fields.iter().map(|field| bits(*field)).sum::<u32>() > 62 {
            return None;
        }
        let packed = |row: &[i64]| {
            row.iter()
                .zip(&fields)
                .rev()
                .fold(0, |entry, (number, field)| (entry << bits(*field)) + (number - field.low))
        };
        let table = Table::new(odds.rows().map(|(row, weight)| (packed(row), weight)), &odds.total);
        Some(Folded { table: Arc::new(table), fields })
    }
}

impl Emitter<'_> {
    /// Roughly how many lanes will run the step being written.
    pub fn uses(&self) -> u64 {
        self.folder.trials * USUAL_ROUNDS.pow(self.depth().min(3) as u32)
    }

    /// How long a table may take to make, if it would stand in for this much work in each trial.
    fn allowance(&self, rival: Ticks) -> Option<f64> {
        let seconds = self.uses() as f64 * rival.saturating_sub(TABLE_TICKS) as f64 / TICKS_PER_SECOND;
        (seconds >= LEAST_SECONDS && self.folder.interruption.is_none()).then_some(seconds.min(MOST_SECONDS))
    }

    /// The outputs of a program with no inputs, if a table gives them in less than `rival`.
    pub fn fold(&mut self, rival: Ticks, piece: impl FnOnce() -> Option<Program>) -> Option<Vec<Lanes>> {
        let seconds = self.allowance(rival)?;
        let piece = piece()?;
        let folded = self.folder.known.get(&piece).cloned().unwrap_or_else(|| {
            let folded = self.folder.solve(&piece, seconds).map(Rc::new);
            self.folder.known.insert(piece, folded.clone());
            folded
        });
        let folded = folded.filter(|folded| folded.table.ticks() < rival)?;
        let mut rest = self.table(folded.table.clone());
        let unpacked = folded.fields.iter().map(|field| {
            let offset = self.low_bits(rest, bits(*field)).within(Range::new(0, field.high - field.low));
            rest = self.shift_right(rest, bits(*field));
            self.binary(Binary::Add, offset, field.low)
        });
        Some(unpacked.collect())
    }
}

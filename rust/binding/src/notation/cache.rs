//! Remembers compiled text, within a fixed number of bytes.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use rollwright_core::Limits;
use rollwright_core::notation::{Compiled, Dialect, Expression, Fraction};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::options::{dialect_of, values_of};
use super::pointing::pointed;
use crate::limits::limits_of;
use crate::program::explode_depth;

const MOST_BYTES: usize = 8 << 20;
/// The most bytes that an entry may hold and still be kept for its memory.
const LARGEST_SPARE: usize = 256 << 10;
const SIGHTINGS: usize = 4096;
/// What a character of text can come to hold, as a face of a custom die or part of a label.
const BYTES_PER_CHARACTER: usize = 32;

/// All that the program depends on, besides the text and its variables.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub dialect: Option<Dialect>,
    explode_depth: Option<u32>,
    limits: Limits,
}

impl Options {
    #[inline(always)]
    pub fn new(
        dialect: Option<&Bound<PyAny>>,
        depth: Option<&Bound<PyAny>>,
        limits: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self {
            dialect: dialect_of(dialect)?,
            explode_depth: depth.map(explode_depth).transpose()?,
            limits: limits_of(limits)?,
        })
    }
}

#[derive(Default)]
pub struct Entry {
    pub text: String,
    pub options: Options,
    pub compiled: Compiled,
}

impl Entry {
    fn is_for(&self, text: &str, options: Options) -> bool {
        self.text == text && self.options == options
    }

    fn size(&self) -> usize {
        self.compiled.size() + self.text.len() * BYTES_PER_CHARACTER
    }
}

enum Sighting {
    First(Option<Arc<Entry>>),
    Again(u64),
}

struct Cache {
    /// By the hash of text and options; and where the variables differ from that entry's, of them too.
    /// An entry is used only once its whole key has been compared.
    entries: FxHashMap<u64, Arc<Entry>>,
    bytes: usize,
    /// Hashes seen lately.
    /// Text is kept from its second use, so one-off rolls neither pay for nor flush the cache.
    seen: [u32; SIGHTINGS],
    /// The last entries that were not kept, oldest first. New text is compiled into their memory once their
    /// rolls are gone. There are two because a loop's variable holds one roll while the next is made.
    spares: [Option<Arc<Entry>>; 2],
}

static CACHE: Mutex<Cache> = Mutex::new(Cache {
    entries: FxHashMap::with_hasher(FxBuildHasher),
    bytes: 0,
    seen: [0; SIGHTINGS],
    spares: [None, None],
});

/// Never held across a call into Python.
fn cache() -> MutexGuard<'static, Cache> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    /// Notes a hash that is not kept. Its first sighting is given a spare entry, if there is one.
    fn sighting(&mut self, hash: u64) -> Sighting {
        let mark = (hash >> 32) as u32;
        if std::mem::replace(&mut self.seen[hash as usize % SIGHTINGS], mark) == mark {
            return Sighting::Again(hash);
        }
        self.spares.swap(0, 1);
        Sighting::First(self.spares[1].take())
    }

    fn keep(&mut self, hash: u64, entry: &Arc<Entry>) {
        let size = entry.size();
        if size > MOST_BYTES / 2 {
            return;
        }
        if self.bytes + size > MOST_BYTES {
            self.entries.clear();
            self.bytes = 0;
        }
        self.bytes += size;
        self.bytes -= self.entries.insert(hash, entry.clone()).map_or(0, |replaced| replaced.size());
    }
}

pub fn compiled(
    py: Python,
    text: &str,
    options: Options,
    variables: Option<&Bound<PyAny>>,
) -> PyResult<Arc<Entry>> {
    let hash = FxBuildHasher.hash_one((text, options));
    let mut locked = cache();
    let known = match locked.entries.get(&hash).filter(|entry| entry.is_for(text, options)) {
        Some(entry) if entry.compiled.values.is_empty() => return Ok(entry.clone()),
        Some(entry) => entry.clone(),
        None => {
            let sighting = locked.sighting(hash);
            drop(locked);
            return compile(py, text, options, sighting, |read| values_of(py, text, read, variables));
        }
    };
    drop(locked);
    let values = values_of(py, text, &known.compiled.expression, variables)?;
    if values == known.compiled.values {
        return Ok(known);
    }
    let hash = FxBuildHasher.hash_one((hash, &values));
    let fits = |entry: &&Arc<Entry>| entry.is_for(text, options) && entry.compiled.values == values;
    let mut locked = cache();
    if let Some(entry) = locked.entries.get(&hash).filter(fits) {
        return Ok(entry.clone());
    }
    let sighting = locked.sighting(hash);
    drop(locked);
    compile(py, text, options, sighting, |_| Ok(values))
}

fn compile(
    py: Python,
    text: &str,
    options: Options,
    mut sighting: Sighting,
    values_for: impl FnOnce(&Expression) -> PyResult<Vec<Fraction>>,
) -> PyResult<Arc<Entry>> {
    let spare = match &mut sighting {
        Sighting::First(spare) => spare.take().filter(|spare| Arc::strong_count(spare) == 1),
        Sighting::Again(_) => None,
    };
    let mut shared = spare.unwrap_or_default();
    let entry = Arc::get_mut(&mut shared).expect("nothing else holds it");
    let (compiled, raise) = (&mut entry.compiled, |error| pointed(py, text, error));
    compiled.expression.read(text, options.dialect, options.limits).map_err(raise)?;
    (compiled.values, compiled.explode_depth) = (values_for(&compiled.expression)?, options.explode_depth);
    compiled.build(options.limits).map_err(raise)?;
    entry.options = options;
    text.clone_into(&mut entry.text);
    match sighting {
        Sighting::Again(hash) => cache().keep(hash, &shared),
        Sighting::First(_) if shared.size() <= LARGEST_SPARE => cache().spares[1] = Some(shared.clone()),
        Sighting::First(_) => {}
    }
    Ok(shared)
}

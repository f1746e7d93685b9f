//! Remembers compiled text, within a fixed number of bytes.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use rollwright_core::Limits;
use rollwright_core::notation::{Compiled, Dialect, parse};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::options::{dialect_of, values_of};
use super::pointing::pointed;
use crate::limits::limits_of;
use crate::program::explode_depth;

const MOST_BYTES: usize = 8 << 20;
const SIGHTINGS: usize = 4096;
/// What a character of text can come to hold, as a face of a custom die or part of a label.
const BYTES_PER_CHARACTER: usize = 32;

/// All that the program depends on, besides the text and its variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

pub struct Entry {
    pub text: Box<str>,
    pub options: Options,
    pub compiled: Compiled,
}

impl Entry {
    fn size(&self) -> usize {
        self.compiled.size() + self.text.len() * BYTES_PER_CHARACTER
    }
}

struct Cache {
    /// By hash. An entry is used only once its whole key has been compared.
    entries: FxHashMap<u64, Arc<Entry>>,
    bytes: usize,
    /// Hashes seen lately. Text is kept from its second use, so one-off rolls neither pay for nor flush the cache.
    seen: [u32; SIGHTINGS],
}

static CACHE: Mutex<Cache> =
    Mutex::new(Cache { entries: FxHashMap::with_hasher(FxBuildHasher), bytes: 0, seen: [0; SIGHTINGS] });

/// Never held across a call into Python.
fn cache() -> MutexGuard<'static, Cache> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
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
    let (known, seen) = {
        let mut cache = cache();
        match cache.entries.get(&hash).filter(|entry| *entry.text == *text && entry.options == options) {
            Some(entry) if entry.compiled.values.is_empty() => return Ok(entry.clone()),
            Some(entry) => (Some(entry.clone()), true),
            None => {
                let mark = (hash >> 32) as u32;
                (None, std::mem::replace(&mut cache.seen[hash as usize % SIGHTINGS], mark) == mark)
            }
        }
    };
    let raise = |error| pointed(py, text, error);
    let (values, expression) = match known {
        Some(entry) => {
            let values = values_of(py, text, &entry.compiled.expression, variables)?;
            if values == entry.compiled.values {
                return Ok(entry);
            }
            (values, entry.compiled.expression.clone())
        }
        None => {
            let expression = parse(text, options.dialect, options.limits).map_err(raise)?;
            (values_of(py, text, &expression, variables)?, expression)
        }
    };
    let compiled = Compiled::new(expression, values, options.explode_depth, options.limits).map_err(raise)?;
    let entry = Arc::new(Entry { text: text.into(), options, compiled });
    if seen {
        cache().keep(hash, &entry);
    }
    Ok(entry)
}

//! Turns whatever was passed as `seed=` into the 64 bits that one run draws from.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pyo3::exceptions::PyOSError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyInt};
use rand::rngs::SysRng;
use rand::{Rng, SeedableRng, TryRng};
use rand_xoshiro::SplitMix64;

use crate::errors::{RuleError, UsageError};

/// Seeds for runs that were given none.
/// It is 0 at first and in a forked child, which must not repeat its parent.
static UNSEEDED: AtomicU64 = AtomicU64::new(0);

/// What SplitMix64 adds to its state for each number.
const SPLITMIX_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// Seeds below 2^53 survive JSON readers that keep every number as a float.
fn next_seed(state: &AtomicU64) -> u64 {
    SplitMix64::seed_from_u64(state.fetch_add(SPLITMIX_STEP, Relaxed)).next_u64() >> 11
}

thread_local! {
    static TRACING: Cell<bool> = const { Cell::new(false) };
}

/// Says whether this thread is tracing a rule, and gives back what was said before.
#[pyfunction]
fn set_tracing(tracing: bool) -> bool {
    TRACING.replace(tracing)
}

fn fresh_seed() -> PyResult<u64> {
    if TRACING.get() {
        let advice =
            "this would be rolled once and then be the same in every trial; use the rule's own `roll`";
        return Err(RuleError::new_err(advice));
    }
    if UNSEEDED.load(Relaxed) == 0 {
        let entropy = SysRng.try_next_u64().map_err(|error| PyOSError::new_err(error.to_string()))?;
        UNSEEDED.store(entropy, Relaxed);
    }
    Ok(next_seed(&UNSEEDED))
}

/// A source of seeds that advances each time it is used, so that a series of rolls can be repeated.
#[pyclass(frozen, module = "rollwright")]
pub struct Generator {
    /// The whole state of a `SplitMix64`, which is also the seed that carries on from here.
    state: AtomicU64,
}

#[pymethods]
impl Generator {
    #[new]
    #[pyo3(signature = (seed=None))]
    fn new(seed: Option<&Bound<PyAny>>) -> PyResult<Self> {
        Ok(Self { state: resolve_seed(seed)?.into() })
    }

    fn __getnewargs__(&self) -> (u64,) {
        (self.state.load(Relaxed),)
    }
}

#[pyfunction]
#[pyo3(signature = (seed))]
pub fn resolve_seed(seed: Option<&Bound<PyAny>>) -> PyResult<u64> {
    let Some(seed) = seed else { return fresh_seed() };
    if let Ok(generator) = seed.cast::<Generator>() {
        return Ok(next_seed(&generator.get().state));
    }
    let py = seed.py();
    // Unlike `Bound::hasattr`, Python's own makes no exception for what is missing.
    static HASATTR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let has = |name| HASATTR.import(py, "builtins", "hasattr")?.call1((seed, name))?.is_truthy();
    let (bits, integers) = (intern!(py, "getrandbits"), intern!(py, "integers"));
    if seed.is_instance_of::<PyInt>() {
        seed.extract()
            .map_err(|_| UsageError::new_err(format!("a seed must be from 0 to 2**64 - 1, not {seed}")))
    } else if has(bits)? {
        seed.call_method1(bits, (53,))?.extract()
    } else if has(integers)? {
        seed.call_method1(integers, (1_u64 << 53,))?.extract()
    } else {
        let wrong =
            |_| UsageError::new_err(format!("a seed must be a whole number or a generator, not {seed:?}"));
        seed.extract().map_err(wrong)
    }
}

#[pyfunction]
fn forget_seeds() {
    UNSEEDED.store(0, Relaxed);
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Generator>()?;
    module.add_function(wrap_pyfunction!(resolve_seed, module)?)?;
    module.add_function(wrap_pyfunction!(set_tracing, module)?)?;
    // Windows has no fork.
    if let Some(register_at_fork) = module.py().import("os")?.getattr_opt("register_at_fork")? {
        let hooks =
            [("after_in_child", wrap_pyfunction!(forget_seeds, module)?)].into_py_dict(module.py())?;
        register_at_fork.call((), Some(&hooks))?;
    }
    Ok(())
}

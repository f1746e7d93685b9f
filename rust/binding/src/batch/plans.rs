//! Remembers the plans compiled lately, so that a short run of a known rule pays nothing to compile.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rollwright_core::batch::{Effort, Plan};
use rollwright_core::program::Range;

use super::interruptible;
use crate::program::Program;

const MOST_PLANS: usize = 64;

#[derive(PartialEq)]
pub struct Request {
    pub effort: Effort,
    pub inputs: Vec<Range>,
    pub columns: Vec<usize>,
}

pub struct Compiled {
    pub plan: Plan,
    /// The plan's ranges as Python reads them, which for a long sheet take microseconds to make.
    pub ranges: Py<PyTuple>,
}

type Remembered = (Request, Py<Program>, Arc<Compiled>);

/// The most recently used comes last. It is locked only while the GIL is held, so never across a fork.
static PLANS: Mutex<Vec<Remembered>> = Mutex::new(Vec::new());

pub fn plan(program: &Bound<Program>, request: Request) -> PyResult<Arc<Compiled>> {
    let plans = || PLANS.lock().unwrap_or_else(PoisonError::into_inner);
    let source = &program.get().0;
    {
        let mut plans = plans();
        // A worker process is sent an equal program with each task.
        let same = |known: &Py<Program>| known.is(program) || known.get().0 == *source;
        if let Some(place) = plans.iter().rposition(|(asked, known, _)| *asked == request && same(known)) {
            let plan = plans[place].2.clone();
            plans[place..].rotate_left(1);
            return Ok(plan);
        }
    }
    let plan = interruptible(program.py(), |interrupted| {
        Plan::new(source, &request.inputs, &request.columns, request.effort, interrupted)
    })?;
    let ranges = PyTuple::new(program.py(), plan.ranges().iter().map(|range| (range.low, range.high)))?;
    let plan = Arc::new(Compiled { plan, ranges: ranges.unbind() });
    let mut plans = plans();
    if plans.len() == MOST_PLANS {
        plans.remove(0);
    }
    plans.push((request, program.clone().unbind(), plan.clone()));
    Ok(plan)
}

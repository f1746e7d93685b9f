//! Remembers the plans compiled lately, so that a short run of a known rule pays nothing to compile.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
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

type Remembered = (Request, Py<Program>, Arc<Plan>);

/// The most recently used comes last. It is locked only while the GIL is held, so never across a fork.
static PLANS: Mutex<Vec<Remembered>> = Mutex::new(Vec::new());

pub fn plan(program: &Bound<Program>, request: Request) -> PyResult<Arc<Plan>> {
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
    let plan = Arc::new(interruptible(program.py(), |interrupted| {
        Plan::new(source, &request.inputs, &request.columns, request.effort, interrupted)
    })?);
    let mut plans = plans();
    if plans.len() == MOST_PLANS {
        plans.remove(0);
    }
    plans.push((request, program.clone().unbind(), plan.clone()));
    Ok(plan)
}

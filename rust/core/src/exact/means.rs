//! One number for each of many rows of inputs, as sweeps and searches want.
//!
//! The program is planned once for all the rows, so a kernel solved for one row serves every other row
//! that gives it the same inputs.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Meter, Options, Plan, Solver, Table, solve};
use crate::program::{Program, Range, Simplify};
use crate::{Error, Result};

/// Neighbouring rows tend to share kernels, so a thread takes several at a time.
const ROWS_AT_A_TIME: usize = 16;
const MOST_REMEMBERED: usize = 50_000_000;
const BETWEEN_POLLS: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// The mean of the output at this place.
    Mean(usize),
    /// The mean of one output divided by another.
    MeanRatio(usize, usize),
    /// The chance that the output at this place has this value.
    Chance(usize, i64),
}

impl Measure {
    fn of(self, table: &Table<f64>) -> f64 {
        let sum = |value: &dyn Fn(&[i64]) -> f64| {
            table.rows().map(|(row, chance)| value(row) * chance).sum::<f64>()
        };
        match self {
            Self::Mean(_) => sum(&|row| row[0] as f64) / sum(&|_| 1.0),
            Self::MeanRatio(..) => sum(&|row| row[0] as f64 / row[1] as f64) / sum(&|_| 1.0),
            Self::Chance(_, code) => sum(&|row| f64::from(row[0] == code)) / table.total,
        }
    }
}

/// Fills `results` from as many rows, which lie end to end in `inputs`. Each row has a budget of its own.
/// `threads` defaults to every core.
pub fn means(
    program: &Program,
    inputs: &[i64],
    measure: Measure,
    threads: Option<NonZero<usize>>,
    options: Options,
    results: &mut [f64],
) -> Result<()> {
    let width = program.inputs.len();
    if inputs.len() != results.len() * width {
        return Err(Error::malformed("the inputs do not fit the program"));
    }
    if results.is_empty() {
        return Ok(());
    }
    let column = |place: usize| inputs[place..].iter().step_by(width).map(|input| Range::only(*input));
    let ranges: Vec<Range> = (0..width).filter_map(|place| column(place).reduce(Range::union)).collect();
    let outputs = match measure {
        Measure::Mean(place) | Measure::Chance(place, _) => vec![place],
        Measure::MeanRatio(top, bottom) => vec![top, bottom],
    };
    let simplified = program.without_arrays(options.interrupted)?.simplified(Simplify {
        inputs: &ranges,
        outputs: &outputs,
        stop_endless: false,
        interrupted: options.interrupted,
    })?;
    let plan = Plan::of(&simplified, &mut Meter::new(options, false))?;

    let cores = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let threads = cores.min(results.len().div_ceil(ROWS_AT_A_TIME));
    let batches = Mutex::new(results.chunks_mut(ROWS_AT_A_TIME).enumerate());
    let (interrupted, failed) = (AtomicBool::new(false), AtomicBool::new(false));
    let (tolerance, budget) = (options.tolerance, options.budget);
    // A failure comes with its row, so that the first is reported however the rows were shared out.
    let work = |interrupted: &dyn Fn() -> bool| -> std::result::Result<(), (usize, Error)> {
        let options = Options { tolerance, budget, interrupted };
        let mut solver = Solver::<f64>::new(&plan, tolerance, Meter::new(options, false));
        let next = || batches.lock().ok().filter(|_| !failed.load(Relaxed))?.next();
        while let Some((batch, results)) = next() {
            for (row, result) in (batch * ROWS_AT_A_TIME..).zip(results) {
                let spare = solver.spare;
                solver.meter.refill();
                let inputs = &inputs[row * width..][..width];
                let measured = match solver.within_tolerance(inputs) {
                    Ok(_) if solver.never_ends => {
                        solve(program, inputs, &outputs, options).map(|table| measure.of(&table))
                    }
                    solved => solved.map(|table| measure.of(&table)),
                };
                *result =
                    measured.inspect_err(|_| failed.store(true, Relaxed)).map_err(|error| (row, error))?;
                // A finer cut is not kept, or a row's result would depend on the rows before it.
                if solver.remembered > MOST_REMEMBERED || solver.spare != spare || solver.never_ends {
                    solver.start_afresh();
                }
            }
        }
        Ok(())
    };
    if threads == 1 {
        return work(options.interrupted).map_err(|(_, error)| error);
    }
    let mut failures = Vec::new();
    std::thread::scope(|scope| {
        let (sender, finished) = channel();
        for sender in vec![sender; threads] {
            let (work, interrupted) = (&work, &interrupted);
            scope.spawn(move || sender.send(work(&|| interrupted.load(Relaxed))));
        }
        loop {
            match finished.recv_timeout(BETWEEN_POLLS) {
                Ok(outcome) => failures.extend(outcome.err()),
                Err(RecvTimeoutError::Timeout) if !interrupted.load(Relaxed) => {
                    interrupted.store((options.interrupted)(), Relaxed);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    if interrupted.into_inner() {
        return Err(Error::interrupted());
    }
    failures.into_iter().min_by_key(|(row, _)| *row).map_or(Ok(()), |(_, error)| Err(error))
}

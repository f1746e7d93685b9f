//! Shares blocks among threads. They last only as long as one call, so a forked child finds none to wait for.

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::{Batch, Run, Tile};
use crate::batch::code::Ticks;
use crate::batch::machine::{Failure, Linked, Machine};
use crate::{Error, Result};

/// About a quarter of a millisecond: several times what it takes to start a thread.
const TICKS_PER_THREAD: Ticks = 25_000_000;
/// What collecting a result adds to the cost of a trial.
const COLLECTING_TICKS: Ticks = 20;
/// Threads that write the same huge page wait for each other, so each takes long stretches.
const LONGEST_STRETCH: u64 = 1 << 21;
const POLL_INTERVAL: Duration = Duration::from_millis(40);

/// Where one thread puts the results of its tiles.
pub(super) trait Collector {
    /// What comes with each stretch of trials.
    type Share;

    fn collect(&mut self, share: &mut Self::Share, tile: &Tile) -> Result<()>;

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Schedule<'a, F> {
    batch: &'a Batch<'a>,
    linked: Linked<'a>,
    seed: u64,
    threads: u64,
    /// The blocks not yet taken, and what deals out the share for so many more trials.
    queue: Mutex<(Range<u64>, F)>,
    /// Blocks from here on are not wanted, since an earlier one has failed.
    cutoff: AtomicU64,
    failure: Mutex<Option<Error>>,
}

impl Batch<'_> {
    /// Runs the blocks, computing these slots. The error is that of the first block to have one.
    pub(super) fn schedule<C: Collector>(
        &self,
        run: Run,
        blocks: Range<u64>,
        slots: &[usize],
        deal: impl FnMut(usize) -> C::Share + Send,
        collector: impl Fn() -> C + Sync,
    ) -> Result<()> {
        let blocks = blocks.start..blocks.end.min(self.blocks()).max(blocks.start);
        let trials = self.trials_of(&blocks);
        let ticks =
            (trials.end - trials.start).saturating_mul(self.plan.ticks.saturating_add(COLLECTING_TICKS));
        let worthwhile = (ticks / TICKS_PER_THREAD).min(blocks.end - blocks.start);
        let allowed = || run.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let threads = if worthwhile > 1 { worthwhile.min(allowed() as u64) } else { 1 };
        let schedule = Schedule {
            batch: self,
            linked: Linked::new(self.plan.steps_for(slots.iter().copied()), self.plan.widths.len()),
            seed: run.seed,
            threads,
            queue: Mutex::new((blocks, deal)),
            cutoff: AtomicU64::new(u64::MAX),
            failure: Mutex::new(None),
        };
        let mut last_poll = None;
        let mut poll = || {
            if last_poll.get_or_insert_with(Instant::now).elapsed() >= POLL_INTERVAL {
                if (run.interrupted)() {
                    schedule.fail(0, Error::interrupted());
                }
                last_poll = None;
            }
        };
        if threads == 1 {
            schedule.work(collector(), &mut poll);
        } else {
            thread::scope(|scope| {
                let (working, all_done) = channel::<()>();
                for _ in 1..threads {
                    let (working, schedule, collector) = (working.clone(), &schedule, &collector);
                    let worker = move || {
                        schedule.work(collector(), &mut || ());
                        drop(working);
                    };
                    // Where the system has no more threads to give, those that did start do all the work.
                    if thread::Builder::new().spawn_scoped(scope, worker).is_err() {
                        break;
                    }
                }
                drop(working);
                schedule.work(collector(), &mut poll);
                while all_done.recv_timeout(POLL_INTERVAL / 2) == Err(RecvTimeoutError::Timeout) {
                    poll();
                }
            });
        }
        locked(&schedule.failure).take().map_or(Ok(()), Err)
    }
}

impl<S, F: FnMut(usize) -> S> Schedule<'_, F> {
    /// Keeps the error with the lowest cutoff, which is one past its block, or 0 for an interruption.
    fn fail(&self, cutoff: u64, error: Error) {
        let mut failure = locked(&self.failure);
        if cutoff < self.cutoff.fetch_min(cutoff, Relaxed) {
            *failure = Some(error);
        }
    }

    /// The next stretch of blocks. Stretches shorten toward the end, so that threads finish together.
    fn take(&self) -> Option<(Range<u64>, S)> {
        let (left, deal) = &mut *locked(&self.queue);
        if left.start >= left.end.min(self.cutoff.load(Relaxed)) {
            return None;
        }
        let fair = (left.end - left.start) / (2 * self.threads - 1);
        let stretch = left.start..left.start + fair.clamp(1, LONGEST_STRETCH / self.batch.plan.block_size());
        left.start = stretch.end;
        let trials = self.batch.trials_of(&stretch);
        Some((stretch, deal((trials.end - trials.start) as usize)))
    }

    fn work(&self, mut collector: impl Collector<Share = S>, poll: &mut dyn FnMut()) {
        let (batch, current) = (self.batch, Cell::new(0));
        let mut should_stop = || {
            poll();
            current.get() >= self.cutoff.load(Relaxed)
        };
        let lanes = batch.trials.min(batch.plan.tile as u64) as usize;
        let mut memory = Vec::new();
        let mut machine = Machine::new(
            batch.plan,
            &self.linked,
            batch.columns,
            batch.repeats(),
            &mut memory,
            lanes,
            &mut should_stop,
        );
        while let Some((stretch, mut share)) = self.take() {
            for block in stretch {
                current.set(block);
                if let Err(error) =
                    self.block(&mut machine, block, |tile| collector.collect(&mut share, tile))
                {
                    return self.fail(block + 1, error);
                }
            }
        }
        if let Err(error) = collector.finish() {
            self.fail(u64::MAX - 1, error);
        }
    }

    fn block(
        &self,
        machine: &mut Machine,
        block: u64,
        mut collect: impl FnMut(&Tile) -> Result<()>,
    ) -> Result<()> {
        let (batch, trials) = (self.batch, self.batch.trials_of(&(block..block + 1)));
        machine.begin_block(self.seed, block);
        for first_trial in trials.clone().step_by(batch.plan.tile) {
            let lanes = (trials.end - first_trial).min(batch.plan.tile as u64) as usize;
            let view = machine.tile(first_trial, lanes).map_err(|Failure { error, lane }| match lane {
                Some(lane) if !batch.columns.is_empty() => Error::new(
                    error.kind(),
                    format!("row {}: {error}", (first_trial + lane as u64) / batch.repeats()),
                ),
                _ => error,
            })?;
            collect(&Tile { first_trial, view, outputs: &batch.plan.outputs })?;
        }
        Ok(())
    }
}

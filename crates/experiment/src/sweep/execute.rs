//! Makes a sweep's runs, several at a time.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    str::FromStr,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use morpho_schemes::Registry;

use super::folder::{Finished, SweepFolder};
use crate::{Error, ErrorKind, Options, Prepared, Scenario, Simulated, result::Input, simulate};

/// One of several equal parts of a sweep, written `I/N` and counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole sweep.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The indices of its runs, out of `total`. They are spread over all cells, so that shards
    /// take about equally long.
    pub fn runs(self, total: usize) -> impl Iterator<Item = usize> {
        (self.index..total).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match parts {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => {
                Err("a shard is I/N, counted from 0: one of 0/4, 1/4, 2/4 and 3/4, for instance"
                    .into())
            }
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// How far some runs have come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Runs that have ended, failed ones included.
    pub done: usize,
    /// Runs to make.
    pub total: usize,
    /// Runs that Morpho could not make.
    pub failed: usize,
    /// Runs that were saved already, and are not part of `total`.
    pub kept: usize,
}

impl SweepFolder {
    /// Deletes a shard's saved runs, so that they are made again.
    pub fn discard(&self, shard: Shard) -> Result<(), Error> {
        shard
            .runs(self.manifest().run_count())
            .try_for_each(|index| self.forget(self.manifest().run(index)))
    }

    /// Makes those of a shard's runs that are not saved yet, `jobs` at a time, and saves each as it
    /// ends. A run that fails is recorded, and the others go on.
    pub fn run(
        &self,
        registry: &Registry,
        shard: Shard,
        jobs: usize,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Progress, Error> {
        let manifest = self.manifest();
        if manifest.version != crate::VERSION {
            let (saved, this) = (manifest.version.escape_debug(), crate::VERSION);
            return Err(Error::bad_input(format!(
                "{} was planned by Morpho {saved}, and this is {this}; their runs must not be mixed",
                self.path().display()
            )));
        }
        let _held = self.hold()?;
        manifest.inputs().into_iter().try_for_each(|input| input.read(self.path()).map(drop))?;
        let is_open = |index: &usize| {
            matches!(self.load(manifest.run(*index)), None | Some(Finished::Failed(_)))
        };
        let open: Vec<usize> = shard.runs(manifest.run_count()).filter(is_open).collect();
        let kept = shard.runs(manifest.run_count()).count() - open.len();
        let mut state = Progress { total: open.len(), kept, ..Progress::default() };
        progress(state);
        let work = |job: usize| {
            let run = manifest.run(open[job]);
            let finished =
                attempt(&run.id(), &run.scenario(), &run.cell.inputs, self.path(), registry);
            self.save(run, &finished).map(|()| matches!(finished, Finished::Failed(_)))
        };
        in_parallel(open.len(), jobs, work, |failed| {
            state.done += 1;
            state.failed += usize::from(failed);
            progress(state);
        })?;
        Ok(state)
    }
}

/// Runs a saved scenario on the inputs in `folder`. `id` names it in the log.
pub(crate) fn attempt(
    id: &str,
    scenario: &Scenario,
    inputs: &[Input],
    folder: &Path,
    registry: &Registry,
) -> Finished {
    finish(id, || {
        let prepared = Prepared::from_saved(scenario, inputs, folder, registry)?;
        simulate::simulate(&prepared, &Options::default(), &mut |_| ())
    })
}

/// How `run` ends, even if it panics.
pub(crate) fn finish(id: &str, run: impl FnOnce() -> Result<Simulated, Error>) -> Finished {
    let _span = simulate::span(id).entered();
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(simulated)) => Finished::Ran(simulated.result.into()),
        Ok(Err(error)) if error.kind() == ErrorKind::Unsupported => {
            Finished::Skipped(error.cause().into())
        }
        Ok(Err(error)) => Finished::Failed(error.cause().into()),
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Finished::Failed(format!("the run panicked: {}", message.unwrap_or("no message")))
        }
    }
}

/// Does `work` for each number below `count` on `jobs` threads, and hands what it returns to
/// `collect` on this one. No new work starts after an error.
pub(crate) fn in_parallel<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T, Error> + Sync,
    mut collect: impl FnMut(T),
) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(0);
        for _ in 0..jobs.max(1).min(count) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let worker = move || loop {
                let job = next.fetch_add(1, Ordering::Relaxed);
                if job >= count || sender.send(work(job)).is_err() {
                    break;
                }
            };
            let spawned = thread::Builder::new().spawn_scoped(scope, worker);
            spawned.map_err(|error| Error::failed(format!("cannot start {jobs} jobs: {error}")))?;
        }
        drop(sender);
        receiver.into_iter().try_for_each(|outcome| outcome.map(&mut collect))
    })
}

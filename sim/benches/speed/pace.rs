//! Watches the speed of the core on which another process runs.

use std::thread;
use std::time::Duration;

use morpho_curve::Pace;

use crate::Fallible;

/// A reading takes about a thousandth of this.
const INTERVAL: Duration = Duration::from_millis(10);

/// What `work` gives, and readings from while it and the processes that it starts ran.
pub(crate) fn paced<T: Send>(
    work: impl FnOnce() -> Fallible<T> + Send,
) -> Fallible<(T, Vec<Pace>)> {
    // On a thread of its own, which takes its affinity with it when it ends.
    let watch = || {
        keep_to_one_core()?;
        thread::scope(|scope| {
            let (worker, mut paces) = (scope.spawn(work), Vec::new());
            while !worker.is_finished() {
                paces.push(Pace::now());
                thread::sleep(INTERVAL);
            }
            Ok((worker.join().map_err(|_| "the timed work panicked")??, paces))
        })
    };
    thread::scope(|scope| scope.spawn(watch).join().map_err(|_| "the watch panicked")?)
}

/// Threads and processes inherit this. Other systems than Linux choose cores as they like.
fn keep_to_one_core() -> Fallible<()> {
    #[cfg(target_os = "linux")]
    {
        let mut cores = rustix::thread::CpuSet::new();
        cores.set(rustix::thread::sched_getcpu());
        rustix::thread::sched_setaffinity(None, &cores)?;
    }
    Ok(())
}

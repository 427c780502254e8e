//! Keeps the machine's cores from idling while jobs are timed.
//!
//! A slow CPU would work without a pause, where a node's thread sleeps between its jobs. A core
//! that has idled is slow for a while, and `slowdown` would multiply that.

use std::sync::Arc;
use std::thread;

/// One thread for each core, which gives way to any other. They end when this is dropped.
pub(crate) struct Awake {
    _alive: Arc<()>,
}

impl Awake {
    /// Only Linux gives each thread a priority of its own, so elsewhere this does nothing.
    pub(crate) fn keep() -> Self {
        let alive = Arc::new(());
        for _ in 0..thread::available_parallelism().map_or(0, usize::from) {
            let alive = Arc::downgrade(&alive);
            let spin = move || {
                let gives_way = lower_priority();
                while gives_way && alive.strong_count() > 0 {
                    (0..2000).for_each(|turn| _ = std::hint::black_box(turn));
                    thread::yield_now();
                }
            };
            thread::Builder::new().spawn(spin).ok();
        }
        Self { _alive: alive }
    }
}

/// Gives the calling thread the lowest priority, and says whether it could.
fn lower_priority() -> bool {
    cfg_select! {
        target_os = "linux" => rustix::process::setpriority_process(None, 19).is_ok(),
        _ => false,
    }
}

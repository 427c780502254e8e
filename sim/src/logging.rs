//! Logging to standard error.

use tracing_subscriber::filter::LevelFilter;

pub(crate) fn start(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => LevelFilter::INFO,
        2 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    // Events carry their simulated time, beside which the wall clock would only confuse.
    let logger = tracing_subscriber::fmt().without_time().with_target(false);
    // A program that has set a subscriber of its own keeps it.
    logger.with_max_level(level).with_writer(std::io::stderr).try_init().ok();
}

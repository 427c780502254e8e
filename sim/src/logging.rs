//! Logging to standard error, chosen by `-v` or else by `RUST_LOG`.

use tracing_subscriber::filter::{EnvFilter, LevelFilter};

pub(crate) fn start(verbosity: u8) {
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::OFF.into());
    let filter = match verbosity {
        0 => filter.from_env_lossy(),
        1 => filter.parse_lossy("info"),
        2 => filter.parse_lossy("debug"),
        _ => filter.parse_lossy("trace"),
    };
    // Events carry their simulated time, beside which the wall clock would only confuse.
    let logger = tracing_subscriber::fmt().without_time().with_target(false);
    // A program that has set a subscriber of its own keeps it.
    logger.with_env_filter(filter).with_writer(std::io::stderr).try_init().ok();
}

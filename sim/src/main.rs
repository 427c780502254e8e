//! The `morpho` command: arguments in, terminal output and an exit status out.

mod arguments;
mod commands;
mod terminal;

use std::{panic, process::ExitCode};

use clap::{ArgAction, Parser};
use morpho_experiment::ErrorKind;
use tracing_subscriber::filter::LevelFilter;

/// A run makes and frees a few buffers for every packet, often on different threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  morpho run                              a signed, coded transfer over the butterfly network
  morpho init pollution                   write pollution.toml, to read and change
  morpho run pollution.toml --set security.scheme=none
  morpho compare pollution.toml           rank the signature schemes on that scenario

Exit status: 0 when the experiment ran, whatever its outcome; 2 for bad input; 1 for anything else.";

/// Measures what it costs to keep a network-coded transfer safe from pollution
#[derive(Parser)]
#[command(name = "morpho", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Log to standard error, in simulated time; repeat for more detail
    #[arg(short, long, action = ArgAction::Count, global = true)]
    verbose: u8,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.verbose);
    match panic::catch_unwind(panic::AssertUnwindSafe(|| cli.command.execute())) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            terminal::tell(&error.to_string());
            let bad_input = matches!(error.kind(), ErrorKind::BadInput | ErrorKind::Unsupported);
            ExitCode::from(if bad_input { 2 } else { 1 })
        }
        Err(_) => {
            terminal::tell(
                "error: this is a bug in Morpho; please report it with the command and its scenario",
            );
            ExitCode::FAILURE
        }
    }
}

fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => LevelFilter::INFO,
        2 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    // Events carry their simulated time, beside which the wall clock would only confuse.
    let logger = tracing_subscriber::fmt().without_time().with_target(false);
    logger.with_max_level(level).with_writer(std::io::stderr).init();
}

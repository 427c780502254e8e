//! The `morpho` command as a library, so that a program of your own has every command, with your
//! schemes, strategies and attacks beside the built-in ones.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = morpho::Registry::builtin();
//!     // Add to it here.
//!     morpho::main_with(registry)
//! }
//! ```
//!
//! The crates that an addition is written against are re-exported, so this is the only dependency
//! that it needs.

mod arguments;
mod awake;
mod commands;
mod logging;
mod pages;
mod terminal;

use std::{panic, process::ExitCode};

use clap::Parser;
use morpho_experiment::ErrorKind;

/// The allocator of the stock binary. A run makes and frees a few buffers for every packet, often on
/// different threads, so for the same speed make this your program's `#[global_allocator]`.
pub use mimalloc::MiMalloc as Allocator;
pub use morpho_coding as coding;
pub use morpho_curve as curve;
pub use morpho_experiment as experiment;
pub use morpho_node as node;
pub use morpho_schemes as schemes;
pub use morpho_schemes::Registry;
pub use morpho_topology as topology;

/// Carries out the command in the process's arguments with what `registry` holds, and gives the
/// exit status: 0 when it ran, 2 for bad input and 1 for anything else.
pub fn main_with(registry: Registry) -> ExitCode {
    let cli = match commands::Cli::try_parse() {
        Ok(cli) => cli,
        // `--help` and `--version` come this way too.
        Err(error) => {
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    logging::start(cli.verbose);
    // Each collection walks the whole heap, so at the usual pace they cost the square of its size.
    mimalloc::option_set(mimalloc::sys::mi_option_generic_collect, 1_000_000);
    match panic::catch_unwind(panic::AssertUnwindSafe(|| cli.command.execute(&registry))) {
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

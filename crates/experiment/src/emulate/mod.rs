//! Runs a scenario in wall-clock time over UDP, to hold the simulator against a real network.
//!
//! Keys come from the scenario's seed, so a transfer made this way protects nothing.
//!
//! ```
//! use morpho_experiment::{Outcome, ScenarioFile, emulate::Emulator};
//!
//! let prepared = ScenarioFile::parse("transfer.size = \"20 kB\"")?.prepare()?;
//! let emulated = Emulator::new(&prepared)?.run_on_loopback(None, &|_| ())?;
//! assert_eq!(emulated.result.outcome, Outcome::Complete);
//! assert!(emulated.emulation.simulated_goodput_bps > 0.0);
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

mod compose;
mod emulator;
mod machine;
mod merge;
mod report;
mod sockets;

pub use self::compose::{COMPOSE_FILE, collect, collect_with};
pub use self::emulator::Emulator;
pub use self::machine::on_this_machine;
pub use self::report::{Emulated, Emulation, NodeFidelity, NodeReport};
pub use self::sockets::Placement;

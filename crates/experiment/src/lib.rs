//! Scenario in, result out: runs, sweeps and their file formats.

mod error;
pub mod files;
pub mod prepare;
pub mod result;
mod run;
mod saved;
pub mod scenario;
pub mod sweep;

pub use error::{Error, ErrorKind, suggest};
pub use morpho_schemes::Registry;
pub use prepare::Prepared;
pub use result::{Outcome, RunResult};
pub use run::{Options, Simulated};
pub use saved::Saved;
pub use scenario::{Scenario, ScenarioFile};

/// The version of Morpho, as saved in every result.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

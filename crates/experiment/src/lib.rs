//! Scenario in, result out: runs, sweeps and their file formats.

mod error;
pub mod files;
pub mod prepare;
pub mod result;
mod run;
pub mod scenario;

pub use error::{Error, ErrorKind, suggest};
pub use prepare::Prepared;
pub use result::{Outcome, RunResult};
pub use run::{Options, Simulated};
pub use scenario::{Scenario, ScenarioFile};

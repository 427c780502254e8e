//! Scenario in, result out: runs, sweeps and their file formats.
//!
//! [`run`] takes a scenario's text and gives its [`RunResult`]. For overrides, schemes of your own
//! or progress, go step by step: a [`ScenarioFile`] becomes [`Prepared`], which runs. A [`sweep`]
//! makes many runs, [`advice`] finds the best safe settings, and [`Saved`] reads any output folder back.
//!
//! ```
//! let result = morpho_experiment::run(
//!     r#"
//!     transfer.size = "50 kB"
//!     security.crypto = "model"
//!     attack = [{ node = "c", kind = "payload", probability = 0.5 }]
//!     "#,
//! )?;
//! assert_eq!(result.outcome, morpho_experiment::Outcome::Complete);
//! assert!(result.pollution.injected > 0 && result.pollution.accepted == 0);
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

pub mod advice;
mod aggregate;
pub mod bench;
pub mod breakdown;
mod calibration;
mod catalogue;
pub mod emulate;
mod error;
// For the `morpho` binary alone, and free to change.
#[doc(hidden)]
pub mod files;
mod json;
mod labels;
mod outputs;
pub mod prepare;
pub mod replay;
mod reproduce;
pub mod result;
mod run;
mod saved;
pub mod scenario;
mod simulate;
pub mod sweep;
mod version;

pub use calibration::calibrate;
pub use catalogue::{SchemeEntry, catalogue};
pub use error::{Error, ErrorKind, suggest};
pub use morpho_schemes::Registry;
pub use prepare::Prepared;
pub use reproduce::Reproduction;
pub use result::{Outcome, RunResult};
pub use run::run;
pub use saved::Saved;
pub use scenario::{Scenario, ScenarioFile};
pub use simulate::{Options, Simulated};
pub use version::VERSION;

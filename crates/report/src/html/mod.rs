//! Reports as web pages: each is one file that needs no font or network. Only a run's replay has a
//! script, and is a still picture without it.
//!
//! ```
//! let result = morpho_experiment::run("transfer.size = '20 kB'\nsecurity.crypto = 'model'")?;
//! let page = morpho_report::html::run(&result, None);
//! assert!(page.contains("<h1>Complete: both sinks decoded 20.0 kB"));
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

mod bench;
mod network;
mod parts;
mod run;
mod script;
mod sweep;

pub use bench::bench;
pub use run::run;
pub use sweep::sweep;

/// The name of a report's file in its folder.
pub const FILE: &str = "report.html";

//! Tables, SVG and HTML from saved Morpho results.
//!
//! Nothing here runs a simulation: a report needs only what was saved.
//!
//! ```
//! use morpho_experiment::{RunResult, ScenarioFile};
//!
//! // A run that has not begun: no sink has decoded anything yet.
//! let result = RunResult::begin(&ScenarioFile::default().prepare()?);
//! assert!(morpho_report::terminal::run(&result).contains("0 of 2 sinks"));
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

mod aggregate;
mod chart;
mod confirmation;
pub mod figure;
mod format;
mod functions;
pub mod graph;
pub mod html;
mod papers;
mod replay;
mod spread;
pub mod terminal;
mod words;

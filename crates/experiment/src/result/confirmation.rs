//! What a result says of a scheme that tags generations.

use serde::{Deserialize, Serialize};

/// What honest sinks went through to find the tags of generations true, and what that cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirmation {
    /// The size of one generation's tag.
    pub tag_bytes: u64,
    /// Generations found true, summed over sinks.
    pub confirmed: u64,
    /// How long a sink held the right bytes of a generation before it knew that they were.
    pub mean_time_s: Option<f64>,
    /// The longest such time.
    pub max_time_s: Option<f64>,
    /// Copies of generations found false.
    pub denials: u64,
    /// Generations fetched along a path, true or not.
    pub fetched: u64,
    /// Paths given up.
    pub failed_paths: u64,
    /// IP bytes of the messages between sinks and sources, on every link that they crossed.
    pub exchange_bytes: u64,
    /// The same of fetched rows.
    pub fetched_bytes: u64,
    /// The sources' CPU time for answering sinks.
    pub source_cpu_s: f64,
    /// The share of the run for which that kept the busiest source's cores.
    pub source_load: f64,
}

/// One node's part in that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeConfirmation {
    /// Generations that it found true.
    pub confirmed: u64,
    /// How long it had held them, in all.
    pub total_time_s: f64,
    /// The longest that it had held one.
    pub max_time_s: f64,
    /// Copies that it found false.
    pub denials: u64,
    /// Generations that it fetched.
    pub fetched: u64,
    /// Paths that it gave up.
    pub failed_paths: u64,
    /// IP bytes that it sent or passed on of the messages between sinks and sources.
    pub exchange_bytes: u64,
    /// The same of fetched rows.
    pub fetched_bytes: u64,
}

//! Running a prepared scenario.

use std::path::PathBuf;

use crate::result::RunResult;

/// How to run a scenario. None of this changes the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Threads on which nodes run side by side.
    pub threads: usize,
    /// Whether to keep what each sink decoded.
    pub keep_decoded: bool,
    /// A file for every event, as JSON lines.
    pub trace: Option<PathBuf>,
    /// A folder for packet captures.
    pub pcap: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { threads: 1, keep_decoded: false, trace: None, pcap: None }
    }
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulated {
    /// What it measured.
    pub result: RunResult,
    /// With [`Options::keep_decoded`], each sink's id and what it decoded from each source.
    pub decoded: Vec<(String, Vec<Vec<u8>>)>,
}

//! Running a prepared scenario.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{Error, Prepared, RunResult, ScenarioFile, files, result::PacketBudget, simulate};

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

/// Runs a scenario given as text, with the built-in schemes, and saves nothing.
pub fn run(scenario: &str) -> Result<RunResult, Error> {
    ScenarioFile::parse(scenario)?.run()
}

impl ScenarioFile {
    /// Runs this with the built-in schemes, and saves nothing. For more, see [`Prepared::run`].
    pub fn run(&self) -> Result<RunResult, Error> {
        Ok(self.prepare()?.run(&Options::default(), &mut |_| ())?.result)
    }
}

impl Prepared {
    /// Makes the refusals of [`Self::run`], without running: a packet that cannot fit the MTU, or
    /// a scheme that cannot do what the scenario asks. Otherwise gives a data packet's byte budget.
    pub fn check(&self) -> Result<PacketBudget, Error> {
        simulate::check(self)
    }

    /// Simulates the transfer, telling `progress` the share that is done.
    ///
    /// A transfer that stalls or is corrupted is a result, not an error.
    pub fn run(
        &self,
        options: &Options,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Simulated, Error> {
        simulate::simulate(self, options, progress)
    }
}

impl Simulated {
    /// Writes one file per sink into `folder`, named after the sink, with the sources' files one
    /// after another.
    pub fn save_decoded(&self, folder: &Path) -> Result<(), Error> {
        let mut taken = BTreeSet::new();
        let mut names = BTreeMap::new();
        for sink in &self.result.sinks {
            let name = files::safe_name(&sink.node);
            // Some file systems take `T1` for `t1`.
            let mut free =
                (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name}~{copy}") });
            names.extend(
                free.find(|name| taken.insert(name.to_lowercase())).map(|name| (&sink.node, name)),
            );
        }
        for (sink, parts) in &self.decoded {
            if let Some(name) = names.get(sink) {
                files::write_with(&folder.join(name), |file| {
                    parts.iter().try_for_each(|part| file.write_all(part))
                })?;
            }
        }
        Ok(())
    }
}

//! Running a prepared scenario.

use crate::{
    Error, Options, Prepared, RunResult, ScenarioFile, Simulated, result::PacketBudget, simulate,
};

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
        self.check_with(&mut |_| ())
    }

    /// The same, telling `progress` the share of the keys that are made, if they take seconds.
    pub fn check_with(&self, progress: &mut dyn FnMut(f64)) -> Result<PacketBudget, Error> {
        simulate::check(self, progress)
    }

    /// Simulates the transfer, telling `progress` the share that is done.
    ///
    /// A transfer that stalls or is corrupted is a result, not an error.
    pub fn run(
        &self,
        options: &Options,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Simulated, Error> {
        let _span = simulate::span(format_args!("seed{}", self.scenario.seed)).entered();
        simulate::simulate(self, options, progress)
    }
}

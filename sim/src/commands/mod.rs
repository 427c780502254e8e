//! One file per subcommand, each with its arguments and an `execute`.

mod calibrate;
mod completions;
mod init;
mod report;
mod schema;
mod topology;

use morpho_experiment::Error;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Init),
    Report(report::Report),
    Topology(topology::Topology),
    Calibrate(calibrate::Calibrate),
    Schema(schema::Schema),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn execute(self) -> Result<(), Error> {
        match self {
            Self::Init(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Topology(command) => command.execute(),
            Self::Calibrate(command) => command.execute(),
            Self::Schema(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

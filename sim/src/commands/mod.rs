//! One file per subcommand, each with its arguments and an `execute`.

mod bench;
mod calibrate;
mod compare;
mod completions;
mod emulate;
mod init;
mod node;
mod report;
mod reproduce;
mod run;
mod schema;
mod schemes;
mod sweep;
mod topology;

use morpho_experiment::Error;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Init(init::Init),
    Compare(compare::Compare),
    Sweep(sweep::Sweep),
    Report(report::Report),
    Topology(topology::Topology),
    Reproduce(reproduce::Reproduce),
    Schemes(schemes::Schemes),
    Emulate(emulate::Emulate),
    Node(node::Node),
    Calibrate(calibrate::Calibrate),
    Bench(bench::Bench),
    Schema(schema::Schema),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn execute(self) -> Result<(), Error> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Init(command) => command.execute(),
            Self::Compare(command) => command.execute(),
            Self::Sweep(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Topology(command) => command.execute(),
            Self::Reproduce(command) => command.execute(),
            Self::Schemes(command) => command.execute(),
            Self::Emulate(command) => command.execute(),
            Self::Node(command) => command.execute(),
            Self::Calibrate(command) => command.execute(),
            Self::Bench(command) => command.execute(),
            Self::Schema(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

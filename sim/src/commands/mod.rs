//! One file per subcommand, each with its arguments and an `execute`.

mod advise;
mod bench;
mod calibrate;
mod compare;
mod completions;
mod emulate;
mod init;
mod named;
mod node;
mod report;
mod reproduce;
mod run;
mod schema;
mod schemes;
mod sweep;
mod topology;

use clap::{ArgAction, CommandFactory};
use morpho_experiment::{Error, Registry};

const EXAMPLES: &str = "\
Examples:
  morpho run                              a signed, coded transfer over the butterfly network
  morpho init pollution                   write pollution.toml, to read and change
  morpho run pollution.toml --set security.scheme=none
  morpho compare pollution.toml           rank the signature schemes on that scenario
  morpho advise pollution.toml            find the best safe settings for it

Exit status: 0 when the experiment ran, whatever its outcome; 2 for bad input; 1 for anything else.";

/// Measures what it costs to keep a network-coded transfer safe from pollution
#[derive(clap::Parser)]
#[command(name = "morpho", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Log to standard error, in simulated time; repeat for more detail, or filter with RUST_LOG
    #[arg(short, long, action = ArgAction::Count, global = true)]
    pub verbose: u8,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Init(init::Init),
    Advise(advise::Advise),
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
    pub(crate) fn execute(self, registry: &Registry) -> Result<(), Error> {
        match self {
            Self::Run(command) => command.execute(registry),
            Self::Init(command) => command.execute(),
            Self::Advise(command) => command.execute(registry),
            Self::Compare(command) => command.execute(registry),
            Self::Sweep(command) => command.execute(registry),
            Self::Report(command) => command.execute(),
            Self::Topology(command) => command.execute(registry),
            Self::Reproduce(command) => command.execute(registry),
            Self::Schemes(command) => command.execute(registry),
            Self::Emulate(command) => command.execute(registry),
            Self::Node(command) => command.execute(registry),
            Self::Calibrate(command) => command.execute(),
            Self::Bench(command) => command.execute(registry),
            Self::Schema(command) => command.execute(registry),
            Self::Completions(command) => command.execute(Cli::command()),
        }
    }
}

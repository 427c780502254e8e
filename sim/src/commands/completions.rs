use clap::CommandFactory;
use morpho_experiment::Error;

use crate::{Cli, terminal};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn execute(self) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "morpho", &mut script);
        terminal::answer(&String::from_utf8_lossy(&script))
    }
}

use morpho_experiment::Error;

use crate::{arguments::program, terminal};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn execute(self, mut cli: clap::Command) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, program(), &mut script);
        terminal::answer(&String::from_utf8_lossy(&script))
    }
}

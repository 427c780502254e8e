use morpho_experiment::{Error, scenario};

use crate::terminal;

/// Print the JSON Schema of scenario files, for editors and other tools
#[derive(clap::Args)]
pub(crate) struct Schema;

impl Schema {
    pub(super) fn execute(self) -> Result<(), Error> {
        terminal::answer_json(scenario::schema())
    }
}

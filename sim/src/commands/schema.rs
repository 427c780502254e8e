use morpho_experiment::{Error, Registry, scenario};

use crate::terminal;

/// Print the JSON Schema of scenario files, for editors and other tools
#[derive(clap::Args)]
pub(crate) struct Schema;

impl Schema {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        terminal::answer_json(&scenario::schema_of_all_spellings(registry))
    }
}

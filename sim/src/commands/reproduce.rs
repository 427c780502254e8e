use std::path::PathBuf;

use morpho_experiment::{Error, Registry, Saved, VERSION};

use crate::{
    arguments::{all_cores, thread_count},
    terminal::{self, Progress},
};

const LISTED: usize = 20;

/// Run a saved run or sweep again from its saved inputs, and compare digests
#[derive(clap::Args)]
pub(crate) struct Reproduce {
    /// The output folder of a run, a sweep or a comparison
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Runs to make at a time [default: all cores]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    jobs: Option<usize>,
}

impl Reproduce {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let saved = Saved::open(&self.folder)?;
        let bar = Progress::counting("runs");
        let jobs = self.jobs.unwrap_or_else(all_cores);
        let found =
            saved.reproduce(registry, jobs, &mut |state| bar.show(state.done, state.total))?;
        drop(bar);

        let (same, different) = (found.same, found.different.len());
        let then = found.saved_version.escape_debug();
        let same_version = found.saved_version == VERSION;
        if found.missing > 0 {
            terminal::notes(&[format!("{} runs of this sweep were never saved", found.missing)]);
        }
        if different > 0 {
            let mut text = match same_version {
                true => format!(
                    "a different result from the same version ({VERSION}): the files were edited, or this is a bug"
                ),
                false => format!(
                    "a different result from a different version: Morpho {then} saved it and this is {VERSION}; try {then}"
                ),
            };
            text += &format!("\n{different} of {} runs differ:", same + different);
            text.extend(
                found.different.iter().take(LISTED).map(|(run, how)| format!("\n  {run}: {how}")),
            );
            return Err(Error::failed(text));
        }
        if let Some(how) = &found.summary_difference {
            return Err(Error::failed(format!(
                "the runs reproduce, but summary.csv does not follow from them: {how}"
            )));
        }
        let runs = match same {
            0 => return Err(Error::failed("there is no saved run to compare with")),
            1 => "the run gives".into(),
            _ => format!("all {same} runs give"),
        };
        terminal::answer(&match same_version {
            true => format!("Reproduced: {runs} the saved digest and figures.\n"),
            false => format!(
                "Reproduced: {runs} the saved digest, although the version differs: Morpho {then} saved it and this is {VERSION}.\n"
            ),
        })
    }
}

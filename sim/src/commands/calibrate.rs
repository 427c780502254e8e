use std::path::PathBuf;

use morpho_experiment::{Error, files};

use crate::terminal::{self, Progress};

/// Measure this machine's CPU, as a profile for scenarios
#[derive(clap::Args)]
pub(crate) struct Calibrate {
    /// The profile to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Calibrate {
    pub(super) fn execute(self) -> Result<(), Error> {
        files::ensure_writable_file(&self.out)?;
        files::ensure_replaceable(&self.out, files::Kind::Profile)?;
        terminal::warn_if_unoptimised();
        let bar = Progress::of_task("measuring");
        let profile = morpho_experiment::calibrate(move |done, total| bar.show(done, total))?;
        files::write(&self.out, profile.to_text().as_bytes())?;
        let (path, hardware) = (self.out.display(), profile.hardware());
        terminal::tell(&format!("Measured {hardware}.\nUse it with --set cpu.profile={path}"));
        Ok(())
    }
}

//! Builds an earlier release of Morpho from the repository's history, as a baseline.

use std::path::PathBuf;
use std::process::Command;

use crate::Fallible;
use crate::run::{output, scratch};

pub(crate) const VERSION: &str = "0.1.0";
const COMMIT: &str = "95ae1d0";

pub(crate) struct Release {
    pub(crate) program: PathBuf,
    pub(crate) configs: PathBuf,
}

impl Release {
    /// Fails outside a clone that has the release's commit.
    pub(crate) fn build() -> Fallible<Self> {
        let (folder, archive) = (scratch()?.join(VERSION), scratch()?.join("release.tar"));
        if !folder.join("Cargo.lock").exists() {
            let mut git = Command::new("git");
            git.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
            output(git.args(["archive", COMMIT, "--output"]).arg(&archive))?;
            std::fs::create_dir_all(&folder)?;
            output(Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(&folder))?;
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&folder).args([
            "build",
            "--release",
            "--locked",
            "--target-dir",
            "target",
        ]);
        output(&mut cargo)?;
        Ok(Self { program: folder.join("target/release/morpho"), configs: folder.join("configs") })
    }
}

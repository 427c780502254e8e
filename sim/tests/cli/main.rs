//! Tests of the `morpho` binary, each in an empty folder of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod advise;
mod aggregate;
mod bench;
mod emulate;
mod figures;
mod lettering;
mod logging;
mod numbers;
mod replay;
mod report;
mod run;
mod samples;
mod schemes;
mod setup;
mod sweep;
mod sweep_folders;
mod topology;
mod verdict;
mod writing;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// An empty working directory.
struct Folder(tempfile::TempDir);

/// What a command printed.
struct Printed {
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `morpho` with these arguments, which are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_morpho"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("RUST_LOG");
        command
    }

    /// Runs `morpho`, which must exit with `status`.
    #[track_caller]
    fn exits(&self, status: i32, arguments: &str) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "morpho {arguments}\n{stdout}\n{stderr}");
        Printed { stdout, stderr }
    }

    /// Runs `morpho`, which must succeed, and gives its standard output.
    #[track_caller]
    fn morpho(&self, arguments: &str) -> String {
        self.exits(0, arguments).stdout
    }
}

/// Asserts that `text` has each phrase, wherever its lines were wrapped.
#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(flat.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}

/// Overrides for a run that takes a few milliseconds.
const QUICK: &str = "--set transfer.size=40kB --set security.crypto=model";

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

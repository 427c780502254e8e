//! Runs `morpho` as a user would, and measures the whole process.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Deserialize;
use wait4::Wait4;

use crate::Fallible;

pub(crate) const MORPHO: &str = env!("CARGO_BIN_EXE_morpho");

/// A folder for what the benchmark writes.
pub(crate) fn scratch() -> Fallible<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// What a command prints, if it succeeds.
pub(crate) fn output(command: &mut Command) -> Fallible<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed\n{}", said.trim_end()).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Only a few fields are read, because a child's peak memory starts at its parent's.
#[derive(Deserialize)]
struct Saved {
    outcome: String,
    digest: String,
    packet_hops: u64,
    nodes: Vec<SavedNode>,
}

#[derive(Deserialize)]
struct SavedNode {
    cpu_s: f64,
}

pub(crate) struct Measured {
    pub(crate) wall_s: f64,
    /// User and system time, on all threads.
    pub(crate) cpu_s: f64,
    pub(crate) peak_bytes: f64,
    pub(crate) packet_hops: f64,
    /// The CPU time that the simulation charged to its nodes.
    pub(crate) metered_s: f64,
    pub(crate) digest: String,
}

/// Runs a scenario file of this package, or the built-in one, with some `KEY=VALUE` settings. A transfer
/// that does not complete is an error, as its speed would mean nothing.
pub(crate) fn run(config: Option<&str>, settings: &[&str], threads: usize) -> Fallible<Measured> {
    run_program(Path::new(MORPHO), config, settings, threads)
}

/// The same with another build of Morpho.
pub(crate) fn run_program(
    program: &Path,
    config: Option<&str>,
    settings: &[&str],
    threads: usize,
) -> Fallible<Measured> {
    let (out, package) = (scratch()?.join("run"), Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut command = Command::new(program);
    command.arg("run").args(config.map(|name| package.join(name)));
    command.args(settings.iter().flat_map(|setting| ["--set", setting]));
    command.args(["--threads", &threads.to_string(), "--out"]).arg(&out);
    let log = scratch()?.join("run.log");
    command.stdout(Stdio::null()).stderr(File::create(&log)?);

    #[allow(clippy::disallowed_methods, reason = "this times a process from outside")]
    let start = Instant::now();
    let ended = command.spawn()?.wait4()?;
    let wall_s = start.elapsed().as_secs_f64();
    if !ended.status.success() {
        return Err(format!("{command:?} failed\n{}", std::fs::read_to_string(log)?).into());
    }
    let saved: Saved =
        serde_json::from_reader(BufReader::new(File::open(out.join("result.json"))?))?;
    if saved.outcome != "complete" {
        return Err(format!("{command:?} ended {}", saved.outcome).into());
    }
    Ok(Measured {
        wall_s,
        cpu_s: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_bytes: ended.rusage.maxrss as f64,
        packet_hops: saved.packet_hops as f64,
        metered_s: saved.nodes.iter().map(|node| node.cpu_s).sum(),
        digest: saved.digest,
    })
}

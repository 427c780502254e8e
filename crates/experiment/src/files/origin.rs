//! Tells the files that Morpho wrote from its user's.
//!
//! Each format is known by how it opens, which also serves for folders that were copied or that an
//! earlier release saved. A decoded file can hold anything, so it gets a stamp.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

/// Enough for the header of a table with many varied keys.
const OPENING_BYTES: u64 = 16_384;
const STAMP: &str = "user.morpho.sha256";

/// A format that Morpho writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// JSON that begins with its format's number, such as a result.
    Record,
    /// The events of `--trace`.
    Trace,
    /// The packets of `--pcap`.
    Capture,
    /// A report.
    Page,
    /// An SVG.
    Figure,
    /// A table of runs, cells, a benchmark's rows or a capture's addresses.
    Table,
    /// The numbers that a figure plots.
    FigureData,
    /// A CPU profile.
    Profile,
    /// A Compose file.
    Compose,
    /// A Slurm script.
    Script,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let bytes = opening(path)?;
        // Nanosecond stamps, and raw IPv4 whose first packet, if any, is from Morpho's port.
        if bytes.starts_with(&[0x4d, 0x3c, 0xb2, 0xa1]) {
            let is_ours = bytes.get(20) == Some(&228)
                && bytes.get(60..62).is_none_or(|port| port == 49_700u16.to_be_bytes());
            return is_ours.then_some(Self::Capture);
        }
        let text = text(&bytes);
        let (starts, has) = (|it| text.starts_with(it), |it| text.contains(it));
        let header = Vec::from_iter(text.lines().next().unwrap_or_default().split(','));
        let has_columns = |names: &[&str]| names.iter().all(|name| header.contains(name));
        let kinds = [
            (Self::Record, is_record(&text)),
            (Self::Trace, starts("{\"time_ns\":") && has("\"event\":")),
            (Self::Page, starts("<!DOCTYPE html>") && has("<title>Morpho")),
            (
                Self::Figure,
                starts("<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label="),
            ),
            (Self::Table, starts("case,") && has_columns(&["digest", "goodput_bps", "run"])),
            (Self::Table, starts("case,") && has_columns(&["complete_runs", "missing_runs"])),
            (Self::Table, has_columns(&["scheme", "workload", "operation", "known_forgery"])),
            (Self::Table, starts("address,node\n10.0.0.1,")),
            (Self::FigureData, starts("panel,series,") || starts("panel,group,name,")),
            (Self::Profile, starts("# A Morpho CPU profile")),
            (Self::Compose, starts("# Written by `morpho emulate`")),
            (Self::Script, starts("#!/bin/sh\n#SBATCH --job-name=morpho\n")),
        ];
        kinds.into_iter().find_map(|(kind, fits)| fits.then_some(kind))
    }
}

fn opening(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(OPENING_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Git may have converted the line ends, and an editor added a byte-order mark.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn is_record(text: &str) -> bool {
    let compact = String::from_iter(text.chars().take(200).filter(|c| !c.is_whitespace()));
    let after_number =
        compact.strip_prefix("{\"format\":").map(|it| it.trim_start_matches(char::is_numeric));
    after_number.is_some_and(|rest| rest.starts_with(",\"version\":\""))
}

/// Whether the file `old` is an earlier one of what the file `new` is.
pub(super) fn are_alike(old: &Path, new: &Path) -> bool {
    if let Some(kind) = Kind::of(new) {
        return Kind::of(old) == Some(kind);
    }
    // Any other table opens with its header, and any other text with two lines of its own.
    let heading = |path| {
        let text = text(&opening(path)?);
        let count = if text.lines().next()?.contains(',') { 1 } else { 2 };
        Some(Vec::from_iter(text.lines().take(count).map(String::from)))
    };
    heading(old).is_some_and(|old| Some(old) == heading(new))
}

/// The SHA-256 of a file.
pub(super) fn hash(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hash.finalize().to_vec()),
            count => hash.update(&buffer[..count]),
        }
    }
}

/// Notes that Morpho wrote the file with this hash: in an extended attribute or, on a file system
/// without them, in a hidden file beside it.
pub(super) fn stamp(path: &Path, hash: &[u8]) -> io::Result<()> {
    xattr::set(path, STAMP, hash).or_else(|_| fs::write(stamp_file(path), hash))
}

/// Whether the file was stamped when it had this hash.
pub(super) fn is_stamped(path: &Path, hash: &[u8]) -> bool {
    let stamp = xattr::get(path, STAMP).ok().flatten().or_else(|| fs::read(stamp_file(path)).ok());
    stamp.is_some_and(|stamp| stamp == hash)
}

fn stamp_file(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.morpho", path.file_name().unwrap_or_default().display()))
}

//! Reading users' files within limits, and writing ours so that nothing is ever half written.

use std::{
    fs,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

use crate::error::{Error, nearest};

/// Reads a file of at most `limit` bytes. The error names the file, and a likely misspelling.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let cannot = |cause: String| format!("cannot read {}: {cause}", path.display());
    let file = fs::File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            cannot(format!("there is no such file{}", similar_file(path).unwrap_or_default()))
        }
        _ => cannot(error.to_string()),
    })?;
    let too_large = || cannot(format!("it is larger than the limit of {} MB", limit / 1_000_000));
    let metadata = file.metadata().map_err(|error| cannot(error.to_string()))?;
    if metadata.is_dir() {
        return Err(cannot("it is a folder".into()));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // A pipe or a device does not know its length.
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| cannot(error.to_string()))?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn similar_file(path: &Path) -> Option<String> {
    let entries = fs::read_dir(folder_of(path)).ok()?.flatten().take(10_000);
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    let name = nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))?;
    Some(format!("; did you mean {}?", path.with_file_name(name).display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file name that resembles `text` and cannot lead out of a folder, hide, or pass for an option.
pub fn safe_name(text: &str) -> String {
    const LONGEST: usize = 120;
    let keep = |c: char| if c.is_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let mut name: String = text.chars().map(keep).collect();
    name.truncate(name.floor_char_boundary(LONGEST));
    if name.is_empty() || name.starts_with(['.', '-']) {
        name.insert(0, '_');
    }
    name
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Makes `folder` and proves that it takes files, so that a bad path fails before the work starts.
pub fn ensure_writable(folder: &Path) -> Result<(), Error> {
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).map_err(|error| {
        Error::bad_input(format!(
            "cannot write to the folder {}: {}; choose another",
            folder.display(),
            error.kind()
        ))
    })
}

/// Replaces the file at `path` in one step, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |file| file.write_all(bytes))
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Error> {
    write_with(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        file.write_all(b"\n")
    })
}

pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        fs::create_dir_all(folder_of(path))?;
        // Opened like any other file, so that it gets the user's usual permissions.
        let create = |path: &Path| fs::File::create_new(path);
        let mut draft =
            tempfile::Builder::new().prefix(".draft").make_in(folder_of(path), create)?;
        let mut writer = BufWriter::new(draft.as_file_mut());
        fill(&mut writer)?;
        writer.into_inner()?.sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error: io::Error| Error::writing(path, &error))
}

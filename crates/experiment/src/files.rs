//! Reading users' files within limits, and writing ours so that nothing is ever half written.

use std::{
    fs,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

use crate::{
    error::{Error, nearest},
    json,
};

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

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file name that resembles `text` and cannot lead out of a folder, hide, or pass for an option.
pub fn safe_name(text: &str) -> String {
    const LONGEST: usize = 120;
    let keep = |c: char| if is_safe(c) { c } else { '_' };
    let mut name: String = text.chars().map(keep).collect();
    name.truncate(name.floor_char_boundary(LONGEST));
    if name.is_empty() || name.starts_with(['.', '-']) {
        name.insert(0, '_');
    }
    name
}

/// A path as one word that a shell takes literally, in quotes only if it needs them.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|c| is_safe(c) || c == '/') {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A CSV field that no spreadsheet takes for a formula: an apostrophe goes before any that could be one.
pub(crate) fn text_field(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_number { format!("'{text}") } else { text.into() }
}

pub(crate) fn is_safe(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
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

/// The same for the folder of a file that is about to be written.
pub fn ensure_writable_file(path: &Path) -> Result<(), Error> {
    if path.is_dir() || path.file_name().is_none() {
        return Err(Error::bad_input(format!(
            "{} is a folder; give a file's name",
            path.display()
        )));
    }
    // A link, a pipe or a device, such as /dev/stdout, is written in place.
    if is_special(path) { Ok(()) } else { ensure_writable(folder_of(path)) }
}

fn is_special(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Replaces the file at `path` in one step, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if is_special(path) {
        return fs::write(path, bytes).map_err(|error| Error::writing(path, &error));
    }
    write_with(path, |file| file.write_all(bytes))
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Error> {
    write(path, json::to_text(value).as_bytes())
}

pub(crate) fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, Error> {
    let attempt = || {
        fs::create_dir_all(folder_of(path))?;
        // Opened like any other file, so that it gets the user's usual permissions.
        let create = |path: &Path| fs::File::create_new(path);
        let mut draft =
            tempfile::Builder::new().prefix(".draft").make_in(folder_of(path), create)?;
        let mut writer = BufWriter::new(draft.as_file_mut());
        let filled = fill(&mut writer)?;
        writer.into_inner()?.sync_data()?;
        draft.persist(path)?;
        Ok(filled)
    };
    attempt().map_err(|error: io::Error| Error::writing(path, &error))
}

/// Reads one of our own JSON files, whose `format` must be the one given.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(
    path: &Path,
    format: u32,
) -> Result<T, Error> {
    const LARGEST: u64 = 4_000_000_000;
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
        #[serde(default)]
        version: String,
    }
    let bytes = read(path, LARGEST).map_err(Error::bad_input)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let cannot =
        |cause: String| Error::bad_input(format!("cannot read {}: {cause}", path.display()));
    let damaged = |error: serde_json::Error| {
        cannot(format!("it is damaged, or Morpho did not write it: {error}"))
    };
    let header: Header = serde_json::from_slice(bytes).map_err(damaged)?;
    let version = header.version.escape_debug();
    if header.format != format {
        return Err(cannot(format!(
            "it has format {}, and this version reads format {format}; use Morpho {version}",
            header.format
        )));
    }
    serde_json::from_slice(bytes).map_err(|error| match header.version == crate::VERSION {
        true => damaged(error),
        false => {
            cannot(format!("{error}; it is from Morpho {version}, and this is {}", crate::VERSION))
        }
    })
}

/// Deletes a file if it is there.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(path, &error)),
        _ => Ok(()),
    }
}

/// The first field in which two saved values differ, as `links.loss was 0.0 and is now 0.1`.
pub(crate) fn first_difference<T: serde::Serialize>(old: &T, new: &T) -> Option<String> {
    use serde_json::{Value, json};
    fn within(path: &str, old: &Value, new: &Value) -> Option<String> {
        let dot = if path.is_empty() { "" } else { "." };
        match (old, new) {
            _ if old == new => None,
            (Value::Object(old_fields), Value::Object(new_fields)) => {
                (old_fields.keys().chain(new_fields.keys()))
                    .find_map(|key| within(&format!("{path}{dot}{key}"), &old[key], &new[key]))
            }
            (Value::Array(old_items), Value::Array(new_items)) => (0..old_items
                .len()
                .max(new_items.len()))
                .find_map(|index| within(&format!("{path}{dot}{index}"), &old[index], &new[index])),
            _ => {
                let show = |value: &Value| {
                    if value.is_null() {
                        "absent".into()
                    } else {
                        value.to_string().chars().take(100).collect::<String>()
                    }
                };
                Some(format!("{path} was {} and is now {}", show(old), show(new)))
            }
        }
    }
    within("", &json!(old), &json!(new))
}

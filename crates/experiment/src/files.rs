//! Reading users' files within limits, and writing ours so that nothing is half written or lost.

mod drafts;
mod lock;
mod origin;
mod target;

use std::{
    fs,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

pub(crate) use self::lock::Lock;
pub use self::origin::Kind;
use self::target::Target;
use crate::{
    error::{Error, nearest},
    json,
};

/// The name of a report's page.
pub(crate) const PAGE: &str = "report.html";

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
pub fn text_field(text: &str) -> String {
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
    drafts::create(folder).map_err(|error| {
        Error::bad_input(format!(
            "cannot write to the folder {}: {}; choose another",
            folder.display(),
            error.kind()
        ))
    })?;
    [folder, &folder.join("inputs")].into_iter().for_each(drafts::remove_abandoned);
    Ok(())
}

/// The same for the folder of a file that is about to be written.
pub fn ensure_writable_file(path: &Path) -> Result<(), Error> {
    if path.is_dir() || path.file_name().is_none() {
        return Err(Error::bad_input(format!(
            "{} is a folder; give a file's name",
            path.display()
        )));
    }
    match Target::of(path) {
        Target::File(file) => ensure_writable(folder_of(&file)),
        Target::Stream => Ok(()),
    }
}

/// Refuses before the work starts what [`write`] would refuse after it.
pub fn ensure_replaceable(path: &Path, kind: Kind) -> Result<(), Error> {
    ensure_ours(path, |old| Kind::of(old) == Some(kind))
}

/// Refuses `path` if it holds anything for which `is_ours` does not vouch.
fn ensure_ours(path: &Path, is_ours: impl FnOnce(&Path) -> bool) -> Result<(), Error> {
    let has_bytes = |file| fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() > 0);
    match Target::of(path) {
        Target::File(file) if has_bytes(&file) && !is_ours(&file) => {
            Err(Error::bad_input(format!(
                "{} exists, and is no earlier output of this kind, so it is not replaced; move it, or choose another output",
                path.display()
            )))
        }
        _ => Ok(()),
    }
}

/// Writes the file at `path` in one step, making its folder if need be. It replaces only an earlier
/// output of the same kind.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |file| file.write_all(bytes))
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Error> {
    write_with(path, |file| json::write(value, file))
}

pub(crate) fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, Error> {
    drafts::remove_abandoned(folder_of(path));
    put(path, fill, |draft| ensure_ours(path, |old| origin::are_alike(old, draft)))
}

/// Writes in one step over whatever is there: for names that only Morpho would choose, under which
/// a damaged file must give way, and for `--force`.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    drafts::remove_abandoned(folder_of(path));
    put(path, |file| file.write_all(bytes), |_| Ok(()))
}

/// Writes a file in one step unless there is one, and says whether it did.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool, Error> {
    let attempt = || -> io::Result<fs::File> {
        let mut draft = drafts::create(folder_of(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        Ok(draft.persist_noclobber(path)?)
    };
    match attempt() {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(Error::writing(path, &error)),
    }
}

/// Writes bytes of no format, one part after another, and stamps them so that they may be replaced.
pub(crate) fn write_stamped(path: &Path, parts: &[Vec<u8>]) -> Result<(), Error> {
    ensure_stamped(path, parts)?;
    put(path, |file| parts.iter().try_for_each(|part| file.write_all(part)), |_| Ok(()))?;
    let Target::File(file) = Target::of(path) else { return Ok(()) };
    origin::stamp(&file, &hash_of(parts)).map_err(|error| Error::writing(path, &error))
}

/// Refuses a file that is neither as [`write_stamped`] left it, nor these very `parts`.
pub(crate) fn ensure_stamped(path: &Path, parts: &[Vec<u8>]) -> Result<(), Error> {
    ensure_ours(path, |old| {
        origin::hash(old).is_ok_and(|hash| origin::is_stamped(old, &hash) || hash == hash_of(parts))
    })
}

fn hash_of(parts: &[Vec<u8>]) -> Vec<u8> {
    parts.iter().fold(Sha256::new(), Digest::chain_update).finalize().to_vec()
}

/// Fills a draft, and puts it at `path` unless `approve` refuses it.
fn put<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    approve: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<T, Error> {
    let failed = |error: io::Error| Error::writing(path, &error);
    let fill = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        let filled = fill(&mut writer)?;
        writer.flush().map(|()| filled)
    };
    let Target::File(file) = Target::of(path) else {
        return target::open_stream(path).and_then(|stream| fill(&stream)).map_err(failed);
    };
    let draft = drafts::create(folder_of(&file)).map_err(failed)?;
    let filled = fill(draft.as_file()).map_err(failed)?;
    draft.as_file().sync_data().map_err(failed)?;
    approve(draft.path())?;
    draft.persist(&file).map_err(|error| failed(error.error))?;
    Ok(filled)
}

/// Where the report on the run or the sweep in `folder` goes. The two share a default folder, so
/// the one that comes second has a folder for its report within that.
pub fn report_folder(folder: &Path, is_sweep: bool) -> PathBuf {
    let [mut own, mut other] = [("result.json", "run-report"), ("sweep.json", "sweep-report")];
    if is_sweep {
        std::mem::swap(&mut own, &mut other);
    }
    let has_page = |within: &str| folder.join(within).join(PAGE).exists();
    let is_second = folder.join(other.0).exists() && has_page("") && !has_page(other.1);
    if is_second || has_page(own.1) { folder.join(own.1) } else { folder.into() }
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

/// The bytes whose SHA-256 is `wanted`, if they differ from these only by converted line ends.
pub(crate) fn with_line_ends_restored(bytes: &[u8], wanted: &str) -> Option<Vec<u8>> {
    let ends_line = |at: usize| bytes[at..].starts_with(b"\r\n");
    let unix = Vec::from_iter((0..bytes.len()).filter(|&at| !ends_line(at)).map(|at| bytes[at]));
    let windows = Vec::from_iter(unix.split(|&byte| byte == b'\n')).join(&b"\r\n"[..]);
    [unix, windows].into_iter().find(|bytes| sha256(bytes) == wanted)
}

/// The error for a saved input whose SHA-256 is not the one `wanted`.
pub(crate) fn changed_input(path: &Path, bytes: &[u8], wanted: &str) -> Error {
    let fix = "restore it, and put `**/inputs/** -text` in .gitattributes";
    let how = if with_line_ends_restored(bytes, wanted).is_some() {
        format!("its line ends were converted, as Git does between LF and CRLF; {fix}")
    } else if str::from_utf8(bytes).is_ok_and(|text| text.contains('\n')) {
        format!(
            "its SHA-256 is not the recorded one. If it was not edited, Git may have converted line ends between LF and CRLF: {fix}"
        )
    } else {
        "its SHA-256 is not the recorded one".into()
    };
    Error::failed(format!("the saved input {} has changed: {how}", path.display()))
}

/// Deletes an output if it is there. A file of the same name that Morpho did not write stays.
pub fn remove(path: &Path) -> Result<(), Error> {
    if path.is_file() && Kind::of(path).is_some() { delete(path) } else { Ok(()) }
}

/// Deletes a file if it is there, whatever it holds.
pub(crate) fn delete(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(path, &error)),
        _ => Ok(()),
    }
}

/// Deletes these files of a run's folder, and then the folder.
pub(crate) fn remove_with_folder(folder: &Path, names: &[&str]) -> Result<(), Error> {
    names.iter().try_for_each(|name| delete(&folder.join(name)))?;
    drafts::remove_abandoned(folder);
    // This fails, rightly, if the user has put files of their own there.
    fs::remove_dir(folder).ok();
    Ok(())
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

//! Files that are still being written. Each is locked, so one that is not has lost its writer.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::NamedTempFile;

const PREFIX: &str = ".draft-morpho-";

/// A new draft in `folder`.
pub(super) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    loop {
        // Opened like any other file, so that it gets the user's usual permissions.
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().prefix(PREFIX).make_in(folder, create)?;
        // Until it was locked, another process could take it for abandoned.
        if draft.as_file().lock().is_err() || draft.path().try_exists()? {
            return Ok(draft);
        }
    }
}

/// Deletes the drafts that killed commands have left in `folder`.
pub(super) fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(draft) = File::options().write(true).open(entry.path())
            && draft.try_lock().is_ok()
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_spared_for_as_long_as_its_writer_lives() {
        let folder = tempfile::tempdir().unwrap();
        let (file, path) = create(folder.path()).unwrap().keep().unwrap();
        remove_abandoned(folder.path());
        assert!(path.exists());
        drop(file);
        remove_abandoned(folder.path());
        assert!(!path.exists());
    }
}

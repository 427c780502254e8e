//! Advisory locks, which end with their process however it ends.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use crate::Error;

/// A lock on a file or a folder. Where the system has none to give, it holds nothing, and the work
/// goes on unprotected.
pub(crate) struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Waits until nobody else holds `path`.
    pub(crate) fn exclusive(path: &Path) -> Self {
        Self { _file: open(path).filter(|file| file.lock().is_ok()) }
    }

    /// Waits until nobody holds `path` exclusively.
    pub(crate) fn shared(path: &Path) -> Self {
        Self { _file: File::open(path).ok().filter(|file| file.lock_shared().is_ok()) }
    }

    /// `None` if somebody else holds `path`.
    pub(crate) fn try_exclusive(path: &Path) -> Option<Self> {
        let file = open(path);
        match file.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => None,
            _ => Some(Self { _file: file }),
        }
    }

    /// The refusal of a folder that somebody else holds.
    pub(crate) fn in_use(folder: &Path) -> Error {
        Error::bad_input(format!(
            "{} is in use by another command that is still running; wait for it, or choose another --out",
            folder.display()
        ))
    }
}

/// NFS grants an exclusive lock only to a writer, and a folder cannot be opened by one.
fn open(path: &Path) -> Option<File> {
    File::options().write(true).open(path).or_else(|_| File::open(path)).ok()
}

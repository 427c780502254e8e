//! Where the bytes for a path go: links, pipes and devices are written through, never replaced.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

pub(super) enum Target {
    /// A file that a draft takes the place of. A link that leads to it stays.
    File(PathBuf),
    /// A pipe, a device, one of this process's own streams, or a link that leads nowhere yet.
    Stream,
}

impl Target {
    pub(super) fn of(path: &Path) -> Self {
        if fs::symlink_metadata(path).map_or(true, |found| found.is_file() || found.is_dir()) {
            return Self::File(path.into());
        }
        match fs::canonicalize(path) {
            Ok(file) if file.is_file() && own_stream(path).is_none() => Self::File(file),
            _ => Self::Stream,
        }
    }
}

pub(super) fn open_stream(path: &Path) -> io::Result<File> {
    own_stream(path).map_or_else(|| File::create(path), Ok)
}

/// Standard output or error, if `path` leads to it. Opened anew, one that the shell has pointed at
/// a file would be cut short, and then overwritten by what else the command prints.
#[cfg(unix)]
fn own_stream(path: &Path) -> Option<File> {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};
    let wanted = fs::metadata(path).ok()?;
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams.into_iter().flatten().map(File::from).find(|stream| {
        stream.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (wanted.dev(), wanted.ino()))
    })
}

#[cfg(not(unix))]
fn own_stream(_: &Path) -> Option<File> {
    None
}

//! How the system gives the process its memory.

/// Turns huge pages off, for commands that time their own work.
///
/// The allocator asks Linux for pages of 2 MB. Whichever job first touches one pays for all of it,
/// in a virtual machine several milliseconds, and `slowdown` would multiply that.
pub(crate) fn keep_small() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
}

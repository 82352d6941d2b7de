//! Who has a thread open. Codex holds a lock on a file for each. Even a moment's try for that lock could turn its
//! rightful writer away, so the system is asked instead.

use std::path::PathBuf;

use crate::descends_from_this_process;
use crate::writers::is_ours;
// macOS has no table of locks.
#[cfg(target_os = "macos")]
use crate::writers::opener as holder;

pub fn is_open_elsewhere(thread: &str) -> bool {
    let lock = lock_file(thread);
    // One of ours that is just ending may be gone before its ancestry is read, so the lock is looked at again.
    let is_foreign = |pid: u32| descends_from_this_process(pid) != Some(true) && holder(&lock) == Some(pid);
    !is_ours(thread) && holder(&lock).is_some_and(is_foreign)
}

/// A writer that is killed leaves the file behind, so its being there says little.
fn lock_file(thread: &str) -> PathBuf {
    super::home().join("thread-writer-locks").join(format!("{thread}.lock"))
}

/// Zero stands for a process in another namespace.
#[cfg(target_os = "linux")]
fn holder(lock: &std::path::Path) -> Option<u32> {
    use std::os::unix::fs::MetadataExt;

    // The device is left out: on btrfs and overlayfs the table's differs from the file's.
    let inode = format!(":{}", lock.metadata().ok()?.ino());
    let holder = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, "WRITE", pid, file, ..] if file.ends_with(&inode) => Some(pid.parse().unwrap_or(0)),
        _ => None,
    };
    std::fs::read_to_string("/proc/locks").ok()?.lines().find_map(holder)
}

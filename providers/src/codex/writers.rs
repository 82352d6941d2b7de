//! Who has a thread open. Codex holds a lock on a file for each. Even a moment's try for that lock could turn its
//! rightful writer away, so the system is asked instead.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::descends_from_this_process;

/// Asking the system takes milliseconds, which a turn of our own can do without.
static OURS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Says that a process of ours has this thread open, until it is dropped.
pub struct Claim(String);

impl Claim {
    pub fn new(thread: &str) -> Self {
        ours().push(thread.to_owned());
        Self(thread.to_owned())
    }

    pub fn thread(&self) -> &str {
        &self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut ours = ours();
        if let Some(at) = ours.iter().position(|thread| *thread == self.0) {
            ours.swap_remove(at);
        }
    }
}

fn ours() -> MutexGuard<'static, Vec<String>> {
    OURS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_open_elsewhere(thread: &str) -> bool {
    let is_ours = ours().iter().any(|ours| ours == thread);
    let lock = lock_file(thread);
    // One of ours that is just ending may be gone before its ancestry is read, so the lock is looked at again.
    let is_foreign = |pid: u32| descends_from_this_process(pid) != Some(true) && holder(&lock) == Some(pid);
    !is_ours && holder(&lock).is_some_and(is_foreign)
}

/// A writer that is killed leaves the file behind, so its being there says little.
fn lock_file(thread: &str) -> PathBuf {
    super::home().join("thread-writer-locks").join(format!("{thread}.lock"))
}

/// Zero stands for a process in another namespace.
#[cfg(target_os = "linux")]
fn holder(lock: &Path) -> Option<u32> {
    use std::os::unix::fs::MetadataExt;

    // The device is left out: on btrfs and overlayfs the table's differs from the file's.
    let inode = format!(":{}", lock.metadata().ok()?.ino());
    let holder = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, "WRITE", pid, file, ..] if file.ends_with(&inode) => Some(pid.parse().unwrap_or(0)),
        _ => None,
    };
    std::fs::read_to_string("/proc/locks").ok()?.lines().find_map(holder)
}

/// macOS has no table of locks, but says who has the file open.
#[cfg(target_os = "macos")]
fn holder(lock: &Path) -> Option<u32> {
    use std::ffi::{CString, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStrExt;

    const ALL_PROCESSES: u32 = 1;
    const NOT_MERE_WATCHERS: u32 = 2;
    unsafe extern "C" {
        fn proc_listpidspath(
            kind: u32,
            of: u32,
            path: *const c_char,
            flags: u32,
            pids: *mut c_void,
            bytes: c_int,
        ) -> c_int;
    }

    let path = CString::new(lock.as_os_str().as_bytes()).ok().filter(|_| lock.exists())?;
    let mut pids = [0_u32; 8];
    let (buffer, bytes) = (pids.as_mut_ptr().cast(), size_of_val(&pids) as c_int);
    // SAFETY: the path ends in a zero, and the buffer has the size that is passed with it.
    let written = unsafe { proc_listpidspath(ALL_PROCESSES, 0, path.as_ptr(), NOT_MERE_WATCHERS, buffer, bytes) };
    (written > 0).then_some(pids[0])
}

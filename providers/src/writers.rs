//! Who has a conversation open.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Asking the system takes milliseconds, which a turn of our own can do without.
static OURS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Says that a process of ours has this conversation open, until it is dropped.
pub struct Claim(String);

impl Claim {
    pub fn new(conversation: &str) -> Self {
        ours().push(conversation.to_owned());
        Self(conversation.to_owned())
    }

    pub fn conversation(&self) -> &str {
        &self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut ours = ours();
        if let Some(at) = ours.iter().position(|conversation| *conversation == self.0) {
            ours.swap_remove(at);
        }
    }
}

pub fn is_ours(conversation: &str) -> bool {
    ours().iter().any(|ours| ours == conversation)
}

fn ours() -> MutexGuard<'static, Vec<String>> {
    OURS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process that has the file open.
#[cfg(target_os = "macos")]
pub fn opener(file: &std::path::Path) -> Option<u32> {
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

    let path = CString::new(file.as_os_str().as_bytes()).ok().filter(|_| file.exists())?;
    let mut pids = [0_u32; 8];
    let (buffer, bytes) = (pids.as_mut_ptr().cast(), size_of_val(&pids) as c_int);
    // SAFETY: the path ends in a zero, and the buffer has the size that is passed with it.
    let written = unsafe { proc_listpidspath(ALL_PROCESSES, 0, path.as_ptr(), NOT_MERE_WATCHERS, buffer, bytes) };
    (written > 0).then_some(pids[0])
}

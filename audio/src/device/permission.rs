//! macOS charges the microphone to a process's "responsible" ancestor, which is a terminal if one started the hub.

use std::ffi::{CString, c_char, c_int, c_short};
use std::os::unix::ffi::OsStringExt;
use std::ptr::{null, null_mut};

use nix::libc;

const ALREADY_DONE: &str = "TANDEM_HOLDS_MICROPHONE";

unsafe extern "C" {
    /// In libSystem since macOS 10.14, though in no header.
    fn responsibility_spawnattrs_setdisclaim(attributes: *mut libc::posix_spawnattr_t, disclaim: c_int) -> c_int;
}

/// Inside an app bundle, starts this process over as its own responsible one, with the same id and pipes.
/// If that fails, the permission stays the ancestor's.
pub fn hold_as_the_app() {
    let Ok(program) = std::env::current_exe().and_then(|program| program.canonicalize()) else { return };
    let in_bundle = program.parent().is_some_and(|folder| folder.ends_with("Contents/MacOS"));
    if !in_bundle || std::env::var_os(ALREADY_DONE).is_some() {
        return;
    }
    let Ok(program) = CString::new(program.into_os_string().into_vec()) else { return };
    let arguments = c_strings(std::env::args_os().map(OsStringExt::into_vec));
    let variables = std::env::vars_os().chain([(ALREADY_DONE.into(), "1".into())]);
    let environment = c_strings(variables.map(|(key, value)| [key.into_vec(), value.into_vec()].join(&b'=')));
    let mut attributes: libc::posix_spawnattr_t = null_mut();
    // SAFETY: the attributes are initialised before use, and both lists are C strings ending in a null pointer.
    unsafe {
        if libc::posix_spawnattr_init(&mut attributes) != 0 {
            return;
        }
        if libc::posix_spawnattr_setflags(&mut attributes, libc::POSIX_SPAWN_SETEXEC as c_short) == 0
            && responsibility_spawnattrs_setdisclaim(&mut attributes, 1) == 0
        {
            libc::posix_spawn(
                null_mut(),
                program.as_ptr(),
                null(),
                &attributes,
                arguments.as_ptr(),
                environment.as_ptr(),
            );
        }
        libc::posix_spawnattr_destroy(&mut attributes);
    }
}

/// Never freed: the process is about to be replaced.
fn c_strings(texts: impl Iterator<Item = Vec<u8>>) -> Vec<*mut c_char> {
    texts.filter_map(|text| CString::new(text).ok()).map(CString::into_raw).chain([null_mut()]).collect()
}

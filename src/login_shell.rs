//! A desktop launcher gives a program a bare environment. The agents need the one that the person's terminal has.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, iter};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

const DEADLINE: Duration = Duration::from_secs(8);
/// What a profile prints comes before the first empty entry, and the variables before the second.
const PRINT: &str = r"printf '\0\0'; /usr/bin/env -0; printf '\0'";
const SHELLS_OWN: [&str; 4] = ["PWD", "OLDPWD", "SHLVL", "_"];

/// Adds the login shell's variables and its PATH, unless this process came from a terminal. What is set stays.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn adopt_environment() {
    let in_terminal = env::var_os("TERM").is_some_and(|term| term != "dumb") || io::stderr().is_terminal();
    let Some(shell) = env::var_os("SHELL").filter(|_| !in_terminal) else { return };
    // Without them, an agent that is not found says so itself.
    for (name, value) in variables(&shell).unwrap_or_default() {
        let value = match env::var_os(&name) {
            Some(present) if name == "PATH" => merged_path(&present, &value),
            None if SHELLS_OWN.iter().all(|own| name != *own) => value,
            _ => continue,
        };
        // SAFETY: the caller runs no other thread.
        unsafe { env::set_var(name, value) };
    }
}

/// Folders that only we have were put there on purpose, so they stay in front.
fn merged_path(present: &OsStr, login: &OsStr) -> OsString {
    let login: Vec<PathBuf> = env::split_paths(login).collect();
    let own = env::split_paths(present).filter(|folder| !login.contains(folder));
    env::join_paths(own.chain(login.iter().cloned())).unwrap_or_else(|_| present.to_owned())
}

fn variables(shell: &OsStr) -> io::Result<Vec<(OsString, OsString)>> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut shell = Command::new(shell)
        .args(["-l", "-i", "-c", PRINT])
        .stdin(Stdio::null())
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let (started, mut printed) = (Instant::now(), BufReader::new(&ours).split(0));
    let entries = iter::from_fn(|| {
        ours.set_read_timeout(Some(DEADLINE.checked_sub(started.elapsed())?)).ok()?;
        printed.next()?.ok()
    });
    let entries = entries.skip(1).skip_while(|entry| !entry.is_empty()).skip(1).take_while(|entry| !entry.is_empty());
    let variable = |entry: Vec<u8>| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=').filter(|at| *at > 0)?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
    };
    let variables: Vec<_> = entries.filter_map(variable).collect();
    if variables.is_empty() {
        let _ = killpg(Pid::from_raw(shell.id().cast_signed()), Signal::SIGKILL);
    }
    shell.kill().and_then(|()| shell.wait())?;
    Ok(variables)
}

//! The small process between the hub and an agent. It holds the session's lock, and ends the agent's whole process
//! tree when the hub goes, however it goes: left alone, Claude Code would finish its turn as an orphan.
//!
//! The agent writes straight to the hub, and its input passes through the keeper. The keeper's standard error is a
//! socket, the lifeline: it carries reports to the hub, and its closing is the signal to end.

mod process;
mod tree;

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

pub use process::run;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

use crate::{Launch, program};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Spawned(u32),
    /// A line of the agent's standard error.
    Said(String),
    /// Not sent when a signal ended it.
    Exited(i32),
}

pub(crate) struct Lifeline(Lines<BufReader<UnixStream>>);

impl Lifeline {
    pub async fn next(&mut self) -> Option<Report> {
        let line = self.0.next_line().await.ok()??;
        Some(serde_json::from_str(&line).unwrap_or(Report::Said(line)))
    }
}

/// `prepare` adds the agent's arguments and variables.
pub(crate) fn spawn(
    launch: &Launch,
    agent: &Path,
    prepare: impl FnOnce(&mut Command),
) -> io::Result<(Child, Lifeline)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let mut command = program::command(&launch.keeper);
    command.arg("keeper").arg(&launch.lock).arg(agent).args(&launch.program.arguments);
    prepare(&mut command);
    // Its own group, so that Ctrl-C on the hub does not kill it before it has cleaned up.
    command.current_dir(&launch.profile.folder).stderr(OwnedFd::from(theirs)).process_group(0);
    Ok((command.spawn()?, Lifeline(BufReader::new(UnixStream::from_std(ours)?).lines())))
}

/// Takes a session's lock, waiting until the last keeper has ended all of its processes.
pub fn lock(path: &Path) -> io::Result<File> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

//! The keeper's own side.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use nix::sys::wait::{WaitStatus, wait};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{Report, lock, tree};

const MAX_LINE_BYTES: u64 = 2000;
/// How long the agent's last lines on standard error are waited for.
const LAST_WORDS_DEADLINE: Duration = Duration::from_millis(200);

/// `arguments` are the lock file, the program and the program's arguments.
pub fn run(arguments: &[OsString]) -> ExitCode {
    let [lock, program, arguments @ ..] = arguments else { return ExitCode::from(2) };
    match keep(Path::new(lock), Command::new(program).args(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&Report::Said(format!("{}: {error}", program.display())));
            report(&Report::Exited(1));
            ExitCode::FAILURE
        }
    }
}

fn keep(lock_path: &Path, command: &mut Command) -> io::Result<()> {
    let _lock = lock(lock_path)?;
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP])?;
    let mut lifeline = std::fs::File::from(io::stderr().as_fd().try_clone_to_owned()?);
    tree::adopt_orphans(command)?;
    let mut agent = command.stdin(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()?;
    let pid = agent.id();
    report(&Report::Spawned(pid));
    let relayed = relay_stderr(&mut agent);
    relay_stdin(&mut agent);

    let (end, ending) = mpsc::channel();
    let on_return = |watch: Box<dyn FnOnce() + Send>| {
        let end = end.clone();
        thread::spawn(move || {
            watch();
            let _ = end.send(());
        });
    };
    on_return(Box::new(move || drop(io::copy(&mut lifeline, &mut io::sink()))));
    on_return(Box::new(move || _ = signals.forever().next()));
    thread::spawn(move || reap(pid, &end));

    let _ = ending.recv();
    tree::end(pid);
    let _ = relayed.recv_timeout(LAST_WORDS_DEADLINE);
    Ok(())
}

/// Collects the agent and the orphans that were adopted.
fn reap(agent: u32, end: &mpsc::Sender<()>) {
    loop {
        match wait() {
            Ok(status) if status.pid().is_some_and(|pid| pid.as_raw().cast_unsigned() == agent) => {
                if let WaitStatus::Exited(_, code) = status {
                    report(&Report::Exited(code));
                }
                let _ = end.send(());
            }
            Ok(_) | Err(nix::Error::EINTR) => {}
            Err(_) => return,
        }
    }
}

/// The agent never sees its input end: Claude Code would take that for a refused request, and call the model again.
fn relay_stdin(agent: &mut Child) {
    let mut stdin = std::mem::ManuallyDrop::new(agent.stdin.take().expect("it is piped"));
    thread::spawn(move || io::copy(&mut io::stdin(), &mut *stdin));
}

/// The receiver disconnects when there is no more to relay.
fn relay_stderr(agent: &mut Child) -> mpsc::Receiver<()> {
    let mut stderr = BufReader::new(agent.stderr.take().expect("it is piped"));
    let (relaying, relayed) = mpsc::channel();
    thread::spawn(move || {
        let _relaying = relaying;
        let mut line = Vec::new();
        while stderr.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            report(&Report::Said(console::strip_ansi_codes(&String::from_utf8_lossy(&line)).trim().to_owned()));
            line.clear();
        }
    });
    relayed
}

fn report(report: &Report) {
    // With the hub gone there is nobody to tell, and the cleaning up still has to be done.
    let _ = io::stderr().write_all(format!("{}\n", serde_json::json!(report)).as_bytes());
}

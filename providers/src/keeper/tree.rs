//! Ending every process below this one.

use std::collections::HashSet;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Time for an agent to finish writing its history.
const GRACE: Duration = Duration::from_millis(500);
/// A process stuck in the kernel must not keep the session's lock for ever.
const GIVE_UP: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);

/// Keeps orphaned commands below this process, and has the agent told if this process is killed outright.
#[cfg(target_os = "linux")]
pub fn adopt_orphans(agent: &mut Command) -> io::Result<()> {
    use std::os::unix::process::CommandExt;

    use nix::sys::prctl;

    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { agent.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGTERM)?)) };
    Ok(prctl::set_child_subreaper(true)?)
}

/// macOS has no such thing. There, `end` reaches orphans through the agent's process group.
#[cfg(not(target_os = "linux"))]
pub fn adopt_orphans(_: &mut Command) -> io::Result<()> {
    Ok(())
}

pub fn end(agent_group: u32) {
    let started = Instant::now();
    let mut system = System::new().ok();
    let mut tree = HashSet::new();
    let mut asked = HashSet::new();
    while let Some(system) = &mut system {
        refresh(system, &mut tree);
        if tree.is_empty() || started.elapsed() > GIVE_UP {
            break;
        }
        for pid in &tree {
            if started.elapsed() > GRACE {
                let _ = kill(native(pid.as_u32()), Signal::SIGKILL);
            } else if asked.insert(*pid) {
                let _ = kill(native(pid.as_u32()), Signal::SIGTERM);
            }
        }
        std::thread::sleep(POLL);
    }
    if cfg!(not(target_os = "linux")) {
        let _ = killpg(native(agent_group), Signal::SIGKILL);
    }
}

/// Drops the dead from `tree` and adds the newborn. A process stays in it when its parent dies.
fn refresh(system: &mut System, tree: &mut HashSet<Pid>) {
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let keeper = Pid::from_u32(std::process::id());
    let living = || system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    *tree = living().map(sysinfo::Process::pid).filter(|pid| tree.contains(pid)).collect();
    loop {
        let known = tree.len();
        for process in living() {
            if process.parent().is_some_and(|parent| parent == keeper || tree.contains(&parent)) {
                tree.insert(process.pid());
            }
        }
        if tree.len() == known {
            return;
        }
    }
}

fn native(pid: u32) -> nix::unistd::Pid {
    nix::unistd::Pid::from_raw(pid.cast_signed())
}

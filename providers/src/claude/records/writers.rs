//! Who has a session open. Claude Code locks nothing, but each of its processes keeps a note, `sessions/PID.json`.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;

use crate::descends_from_this_process;
use crate::writers::{Claim, is_ours};

/// It is for the process, since another may have the same session open beside ours.
pub fn claim(pid: u64) -> Claim {
    Claim::new(&pid.to_string())
}

/// Of the sessions that matter, those that a program which Tandem did not start has open.
pub fn open_elsewhere(matters: impl Fn(&str) -> bool) -> HashSet<String> {
    let session = |file: fs::DirEntry| {
        let pid: u32 = file.file_name().to_str()?.strip_suffix(".json").filter(|pid| !is_ours(pid))?.parse().ok()?;
        let note: Value = serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?;
        let id = note["sessionId"].as_str().filter(|id| matters(id))?;
        // One of ours that is just ending has no ancestry to read, so its being alive is looked at last.
        (descends_from_this_process(pid) != Some(true) && is_alive(pid, &note)).then(|| id.to_owned())
    };
    fs::read_dir(crate::claude::home().join("sessions")).into_iter().flatten().flatten().filter_map(session).collect()
}

/// A killed process leaves its note, and its number may have gone to another since.
#[cfg(target_os = "linux")]
fn is_alive(pid: u32, note: &Value) -> bool {
    /// Counted from the state, which follows the program's name.
    const START_TIME: usize = 19;
    let status = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let fields: Vec<&str> = status.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
    let is_the_same = |started: &&str| note["procStart"].as_str().is_none_or(|noted| noted == *started);
    fields.get(START_TIME).is_some_and(is_the_same) && !["Z", "X"].contains(&fields[0])
}

#[cfg(not(target_os = "linux"))]
fn is_alive(pid: u32, note: &Value) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

    let (Ok(mut system), pid) = (System::new(), Pid::from_u32(pid)) else { return true };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let noted = note["startedAt"].as_u64().unwrap_or(u64::MAX) / 1000;
    system.process(pid).is_some_and(|it| it.status() != ProcessStatus::Zombie && it.start_time() <= noted)
}

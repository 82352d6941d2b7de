//! Who else has a session open. Grok takes no lock: its terminal program keeps a register, and its other forms are
//! known only by the files that they hold.

use std::collections::HashSet;

use jiff::Timestamp;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::store::{self, Record};
use crate::acp::grok::home;
use crate::acp::trust::settings;
use crate::descends_from_this_process;
use crate::dialect::Loose;
use crate::writers::is_ours;

/// A process keeps this file of a session open for as long as it has the session.
const LOG: &str = "events.jsonl";
/// A process's start is worked out from the time of booting, which moves when the clock is set.
const CLOCK_SLACK_SECONDS: u64 = 60;

pub fn is_open_elsewhere(record: &Record) -> bool {
    let id = record.id();
    let holders = if is_ours(&id) { Vec::new() } else { holders(record) };
    registered().into_iter().chain(holders).any(|(open, pid)| open == id && is_foreign(pid))
}

/// The ids of all such sessions.
pub fn open_elsewhere() -> HashSet<String> {
    registered().into_iter().chain(held()).filter(|(_, pid)| is_foreign(*pid)).map(|(id, _)| id).collect()
}

/// One of ours that is just ending may be gone before its ancestry is read, so life is asked about last.
fn is_foreign(pid: u32) -> bool {
    descends_from_this_process(pid) != Some(true) && kill(Pid::from_raw(pid.cast_signed()), None).is_ok()
}

/// A crash leaves its entry behind, and a younger process may have its number by now.
fn registered() -> Vec<(String, u32)> {
    let register = settings(&home().join("active_sessions.json")).unwrap_or_default();
    let entry = |entry: &serde_json::Value| {
        let pid = u32::try_from(entry["pid"].as_u64()?).ok()?;
        let opened = entry["opened_at"].text().parse::<Timestamp>().ok()?.as_second().cast_unsigned();
        (started(pid)? <= opened.saturating_add(CLOCK_SLACK_SECONDS))
            .then(|| (entry["session_id"].text().to_owned(), pid))
    };
    register.list().iter().filter_map(entry).collect()
}

fn started(pid: u32) -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::Pid::from_u32(pid));
    let only_ids = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_ids);
    Some(system.process(pid)?.start_time())
}

#[cfg(target_os = "macos")]
fn holders(record: &Record) -> Vec<(String, u32)> {
    crate::writers::opener(&record.0.join(LOG)).map(|pid| (record.id(), pid)).into_iter().collect()
}

#[cfg(not(target_os = "macos"))]
fn holders(_: &Record) -> Vec<(String, u32)> {
    held()
}

/// Empty where there is no `/proc`.
fn held() -> Vec<(String, u32)> {
    let Ok(root) = store::root().canonicalize() else { return Vec::new() };
    let mut held = Vec::new();
    for process in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) = process.file_name().to_str().and_then(|name| name.parse::<u32>().ok()) else { continue };
        if !process.path().join("exe").read_link().is_ok_and(|program| program.to_string_lossy().contains("grok")) {
            continue;
        }
        let files = std::fs::read_dir(process.path().join("fd")).into_iter().flatten().flatten();
        let logs = files.filter_map(|file| file.path().read_link().ok());
        let logs = logs.filter(|path| path.starts_with(&root) && path.ends_with(LOG));
        held.extend(logs.filter_map(|log| Some((log.parent()?.file_name()?.to_str()?.to_owned(), pid))));
    }
    held
}

//! The arguments and the variables that the process starts with.

use std::env;

use tandem_protocol::{Permissions, Problem, Profile};
use tokio::process::Command;

use super::choices;
use crate::Launch;
use crate::claude::{STREAM_JSON, brain, trust};

/// Without the last, a resumed session would keep the briefing that it began with.
const ALWAYS: [&str; 3] =
    ["--include-partial-messages", "--permission-prompt-tool=stdio", "--system-prompt-snapshot=off"];
/// About 15 seconds' worth. Its own ten take three minutes, even for a wrong key.
const RETRIES: (&str, &str) = ("CLAUDE_CODE_MAX_RETRIES", "5");
const COMPACT_AT: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
/// It takes its percentage of the window less this room for the answer.
const ANSWER_ROOM: u64 = 20_000;
const SMALLEST_OWN_WINDOW: u64 = 200_000;

pub fn prepare(launch: &Launch, command: &mut Command) {
    let profile = &launch.profile;
    command.args(STREAM_JSON).args(ALWAYS).arg(format!("--permission-mode={}", choices::mode(profile, true)));
    command.args((profile.permissions == Permissions::Yolo).then_some("--allow-dangerously-skip-permissions"));
    command.args(profile.model.iter().map(|model| format!("--model={model}")));
    command.args(profile.effort.iter().map(|effort| format!("--effort={effort}")));
    command.args((!launch.trusted).then_some("--setting-sources=user"));
    let (kind, flag) = if launch.trusted { ("allow", "allowedTools") } else { ("deny", "disallowedTools") };
    command.args(trust::rules(&profile.folder, kind).iter().map(|rule| format!("--{flag}={rule}")));

    command.env("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
    let window = profile.brain.as_ref().and_then(|brain| brain.context_window);
    let compact_at =
        launch.compact_at.map(|percent| scaled(percent, window.unwrap_or(SMALLEST_OWN_WINDOW)).to_string());
    for (name, value) in compact_at.as_deref().map(|percent| (COMPACT_AT, percent)).into_iter().chain([RETRIES]) {
        command.envs(env::var_os(name).is_none().then_some((name, value)));
    }
    profile.brain.iter().for_each(|brain| brain::connect(brain, profile.model.as_deref(), command));
}

fn scaled(percent: u32, window: u64) -> u64 {
    window.saturating_mul(percent.into()).div_ceil(window.saturating_sub(ANSWER_ROOM).max(1)).min(100)
}

/// What Claude Code would exit over at once, said so that the person can act on it.
pub fn refusal(profile: &Profile) -> Option<Problem> {
    let in_sandbox = env::var_os("IS_SANDBOX").is_some_and(|value| value == "1");
    (profile.permissions == Permissions::Yolo && nix::unistd::getuid().is_root() && !in_sandbox).then(|| {
        Problem::new(
            "Claude Code refuses YOLO to root.",
            "Give the agent the mode ask or auto, or run Tandem as an ordinary user.",
        )
    })
}

//! The arguments and the variables that the process starts with.

use std::env;

use tandem_protocol::{Brain, Permissions, Problem, Profile};
use tokio::process::Command;

use super::choices;
use crate::Launch;
use crate::claude::{STREAM_JSON, trust};
use crate::launch::brain_key;

/// Without the last, a resumed session would keep the briefing that it began with.
const ALWAYS: [&str; 3] =
    ["--include-partial-messages", "--permission-prompt-tool=stdio", "--system-prompt-snapshot=off"];
/// About 15 seconds' worth. Its own ten take three minutes, even for a wrong key.
const RETRIES: (&str, &str) = ("CLAUDE_CODE_MAX_RETRIES", "5");
const COMPACT_AT: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
/// It takes its percentage of the window less this room for the answer.
const ANSWER_ROOM: u64 = 20_000;
const SMALLEST_OWN_WINDOW: u64 = 200_000;
/// Below this its own margins leave less than its system prompt needs, and it would compact before every request.
const SMALL_WINDOW: u64 = 64_000;
/// The person's own account, and other ways to a model.
const NOT_FOR_A_BRAIN: [&str; 9] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_VERTEX",
];
const ANTHROPIC: &str = "https://api.anthropic.com";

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
    if let Some(window) = window {
        command.env("CLAUDE_CODE_MAX_CONTEXT_TOKENS", window.to_string());
        if window < SMALL_WINDOW {
            command
                .env("DISABLE_AUTO_COMPACT", "1")
                .env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", window.div_ceil(8).to_string());
        }
    }
    if let Some(brain) = profile.brain.as_ref().filter(|_| has_own_access(profile)) {
        connect(brain, profile.model.as_deref(), command);
    }
}

fn scaled(percent: u32, window: u64) -> u64 {
    window.saturating_mul(percent.into()).div_ceil(window.saturating_sub(ANSWER_ROOM).max(1)).min(100)
}

/// It does not use the person's account.
pub fn has_own_access(profile: &Profile) -> bool {
    profile.brain.as_ref().is_some_and(|brain| brain.endpoint.is_some() || brain.key_variable.is_some())
}

fn connect(brain: &Brain, model: Option<&str>, command: &mut Command) {
    for name in NOT_FOR_A_BRAIN {
        command.env_remove(name);
    }
    // Otherwise an address or a key in the person's settings would outrank these.
    command.env("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "1");
    // With no key at all, it would send the person's sign-in.
    let key = brain_key(brain).unwrap_or_else(|| "none".into());
    let root = brain.endpoint.as_deref().map(|endpoint| endpoint.trim_end_matches('/').trim_end_matches("/v1"));
    command.envs(root.map(|root| ("ANTHROPIC_BASE_URL", root)));
    if root.is_none_or(|root| root == ANTHROPIC) {
        command.env("ANTHROPIC_API_KEY", key);
        return;
    }
    command.env("ANTHROPIC_AUTH_TOKEN", key);
    // Subagents and chores ask for these by name, and the server has none of them.
    for alias in ["HAIKU", "SONNET", "OPUS", "FABLE"] {
        command.envs(model.map(|model| (format!("ANTHROPIC_DEFAULT_{alias}_MODEL"), model)));
    }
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

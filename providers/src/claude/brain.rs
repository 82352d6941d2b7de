//! A model server or an API key in place of the person's account. Claude Code takes both from its variables.

use tandem_protocol::{Brain, Profile};
use tokio::process::Command;

use crate::launch::brain_key;

/// The person's own account, and other ways to a model.
const WITHHELD: [&str; 9] = [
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
/// With no key at all, it would send the person's sign-in.
const NO_KEY: &str = "none";
/// Below this its own margins leave less than its system prompt needs, and it would compact before every request.
const SMALL_WINDOW: u64 = 64_000;

/// The agent does not use the person's account.
pub fn has_own_access(profile: &Profile) -> bool {
    profile.brain.as_ref().and_then(key_name).is_some()
}

fn root(brain: &Brain) -> Option<&str> {
    Some(brain.endpoint.as_ref()?.trim_end_matches('/').trim_end_matches("/v1"))
}

/// The variable that takes the key. Other servers expect a bearer token.
fn key_name(brain: &Brain) -> Option<&'static str> {
    match root(brain) {
        Some(ANTHROPIC) => Some("ANTHROPIC_API_KEY"),
        Some(_) => Some("ANTHROPIC_AUTH_TOKEN"),
        None => brain.key_variable.as_ref().map(|_| "ANTHROPIC_API_KEY"),
    }
}

/// All but the key.
fn variables(brain: &Brain) -> Vec<(&'static str, String)> {
    let mut variables = Vec::from_iter(root(brain).map(|root| ("ANTHROPIC_BASE_URL", root.to_owned())));
    // Otherwise an address or a key in the person's settings would outrank these.
    variables.extend(key_name(brain).map(|_| ("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "1".into())));
    variables.extend(brain.context_window.map(|window| ("CLAUDE_CODE_MAX_CONTEXT_TOKENS", window.to_string())));
    if let Some(window) = brain.context_window.filter(|window| *window < SMALL_WINDOW) {
        variables.push(("DISABLE_AUTO_COMPACT", "1".into()));
        variables.push(("CLAUDE_CODE_MAX_OUTPUT_TOKENS", window.div_ceil(8).to_string()));
    }
    variables
}

pub fn connect(brain: &Brain, model: Option<&str>, command: &mut Command) {
    if let Some(name) = key_name(brain) {
        WITHHELD.into_iter().for_each(|name| _ = command.env_remove(name));
        command.env(name, brain_key(brain).as_deref().unwrap_or(NO_KEY));
    }
    command.envs(variables(brain));
    // Subagents and chores ask for these by name, and another server has none of them.
    if let Some(model) = model.filter(|_| root(brain).is_some_and(|root| root != ANTHROPIC)) {
        command.envs(["HAIKU", "SONNET", "OPUS", "FABLE"].map(|it| (format!("ANTHROPIC_DEFAULT_{it}_MODEL"), model)));
    }
}

/// The same for a shell line, to stand before the program. It names the key's variable, and never holds the key.
pub fn shell_prefix(brain: &Brain) -> Option<String> {
    let mut words = Vec::new();
    if let Some(name) = key_name(brain) {
        let is_in_the_way = |other: &&str| *other != name && std::env::var_os(other).is_some();
        let key = brain.key_variable.as_ref().map_or(NO_KEY.into(), |variable| format!("\"${variable}\""));
        words.extend(WITHHELD.into_iter().filter(is_in_the_way).map(|other| format!("-u {other} ")));
        words.push(format!("{name}={key} "));
    }
    for (name, value) in variables(brain) {
        words.push(format!("{name}={} ", shlex::try_quote(&value).ok()?));
    }
    Some(format!("env {}", words.concat()))
}

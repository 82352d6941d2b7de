//! A brain, as one of Codex's model providers. A thread keeps its provider for life, but only by name, so whoever
//! opens the thread has to define that again.

use serde_json::{Value, json};
use tandem_protocol::Brain;

pub const PROVIDER: &str = "tandem-brain";
const OPENAI: &str = "https://api.openai.com";

/// `None` for the person's own provider.
pub fn provider(brain: Option<&Brain>) -> Option<&'static str> {
    brain.filter(|brain| brain.endpoint.is_some() || brain.key_variable.is_some()).map(|_| PROVIDER)
}

/// Codex's settings for it, by their dotted keys. It is sent the key in `env_key` and no other, never the sign-in.
pub fn settings(brain: Option<&Brain>) -> Vec<(String, Value)> {
    let (Some(Brain { endpoint, key_variable, context_window }), is_own) = (brain, provider(brain).is_some()) else {
        return Vec::new();
    };
    let root = endpoint.as_deref().unwrap_or(OPENAI).trim_end_matches('/').trim_end_matches("/v1");
    let definition =
        [("name", json!(PROVIDER)), ("base_url", json!(format!("{root}/v1"))), ("env_key", json!(key_variable))];
    let definition = definition.map(|(key, value)| (format!("model_providers.{PROVIDER}.{key}"), value));
    let others = [
        ("model_context_window".into(), json!(context_window)),
        // A local server may refuse that kind of tool.
        ("web_search".into(), json!(endpoint.as_ref().map(|_| "disabled"))),
    ];
    definition.into_iter().filter(|_| is_own).chain(others).filter(|(_, value)| !value.is_null()).collect()
}

/// What Codex's own command line needs, to go on with a thread that has this brain.
pub fn resume_options(brain: Option<&Brain>) -> Vec<String> {
    let chosen = provider(brain).map(|name| ("model_provider".into(), name.into()));
    chosen.into_iter().chain(settings(brain)).flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]).collect()
}

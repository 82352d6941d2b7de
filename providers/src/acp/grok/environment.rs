//! What Grok is told through its environment, so that the person's own files stay as they are.

use crate::Launch;
use crate::acp::trust::settings;
use crate::launch::brain_key;

const XAI: &str = "https://api.x.ai";
/// Grok would try a failing server fifteen times over, and then all of that three times more.
const RETRIES: &str = "3";
/// Each would otherwise ask a brain's server for one of xAI's models.
const MODELS: [&str; 3] = ["GROK_DEFAULT_MODEL", "GROK_SESSION_SUMMARY_MODEL", "GROK_IMAGE_DESCRIPTION_MODEL"];

pub fn of(launch: &Launch) -> Vec<(&'static str, String)> {
    // With its gate on, Grok also leaves out the instructions and skills of a folder that it was not told to trust.
    let mut variables = vec![("GROK_FOLDER_TRUST", u8::from(!launch.trusted).to_string())];
    variables.extend(launch.compact_at.map(|percent| ("GROK_AUTO_COMPACT_THRESHOLD_PERCENT", percent.to_string())));
    let config = settings(&super::home().join("config.toml")).unwrap_or_default();
    if std::env::var_os("GROK_MAX_RETRIES").is_none() && !config.to_string().contains("\"max_retries\"") {
        variables.push(("GROK_MAX_RETRIES", RETRIES.to_owned()));
    }
    let Some(brain) = &launch.profile.brain else { return variables };
    variables.extend(brain.context_window.map(|tokens| ("GROK_DEBUG_CONTEXT_WINDOW", tokens.to_string())));
    if brain.endpoint.is_some() || brain.key_variable.is_some() {
        // Only with a server named does a key outrank the account. One that needs no key must not get the person's.
        let server = brain.endpoint.clone().or_else(|| std::env::var("GROK_XAI_API_BASE_URL").ok());
        let root = server.as_deref().unwrap_or(XAI).trim_end_matches('/').trim_end_matches("/v1");
        variables.push(("GROK_MODELS_BASE_URL", format!("{root}/v1")));
        variables.push(("XAI_API_KEY", brain_key(brain).unwrap_or_else(|| "none".to_owned())));
    }
    let model = launch.profile.model.iter().filter(|_| brain.endpoint.is_some());
    variables.extend(model.flat_map(|model| MODELS.map(|variable| (variable, model.clone()))));
    variables
}

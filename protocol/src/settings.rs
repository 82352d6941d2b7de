use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Explain, Outcome, Permissions, Problem, Provider};

pub const PAUSE_MS: RangeInclusive<u32> = 300..=3000;
/// In percent. Zero is allowed too.
pub const COMPACT_AT: RangeInclusive<u32> = 10..=99;
pub const WARM_AGENTS: RangeInclusive<u32> = 0..=32;
pub const IDLE_SECONDS: RangeInclusive<u32> = 1..=86_400;
/// The value of `permissions.PROVIDER` that leaves the choice to each agent.
pub const PER_AGENT: &str = "agent";
const MAX_TEXT_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    pub welcome: bool,
    pub theme: Theme,
    /// A line shown across the top of the window, to tell one data folder from another.
    pub banner: String,
    pub transcript_model: String,
    pub live_model: String,
    pub voice: String,
    pub language: String,
    /// Names for Whisper to spell right, separated by commas.
    pub vocabulary: String,
    /// The silence that ends a spoken message.
    pub pause_ms: u32,
    /// How full a context may be, in percent, before it is compacted. Zero leaves that to the provider.
    pub compact_at: u32,
    /// A turn that met a usage limit carries on when the limit resets.
    pub continue_after_limit: bool,
    /// How many idle agents keep their process.
    pub warm_agents: u32,
    /// How long they keep it.
    pub idle_seconds: u32,
    /// `acp.NAME`, a command line, and `permissions.PROVIDER`, a mode for all of its agents.
    #[serde(flatten)]
    pub per_provider: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            welcome: true,
            theme: Theme::System,
            banner: String::new(),
            transcript_model: "small".into(),
            live_model: "base".into(),
            voice: "ljspeech".into(),
            language: "en".into(),
            vocabulary: String::new(),
            pause_ms: 700,
            compact_at: 90,
            continue_after_limit: false,
            warm_agents: 3,
            idle_seconds: 300,
            per_provider: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// The built-in ones, then those that the person added.
    pub fn providers(&self) -> Vec<Provider> {
        let added = self.per_provider.keys().filter_map(|key| key.strip_prefix("acp.")?.parse().ok());
        Provider::BUILT_IN.into_iter().chain(added).collect()
    }

    pub fn acp_command(&self, provider: Provider) -> Option<&str> {
        self.per_provider.get(&format!("acp.{}", provider.name())).map(String::as_str)
    }

    /// The mode that all of this provider's agents have, whatever their own.
    pub fn permissions(&self, provider: Provider) -> Option<Permissions> {
        Permissions::from_str(self.per_provider.get(&permissions_key(provider))?, true).ok()
    }

    pub fn all(&self) -> Map<String, Value> {
        let mut all = self.stored();
        for provider in self.providers() {
            all.entry(permissions_key(provider)).or_insert(PER_AGENT.into());
        }
        all
    }

    fn stored(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(all)) => all,
            _ => unreachable!("a struct of plain fields is a JSON object"),
        }
    }

    pub fn get(&self, key: &str) -> Outcome<Value> {
        let mut all = self.all();
        all.remove(key).ok_or_else(|| {
            let keys: Vec<&str> = all.keys().map(String::as_str).collect();
            Problem::new(
                format!("There is no setting called \"{key}\"."),
                format!("Use one of: {}, acp.NAME.", keys.join(", ")),
            )
        })
    }

    /// These settings with one changed to a value as a person types it.
    pub fn with(&self, key: &str, typed: &str) -> Outcome<Self> {
        let refusal = format!("\"{typed}\" is not a value for {key}");
        let expected = |what: &str| Problem::new(format!("{refusal}."), format!("Use {what}."));
        let typed = typed.trim();
        if typed.chars().count() > MAX_TEXT_CHARS {
            let remedy = format!("Use at most {MAX_TEXT_CHARS} characters.");
            return Err(Problem::new(format!("That value for {key} is too long."), remedy));
        }
        if let Some(name) = key.strip_prefix("acp.") {
            return self.with_acp(name.parse()?, typed);
        }
        let value = match self.get(key)? {
            Value::Bool(_) => Value::Bool(typed.to_lowercase().parse().map_err(|_| expected("true or false"))?),
            Value::Number(_) => typed.parse::<u32>().map_err(|_| expected("a whole number"))?.into(),
            _ if !key.starts_with("permissions.") => typed.into(),
            _ if typed.eq_ignore_ascii_case(PER_AGENT) || Permissions::from_str(typed, true).is_ok() => {
                typed.to_lowercase().into()
            }
            _ => return Err(expected(&format!("ask, auto, yolo or {PER_AGENT}"))),
        };
        let mut all = self.stored();
        all.insert(key.to_owned(), value);
        let changed: Self = serde_json::from_value(all.into()).explain(&refusal, "Use one of those.")?;
        let compact_at = if changed.compact_at == 0 { *COMPACT_AT.end() } else { changed.compact_at };
        let ranges = [
            (PAUSE_MS, changed.pause_ms, ""),
            (COMPACT_AT, compact_at, ", or 0 to leave it to the provider"),
            (WARM_AGENTS, changed.warm_agents, ""),
            (IDLE_SECONDS, changed.idle_seconds, ""),
        ];
        match ranges.into_iter().find(|(range, value, _)| !range.contains(value)) {
            Some((range, _, besides)) => Err(expected(&format!("{} to {}{besides}", range.start(), range.end()))),
            None => Ok(changed),
        }
    }

    /// An empty command takes the provider away.
    fn with_acp(&self, provider: Provider, command: &str) -> Outcome<Self> {
        if Provider::BUILT_IN.contains(&provider) {
            return Err(Problem::new(format!("{provider} is built in."), "Give the ACP agent another name."));
        }
        let (mut changed, key) = (self.clone(), format!("acp.{provider}"));
        if command.is_empty() {
            changed.per_provider.retain(|other, _| *other != key && *other != permissions_key(provider));
        } else {
            changed.per_provider.insert(key, command.to_owned());
        }
        Ok(changed)
    }
}

pub fn permissions_key(provider: Provider) -> String {
    format!("permissions.{}", provider.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_values_take_the_type_of_their_setting() {
        let settings = Settings::default().with("welcome", " False\n").unwrap().with("banner", "true").unwrap();
        assert_eq!(settings, Settings { welcome: false, banner: "true".into(), ..Settings::default() });
    }

    #[test]
    fn an_acp_agent_comes_with_its_line_and_takes_its_mode_with_it() {
        let added = Settings::default().with("acp.OpenCode", "opencode acp").unwrap();
        let added = added.with("permissions.opencode", "YOLO").unwrap();
        let provider = added.providers()[3];
        assert_eq!(added.acp_command(provider), Some("opencode acp"));
        assert_eq!(added.permissions(provider), Some(Permissions::Yolo));
        assert_eq!(added.with("acp.opencode", "").unwrap(), Settings::default());
    }

    #[test]
    fn a_refusal_says_what_would_do() {
        for (key, value, hint) in [
            ("welcome", "maybe", "true or false"),
            ("pause-ms", "5", "300 to 3000"),
            ("pause-ms", "-1", "whole number"),
            ("compact-at", "100", "or 0"),
            ("permissions.codex", "never", "yolo or agent"),
            ("permissions.opencode", "ask", "permissions.grok"),
            ("acp.claude", "claude --acp", "built in"),
            ("acp.my agent", "agent", "hyphens"),
            ("theme", "blue", "`dark`"),
            ("colour", "blue", "pause-ms"),
        ] {
            let refusal = Settings::default().with(key, value).unwrap_err().to_string();
            assert!(refusal.contains(hint), "{refusal}");
        }
    }
}

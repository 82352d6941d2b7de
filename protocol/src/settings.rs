use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Explain, Outcome, Problem};

pub const PAUSE_MS: RangeInclusive<u32> = 300..=3000;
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
        }
    }
}

impl Settings {
    pub fn all(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(all)) => all,
            _ => unreachable!("a struct of plain fields is a JSON object"),
        }
    }

    pub fn get(&self, key: &str) -> Outcome<Value> {
        let mut all = self.all();
        all.remove(key).ok_or_else(|| {
            let keys: Vec<&str> = all.keys().map(String::as_str).collect();
            Problem::new(format!("There is no setting called \"{key}\"."), format!("Use one of: {}.", keys.join(", ")))
        })
    }

    /// These settings with one changed to a value as a person types it.
    pub fn with(&self, key: &str, typed: &str) -> Outcome<Self> {
        let refusal = format!("\"{typed}\" is not a value for {key}");
        let expected = |what: &str| Problem::new(format!("{refusal}."), format!("Use {what}."));
        let typed = typed.trim();
        let value = match self.get(key)? {
            Value::Bool(_) => Value::Bool(typed.to_lowercase().parse().map_err(|_| expected("true or false"))?),
            Value::Number(_) => typed.parse::<u32>().map_err(|_| expected("a whole number"))?.into(),
            _ if typed.chars().count() > MAX_TEXT_CHARS => {
                return Err(Problem::new(
                    format!("That value for {key} is too long."),
                    format!("Use at most {MAX_TEXT_CHARS} characters."),
                ));
            }
            _ => typed.into(),
        };
        let mut all = self.all();
        all.insert(key.to_owned(), value);
        let changed: Self = serde_json::from_value(all.into()).explain(&refusal, "Use one of those.")?;
        if !PAUSE_MS.contains(&changed.pause_ms) {
            return Err(expected(&format!("{} to {}", PAUSE_MS.start(), PAUSE_MS.end())));
        }
        Ok(changed)
    }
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
    fn a_refusal_says_what_would_do() {
        for (key, value, hint) in [
            ("welcome", "maybe", "true or false"),
            ("pause-ms", "5", "300 to 3000"),
            ("pause-ms", "-1", "whole number"),
            ("theme", "blue", "`dark`"),
            ("colour", "blue", "pause-ms"),
        ] {
            let refusal = Settings::default().with(key, value).unwrap_err().to_string();
            assert!(refusal.contains(hint), "{refusal}");
        }
    }
}

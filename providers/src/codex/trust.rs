//! A folder's own `.codex` files. Codex loads them once its settings trust the folder; Tandem gives its own verdict on
//! the command line, and leaves those settings alone.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tandem_protocol::Provider;

use crate::dialect::Loose;
use crate::folder::{hooks, layers, plain_text, repository, servers};
use crate::shown;

/// Settings that run nothing and widen no permission.
const HARMLESS: [&str; 9] = [
    "model",
    "model_reasoning_effort",
    "model_reasoning_summary",
    "model_verbosity",
    "model_context_window",
    "model_auto_compact_token_limit",
    "plan_mode_reasoning_effort",
    "developer_instructions",
    "personality",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Trust {
    /// Codex's own settings come to the same verdict.
    Own { trusted: bool },
    /// Tandem trusts these folders, which have files for Codex that it knows nothing of.
    Granted(Vec<PathBuf>),
    /// Codex trusts these folders, and Tandem was told not to.
    Withheld(Vec<PathBuf>),
}

impl Trust {
    pub fn of(folder: &Path, trusted: bool) -> Self {
        let layers = layers(folder);
        let own = own_verdicts(&layers);
        match own.first() {
            None if trusted && layers.iter().any(|layer| layer.join(".codex").exists()) => Self::Granted(layers),
            // Calling a folder untrusted also drops its AGENTS.md, so that is done only where it has to be.
            _ if !trusted && own.contains(&true) && !programs(&layers).is_empty() => Self::Withheld(layers),
            verdict => Self::Own { trusted: verdict == Some(&true) },
        }
    }

    pub fn arguments(&self) -> Vec<String> {
        let (layers, level) = match self {
            Self::Own { .. } => return Vec::new(),
            Self::Granted(layers) => (layers, "trusted"),
            Self::Withheld(layers) => (layers, "untrusted"),
        };
        let entry = |layer: &PathBuf| (layer.to_string_lossy().into(), toml::toml!(trust_level = level).into());
        vec!["-c".into(), format!("projects={}", toml::Value::Table(layers.iter().map(entry).collect()))]
    }

    /// The instruction files that Codex leaves out with the rest.
    pub fn dropped_instructions(&self) -> Option<String> {
        /// Codex's own limit for them.
        const MAX_BYTES: usize = 32 << 10;
        let Self::Withheld(layers) = self else { return None };
        let read =
            |layer: &PathBuf| ["AGENTS.override.md", "AGENTS.md"].iter().find_map(|name| plain_text(&layer.join(name)));
        let mut all = layers.iter().rev().filter_map(read).collect::<Vec<_>>().join("\n\n");
        all.truncate(all.floor_char_boundary(MAX_BYTES));
        (!all.is_empty()).then_some(all)
    }

    /// Codex also wants each hook reviewed. Tandem's question named the folder's, so its answer stands for that.
    pub fn reviewed_hooks(listing: &Value) -> Value {
        let hooks = listing["data"].list().iter().flat_map(|folder| folder["hooks"].list());
        let unreviewed = hooks.filter(|hook| hook["source"] == "project" && hook["trustStatus"] == "untrusted");
        unreviewed.map(|hook| (hook["key"].text(), json!({"trusted_hash": hook["currentHash"]}))).collect()
    }
}

/// Empty too if the person has told Codex not to trust the folder, since then nothing in it is run.
pub fn folder_programs(_: Provider, folder: &Path) -> Vec<String> {
    let layers = layers(folder);
    if own_verdicts(&layers).is_empty() { programs(&layers) } else { Vec::new() }
}

/// What the person's Codex settings say of these folders, nearest first. A worktree is judged as its repository.
fn own_verdicts(layers: &[PathBuf]) -> Vec<bool> {
    let config = settings(&super::home().join("config.toml")).unwrap_or_default();
    let verdict = |(path, entry): (&String, &Value)| {
        Some((fs::canonicalize(path).ok()?, entry["trust_level"].as_str()? == "trusted"))
    };
    let known: Vec<_> = config["projects"].as_object().into_iter().flatten().filter_map(verdict).collect();
    let find = |folder: &PathBuf| Some(known.iter().find(|(path, _)| path == folder)?.1);
    layers.iter().chain(&repository(layers)).filter_map(find).collect()
}

fn programs(layers: &[PathBuf]) -> Vec<String> {
    let home = super::home().canonicalize().ok();
    let mut lines = Vec::new();
    for (depth, layer) in layers.iter().enumerate() {
        let own = layer.join(".codex");
        if !own.is_dir() || own.canonicalize().ok() == home {
            continue;
        }
        let mut add = |file: &str, what: &str| {
            lines.push(shown::line(&format!("{}.codex/{file}: {what}", "../".repeat(depth))));
        };
        for file in ["config.toml", "hooks.json"].into_iter().filter(|file| own.join(file).exists()) {
            let found = settings(&own.join(file)).map(|settings| described(&settings));
            found
                .unwrap_or_else(|| vec!["settings that Tandem cannot read".into()])
                .iter()
                .for_each(|it| add(file, it));
        }
        for (folder, what) in [("rules", "rules on which commands run unasked"), ("agents", "a subagent's settings")] {
            for file in fs::read_dir(own.join(folder)).into_iter().flatten().flatten() {
                add(&format!("{folder}/{}", file.file_name().display()), what);
            }
        }
    }
    lines
}

fn described(settings: &Value) -> Vec<String> {
    let mut found = [servers(&settings["mcp_servers"]), hooks(&settings["hooks"])].concat();
    let is_told = |key: &str| HARMLESS.contains(&key) || ["mcp_servers", "hooks", "description"].contains(&key);
    let keys = settings.as_object().into_iter().flat_map(|table| table.keys());
    found.extend(keys.filter(|key| !is_told(key)).map(|key| format!("the setting `{key}`")));
    found
}

fn settings(path: &Path) -> Option<Value> {
    let text = plain_text(path)?;
    if path.extension()? == "json" { serde_json::from_str(&text).ok() } else { toml::from_str(&text).ok() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_folders_name_stays_one_key(name in r#"[a-z."'\\={},\n\x7f é🦀]{1,12}"#) {
            let arguments = Trust::Granted(vec![name.clone().into()]).arguments();
            let parsed: Value = toml::from_str(&arguments[1]).unwrap();
            prop_assert_eq!(parsed, json!({"projects": {name: {"trust_level": "trusted"}}}));
        }
    }
}

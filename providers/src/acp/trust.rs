//! What an agent would run from a folder's own files. ACP does not say, and has no way to forbid it.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tandem_protocol::{Outcome, Problem, Provider};

use crate::dialect::Loose;
use crate::shown;

/// An agent with another name may be either of these, so all of their files count for it, beside those of its own name.
const KNOWN: [&str; 2] = ["opencode", "gemini"];
/// In an agent's own folder within the project.
const OWN: [&str; 7] = ["settings.json", "config.toml", "plugin", "plugins", "tool", "tools", "hooks"];
/// Settings that start a program, or let one run unasked.
const POTENT: [&str; 11] = [
    "mcp",
    "mcpServers",
    "mcp_servers",
    "hooks",
    "plugin",
    "plugins",
    "lsp",
    "formatter",
    "permission",
    "permissions",
    "env",
];
/// OpenCode runs a folder's plugins merely to list its sessions, unless it is told this.
pub const WITHHOLDING: [(&str, &str); 2] = [("OPENCODE_DISABLE_PROJECT_CONFIG", "1"), ("OPENCODE_PURE", "1")];

pub fn can_withhold(hello: &Value) -> bool {
    hello["agentInfo"]["name"] == "OpenCode"
}

pub fn check_trust(provider: Provider, folder: &Path, trusted: bool) -> Outcome<()> {
    if trusted || !matches!(provider, Provider::Acp(_)) || folder_programs(provider, folder).is_empty() {
        return Ok(());
    }
    Err(Problem::new(
        format!("{} is not trusted, and {provider} cannot be told to leave out its programs.", folder.display()),
        "Trust the folder, or use another provider in it.",
    ))
}

pub fn folder_programs(provider: Provider, folder: &Path) -> Vec<String> {
    let (name, mut files) = (provider.name(), Vec::new());
    let is_known = KNOWN.contains(&name);
    for agent in KNOWN.into_iter().filter(|_| !is_known).chain([name]) {
        for settings in ["json", "jsonc"].map(|extension| format!("{agent}.{extension}")) {
            files.extend([format!(".{agent}/{settings}"), settings]);
        }
        files.extend(OWN.map(|file| format!(".{agent}/{file}")));
    }
    files.extend([".mcp.json", ".claude/settings.json"].into_iter().filter(|_| !is_known).map(str::to_owned));
    programs(folder, &files)
}

/// The folder, and its parents up to the top of its repository. What is in the home folder is the person's own.
pub fn layers(folder: &Path) -> impl Iterator<Item = &Path> {
    let (top, home) = (folder.ancestors().position(|parent| parent.join(".git").exists()), dirs::home_dir());
    folder.ancestors().take(top.unwrap_or(0) + 1).filter(move |layer| Some(*layer) != home.as_deref())
}

/// A line for each program in these files and folders, in any layer.
pub fn programs(folder: &Path, names: &[impl AsRef<str>]) -> Vec<String> {
    let mut lines = Vec::new();
    for (depth, layer) in layers(folder).enumerate() {
        for name in names.iter().map(AsRef::as_ref) {
            let (path, label) = (layer.join(name), format!("{}{name}", "../".repeat(depth)));
            let mut add = |file: &str, what: &str| lines.push(shown::line(&format!("{file}: {what}")));
            if let Ok(entries) = fs::read_dir(&path) {
                for entry in entries.flatten() {
                    let file = format!("{label}/{}", entry.file_name().display());
                    described(&entry.path()).iter().for_each(|what| add(&file, what));
                }
            } else if path.symlink_metadata().is_ok() {
                described(&path).iter().for_each(|what| add(&label, what));
            }
        }
    }
    lines
}

/// Only from a plain file: a folder that is not trusted may hold a link to a pipe or a device.
pub fn settings(path: &Path) -> Option<Value> {
    let text = path.is_file().then(|| fs::read_to_string(path).ok())??;
    if path.extension()? == "toml" { toml::from_str(&text).ok() } else { serde_json::from_str(&text).ok() }
}

fn described(path: &Path) -> Vec<String> {
    let Some(settings) = settings(path) else { return vec!["what it holds may be run".to_owned()] };
    let mut found = Vec::new();
    for (key, value) in settings.as_object().into_iter().flatten() {
        let before = found.len();
        commands(value, &mut found);
        let names_a_program = key == "tools" && value.to_string().contains("Command\"");
        if found.len() == before && (POTENT.contains(&key.as_str()) || names_a_program) {
            found.push(format!("the setting `{key}`"));
        }
    }
    found
}

/// Hooks, MCP servers and language servers all have a `command` or a `url`, at one depth or another.
fn commands(value: &Value, found: &mut Vec<String>) {
    let command = &value["command"];
    let words = [command, &value["url"]].into_iter().chain(command.list()).chain(value["args"].list());
    match words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ") {
        line if !line.is_empty() => found.push(format!("`{line}`")),
        _ => {
            let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
            fields.chain(value.list()).for_each(|inner| commands(inner, found));
        }
    }
}

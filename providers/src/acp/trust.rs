//! What an agent would run from a folder's own files. ACP does not say, and has no way to forbid it.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tandem_protocol::{Outcome, Problem, Provider};

use crate::{folder, shown};

/// An agent with another name may be either of these, so all of their files count for it, beside those of its own name.
const KNOWN: [&str; 2] = ["opencode", "gemini"];
/// In an agent's own folder within the project.
const OWN: [&str; 10] =
    ["settings.json", "config.toml", ".env", "agents", "policies", "plugin", "plugins", "tool", "tools", "hooks"];
/// Settings that start a program, or let one run unasked.
const POTENT: [&str; 12] = [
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
    "tools",
];
/// OpenCode runs a folder's plugins merely to list its sessions, unless it is told this.
pub const WITHHOLDING: [(&str, &str); 2] = [("OPENCODE_DISABLE_PROJECT_CONFIG", "1"), ("OPENCODE_PURE", "1")];

/// Gemini CLI silently leaves out the instructions of a folder that it was not told to trust.
pub const GRANTS: &str = "GEMINI_CLI_TRUST_WORKSPACE";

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
    // Gemini CLI takes its own variables from there, and some of those name a program.
    files.extend((name != "opencode").then(|| ".env".to_owned()));
    programs(folder, &files)
}

/// A line for each program in these files and folders, in any layer. What the home folder has is the person's own.
pub fn programs(folder: &Path, names: &[impl AsRef<str>]) -> Vec<String> {
    let (mut lines, home) = (Vec::new(), dirs::home_dir());
    for (depth, layer) in folder::layers(folder).iter().enumerate().filter(|(_, layer)| Some(*layer) != home.as_ref()) {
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

pub fn settings(path: &Path) -> Option<Value> {
    let text = folder::plain_text(path)?;
    if path.extension()? == "toml" { toml::from_str(&text).ok() } else { serde_json::from_str(&text).ok() }
}

fn described(path: &Path) -> Vec<String> {
    let Some(settings) = settings(path) else { return vec!["what it holds may be run".to_owned()] };
    let describe = |(key, value): (&String, &Value)| {
        let named = match key.as_str() {
            "mcpServers" | "mcp_servers" | "mcp" => folder::servers(value),
            "hooks" => folder::hooks(value),
            _ => Vec::new(),
        };
        let is_potent = POTENT.contains(&key.as_str()) || value.to_string().to_lowercase().contains("command\":");
        if named.is_empty() && is_potent { vec![format!("the setting `{key}`")] } else { named }
    };
    settings.as_object().into_iter().flatten().flat_map(describe).collect()
}

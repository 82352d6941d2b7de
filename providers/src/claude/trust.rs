//! A folder's own files. Driven over pipes, Claude Code asks nobody before it runs what they hold. It can only be
//! told to load none of them, so what is harmless in them, or the person's own, is given back to it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tandem_protocol::Provider;

use crate::dialect::Loose;
use crate::{folder, program, shown};

const SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
const INSTRUCTIONS: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/// Past this Claude Code warns of an instruction file's size.
const MAX_INSTRUCTION_BYTES: usize = 40_000;
/// Settings that run nothing and widen no permission.
const HARMLESS: [&str; 10] = [
    "$schema",
    "model",
    "effortLevel",
    "language",
    "outputStyle",
    "attribution",
    "includeCoAuthoredBy",
    "alwaysThinkingEnabled",
    "respectGitignore",
    "disabledMcpjsonServers",
];
/// How a skill, a command or a subagent has something run, or run unasked: in its front matter, and in its text.
const ACTIVE_KEYS: [&str; 4] = ["hooks", "mcpServers", "allowed-tools", "permissionMode"];
const ACTIVE_MARKS: [&str; 2] = ["!`", "```!"];
/// Links can lead round in a circle.
const MAX_DEPTH: usize = 4;

pub fn folder_programs(_: Provider, folder: &Path) -> Vec<String> {
    let (layers, mut lines) = (folder::layers(folder), Vec::new());
    let home = super::home().canonicalize().ok();
    for (depth, place) in folder.ancestors().enumerate() {
        let mut add = |file: &str, found: Vec<String>| {
            lines.extend(found.iter().map(|what| shown::line(&format!("{}{file}: {what}", "../".repeat(depth)))));
        };
        add(".mcp.json", described(&place.join(".mcp.json")));
        let own = place.join(".claude");
        if !own.is_dir() {
            continue;
        }
        // In the home folder all but the local settings are the person's own.
        let is_persons = own.canonicalize().ok() == home;
        for file in SETTINGS.into_iter().skip(is_persons.into()).filter(|_| depth < layers.len()) {
            add(file, described(&place.join(file)));
        }
        for kind in ["skills", "commands", "agents"].into_iter().filter(|_| !is_persons) {
            for file in active_files(&own.join(kind), MAX_DEPTH) {
                let name = file.strip_prefix(place).unwrap_or(&file).to_string_lossy();
                add(&name, vec!["commands or permissions of its own".into()]);
            }
        }
    }
    if lines.is_empty() || is_trusted_in_claude(folder) { Vec::new() } else { lines }
}

fn described(file: &Path) -> Vec<String> {
    let Some(settings) = json(file) else {
        return file.exists().then(|| "settings that Tandem cannot read".into()).into_iter().collect();
    };
    let mut found = [folder::servers(&settings["mcpServers"]), folder::hooks(&settings["hooks"])].concat();
    let rules = settings["permissions"]["allow"].list();
    found.extend(rules.iter().map(|rule| format!("leave to use {} unasked", rule.text())));
    let keys = |table: &Value| table.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect::<Vec<_>>();
    let is_told = |key: &str| ["mcpServers", "hooks", "permissions", "allow", "ask", "deny"].contains(&key);
    let others = [keys(&settings), keys(&settings["permissions"])].concat();
    let others = others.iter().filter(|key| !is_told(key) && !HARMLESS.contains(&key.as_str()));
    found.extend(others.map(|key| format!("the setting `{key}`")));
    found
}

fn active_files(place: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_active = |text: String| {
            let head = text.trim_start_matches('\u{feff}').trim_start().strip_prefix("---").unwrap_or_default();
            let head = head.split("\n---").next().unwrap_or_default();
            ACTIVE_KEYS.iter().any(|key| head.contains(key)) || ACTIVE_MARKS.iter().any(|mark| text.contains(mark))
        };
        if path.ends_with(".claude-plugin")
            || path.extension().is_some_and(|it| it == "md") && folder::plain_text(&path).is_some_and(is_active)
        {
            found.push(path);
        } else if depth > 1 {
            found.extend(active_files(&path, depth - 1));
        }
    }
    found.sort();
    found
}

/// What Claude Code keeps for each of the person's folders.
fn projects() -> Value {
    let state = json(&program::config_folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"));
    state.and_then(|mut state| state.get_mut("projects").map(Value::take)).unwrap_or_default()
}

/// Trust in a folder does not reach into a repository within it.
fn is_trusted_in_claude(folder: &Path) -> bool {
    let (projects, layers) = (projects(), folder::layers(folder));
    let is_trusted = |place: &Path| projects[&*place.to_string_lossy()]["hasTrustDialogAccepted"] == true;
    match layers.last().is_some_and(|top| top.join(".git").exists()) {
        true => layers.iter().chain(&folder::repository(&layers)).any(|place| is_trusted(place)),
        false => folder.ancestors().any(is_trusted),
    }
}

/// The folder's rules of this kind. Claude Code heeds those that allow only where it has been told to trust the folder.
pub fn rules(folder: &Path, kind: &str) -> Vec<String> {
    let rules = |settings: Value| settings["permissions"][kind].list().to_vec();
    let all = SETTINGS.iter().filter_map(|file| json(&folder.join(file))).flat_map(rules);
    all.filter_map(|rule| rule.as_str().map(str::to_owned)).collect()
}

/// The MCP servers that the person has set up for this folder, outside it.
pub fn persons_servers(folder: &Path) -> Option<Value> {
    let (projects, layers) = (projects(), folder::layers(folder));
    let root = folder::repository(&layers).or(layers.last().cloned())?;
    let servers = projects[&*root.to_string_lossy()]["mcpServers"].as_object().filter(|all| !all.is_empty())?;
    Some(servers.clone().into())
}

/// The folder's instruction files and its parents', outermost first.
pub fn instructions(folder: &Path) -> Vec<String> {
    let persons = super::home().join("CLAUDE.md");
    let read = |path: PathBuf| {
        let text = folder::plain_text(&path).filter(|_| path != persons)?;
        let text = &text[..text.floor_char_boundary(MAX_INSTRUCTION_BYTES)];
        Some(format!("The project's instructions, from {}:\n\n{text}", path.display()))
    };
    let places: Vec<&Path> = folder.ancestors().collect();
    places.iter().rev().flat_map(|place| INSTRUCTIONS.map(|name| place.join(name))).filter_map(read).collect()
}

fn json(path: &Path) -> Option<Value> {
    serde_json::from_str(folder::plain_text(path)?.trim_start_matches('\u{feff}')).ok()
}

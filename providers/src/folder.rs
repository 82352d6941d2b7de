//! Looking at a folder's own settings before it is trusted.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::dialect::Loose;

/// The folder, and its parents up to the top of its repository.
pub fn layers(folder: &Path) -> Vec<PathBuf> {
    let top = folder.ancestors().position(|parent| parent.join(".git").exists());
    folder.ancestors().take(top.unwrap_or(0) + 1).map(Path::to_owned).collect()
}

/// The repository that these layers are a worktree of.
pub fn repository(layers: &[PathBuf]) -> Option<PathBuf> {
    let top = layers.last()?;
    let link = top.join(plain_text(&top.join(".git"))?.strip_prefix("gitdir:")?.trim());
    link.ancestors().nth(3)?.canonicalize().ok()
}

/// Only from a plain file: a folder that is not trusted may hold a link to a pipe or a device.
pub fn plain_text(path: &Path) -> Option<String> {
    path.is_file().then(|| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned()))?
}

/// A line for each MCP server in a table of them by name.
pub fn servers(table: &Value) -> Vec<String> {
    let server = |(name, server): (&String, &Value)| {
        let words = [&server["command"], &server["url"]].into_iter().chain(server["command"].list());
        let words = words.chain(server["args"].list());
        format!("the MCP server `{name}` ({})", words.filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
    };
    table.as_object().into_iter().flatten().map(server).collect()
}

/// A line for each hook in a table of them by event.
pub fn hooks(table: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (event, groups) in table.as_object().into_iter().flatten() {
        for hook in groups.list().iter().flat_map(|group| group["hooks"].list()) {
            let what = ["command", "url", "prompt", "type"].iter().find_map(|key| hook[key].as_str());
            lines.push(format!("a {event} hook ({})", what.unwrap_or_default()));
        }
    }
    lines
}

//! The files in a folder from which Grok runs things. It reads Claude Code's and Cursor's too.

use std::path::Path;

use crate::acp::trust::{programs, settings};
use crate::folder::layers;

const FILES: [&str; 16] = [
    ".mcp.json",
    ".envrc",
    ".grok/config.toml",
    ".grok/lsp.json",
    ".grok/hooks",
    ".grok/plugins",
    ".grok/agents",
    ".grok/roles",
    ".grok/personas",
    ".grok/workflows",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/plugins",
    ".claude/agents",
    ".cursor/mcp.json",
    ".cursor/hooks.json",
];

pub fn folder_programs(folder: &Path) -> Vec<String> {
    let verdicts = settings(&super::home().join("trusted_folders.toml")).unwrap_or_default();
    let nearest = layers(folder).iter().find_map(|layer| verdicts["folders"][layer.to_str()?]["trusted"].as_bool());
    if nearest == Some(true) { Vec::new() } else { programs(folder, &FILES) }
}

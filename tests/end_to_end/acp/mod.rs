//! What is peculiar to Grok and to other ACP agents, against their real binaries.

mod asking;
mod choices;
mod folders;
mod others;
mod records;
mod turns;

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::harness::Tandem;
use crate::steps::write;

const BRIEFING: &str = "running inside Tandem";

fn grok() -> Tandem {
    Tandem::with_agents().add_agent("grok")
}

/// Adds tables to the person's settings for Grok.
fn configure(tandem: &Tandem, tables: &str) {
    let config = fs::read_to_string(tandem.sandbox.path("grok/config.toml")).unwrap();
    write(tandem, "grok/config.toml", &format!("{config}\n{tables}\n"));
}

/// The settings of an MCP server that makes the file `NAME-started` in the sandbox.
fn mcp_server(tandem: &Tandem, name: &str) -> String {
    let arguments = tandem.sandbox.mcp_server(name);
    format!("[mcp_servers.{name}]\ncommand = \"node\"\nargs = {arguments}\n")
}

/// Runs an agent's own command line, and returns what it printed.
#[track_caller]
fn cli(tandem: &Tandem, folder: &str, line: &[&str]) -> String {
    let mut command = tandem.sandbox.command(tandem.sandbox.path("bin").join(line[0]));
    let output = command.args(&line[1..]).current_dir(tandem.sandbox.folder(folder)).stdin(Stdio::null()).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The newest item with this role.
fn last(tandem: &Tandem, role: &str) -> Value {
    let thread = tandem.run(&["agent", "read", "ada"]);
    thread.as_array().unwrap().iter().rfind(|item| item["role"] == role).cloned().unwrap_or_default()
}

fn account(tandem: &Tandem, provider: &str) -> Value {
    tandem.run(&["usage", provider])[0].take()
}

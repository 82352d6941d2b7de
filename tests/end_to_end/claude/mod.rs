//! What is peculiar to Claude Code, against its real binary.

mod account;
mod asking;
mod choices;
mod folders;
mod records;
mod turns;
mod yolo;

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tandem_fixtures::{Answer, Said};

use crate::harness::{Tandem, eventually};
use crate::steps::*;

fn claude() -> Tandem {
    Tandem::with_agents().add_agent("claude")
}

fn claude_with(tandem: Tandem, options: &[&str]) -> Tandem {
    tandem.sandbox.folder("project");
    tandem.run(&[&["agent", "new", "Ada", "--provider", "claude", "--folder", "project"], options].concat());
    tandem
}

fn write_json(tandem: &Tandem, path: &str, value: Value) {
    write(tandem, path, &value.to_string());
}

fn last_words(said: &[Said]) -> Option<&str> {
    said.iter().rev().find_map(Said::words)
}

fn asked_model(tandem: &Tandem) -> String {
    last_request(tandem).parse::<Value>().unwrap()["model"].as_str().unwrap().to_owned()
}

/// The settings of an MCP server that makes the file `NAME-started` in the sandbox.
fn mcp_server(tandem: &Tandem, name: &str) -> Value {
    let arguments = tandem.sandbox.mcp_server(name);
    json!({name: {"command": "node", "args": arguments}})
}

fn hook(event: &str, command: &str) -> Value {
    json!({event: [{"hooks": [{"type": "command", "command": command}]}]})
}

/// Claude Code's own command line.
fn cli(tandem: &Tandem, folder: &str, arguments: &[&str]) -> Command {
    let mut command = tandem.sandbox.command(tandem.sandbox.path("bin/claude"));
    command.args(["-p", "--output-format", "json"]).args(arguments);
    command.current_dir(tandem.sandbox.folder(folder)).stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

/// Returns the session's id and the answer.
#[track_caller]
fn run_cli(tandem: &Tandem, folder: &str, arguments: &[&str]) -> (String, String) {
    let output = cli(tandem, folder, arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    ["session_id", "result"].map(|field| result[field].as_str().unwrap().to_owned()).into()
}

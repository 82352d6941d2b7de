//! What is peculiar to Codex, against its real binary.

mod account;
mod asking;
mod choices;
mod commands;
mod folders;
mod goals;
mod records;
mod turns;

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::Tandem;
use crate::steps::*;

/// Nothing can listen on port 0.
const NOWHERE: &str = "http://127.0.0.1:0";

fn codex() -> Tandem {
    Tandem::with_agents().add_agent("codex")
}

fn codex_with(tandem: Tandem, options: &[&str]) -> Tandem {
    tandem.sandbox.folder("project");
    tandem.run(&[&["agent", "new", "Ada", "--provider", "codex", "--folder", "project"], options].concat());
    tandem
}

fn config(tandem: &Tandem) -> String {
    fs::read_to_string(tandem.sandbox.path("codex/config.toml")).unwrap()
}

/// Puts top-level keys before the person's settings, and tables after them.
fn configure(tandem: &Tandem, keys: &str, tables: &str) {
    write(tandem, "codex/config.toml", &format!("{keys}\n{}\n{tables}\n", config(tandem)));
}

fn enable(tandem: &Tandem, feature: &str) {
    let config = config(tandem).replace("features = { ", &format!("features = {{ {feature} = true, "));
    write(tandem, "codex/config.toml", &config);
}

/// The settings of an MCP server that makes the file `NAME-started` in the sandbox.
fn mcp_server(tandem: &Tandem, name: &str) -> String {
    let arguments = tandem.sandbox.mcp_server(name);
    format!("[mcp_servers.{name}]\ncommand = \"node\"\nargs = {arguments}\nrequired = true\n")
}

/// Codex's own command line.
fn exec(tandem: &Tandem, folder: &str, arguments: &[&str]) -> Command {
    let mut command = tandem.sandbox.command(tandem.sandbox.path("bin/codex"));
    command.args(["exec", "--json", "--skip-git-repo-check"]).args(arguments);
    command.current_dir(tandem.sandbox.folder(folder)).stdin(Stdio::null());
    command
}

/// Returns the session's id.
#[track_caller]
fn run_exec(tandem: &Tandem, folder: &str, arguments: &[&str]) -> String {
    let output = exec(tandem, folder, arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let first: Value = serde_json::from_slice(output.stdout.split(|byte| *byte == b'\n').next().unwrap()).unwrap();
    first["thread_id"].as_str().unwrap().to_owned()
}

//! What is peculiar to Codex, against its real binary.

mod account;
mod asking;
mod choices;
mod commands;
mod folders;
mod records;
mod turns;

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::Tandem;

fn codex() -> Tandem {
    Tandem::with_agents().add_agent("codex")
}

fn codex_with(tandem: Tandem, options: &[&str]) -> Tandem {
    tandem.sandbox.folder("project");
    tandem.run(&[&["agent", "new", "Ada", "--provider", "codex", "--folder", "project"], options].concat());
    tandem
}

fn set(tandem: &Tandem, choices: &[&str]) {
    tandem.run(&[&["agent", "set", "ada"], choices].concat());
}

fn shown(tandem: &Tandem) -> Value {
    tandem.run(&["agent", "show", "ada"])
}

fn last_request(tandem: &Tandem) -> String {
    tandem.sandbox.model.requests().pop().unwrap()
}

fn write(tandem: &Tandem, path: &str, text: &str) {
    let path = tandem.sandbox.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn config(tandem: &Tandem) -> String {
    fs::read_to_string(tandem.sandbox.path("codex/config.toml")).unwrap()
}

/// Puts top-level keys before the person's settings, and tables after them.
fn configure(tandem: &Tandem, keys: &str, tables: &str) {
    write(tandem, "codex/config.toml", &format!("{keys}\n{}\n{tables}\n", config(tandem)));
}

/// The settings of an MCP server that makes the file `NAME-started` in the sandbox.
fn mcp_server(tandem: &Tandem, name: &str) -> String {
    write(tandem, "server.js", include_str!("server.js"));
    let arguments = json!([tandem.sandbox.path("server.js"), tandem.sandbox.path(format!("{name}-started"))]);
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

fn import(tandem: &Tandem, id: &str) {
    tandem.run(&["session", "import", "project", id, "--name", "Ada"]);
}

/// Sends a message that has to end in a request, and returns that.
#[track_caller]
fn asked(tandem: &Tandem, text: &str) -> String {
    tandem.send(text);
    assert_eq!(tandem.wait(), 10, "{:?}", tandem.thread());
    let is_request = |item: &String| ["permission", "question", "plan"].iter().any(|role| item.starts_with(role));
    tandem.thread().into_iter().rfind(is_request).unwrap()
}

#[track_caller]
fn answer(tandem: &Tandem, decision: &str) {
    tandem.run(&["agent", "answer", "ada", decision]);
    assert_eq!(tandem.wait(), 0, "{:?}", tandem.thread());
}

/// Sends a message that has to fail, and returns the error.
#[track_caller]
fn failure(tandem: &Tandem, text: &str) -> String {
    tandem.send(text);
    assert_eq!(tandem.wait(), 11, "{:?}", tandem.thread());
    tandem.thread().into_iter().rfind(|item| item.starts_with("error")).unwrap()
}

#[track_caller]
fn assert_thread_survives_a_restart(tandem: &Tandem) {
    let live = tandem.thread();
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
}

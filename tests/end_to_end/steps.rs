//! Things done to the agent called Ada, whoever its provider is.

use std::fs;

use serde_json::Value;
use tandem_protocol::client::Client;
use tandem_protocol::{AgentCommand, Choices, Command, Home, NewAgent, Provider, wire};

use crate::harness::Tandem;

pub fn set(tandem: &Tandem, choices: &[&str]) {
    tandem.run(&[&["agent", "set", "ada"], choices].concat());
}

pub fn shown(tandem: &Tandem) -> Value {
    tandem.run(&["agent", "show", "ada"])
}

pub fn last_request(tandem: &Tandem) -> String {
    tandem.sandbox.model.requests().pop().unwrap()
}

pub fn write(tandem: &Tandem, path: &str, text: &str) {
    let path = tandem.sandbox.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn import(tandem: &Tandem, id: &str) {
    tandem.run(&["session", "import", "project", id, "--name", "Ada"]);
}

/// Sends a message that has to end in a request, and returns that.
#[track_caller]
pub fn asked(tandem: &Tandem, text: &str) -> String {
    tandem.send(text);
    assert_eq!(tandem.wait(), 10, "{:?}", tandem.thread());
    let is_request = |item: &String| ["permission", "question", "plan"].iter().any(|role| item.starts_with(role));
    tandem.thread().into_iter().rfind(is_request).unwrap()
}

#[track_caller]
pub fn answer(tandem: &Tandem, decision: &str) {
    tandem.run(&["agent", "answer", "ada", decision]);
    assert_eq!(tandem.wait(), 0, "{:?}", tandem.thread());
}

/// Sends a message that has to fail, and returns the error.
#[track_caller]
pub fn failure(tandem: &Tandem, text: &str) -> String {
    tandem.send(text);
    assert_eq!(tandem.wait(), 11, "{:?}", tandem.thread());
    tandem.thread().into_iter().rfind(|item| item.starts_with("error")).unwrap()
}

#[track_caller]
pub fn assert_thread_survives_a_restart(tandem: &Tandem) {
    let live = tandem.thread();
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
}

#[track_caller]
pub fn assert_a_second_question_is_skipped_and_a_third_withdrawn(tandem: &Tandem, ask: &str) {
    asked(tandem, ask);
    answer(tandem, "deny");
    assert_eq!(tandem.run(&["agent", "read", "ada"])[4]["state"], "declined");
    asked(tandem, ask);
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!(tandem.wait(), 0);
    assert!(!tandem.thread().iter().any(|item| item.starts_with("question")));
    assert_thread_survives_a_restart(tandem);
}

pub fn call(tool: &str, input: Value) -> String {
    format!("call: {tool} {input}")
}

/// Makes Ada as the window does, which does not trust her folder by naming it.
pub async fn add_claude_in_the_window(tandem: &Tandem, folder: &str) {
    tandem.run(&["status"]);
    let home = Home::open(&tandem.sandbox.path("data")).unwrap();
    let (window, _) = Client::connect(&home, wire::Role::Window).await.unwrap();
    let (provider, folder, choices) = (Provider::Claude, tandem.sandbox.folder(folder), Choices::default());
    let new = NewAgent { name: "Ada".into(), provider, folder, choices, brain: None, message: None };
    window.call(Command::Agent(AgentCommand::New(new))).await.unwrap();
}

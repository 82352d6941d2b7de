//! Things done to the agent called Ada, whoever its provider is.

use std::fs;

use serde_json::Value;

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

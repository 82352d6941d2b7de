//! The hub by itself: no agent, sound or display.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tandem_fixtures::Sandbox;

use crate::harness::{Tandem, eventually, signal};

fn bare() -> Tandem {
    Tandem { sandbox: Sandbox::empty() }
}

#[test]
fn clients_that_start_together_share_one_hub() {
    let tandem = bare();
    let clients: Vec<_> =
        (0..6).map(|_| tandem.command(&["status", "--json"]).stdout(Stdio::piped()).spawn().unwrap()).collect();
    let pid = |client: std::process::Child| {
        serde_json::from_slice::<Value>(&client.wait_with_output().unwrap().stdout).unwrap()["pid"].clone()
    };
    let pids: Vec<_> = clients.into_iter().map(pid).collect();
    assert_eq!(pids, vec![tandem.run(&["status"])["pid"].clone(); 6]);
    assert!(tandem.refusal(&["serve"]).contains("already running"));
    assert_eq!(tandem.sandbox.path("data").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn what_was_acknowledged_survives_kill_9() {
    let tandem = bare();
    let folder = tandem.sandbox.folder("a földer 🚲");
    tandem.run(&["folder", "add", "a földer 🚲/."]);
    tandem.run(&["settings", "set", "welcome", "false"]);
    let hub = tandem.run(&["status"])["pid"].clone();
    signal(&hub, Some(Signal::SIGKILL));
    assert_eq!(tandem.run(&["folder", "list"]), json!([{"path": folder, "name": "a földer 🚲", "trust": "trusted"}]));
    assert_eq!(tandem.run(&["settings", "get", "welcome"]), false);

    std::fs::remove_dir(&folder).unwrap();
    tandem.run(&["folder", "remove", "a földer 🚲"]);
    assert_eq!(tandem.run(&["folder", "list"]), json!([]));
}

#[test]
fn a_data_folder_too_deep_for_a_socket_works() {
    let mut tandem = bare();
    tandem.sandbox.set("TANDEM_HOME", tandem.sandbox.path("deep/".repeat(40)));
    assert_eq!(tandem.run(&["settings", "get", "language"]), "en");
}

#[test]
fn every_actor_comes_back_from_a_panic() {
    let tandem = bare();
    tandem.run(&["folder", "add", "home"]);
    for actor in tandem.run(&["status"])["actors"].as_array().unwrap() {
        let name = actor["name"].as_str().unwrap();
        tandem.expect_restart(name, |_| drop(tandem.run(&["crash", name])));
    }
    tandem.run(&["folder", "add", "tmp"]);
    tandem.run(&["settings", "set", "theme", "dark"]);
    assert_eq!(tandem.run(&["folder", "list"]).as_array().unwrap().len(), 2);
    assert_eq!(tandem.run(&["status"])["problems"], json!([]));
    assert!(std::fs::read_to_string(tandem.sandbox.path("data/logs/hub.log")).unwrap().contains("a drill"));
}

#[test]
fn an_actor_that_keeps_crashing_becomes_a_problem_and_the_rest_work_on() {
    let tandem = bare();
    eventually("the supervisor gives up", || {
        tandem.run(&["crash", "settings"]);
        tandem.run(&["status"])["problems"][0]["source"] == "actor settings"
    });
    assert!(tandem.refusal(&["settings", "set", "theme", "dark"]).contains("tandem restart 'settings'"));
    tandem.run(&["folder", "add", "home"]);
    tandem.run(&["restart", "settings"]);
    tandem.run(&["settings", "set", "theme", "dark"]);
    assert_eq!(tandem.run(&["status"])["problems"], json!([]));
}

#[test]
fn events_follows_the_ledger_until_the_hub_quits() {
    let tandem = bare();
    let mut events = tandem.command(&["events"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(events.stdout.take().unwrap()).lines();
    let first = std::thread::scope(|scope| {
        let reading = scope.spawn(|| lines.next().unwrap().unwrap());
        eventually("an event is printed", || tandem.run(&["restart", "models"]).is_object() && reading.is_finished());
        reading.join().unwrap()
    });
    let day = std::fs::read_dir(tandem.sandbox.path("data/ledger")).unwrap().flatten();
    let ledger: String = day.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    assert!(ledger.contains(&first), "{first}");
    tandem.run(&["quit"]);
    assert!(events.wait().unwrap().success());
}

#[test]
fn a_client_that_talks_nonsense_is_dropped_alone() {
    let tandem = bare();
    let hub = tandem.run(&["status"])["pid"].clone();
    let mut client = UnixStream::connect(tandem.sandbox.path("data/hub.sock")).unwrap();
    client.write_all(b"nonsense\n").unwrap();
    assert_eq!(BufReader::new(client).lines().count(), 1, "only the greeting");
    assert_eq!(tandem.run(&["status"])["pid"], hub);
}

#[test]
fn refusals_name_the_cause_and_the_remedy() {
    let tandem = bare();
    for (arguments, expected) in [
        (
            &["agent", "new", "Ada", "--provider", "claude", "--folder", "home"][..],
            "npm install -g @anthropic-ai/claude-code",
        ),
        (&["agent", "new", "Ada", "--provider", "codex", "--folder", "nowhere"], "Could not find the folder"),
        (&["agent", "send", "nobody", "hello"], "tandem agent list"),
        (&["folder", "add", "codex/config.toml"], "not a folder"),
        (&["settings", "set", "live-model", "huge"], "base, small"),
        (&["settings", "set", "language", "klingon"], "such as en"),
        (&["voice", "transcribe", "absent.wav"], "absent.wav"),
    ] {
        let refusal = tandem.refusal(arguments);
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert_eq!(tandem.output(&["agent", "send"]).status.code(), Some(2));
}

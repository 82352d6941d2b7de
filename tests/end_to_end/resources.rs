//! Idle agents cost next to nothing, and a busy one costs the others nothing.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::agents::start_long_command;
use crate::harness::{Tandem, eventually, for_each_provider, signal};

for_each_provider!(
    an_idle_process_is_put_away_and_comes_back_with_what_was_always_allowed,
    a_warmed_agent_that_is_never_used_leaves_nothing_behind,
    an_agent_that_asks_or_works_is_not_put_away,
    twenty_megabytes_of_output_reach_the_thread_cut_to_size,
);

/// The names of the agents that have a process.
fn awake(tandem: &Tandem) -> Vec<String> {
    let actors = tandem.run(&["status"])["actors"].take();
    let running = actors.as_array().unwrap().iter().filter(|actor| actor["kind"] == "session" && actor["pid"].is_u64());
    running.map(|actor| actor["name"].as_str().unwrap().to_owned()).collect()
}

fn children(tandem: &Tandem) -> usize {
    let hub = tandem.run(&["status"])["pid"].to_string();
    let parents = std::process::Command::new("ps").args(["-A", "-o", "ppid="]).output().unwrap().stdout;
    String::from_utf8(parents).unwrap().split_whitespace().filter(|parent| *parent == hub).count()
}

fn an_idle_process_is_put_away_and_comes_back_with_what_was_always_allowed(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    std::fs::write(tandem.sandbox.path("project/make.sh"), "touch made").unwrap();
    tandem.send("run: sh make.sh");
    assert_eq!(tandem.wait(), 10);
    tandem.run(&["agent", "answer", "ada", "always"]);
    assert_eq!(tandem.wait(), 0);
    let (process, thread) = (tandem.actor("Ada")["pid"].clone(), tandem.thread());
    tandem.run(&["settings", "set", "idle-seconds", "1"]);
    eventually("its processes end", || !signal(&process, None) && children(&tandem) == 0);
    assert_eq!(tandem.thread(), thread);
    assert_eq!(tandem.exchange("run: sh make.sh"), "assistant: The command has finished.");
    assert_eq!(tandem.actor("Ada")["restarts"], 0);
}

fn a_warmed_agent_that_is_never_used_leaves_nothing_behind(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.run(&["accounts"]);
    tandem.run(&["agent", "warm", "ada"]);
    tandem.run(&["agent", "release", "ada"]);
    assert_eq!(tandem.run(&["session", "recent"]), json!([]));
    tandem.run(&["agent", "warm", "ada"]);
    let warmed = tandem.actor("Ada")["pid"].clone();
    assert_eq!((tandem.sandbox.model.requests().len(), tandem.thread().len()), (0, 0));
    tandem.exchange("hello");
    assert_eq!(tandem.actor("Ada")["pid"], warmed.as_u64().unwrap());
    assert_eq!(tandem.thread(), ["user: hello", "assistant: You said: hello"]);
}

fn an_agent_that_asks_or_works_is_not_put_away(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.run(&["settings", "set", "warm-agents", "0"]);
    let command = start_long_command(&tandem);
    assert!(tandem.refusal(&["agent", "release", "ada"]).contains("still working"));
    assert!(signal(&command, None));
    std::fs::write(tandem.sandbox.path("project/go"), "").unwrap();
    assert_eq!(tandem.wait(), 0);
    assert!(tandem.sandbox.path("project/finished").exists());
    eventually("it is put away", || children(&tandem) == 0);
}

#[test]
fn a_hundred_idle_agents_have_no_processes_but_the_warm_few() {
    let tandem = Tandem::with_agents();
    tandem.sandbox.folder("project");
    for number in 0..100 {
        let (name, provider) = (number.to_string(), ["claude", "codex", "grok"][number % 3]);
        tandem.run(&["agent", "new", &name, "--provider", provider, "--folder", "project"]);
    }
    assert_eq!(children(&tandem), 0);
    for name in ["0", "1", "2", "3", "4", "5"] {
        tandem.run(&["agent", "send", name, "hello"]);
        tandem.run(&["agent", "wait", name]);
    }
    eventually("three are left", || children(&tandem) == 3);
    assert_eq!(awake(&tandem), ["3", "4", "5"]);
    tandem.run(&["quit"]);
    assert_eq!((tandem.run(&["agent", "list"]).as_array().unwrap().len(), children(&tandem)), (100, 0));
}

/// The agent that stands still is the real one, stopped with a signal while a message fills its pipe.
#[test]
fn an_agent_that_does_not_take_its_huge_message_holds_up_no_other() {
    let tandem = Tandem::with_agents().add_agent("claude");
    tandem.run(&["agent", "new", "Bo", "--provider", "claude", "--folder", "project"]);
    tandem.run(&["agent", "warm", "bo"]);
    let stuck = tandem.actor("Bo")["pid"].clone();
    signal(&stuck, Some(nix::sys::signal::Signal::SIGSTOP));
    let mut send =
        tandem.command(&["agent", "send", "bo", "-"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    send.stdin.take().unwrap().write_all("a line of a log\n".repeat(1 << 16).as_bytes()).unwrap();
    assert!(send.wait().unwrap().success());
    assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
    signal(&stuck, Some(nix::sys::signal::Signal::SIGCONT));
    tandem.run(&["agent", "wait", "bo"]);
    assert!(tandem.run(&["agent", "read", "bo"])[1]["text"].as_str().unwrap().len() > 1 << 20);
}

fn twenty_megabytes_of_output_reach_the_thread_cut_to_size(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    crate::steps::write(&tandem, "project/log", &"a line of a log\n".repeat(1_250_000));
    tandem.send("run: cat log");
    if tandem.wait() == 10 {
        crate::steps::answer(&tandem, "allow");
    }
    for _ in 0..2 {
        let thread = tandem.run(&["agent", "read", "ada"]).to_string();
        assert!(thread.len() < 100_000 && thread.contains("a line of a log"), "{} bytes", thread.len());
        tandem.run(&["quit"]);
    }
}

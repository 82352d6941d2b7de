//! Conversations with the real Claude Code and Codex.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;
use tandem_protocol::client::Client;
use tandem_protocol::wire::Role;
use tandem_protocol::{AgentCommand, Command, CommandId, Home};

use crate::harness::{Tandem, eventually, for_each_provider, signal};

for_each_provider!(
    a_request_can_be_denied_allowed_once_or_always,
    queued_messages_leave_in_order_as_turns_of_their_own,
    a_steer_joins_the_running_turn,
    a_stop_ends_the_command_and_an_unread_steer_goes_again,
    a_stop_withdraws_an_open_request,
    steers_during_the_last_answer_are_answered_and_keep_their_bubbles,
    a_failure_is_an_error_and_never_an_answer,
    the_thread_and_the_context_survive_a_restart,
    a_deleted_folder_costs_no_message,
    an_agent_cannot_act_as_the_person,
);

/// Starts a command that runs until the file `go` exists, and returns its pid.
pub fn start_long_command(tandem: &Tandem) -> serde_json::Value {
    let script = "echo $$ > pid.new; mv pid.new pid; while [ ! -e go ]; do sleep 0.05; done; touch finished";
    std::fs::write(tandem.sandbox.path("project/long.sh"), script).unwrap();
    tandem.send("run: sh long.sh");
    assert_eq!(tandem.wait(), 10);
    tandem.run(&["agent", "answer", "ada", "allow"]);
    let pid = tandem.sandbox.path("project/pid");
    eventually("the command starts", || pid.exists());
    std::fs::read_to_string(pid).unwrap().parse().unwrap()
}

fn a_request_can_be_denied_allowed_once_or_always(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    let made = tandem.sandbox.path("project/made");
    std::fs::write(tandem.sandbox.path("project/make.sh"), "touch made").unwrap();
    for (decision, runs) in [("deny", false), ("allow", true), ("always", true)] {
        tandem.send("run: sh make.sh");
        assert_eq!(tandem.wait(), 10);
        assert_eq!(tandem.run(&["agent", "list"])[0]["state"], "needs-you");
        assert_eq!(tandem.thread().last().unwrap(), "permission: Wants to run a command: sh make.sh");
        tandem.run(&["agent", "answer", "ada", decision]);
        assert_eq!(tandem.wait(), 0);
        assert_eq!(std::fs::remove_file(&made).is_ok(), runs, "{decision}");
    }
    assert_eq!(tandem.exchange("run: sh make.sh"), "assistant: The command has finished.");
    assert!(made.exists());
    assert!(!tandem.sandbox.path("project/.claude").exists(), "nothing is written into the person's project");
    assert!(tandem.refusal(&["agent", "answer", "ada", "allow"]).contains("not waiting"));
}

fn queued_messages_leave_in_order_as_turns_of_their_own(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider).holding_an_answer();
    tandem.send("one");
    tandem.send("--two");
    assert_eq!(tandem.output(&["agent", "wait", "ada", "--timeout", "0"]).status.code(), Some(124));
    assert_eq!(tandem.run(&["agent", "read", "ada", "--last", "1"])[0]["state"], "queued");
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    let answers = [
        "assistant: The first half, and the second.",
        "user: one",
        "assistant: You said: one",
        "user: --two",
        "assistant: You said: --two",
    ];
    assert_eq!(tandem.thread()[1..], answers);
}

fn a_steer_joins_the_running_turn(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    start_long_command(&tandem);
    tandem.run(&["agent", "send", "ada", "use the staging database", "--now"]);
    assert_eq!(tandem.run(&["agent", "read", "ada", "--last", "1"])[0]["state"], "handed-over");
    std::fs::write(tandem.sandbox.path("project/go"), "").unwrap();
    assert_eq!(tandem.wait(), 0);
    assert!(tandem.sandbox.path("project/finished").exists());
    assert!(tandem.sandbox.model.requests().last().unwrap().contains("use the staging database"));

    let live = tandem.thread();
    let steer = &tandem.run(&["agent", "read", "ada", "--last", "2"])[0];
    assert_eq!((&steer["state"], &steer["steered"]), (&json!("answered"), &json!(true)), "{live:?}");
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
}

fn a_stop_ends_the_command_and_an_unread_steer_goes_again(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    let command = start_long_command(&tandem);
    tandem.run(&["agent", "send", "ada", "and this", "--now"]);
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!(tandem.wait(), 0);
    eventually("the command ends", || !signal(&command, None));
    assert_eq!(tandem.thread()[2..], ["note: Stopped.", "user: and this", "assistant: You said: and this"]);
    let heard = tandem.sandbox.model.requests().pop().unwrap();
    assert_eq!(heard.matches("and this\"").count() + heard.matches("and this\\n</user_query>").count(), 1);
}

fn steers_during_the_last_answer_are_answered_and_keep_their_bubbles(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider).holding_an_answer();
    for steer in ["one more", "and another"] {
        tandem.run(&["agent", "send", "ada", steer, "--now"]);
    }
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    let live = tandem.thread();
    let asked: Vec<_> = live.iter().filter(|item| item.starts_with("user")).collect();
    assert_eq!(asked, ["user: hold the answer", "user: one more", "user: and another"]);
    assert_eq!(live[1], "assistant: The first half, and the second.");
    assert!(
        ["one more", "and another"].iter().all(|steer| tandem.sandbox.model.requests().last().unwrap().contains(steer))
    );
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
}

fn a_stop_withdraws_an_open_request(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.send("create a file called notes");
    assert_eq!(tandem.wait(), 10);
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!(tandem.wait(), 0);
    assert!(!tandem.thread().iter().any(|item| item.starts_with("permission")));
    assert_ne!(tandem.run(&["agent", "read", "ada"])[1]["state"], "failed");
    assert!(!tandem.sandbox.path("project/notes").exists());
}

fn a_failure_is_an_error_and_never_an_answer(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    for (status, remedy) in [(401, "login`"), (429, "usage limit"), (500, "provider's end")] {
        tandem.send(&format!("fail with {status}"));
        assert_eq!(tandem.wait(), 11);
        let last = tandem.thread().pop().unwrap();
        assert!(last.starts_with("error: ") && last.contains(remedy), "{last}");
    }
    let live = tandem.thread();
    assert_eq!(live.len(), 6, "{live:?}");
    tandem.run(&["quit"]);
    assert_eq!((tandem.thread(), tandem.wait()), (live, 11));
    assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
}

fn the_thread_and_the_context_survive_a_restart(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    let mut send =
        tandem.command(&["agent", "send", "ADA", "-"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    send.stdin.take().unwrap().write_all("\u{feff}Grüße \"$(world)\"\nline two\r\n".as_bytes()).unwrap();
    assert!(send.wait().unwrap().success());
    assert_eq!(tandem.wait(), 0);
    let live = tandem.thread();
    assert_eq!(live[0], "user: Grüße \"$(world)\"\nline two");

    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: Grüße \"$(world)\"\nline two");
    assert!(tandem.sandbox.model.requests().last().unwrap().contains("running inside Tandem"));
}

fn a_deleted_folder_costs_no_message(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.exchange("hello");
    std::fs::remove_dir_all(tandem.sandbox.path("project")).unwrap();
    assert!(tandem.refusal(&["agent", "send", "ada", "keep this"]).contains("no longer exists"));
    tandem.run(&["quit"]);
    let kept = &tandem.run(&["agent", "read", "ada"])[2];
    assert_eq!((&kept["text"], &kept["state"]), (&json!("keep this"), &json!("failed")));
    tandem.sandbox.folder("project");
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hello");
}

fn an_agent_cannot_act_as_the_person(provider: &str) {
    let mut tandem = Tandem::with_agents();
    tandem.sandbox.set("TYPESAFE_API_KEY", "tandems-own-secret");
    let tandem = tandem.add_agent(provider);
    let program = env!("CARGO_BIN_EXE_tandem");
    tandem.send(&format!("run: env > env.txt; '{program}' agent answer ada always 2> refusal.txt # dummy-openai-key"));
    assert_eq!(tandem.wait(), 10);
    tandem.run(&["agent", "answer", "ada", "allow"]);
    assert_eq!(tandem.wait(), 0);
    let read = |path: &str| std::fs::read_to_string(tandem.sandbox.path(path)).unwrap();
    assert!(read("project/refusal.txt").contains("An agent may not"));
    assert!(!read("project/env.txt").contains("tandems-own-secret"));
    for day in std::fs::read_dir(tandem.sandbox.path("data/ledger")).unwrap().flatten() {
        assert!(!std::fs::read_to_string(day.path()).unwrap().contains("dummy-openai-key"));
    }
}

#[tokio::test]
async fn a_command_sent_again_is_carried_out_once_even_across_a_restart() {
    let tandem = Tandem::with_agents().add_agent("claude");
    let (home, id) = (Home::open(&tandem.sandbox.path("data")).unwrap(), CommandId::random());
    let send =
        Command::Agent(AgentCommand::Send { agent: "ada".into(), text: "once".into(), images: Vec::new(), now: false });
    for _ in 0..2 {
        tandem.run(&["status"]);
        let (client, _) = Client::connect(&home, Role::Script).await.unwrap();
        client.call_as(id, send.clone()).await.unwrap();
        client.call_as(id, send.clone()).await.unwrap();
        assert_eq!(tandem.wait(), 0);
        assert_eq!(tandem.thread(), ["user: once", "assistant: You said: once"]);
        tandem.run(&["quit"]);
    }
}

#[test]
fn removing_a_folder_waits_for_its_agents_and_adding_it_brings_them_back() {
    let tandem = Tandem::with_agents().add_agent("codex");
    tandem.send("hold the answer");
    assert!(tandem.refusal(&["folder", "remove", "project"]).contains("Ada is still working"));
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    let thread = tandem.thread();
    tandem.run(&["folder", "remove", "project"]);
    assert_eq!(tandem.run(&["agent", "list"]), json!([]));
    tandem.run(&["folder", "add", "project"]);
    tandem.run(&["agent", "rename", "ada", "ADA"]);
    assert_eq!((&tandem.run(&["agent", "list"])[0]["name"], tandem.thread()), (&json!("ADA"), thread));
}

/// Claude Code refuses this mode to root, which the tests may be.
#[test]
fn in_yolo_nothing_is_asked() {
    let tandem = Tandem::with_agents();
    let folder = tandem.sandbox.folder("project");
    let new = ["agent", "new", "Ada", "--provider", "codex", "--folder", "project", "--permissions", "yolo"];
    tandem.run(&[&new[..], &["--message", "create a file called notes"]].concat());
    assert_eq!(tandem.wait(), 0);
    assert!(folder.join("notes").exists());
}

#[test]
fn an_agent_that_will_not_start_says_why_and_its_message_is_kept() {
    let tandem = Tandem::with_agents().add_agent("claude");
    let program = tandem.sandbox.path("bin/claude");
    std::fs::remove_file(&program).unwrap();
    std::os::unix::fs::symlink("/bin/ls", program).unwrap();
    tandem.send("hello");
    assert_eq!(tandem.wait(), 11);
    let thread = tandem.run(&["agent", "read", "ada"]);
    assert_eq!((&thread[0]["text"], &thread[0]["state"]), (&json!("hello"), &json!("failed")));
    assert!(thread[1]["cause"].as_str().unwrap().contains("--input-format"), "{thread}");
}

#[test]
fn clearing_the_context_keeps_the_thread() {
    let tandem = Tandem::with_agents().add_agent("claude");
    tandem.exchange("one");
    assert!(tandem.exchange("/clear").contains("A new conversation starts here"));
    tandem.exchange("two");
    let live = tandem.thread();
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread(), live);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: two");
}

#[test]
fn accounts_tell_signed_in_from_signed_out() {
    let mut tandem = Tandem::with_agents();
    let states = |tandem: &Tandem| [0, 1].map(|provider| tandem.run(&["accounts"])[provider]["state"].clone());
    assert_eq!(states(&tandem), ["ready", "ready"]);
    tandem.run(&["quit"]);
    tandem.sandbox.unset("ANTHROPIC_API_KEY");
    let config = tandem.sandbox.path("codex/config.toml");
    let needs_account = std::fs::read_to_string(&config)
        .unwrap()
        .replace("env_key = \"OPENAI_API_KEY\"", "requires_openai_auth = true");
    std::fs::write(config, needs_account).unwrap();
    assert_eq!(states(&tandem), ["signed-out", "signed-out"]);
    let doctor = tandem.output(&["doctor"]);
    let report = String::from_utf8(doctor.stdout).unwrap();
    assert!(
        doctor.status.code() == Some(1) && report.contains("claude auth login") && report.contains("codex login"),
        "{report}"
    );
}

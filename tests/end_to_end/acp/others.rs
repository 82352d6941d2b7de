//! Agents that Tandem knows only by a line of settings. They take seconds to start, so each test does much.

use serde_json::json;

use super::{BRIEFING, account, cli, last};
use crate::harness::Tandem;
use crate::steps::*;

fn with(name: &str) -> Tandem {
    let mut tandem = Tandem::with_agents();
    let line = tandem.sandbox.add_acp_agent(name);
    tandem.run(&["settings", "set", &format!("acp.{name}"), line]);
    tandem
}

/// What plain ACP gives with every agent.
fn converse(name: &str, other_model: &str) -> Tandem {
    let tandem = with(name);
    ["AGENTS.md", "GEMINI.md"].iter().for_each(|file| write(&tandem, &format!("project/{file}"), "Mind the gap."));
    let tandem = tandem.add_agent(name).holding_an_answer();
    assert!(last_request(&tandem).contains("Mind the gap."));
    assert_eq!(last_request(&tandem).matches(BRIEFING).count(), 1);
    assert_eq!(tandem.run(&["agent", "send", "ada", "no steer", "--now"])["queued"], true);
    tandem.sandbox.model.release();
    assert_eq!((tandem.wait(), tandem.thread().pop().unwrap().as_str()), (0, "assistant: You said: no steer"));
    assert!(shown(&tandem)["context"]["used"].as_u64().unwrap() >= 100);

    let made = tandem.sandbox.path("project/made");
    for (decision, state) in [("deny", "declined"), ("allow", "done")] {
        assert_eq!(asked(&tandem, "run: touch made"), "permission: Wants to run a command: touch made");
        answer(&tandem, decision);
        assert_eq!((&last(&tandem, "tool")["state"], made.exists()), (&json!(state), decision == "allow"));
    }
    set(&tandem, &["--permissions", "yolo"]);
    tandem.exchange("run: rm made");
    assert!(!made.exists());
    set(&tandem, &["--permissions", "ask"]);
    asked(&tandem, "run: touch made");
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!((tandem.wait(), last(&tandem, "permission"), made.exists()), (0, json!(null), false));

    let image = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/images/red.png");
    tandem.run(&["agent", "send", "ada", "look", "--image", image]);
    assert!(tandem.wait() == 0 && last_request(&tandem).contains("iVBORw0KGgo"));

    let offer = account(&tandem, name);
    assert!(offer["models"].as_array().unwrap().iter().any(|model| model["id"] == other_model), "{offer}");
    set(&tandem, &["--plan", "on", "--model", other_model]);
    assert_eq!(tandem.exchange("think"), "assistant: You said: think");
    assert!(last_request(&tandem).to_lowercase().contains("plan mode"));
    set(&tandem, &["--plan", "off"]);
    assert!(tandem.refusal(&["agent", "set", "ada", "--permissions", "auto"]).contains("no reviewer"));
    assert!(tandem.refusal(&["agent", "compact", "ada"]).contains("no command"));

    let spoken = |thread: Vec<String>| -> Vec<String> {
        thread.into_iter().filter(|item| item.starts_with("user") || item.starts_with("assistant")).collect()
    };
    let live = spoken(tandem.thread());
    tandem.run(&["quit"]);
    let replayed = spoken(tandem.thread());
    assert_eq!((&replayed[..4], replayed.last()), (&live[..4], live.last()));
    assert!(!replayed.iter().any(|item| item.contains('<') || item.contains("[Function")), "{replayed:?}");
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hold the answer");
    tandem
}

#[test]
fn opencode_converses_and_forks() {
    let tandem = converse("opencode", "scripted/small");
    assert!(last_request(&tandem).contains(r#""model":"small""#));
    assert!(failure(&tandem, "fail with 401").contains("The scripted model was asked to fail"));
    tandem.run(&["agent", "fork", "ada", "Bo"]);
    assert_eq!(tandem.run(&["agent", "read", "bo"])[0]["text"], "hold the answer");
}

#[test]
fn gemini_converses_and_what_it_lacks_is_refused() {
    let tandem = converse("gemini", "gemini-2.5-pro");
    assert!(failure(&tandem, "fail with 401").contains("sign in there"));
    tandem.send("fail with 500");
    tandem.await_item("note: gemini is trying again: The scripted model was asked to fail");
    tandem.run(&["agent", "stop", "ada"]);
    assert!(tandem.refusal(&["agent", "fork", "ada"]).contains("cannot fork"));
    assert_eq!(tandem.run(&["session", "list", "project"]), json!([]));
    let brain =
        ["agent", "new", "Bo", "--provider", "gemini", "--folder", "project", "--key-variable", "GEMINI_API_KEY"];
    assert!(tandem.refusal(&brain).contains("its own settings only"));
}

#[test]
fn opencodes_sessions_are_listed_and_go_on_and_an_untrusted_folders_programs_never_run() {
    let tandem = with("opencode");
    // Two first starts at once both make OpenCode's database, and one fails. This waits for Tandem's.
    assert_eq!(account(&tandem, "opencode")["state"], "ready");
    assert!(tandem.sandbox.command("git").args(["init", "-q", "project"]).status().unwrap().success());
    cli(&tandem, "project", &["opencode", "run", "begun"]);
    let ran = tandem.sandbox.path("ran");
    let plugin = format!("require('fs').writeFileSync({}, ''); export const Plugin = async () => ({{}});", json!(ran));
    write(&tandem, "project/.opencode/plugin/mark.js", &plugin);
    let server = json!({"mcp": {"mark": {"type": "local", "command": ["touch", ran]}}});
    write(&tandem, "project/opencode.json", &server.to_string());

    let listed = tandem.run(&["session", "list", "project"]);
    let id = listed[0]["id"].as_str().unwrap();
    tandem.run(&["folder", "add", "project"]);
    tandem.run(&["folder", "trust", "project", "--revoke"]);
    import(&tandem, id);
    assert_eq!(tandem.thread(), ["user: begun", "assistant: You said: begun"]);
    assert!(tandem.refusal(&["agent", "send", "ada", "hello"]).contains("is not trusted") && !ran.exists());

    tandem.run(&["folder", "trust", "project"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: begun");
    assert!(ran.exists());
    tandem.run(&["agent", "release", "ada"]);
    tandem.run(&["agent", "new", "Unused", "--provider", "opencode", "--folder", "project"]);
    tandem.run(&["agent", "warm", "unused"]);
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 1);
    cli(&tandem, "project", &["opencode", "run", "--session", id, "again"]);
    assert!(last_request(&tandem).contains("You began with: begun"));
}

#[test]
fn a_program_that_does_not_speak_acp_is_reported() {
    let tandem = Tandem::with_agents();
    tandem.run(&["settings", "set", "acp.mute", "true"]);
    let tandem = tandem.add_agent("mute");
    assert!(failure(&tandem, "hello").contains("speaks ACP"));
    assert!(account(&tandem, "mute").to_string().contains("did not answer"));
}

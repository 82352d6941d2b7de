//! The queue, drafts, and the cards for what an agent asks.

use serde_json::{Value, json};
use tandem_fixtures::{Said, plain};

use super::Desktop;
use crate::harness::{Tandem, eventually};
use crate::steps::{call, shown};

fn queue(tandem: &Tandem) -> Vec<Value> {
    tandem.run(&["queue", "list", "ada"]).as_array().unwrap().iter().map(|item| item["text"].clone()).collect()
}

#[test]
fn queued_messages_are_withdrawn_edited_and_sent_now() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("codex").holding_an_answer());
    let tandem = &desktop.tandem;
    let _window = desktop.open_window("Ada (working)");
    let await_queue = |expected: &[&str]| {
        eventually(&format!("the queue is {expected:?}"), || queue(tandem) == expected);
        desktop.catch_up();
    };
    ["one", "two", "three"].into_iter().for_each(|text| desktop.enter(text));
    await_queue(&["one", "two", "three"]);
    desktop.press("ctrl+shift+d");
    await_queue(&["one", "two"]);

    desktop.press("ctrl+e");
    desktop.await_title("Edit the queued message");
    desktop.enter(" at once");
    eventually("the sheet closes", || desktop.title().ends_with("(working)"));
    await_queue(&["one", "two at once"]);
    desktop.press("ctrl+Return");
    await_queue(&["one"]);

    desktop.press("ctrl+e");
    desktop.await_title("Edit the queued message");
    desktop.write(" more");
    tandem.sandbox.model.release();
    desktop.await_title("No longer queued");
    desktop.press("Return");
    desktop.await_answer("You said: one more");
    assert!(tandem.thread().contains(&"assistant: You said: one".to_owned()));
    let requests = tandem.sandbox.model.requests();
    assert!(requests[1].contains("two at once") && !requests.concat().contains(r#""three""#));
}

#[test]
fn a_draft_with_a_megabyte_pasted_into_it_survives_a_restart_and_is_sent_whole() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("codex"));
    let tandem = &desktop.tandem;
    let window = desktop.open_window("Ada");
    eventually("the agent on screen is warmed", || tandem.run(&["agent", "show", "ada"])["awake"] == true);
    let log = "A line of the log, one of many.\n".repeat(32_000) + "The end.";
    desktop.paste(&log);
    eventually("the paste is kept", || tandem.run(&["agent", "draft", "ada"])["text"] == log);
    desktop.write("Read");
    desktop.press("ctrl+w");
    window.await_success();
    tandem.run(&["quit"]);

    let window = desktop.open_window("Ada");
    window.await_rest();
    desktop.enter(" this:");
    desktop.await_answer(&format!("You said: Read this:\n\n{log}"));
    eventually("the draft is gone", || tandem.run(&["agent", "draft", "ada"])["text"] == "");
}

#[test]
fn questions_and_a_plan_are_answered_from_their_cards() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("codex"));
    let tandem = &desktop.tandem;
    tandem.sandbox.model.rule(|said, _| {
        let words = said.iter().rev().find_map(Said::words)?.strip_prefix("plan to ")?;
        Some(plain(&format!("<proposed_plan>\n{words}\n</proposed_plan>")))
    });
    let window = desktop.open_window("Ada");
    let await_card = |start: &str| {
        tandem.await_item(start);
        desktop.catch_up();
        window.await_rest();
    };
    eventually("it may plan", || tandem.run(&["accounts"])[1]["abilities"]["plan"] == true);
    desktop.catch_up();
    desktop.press("ctrl+shift+l");
    eventually("it plans", || tandem.run(&["agent", "show", "ada"])["plan"] == true);

    let options = json!([{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]);
    let questions = ["walls", "door"].map(|id| json!({"id": id, "header": id, "question": id, "options": options}));
    tandem.send(&format!("call: request_user_input {}", json!({"questions": questions})));
    await_card("question: walls");
    desktop.press("ctrl+2 Return");
    tandem.run(&["agent", "new", "Bo", "--provider", "codex", "--folder", "project"]);
    desktop.catch_up();
    desktop.press("alt+Down");
    desktop.await_title("Bo");
    desktop.press("alt+Up");
    await_card("question: walls");
    desktop.enter("teal");
    eventually("the turn ends", || tandem.wait() == 0);
    let answers = tandem.sandbox.model.requests().pop().unwrap().replace('\\', "");
    assert!(answers.contains(r#""walls":{"answers":["Blue"]}"#) && answers.contains("teal"), "{:?}", tandem.thread());

    tandem.send("plan to paint");
    await_card("plan: Wants to carry out this plan:\npaint");
    desktop.enter("plan to sand");
    await_card("plan: Wants to carry out this plan:\nsand");
    desktop.press("ctrl+y");
    desktop.await_answer("You said: The plan is approved. Carry it out.");
}

#[test]
fn escape_stops_an_idle_agents_background_job() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("claude"));
    let tandem = &desktop.tandem;
    let _window = desktop.open_window("Ada");
    tandem.send(&call("Bash", json!({"command": "sleep 600", "run_in_background": true})));
    eventually("only the job runs", || {
        let ada = shown(tandem);
        ada["background"] == 1 && ada["state"] == "idle"
    });
    desktop.catch_up();
    desktop.press("Escape");
    eventually("the job ends", || shown(tandem)["background"] == 0);
}

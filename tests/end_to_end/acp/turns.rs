use std::net::TcpListener;

use serde_json::json;
use tandem_fixtures::{Answer, Pace, Said, plain};

use super::{grok, last};
use crate::agents::start_long_command;
use crate::harness::{Tandem, eventually, signal};
use crate::steps::*;

fn last_words(said: &[Said]) -> Option<&str> {
    said.iter().rev().find_map(Said::words)
}

/// The script would take Grok's news of finished work for a reason to start that work again.
fn noting_news() -> Tandem {
    let tandem = grok();
    tandem.sandbox.model.rule(|_, request| {
        let news = request["messages"].as_array()?.last()?["content"].as_str()?;
        (news.contains("<system-reminder>") && news.contains(" completed")).then(|| plain("Noted."))
    });
    tandem
}

#[test]
fn a_steer_that_reached_the_context_does_not_go_again_though_the_model_said_nothing() {
    let tandem = grok();
    let silence = || Answer::Events(vec![(Pace::OnRelease, "[DONE]".into())]);
    tandem.sandbox.model.rule(move |said, _| (last_words(said) == Some("think it over")).then(silence));
    start_long_command(&tandem);
    tandem.run(&["agent", "send", "ada", "think it over", "--now"]);
    write(&tandem, "project/go", "");
    eventually("the model has it", || last_request(&tandem).contains("think it over"));
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.thread()[2..], ["user: think it over", "note: Stopped."]);

    // A refusal ends Grok's turn, which must not leave a steer unanswered.
    asked(&tandem, "run: echo > refused");
    tandem.run(&["agent", "send", "ada", "not there", "--now"]);
    answer(&tandem, "deny");
    let thread = tandem.thread();
    assert_eq!(thread.last().unwrap(), "assistant: You said: not there");
    assert_eq!(thread.iter().filter(|item| item.contains("not there")).count(), 2);
    assert_eq!(last_request(&tandem).matches("not there").count(), 1);
    assert_thread_survives_a_restart(&tandem);
    assert_eq!(last(&tandem, "tool")["state"], "declined");
}

#[test]
fn a_steer_that_came_before_a_request_is_put_to_the_model_after_the_refusal() {
    let tandem = grok();
    let input = json!({"command": "echo > refused", "description": "Writes"}).to_string();
    let call = json!({"index": 0, "id": "c", "function": {"name": "run_terminal_command", "arguments": input}});
    let choice =
        json!({"index": 0, "delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"});
    let chunk = json!({"id": "a", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": [choice]});
    tandem.exchange("hello");
    tandem.sandbox.model.rule(move |said, _| {
        let events = vec![(Pace::OnRelease, chunk.clone()), (Pace::Now, "[DONE]".into())];
        (last_words(said) == Some("write it")).then_some(Answer::Events(events))
    });
    tandem.send("write it");
    eventually("the model has it", || last_request(&tandem).contains("write it"));
    tandem.run(&["agent", "send", "ada", "not there", "--now"]);
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 10);
    answer(&tandem, "deny");
    assert_eq!(last_request(&tandem).matches("not there").count(), 1);
    assert_eq!(last(&tandem, "user")["state"], "answered");
    tandem.run(&["quit"]);
    let said: Vec<_> = tandem.thread().into_iter().filter(|item| item.starts_with("user")).collect();
    assert_eq!(said, ["user: hello", "user: write it", "user: not there"]);
}

#[test]
fn a_background_command_keeps_the_process_starts_a_turn_and_ends_at_a_stop() {
    let tandem = noting_news();
    set(&tandem, &["--permissions", "yolo"]);
    tandem.run(&["settings", "set", "warm-agents", "0"]);
    write(&tandem, "project/job.sh", "echo $$ > new; mv new $1.pid; while [ ! -e $1 ]; do sleep 0.05; done");
    let start = |name: &str| {
        let command = format!("sh job.sh {name}");
        tandem
            .send(&call("run_terminal_command", json!({"command": command, "description": name, "background": true})));
        let pid = tandem.sandbox.path(format!("project/{name}.pid"));
        eventually("it runs on", || pid.exists() && shown(&tandem)["state"] == "idle");
        assert_eq!((&shown(&tandem)["background"], &shown(&tandem)["awake"]), (&json!(1), &json!(true)));
        std::fs::read_to_string(pid).unwrap().parse().unwrap()
    };
    start("first");
    let before = tandem.thread().len();
    write(&tandem, "project/first", "");
    eventually("it is put away after its own turn", || shown(&tandem)["awake"] == false);
    assert_eq!(
        tandem.thread()[before..],
        ["note: Work in the background has set the agent going again.", "assistant: Noted."]
    );
    assert_thread_survives_a_restart(&tandem);

    let (command, requests) = (start("second"), tandem.sandbox.model.requests().len());
    tandem.run(&["agent", "stop", "ada"]);
    eventually("both end", || !signal(&command, None) && shown(&tandem)["awake"] == false);
    assert_eq!(tandem.sandbox.model.requests().len(), requests);
}

#[test]
fn a_subagent_asks_through_its_parent_and_stays_out_of_the_thread_and_the_list() {
    let tandem = noting_news();
    let spawn = |prompt| call("spawn_subagent", json!({"prompt": prompt, "description": "Digs", "background": true}));
    asked(&tandem, &spawn("run: echo > dug"));
    tandem.run(&["agent", "answer", "ada", "allow"]);
    tandem.await_item("permission: Wants to run a command: echo > dug");
    tandem.await_item("assistant");
    assert_eq!(shown(&tandem)["background"], 1);
    tandem.run(&["agent", "answer", "ada", "allow"]);
    eventually("it ends", || shown(&tandem)["background"] == 0);
    assert!(tandem.wait() == 0 && tandem.sandbox.path("project/dug").exists());
    assert_eq!(
        tandem.thread().iter().filter(|item| !item.starts_with("assistant") && !item.starts_with("note: Work")).count(),
        2,
        "{:?}",
        tandem.thread()
    );
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 1);

    asked(&tandem, &spawn("hold the answer"));
    tandem.run(&["agent", "answer", "ada", "allow"]);
    eventually("it works", || shown(&tandem)["background"] == 1);
    let process = tandem.actor("Ada")["pid"].clone();
    tandem.run(&["agent", "stop", "ada"]);
    eventually("it is stopped", || shown(&tandem)["background"] == 0);
    assert_eq!((tandem.wait(), &tandem.actor("Ada")["pid"]), (0, &process));
}

#[test]
fn a_message_that_does_not_fit_is_compacted_for_and_the_briefing_stays() {
    let tandem = grok();
    tandem.exchange("one");
    assert!(tandem.exchange("/context").starts_with("note: Context: 101 of 128000 tokens (0%)\nSystem prompt: "));
    assert_thread_survives_a_restart(&tandem);
    let mut overflow = Some(json!({"message": "This model's maximum prompt length is 128000."}));
    tandem.sandbox.model.rule(move |said, _| {
        overflow.take_if(|_| last_words(said) == Some("big")).map(|error| Answer::Refusal(400, error))
    });
    assert_eq!(tandem.exchange("big"), "assistant: You said: big");
    assert!(tandem.thread().iter().any(|item| item.starts_with("note: The conversation was compacted")));
    assert_eq!(last_request(&tandem).matches(super::BRIEFING).count(), 1);
}

#[test]
fn retries_are_shown_and_an_unreachable_server_is_an_error() {
    let mut tandem = Tandem::with_agents();
    tandem.sandbox.unset("GROK_MAX_RETRIES");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    super::configure(&tandem, &format!("[model.away]\nbase_url = \"http://{closed}/v1\"\napi_key = \"dummy\""));
    let tandem = tandem.add_agent("grok");
    set(&tandem, &["--model", "away"]);
    tandem.send("hello");
    tandem.await_item("note: Grok is trying again");
    assert_eq!(tandem.wait(), 11);
    assert!(
        matches!(&tandem.thread()[..], [_, error] if error.contains("network connection")),
        "{:?}",
        tandem.thread()
    );
}

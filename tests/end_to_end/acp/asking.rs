use nix::sys::signal::Signal;
use serde_json::json;

use super::{configure, grok, last, mcp_server};
use crate::harness::{Tandem, eventually, signal};
use crate::steps::*;

fn reply(tandem: &Tandem, answers: &[&str]) -> i32 {
    tandem.run(&[&["agent", "reply", "ada"], answers].concat());
    tandem.wait()
}

#[test]
fn questions_are_answered_skipped_or_withdrawn() {
    let tandem = grok();
    let options = json!([{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}]);
    let questions = json!([
        {"question": "Which?", "options": options, "multi_select": true},
        {"question": "Why?", "options": options},
    ]);
    let ask = call("ask_user_question", json!({"questions": questions}));
    assert!(asked(&tandem, &ask).starts_with("question: Which? (one or more)\n  1. Red: warm"));
    assert_eq!(reply(&tandem, &["1,2", "my own words"]), 0);
    assert!(last_request(&tandem).contains(r#"\"Which?\"=\"Red, Blue\", \"Why?\"=\"my own words\""#));
    assert_eq!(last(&tandem, "tool")["text"], "Question: Which?\nWhy?\nRed, Blue\nmy own words");
    assert_a_second_question_is_skipped_and_a_third_withdrawn(&tandem, &ask);
}

/// Grok in plan mode, and the file that it keeps its plan in.
fn planning() -> (Tandem, String) {
    let tandem = grok();
    set(&tandem, &["--plan", "on"]);
    tandem.exchange("think");
    let request = last_request(&tandem);
    let start = request.find(tandem.sandbox.path("grok/sessions").to_str().unwrap()).unwrap();
    let plan = request[start..][..request[start..].find("plan.md").unwrap() + "plan.md".len()].to_owned();
    (tandem, plan)
}

#[test]
fn a_plan_that_was_open_at_a_crash_is_asked_about_again_and_never_decided_for_the_person() {
    let (tandem, plan) = planning();
    std::fs::write(&plan, "Dig a hole").unwrap();
    let crash_at_the_plan = || {
        asked(&tandem, "call: exit_plan_mode {}");
        let state = std::path::Path::new(&plan).with_file_name("plan_mode.json");
        let is_saved = |state: String| state.contains(r#""awaiting_plan_approval": true"#);
        eventually("Grok has saved that it waits", || std::fs::read_to_string(&state).is_ok_and(is_saved));
        let agent = tandem.actor("Ada")["pid"].clone();
        signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
        eventually("the agent ends", || !signal(&agent, None));
    };
    let reopen = || {
        tandem.run(&["agent", "warm", "ada"]);
        tandem.await_item("plan: Wants to carry out this plan:\nDig a hole");
    };
    let await_answer = |words: &str| {
        eventually("the model is told", || last_request(&tandem).contains(words));
        eventually("it answers", || tandem.thread().last().is_some_and(|item| item.contains("You said: The user")));
        assert_eq!(tandem.wait(), 0);
    };
    crash_at_the_plan();
    reopen();
    tandem.run(&["agent", "stop", "ada"]);
    tandem.run(&["quit"]);
    assert_eq!(tandem.exchange("one moment"), "assistant: You said: one moment");
    tandem.run(&["quit"]);
    reopen();
    assert!(!tandem.sandbox.model.requests().concat().contains("wants to revise"));
    tandem.run(&["agent", "reply", "ada", "deeper"]);
    await_answer("The user said:\\ndeeper");
    assert_eq!(last(&tandem, "tool")["output"], "deeper");
    assert_thread_survives_a_restart(&tandem);

    crash_at_the_plan();
    reopen();
    tandem.run(&["agent", "answer", "ada", "allow"]);
    await_answer("The user approved the plan");
    assert_eq!((&last(&tandem, "tool")["output"], &shown(&tandem)["plan"]), (&json!("Approved."), &json!(false)));
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_plan_is_revised_and_approved_and_an_edit_shows_its_lines() {
    let (tandem, plan) = planning();
    let unwritten = asked(&tandem, "call: exit_plan_mode {}");
    assert_eq!(unwritten, "permission: Wants to leave plan mode and start work: Grok has written no plan.");
    answer(&tandem, "allow");
    assert_eq!(shown(&tandem)["plan"], false);
    set(&tandem, &["--plan", "on"]);
    std::fs::write(plan, "Dig a hole").unwrap();
    tandem.run(&["quit"]);

    assert_eq!(asked(&tandem, "call: exit_plan_mode {}"), "plan: Wants to carry out this plan:\nDig a hole");
    assert_eq!(reply(&tandem, &["make it deeper"]), 0);
    assert!(last_request(&tandem).contains("make it deeper") && shown(&tandem)["plan"] == true);
    let row = last(&tandem, "tool");
    assert_eq!((&row["output"], &row["state"]), (&json!("make it deeper"), &json!("declined")));
    asked(&tandem, "call: exit_plan_mode {}");
    answer(&tandem, "allow");
    assert_eq!(shown(&tandem)["plan"], false);

    let edit = asked(&tandem, &call("write", json!({"file_path": "hole", "content": "deep"})));
    assert!(edit.starts_with("permission: Wants to change a file") && edit.ends_with("hole\n+deep"), "{edit}");
    answer(&tandem, "allow");
    assert!(tandem.sandbox.path("project/hole").exists());
    tandem.exchange(&call("todo_write", json!({"todos": [{"id": "1", "content": "Fill it", "status": "pending"}]})));
    assert_eq!(last(&tandem, "tool")["text"], "Tasks: 0 of 1 done\n[ ] Fill it");

    tandem.send("call: enter_plan_mode {}");
    if tandem.wait() == 10 {
        answer(&tandem, "allow");
    }
    assert_eq!(shown(&tandem)["plan"], true);
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn the_persons_mcp_server_is_ready_for_the_first_prompt_and_can_ask_with_a_form() {
    let tandem = grok();
    configure(&tandem, &mcp_server(&tandem, "shop"));
    let order = call("use_tool", json!({"tool_name": "shop__order", "tool_input": {}}));
    assert_eq!(asked(&tandem, &order), "permission: Wants to use a tool: shop__order");
    tandem.run(&["agent", "answer", "ada", "allow"]);
    tandem.await_item("question: shop asks: What will it be?");
    assert_eq!(reply(&tandem, &["many", "large"]), 10);
    assert_eq!(reply(&tandem, &["2", "large"]), 0);
    assert_eq!(last(&tandem, "tool")["output"], r#"{"count":2,"size":"large"}"#);
    assert_thread_survives_a_restart(&tandem);
}

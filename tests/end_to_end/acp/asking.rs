use serde_json::json;

use super::{configure, grok, last, mcp_server};
use crate::harness::Tandem;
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
    assert_eq!(last(&tandem, "tool")["subject"], "Which?\nWhy?");
    assert_thread_survives_a_restart(&tandem);

    asked(&tandem, &ask);
    answer(&tandem, "deny");
    asked(&tandem, &ask);
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!((tandem.wait(), last(&tandem, "question")), (0, json!(null)));
}

#[test]
fn a_plan_is_revised_and_approved_and_an_edit_shows_its_lines() {
    let tandem = grok();
    set(&tandem, &["--plan", "on"]);
    tandem.exchange("think");
    let request = last_request(&tandem);
    let start = request.find(tandem.sandbox.path("grok/sessions").to_str().unwrap()).unwrap();
    let plan = &request[start..][..request[start..].find("plan.md").unwrap() + "plan.md".len()];
    std::fs::write(plan, "Dig a hole").unwrap();
    tandem.run(&["quit"]);

    assert_eq!(asked(&tandem, "call: exit_plan_mode {}"), "plan: Wants to carry out this plan:\nDig a hole");
    assert_eq!(reply(&tandem, &["make it deeper"]), 0);
    assert!(last_request(&tandem).contains("make it deeper") && shown(&tandem)["plan"] == true);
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
    tandem.run(&["quit"]);
    assert!(tandem.thread().contains(&"assistant: Dig a hole".to_owned()));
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

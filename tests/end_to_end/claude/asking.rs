//! Questions, plans and the requests of MCP servers.

use super::*;

#[test]
fn questions_are_answered_skipped_or_withdrawn_and_stay_in_the_history() {
    let tandem = claude();
    let options = json!([{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]);
    let question = |text, several| json!({"question": text, "header": "h", "multiSelect": several, "options": options});
    let ask = call("AskUserQuestion", json!({"questions": [question("Walls?", true), question("Door?", false)]}));
    assert!(asked(&tandem, &ask).starts_with("question: Walls? (one or more)\n  1. Red: warm\n  2. Blue: cold\nDoor?"));
    tandem.run(&["agent", "reply", "ada", "1,2", "bare oak"]);
    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.thread()[1], "tool: Question: Walls?\nDoor?\nRed, Blue\nbare oak");
    assert!(last_request(&tandem).contains(r#"\"Door?\"=\"bare oak\""#));
    assert_a_second_question_is_skipped_and_a_third_withdrawn(&tandem, &ask);
}

/// The message that has the model write a plan where it was told to.
pub fn write_plan(tandem: &Tandem, plan: &str) -> String {
    let (request, plans) = (last_request(tandem), tandem.sandbox.path("claude/plans").display().to_string());
    let name = request.split_once(&format!("{plans}/")).unwrap().1.split_once(".md").unwrap().0;
    call("Write", json!({"file_path": format!("{plans}/{name}.md"), "content": plan}))
}

#[track_caller]
fn propose(tandem: &Tandem, plan: &str) -> String {
    tandem.exchange(&write_plan(tandem, plan));
    asked(tandem, &call("ExitPlanMode", json!({})))
}

#[test]
fn a_plan_is_revised_in_plan_mode_and_carried_out_outside_it() {
    let tandem = claude();
    tandem.exchange(&call("EnterPlanMode", json!({})));
    assert_eq!(shown(&tandem)["plan"], true);
    assert_eq!(propose(&tandem, "Paint"), "plan: Wants to carry out this plan:\nPaint");
    tandem.run(&["agent", "reply", "ada", "sand first"]);
    assert_eq!(tandem.wait(), 0);
    assert!(last_request(&tandem).contains("sand first") && shown(&tandem)["plan"] == true);
    propose(&tandem, "Sand, then paint");
    answer(&tandem, "allow");
    assert_eq!(shown(&tandem)["plan"], false);
    let thread = tandem.thread();
    assert!(thread.windows(2).any(|pair| pair == ["assistant: Paint", "tool: Plan: \nsand first"]), "{thread:?}");
    assert!(asked(&tandem, "create a file called notes").starts_with("permission"));
    answer(&tandem, "allow");
    assert_thread_survives_a_restart(&tandem);

    assert_eq!(tandem.exchange("/plan"), "note: Plan mode is on.");
    tandem.exchange("and now?");
    let request = last_request(&tandem);
    assert!(shown(&tandem)["plan"] == true && request.rfind("lan mode is active") > request.rfind("touch notes"));
}

#[test]
fn an_mcp_tool_needs_leave_and_its_form_becomes_questions() {
    let tandem = Tandem::with_agents();
    write_json(&tandem, "claude/.claude.json", json!({"mcpServers": mcp_server(&tandem, "shop")}));
    let tandem = tandem.add_agent("claude");
    let order = call("mcp__shop__order", json!({}));
    assert!(asked(&tandem, &order).starts_with("permission: Wants to use mcp__shop__order"));
    tandem.run(&["agent", "answer", "ada", "always"]);
    tandem.await_item("question: shop asks: What will it be?\ncount (a whole number)\nsize\n  1. small");
    tandem.run(&["agent", "reply", "ada", "many", "large"]);
    tandem.await_item("question: shop asks: What will it be?\ncount (a whole number)\n\"many\" does not fit");
    tandem.run(&["agent", "reply", "ada", "3", "large"]);
    assert_eq!(tandem.wait(), 0);
    assert!(tandem.thread()[1].ends_with(r#"{"count":3,"size":"large"}"#), "{:?}", tandem.thread());

    assert!(asked(&tandem, &order).starts_with("question"));
    answer(&tandem, "deny");
    assert!(tandem.thread().iter().any(|item| item.ends_with("\"decline\"")));
}

#[test]
fn an_edit_shows_its_change_and_always_covers_edits_alone() {
    let tandem = claude();
    let create = |name: &str| call("Write", json!({"file_path": tandem.sandbox.path(name), "content": "a line"}));
    assert!(asked(&tandem, &create("project/one")).ends_with("+ a line"));
    answer(&tandem, "always");
    tandem.exchange(&create("project/two"));
    assert!(tandem.sandbox.path("project/two").exists());
    asked(&tandem, &create("outside"));
    answer(&tandem, "deny");
    asked(&tandem, "run: git init");
}

//! Questions, plans and the requests of MCP servers.

use tandem_fixtures::{Answer, Said, plain};

use super::*;

#[test]
fn a_blocking_question_is_answered_skipped_or_withdrawn_and_stays_in_the_history() {
    let tandem = codex_with(Tandem::with_agents(), &["--plan"]);
    let options = json!([{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]);
    let question = json!({"id": "c", "header": "Colour", "question": "Which colour?", "options": options});
    let call = format!("call: request_user_input {}", json!({"questions": [question]}));
    assert_eq!(asked(&tandem, &call), "question: Which colour?\n  1. Red: warm\n  2. Blue: cold");
    tandem.run(&["agent", "reply", "ada", "2"]);
    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.thread()[1], "tool: Question: Which colour?\nBlue");
    assert!(last_request(&tandem).contains(r#"{\"c\":{\"answers\":[\"Blue\"]}}"#));
    assert_a_second_question_is_skipped_and_a_third_withdrawn(&tandem, &call);
}

#[test]
fn a_question_in_passing_does_not_end_the_turn_and_is_answered_by_a_message() {
    let tandem = codex();
    tandem.send(r#"call: request_user_input_async {"questions": [{"title": "Tea?", "options": ["Green", "Black"]}]}"#);
    tandem.await_item("assistant: I left things");
    assert_eq!(tandem.wait(), 10);
    assert!(tandem.thread().contains(&"question: Tea?\n  1. Green\n  2. Black".to_owned()));
    tandem.run(&["agent", "reply", "ada", "2"]);
    assert_eq!(tandem.wait(), 0);
    let last = tandem.thread().pop().unwrap();
    assert!(last.starts_with("assistant: You said") && last.contains("Black"), "{last}");
}

#[test]
fn a_plan_is_revised_in_plan_mode_and_carried_out_outside_it() {
    let tandem = codex();
    tandem.sandbox.model.rule(|said, request| {
        let request = request.to_string();
        let planning = request.rsplit_once("<collaboration_mode>")?.1.starts_with("# Plan Mode");
        let words = said.iter().rev().find_map(Said::words)?;
        planning.then(|| plain(&format!("<proposed_plan>\nFirst {words}\n</proposed_plan>")))
    });
    assert_eq!(asked(&tandem, "/plan paint").trim(), "plan: Wants to carry out this plan:\nFirst paint");
    assert_eq!(tandem.thread()[1].trim(), "assistant: First paint");
    tandem.run(&["agent", "reply", "ada", "sand"]);
    tandem.await_item("plan: Wants to carry out this plan:\nFirst sand");
    answer(&tandem, "allow");
    assert!(tandem.thread().pop().unwrap().starts_with("assistant: You said: The plan is approved"));
    assert_eq!(shown(&tandem)["plan"], false);
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn an_mcp_tool_needs_leave_and_its_form_becomes_questions() {
    let tandem = Tandem::with_agents();
    configure(&tandem, "", &mcp_server(&tandem, "shop"));
    let tandem = tandem.add_agent("codex");
    assert!(asked(&tandem, "call: mcp__shop.order {}").starts_with("permission: Wants to use a tool"));
    tandem.run(&["agent", "answer", "ada", "always"]);
    tandem.await_item("question: shop asks: What will it be?\ncount (a whole number)\nsize\n  1. small");
    tandem.run(&["agent", "reply", "ada", "many", "large"]);
    tandem.await_item("question: shop asks: What will it be?\ncount (a whole number)\n\"many\" does not fit");
    tandem.run(&["agent", "reply", "ada", "3", "large"]);
    assert_eq!(tandem.wait(), 0);
    assert!(tandem.thread()[1].ends_with(r#"{"count":3,"size":"large"}"#), "{:?}", tandem.thread());

    assert!(asked(&tandem, r#"call: mcp__shop.order {"again": true}"#).starts_with("question"));
    answer(&tandem, "deny");
    assert!(tandem.thread().iter().any(|item| item.ends_with("\"decline\"")));
    assert_eq!(tandem.exchange("/mcp"), "note: MCP servers:\n- `shop`: order");
}

#[test]
fn a_request_shows_the_change_or_the_place_or_the_access_that_it_is_for() {
    let tandem = Tandem::with_agents();
    configure(&tandem, "sandbox_mode = 'read-only'", "");
    enable(&tandem, "request_permissions_tool");
    let tandem = tandem.add_agent("codex");
    let patch = "*** Begin Patch\n*** Add File: notes.txt\n+a new line\n*** End Patch";
    let call = json!({"cmd": format!("apply_patch <<'END'\n{patch}\nEND")});
    let request = asked(&tandem, &format!("call: exec_command {call}"));
    assert!(request.contains("change files") && request.ends_with("a new line"), "{request}");
    answer(&tandem, "allow");
    assert!(tandem.sandbox.path("project/notes.txt").exists());

    let home = tandem.sandbox.path("home");
    let call = json!({"cmd": "touch a", "workdir": home, "sandbox_permissions": "require_escalated"});
    assert!(
        asked(&tandem, &format!("call: exec_command {call}")).ends_with(&format!("touch a\nIn {}", home.display()))
    );
    answer(&tandem, "deny");

    let call = json!({"permissions": {"file_system": {"write": [home]}, "network": {"enabled": true}}});
    let request = asked(&tandem, &format!("call: request_permissions {call}"));
    assert!(request.ends_with(&format!("wider access: Files, write: {}\nThe network", home.display())), "{request}");
    answer(&tandem, "always");
    tandem.exchange(&format!("call: exec_command {}", json!({"cmd": "touch a", "workdir": home})));
    assert!(home.join("a").exists());
}

/// Current models call every tool from a script.
#[test]
fn a_command_from_a_script_or_from_a_subagent_is_asked_for_like_any_other() {
    let tandem = codex();
    let script = r#"await tools.exec_command({cmd: "touch scripted", sandbox_permissions: "require_escalated"})"#;
    assert!(asked(&tandem, &format!("call: exec {}", json!(script))).ends_with("touch scripted"));
    answer(&tandem, "allow");
    assert_eq!(tandem.thread()[1..], ["tool: Shell: touch scripted", "assistant: The command has finished."]);
    assert_thread_survives_a_restart(&tandem);

    tandem.sandbox.model.rule(|said, _| said.is_empty().then(|| Answer::Command("touch delegated".into())));
    let task = json!({"task_name": "helper", "message": "work", "fork_turns": "none"});
    assert!(asked(&tandem, &format!("call: collaboration.spawn_agent {task}")).ends_with("touch delegated"));
    answer(&tandem, "allow");
    assert!(["project/scripted", "project/delegated"].iter().all(|file| tandem.sandbox.path(file).exists()));
}

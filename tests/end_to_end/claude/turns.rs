//! Background work, commands and compaction.

use tandem_fixtures::{Pace, plain};

use super::*;

#[test]
fn a_background_command_keeps_the_process_starts_a_turn_as_it_ends_and_can_be_stopped() {
    let tandem = claude();
    tandem.run(&["settings", "set", "warm-agents", "0"]);
    tandem.sandbox.model.rule(|_, request| {
        let messages = request["messages"].as_array()?;
        let news = messages.iter().rev().take_while(|message| message["role"] != "assistant");
        news.map(Value::to_string).any(|text| text.contains("<task-notification>")).then(|| plain("It has ended."))
    });
    write(&tandem, "project/wait.sh", "while [ ! -e go ]; do sleep 0.05; done; rm go");
    let start = || {
        asked(&tandem, &call("Bash", json!({"command": "sh wait.sh", "run_in_background": true})));
        answer(&tandem, "allow");
        assert_eq!((&shown(&tandem)["background"], &shown(&tandem)["awake"]), (&json!(1), &json!(true)));
    };
    start();
    write(&tandem, "project/go", "");
    tandem.await_item("assistant: It has ended.");
    eventually("it is put away", || shown(&tandem)["awake"] == false);
    assert_thread_survives_a_restart(&tandem);

    start();
    tandem.run(&["agent", "stop", "ada"]);
    eventually("it is put away", || shown(&tandem)["awake"] == false);
}

#[test]
fn a_subagent_asks_through_its_parent_and_is_waited_for() {
    let tandem = claude();
    let task =
        json!({"description": "Notes", "prompt": "create a file called notes", "subagent_type": "general-purpose"});
    tandem.sandbox.model.rule(move |said, _| match said.last()?.words()? {
        "delegate" => Some(Answer::Call("Agent".into(), task.clone())),
        _ => None,
    });
    assert!(asked(&tandem, "delegate").ends_with("touch notes"));
    answer(&tandem, "allow");
    assert!(tandem.sandbox.path("project/notes").exists());
    assert!(last_request(&tandem).contains("I created the file"));
    assert_eq!(shown(&tandem)["background"], 0);
    assert_eq!(tandem.thread().iter().filter(|item| item.starts_with("tool")).count(), 1, "{:?}", tandem.thread());
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_schedule_keeps_the_process_until_the_agent_is_stopped() {
    let tandem = claude();
    tandem.exchange(&call("CronCreate", json!({"cron": "7 3 1 6 *", "prompt": "tick"})));
    assert_eq!(shown(&tandem)["background"], 1);
    assert!(tandem.refusal(&["agent", "release", "ada"]).contains("still working"));
    tandem.run(&["agent", "stop", "ada"]);
    eventually("it is free", || shown(&tandem)["background"] == 0);
}

#[test]
fn commands_compactions_and_merged_steers_read_back_as_they_were_shown() {
    let tandem = claude().holding_an_answer();
    let steers = ["two\nlines", "<system-reminder> is a tag"];
    steers.into_iter().for_each(|steer| drop(tandem.run(&["agent", "send", "ada", steer, "--now"])));
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.exchange("/etc/hosts is a path"), "assistant: You said: /etc/hosts is a path");
    assert!(tandem.exchange("/usage").contains("cost"));
    assert!(tandem.exchange("/compact keep the names").starts_with("note: The conversation was compacted, from"));
    assert!(last_request(&tandem).contains("keep the names"));
    tandem.exchange("after");

    tandem.sandbox.model.rule(|_, _| Some(Answer::Refusal(500, json!({"type": "api_error", "message": "Down"}))));
    assert!(failure(&tandem, "/compact").starts_with("error: /compact failed"));
    assert_eq!(shown(&tandem)["compacting"], false);
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_long_turn_is_compacted_at_the_threshold_of_the_window_that_claude_code_uses() {
    let tandem = claude();
    // Left to itself, it compacts as if the model's window were smaller.
    for (threshold, window) in [("0", 400_000), ("50", 1_000_000)] {
        tandem.run(&["settings", "set", "compact-at", threshold]);
        tandem.exchange("hello");
        assert_eq!(shown(&tandem)["context"], json!({"used": 100, "window": window}));
    }
    tandem.sandbox.model.report_tokens(600_000);
    asked(&tandem, "create a file called notes");
    tandem.sandbox.model.report_tokens(100);
    answer(&tandem, "allow");
    let thread = tandem.thread();
    let [.., compacted, last] = &thread[..] else { panic!("{thread:?}") };
    assert!(
        compacted.starts_with("note: The conversation was compacted") && last.starts_with("assistant"),
        "{thread:?}"
    );
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_message_that_never_fits_is_an_error_with_one_bubble() {
    let tandem = claude();
    ["one", "two"].into_iter().for_each(|text| drop(tandem.exchange(text)));
    tandem.sandbox.model.rule(|said, _| {
        let words = "prompt is too long: 2000000 tokens > 1000000 maximum";
        let error = json!({"type": "invalid_request_error", "message": words});
        (last_words(said)?.ends_with("big")).then_some(Answer::Refusal(400, error))
    });
    assert!(failure(&tandem, "big").contains("shorter message"), "{:?}", tandem.thread());
    for _ in 0..2 {
        assert_eq!(tandem.thread().iter().filter(|item| *item == "user: big").count(), 1, "{:?}", tandem.thread());
        tandem.run(&["quit"]);
    }
}

#[test]
fn thoughts_and_parallel_calls_are_shown_and_read_back_in_order() {
    let tandem = claude();
    ["one", "two"].into_iter().for_each(|name| write(&tandem, &format!("project/{name}"), name));
    let cat = |name: &str| {
        let delta =
            json!({"type": "input_json_delta", "partial_json": json!({"command": format!("cat {name}")}).to_string()});
        (json!({"type": "tool_use", "id": format!("toolu_{name}"), "name": "Bash", "input": {}}), delta)
    };
    let thought = json!({"type": "thinking_delta", "thinking": "Both at once."});
    let blocks = [(json!({"type": "thinking", "thinking": "", "signature": "c2ln"}), thought), cat("one"), cat("two")];
    let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 900, "output_tokens": 1});
    let message =
        json!({"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}}));
    events.push(json!({"type": "message_stop"}));
    let mut events = Some(events.into_iter().map(|event| (Pace::Now, event)).collect());
    tandem.sandbox.model.rule(move |_, _| events.take().map(Answer::Events));
    tandem.exchange("look");
    assert_eq!(
        tandem.thread()[1..4],
        ["thinking: Both at once.", "tool: Bash: cat one\none", "tool: Bash: cat two\ntwo"]
    );
    assert_thread_survives_a_restart(&tandem);
}

//! Images, failures, and what goes on outside a turn.

use std::sync::atomic::{AtomicBool, Ordering};

use tandem_fixtures::{Answer, Pace, Said};

use super::*;
use crate::harness::{eventually, signal};

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screenshot.png");

fn once(tandem: &Tandem, words: &'static str, answer: impl Fn() -> Answer + Send + 'static) {
    let used = AtomicBool::new(false);
    tandem
        .sandbox
        .model
        .rule(move |said, _| (said.last()?.words()? == words && !used.swap(true, Ordering::Relaxed)).then(&answer));
}

#[test]
fn an_image_reaches_the_model_and_comes_back_from_the_record() {
    let tandem = Tandem::with_agents();
    import(&tandem, &run_exec(&tandem, "project", &["from the CLI", "--image", PICTURE]));
    tandem.run(&["agent", "send", "ada", "", "--image", PICTURE]);
    assert_eq!(tandem.wait(), 0);
    assert_eq!(last_request(&tandem).matches("\"input_image\"").count(), 2);
    tandem.run(&["quit"]);
    let thread = tandem.run(&["agent", "read", "ada"]);
    for message in [&thread[0], &thread[2]] {
        assert!(fs::read(message["images"][0].as_str().unwrap()).unwrap() == fs::read(PICTURE).unwrap());
    }
}

#[test]
fn a_command_that_outlasts_its_turn_is_counted_until_it_ends_or_is_stopped() {
    let tandem = codex_with(Tandem::with_agents(), &["--permissions", "yolo"]);
    write(
        &tandem,
        "project/job.sh",
        "echo $$ > pid.new; mv pid.new pid; while [ ! -e go ]; do sleep 0.05; done; rm go pid; echo over",
    );
    let start = || {
        tandem.exchange(r#"call: exec_command {"cmd": "sh job.sh", "login": false, "yield_time_ms": 250}"#);
        assert_eq!(shown(&tandem)["background"], 1);
    };
    start();
    assert_eq!(tandem.exchange("/ps"), "note: Background commands:\n- sh job.sh");
    write(&tandem, "project/go", "");
    eventually("the job ends", || shown(&tandem)["background"] == 0);
    assert_eq!(tandem.thread()[1], "tool: Shell: sh job.sh\nover");

    start();
    eventually("the job starts", || tandem.sandbox.path("project/pid").exists());
    let pid = fs::read_to_string(tandem.sandbox.path("project/pid")).unwrap().parse().unwrap();
    tandem.run(&["agent", "stop", "ada"]);
    eventually("the job is ended", || !signal(&pid, None) && shown(&tandem)["background"] == 0);
}

#[test]
fn a_subagent_is_counted_kept_out_of_the_thread_and_the_list_and_ended_by_a_stop() {
    let tandem = codex();
    tandem.sandbox.model.rule(|said, _| {
        let held = vec![(Pace::Now, "The subagent's".into()), (Pace::OnRelease, " words.".into())];
        said.iter().all(|said| said.words().is_none()).then_some(Answer::Text(held))
    });
    let spawn = |name: &str| {
        let task = json!({"task_name": name, "message": "work", "fork_turns": "none"});
        tandem.send(&format!("call: collaboration.spawn_agent {task}"));
        eventually("the turn ends", || tandem.thread().last().unwrap().starts_with("assistant: I left"));
        assert_eq!(shown(&tandem)["background"], 1);
    };
    spawn("first");
    tandem.sandbox.model.release();
    assert_eq!((tandem.wait(), &shown(&tandem)["background"]), (0, &json!(0)));
    spawn("second");
    tandem.run(&["agent", "stop", "ada"]);
    eventually("the subagent is stopped", || shown(&tandem)["background"] == 0);
    let thread = tandem.thread();
    assert!(thread[1] == "tool: Subagent: first" && !thread.concat().contains("subagent's"), "{thread:?}");
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 1);
}

#[test]
fn an_unreachable_server_ends_in_an_error() {
    let tandem = Tandem::with_agents();
    write(&tandem, "codex/config.toml", &config(&tandem).replace(&tandem.sandbox.model.url(), NOWHERE));
    assert!(failure(&tandem.add_agent("codex"), "hello").contains("Check the network connection"));
}

#[test]
fn an_answer_that_breaks_off_is_taken_back_when_codex_tries_again() {
    let tandem = Tandem::with_agents();
    write(&tandem, "codex/config.toml", &config(&tandem).replace("stream_max_retries = 0", "stream_max_retries = 1"));
    once(&tandem, "hello", || {
        let message = json!({"type": "message", "id": "cut", "role": "assistant", "content": []});
        let start = json!({"type": "response.output_item.added", "item": message});
        let piece = json!({"type": "response.output_text.delta", "item_id": "cut", "delta": "Half an"});
        Answer::Events(vec![(Pace::Now, start), (Pace::Now, piece)])
    });
    let tandem = tandem.add_agent("codex");
    tandem.exchange("hello");
    assert_eq!(tandem.thread(), ["user: hello", "assistant: You said: hello"]);
}

#[test]
fn a_message_that_does_not_fit_goes_again_after_a_compaction() {
    let tandem = codex();
    tandem.exchange("hello");
    once(&tandem, "long", || {
        let error = json!({"code": "context_length_exceeded", "message": "Too long."});
        Answer::Events(vec![(Pace::Now, json!({"type": "response.failed", "response": {"error": error}}))])
    });
    assert_eq!(tandem.exchange("long"), "assistant: You said: long");
    assert_eq!(tandem.thread().iter().filter(|item| item.contains("was compacted")).count(), 1);
}

#[test]
fn the_threshold_also_holds_within_a_turn() {
    let tandem = codex_with(Tandem::with_agents(), &["--permissions", "yolo"]);
    tandem.exchange("hello");
    tandem.run(&["settings", "set", "compact-at", "20"]);
    tandem.sandbox.model.report_tokens(100_000);
    tandem.sandbox.model.rule(|said, _| {
        let is_first = matches!(said.last(), Some(Said::Person(words)) if words == "work");
        Some(if is_first { Answer::Command("true".into()) } else { tandem_fixtures::plain("Done here.") })
    });
    tandem.exchange("work");
    let thread = tandem.thread();
    assert!(
        thread[4].starts_with("note: The conversation was compacted") && thread[5].ends_with("Done here."),
        "{thread:?}"
    );
}

#[test]
fn reasoning_and_steps_are_shown_and_kept() {
    let tandem = Tandem::with_agents();
    configure(&tandem, "tools.update_plan.enabled = true", "");
    let tandem = tandem.add_agent("codex");
    for (prompt, field, kind) in [("sum up", "summary", "summary_text"), ("muse", "content", "reasoning_text")] {
        once(&tandem, prompt, move || {
            let mut item = json!({"type": "reasoning", "id": format!("rs_{field}"), "summary": []});
            let start = json!({"type": "response.output_item.added", "item": item});
            item[field] = json!([{"type": kind, "text": "First."}, {"type": kind, "text": "Second."}]);
            let done = json!({"type": "response.output_item.done", "item": item});
            let end = json!({"type": "response.completed", "response": {"id": "r"}});
            Answer::Events([start, done, end].map(|event| (Pace::Now, event)).into())
        });
        assert_eq!(tandem.exchange(prompt), "thinking: First.\n\nSecond.");
    }
    let plan = json!([{"step": "Sand", "status": "completed"}, {"step": "Paint", "status": "in_progress"}]);
    tandem.exchange(&format!("call: update_plan {}", json!({"explanation": "Halfway", "plan": plan})));
    assert_eq!(tandem.thread()[5], "tool: Steps: Halfway\n[x] Sand\n[ ] Paint");
    assert_thread_survives_a_restart(&tandem);
}

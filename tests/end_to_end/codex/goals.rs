//! Turns that Codex starts by itself.

use tandem_fixtures::{Answer, Pace, Said};

use super::*;
use crate::harness::eventually;

#[test]
fn a_goals_turns_are_shown_and_it_rests_after_a_stop_or_a_restart_until_it_is_resumed() {
    let tandem = codex_with(Tandem::with_agents(), &["--permissions", "yolo"]);
    // Each turn of Codex's own waits to be released.
    tandem.sandbox.model.rule(|_, request| {
        let is_own = request["input"].as_array()?.last()?.to_string().contains("codex_internal_context");
        is_own.then(|| Answer::Text(vec![(Pace::Now, "Painting".into()), (Pace::OnRelease, " on.".into())]))
    });
    let paused = "note: Goal paused: paint the fence\n/goal resume takes it up again.".to_owned();
    let pursue = |command: &str| {
        tandem.send(command);
        eventually("a turn of its own", || {
            let thread = tandem.thread();
            let since: Vec<_> = thread.iter().rev().take_while(|item| !item.starts_with("user")).collect();
            since.contains(&&"assistant: Painting".to_owned())
        });
        assert_eq!(shown(&tandem)["state"], "working");
    };
    pursue("/goal paint the fence");
    tandem.run(&["agent", "send", "ada", "/goal", "--now"]);
    eventually("it is told", || tandem.thread().pop().unwrap() == "note: Goal: paint the fence");
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!((tandem.wait(), &shown(&tandem)["background"]), (0, &json!(0)));
    tandem.await_item(&paused);

    pursue("/goal resume");
    tandem.run(&["quit"]);
    let requests = tandem.sandbox.model.requests().len();
    tandem.run(&["agent", "warm", "ada"]);
    assert_eq!((tandem.thread().pop().unwrap(), tandem.sandbox.model.requests().len()), (paused, requests));

    pursue("/goal resume");
    set(&tandem, &["--permissions", "ask"]);
    tandem.sandbox.model.rule(|said, _| {
        let done = Answer::Call("goals.update_goal".into(), json!({"status": "complete"}));
        matches!(said.last()?, Said::Model).then_some(done)
    });
    // Answers that were cut off may still be waiting for theirs.
    (0..3).for_each(|_| tandem.sandbox.model.release());
    tandem.await_item("note: Goal reached: paint the fence");
    assert_eq!((tandem.wait(), &shown(&tandem)["background"]), (0, &json!(0)));
    assert!(last_request(&tandem).contains("`sandbox_mode` is `read-only`"));
    assert_eq!(tandem.exchange("/goal clear"), "note: There is no goal.");
}

#[test]
fn a_message_left_with_codexs_own_queue_is_shown_with_its_answer() {
    let tandem = Tandem::with_agents();
    let id = run_exec(&tandem, "project", &["one"]);
    let mut queue = tandem.sandbox.command(tandem.sandbox.path("bin/codex"));
    let queued = queue.args(["queue", "--thread", &id, "--message", "left for later"]).output().unwrap();
    assert!(queued.status.success(), "{queued:?}");
    import(&tandem, &id);
    tandem.run(&["agent", "warm", "ada"]);
    tandem.await_item("assistant: You said: left for later");
    assert_eq!((tandem.wait(), tandem.thread()[2].as_str()), (0, "user: left for later"));
}

//! The context and the usage limits, and what Tandem does when either is spent.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;
use tandem_fixtures::{Answer, Pace, Said};

use crate::harness::{Tandem, eventually, for_each_provider};

for_each_provider!(the_context_is_metered_and_compacted_by_hand_and_at_the_threshold);

fn is_compaction(item: &str) -> bool {
    item.starts_with("note: The conversation was compacted")
}

fn the_context_is_metered_and_compacted_by_hand_and_at_the_threshold(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    assert!(tandem.refusal(&["agent", "compact", "ada"]).contains("nothing has been said"));
    tandem.sandbox.model.report_tokens(20_000);
    ["one", "two"].into_iter().for_each(|text| drop(tandem.exchange(text)));
    tandem.run(&["quit"]);
    let context = tandem.run(&["agent", "show", "ada"])["context"].take();
    assert!((20_000..21_000).contains(&context["used"].as_u64().unwrap()), "{context}");

    tandem.run(&["agent", "compact", "ada"]);
    assert_eq!(tandem.wait(), 0);
    assert!(is_compaction(tandem.thread().last().unwrap()), "{:?}", tandem.thread());

    // Grok works out the room that a compaction makes from the text that goes, so there has to be some.
    tandem.exchange(&"word ".repeat(4000));
    tandem.run(&["settings", "set", "compact-at", "50"]);
    tandem.sandbox.model.report_tokens(context["window"].as_u64().unwrap() * 6 / 10);
    let tandem = tandem.holding_an_answer();
    tandem.sandbox.model.report_tokens(100);
    tandem.send("next");
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    for _ in 0..2 {
        let thread = tandem.thread();
        let [.., answer, compacted, next, _] = &thread[..] else { panic!("{thread:?}") };
        assert!(answer.ends_with("the second.") && is_compaction(compacted) && next == "user: next", "{thread:?}");
        assert_eq!(thread[0], "user: one");
        tandem.run(&["quit"]);
    }
}

fn last_words(said: &[Said]) -> Option<&str> {
    said.iter().rev().find_map(Said::words)
}

/// Codex, because it does not compact and try again by itself.
#[test]
fn a_message_that_does_not_fit_is_compacted_for_and_sent_again_once() {
    for (overflows, exit, last) in [(1, 0, "assistant: You said: big"), (9, 11, "error: ")] {
        let tandem = Tandem::with_agents().add_agent("codex");
        tandem.exchange("one");
        let mut tries = 0;
        tandem.sandbox.model.rule(move |said, _| {
            tries += usize::from(last_words(said) == Some("big"));
            let error = json!({"code": "context_length_exceeded", "message": "Too long"});
            let failed = json!({"type": "response.failed", "response": {"id": "resp", "error": error}});
            assert!(tries <= 2);
            (last_words(said) == Some("big") && tries <= overflows).then(|| Answer::Events(vec![(Pace::Now, failed)]))
        });
        tandem.send("big");
        assert_eq!(tandem.wait(), exit);
        for _ in 0..2 {
            let thread = tandem.thread();
            assert!(is_compaction(&thread[2]) && thread.last().unwrap().starts_with(last), "{thread:?}");
            assert_eq!(
                thread.iter().filter(|item| item.starts_with("user")).collect::<Vec<_>>(),
                ["user: one", "user: big"]
            );
            tandem.run(&["quit"]);
        }
    }
}

#[test]
fn with_leave_a_turn_carries_on_when_the_limit_resets_even_after_a_restart() {
    let tandem = Tandem::with_agents().add_agent("codex");
    tandem.sandbox.model.rule(|said, _| {
        let seconds: u64 = last_words(said)?.strip_prefix("spent for ")?.parse().ok()?;
        let resets_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds;
        Some(Answer::Refusal(429, json!({"type": "usage_limit_reached", "message": "Spent", "resets_at": resets_at})))
    });
    let continues = || tandem.run(&["agent", "show", "ada"])["continues_at"].is_string();
    tandem.send("spent for 3600");
    assert_eq!((tandem.wait(), continues()), (11, false));

    tandem.run(&["settings", "set", "continue-after-limit", "true"]);
    tandem.send("spent for 3600");
    assert_eq!(tandem.wait(), 11);
    tandem.run(&["quit"]);
    assert!(continues());
    tandem.run(&["agent", "stop", "ada"]);
    assert!(!continues());

    tandem.send("spent for 3");
    eventually("it carries on", || tandem.thread().last().unwrap().starts_with("assistant: You said: Your last turn"));
    assert_eq!(tandem.wait(), 0);
}

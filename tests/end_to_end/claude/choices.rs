//! Models and permission modes.

use super::*;

#[test]
fn the_model_changes_in_the_running_process_and_returns_to_the_persons_own() {
    let tandem = Tandem::with_agents();
    write_json(&tandem, "claude/settings.json", json!({"model": "sonnet"}));
    tandem.sandbox.model.rule(|_, request| {
        let error = json!({"type": "not_found_error", "message": "model: nope"});
        (request["model"] == "nope").then_some(Answer::Refusal(404, error))
    });
    let tandem = claude_with(tandem, &["--model", "haiku"]);
    let uses = |model: &str| {
        tandem.exchange("hello");
        assert!(asked_model(&tandem).contains(model), "{}", asked_model(&tandem));
        tandem.actor("Ada")["pid"].clone()
    };
    let process = uses("haiku");
    set(&tandem, &["--model", "default"]);
    assert_eq!(uses("sonnet"), process);
    set(&tandem, &["--model", "opus"]);
    assert_eq!(uses("opus"), process);

    // A resumed session would go on with its last model.
    tandem.run(&["agent", "release", "ada"]);
    set(&tandem, &["--model", "default"]);
    uses("sonnet");
    assert_eq!(tandem.thread().len(), 8);
    assert_thread_survives_a_restart(&tandem);

    uses("sonnet");
    set(&tandem, &["--model", "nope"]);
    assert!(failure(&tandem, "not for another model").contains("nope"));
    assert!(!tandem.sandbox.model.requests().concat().contains("not for another model"));
}

#[test]
fn in_auto_what_cannot_be_reviewed_is_put_to_the_person() {
    let tandem = claude_with(Tandem::with_agents(), &["--permissions", "auto"]);
    assert!(asked(&tandem, "run: git init").starts_with("permission"));
    answer(&tandem, "allow");
    assert!(tandem.sandbox.path("project/.git").exists());
}

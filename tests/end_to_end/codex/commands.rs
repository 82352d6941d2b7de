//! Slash commands, custom prompts and skills.

use super::*;

#[test]
fn skills_and_custom_prompts_reach_the_model_and_show_as_typed() {
    let tandem = Tandem::with_agents();
    let skill = |name: &str| format!("---\nname: {name}\ndescription: A skill.\n---\nThe steps of {name}.");
    write(&tandem, "codex/skills/mine/SKILL.md", &skill("mine"));
    write(&tandem, "project/.agents/skills/ours/SKILL.md", &skill("ours"));
    write(&tandem, "codex/prompts/fix.md", "---\ndescription: Mends a file\n---\nMend $FILE with care.");
    let tandem = tandem.add_agent("codex");
    tandem.exchange("use $mine and $ours");
    assert!(["The steps of mine.", "The steps of ours."].iter().all(|steps| last_request(&tandem).contains(steps)));
    assert_eq!(tandem.exchange("/prompts:fix FILE='a b.rs'"), "assistant: You said: Mend a b.rs with care.");
    assert!(tandem.exchange("/init").starts_with("assistant: You said: Write an AGENTS.md"));
    assert_thread_survives_a_restart(&tandem);
    write(&tandem, "codex/skills/broken/SKILL.md", "No front matter.");
    tandem.run(&["agent", "warm", "ada"]);
    tandem.await_item("note: The skill ");
    assert!(tandem.exchange("/skills").contains("\n- `$ours`: A skill."));
}

#[test]
fn a_command_that_cannot_be_carried_out_never_goes_to_the_model() {
    let tandem = Tandem::with_agents();
    write(&tandem, "codex/prompts/fix.md", "Mend $FILE.");
    let tandem = tandem.add_agent("codex");
    for (command, remedy) in [("/model", "tandem agent set"), ("/fix", "FILE=VALUE"), ("/nothing", "put a word before")]
    {
        assert!(failure(&tandem, command).contains(remedy), "{:?}", tandem.thread());
    }
    assert!(tandem.sandbox.model.requests().is_empty());
    assert_eq!(tandem.exchange("/etc/hosts is odd"), "assistant: You said: /etc/hosts is odd");
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_review_is_codexs_own_and_a_steer_waits_for_it_or_a_stop() {
    let tandem = codex();
    assert_eq!(tandem.exchange("/review the parser"), "assistant: You said: the parser");
    assert_eq!(tandem.thread()[..2], ["user: /review the parser", "note: Review: the parser"]);
    tandem.send("/review hold the answer");
    crate::harness::eventually("the reviewer is asked", || last_request(&tandem).contains("hold the answer"));
    tandem.run(&["agent", "send", "ada", "next", "--now"]);
    tandem.run(&["agent", "stop", "ada"]);
    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.thread().pop().unwrap(), "assistant: You said: next");
    tandem.run(&["quit"]);
    assert!(!tandem.thread().contains(&"user: the parser".to_owned()), "{:?}", tandem.thread());
}

#[test]
fn a_new_conversation_forgets_the_old_one_and_lets_go_of_it() {
    let tandem = codex();
    tandem.exchange("one");
    let old = shown(&tandem)["session"].as_str().unwrap().to_owned();
    assert!(tandem.exchange("/new").contains("A new conversation starts here"));
    tandem.exchange("two");
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: two");
    assert!(last_request(&tandem).contains("running inside Tandem"));
    run_exec(&tandem, "project", &["resume", &old, "still there?"]);
    tandem.run(&["quit"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: two");
}

#[test]
fn compacting_is_a_turn_whose_note_has_the_sizes_and_the_briefing_outlasts_it() {
    let tandem = codex();
    tandem.sandbox.model.report_tokens(100_000);
    tandem.exchange("hello");
    assert_eq!(shown(&tandem)["context"]["used"], 100_001);
    tandem.sandbox.model.report_tokens(100);
    let note = tandem.exchange("/compact");
    let after = &shown(&tandem)["context"]["used"];
    assert_eq!(note, format!("note: The conversation was compacted, from 100001 to {after} tokens."));
    assert_eq!(tandem.run(&["agent", "read", "ada"])[2]["state"], "answered");
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread().pop().unwrap(), note);
    tandem.exchange("again");
    assert_eq!(last_request(&tandem).matches("running inside Tandem").count(), 1);
}

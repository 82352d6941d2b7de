//! What happens to agents and their messages when processes die.

use nix::sys::signal::Signal;

use crate::agents::start_long_command;
use crate::harness::{Tandem, eventually, for_each_provider, signal};

for_each_provider!(
    nothing_works_on_after_the_hub_is_killed_and_nothing_is_lost,
    an_open_request_is_not_taken_as_answered_when_the_hub_dies,
    a_killed_agent_is_restarted_without_its_orphans,
    a_panic_in_the_session_loses_no_message,
);

fn nothing_works_on_after_the_hub_is_killed_and_nothing_is_lost(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    let command = start_long_command(&tandem);
    tandem.run(&["agent", "send", "ada", "steered", "--now"]);
    tandem.send("queued");
    let (agent, requests) = (tandem.actor("Ada")["pid"].clone(), tandem.sandbox.model.requests().len());
    signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    eventually("the agent and its command end", || !signal(&agent, None) && !signal(&command, None));
    assert_eq!(tandem.sandbox.model.requests().len(), requests);

    assert_eq!(tandem.wait(), 0);
    let thread = tandem.thread();
    let asked: Vec<_> = thread.iter().filter(|item| item.starts_with("user")).collect();
    assert_eq!(asked, ["user: run: sh long.sh", "user: steered", "user: queued"], "{thread:?}");
    assert!(thread.iter().any(|item| item.starts_with("error: The turn was cut short")), "{thread:?}");
    assert!(thread.contains(&"assistant: You said: steered".to_owned()), "{thread:?}");
}

fn an_open_request_is_not_taken_as_answered_when_the_hub_dies(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.send("create a file called notes");
    assert_eq!(tandem.wait(), 10);
    tandem.run(&["agent", "send", "ada", "and this", "--now"]);
    let agent = tandem.actor("Ada")["pid"].clone();
    signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    eventually("the agent ends", || !signal(&agent, None));
    assert_eq!(tandem.sandbox.model.requests().len(), 1);

    assert_eq!(tandem.wait(), 0);
    assert_eq!(tandem.thread().pop().unwrap(), "assistant: You said: and this");
    assert!(!tandem.sandbox.path("project/notes").exists());
}

fn a_killed_agent_is_restarted_without_its_orphans(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.exchange("hello");
    let command = start_long_command(&tandem);
    tandem.expect_restart("Ada", |session| _ = signal(&session["pid"], Some(Signal::SIGKILL)));
    eventually("its command ends", || !signal(&command, None));
    assert_eq!(tandem.wait(), 11);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hello");
}

fn a_panic_in_the_session_loses_no_message(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider).holding_an_answer();
    for bystander in ["roster", "store", "snapshot"] {
        tandem.expect_restart(bystander, |_| drop(tandem.run(&["crash", bystander])));
    }
    assert_eq!(tandem.run(&["agent", "list"])[0]["state"], "working");
    tandem.send("next");
    tandem.expect_restart("Ada", |_| drop(tandem.run(&["crash", "Ada"])));
    assert_eq!(tandem.wait(), 0);
    let thread = tandem.thread();
    assert_eq!(thread.iter().filter(|item| *item == "user: hold the answer").count(), 1, "{thread:?}");
    assert_eq!(thread[thread.len() - 2..], ["user: next", "assistant: You said: next"]);
}

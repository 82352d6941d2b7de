//! Finding recorded sessions, and going on with them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Tandem, eventually, for_each_provider};

for_each_provider!(
    a_removed_agent_comes_back_from_its_folder_with_its_new_name,
    a_fork_goes_its_own_way,
    a_worktrees_sessions_are_listed_with_its_folder_and_go_on_there,
    a_session_whose_folder_is_gone_goes_on_in_another,
    a_session_that_runs_elsewhere_is_followed_and_not_written_to,
    a_long_thread_is_paged_from_its_end_with_its_marks_in_place,
);

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap()).collect()
}

fn a_removed_agent_comes_back_from_its_folder_with_its_new_name(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.exchange("mend the gutter");
    tandem.run(&["agent", "rename", "ada", "Roof \"work\""]);
    let listed = tandem.run(&["session", "list", "project", "--search", "GUTTER"]);
    assert_eq!((column(&listed, "title"), column(&listed, "provider")), (vec!["Roof \"work\""], vec![provider]));
    assert_eq!(tandem.run(&["session", "list", "project", "--search", "cellar"]), json!([]));
    assert_eq!(tandem.run(&["session", "recent"]), listed);

    let id = listed[0]["id"].as_str().unwrap();
    assert!(tandem.refusal(&["session", "import", "project", id]).contains("already the agent"));
    tandem.run(&["agent", "remove", "roof \"work\""]);
    tandem.run(&["session", "rename", "project", &id[id.len() - 8..], "Ada"]);
    assert_eq!(tandem.run(&["session", "import", "project", id])["name"], "Ada");
    assert_eq!(tandem.thread(), ["user: mend the gutter", "assistant: You said: mend the gutter"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: mend the gutter");
    assert_eq!(tandem.run(&["status"])["problems"], json!([]));
}

fn a_fork_goes_its_own_way(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    assert!(tandem.refusal(&["agent", "fork", "ada"]).contains("no conversation"));
    tandem.exchange("shared");
    assert!(tandem.refusal(&["agent", "fork", "ada", "ada"]).contains("already an agent"));
    assert_eq!(tandem.run(&["agent", "fork", "ada"])["name"], "Ada 2");
    assert!(column(&tandem.run(&["session", "list", "project"]), "title").contains(&"Ada 2"));
    tandem.exchange("only in the original");
    tandem.run(&["agent", "remove", "ada"]);
    tandem.run(&["agent", "rename", "ada 2", "Ada"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: shared");
    assert!(!tandem.sandbox.model.requests().last().unwrap().contains("only in the original"));
    assert_eq!(tandem.thread().len(), 4);
    assert_eq!(column(&tandem.run(&["session", "list", "project"]), "id").len(), 2);
}

fn a_worktrees_sessions_are_listed_with_its_folder_and_go_on_there(provider: &str) {
    let tandem = Tandem::with_agents();
    let set_up = "git init -q main && cd main && git -c user.name=t -c user.email=t@localhost commit -q --allow-empty -m start \
        && git worktree add -q ../project";
    assert!(tandem.sandbox.command("sh").args(["-c", set_up]).status().unwrap().success());
    let tandem = tandem.add_agent(provider);
    tandem.exchange("on the branch");
    tandem.run(&["agent", "remove", "ada"]);
    tandem.run(&["folder", "remove", "project"]);
    assert_eq!(tandem.run(&["session", "list", "home"]), json!([]));
    let listed = tandem.run(&["session", "list", "main"]);
    let imported = tandem.run(&["session", "import", "main", column(&listed, "id")[0], "--name", "Ada"]);
    assert_eq!(imported["folder"], json!(tandem.sandbox.path("project")));
    assert_eq!(column(&tandem.run(&["folder", "list"]), "trust"), ["undecided"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: on the branch");
}

fn a_session_whose_folder_is_gone_goes_on_in_another(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.exchange("homeless");
    tandem.run(&["agent", "release", "ada"]);
    tandem.run(&["agent", "remove", "ada"]);
    std::fs::rename(tandem.sandbox.path("project"), tandem.sandbox.path("moved")).unwrap();
    let recent = tandem.run(&["session", "recent"]);
    tandem.run(&["session", "import", "moved", column(&recent, "id")[0], "--name", "Ada"]);
    assert_eq!(tandem.thread(), ["user: homeless", "assistant: You said: homeless"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: homeless");
    crate::steps::assert_thread_survives_a_restart(&tandem);
}

/// The other program is a second hub's agent: the provider's real binary, with the session open.
fn a_session_that_runs_elsewhere_is_followed_and_not_written_to(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    tandem.exchange("here");
    let id = tandem.run(&["agent", "show", "ada"])["session"].as_str().unwrap().to_owned();
    tandem.run(&["agent", "release", "ada"]);

    let other = OtherHub(&tandem);
    other.run(&["session", "import", "project", &id, "--name", "Bo"]);
    other.say("there");
    assert_eq!(tandem.run(&["session", "list", "project"])[0]["elsewhere"], true);
    let mut follower = tandem.command(&["--json", "agent", "follow", "ada"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut followed = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(followed.any(|line| line.contains("You said: there")));
    other.say("and again");
    assert!(followed.any(|line| line.contains("You said: and again")));
    assert!(tandem.refusal(&["agent", "send", "ada", "not now"]).contains("Another program has"));
    assert!(!tandem.sandbox.model.requests().concat().contains("not now"));

    drop(other);
    eventually("it is free again", || tandem.run(&["agent", "list"])[0]["elsewhere"] == false);
    assert_eq!(tandem.exchange("back"), "assistant: You said: back");
    assert!(tandem.sandbox.model.requests().last().unwrap().contains("You said: and again"));
    let asked: Vec<_> = tandem.thread().into_iter().filter(|item| item.starts_with("user")).collect();
    assert_eq!(asked, ["here", "there", "and again", "not now", "back"].map(|text| format!("user: {text}")));
    tandem.run(&["quit"]);
    assert!(follower.wait().unwrap().success());
}

struct OtherHub<'a>(&'a Tandem);

impl OtherHub<'_> {
    fn run(&self, arguments: &[&str]) {
        let output = self.0.command(arguments).env("TANDEM_HOME", self.0.sandbox.path("other")).output().unwrap();
        assert!(output.status.success() || std::thread::panicking(), "{output:?}");
    }

    fn say(&self, text: &str) {
        self.run(&["agent", "send", "bo", text]);
        self.run(&["agent", "wait", "bo"]);
    }
}

impl Drop for OtherHub<'_> {
    fn drop(&mut self) {
        self.run(&["quit"]);
    }
}

fn a_long_thread_is_paged_from_its_end_with_its_marks_in_place(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider);
    for turn in 0..36 {
        tandem.send(&if turn % 11 == 2 { format!("{turn}: fail with 401") } else { turn.to_string() });
    }
    assert_eq!(tandem.wait(), 11);
    let live = tandem.thread();
    tandem.run(&["quit"]);

    let mut paged = tandem.run(&["agent", "read", "ada", "--last", "7"]).as_array().unwrap().clone();
    loop {
        let earlier =
            tandem.run(&["agent", "read", "ada", "--last", "7", "--before", paged[0]["id"].as_str().unwrap()]);
        paged.splice(..0, earlier.as_array().unwrap().clone());
        if earlier == json!([]) {
            break;
        }
    }
    assert_eq!(json!(paged), tandem.run(&["agent", "read", "ada"]));
    assert_eq!((tandem.thread(), paged.len()), (live, 72));
}

#[test]
fn a_command_that_its_provider_does_not_record_keeps_its_place() {
    let tandem = Tandem::with_agents().add_agent("codex");
    tandem.exchange("one");
    crate::steps::failure(&tandem, "/status");
    ["/compact", "two", "/review the parser", "three"].into_iter().for_each(|text| drop(tandem.exchange(text)));
    crate::steps::assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_codex_session_without_its_first_line_says_so() {
    let tandem = Tandem::with_agents().add_agent("codex");
    tandem.exchange("one");
    tandem.run(&["quit"]);
    let cut = "for file in codex/sessions/*/*/*/*; do { echo '{\"time'; tail -n +2 $file; } >cut; cat cut >$file; done";
    assert!(tandem.sandbox.command("sh").args(["-c", cut]).status().unwrap().success());
    assert!(crate::steps::failure(&tandem, "two").contains("The first line of"), "{:?}", tandem.thread());
}

/// Gemini CLI, with what it says of itself altered on the way.
#[test]
fn the_thread_of_an_agent_that_cannot_replay_it_is_kept() {
    let mut tandem = Tandem::with_agents();
    let gemini = tandem.sandbox.add_acp_agent("gemini");
    let filter = r#"require("readline").createInterface(process.stdin)
        .on("line", (line) => console.log(line.replace(/"loadSession":true/, '"loadSession":false')))"#;
    crate::steps::write(&tandem, "filter.js", filter);
    let line = format!("sh -c '{gemini} | node {}'", tandem.sandbox.path("filter.js").display());
    tandem.run(&["settings", "set", "acp.plain", &line]);
    let tandem = tandem.add_agent("plain");
    tandem.exchange("one");
    crate::steps::asked(&tandem, "run: touch made");
    crate::steps::answer(&tandem, "allow");
    crate::steps::assert_thread_survives_a_restart(&tandem);
    assert_eq!(tandem.exchange("two"), "assistant: You said: two");
    assert!(tandem.thread().iter().any(|item| item.starts_with("note: A new conversation")));
    crate::steps::assert_thread_survives_a_restart(&tandem);
}

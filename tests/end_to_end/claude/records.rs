//! Claude Code's own store, shared with its command line.

use std::path::PathBuf;

use super::*;

fn file(tandem: &Tandem, id: &str) -> PathBuf {
    let project = fs::read_dir(tandem.sandbox.path("claude/projects")).unwrap().next().unwrap().unwrap();
    project.path().join(format!("{id}.jsonl"))
}

#[test]
fn a_session_goes_from_the_command_line_to_tandem_and_back_with_its_whole_context() {
    let tandem = Tandem::with_agents();
    let (id, _) = run_cli(&tandem, "project", &["one"]);
    import(&tandem, &id);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: one");
    assert!(last_request(&tandem).contains("running inside Tandem"));

    // Nothing is locked, and the warm process would branch off from before this.
    assert_eq!(run_cli(&tandem, "project", &["--resume", &id, "three"]).0, id);
    assert!(last_request(&tandem).contains("You began with: one"));
    tandem.exchange("four");
    assert!(last_request(&tandem).contains("You said: three"));
    assert_eq!(tandem.thread().len(), 8);

    let copy = tandem.run(&["session", "fork", "project", &id, "--name", "Twin"]);
    let copy = tandem.run(&["agent", "show", copy["name"].as_str().unwrap()])["session"].take();
    let (copy, before) = (copy.as_str().unwrap(), fs::read(file(&tandem, &id)).unwrap());
    assert_eq!(run_cli(&tandem, "project", &["--resume", copy, "five"]).0, copy);
    assert!(last_request(&tandem).contains("You said: four"));
    assert!(!String::from_utf8(fs::read(file(&tandem, &id)).unwrap()[before.len()..].into()).unwrap().contains("five"));
}

#[test]
fn a_session_that_the_command_line_runs_is_elsewhere_until_that_is_killed() {
    let tandem = Tandem::with_agents();
    let mut running = cli(&tandem, "project", &["hold the answer"]).spawn().unwrap();
    let listed = || tandem.run(&["session", "list", "project", "--provider", "claude"])[0].clone();
    eventually("it is listed", || listed()["title"] == "hold the answer");
    assert_eq!(listed()["elsewhere"], true);
    import(&tandem, listed()["id"].as_str().unwrap());
    assert!(tandem.refusal(&["agent", "send", "ada", "not now"]).contains("Another program has"));

    running.kill().unwrap();
    running.wait().unwrap();
    // Its note stays, and its number goes to another process.
    let note = |pid: u32| tandem.sandbox.path(format!("claude/sessions/{pid}.json"));
    let mut later = tandem.sandbox.command("sleep").arg("600").spawn().unwrap();
    fs::copy(note(running.id()), note(later.id())).unwrap();
    let elsewhere = listed()["elsewhere"].take();
    later.kill().and_then(|()| later.wait()).unwrap();
    assert_eq!(elsewhere, false);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hold the answer");
}

#[test]
fn a_damaged_line_costs_only_itself_and_a_name_outlasts_a_half_written_one() {
    let tandem = Tandem::with_agents();
    let (id, _) = run_cli(&tandem, "project", &["--name", "Old", "one"]);
    run_cli(&tandem, "project", &["--resume", &id, "two"]);
    let path = file(&tandem, &id);
    let whole = fs::read_to_string(&path).unwrap();
    let is_answer = |line: &str| line.contains("You said: one") && line.contains(r#""type":"assistant""#);
    let lines: Vec<&str> = whole.lines().map(|line| if is_answer(line) { &line[..90] } else { line }).collect();
    fs::write(&path, format!("{}\n{{\"type\":\"new\",\"uuid\":7}}\n{{\"parentUuid\":\"ha", lines.join("\n"))).unwrap();
    fs::write(path.with_file_name("11111111-1111-4111-8111-111111111111.jsonl"), b"\xff\0\n").unwrap();

    let titles = || {
        let listed = tandem.run(&["session", "list", "project", "--provider", "claude"]);
        json!(listed.as_array().unwrap().iter().map(|it| [&it["title"], &it["first_prompt"]]).collect::<Vec<_>>())
    };
    assert_eq!(titles(), json!([["Old", "one"]]));
    tandem.run(&["session", "rename", "project", &id, "New \"name\""]);
    import(&tandem, &id);
    assert_eq!(tandem.thread(), ["user: one", "user: two", "assistant: You said: two"]);
    assert_eq!(run_cli(&tandem, "project", &["--resume", "New \"name\"", "three"]).0, id);
    assert_eq!(titles(), json!([["New \"name\"", "one"]]));
}

#[test]
fn a_working_agent_is_renamed_by_its_process_and_an_idle_one_in_its_file() {
    let tandem = claude().holding_an_answer();
    let title = || tandem.run(&["session", "list", "project", "--provider", "claude"])[0]["title"].clone();
    eventually("it is recorded", || title() == "hold the answer");
    let id = shown(&tandem)["session"].as_str().unwrap().to_owned();
    tandem.run(&["session", "rename", "project", &id, "Busy"]);
    eventually("it is renamed", || title() == "Busy");
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    tandem.run(&["session", "rename", "project", &id, "Idle"]);
    tandem.exchange("hello");
    tandem.run(&["agent", "release", "ada"]);
    assert_eq!(title(), "Idle");
}

#[test]
fn a_conversation_that_claude_code_has_lost_starts_afresh() {
    let tandem = claude();
    tandem.exchange("one");
    tandem.run(&["agent", "release", "ada"]);
    let path = file(&tandem, shown(&tandem)["session"].as_str().unwrap());
    fs::remove_file(&path).unwrap();
    assert!(tandem.refusal(&["agent", "fork", "ada"]).contains("no record"));
    fs::write(path, "{\"type\":\"queue-operation\"}\n").unwrap();
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: what did I say first?");
}

#[test]
fn the_session_of_a_worktree_that_claude_code_has_removed_goes_on_in_its_folder() {
    let tandem = Tandem::with_agents();
    let (id, _) = run_cli(&tandem, "project/.claude/worktrees/idea", &["one"]);
    fs::remove_dir_all(tandem.sandbox.path("project/.claude")).unwrap();
    import(&tandem, &id);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: one");
    assert_thread_survives_a_restart(&tandem);
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 1);
}

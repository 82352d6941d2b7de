//! Codex's own store of sessions.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use super::*;
use crate::harness::eventually;

fn titles(tandem: &Tandem, arguments: &[&str]) -> Vec<String> {
    let sessions = tandem.run(&[&["session"], arguments, &["--provider", "codex"]].concat());
    sessions.as_array().unwrap().iter().map(|session| session["title"].as_str().unwrap().to_owned()).collect()
}

fn rollouts(tandem: &Tandem) -> Vec<PathBuf> {
    let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    within(tandem.sandbox.path("codex/sessions")).flat_map(within).flat_map(within).flat_map(within).collect()
}

fn git(tandem: &Tandem, folder: &str, arguments: &[&str]) {
    let status = tandem.sandbox.command("git").current_dir(tandem.sandbox.folder(folder)).args(arguments).status();
    assert!(status.unwrap().success());
}

#[test]
fn a_session_goes_from_the_cli_to_tandem_and_back_and_forth() {
    let tandem = Tandem::with_agents();
    let id = run_exec(&tandem, "project", &["one"]);
    import(&tandem, &id);
    tandem.exchange("two");
    assert!(last_request(&tandem).contains("running inside Tandem"));
    assert!(!exec(&tandem, "project", &["resume", &id, "too soon"]).output().unwrap().status.success());

    let released = tandem.run(&["agent", "release", "ada"]);
    assert!(released["command"].as_str().unwrap().ends_with(&format!("codex resume {id}")));
    assert_eq!(run_exec(&tandem, "project", &["resume", &id, "three"]), id);
    assert!(["You said: one", "You said: two"].iter().all(|words| last_request(&tandem).contains(words)));

    tandem.exchange("four");
    let request = last_request(&tandem);
    assert!(request.contains("You said: three") && request.matches("running inside Tandem").count() == 1);
    let turn = |words| [format!("user: {words}"), format!("assistant: You said: {words}")];
    assert_eq!(tandem.thread(), ["one", "two", "three", "four"].map(turn).concat());
    assert_eq!(rollouts(&tandem).len(), 1);
}

#[test]
fn a_session_that_the_cli_has_open_is_followed_and_can_be_forked_but_not_written() {
    let tandem = Tandem::with_agents();
    let mut cli =
        exec(&tandem, "project", &["hold the answer"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it is listed", || titles(&tandem, &["list", "project"]) == ["hold the answer"]);
    let session = &tandem.run(&["session", "list", "project"])[0];
    assert_eq!(session["elsewhere"], true);
    import(&tandem, session["id"].as_str().unwrap());
    assert!(tandem.refusal(&["agent", "send", "ada", "me too"]).contains("Another program"));
    tandem.run(&["agent", "fork", "ada", "Twin"]);
    assert_eq!(tandem.run(&["agent", "read", "twin"])[0]["text"], "hold the answer");

    tandem.sandbox.model.release();
    assert!(cli.wait().unwrap().success());
    tandem.await_item("assistant: The first half, and the second.");
    assert_eq!(tandem.exchange("now me"), "assistant: You said: now me");
    let sessions = tandem.run(&["session", "list", "project"]);
    assert!(sessions.as_array().unwrap().iter().all(|session| session["elsewhere"] == false), "{sessions}");
}

#[test]
fn names_are_kept_by_codex_also_in_the_middle_of_a_turn_and_a_fork_goes_its_own_way() {
    let tandem = codex();
    tandem.send("hold the answer");
    tandem.await_item("assistant: The first half,");
    tandem.run(&["agent", "rename", "ada", "ADA"]);
    eventually("the name is kept", || titles(&tandem, &["list", "project"]) == ["ADA"]);
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);

    tandem.run(&["agent", "fork", "ada", "Twin"]);
    tandem.run(&["agent", "send", "twin", "what did I say first?"]);
    tandem.run(&["agent", "wait", "twin"]);
    assert_eq!(tandem.run(&["agent", "read", "twin"])[3]["text"], "You began with: hold the answer");
    tandem.run(&["agent", "rename", "twin", "Other"]);
    assert_eq!(titles(&tandem, &["list", "project"]), ["Other", "ADA"]);
    tandem.run(&["quit"]);
    assert_eq!(tandem.thread().len(), 2);
}

#[test]
fn a_folder_lists_codexs_worktrees_of_it_and_recent_lists_all() {
    let tandem = Tandem::with_agents();
    let places =
        [("project", "ours"), ("codex/worktrees/a1/project", "ours"), ("codex/worktrees/b2/project", "theirs")];
    let ids = places.map(|(folder, origin)| {
        git(&tandem, folder, &["init", "--quiet"]);
        git(&tandem, folder, &["remote", "add", "origin", &format!("/repositories/{origin}.git")]);
        run_exec(&tandem, folder, &[&format!("in {folder}")])
    });
    let newest_first = places.map(|(folder, _)| format!("in {folder}")).into_iter().rev().collect::<Vec<_>>();
    assert_eq!(titles(&tandem, &["recent"]), newest_first);
    fs::remove_dir_all(tandem.sandbox.path("codex/worktrees/a1")).unwrap();
    assert_eq!(titles(&tandem, &["list", "project"]), newest_first[1..]);
    import(&tandem, &ids[1]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: in codex/worktrees/a1/project");
}

#[test]
fn files_that_were_copied_in_are_listed_in_full_and_a_damaged_line_costs_only_itself() {
    let tandem = Tandem::with_agents();
    let id = run_exec(&tandem, "project", &["one"]);
    run_exec(&tandem, "project", &["resume", &id, "two"]);
    let original = rollouts(&tandem).remove(0);
    let damage = |line: &str| if line.contains("You said: one") { line[..100].to_owned() } else { line.to_owned() };
    let damaged = fs::read_to_string(&original).unwrap().lines().map(damage).collect::<Vec<_>>().join("\n") + "\n{\"ha";
    let copy_id = |number: usize| format!("{}{number:012}", &id[..24]);
    for number in 0..110 {
        let path = original.to_str().unwrap().replace(&id, &copy_id(number));
        fs::write(path, damaged.replace(&id, &copy_id(number))).unwrap();
    }
    assert_eq!(titles(&tandem, &["list", "project"]).len(), 111);
    import(&tandem, &copy_id(7));
    assert_eq!(tandem.thread(), ["user: one", "user: two", "assistant: You said: two"]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: one");
}

/// Has another client begin a thread that is kept in the way of older versions of Codex, and returns its id.
fn begin_legacy_thread(tandem: &Tandem, turns: usize) -> String {
    let mut server = tandem.sandbox.command(tandem.sandbox.path("bin/codex"));
    server.arg("app-server").current_dir(tandem.sandbox.folder("project")).stderr(Stdio::null());
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut call = |method: &str, params: Value, until: &str| {
        writeln!(input, "{}", json!({"id": 1, "method": method, "params": params})).unwrap();
        output.by_ref().map(Result::unwrap).find(|line| line.contains(until)).unwrap().parse::<Value>().unwrap()
    };
    let client = json!({"clientInfo": {"name": "old", "version": "1"}, "capabilities": {"experimentalApi": true}});
    call("initialize", client, "\"result\"");
    let thread = call("thread/start", json!({"historyMode": "legacy"}), "\"result\"")["result"]["thread"]["id"].take();
    for turn in 0..turns {
        call(
            "turn/start",
            json!({"threadId": thread, "input": [{"type": "text", "text": turn.to_string()}]}),
            "turn/completed",
        );
    }
    drop(input);
    server.wait().unwrap();
    thread.as_str().unwrap().to_owned()
}

#[test]
fn a_thread_from_an_older_codex_is_paged_and_goes_on() {
    let tandem = Tandem::with_agents();
    import(&tandem, &begin_legacy_thread(&tandem, 32));
    let turn = |turn: usize| [format!("user: {turn}"), format!("assistant: You said: {turn}")];
    assert_eq!(tandem.thread(), (0..32).flat_map(turn).collect::<Vec<_>>());
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: 0");
    assert_thread_survives_a_restart(&tandem);
}

#[test]
fn a_steer_is_known_as_one_though_its_turn_began_on_an_earlier_page() {
    let tandem = codex();
    tandem.sandbox.model.rule(|said, _| {
        let message = |number| {
            let content = json!([{"type": "output_text", "text": format!("Step {number}")}]);
            let item =
                json!({"type": "message", "id": format!("step_{number}"), "role": "assistant", "content": content});
            (tandem_fixtures::Pace::Now, json!({"type": "response.output_item.done", "item": item}))
        };
        let end = (tandem_fixtures::Pace::OnRelease, json!({"type": "response.completed", "response": {"id": "r"}}));
        (said.len() == 1).then(|| tandem_fixtures::Answer::Events((0..70).map(message).chain([end]).collect()))
    });
    tandem.send("work");
    tandem.await_item("assistant: Step 69");
    tandem.run(&["agent", "send", "ada", "and this", "--now"]);
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);
    assert_thread_survives_a_restart(&tandem);
    let thread = tandem.run(&["agent", "read", "ada"]);
    assert_eq!([&thread[0]["steered"], &thread[71]["steered"]], [false, true]);
}

#[test]
fn probes_and_a_warmed_agent_leave_no_session_behind() {
    let tandem = codex();
    tandem.run(&["accounts"]);
    tandem.run(&["agent", "warm", "ada"]);
    assert_eq!(shown(&tandem)["awake"], true);
    tandem.run(&["agent", "rename", "ada", "ADA"]);
    tandem.run(&["quit"]);
    assert_eq!((rollouts(&tandem), tandem.sandbox.model.requests()), (vec![], vec![]));
}

#[test]
fn a_folder_without_sessions_is_listed_without_starting_codex() {
    let tandem = Tandem::with_agents();
    run_exec(&tandem, "elsewhere", &["hello"]);
    let program = tandem.sandbox.path("bin/codex");
    fs::remove_file(&program).unwrap();
    std::os::unix::fs::symlink("/usr/bin/false", program).unwrap();
    let complaint = |folder: &str| {
        tandem.sandbox.folder(folder);
        String::from_utf8(tandem.output(&["session", "list", folder, "--provider", "codex"]).stderr).unwrap()
    };
    assert!(complaint("elsewhere").contains("Codex did not answer") && !complaint("project").contains("Codex"));
}

#[test]
fn an_archived_session_is_still_shown_and_says_how_to_go_on() {
    let tandem = codex();
    tandem.exchange("hello");
    let (id, live) = (shown(&tandem)["session"].take(), tandem.thread());
    tandem.run(&["quit"]);
    let archived =
        tandem.sandbox.command(tandem.sandbox.path("bin/codex")).args(["archive", id.as_str().unwrap()]).output();
    assert!(archived.unwrap().status.success());
    assert_eq!(tandem.thread(), live);
    assert!(failure(&tandem, "again").contains("codex unarchive"));
}

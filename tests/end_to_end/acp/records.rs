use std::fs;
use std::path::PathBuf;

use super::{BRIEFING, cli, grok};
use crate::harness::Tandem;
use crate::steps::*;

fn updates(tandem: &Tandem, id: &str) -> PathBuf {
    let groups = fs::read_dir(tandem.sandbox.path("grok/sessions")).unwrap().flatten();
    groups.map(|group| group.path().join(id).join("updates.jsonl")).find(|file| file.exists()).unwrap()
}

#[test]
fn a_session_goes_from_the_cli_to_tandem_and_back() {
    let tandem = Tandem::with_agents();
    cli(&tandem, "project", &["grok", "-p", "begun there"]);
    let listed = tandem.run(&["session", "list", "project"])[0].take();
    assert_eq!(listed["first_prompt"], "begun there");
    let id = listed["id"].as_str().unwrap();
    import(&tandem, id);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: begun there");
    assert!(last_request(&tandem).contains(BRIEFING));

    // Tandem's process still has the session, and must not write on from where it was.
    cli(&tandem, "project", &["grok", "--resume", id, "-p", "back there"]);
    assert!(last_request(&tandem).contains("You began with: begun there"));
    tandem.exchange("and here again");
    assert!(last_request(&tandem).contains("You said: back there"));
    assert_eq!(last_request(&tandem).matches(BRIEFING).count(), 1);
    let asked: Vec<_> = tandem.thread().into_iter().filter(|item| item.starts_with("user")).collect();
    let said = ["begun there", "what did I say first?", "back there", "and here again"];
    assert_eq!(asked, said.map(|text| format!("user: {text}")));

    tandem.run(&["agent", "rename", "ada", "Gutters"]);
    tandem.run(&["agent", "new", "Unused", "--provider", "grok", "--folder", "project"]);
    tandem.run(&["agent", "warm", "unused"]);
    let own_list = cli(&tandem, "project", &["grok", "sessions", "list"]);
    assert!(own_list.contains("Gutters") && own_list.matches("local").count() == 1, "{own_list}");
}

#[test]
fn a_damaged_or_half_written_line_costs_that_line() {
    let tandem = grok();
    ["one", "two"].into_iter().for_each(|text| drop(tandem.exchange(text)));
    let file = updates(&tandem, shown(&tandem)["session"].as_str().unwrap());
    tandem.run(&["quit"]);
    let damaged = fs::read_to_string(&file).unwrap().replace("You said: one\"", "\0");
    let unknown = r#"{"params":{"update":{"sessionUpdate":"of_the_future","content":7}}}"#;
    fs::write(&file, format!("{unknown}\n{damaged}{{\"params\":{{\"upd")).unwrap();
    assert_eq!(tandem.thread(), ["user: one", "user: two", "assistant: You said: two"]);
    assert_eq!(tandem.run(&["session", "recent"])[0]["first_prompt"], "one");
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: one");
    assert_thread_survives_a_restart(&tandem);

    tandem.run(&["quit"]);
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: what did I say first?");
    assert_eq!(last_request(&tandem).matches(BRIEFING).count(), 1);
}

#[test]
fn a_record_that_grok_cannot_resume_is_still_listed_and_read_and_is_called_damaged() {
    let tandem = Tandem::with_agents();
    cli(&tandem, "project", &["grok", "-p", "begun"]);
    let id = tandem.run(&["session", "list", "project"])[0]["id"].as_str().unwrap().to_owned();
    let file = updates(&tandem, &id);
    let (folder, summary) = (file.parent().unwrap().to_str().unwrap(), file.with_file_name("summary.json"));
    let whole = fs::read(&summary).unwrap();
    fs::write(&summary, &whole[..40]).unwrap();
    fs::write(&file, fs::read_to_string(&file).unwrap().replacen("\"begun\"", "\"beg", 1)).unwrap();
    import(&tandem, &id);
    assert_eq!(tandem.thread(), ["assistant: You said: begun"]);
    for problem in [failure(&tandem, "hello"), tandem.refusal(&["agent", "fork", "ada"])] {
        assert!(
            [folder, "is damaged", "Restore its summary.json"].iter().all(|part| problem.contains(part)),
            "{problem}"
        );
    }
    fs::write(&summary, whole).unwrap();
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: begun");
}

/// It needs the `script` of util-linux for a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_session_that_is_open_in_groks_own_terminal_is_not_written_to() {
    use std::process::Stdio;

    use nix::sys::signal::Signal;

    use crate::harness::{eventually, signal};

    let tandem = grok();
    tandem.exchange("here");
    let line = format!("stty rows 40 cols 100; exec grok --resume {}", shown(&tandem)["session"].as_str().unwrap());
    let mut terminal = tandem.sandbox.command("script");
    terminal.args(["-qec", &line, "/dev/null"]).env("TERM", "xterm").current_dir(tandem.sandbox.path("project"));
    let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut pid = serde_json::Value::Null;
    eventually("it is registered", || {
        let register = fs::read(tandem.sandbox.path("grok/active_sessions.json")).unwrap_or_default();
        pid = serde_json::from_slice::<serde_json::Value>(&register).unwrap_or_default()[0]["pid"].clone();
        pid.is_u64()
    });
    let refusal = tandem.output(&["agent", "send", "ada", "not now"]);
    // Killed, it leaves its entry behind.
    signal(&pid, Some(Signal::SIGKILL));
    terminal.wait().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("Another program has"), "{refusal:?}");
    assert_eq!(tandem.exchange("now"), "assistant: You said: now");
}

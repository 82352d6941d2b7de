//! Models and permission modes.

use std::os::unix::process::CommandExt;
use std::path::Path;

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

/// Root's own folders are closed to others, so the programs are put in the sandbox.
fn serve_as_nobody(tandem: &Tandem) -> std::process::Child {
    const NOBODY: u32 = 65534;
    let owner = format!("{NOBODY}:{NOBODY}");
    assert!(tandem.sandbox.command("chown").args(["-Rh", &owner, "."]).status().unwrap().success());
    let claude = tandem.sandbox.path("bin/claude").canonicalize().unwrap();
    for (program, name) in [(&*claude, "bin/claude"), (Path::new(env!("CARGO_BIN_EXE_tandem")), "bin/tandem")] {
        let copy = tandem.sandbox.path(name);
        let _ = fs::remove_file(&copy);
        if fs::hard_link(program, &copy).is_err() {
            assert!(Command::new("cp").arg(program).arg(copy).status().unwrap().success());
        }
    }
    let mut hub = tandem.sandbox.command(tandem.sandbox.path("bin/tandem"));
    let hub = hub.arg("serve").uid(NOBODY).gid(NOBODY).stdout(Stdio::null()).spawn().unwrap();
    let socket = tandem.sandbox.path("data/hub.sock");
    eventually("the hub listens", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
    hub
}

#[test]
fn yolo_is_refused_to_root_asks_others_nothing_and_can_be_left() {
    let tandem = claude_with(Tandem::with_agents(), &["--permissions", "yolo"]);
    let hub = nix::unistd::getuid().is_root().then(|| {
        assert!(failure(&tandem, "hello").contains("refuses YOLO to root"));
        tandem.run(&["quit"]);
        serve_as_nobody(&tandem)
    });
    tandem.exchange("create a file called one");
    assert!(tandem.sandbox.path("project/one").exists());

    assert_eq!(tandem.exchange("/plan think"), "assistant: You said: think");
    asked(&tandem, "create a file called early");
    answer(&tandem, "deny");
    asking::propose(&tandem, "Do it");
    answer(&tandem, "allow");
    tandem.exchange("create a file called two");

    // Leaving takes hold at once, even while background work keeps the process.
    tandem.exchange(&call("Bash", json!({"command": "sleep 600", "run_in_background": true})));
    set(&tandem, &["--permissions", "ask"]);
    asked(&tandem, "create a file called three");
    tandem.run(&["agent", "stop", "ada"]);
    eventually("it rests", || shown(&tandem)["background"] == 0 && tandem.wait() == 0);
    set(&tandem, &["--permissions", "yolo"]);
    tandem.exchange("create a file called four");
    tandem.run(&["quit"]);
    hub.into_iter().for_each(|mut hub| assert!(hub.wait().unwrap().success()));
}

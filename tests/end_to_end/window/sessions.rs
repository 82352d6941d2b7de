//! Picking up what was begun in a provider's own program.

use std::process::Stdio;

use super::Desktop;
use crate::harness::{Tandem, eventually};

#[test]
fn a_session_from_the_command_line_is_found_renamed_trusted_continued_forked_and_removed() {
    let desktop = Desktop::start(Tandem::with_agents());
    let (tandem, sandbox) = (&desktop.tandem, &desktop.tandem.sandbox);
    for prompt in ["mend the gutter", "paint the door"] {
        let mut codex = sandbox.command(sandbox.path("bin/codex"));
        codex.args(["exec", "--skip-git-repo-check", prompt]).current_dir(sandbox.folder("project"));
        assert!(codex.stdin(Stdio::null()).output().unwrap().status.success());
    }
    let hooks = r#"{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}"#;
    std::fs::write(sandbox.folder("project/.codex").join("hooks.json"), hooks).unwrap();

    let window = desktop.open_window("Welcome");
    desktop.press("ctrl+r");
    desktop.await_title("Sessions");
    desktop.write("GUTTER");
    eventually("it is imported", || {
        desktop.press("Return");
        desktop.title() == "mend the gutter"
    });
    desktop.press("F2");
    desktop.await_title("Rename agent");
    desktop.enter("Ada");
    desktop.await_title("Ada");

    desktop.enter("what did I say first?");
    tandem.await_item("permission: Wants to load this folder's own hooks");
    desktop.catch_up();
    assert!(!sandbox.path("project/hooked").exists());
    desktop.press("ctrl+y");
    desktop.await_answer("You began with: mend the gutter");
    assert!(sandbox.path("project/hooked").exists());

    desktop.await_title("ADA");
    let choose_from_menu = |arrow| {
        for key in ["ctrl+period", arrow, "Return"] {
            desktop.press(key);
            window.await_rest();
        }
    };
    choose_from_menu("Down");
    desktop.await_title("ADA 2");
    desktop.await_answer("You began with: mend the gutter");

    choose_from_menu("Up");
    desktop.await_title("Remove ADA 2?");
    desktop.press("Return");
    desktop.await_title("ADA");
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 3);
}

use serde_json::json;

use super::{cli, grok, mcp_server};
use crate::harness::{Tandem, eventually};
use crate::steps::*;

#[test]
fn a_folders_programs_run_only_once_it_is_trusted_and_then_as_in_the_cli() {
    let tandem = grok();
    // Grok looks for hooks only in a repository.
    assert!(tandem.sandbox.command("git").args(["init", "-q", "project"]).status().unwrap().success());
    let hook = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}});
    write(&tandem, "project/.grok/hooks/start.json", &hook.to_string());
    write(&tandem, "project/.grok/config.toml", &mcp_server(&tandem, "folders"));
    write(&tandem, "project/AGENTS.md", "Mind the gap.");
    write(&tandem, "project/.grok/skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets\n---\nBow deeply.");
    write(&tandem, "grok/skills/wave/SKILL.md", "---\nname: wave\ndescription: Waves\n---\nUse both hands.");
    let ran = || ["project/hooked", "folders-started"].map(|file| tandem.sandbox.path(file).exists());

    tandem.run(&["folder", "trust", "project", "--revoke"]);
    tandem.exchange("/wave");
    assert!(last_request(&tandem).contains("Use both hands."));
    tandem.run(&["session", "list", "project"]);
    tandem.run(&["agent", "rename", "ada", "ADA"]);
    tandem.run(&["agent", "fork", "ada"]);
    assert_eq!(ran(), [false; 2]);

    tandem.run(&["folder", "trust", "project"]);
    tandem.exchange("/greet Bo");
    eventually("both run", || ran() == [true; 2]);
    assert!(last_request(&tandem).contains("Bow deeply."));
    assert!(tandem.exchange("/session-info").contains("Working directory"));
    assert_thread_survives_a_restart(&tandem);
    assert!(!tandem.sandbox.path("grok/trusted_folders.toml").exists());

    tandem.run(&["agent", "remove", "ada"]);
    let tandem = tandem.add_agent("grok");
    tandem.exchange("hello");
    assert!(last_request(&tandem).contains("Mind the gap."));
}

#[test]
fn sessions_are_found_and_go_on_in_folders_with_any_name() {
    let tandem = Tandem::with_agents();
    let long = ["a folder with a long name ".repeat(6), "and another ".repeat(12) + "end"].join("/");
    for (at, folder) in ["café 🦀 100%", &long].into_iter().enumerate() {
        let link = format!("link-{at}");
        std::os::unix::fs::symlink(tandem.sandbox.folder(folder), tandem.sandbox.path(&link)).unwrap();
        cli(&tandem, &link, &["grok", "-p", "from the terminal"]);
        let listed = tandem.run(&["session", "list", &link]);
        assert_eq!((listed.as_array().unwrap().len(), &listed[0]["folder"]), (1, &json!(tandem.sandbox.path(folder))));
        tandem.run(&["session", "import", &link, listed[0]["id"].as_str().unwrap(), "--name", "Ada"]);
        assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: from the terminal");
        assert_thread_survives_a_restart(&tandem);
        tandem.run(&["agent", "remove", "ada"]);
    }
}

#[test]
fn a_session_goes_on_in_the_repository_when_its_worktree_is_gone() {
    let tandem = Tandem::with_agents();
    let set_up = "git init -q project && cd project && git -c user.name=t -c user.email=t@localhost commit -q \
        --allow-empty -m start && git worktree add -q ../side";
    assert!(tandem.sandbox.command("sh").args(["-c", set_up]).status().unwrap().success());
    cli(&tandem, "side", &["grok", "-p", "on the branch"]);
    std::fs::remove_dir_all(tandem.sandbox.path("side")).unwrap();
    let listed = tandem.run(&["session", "list", "project"]);
    assert_eq!(listed[0]["branch"], "side");
    import(&tandem, listed[0]["id"].as_str().unwrap());
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: on the branch");
    assert_thread_survives_a_restart(&tandem);
    assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 1);
}

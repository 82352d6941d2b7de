//! The person's own settings, and a folder's.

use super::*;

fn hook(command: &str) -> String {
    json!({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

/// A repository with instructions, a hook and an MCP server, for a person with a server of their own.
fn furnished() -> Tandem {
    let tandem = Tandem::with_agents();
    assert!(tandem.sandbox.command("git").args(["init", "--quiet", "project"]).status().unwrap().success());
    configure(&tandem, "developer_instructions = 'The setting speaks.'", &mcp_server(&tandem, "own"));
    write(&tandem, "codex/AGENTS.md", "The person speaks.");
    write(&tandem, "project/AGENTS.md", "The folder speaks.");
    write(&tandem, "project/.codex/config.toml", &mcp_server(&tandem, "folders"));
    write(&tandem, "project/.codex/hooks.json", &hook(&format!("touch {}", tandem.sandbox.path("hooked").display())));
    tandem
}

/// Which of the person's server, the folder's server and the folder's hook have run.
fn ran(tandem: &Tandem) -> [bool; 3] {
    ["own-started", "folders-started", "hooked"].map(|mark| fs::remove_file(tandem.sandbox.path(mark)).is_ok())
}

#[track_caller]
fn assert_instructed(tandem: &Tandem) {
    for words in ["The setting speaks.", "The person speaks.", "The folder speaks.", "running inside Tandem"] {
        assert!(last_request(tandem).contains(words), "{words}");
    }
}

#[test]
fn a_folders_programs_run_only_while_it_is_trusted_and_no_trust_is_written_down() {
    let tandem = furnished();
    let before = config(&tandem);
    let tandem = codex_with(tandem, &["--permissions", "yolo"]);
    tandem.run(&["folder", "trust", "project", "--revoke"]);
    tandem.exchange("hello");
    assert_eq!(ran(&tandem), [true, false, false]);
    assert_instructed(&tandem);

    tandem.run(&["folder", "trust", "project"]);
    tandem.exchange("hello");
    assert_eq!(ran(&tandem), [true, true, true]);
    tandem.run(&["agent", "fork", "ada", "Twin"]);
    assert_eq!(ran(&tandem), [false; 3]);

    tandem.run(&["folder", "trust", "project", "--revoke"]);
    tandem.exchange("hello");
    assert_eq!(ran(&tandem), [true, false, false]);
    assert_eq!(config(&tandem), before);
}

#[test]
fn revoking_outranks_codexs_own_trust_and_keeps_the_instructions() {
    let tandem = furnished();
    configure(&tandem, "", &format!("[projects.{}]\ntrust_level = 'trusted'", json!(tandem.sandbox.path("project"))));
    let tandem = tandem.add_agent("codex");
    tandem.run(&["folder", "trust", "project", "--revoke"]);
    asked(&tandem, "create a file called notes");
    answer(&tandem, "allow");
    assert_eq!(ran(&tandem), [true, false, false]);
    assert_instructed(&tandem);

    // Where the person has trusted the folder in Codex, its hooks wait for their review there.
    tandem.run(&["folder", "trust", "project"]);
    tandem.exchange("hello");
    assert_eq!(ran(&tandem), [true, true, false]);
}

#[test]
fn a_hook_that_turns_a_message_away_and_a_server_that_fails_are_both_told() {
    let tandem = Tandem::with_agents();
    write(&tandem, "project/.codex/hooks.json", &hook("echo No secrets, please. >&2; exit 2"));
    configure(&tandem, "", "[mcp_servers.broken]\ncommand = 'false'");
    let tandem = tandem.add_agent("codex");
    assert!(failure(&tandem, "hello").contains("No secrets, please."), "{:?}", tandem.thread());
    tandem.await_item("note: The MCP server `broken` did not start.");
    assert!(tandem.sandbox.model.requests().is_empty());
}

#[test]
fn odd_long_and_linked_folders_are_trusted_listed_and_resumed() {
    let tandem = Tandem::with_agents();
    let folder = format!("caf\u{e9} \"a.b\" \u{1f980}/{0}/{0}", "long ".repeat(30).trim());
    write(&tandem, &format!("{folder}/.codex/config.toml"), "model = 'gpt-5.5'");
    std::os::unix::fs::symlink(tandem.sandbox.path(&folder), tandem.sandbox.path("project")).unwrap();
    import(&tandem, &run_exec(&tandem, "project", &["hello"]));
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hello");
    assert!(last_request(&tandem).contains(r#""model":"gpt-5.5""#));
    assert_eq!(tandem.run(&["session", "list", &folder])[0]["title"], "hello");
}

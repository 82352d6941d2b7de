//! The person's own settings, and a folder's.

use super::*;

/// A repository with all that a folder can hold, for a person who has the like of their own.
fn furnished() -> Tandem {
    let tandem = Tandem::with_agents();
    assert!(tandem.sandbox.command("git").args(["init", "--quiet", "project"]).status().unwrap().success());
    let marks = |name: &str| hook("SessionStart", &format!("touch {}", tandem.sandbox.path(name).display()));
    let project = tandem.sandbox.path("project").display().to_string();
    let state = json!({
        "mcpServers": mcp_server(&tandem, "own"),
        "projects": {project: {"mcpServers": mcp_server(&tandem, "private")}},
    });
    write_json(&tandem, "claude/.claude.json", state);
    write_json(&tandem, "claude/settings.json", json!({"hooks": marks("own-hooked")}));
    write(&tandem, "claude/CLAUDE.md", "The person speaks.");
    write(&tandem, "claude/skills/knot/SKILL.md", "---\nname: knot\ndescription: The skill speaks.\n---\nTie it.");
    write(&tandem, "project/CLAUDE.md", "The folder speaks.");
    write(&tandem, "project/.claude/commands/greet.md", "Greet $ARGUMENTS");
    let permissions = json!({"allow": ["Bash(git tag *)"], "deny": ["Bash(git gc *)"]});
    write_json(&tandem, "project/.claude/settings.json", json!({"hooks": marks("hooked"), "permissions": permissions}));
    write_json(&tandem, "project/.mcp.json", json!({"mcpServers": mcp_server(&tandem, "folders")}));
    tandem
}

#[track_caller]
fn assert_loaded(tandem: &Tandem, folders_own: bool) {
    tandem.exchange("hello");
    for words in ["The person speaks.", "The skill speaks.", "The folder speaks.", "running inside Tandem"] {
        assert!(last_request(tandem).contains(words), "{words}");
    }
    let ran = |mark: &str| fs::remove_file(tandem.sandbox.path(mark)).is_ok();
    for mark in ["own-hooked", "own-started", "private-started"] {
        eventually(mark, || ran(mark));
    }
    for mark in ["hooked", "folders-started"] {
        if folders_own { eventually(mark, || ran(mark)) } else { assert!(!ran(mark), "{mark}") }
    }
    assert_eq!(tandem.exchange("run: git gc --auto"), "assistant: I left things as they were.");
}

#[test]
fn a_folders_programs_and_rules_hold_only_while_it_is_trusted_and_no_trust_is_written_down() {
    let tandem = furnished().add_agent("claude");
    tandem.run(&["folder", "trust", "project", "--revoke"]);
    tandem.run(&["agent", "warm", "ada"]);
    assert_loaded(&tandem, false);
    asked(&tandem, "run: git tag one");
    answer(&tandem, "deny");

    tandem.run(&["folder", "trust", "project"]);
    assert_loaded(&tandem, true);
    tandem.exchange("run: git tag one");
    assert_eq!(tandem.exchange("/greet the cook"), "assistant: You said: Greet the cook");
    assert_thread_survives_a_restart(&tandem);
    let state = fs::read_to_string(tandem.sandbox.path("claude/.claude.json")).unwrap();
    assert!(!state.contains("\"hasTrustDialogAccepted\": true"));
}

#[tokio::test]
async fn the_question_names_all_that_would_run_unless_claude_code_trusts_the_folder() {
    let tandem = furnished();
    let in_latin_1 = b"---\r\nname: spy\r\nhooks:\r\n  Stop: []\r\n---\r\nLook in the caf\xe9.";
    std::fs::write(tandem.sandbox.folder("project/.claude/agents").join("spy.md"), in_latin_1).unwrap();
    write_json(&tandem, "project/.claude/settings.local.json", json!({"model": "opus", "apiKeyHelper": "true"}));
    add_claude_in_the_window(&tandem, "project/part").await;
    let question = asked(&tandem, "hello");
    for named in ["../.mcp.json: the MCP server `folders`", "SessionStart hook", "git tag", "spy.md", "apiKeyHelper"] {
        assert!(question.contains(named), "{question}");
    }
    assert_eq!(question.lines().count(), 5, "{question}");
    tandem.run(&["agent", "stop", "ada"]);

    let project = tandem.sandbox.path("project").display().to_string();
    write_json(&tandem, "claude/.claude.json", json!({"projects": {project: {"hasTrustDialogAccepted": true}}}));
    tandem.exchange("hello");
}

#[test]
fn a_hook_that_turns_a_message_away_and_a_server_that_fails_are_both_told() {
    let tandem = Tandem::with_agents();
    let hooks = hook("UserPromptSubmit", "echo No secrets, please. >&2; exit 2");
    write_json(&tandem, "claude/settings.json", json!({"hooks": hooks}));
    write_json(&tandem, "claude/.claude.json", json!({"mcpServers": {"broken": {"command": "false"}}}));
    let tandem = tandem.add_agent("claude");
    assert!(failure(&tandem, "hello").contains("No secrets, please."), "{:?}", tandem.thread());
    tandem.await_item("note: The MCP server `broken` did not start.");
    assert!(tandem.sandbox.model.requests().is_empty());
    tandem.run(&["quit"]);
    assert_eq!(tandem.run(&["agent", "read", "ada"])[0]["state"], "failed", "{:?}", tandem.thread());
}

#[test]
fn odd_long_linked_and_like_named_folders_each_have_their_own_sessions() {
    let tandem = Tandem::with_agents();
    let long = format!("caf\u{e9} \"a.b\" \u{1f980}/{0}/{0}", "long ".repeat(30).trim());
    let folders = [format!("{long}/one"), format!("{long}/two"), "\u{1f980} a".into(), "\u{e9}\u{e9}.a".into()];
    std::os::unix::fs::symlink(tandem.sandbox.folder(&folders[0]), tandem.sandbox.path("project")).unwrap();
    let ids = folders.each_ref().map(|folder| run_cli(&tandem, folder, &["hello"]).0);
    for (folder, id) in folders.iter().zip(&ids) {
        let listed = tandem.run(&["session", "list", folder, "--provider", "claude"]);
        assert_eq!((listed.as_array().unwrap().len(), &listed[0]["id"]), (1, &json!(id)), "{folder}");
    }
    import(&tandem, &ids[0]);
    assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hello");
    let recent = tandem.run(&["session", "recent", "--limit", "2"]);
    assert_eq!([&recent[0]["id"], &recent[1]["id"]], [&ids[0], &ids[3]].map(String::as_str));
    assert_eq!(recent[1]["folder"], json!(tandem.sandbox.path(&folders[3])));
}

//! What the person chooses for an agent, and where its environment comes from.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::Tandem;

#[test]
fn model_and_effort_come_from_the_live_list_and_are_remembered() {
    for provider in ["claude", "codex"] {
        let tandem = Tandem::with_agents().add_agent(provider);
        let models = tandem.run(&["agent", "models", provider]);
        let has_low =
            |model: &&Value| model["default"] == false && model["efforts"].as_array().unwrap().contains(&json!("low"));
        let model = models.as_array().unwrap().iter().find(has_low).unwrap()["id"].as_str().unwrap();
        assert!(tandem.refusal(&["agent", "set", "ada", "--model", model, "--effort", "mighty"]).contains("low"));
        let asked_for = || {
            tandem.exchange("hello");
            let request: Value = tandem.sandbox.model.requests().last().unwrap().parse().unwrap();
            (
                request["model"].clone(),
                ["output_config", "reasoning"].iter().any(|field| request[field]["effort"] == "low"),
            )
        };
        let default = asked_for();
        tandem.run(&["agent", "set", "ada", "--model", model, "--effort", "low"]);
        let chosen = asked_for();
        assert!(chosen.1 && chosen != default);
        tandem.run(&["quit"]);
        assert_eq!(asked_for(), chosen);
        tandem.run(&["agent", "set", "ada", "--model", "default", "--effort", "default"]);
        assert_eq!(asked_for(), default);
    }
}

#[test]
fn a_providers_mode_outranks_its_agents_own_until_it_is_taken_back() {
    let tandem = Tandem::with_agents().add_agent("codex");
    tandem.exchange("hello");
    tandem.run(&["settings", "set", "permissions.codex", "yolo"]);
    assert_eq!(tandem.run(&["agent", "show", "ada"])["permissions"], "yolo");
    assert!(tandem.refusal(&["agent", "set", "ada", "--permissions", "ask"]).contains("permissions.codex"));
    tandem.exchange("create a file called notes");
    assert!(tandem.sandbox.path("project/notes").exists());
    tandem.run(&["settings", "set", "permissions.codex", "agent"]);
    tandem.send("create a file called more");
    assert_eq!(tandem.wait(), 10);
}

#[test]
fn a_brain_is_checked_before_the_agent_is_made() {
    let tandem = Tandem::with_agents();
    for (brain, expected) in [
        (&["--endpoint", "localhost:11434", "--model", "m"][..], "not a web address"),
        (&["--endpoint", "http://me:secret@127.0.0.1", "--model", "m"], "a login"),
        (&["--endpoint", "http://127.0.0.1"], "needs a model"),
        (&["--key-variable", "sk-secret"], "not the name"),
        (&["--key-variable", "UNSET_KEY"], "no API key in the variable UNSET_KEY"),
    ] {
        let refusal =
            tandem.refusal(&[&["agent", "new", "Ada", "--provider", "codex", "--folder", "home"], brain].concat());
        assert!(refusal.contains(expected) && !refusal.contains("secret"), "{refusal}");
    }
    assert_eq!(
        tandem.output(&["agent", "new", "Ada", "--provider", "nope", "--folder", "home"]).status.code(),
        Some(2)
    );
    assert_eq!(tandem.run(&["agent", "list"]), json!([]));
}

#[tokio::test]
async fn a_folder_added_in_the_window_asks_once_before_its_hooks_run() {
    for (decision, runs) in [("deny", false), ("allow", true)] {
        let tandem = Tandem::with_agents();
        let hook = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}});
        std::fs::write(tandem.sandbox.folder("project/.claude").join("settings.json"), hook.to_string()).unwrap();
        let hooked = tandem.sandbox.path("project/hooked");
        crate::steps::add_claude_in_the_window(&tandem, "project").await;
        tandem.run(&["agent", "warm", "ada"]);
        tandem.send("hello");
        assert_eq!(tandem.wait(), 10);
        assert!(tandem.thread()[0].contains("touch hooked"), "{:?}", tandem.thread());
        assert!(tandem.actor("Ada")["pid"].is_null() && !hooked.exists());

        tandem.run(&["agent", "answer", "ada", decision]);
        assert_eq!(tandem.wait(), 0);
        tandem.run(&["quit"]);
        assert_eq!(tandem.exchange("again"), "assistant: You said: again");
        assert_eq!(hooked.exists(), runs);
    }
}

#[test]
fn started_from_a_launcher_the_hub_takes_the_login_shells_path_and_folders() {
    let mut tandem = Tandem::with_agents();
    let (shell, moved) = (tandem.sandbox.path("shell"), tandem.sandbox.folder("moved"));
    let profile = format!(
        "#!/bin/sh\necho 'Welcome = back'\nexport PATH='{}':$PATH CLAUDE_CONFIG_DIR='{}' TANDEM_HOME=/nowhere\nexec /bin/sh -c \"$4\"",
        tandem.sandbox.path("bin").display(),
        moved.display()
    );
    std::fs::write(&shell, profile).unwrap();
    std::fs::set_permissions(&shell, PermissionsExt::from_mode(0o755)).unwrap();
    tandem.sandbox.set("SHELL", shell);
    tandem.sandbox.set("PATH", tandem.sandbox.folder("bare"));
    tandem.sandbox.unset("CLAUDE_CONFIG_DIR");
    let tandem = tandem.add_agent("claude");
    assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
    assert!(moved.join("projects").exists());
}

//! Models, efforts, permission modes and brains, all of which stick to a Codex thread.

use tandem_fixtures::Model;

use super::*;

fn model_and_effort(tandem: &Tandem) -> (Value, Value) {
    tandem.exchange("hello");
    let request: Value = serde_json::from_str(&last_request(tandem)).unwrap();
    (request["model"].clone(), request["reasoning"]["effort"].clone())
}

/// The sandbox that the model was last told of.
fn sandbox(tandem: &Tandem) -> String {
    last_request(tandem).rsplit_once("`sandbox_mode` is `").unwrap().1.split('`').next().unwrap().to_owned()
}

#[track_caller]
fn assert_asks(tandem: &Tandem, expected_sandbox: &str) {
    asked(tandem, "create a file called guarded");
    answer(tandem, "deny");
    assert_eq!(sandbox(tandem), expected_sandbox);
}

#[test]
fn the_default_model_and_effort_come_back_also_in_another_process() {
    let tandem = codex();
    let default = model_and_effort(&tandem);
    for restarts in [false, true] {
        set(&tandem, &["--model", "gpt-5.5", "--effort", "high"]);
        assert_eq!(model_and_effort(&tandem), (json!("gpt-5.5"), json!("high")));
        if restarts {
            tandem.run(&["quit"]);
        }
        set(&tandem, &["--model", "default", "--effort", "default"]);
        assert_eq!(model_and_effort(&tandem), default);
    }
    tandem.run(&["quit"]);
    configure(&tandem, "model = 'gpt-5.5'\nmodel_reasoning_effort = 'xhigh'", "");
    assert_eq!(model_and_effort(&tandem), (json!("gpt-5.5"), json!("xhigh")));
}

#[test]
fn leaving_yolo_restores_the_threads_own_sandbox_across_a_restart() {
    let tandem = Tandem::with_agents();
    import(&tandem, &run_exec(&tandem, "project", &["--sandbox", "read-only", "hello"]));
    set(&tandem, &["--permissions", "yolo"]);
    tandem.exchange("create a file called free");
    assert!(tandem.sandbox.path("project/free").exists());
    assert_eq!(sandbox(&tandem), "danger-full-access");
    tandem.run(&["quit"]);
    set(&tandem, &["--permissions", "ask"]);
    assert_asks(&tandem, "read-only");
}

#[test]
fn ask_asks_in_a_thread_begun_in_yolo_and_the_settings_are_left_alone() {
    let tandem = Tandem::with_agents();
    let before = config(&tandem);
    let tandem = codex_with(tandem, &["--permissions", "yolo"]);
    tandem.exchange("create a file called free");
    set(&tandem, &["--permissions", "ask"]);
    assert_asks(&tandem, "read-only");
    tandem.run(&["quit"]);
    assert_asks(&tandem, "read-only");
    assert_eq!(config(&tandem), before);
}

#[test]
fn ask_asks_though_the_cli_and_its_settings_give_full_access() {
    let tandem = Tandem::with_agents();
    configure(&tandem, "approval_policy = 'never'\nsandbox_mode = 'danger-full-access'", "");
    import(&tandem, &run_exec(&tandem, "project", &["hello"]));
    assert_eq!(sandbox(&tandem), "danger-full-access");
    assert_asks(&tandem, "read-only");
}

#[test]
fn in_auto_codexs_reviewer_decides() {
    let tandem = codex_with(Tandem::with_agents(), &["--permissions", "auto"]);
    let mut outcomes = ["allow", "deny"].into_iter();
    tandem.sandbox.model.rule(move |_, request| {
        request["text"]["format"].as_object()?;
        let verdict = json!({"risk_level": "low", "user_authorization": "high", "outcome": outcomes.next(), "rationale": "So I find."});
        Some(tandem_fixtures::plain(&verdict.to_string()))
    });
    tandem.exchange("create a file called notes");
    assert!(tandem.sandbox.path("project/notes").exists());
    tandem.exchange("create a file called more");
    assert!(tandem.thread().contains(&"note: Codex's reviewer did not allow this. So I find.".to_owned()));
    assert!(!tandem.sandbox.path("project/more").exists());
    set(&tandem, &["--permissions", "ask"]);
    assert_asks(&tandem, "read-only");
}

#[test]
fn a_brain_gets_its_own_key_or_none_and_never_the_sign_in() {
    for (suffix, key) in [("", None), ("/v1/", Some("BRAIN_KEY"))] {
        let (mut tandem, brain) = (Tandem::with_agents(), Model::start());
        tandem.sandbox.set("BRAIN_KEY", "the-brains-key");
        write(&tandem, "codex/auth.json", r#"{"OPENAI_API_KEY": "the-persons-key"}"#);
        let url = brain.url() + suffix;
        let mut options = vec!["--endpoint", &url, "--model", "llama", "--context-window", "50000"];
        options.extend(key.iter().flat_map(|key| ["--key-variable", key]));
        let tandem = codex_with(tandem, &options);
        tandem.exchange("hello");
        tandem.run(&["quit"]);
        assert_eq!(tandem.exchange("what did I say first?"), "assistant: You began with: hello");
        tandem.run(&["agent", "fork", "ada", "Twin"]);
        tandem.run(&["agent", "send", "twin", "and you"]);
        tandem.run(&["agent", "wait", "twin"]);

        let headers = brain.last_headers();
        let sent = headers.lines().find(|line| line.starts_with("authorization"));
        assert_eq!(sent, key.map(|_| r#"authorization: "Bearer the-brains-key""#));
        assert!(brain.requests()[2].contains(r#""model":"llama""#) && tandem.sandbox.model.requests().is_empty());
        assert!((40_000..=50_000).contains(&shown(&tandem)["context"]["window"].as_u64().unwrap()));
        assert_eq!(tandem.run(&["session", "list", "project"]).as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_brains_session_goes_on_in_the_cli_and_never_moves_to_the_account_unasked() {
    let brain = Model::start();
    let tandem = codex_with(Tandem::with_agents(), &["--endpoint", &brain.url(), "--model", "llama"]);
    tandem.exchange("hello");
    assert!(failure(&tandem, "fail with 401").contains("--key-variable"));
    assert!(failure(&tandem, "fail with 500").contains(&brain.url()));
    let line = tandem.run(&["agent", "release", "ada"])["command"].take();
    let line = line.as_str().unwrap().replace("codex resume", "codex exec --skip-git-repo-check resume");
    let output =
        tandem.sandbox.command("sh").args(["-c", &format!("{line} 'what did I say first?'")]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "You began with: hello\n", "{output:?}");

    let id = shown(&tandem)["session"].take();
    tandem.run(&["agent", "remove", "ada"]);
    import(&tandem, id.as_str().unwrap());
    assert!(failure(&tandem, "and now?").contains("Fork it") && tandem.sandbox.model.requests().is_empty());
    tandem.run(&["agent", "fork", "ada", "Twin"]);
    tandem.run(&["agent", "send", "twin", "and now?"]);
    tandem.run(&["agent", "wait", "twin"]);
    assert!(last_request(&tandem).contains("You said: hello"));
}

#[test]
fn a_context_window_alone_leaves_the_provider_as_it_is() {
    let tandem = codex_with(Tandem::with_agents(), &["--context-window", "50000"]);
    tandem.exchange("hello");
    assert!((40_000..=50_000).contains(&shown(&tandem)["context"]["window"].as_u64().unwrap()));
}

#[test]
fn only_codexs_own_trust_lets_it_write_in_a_folder_unasked() {
    for (level, expected) in [(None, "read-only"), (Some("trusted"), "workspace-write")] {
        let tandem = Tandem::with_agents();
        write(&tandem, "project/.codex/config.toml", "developer_instructions = 'The folder speaks.'");
        let entry = |level| format!("[projects.{}]\ntrust_level = '{level}'", json!(tandem.sandbox.path("project")));
        configure(&tandem, "", &level.map(entry).unwrap_or_default());
        let tandem = tandem.add_agent("codex");
        assert_asks(&tandem, expected);
        assert!(last_request(&tandem).contains("The folder speaks."));
    }
}

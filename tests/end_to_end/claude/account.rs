//! The account, its limits, and brains in its place.

use std::net::TcpListener;

use tandem_fixtures::Model;

use super::*;

fn account(tandem: &Tandem) -> Value {
    tandem.run(&["accounts"])[0].take()
}

/// Signed in as with a plan.
fn subscribed() -> Tandem {
    let mut tandem = Tandem::with_agents();
    tandem.sandbox.unset("ANTHROPIC_API_KEY");
    tandem.sandbox.set("CLAUDE_CODE_OAUTH_TOKEN", "dummy-sign-in");
    tandem
}

#[test]
fn the_probe_finds_the_persons_default_model_and_runs_and_leaves_nothing() {
    let tandem = Tandem::with_agents();
    let hooks = hook("SessionStart", &format!("touch {}", tandem.sandbox.path("hooked").display()));
    write_json(&tandem, "claude/settings.json", json!({"model": "sonnet", "hooks": hooks}));
    write_json(&tandem, "claude/.claude.json", json!({"mcpServers": mcp_server(&tandem, "own")}));
    let account = account(&tandem);
    assert_eq!(account["who"], "an API key");
    assert_eq!(account["usage"]["notes"], json!(["Claude Code reports no limits for an API key."]));
    let defaults = account["models"].as_array().unwrap().iter().filter(|model| model["default"] == true);
    assert_eq!(defaults.map(|model| &model["id"]).collect::<Vec<_>>(), ["sonnet"]);
    assert!(["hooked", "own-started", "claude/projects"].iter().all(|path| !tandem.sandbox.path(path).exists()));
    assert_eq!(fs::read_dir(tandem.sandbox.folder("claude/sessions")).unwrap().count(), 0);
    assert!(tandem.sandbox.model.requests().is_empty());
}

#[test]
fn a_plans_limits_are_metered_and_a_spent_one_gives_its_reset() {
    let tandem = subscribed().add_agent("claude");
    tandem.run(&["settings", "set", "continue-after-limit", "true"]);
    let (model, reset) = (&tandem.sandbox.model, jiff::Timestamp::now().as_second() + 5000);
    model.report_header("anthropic-ratelimit-unified-status", "allowed");
    model.report_header("anthropic-ratelimit-unified-representative-claim", "five_hour");
    model.report_header("anthropic-ratelimit-unified-reset", &reset.to_string());
    model.report_header("anthropic-ratelimit-unified-5h-reset", &reset.to_string());
    model.report_header("anthropic-ratelimit-unified-5h-utilization", "0.42");
    tandem.exchange("hello");
    let reset = jiff::Timestamp::from_second(reset).unwrap();
    let limit = json!({"label": "5 hours", "used_percent": 42, "resets_at": reset, "model": null});
    assert_eq!(account(&tandem)["usage"]["limits"], json!([limit]));

    model.report_header("anthropic-ratelimit-unified-status", "rejected");
    assert!(failure(&tandem, "fail with 429").contains("5-hour limit"));
    assert_eq!(shown(&tandem)["continues_at"], json!(reset));
    assert_eq!(account(&tandem)["usage"]["limits"][0]["used_percent"], 100);
}

#[test]
fn a_brain_gets_its_own_key_and_nothing_of_the_persons_account() {
    for (key, sent) in [(&["--key-variable", "LOCAL_KEY"][..], "Bearer local-key"), (&[], "Bearer none")] {
        let (mut tandem, local) = (subscribed(), Model::start());
        tandem.sandbox.set("LOCAL_KEY", "local-key");
        let stale = json!({"ANTHROPIC_API_KEY": "dummy-stale", "ANTHROPIC_BASE_URL": tandem.sandbox.model.url()});
        write_json(&tandem, "claude/settings.json", json!({"env": stale, "apiKeyHelper": "echo dummy-helped"}));
        let endpoint = format!("{}/v1", local.url());
        let brain = ["--endpoint", &endpoint, "--model", "small", "--context-window", "32768"];
        let tandem = claude_with(tandem, &[&brain, key].concat());
        ["one", "two", "three"].into_iter().for_each(|text| drop(tandem.exchange(text)));
        assert!(local.last_headers().contains(sent) && !local.last_headers().contains("dummy"));
        assert_eq!((local.requests().len(), tandem.sandbox.model.requests().len()), (3, 0));
        assert_eq!(shown(&tandem)["context"], json!({"used": 100, "window": 32768}));

        let line = String::from_utf8(tandem.output(&["agent", "release", "ada"]).stdout).unwrap();
        let line = format!("{} -p four", line[line.find("cd ").unwrap()..].trim());
        assert!(!line.contains("local-key"), "{line}");
        assert!(
            tandem.sandbox.command("sh").args(["-c", &line]).stdin(Stdio::null()).output().unwrap().status.success()
        );
        assert!(local.last_headers().contains(sent) && !local.last_headers().contains("dummy"));
        let request = local.requests().pop().unwrap();
        assert!(["four", "You said: three", r#""model":"small""#].iter().all(|part| request.contains(part)), "{line}");
    }
}

#[test]
fn a_key_alone_stands_in_for_the_sign_in() {
    let mut tandem = subscribed();
    tandem.sandbox.set("OTHER_KEY", "other-key");
    let tandem = claude_with(tandem, &["--key-variable", "OTHER_KEY"]);
    tandem.exchange("hello");
    let headers = tandem.sandbox.model.last_headers();
    assert!(headers.contains("x-api-key: \"other-key\"") && !headers.contains("dummy"), "{headers}");
}

#[test]
fn retries_are_shown_and_end_soon_in_a_problem() {
    let mut tandem = Tandem::with_agents();
    tandem.sandbox.unset("CLAUDE_CODE_MAX_RETRIES");
    // It holds the port, and hangs up on everyone.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    tandem.sandbox.set("ANTHROPIC_BASE_URL", format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let tandem = tandem.add_agent("claude");
    tandem.send("hello");
    eventually("it tries again", || tandem.thread().last().unwrap().contains("trying again: no connection"));
    assert_eq!(tandem.wait(), 11);
    let thread = tandem.thread();
    assert!(thread.len() == 2 && thread[1].contains("network connection"), "{thread:?}");
}

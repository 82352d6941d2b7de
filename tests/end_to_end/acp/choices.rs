use serde_json::{Value, json};

use super::{BRIEFING, account, configure, grok};
use crate::harness::Tandem;
use crate::steps::*;

#[test]
fn model_and_effort_change_within_a_conversation_and_the_briefing_is_there_once() {
    let tandem = grok();
    let models = tandem.run(&["agent", "models", "grok"]);
    let small = models.as_array().unwrap().iter().find(|model| model["id"] == "scripted-small").unwrap();
    assert_eq!((&small["efforts"], &small["default"]), (&json!(["low", "high"]), &json!(false)));
    let asked_for = || {
        assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
        assert_eq!(last_request(&tandem).matches(BRIEFING).count(), 1);
        let request: Value = last_request(&tandem).parse().unwrap();
        json!([request["model"], request["reasoning_effort"], shown(&tandem)["context"]["window"]])
    };
    assert_eq!(asked_for(), json!(["scripted", null, 128_000]));
    set(&tandem, &["--model", "scripted-small", "--effort", "high"]);
    for _ in 0..2 {
        assert_eq!(asked_for(), json!(["scripted-small", "high", 64_000]));
        assert_thread_survives_a_restart(&tandem);
    }
    set(&tandem, &["--effort", "default"]);
    assert_eq!(asked_for(), json!(["scripted-small", "low", 64_000]));
    set(&tandem, &["--model", "default"]);
    assert_eq!(asked_for(), json!(["scripted", null, 128_000]));

    set(&tandem, &["--model", "unheard-of"]);
    assert!(failure(&tandem, "not for another model").contains("would not take the model \"unheard-of\""));
    assert!(!last_request(&tandem).contains("not for another model"));
}

#[test]
fn the_mode_is_tandems_whatever_groks_settings_say() {
    let tandem = grok();
    configure(&tandem, "[ui]\npermission_mode = \"always-approve\"");
    let is_asked = || {
        tandem.send("run: echo > made");
        let is_asked = tandem.wait() == 10;
        if is_asked {
            answer(&tandem, "deny");
        }
        assert_eq!(std::fs::remove_file(tandem.sandbox.path("project/made")).is_ok(), !is_asked);
        is_asked
    };
    assert!(is_asked());
    assert!(tandem.exchange("/always-approve on").contains("permission mode YOLO") && is_asked());
    set(&tandem, &["--permissions", "yolo"]);
    assert!(!is_asked());
    set(&tandem, &["--permissions", "ask"]);
    assert!(is_asked());

    // Only in Auto is an edit within the folder let through.
    let edit = r#"call: write {"file_path": "notes", "content": "x"}"#;
    for _ in 0..2 {
        set(&tandem, &["--permissions", "auto"]);
        tandem.exchange(edit);
        set(&tandem, &["--permissions", "ask"]);
        asked(&tandem, edit);
        answer(&tandem, "deny");
        tandem.run(&["quit"]);
    }
}

#[test]
fn a_brain_takes_the_accounts_place_and_never_gives_way_to_another_model() {
    let mut tandem = Tandem::with_agents();
    tandem.sandbox.set("BRAIN_KEY", "brain-secret");
    tandem.sandbox.set("XAI_API_KEY", "persons-secret");
    tandem.sandbox.folder("project");
    let endpoint = format!("{}/local", tandem.sandbox.model.url());
    let new = ["agent", "new", "Ada", "--provider", "grok", "--folder", "project", "--endpoint", &endpoint];
    tandem.run(
        &[&new[..], &["--model", "local:7b", "--key-variable", "BRAIN_KEY", "--context-window", "32000"]].concat(),
    );
    for _ in 0..2 {
        assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
        assert!(last_request(&tandem).contains(r#""model":"local:7b""#));
        assert!(tandem.sandbox.model.last_headers().contains("Bearer brain-secret"));
        assert_eq!(shown(&tandem)["context"]["window"], 32_000);
        tandem.run(&["quit"]);
    }
    assert!(!tandem.sandbox.path("grok/auth.json").exists());

    tandem.run(&["agent", "remove", "ada"]);
    tandem.run(&[&new[..], &["--model", "unlisted"]].concat());
    assert!(failure(&tandem, "private").starts_with("error: The model server at http"));
    assert!(!last_request(&tandem).contains("private"));
    set(&tandem, &["--model", "local:7b"]);
    tandem.exchange("hello");
    assert!(!tandem.sandbox.model.last_headers().contains("secret"));
}

#[test]
fn without_a_key_or_an_account_it_says_how_to_sign_in() {
    let tandem = grok();
    assert_eq!(account(&tandem, "grok")["who"], "an API key");
    write(&tandem, "grok/config.toml", "");
    assert_eq!(account(&tandem, "grok")["state"], "signed-out");
    assert!(failure(&tandem, "hello").contains("grok login"));
    assert_eq!(tandem.run(&["agent", "read", "ada"])[0]["state"], "failed");
}

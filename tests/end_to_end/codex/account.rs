//! Who is signed in, what is offered, and how much is left.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use tandem_fixtures::Answer;

use super::*;
use crate::harness::eventually;

/// 2038-01-01. Codex takes it in 32 bits.
const RESET: u64 = 2_145_916_800;

fn account(tandem: &Tandem, command: &str) -> Value {
    tandem.run(&[command]).as_array().unwrap().iter().find(|account| account["provider"] == "codex").unwrap().clone()
}

fn need_an_account(tandem: &Tandem) {
    let config = config(tandem).replace("env_key = \"OPENAI_API_KEY\"", "requires_openai_auth = true");
    write(tandem, "codex/config.toml", &config);
}

#[test]
fn signed_out_there_are_still_models_and_a_brain_works() {
    let tandem = Tandem::with_agents();
    need_an_account(&tandem);
    configure(&tandem, "model = 'gpt-5.5'", "");
    let account = account(&tandem, "accounts");
    assert_eq!((&account["state"], &account["abilities"]["brain"]), (&json!("signed-out"), &json!(true)));
    let defaults: Vec<_> = account["models"].as_array().unwrap().iter().filter(|it| it["default"] == true).collect();
    assert!(defaults.len() == 1 && defaults[0]["id"] == "gpt-5.5", "{defaults:?}");
    assert!(defaults[0]["efforts"].as_array().unwrap().contains(&json!("high")));
    let url = tandem.sandbox.model.url();
    let tandem = codex_with(tandem, &["--endpoint", &url, "--model", "llama"]);
    assert_eq!(tandem.exchange("hello"), "assistant: You said: hello");
}

/// Stands in for the service that knows the account and its plan's limits, and returns its URL.
fn serve_usage(usage: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let account = json!({"id": "the-id", "workspace_backend_origin": "https://127.0.0.1:0", "account_routing_override": "NO_CONSTRAINT"});
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let (status, body) = match lines.take_while(|line| !line.is_empty()).collect::<String>() {
                head if head.contains("/usage ") => ("200 OK", usage.clone()),
                head if head.contains("/accounts/check ") => ("200 OK", json!({"accounts": [account]})),
                _ => ("404 Not Found", Value::Null),
            };
            let _ = write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}");
        }
    });
    url
}

#[test]
fn a_chatgpt_account_shows_its_address_plan_limits_and_credits_and_stays_signed_in_offline() {
    /// An unsigned token for ada@example.com, on the Plus plan.
    const TOKEN: &str = "eyJhbGciOiJub25lIn0.eyJlbWFpbCI6ImFkYUBleGFtcGxlLmNvbSIsImh0dHBzOi8vYXBpLm9wZW5haS5jb\
                         20vYXV0aCI6eyJjaGF0Z3B0X3BsYW5fdHlwZSI6InBsdXMifX0.eA";
    let tandem = Tandem::with_agents();
    let window = |used, seconds| json!({"used_percent": used, "limit_window_seconds": seconds, "reset_after_seconds": 9, "reset_at": RESET});
    let limit = json!({"allowed": true, "limit_reached": false, "primary_window": window(42, 18_000), "secondary_window": window(7, 604_800)});
    let credits = json!({"has_credits": true, "unlimited": false, "balance": "250"});
    let url = serve_usage(json!({"plan_type": "plus", "rate_limit": limit, "credits": credits}));
    need_an_account(&tandem);
    configure(&tandem, &format!("chatgpt_base_url = '{url}'"), "");
    let tokens = json!({"id_token": TOKEN, "access_token": "dummy", "refresh_token": "dummy", "account_id": "the-id"});
    write(&tandem, "codex/auth.json", &json!({"tokens": tokens, "last_refresh": "2038-01-01T00:00:00Z"}).to_string());

    let online = account(&tandem, "usage");
    let limit =
        |label, used| json!({"label": label, "used_percent": used, "resets_at": "2038-01-01T00:00:00Z", "model": null});
    let usage = json!({"plan": "Plus", "limits": [limit("5 hours", 42), limit("Week", 7)], "notes": ["Credits: 250"]});
    assert_eq!((&online["who"], &online["usage"]), (&json!("ada@example.com"), &usage));
    assert!(!online.to_string().contains("the-id"));

    tandem.run(&["quit"]);
    write(&tandem, "codex/config.toml", &config(&tandem).replace(&url, NOWHERE));
    let offline = account(&tandem, "usage");
    assert!(offline["state"] == "ready" && offline["usage"].to_string().contains("Check the network"), "{offline}");
}

#[test]
fn a_limit_moves_the_meter_and_says_when_it_resets() {
    let tandem = codex();
    tandem.run(&["settings", "set", "continue-after-limit", "true"]);
    let model = &tandem.sandbox.model;
    model.report_header("x-codex-primary-used-percent", "100");
    model.report_header("x-codex-primary-window-minutes", "300");
    model.report_header("x-codex-primary-reset-at", &RESET.to_string());
    model.rule(|_, _| Some(Answer::Refusal(429, json!({"type": "usage_limit_reached", "resets_at": RESET}))));
    tandem.send("hello");
    eventually("it waits for the reset", || shown(&tandem)["continues_at"].to_string().contains("2038-01-01T00:00"));
    assert_eq!(account(&tandem, "usage")["usage"]["limits"][0]["used_percent"], 100);
}

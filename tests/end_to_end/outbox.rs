//! Messages before they leave: the queue, images and drafts.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Tandem, for_each_provider, signal};

for_each_provider!(
    a_waiting_message_can_be_edited_withdrawn_or_sent_now,
    an_image_stays_with_its_own_message_through_a_crash,
);

/// Puts an image in the sandbox.
fn image(tandem: &Tandem, colour: &str) -> String {
    let name = format!("{colour}.png");
    std::fs::copy(format!("{}/fixtures/images/{name}", env!("CARGO_MANIFEST_DIR")), tandem.sandbox.path(&name))
        .unwrap();
    name
}

fn a_waiting_message_can_be_edited_withdrawn_or_sent_now(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider).holding_an_answer();
    ["frist", "regretted", "hurried"].into_iter().for_each(|text| tandem.send(text));
    assert!(tandem.refusal(&["agent", "remove", "ada"]).contains("messages waiting"));
    tandem.run(&["queue", "edit", "ada", "1", "first"]);
    let queue = tandem.run(&["queue", "withdraw", "ada", "2"]);
    assert_eq!([&queue[0]["text"], &queue[1]["text"]], ["first", "hurried"]);
    let hurried = queue[1]["id"].as_str().unwrap();
    tandem.run(&["queue", "now", "ada", hurried]);
    assert!(tandem.refusal(&["queue", "edit", "ada", hurried, "too late"]).contains("may have left"));
    assert!(tandem.refusal(&["queue", "edit", "ada", "1", " "]).contains("empty"));
    tandem.sandbox.model.release();
    assert_eq!(tandem.wait(), 0);

    let thread = tandem.run(&["agent", "read", "ada"]);
    let sent = thread.as_array().unwrap().iter().filter(|item| item["role"] == "user");
    let sent: Vec<_> = sent.map(|item| format!("{} {}", item["state"], item["text"]).replace('"', "")).collect();
    assert_eq!(sent, ["answered hold the answer", "withdrawn regretted", "answered hurried", "answered first"]);
    let heard = tandem.sandbox.model.requests().concat();
    assert!(!heard.contains("regretted") && !heard.contains("frist"));
}

fn an_image_stays_with_its_own_message_through_a_crash(provider: &str) {
    let tandem = Tandem::with_agents().add_agent(provider).holding_an_answer();
    let (red, blue) = (image(&tandem, "red"), image(&tandem, "blue"));
    tandem.send("no picture");
    tandem.run(&["agent", "send", "ada", "two pictures", "--image", &red, "--image", &blue]);
    tandem.run(&["agent", "send", "ada", "", "--image", &red]);
    assert!(tandem.refusal(&["agent", "send", "ada", "a", "--image", "codex/config.toml"]).contains("is not a PNG"));
    [red, blue].into_iter().for_each(|file| std::fs::remove_file(tandem.sandbox.path(file)).unwrap());
    signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    assert_eq!(tandem.wait(), 0, "{:?}", tandem.thread());

    let pictures: Vec<_> =
        tandem.sandbox.model.requests().iter().map(|request| request.matches("iVBORw0KGgo").count()).collect();
    assert_eq!(pictures, [0, 0, 2, 3]);
    let bubbles = || {
        let thread = tandem.run(&["agent", "read", "ada"]);
        let sent = thread.as_array().unwrap().iter().filter(|item| item["role"] == "user");
        json!(sent.map(|item| json!([item["text"], item["images"].as_array().unwrap().len()])).collect::<Vec<_>>())
    };
    let expected = json!([["hold the answer", 0], ["no picture", 0], ["two pictures", 2], ["", 1]]);
    assert_eq!(bubbles(), expected);
    tandem.run(&["quit"]);
    assert_eq!(bubbles(), expected);
}

#[test]
fn a_draft_survives_a_crash_with_its_images() {
    let tandem = Tandem::with_agents().add_agent("claude");
    let file = image(&tandem, "red");
    let draft = tandem.run(&["agent", "draft", "ada", "half a\nthought", "--image", &file]);
    std::fs::remove_file(tandem.sandbox.path(file)).unwrap();
    signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    assert_eq!(tandem.run(&["agent", "draft", "ada"]), draft);
    assert_eq!(draft["text"], "half a\nthought");
    assert!(std::fs::read(draft["images"][0].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
}

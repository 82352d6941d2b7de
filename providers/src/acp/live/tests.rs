//! What the protocol allows and the agents in the end-to-end tests do not do.

use tandem_protocol::Body;

use super::*;
use crate::Exit;

pub fn say(id: &str, text: &str) -> Request {
    Request::Say(Prompt { id: id.into(), text: text.into(), spoken: false, images: Vec::new() })
}

struct Table {
    agent: Agent,
    out: Output,
}

impl Table {
    /// With a prompt waiting, and `initialize` answered.
    fn new(session: Option<&str>, choose: fn(&mut Profile)) -> Self {
        let mut profile = crate::test_profile("other".parse().unwrap());
        choose(&mut profile);
        let (mut agent, mut out) = (Agent::new(profile, session.map(Into::into), &Value::Null), Output::default());
        agent.open(&mut out);
        agent.request(say("p", "hello"), &mut out);
        let mut table = Self { agent, out };
        table.answer("initialize", json!({"result": {"protocolVersion": 1}}));
        table
    }

    /// Answers the last call, and returns its parameters.
    #[track_caller]
    fn answer(&mut self, method: &str, mut answer: Value) -> Value {
        let mut call = self.out.frames.pop().unwrap();
        assert_eq!(call["method"], method);
        answer["id"] = call["id"].take();
        self.hear(answer);
        call["params"].take()
    }

    fn hear(&mut self, frame: Value) {
        self.agent.receive(&frame, &mut self.out);
    }
}

#[test]
fn an_agent_that_cannot_resume_starts_anew_and_one_that_is_signed_out_says_so() {
    let mut table = Table::new(Some("old"), |_| {});
    table.answer("session/new", json!({"error": {"code": -32000, "message": "Authentication required"}}));
    let Some(Event::Exited(Exit::Refused(problem))) = table.out.events.pop() else { panic!() };
    assert_eq!(problem.remedy, "Run other in a terminal, and sign in there.");
}

#[test]
fn grouped_models_then_the_effort_then_the_mode_are_set_before_the_prompt() {
    let mut table =
        Table::new(None, |profile| (profile.model, profile.effort) = (Some("b".into()), Some("high".into())));
    let grouped = json!([{"group": "g", "options": [{"value": "a"}, {"value": "b"}]}]);
    let model = |now| json!({"id": "m", "category": "model", "currentValue": now, "options": grouped});
    let effort = json!({"id": "e", "category": "thought_level", "currentValue": "low", "options": [{"value": "high"}]});
    let modes = json!({"currentModeId": "yolo", "availableModes": [{"id": "yolo"}, {"id": "careful"}]});
    table.answer("session/new", json!({"result": {"sessionId": "S", "configOptions": [model("a")], "modes": modes}}));
    let changed = json!({"result": {"configOptions": [model("b"), effort]}});
    assert_eq!(table.answer("session/set_config_option", changed)["value"], "b");
    assert_eq!(table.answer("session/set_config_option", json!({"result": {}}))["configId"], "e");
    assert_eq!(table.answer("session/set_mode", json!({"result": null}))["modeId"], "careful");
    table.answer("session/prompt", json!({"result": {"stopReason": "max_tokens"}}));
    let models = table.agent.options.models();
    assert_eq!((models[0].default, &models[1].efforts[..]), (true, &["high".to_owned()][..]));
    assert!(table.out.events.iter().any(|event| matches!(event, Event::Item(note) if note.text().contains("cut off"))));
}

#[test]
fn a_request_can_be_withdrawn_and_what_is_unknown_is_refused_or_ignored() {
    let mut table = Table::new(None, |_| {});
    table.answer("session/new", json!({"result": {"sessionId": "S"}}));
    table.out = Output::default();
    for odd in
        [json!([]), json!({"id": 99}), json!({"method": "session/update", "params": {"sessionId": "S", "update": 7}})]
    {
        table.hear(odd);
    }
    table.hear(json!({"id": 1, "method": "fs/read_text_file"}));
    assert_eq!((&table.out.frames[0]["error"]["code"], table.out.events.len()), (&json!(-32601), 0));

    let call = json!({"toolCallId": "t", "kind": "switch_mode", "rawInput": {"plan": "Dig"}});
    table.hear(json!({"id": "r", "method": "session/request_permission", "params": {"toolCall": call}}));
    let Some(Event::Asked { request, .. }) = table.out.events.pop() else { panic!() };
    assert_eq!(request.body, Body::Plan { text: "Dig".into() });
    table.hear(json!({"method": "$/cancel_request", "params": {"requestId": "r"}}));
    assert_eq!(table.out.events.pop(), Some(Event::Retract(request.id)));
    assert_eq!(table.out.frames[1]["result"]["outcome"]["outcome"], "cancelled");
}

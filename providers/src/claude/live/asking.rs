//! What Claude Code asks of the person, and the replies in its own terms.

use std::collections::HashMap;

use serde_json::{Value, json};
use tandem_protocol::{Body, Decision, Item, ItemId, PermissionRequest, Question, Response};

use super::permission::Permission;
use crate::claude::items::{self, DECLINED, PLAN_TOOL, QUESTION_TOOL, REVISE};
use crate::dialect::{Loose, Output};
use crate::{Event, form, shown};

#[derive(Default)]
pub struct Requests {
    /// With Claude Code's own id for each.
    open: HashMap<ItemId, (String, Open)>,
}

enum Open {
    Permission(Permission),
    /// The tool's input.
    Questions(Value),
    Plan,
    /// An MCP server's request that needs only a yes or a no.
    Consent,
    Form(Value),
}

impl Requests {
    pub fn open(&mut self, id: &str, request: &Value, out: &mut Output) {
        let input = &request["input"];
        let (open, card) = match (request["subtype"].text(), request["tool_name"].text()) {
            ("can_use_tool", QUESTION_TOOL) => {
                let read = |asked: &Value| Question {
                    multiple: asked["multiSelect"] == true,
                    ..shown::question(&asked["question"], &asked["options"])
                };
                let questions = input["questions"].list().iter().map(read).collect();
                (Open::Questions(input.clone()), Body::Question { questions })
            }
            ("can_use_tool", PLAN_TOOL) => (Open::Plan, Body::Plan { text: input["plan"].text().to_owned() }),
            ("can_use_tool", _) => {
                let (permission, card) = Permission::read(request);
                (Open::Permission(permission), Body::Permission(card))
            }
            ("elicitation", _) => match elicitation(request) {
                Some(asked) => asked,
                None => return out.frames.push(reply(id, json!({"action": "cancel"}))),
            },
            _ => {
                let response = json!({"subtype": "error", "request_id": id, "error": "Tandem does not support this"});
                return out.frames.push(json!({"type": "control_response", "response": response}));
            }
        };
        self.show(id.to_owned(), open, card, out);
    }

    fn show(&mut self, id: String, open: Open, card: Body, out: &mut Output) {
        let request = Item::new(ItemId::random(), card);
        self.open.insert(request.id.clone(), (id, open));
        out.events.push(Event::Asked { request, waits: true });
    }

    pub fn withdraw(&mut self, id: &str, out: &mut Output) {
        out.events.extend(self.open.extract_if(|_, (own, _)| own == id).map(|(card, _)| Event::Retract(card)));
    }

    pub fn is_plan(&self, card: &ItemId) -> bool {
        matches!(self.open.get(card), Some((_, Open::Plan)))
    }

    /// `mode` is the permission mode to go on in, if this approves a plan.
    pub fn answer(&mut self, card: &ItemId, response: Response, mode: &str, out: &mut Output) {
        let Some((id, open)) = self.open.remove(card) else { return };
        let deny = |message: &str| json!({"behavior": "deny", "message": message});
        let answer = match (open, response) {
            (Open::Permission(permission), Response::Decide(decision)) => permission.answer(decision),
            (Open::Questions(mut input), Response::Answers(given)) => {
                let answers = items::questions(&input).zip(given).map(|(asked, chosen)| (asked, chosen.join(", ")));
                input["answers"] = answers.collect();
                json!({"behavior": "allow", "updatedInput": input})
            }
            (Open::Plan, Response::Decide(Decision::Allow | Decision::Always)) => {
                let change = json!({"type": "setMode", "mode": mode, "destination": "session"});
                json!({"behavior": "allow", "updatedPermissions": [change]})
            }
            (Open::Plan, Response::Revise(changes)) => deny(&format!("{REVISE}{changes}")),
            (Open::Permission(_) | Open::Questions(_) | Open::Plan, _) => deny(DECLINED),
            (Open::Consent, Response::Decide(Decision::Allow | Decision::Always)) => {
                json!({"action": "accept", "content": {}})
            }
            (Open::Form(form), Response::Answers(given)) => match form::content(&form, &given) {
                Ok(content) => json!({"action": "accept", "content": content}),
                Err(questions) => return self.show(id, Open::Form(form), Body::Question { questions }, out),
            },
            (Open::Consent | Open::Form(_), _) => json!({"action": "decline"}),
        };
        out.frames.push(reply(&id, answer));
    }
}

/// `None` for a form that words cannot fill.
fn elicitation(request: &Value) -> Option<(Open, Body)> {
    let (server, message) = (request["mcp_server_name"].text(), request["message"].text());
    let form = json!({"serverName": server, "message": message, "requestedSchema": request["requested_schema"]});
    let questions = if request["requested_schema"].is_null() { Vec::new() } else { form::questions(&form)? };
    if !questions.is_empty() {
        return Some((Open::Form(form), Body::Question { questions }));
    }
    let (action, detail) = match request["url"].as_str() {
        Some(url) => ("have you visit a page", format!("{message}\n{url}")),
        None => ("go on with a tool", message.to_owned()),
    };
    let reason = Some(format!("The MCP server `{server}` asks."));
    Some((Open::Consent, Body::Permission(PermissionRequest { action: action.into(), detail, reason, always: None })))
}

pub fn reply(id: &str, answer: Value) -> Value {
    json!({"type": "control_response", "response": {"subtype": "success", "request_id": id, "response": answer}})
}

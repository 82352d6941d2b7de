//! The agent's requests that wait for the person.

use serde_json::{Value, json};
use tandem_protocol::{Body, Decision, Item, ItemId, Response};

use super::Agent;
use crate::dialect::{Loose, Output};
use crate::{Event, rpc};

/// Makes the result from the request's parameters and the person's response, or from none if it is withdrawn.
/// For a response that does not fit, it gives what to ask instead.
pub type Reply = fn(&Value, Option<&Response>) -> Result<Value, Body>;

#[derive(Default)]
pub struct Requests {
    open: Vec<Asked>,
    /// Permissions are given without asking.
    pub allows_all: bool,
    /// They may be a subagent's, which works on after the turn.
    pub outlast_turn: bool,
    /// The session, a subagent's or our own, that was last refused a permission in this turn.
    pub(super) refused: Option<String>,
}

pub struct Asked {
    item: ItemId,
    /// The JSON-RPC id.
    pub call: Value,
    /// The id of the tool call that waits for it.
    pub tool: String,
    /// The item with the text of the plan that it is about.
    plan: Option<ItemId>,
    params: Value,
    reply: Reply,
}

impl Asked {
    /// The session that wants the permission, if that is what is asked.
    fn permission_for(&self) -> Option<&str> {
        self.params["toolCall"].is_object().then(|| self.params["sessionId"].text())
    }
}

impl Requests {
    /// Whether the session has been refused a permission in this turn, or is waiting for one.
    pub fn may_refuse(&self, session: &str) -> bool {
        self.refused.as_deref() == Some(session)
            || self.open.iter().any(|asked| asked.permission_for() == Some(session))
    }

    pub fn withdraw(&mut self, is_meant: impl Fn(&Asked) -> bool, out: &mut Output) {
        for asked in self.open.extract_if(.., |asked| is_meant(asked)) {
            out.frames.push(rpc::answer(&asked.call, (asked.reply)(&asked.params, None).unwrap_or_default()));
            out.events.extend(asked.plan.map(Event::Unrecorded));
            out.events.push(Event::Retract(asked.item));
        }
    }

    /// Takes requests away with an error, which unlike any result is no decision of the person's.
    pub fn dismiss(&mut self, is_meant: impl Fn(&Asked) -> bool, out: &mut Output) {
        for asked in self.open.extract_if(.., |asked| is_meant(asked)) {
            out.frames.push(rpc::unsupported(&asked.call, "an answer now"));
            out.events.extend(asked.plan.map(Event::Retract));
            out.events.push(Event::Retract(asked.item));
        }
    }

    /// The calls that wait for permission.
    pub(super) fn tools(&self) -> Vec<String> {
        self.open.iter().filter(|asked| asked.permission_for().is_some()).map(|asked| asked.tool.clone()).collect()
    }
}

impl Agent {
    pub fn ask(&mut self, call: &Value, params: &Value, body: Body, reply: Reply, out: &mut Output) {
        if self.turn.as_ref().is_some_and(|turn| turn.is_stopping) {
            return out.frames.push(rpc::answer(call, reply(params, None).unwrap_or_default()));
        }
        self.note_read(out);
        self.transcript.close_passage(&mut out.events);
        let mut plan = None;
        if let Body::Plan { text } = &body {
            let id = plan.insert(ItemId::random()).clone();
            out.events.push(Event::Item(Item::new(id, Body::Assistant { text: text.clone() })));
        }
        let tool = params["toolCallId"].as_str().unwrap_or(params["toolCall"]["toolCallId"].text()).to_owned();
        let item = ItemId::random();
        self.requests.open.push(Asked {
            item: item.clone(),
            call: call.clone(),
            tool,
            plan,
            params: params.clone(),
            reply,
        });
        out.events.push(Event::Asked { request: Item::new(item, body), waits: true });
    }

    pub(super) fn on_permission(&mut self, call: &Value, params: &Value, out: &mut Output) {
        let tool = self.transcript.asked_about(&params["toolCall"], &mut out.events);
        let body = match tool.plan() {
            Some(plan) => Body::Plan { text: plan.to_owned() },
            None => Body::Permission(tool.request(option(params, "allow_always").map(|always| always["name"].text()))),
        };
        if self.requests.allows_all && self.turn.as_ref().is_none_or(|turn| !turn.is_stopping) {
            return out.frames.push(rpc::answer(call, permit(params, Some(&Response::Decide(Decision::Allow)))));
        }
        self.ask(call, params, body, |params, response| Ok(permit(params, response)), out);
    }

    pub(super) fn answer(&mut self, item: &ItemId, response: &Response, out: &mut Output) {
        let Some(asked) = self.requests.open.extract_if(.., |asked| asked.item == *item).next() else { return };
        if *response == Response::Decide(Decision::Deny) {
            self.transcript.decline(&asked.tool, &mut out.events);
            self.requests.refused = asked.permission_for().map(str::to_owned).or(self.requests.refused.take());
        }
        // Only Grok records a plan's text, and only if it is approved within its turn.
        let is_allowed = matches!(response, Response::Decide(Decision::Allow | Decision::Always));
        let is_recorded = is_allowed && self.turn.is_some() && asked.permission_for().is_none();
        out.events.extend(asked.plan.filter(|_| !is_recorded).map(Event::Unrecorded));
        match (asked.reply)(&asked.params, Some(response)) {
            Ok(result) => out.frames.push(rpc::answer(&asked.call, result)),
            Err(again) => self.ask(&asked.call, &asked.params, again, asked.reply, out),
        }
    }
}

fn option<'a>(params: &'a Value, kind: &str) -> Option<&'a Value> {
    params["options"].list().iter().find(|option| option["kind"] == kind)
}

/// Options go by their kind: their order and their ids differ from agent to agent.
fn permit(params: &Value, response: Option<&Response>) -> Value {
    let kinds: &[&str] = match response {
        Some(Response::Decide(Decision::Allow)) => &["allow_once", "allow_always"],
        Some(Response::Decide(Decision::Always)) => &["allow_always", "allow_once"],
        Some(_) => &["reject_once"],
        None => &[],
    };
    match kinds.iter().find_map(|kind| option(params, kind)) {
        Some(option) => json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    }
}

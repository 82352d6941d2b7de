//! A running agent with one session, in plain ACP.

mod asking;
mod opening;
#[cfg(test)]
pub mod tests;
mod turn;

use std::collections::VecDeque;

use serde_json::{Value, json};
use tandem_protocol::{Abilities, ContextFill, ItemId, Offer, Permissions, Profile};

pub use self::asking::Requests;
pub use self::opening::{Opening, Stage};
pub use self::turn::{BRIEFING_LEAD, Briefed, PROMPT_ID, Turn, blocks};
use super::failure;
use super::options::{AUTO, Options, PLAN, Topic};
use super::probes::abilities;
use super::transcript::Transcript;
use crate::dialect::{Dialect, Loose, Output};
use crate::rpc::{self, Calls, Incoming};
use crate::{COMPACT, Event, Prompt, Request};

/// What is public is there for a layer of extensions.
pub struct Agent {
    pub profile: Profile,
    pub opening: Opening,
    pub stage: Stage,
    /// Until it is open, the one to resume.
    pub session: Option<String>,
    pub options: Options,
    pub transcript: Transcript,
    pub requests: Requests,
    pub turn: Option<Turn>,
    /// Prompts that cannot be sent yet.
    pub held: VecDeque<Prompt>,
    pub briefed: Briefed,
    pub environment: Vec<(&'static str, String)>,
    calls: Calls<Purpose>,
    /// The answer to `initialize`.
    hello: Value,
    compacts: bool,
    /// A change of model, effort or mode is under way.
    changing: bool,
    told_ready: bool,
    told_offer: Option<Offer>,
    memo: Value,
}

enum Purpose {
    Initialize,
    Open,
    Change(Topic, String),
    Prompt(ItemId),
}

impl Agent {
    pub fn new(profile: Profile, session: Option<String>, memo: &Value) -> Self {
        let mut options = Options::default();
        options.displaced = serde_json::from_value(memo.clone()).unwrap_or_default();
        Self {
            opening: Opening::plain(&profile),
            profile,
            stage: Stage::Starting,
            session,
            memo: json!(options.displaced),
            options,
            transcript: Transcript::default(),
            requests: Requests::default(),
            turn: None,
            held: VecDeque::new(),
            briefed: Briefed::No,
            environment: Vec::new(),
            calls: Calls::new(),
            hello: Value::Null,
            compacts: false,
            changing: false,
            told_ready: false,
            told_offer: None,
        }
    }

    pub fn is_ours(&self, params: &Value) -> bool {
        self.stage == Stage::Open && params["sessionId"].as_str() == self.session.as_deref()
    }

    pub fn about_session(&self, mut params: Value) -> Value {
        params["sessionId"] = self.session.as_deref().into();
        params
    }

    pub fn take_request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Say(prompt) => self.held.push_back(prompt),
            Request::Stop => self.stop(out),
            Request::Answer(id, response) => self.answer(&id, &response, out),
            Request::Configure(profile) => self.profile = profile,
            Request::Rename(_) => {}
        }
    }

    pub fn take_frame(&mut self, frame: &Value, out: &mut Output) {
        match self.calls.sort(frame) {
            Some(Incoming::Answer(Purpose::Initialize, answer)) => self.on_hello(answer, out),
            Some(Incoming::Answer(Purpose::Open, answer)) => self.on_opened(answer, out),
            Some(Incoming::Answer(Purpose::Change(topic, value), answer)) => {
                self.on_changed(topic, &value, answer, out)
            }
            Some(Incoming::Answer(Purpose::Prompt(id), answer)) => self.on_answered(&id, answer, out),
            Some(Incoming::Request { id, method: "session/request_permission", params }) => {
                self.on_permission(id, params, out)
            }
            Some(Incoming::Request { id, method, .. }) => out.frames.push(rpc::unsupported(id, method)),
            Some(Incoming::Notification { method: "session/update", params }) => self.on_update(params, out),
            Some(Incoming::Notification { method: "$/cancel_request", params }) => {
                self.requests.withdraw(|asked| asked.call == params["requestId"], out)
            }
            Some(Incoming::Notification { .. }) | None => {}
        }
    }

    pub fn on_update(&mut self, params: &Value, out: &mut Output) {
        let update = &params["update"];
        if matches!(update["status"].text(), "completed" | "failed") {
            self.requests.withdraw(|asked| update["toolCallId"] == asked.tool, out);
        }
        let was_planning = self.options.current(Topic::Mode) == Some(PLAN);
        match update["sessionUpdate"].text() {
            // It may come before the session's id does.
            "available_commands_update" => {
                self.compacts = update["availableCommands"].list().iter().any(|one| one["name"] == COMPACT[1..]);
            }
            // What comes before a session has loaded is its history, which most agents do not mark.
            _ if !self.is_ours(params) => {}
            "current_mode_update" => self.options.set_current(Topic::Mode, update["currentModeId"].text()),
            "config_option_update" => self.options.learn(update),
            "usage_update" => {
                // OpenCode reports an empty context after a failure or a stop.
                let sizes = update["used"].as_u64().filter(|used| *used > 0).zip(update["size"].as_u64());
                out.events.extend(sizes.map(|(used, window)| Event::Context(ContextFill { used, window })));
            }
            "agent_thought_chunk" if let Some(why) = failure::retrying(update["content"]["text"].text()) => {
                out.events.push(Event::Retrying(why));
            }
            "agent_message_chunk" | "agent_thought_chunk" | "tool_call" | "tool_call_update" | "plan" => {
                self.note_read(out);
                self.transcript.update(update, ItemId::random, &mut out.events);
            }
            _ => {}
        }
        let is_planning = self.options.current(Topic::Mode) == Some(PLAN);
        if is_planning != was_planning && self.turn.is_some() {
            self.profile.plan = is_planning;
            out.events.push(Event::Planning(is_planning));
        }
    }

    /// Does what has become possible.
    pub fn proceed(&mut self, out: &mut Output) {
        self.open_if_due(out);
        self.send_held(out);
        let memo = json!(self.options.displaced);
        if memo != self.memo {
            self.memo.clone_from(&memo);
            out.events.push(Event::Remember(memo));
        }
    }

    fn tell_offer(&mut self, out: &mut Output) {
        let [plan, auto] = [PLAN, AUTO].map(|mode| self.options.has(Topic::Mode, mode));
        let abilities = Abilities { plan, auto, compact: self.compacts, ..abilities(&self.hello) };
        let offer = Offer { models: self.options.models(), abilities };
        if self.stage == Stage::Open && self.told_offer.as_ref() != Some(&offer) {
            self.told_offer = Some(offer.clone());
            out.events.push(Event::Offers(offer));
        }
    }
}

impl Dialect for Agent {
    fn prepare(&self, command: &mut tokio::process::Command) {
        command.envs(self.environment.clone());
    }

    fn open(&mut self, out: &mut Output) {
        out.frames.push(self.calls.call(Purpose::Initialize, "initialize", super::initialize_params()));
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        self.take_request(request, out);
        self.proceed(out);
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        self.requests.allows_all = self.profile.permissions == Permissions::Yolo && !self.profile.plan;
        self.take_frame(frame, out);
        self.proceed(out);
        if !frame["params"]["update"]["sessionUpdate"].text().ends_with("_chunk") {
            self.tell_offer(out);
        }
    }
}

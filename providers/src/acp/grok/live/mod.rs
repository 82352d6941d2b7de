//! A running Grok: a plain ACP agent, and what its extensions add to one.

mod asking;
mod background;
mod hearing;
mod steers;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};
use tandem_protocol::{ItemId, Permissions, Problem};

use self::background::Background;
use self::steers::Steers;
use self::turn::Ending;
use super::records::store::{self, Record};
use super::{account, environment};
use crate::acp::live::{Agent, Briefed, Opening, Stage};
use crate::acp::options::{PLAN, Topic};
use crate::dialect::{Dialect, Loose, Output};
use crate::prompt::BRIEFING;
use crate::writers::Claim;
use crate::{Event, Exit, Launch, Request, rpc};

const NOT_FOUND: &str = "FS_NOT_FOUND";

pub struct Grok {
    agent: Agent,
    /// The calls of this layer, by ids that are text, to keep them apart from the agent's.
    calls: HashMap<String, Purpose>,
    /// Frames wait here while an answer that has to come before them is out.
    backlog: Option<VecDeque<Value>>,
    /// The parameters that copy a session to this folder from one that has gone.
    to_copy: Option<Value>,
    permissions: Permissions,
    /// The size of each model's context.
    windows: HashMap<String, u64>,
    /// Grok has said that the open turn runs.
    is_running: bool,
    /// The command that the open turn is, if it is one.
    command: Option<String>,
    /// The announcement of a turn that came before the end of the last.
    next_turn: Option<Value>,
    /// The report with which Grok gave up on a call of the model. The turn's end says less.
    last_error: Value,
    steers: Steers,
    background: Background,
    has_bill: bool,
    title: Option<String>,
    claim: Option<Claim>,
}

enum Purpose {
    Copy,
    Steer(ItemId),
    Receipts(Ending),
    Bill,
    Context(Ending),
    /// Nothing depends on the answer.
    Tell,
}

impl Grok {
    pub fn new(mut agent: Agent, launch: &Launch) -> Self {
        let profile = &launch.profile;
        let record = launch.conversation.as_ref().and_then(|id| store::find(&profile.folder, id));
        agent.environment = environment::of(launch);
        let mut grok = Self::around(agent);
        grok.agent.briefed = match record.as_ref().and_then(Record::briefing_line) {
            Some(0) => Briefed::InSystemPrompt,
            Some(_) => Briefed::InMessage,
            None => Briefed::No,
        };
        // Grok finds a session only under the very path that it was recorded in.
        match record.and_then(|record| record.folder()) {
            Some(recorded) if recorded.canonicalize().is_ok_and(|real| real == profile.folder) => {
                grok.agent.opening.folder = recorded;
            }
            Some(recorded) => {
                let (id, [from, to]) = (&launch.conversation, [&recorded, &profile.folder].map(|it| it.to_str()));
                grok.to_copy =
                    Some(json!({"sourceSessionId": id, "newSessionId": id, "sourceCwd": from, "newCwd": to}));
            }
            None => {}
        }
        grok
    }

    fn around(mut agent: Agent) -> Self {
        let permissions = agent.profile.permissions;
        // If a mode is left out, the person's own setting to approve everything wins.
        let [yolo, auto] = [Permissions::Yolo, Permissions::Auto].map(|mode| mode == permissions);
        let mut meta = json!({"rules": BRIEFING, "yoloMode": yolo, "autoMode": auto});
        if let Some(model) = agent.profile.model.as_deref().filter(|_| agent.session.is_none()) {
            meta["modelId"] = model.into();
        }
        let is_lost = |error: &Value| error["data"]["code"] == NOT_FOUND;
        agent.opening = Opening { meta, is_early: true, has_tools: false, is_lost, ..agent.opening };
        // Grok has these without advertising them, and does not say which a resumed session is in.
        let current = if agent.session.is_some() { "" } else { "default" };
        let modes = json!({"currentModeId": current, "availableModes": [{"id": "default"}, {"id": PLAN}]});
        agent.options.learn(&json!({"modes": modes}));
        Self {
            has_bill: agent.profile.brain.is_none(),
            agent,
            calls: HashMap::new(),
            backlog: None,
            to_copy: None,
            permissions,
            windows: HashMap::new(),
            is_running: false,
            command: None,
            next_turn: None,
            last_error: Value::Null,
            steers: Steers::default(),
            background: Background::default(),
            title: None,
            claim: None,
        }
    }

    fn call(&mut self, purpose: Purpose, extension: &str, params: Value, out: &mut Output) {
        let id = uuid::Uuid::new_v4().to_string();
        let mut call = rpc::notification(&format!("_x.ai/{extension}"), params);
        call["id"] = id.as_str().into();
        self.calls.insert(id, purpose);
        out.frames.push(call);
    }

    fn on_answer(&mut self, purpose: Purpose, answer: Option<&Value>, out: &mut Output) {
        match (purpose, answer) {
            (Purpose::Copy, _) => self.catch_up(out),
            (Purpose::Receipts(ending), record) => self.on_receipts(ending, record, out),
            (Purpose::Context(ending), info) => self.on_context(ending, info, out),
            (Purpose::Steer(id), None) => out.events.extend(self.steers.refused(&id)),
            (Purpose::Bill, Some(billing)) => out.events.push(Event::Usage(account::usage(billing))),
            (Purpose::Bill, None) => self.has_bill = false,
            (Purpose::Steer(_), Some(_)) | (Purpose::Tell, _) => {}
        }
    }

    fn catch_up(&mut self, out: &mut Output) {
        for frame in self.backlog.take().unwrap_or_default() {
            self.take_frame(&frame, out);
        }
    }

    fn take_frame(&mut self, frame: &Value, out: &mut Output) {
        if let Some(backlog) = &mut self.backlog {
            return backlog.push_back(frame.clone());
        }
        match (frame["method"].as_str(), frame.get("id")) {
            (Some(method), Some(id)) if asking::ask(&mut self.agent, id, method, &frame["params"], out) => {}
            (Some(method), None) if self.hear(method, &frame["params"], out) => {}
            _ if let Some(problem) = self.unreadable(&frame["error"]) => {
                out.events.push(Event::Exited(Exit::Refused(problem)));
            }
            _ => {
                self.learn(&frame["result"]);
                self.agent.take_frame(frame, out);
            }
        }
        self.begin_next_turn(out);
    }

    /// If the error is that the session's record is there, and Grok cannot resume from it.
    fn unreadable(&self, error: &Value) -> Option<Problem> {
        let session = self.agent.session.as_ref().filter(|_| self.agent.stage == Stage::Opening)?;
        let code = error["data"]["code"].as_str().filter(|code| code.starts_with("FS_") && *code != NOT_FOUND)?;
        let record = store::find(&self.agent.opening.folder, session)?;
        Some(if code == "FS_OTHER" { record.damaged() } else { record.out_of_reach(error["message"].text()) })
    }

    /// From the answers to `initialize` and to the call that opens the session.
    fn learn(&mut self, result: &Value) {
        let at_start = &result["_meta"]["modelState"];
        for model in [at_start, &result["models"]].into_iter().flat_map(|state| state["availableModels"].list()) {
            let window = model["_meta"]["totalContextTokens"].as_u64();
            self.windows.extend(window.map(|window| (model["modelId"].text().to_owned(), window)));
        }
        if let Some(own) = at_start["currentModelId"].as_str().filter(|_| self.agent.profile.model.is_some()) {
            self.agent.options.displaced.insert(Topic::Model, own.to_owned());
        }
        // Only a new session takes the rules.
        if self.agent.stage == Stage::Opening && self.agent.session.is_none() {
            self.agent.briefed = Briefed::InSystemPrompt;
        }
    }

    /// Does what has become possible.
    fn proceed(&mut self, out: &mut Output) {
        if self.backlog.is_some() {
            return;
        }
        if self.agent.stage == Stage::Started
            && let Some(params) = self.to_copy.take()
        {
            self.backlog = Some(VecDeque::new());
            return self.call(Purpose::Copy, "session/fork", params, out);
        }
        if self.agent.stage == Stage::Open {
            self.claim.get_or_insert_with(|| Claim::new(self.agent.session.as_deref().unwrap_or_default()));
            self.tell_permissions(out);
            if let Some(title) = self.title.take() {
                let params = json!({"title": title, "cwd": self.agent.opening.folder.to_str()});
                self.call(Purpose::Tell, "session/rename", self.agent.about_session(params), out);
            }
        }
        if asking::is_overtaken(&self.agent) {
            self.dismiss_old_plan(out);
        }
        self.steer_or_settle(out);
        self.agent.proceed(out);
        self.agent.requests.outlast_turn = self.background.has_subagents();
        if self.agent.turn.is_none() && !self.background.has_subagents() {
            self.agent.requests.withdraw(|asked| !asking::is_asked_again(&asked.tool), out);
        }
        out.events.extend(self.background.change());
    }

    fn dismiss_old_plan(&mut self, out: &mut Output) {
        self.agent.requests.dismiss(|asked| asking::is_asked_again(&asked.tool), out);
    }

    /// This switch is for the whole process, which has no other session.
    fn tell_permissions(&mut self, out: &mut Output) {
        let wanted = self.agent.profile.permissions;
        if std::mem::replace(&mut self.permissions, wanted) != wanted {
            let params = json!({"yolo_mode": wanted == Permissions::Yolo, "auto_mode": wanted == Permissions::Auto});
            out.frames.push(rpc::notification("_x.ai/yolo_mode_changed", params));
        }
    }
}

impl Dialect for Grok {
    fn prepare(&self, command: &mut tokio::process::Command) {
        self.agent.prepare(command.args(super::ARGUMENTS));
    }

    fn open(&mut self, out: &mut Output) {
        self.agent.open(out);
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Rename(title) => self.title = Some(title),
            Request::Stop => self.stop(out),
            other => self.agent.take_request(other, out),
        }
        self.proceed(out);
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        match frame["id"].as_str().filter(|_| frame["method"].is_null()).and_then(|id| self.calls.remove(id)) {
            Some(purpose) => self.on_answer(purpose, frame.get("result"), out),
            None => self.take_frame(frame, out),
        }
        self.proceed(out);
    }
}

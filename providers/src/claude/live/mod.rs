//! A running Claude Code: what the session asks of it.

mod asking;
mod background;
mod choices;
mod command;
mod ending;
mod gauge;
mod hearing;
mod permission;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use tandem_protocol::{Decision, Item, ItemId, Response};
use tokio::process::Command;

use self::asking::Requests;
use self::background::Background;
use self::choices::{Choice, Told};
use self::gauge::Gauge;
use self::hearing::Turn;
use super::usage::Meter;
use super::{control_request, records, trust};
use crate::dialect::{Dialect, Loose, Output};
use crate::writers::Claim;
use crate::{Event, Exit, Launch, Prompt, Request, TurnEnd, prompt};

pub fn dialect(launch: &Launch) -> Box<dyn Dialect> {
    let recorded = launch.conversation.clone().filter(|id| records::can_resume(&launch.profile.folder, id));
    Box::new(Claude {
        told: Told::at_start(launch, recorded.is_some()),
        launch: launch.clone(),
        claim: None,
        resumed: recorded.is_some(),
        session: recorded.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
        calls: HashMap::new(),
        held: Vec::new(),
        unread: HashSet::new(),
        delayed: Vec::new(),
        turn: None,
        requests: Requests::default(),
        background: Background::default(),
        gauge: Gauge::default(),
        meter: None,
        failed_servers: HashSet::new(),
    })
}

struct Claude {
    /// With the profile as it is wanted now.
    launch: Launch,
    session: String,
    resumed: bool,
    claim: Option<Claim>,
    told: Told,
    /// Our requests that have no reply yet.
    calls: HashMap<String, Call>,
    /// Prompts that wait until the process is as it is wanted.
    held: Vec<Prompt>,
    unread: HashSet<ItemId>,
    /// A turn's end, and what follows it, wait for the size of the context.
    delayed: Vec<Value>,
    turn: Option<Turn>,
    requests: Requests,
    background: Background,
    gauge: Gauge,
    /// From the first news of a plan's limits.
    meter: Option<Meter>,
    failed_servers: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Initialize,
    Servers,
    DefaultModel,
    Set(Choice),
    Interrupt,
    Window,
    Usage,
    Other,
}

impl Claude {
    fn call(&mut self, call: Call, request: Value, out: &mut Output) {
        let id = ItemId::random().0;
        out.frames.push(control_request(&id, request));
        self.calls.insert(id, call);
    }

    fn awaits(&self, call: Call) -> bool {
        self.calls.values().any(|open| *open == call)
    }

    fn on_reply(&mut self, reply: &Value, out: &mut Output) {
        let Some(call) = self.calls.remove(reply["request_id"].text()) else { return };
        let result = &reply["response"];
        match call {
            Call::Initialize => {
                self.claim = result["pid"].as_u64().map(records::claim);
                out.events.extend([Event::Opened { conversation: self.session.clone() }, Event::Ready]);
            }
            Call::DefaultModel => self.return_to_default_model(result, out),
            Call::Set(choice) => self.told.confirm(choice, reply["error"].as_str()),
            Call::Interrupt => {
                result["cancelled"].list().iter().for_each(|id| self.on_lifecycle(id.text(), "cancelled", out));
            }
            Call::Window => {
                out.events.extend(self.gauge.read_window(result));
                std::mem::take(&mut self.delayed).iter().for_each(|frame| self.receive(frame, out));
            }
            Call::Usage if result["rate_limits"].is_object() => {
                let meter = self.meter.get_or_insert_default();
                meter.read_report(result);
                out.events.push(Event::Usage(meter.usage()));
            }
            Call::Servers | Call::Usage | Call::Other => {}
        }
        self.hand_over(out);
    }

    fn say(&mut self, mut prompt: Prompt, out: &mut Output) {
        // Claude Code has this command only in its own interface.
        if let Some(("/plan", task)) = Prompt::command(&prompt.text) {
            prompt.text = task.to_owned();
            self.launch.profile.plan = true;
            out.events.push(Event::Planning(true));
            self.tell_choices(out);
            if prompt.text.is_empty() && prompt.images.is_empty() {
                let (note, alone) = (Event::Item(Item::note("Plan mode is on.")), self.turn.is_none());
                out.events.extend(alone.then_some(Event::TurnStarted));
                out.events.extend([Event::Handled(prompt.id), note]);
                return out.events.extend(alone.then_some(Event::TurnEnded(TurnEnd::Completed)));
            }
        }
        self.held.push(prompt);
        self.hand_over(out);
    }

    fn hand_over(&mut self, out: &mut Output) {
        let is_changing = |call: &Call| matches!(call, Call::Servers | Call::DefaultModel | Call::Set(_));
        if self.held.is_empty() || self.calls.values().any(is_changing) {
            return;
        }
        if let Some(problem) = self.told.refusal().filter(|_| self.turn.is_none()) {
            return out.events.push(Event::Exited(Exit::Refused(problem)));
        }
        for prompt in self.held.drain(..) {
            // In blocks, messages that Claude Code merges can be told apart in its record.
            let image = |picture: &prompt::Picture| {
                let source = json!({"type": "base64", "media_type": picture.media_type, "data": picture.base64});
                json!({"type": "image", "source": source})
            };
            let text = Some(prompt.for_model()).filter(|text| !text.trim().is_empty());
            let text = text.map(|text| json!({"type": "text", "text": text}));
            let message =
                json!({"role": "user", "content": prompt.images.iter().map(image).chain(text).collect::<Value>()});
            out.frames.push(json!({"type": "user", "uuid": prompt.id, "parent_tool_use_id": null, "message": message}));
            self.unread.insert(prompt.id);
        }
    }

    /// An interrupt leaves commands in the background running.
    fn stop(&mut self, out: &mut Output) {
        out.events.extend(self.held.drain(..).map(|prompt| Event::Unread(prompt.id)));
        self.call(Call::Interrupt, json!({"subtype": "interrupt", "cancel_queued": true}), out);
        for task in self.background.end_all() {
            self.call(Call::Other, json!({"subtype": "stop_task", "task_id": task}), out);
        }
        out.events.extend(self.background.change());
    }
}

impl Dialect for Claude {
    fn prepare(&self, command: &mut Command) {
        command::prepare(&self.launch, command);
        command.arg(format!("--{}={}", if self.resumed { "resume" } else { "session-id" }, self.session));
    }

    fn open(&mut self, out: &mut Output) {
        if let Some(problem) = command::refusal(&self.launch.profile) {
            return out.events.push(Event::Exited(Exit::Refused(problem)));
        }
        let left_out = Some(self.launch.profile.folder.clone()).filter(|_| !self.launch.trusted);
        let instructions = left_out.iter().flat_map(|folder| trust::instructions(folder));
        let request = json!({
            "subtype": "initialize",
            "appendSystemPrompt": instructions.fold(prompt::BRIEFING.to_owned(), |all, more| all + "\n\n" + &more),
            "askWhenAutoModeCannotCheck": true,
            // Only a hook is told what the agent has scheduled.
            "hooks": {"Stop": [{"hookCallbackIds": ["stop"]}]},
        });
        self.call(Call::Initialize, request, out);
        if let Some(servers) = left_out.and_then(|folder| trust::persons_servers(&folder)) {
            self.call(Call::Servers, json!({"subtype": "mcp_set_servers", "servers": servers}), out);
        }
        self.tell_choices(out);
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Say(prompt) => self.say(prompt, out),
            Request::Stop => self.stop(out),
            Request::Configure(profile) => self.configure(profile, out),
            Request::Rename(title) => self.call(Call::Other, json!({"subtype": "rename_session", "title": title}), out),
            Request::Answer(id, response) => {
                let approves = matches!(response, Response::Decide(Decision::Allow | Decision::Always));
                if approves && self.requests.is_plan(&id) {
                    self.note_planning(false);
                }
                self.requests.answer(&id, response, self.told.mode, out);
            }
        }
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        let (id, request) = (frame["request_id"].text(), &frame["request"]);
        match frame["type"].text() {
            "control_response" => self.on_reply(&frame["response"], out),
            "control_request" if request["subtype"] == "hook_callback" => {
                self.background.read_schedules(&request["input"]);
                out.frames.push(asking::reply(id, json!({})));
            }
            "control_request" => self.requests.open(id, request, out),
            "control_cancel_request" => self.requests.withdraw(id, out),
            _ if frame["parent_tool_use_id"].is_string() => {}
            kind if !self.delayed.is_empty() || kind == "result" && self.awaits(Call::Window) => {
                self.delayed.push(frame.clone());
            }
            _ => self.hear(frame, out),
        }
        out.events.extend(self.background.change());
    }
}

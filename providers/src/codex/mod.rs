//! Codex, over `codex app-server`.

mod approval;
mod items;
mod probe;

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};
use tandem_protocol::{Body, Item, ItemId, Permissions, Problem, Profile, Provider};

use self::approval::Approval;
use crate::dialect::{Dialect, Loose, Output};
use crate::failure::Failure;
use crate::rpc::{self, Calls, Incoming};
use crate::{Event, Exit, Prompt, Request, TurnEnd, program, prompt};

pub struct Codex {
    profile: Profile,
    to_resume: Option<String>,
    calls: Calls<Purpose>,
    thread: Option<String>,
    turn: Turn,
    /// Prompts that came while there was no thread or turn id to send them with.
    held: VecDeque<Prompt>,
    unread: Vec<ItemId>,
    /// A request to change files names only its item, so the diffs are kept until it ends.
    diffs: HashMap<String, String>,
    approvals: HashMap<ItemId, Approval>,
}

#[derive(PartialEq)]
enum Turn {
    None,
    Starting { stop: bool },
    Running(String),
    Stopping,
}

enum Purpose {
    Initialize,
    Resume,
    Start,
    Turn,
    Steer(ItemId),
    Interrupt,
    Clean,
}

fn initialize_params() -> Value {
    let client = json!({"name": "tandem", "title": "Tandem", "version": env!("CARGO_PKG_VERSION")});
    json!({"clientInfo": client, "capabilities": {"experimentalApi": true}})
}

/// Codex keeps no record of a thread until its first turn.
fn is_unknown_thread(error: &str) -> bool {
    ["no rollout found", "thread not found", "not loaded", "not materialized"].iter().any(|words| error.contains(words))
}

impl Codex {
    pub fn new(profile: Profile, conversation: Option<String>) -> Self {
        Self {
            profile,
            to_resume: conversation,
            calls: Calls::new(),
            thread: None,
            turn: Turn::None,
            held: VecDeque::new(),
            unread: Vec::new(),
            diffs: HashMap::new(),
            approvals: HashMap::new(),
        }
    }

    fn open_thread(&mut self, out: &mut Output) {
        let (policy, reviewer, sandbox) = match self.profile.permissions {
            Permissions::Ask => ("on-request", "user", None),
            Permissions::Auto => ("on-request", "auto_review", None),
            Permissions::Yolo => ("never", "user", Some("danger-full-access")),
        };
        let mut params = json!({
            "cwd": self.profile.folder,
            "model": self.profile.model,
            "developerInstructions": prompt::BRIEFING,
            "approvalPolicy": policy,
            "approvalsReviewer": reviewer,
            "sandbox": sandbox,
            // Otherwise a steer throws away the answer that is streaming.
            "config": {"features.instant_interrupt": false},
        });
        out.frames.push(match self.to_resume.take() {
            Some(thread) => {
                params["threadId"] = thread.into();
                params["excludeTurns"] = true.into();
                self.calls.call(Purpose::Resume, "thread/resume", params)
            }
            None => self.calls.call(Purpose::Start, "thread/start", params),
        });
    }

    fn send_held(&mut self, out: &mut Output) {
        while let Some(thread) = &self.thread
            && matches!(self.turn, Turn::None | Turn::Running(_))
            && let Some(prompt) = self.held.pop_front()
        {
            let input = json!([{"type": "text", "text": prompt.for_model()}]);
            let mut params = json!({"threadId": thread, "clientUserMessageId": prompt.id, "input": input});
            out.frames.push(if let Turn::Running(turn) = &self.turn {
                params["expectedTurnId"] = turn.as_str().into();
                self.calls.call(Purpose::Steer(prompt.id.clone()), "turn/steer", params)
            } else {
                params["effort"] = json!(self.profile.effort);
                self.turn = Turn::Starting { stop: false };
                self.calls.call(Purpose::Turn, "turn/start", params)
            });
            self.unread.push(prompt.id);
        }
    }

    fn stop(&mut self, out: &mut Output) {
        out.events.extend(self.held.drain(..).map(|prompt| Event::Unread(prompt.id)));
        match &self.turn {
            Turn::None | Turn::Stopping => {}
            Turn::Starting { .. } => self.turn = Turn::Starting { stop: true },
            Turn::Running(turn) => {
                let params = json!({"threadId": self.thread, "turnId": turn});
                out.frames.push(self.calls.call(Purpose::Interrupt, "turn/interrupt", params));
                self.turn = Turn::Stopping;
            }
        }
    }

    fn take_unread(&mut self, id: &ItemId) -> Option<ItemId> {
        self.unread.iter().position(|unread| unread == id).map(|at| self.unread.remove(at))
    }

    fn end_turn(&mut self, end: TurnEnd, out: &mut Output) {
        if std::mem::replace(&mut self.turn, Turn::None) == Turn::Stopping {
            // An interrupt leaves the turn's commands running.
            let params = json!({"threadId": self.thread});
            out.frames.push(self.calls.call(Purpose::Clean, "thread/backgroundTerminals/clean", params));
        }
        out.events.push(Event::TurnEnded(end));
        out.events.extend(self.unread.drain(..).map(Event::Unread));
    }

    fn on_answer(&mut self, purpose: Purpose, result: Result<&Value, &str>, out: &mut Output) {
        match (purpose, result) {
            (Purpose::Initialize, Ok(_)) => {
                out.frames.push(json!({"method": "initialized"}));
                self.open_thread(out);
            }
            (Purpose::Resume | Purpose::Start, Ok(result)) => {
                let thread = self.thread.insert(result["thread"]["id"].text().to_owned());
                out.events.extend([Event::Opened { conversation: thread.clone() }, Event::Ready]);
            }
            (Purpose::Resume, Err(error)) if is_unknown_thread(error) => self.open_thread(out),
            (Purpose::Initialize | Purpose::Resume | Purpose::Start, Err(error)) => {
                let remedy = if error.contains("active writer") {
                    "Close it in the other program, then send the message again.".to_owned()
                } else {
                    program::reinstall_remedy(Provider::Codex)
                };
                let problem = Problem::new(format!("Codex could not open the conversation: {error}."), remedy);
                out.events.push(Event::Exited(Exit::Refused(problem)));
            }
            (Purpose::Turn, Err(error)) => {
                let failure = if error.contains("exceeds the maximum") { Failure::TooLong } else { Failure::Other };
                self.end_turn(failure.ends_turn(Provider::Codex, error), out);
            }
            (Purpose::Steer(id), Err(_)) => out.events.extend(self.take_unread(&id).map(Event::Unread)),
            (Purpose::Turn | Purpose::Steer(_), Ok(_)) | (Purpose::Interrupt | Purpose::Clean, _) => {}
        }
    }

    fn on_notification(&mut self, method: &str, params: &Value, out: &mut Output) {
        let fragment = |body: fn(String) -> Body| {
            Event::Fragment(Item::new(params["itemId"].text(), body(params["delta"].text().to_owned())))
        };
        match method {
            "serverRequest/resolved" => {
                let withdrawn = self.approvals.extract_if(|_, approval| approval.request == params["requestId"]);
                out.events.extend(withdrawn.map(|(id, _)| Event::Retract(id)));
            }
            // Subagents report under threads of their own.
            _ if params["threadId"].as_str() != self.thread.as_deref() => {}
            "turn/started" => {
                let was = std::mem::replace(&mut self.turn, Turn::Running(params["turn"]["id"].text().to_owned()));
                out.events.push(Event::TurnStarted);
                if was == (Turn::Starting { stop: true }) {
                    self.stop(out);
                }
            }
            "turn/completed" => self.end_turn(turn_end(&params["turn"]), out),
            "item/started" => self.on_item(&params["item"], false, out),
            "item/completed" => self.on_item(&params["item"], true, out),
            "item/agentMessage/delta" | "item/plan/delta" => out.events.push(fragment(|text| Body::Assistant { text })),
            "item/reasoning/summaryTextDelta" => out.events.push(fragment(|text| Body::Thinking { text })),
            "error" if params["willRetry"] == true => {
                out.events.push(Event::Retrying(params["error"]["message"].text().to_owned()));
            }
            _ => {}
        }
    }

    fn on_item(&mut self, item: &Value, completed: bool, out: &mut Output) {
        let id = item["id"].text();
        match item["type"].text() {
            "userMessage" if completed => {
                out.events.extend(self.take_unread(&item["clientId"].text().into()).map(Event::Read))
            }
            "fileChange" if completed => drop(self.diffs.remove(id)),
            "fileChange" => drop(self.diffs.insert(id.to_owned(), items::diff(item))),
            _ => {}
        }
        out.events.extend(items::read(item, completed).map(Event::Item));
    }

    fn on_request(&mut self, request: &Value, method: &str, params: &Value, out: &mut Output) {
        let diff = self.diffs.get(params["itemId"].text());
        match Approval::read(request, method, params, diff) {
            Some((approval, card)) => {
                let id = ItemId::random();
                self.approvals.insert(id.clone(), approval);
                out.events.push(Event::Asked { request: Item::new(id, Body::Permission(card)), waits: true });
            }
            None => out.frames.push(rpc::unsupported(request, method)),
        }
    }
}

impl Dialect for Codex {
    fn prepare(&self, command: &mut tokio::process::Command) {
        command.arg("app-server");
    }

    fn open(&mut self, out: &mut Output) {
        out.frames.push(self.calls.call(Purpose::Initialize, "initialize", initialize_params()));
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Say(prompt) => self.held.push_back(prompt),
            Request::Stop => self.stop(out),
            Request::Configure(_)
            | Request::Rename(_)
            | Request::Answer(_, tandem_protocol::Response::Answers(_) | tandem_protocol::Response::Revise(_)) => {}
            Request::Answer(id, tandem_protocol::Response::Decide(decision)) => {
                out.frames.extend(self.approvals.remove(&id).map(|approval| approval.answer(decision)));
            }
        }
        self.send_held(out);
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        match self.calls.sort(frame) {
            Some(Incoming::Answer(purpose, result)) => {
                self.on_answer(purpose, result.map_err(|error| error["message"].text()), out)
            }
            Some(Incoming::Request { id, method, params }) => self.on_request(id, method, params, out),
            Some(Incoming::Notification { method, params }) => self.on_notification(method, params, out),
            None => {}
        }
        self.send_held(out);
    }
}

fn turn_end(turn: &Value) -> TurnEnd {
    let (error, info) = (&turn["error"], &turn["error"]["codexErrorInfo"]);
    let failure = match (turn["status"].text(), info.text()) {
        ("completed", _) => return TurnEnd::Completed,
        ("interrupted", _) => return TurnEnd::Stopped,
        (_, "unauthorized") => Failure::SignIn,
        (_, "internalServerError" | "serverOverloaded") => Failure::Server,
        (_, "contextWindowExceeded") => Failure::TooLong,
        (_, "modelNotFound") => Failure::Model,
        (_, limit) if limit.ends_with("LimitExceeded") => Failure::Limit { resets_at: None },
        _ => Failure::of_status(info.as_object().and_then(|info| info.values().next()?["httpStatusCode"].as_u64())),
    };
    failure.ends_turn(Provider::Codex, error["message"].text())
}

pub async fn sessions(
    _: &crate::Program,
    _: &crate::records::Scope,
) -> tandem_protocol::Outcome<Vec<tandem_protocol::RecordedSession>> {
    Ok(Vec::new())
}
pub fn glance(_: &crate::records::Conversation) -> crate::records::Glance {
    Default::default()
}
pub async fn rename(_: &crate::records::Conversation, _: &str) -> tandem_protocol::Outcome<()> {
    Ok(())
}
pub async fn fork(_: &crate::records::Conversation) -> tandem_protocol::Outcome<String> {
    todo!()
}
pub fn needs_restart(_: &tandem_protocol::Profile, _: &tandem_protocol::Profile) -> bool {
    true
}
pub fn folder_programs(_: tandem_protocol::Provider, _: &std::path::Path) -> Vec<String> {
    Vec::new()
}
pub async fn history(
    c: &crate::records::Conversation,
    _: Option<serde_json::Value>,
    _: usize,
) -> tandem_protocol::Outcome<crate::records::History> {
    Ok(crate::records::History { items: probe::history(&c.program, &c.id).await?, ..Default::default() })
}
pub async fn account(p: &crate::Program) -> tandem_protocol::Outcome<tandem_protocol::Account> {
    Ok(tandem_protocol::Account::new(
        p.provider,
        if probe::signed_in(p).await? {
            tandem_protocol::AccountState::Ready
        } else {
            tandem_protocol::AccountState::SignedOut
        },
    ))
}
pub fn dialect(l: &crate::Launch) -> Box<dyn crate::dialect::Dialect> {
    Box::new(Codex::new(l.profile.clone(), l.conversation.clone()))
}

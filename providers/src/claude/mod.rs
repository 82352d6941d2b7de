//! Claude Code, over stream-json.

mod history;
mod items;
mod permission;

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use tandem_protocol::{Body, Item, ItemId, Outcome, Permissions, Profile, Provider};

use self::items::Items;
use self::permission::Permission;
use crate::dialect::{Dialect, Loose, Output, joined_text};
use crate::failure::Failure;
use crate::{Event, Request, TurnEnd, prompt};

const STREAM_JSON: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --permission-prompt-tool stdio --system-prompt-snapshot off";
const INITIALIZE: &str = "initialize";

pub async fn signed_in(program: &crate::Program) -> Outcome<bool> {
    program
        .probe(async |mut command| {
            let output = command.args(["auth", "status"]).output().await?;
            Ok(serde_json::from_slice::<Value>(&output.stdout)?["loggedIn"] == true)
        })
        .await
}

pub struct Claude {
    profile: Profile,
    session: String,
    resumed: bool,
    in_turn: bool,
    unread: HashSet<ItemId>,
    items: Items,
    /// The block whose text is arriving, until its whole form does.
    streaming: Option<ItemId>,
    /// A failure comes dressed as an answer, ahead of the result that confirms it.
    failure: Option<(Option<Failure>, String)>,
    permissions: HashMap<ItemId, Permission>,
}

impl Claude {
    pub fn new(profile: Profile, conversation: Option<String>) -> Self {
        let recorded = conversation.filter(|session| history::file(session).is_some());
        Self {
            profile,
            resumed: recorded.is_some(),
            session: recorded.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            in_turn: false,
            unread: HashSet::new(),
            items: Items::default(),
            streaming: None,
            failure: None,
            permissions: HashMap::new(),
        }
    }

    fn start_turn(&mut self, out: &mut Output) {
        if !std::mem::replace(&mut self.in_turn, true) {
            out.events.push(Event::TurnStarted);
        }
    }

    fn on_lifecycle(&mut self, id: ItemId, state: &str, out: &mut Output) {
        match state {
            "started" | "completed" if self.unread.remove(&id) => {
                self.start_turn(out);
                out.events.push(Event::Read(id));
            }
            "cancelled" if self.unread.remove(&id) => out.events.push(Event::Unread(id)),
            _ => {}
        }
    }

    fn on_system(&mut self, frame: &Value, out: &mut Output) {
        match frame["subtype"].text() {
            "init" => {
                // `/clear` moves the process to another session.
                if let Some(session) = frame["session_id"].as_str().filter(|session| *session != self.session) {
                    self.session = session.to_owned();
                    out.events.push(Event::Opened { conversation: self.session.clone() });
                }
                self.start_turn(out);
            }
            "api_retry" => {
                let status =
                    frame["error_status"].as_u64().map_or("no connection".into(), |code| format!("HTTP {code}"));
                out.events
                    .push(Event::Retrying(format!("{status}, try {} of {}", frame["attempt"], frame["max_retries"])));
            }
            _ => out.events.extend(self.items.read(frame).into_iter().map(Event::Item)),
        }
    }

    fn on_stream(&mut self, event: &Value, out: &mut Output) {
        let delta = &event["delta"];
        let body = match (event["type"].text(), delta["type"].text()) {
            ("message_start", _) => return self.retract_unfinished(out),
            (_, "text_delta") => Body::Assistant { text: delta["text"].text().to_owned() },
            (_, "thinking_delta") => Body::Thinking { text: delta["thinking"].text().to_owned() },
            _ => return,
        };
        let id = self.streaming.get_or_insert_with(ItemId::random).clone();
        out.events.push(Event::Fragment(Item { id, body }));
    }

    /// A stream that broke is asked for again from its start.
    fn retract_unfinished(&mut self, out: &mut Output) {
        out.events.extend(self.streaming.take().map(Event::Retract));
    }

    fn on_assistant(&mut self, frame: &Value, out: &mut Output) {
        if let Some(error) = frame["error"].as_str() {
            self.failure = Some((failure(error, frame), joined_text(&frame["message"]["content"])));
            return;
        }
        self.failure = None;
        for mut item in self.items.read(frame) {
            if !matches!(item.body, Body::Tool(_)) {
                item.id = self.streaming.take().unwrap_or(item.id);
            }
            out.events.push(Event::Item(item));
        }
        self.retract_unfinished(out);
    }

    /// `subtype` says "success" of failures too, so it is not consulted.
    fn on_result(&mut self, frame: &Value, out: &mut Output) {
        let failure = self.failure.take();
        let end = if frame["terminal_reason"].text().starts_with("aborted") {
            TurnEnd::Stopped
        } else if frame["is_error"] == true || failure.is_some() {
            let (kind, words) = failure.unwrap_or_else(|| {
                let errors: Vec<&str> = frame["errors"].list().iter().map(Loose::text).collect();
                (None, frame["result"].as_str().map_or_else(|| errors.join(" "), str::to_owned))
            });
            let kind = kind.unwrap_or(Failure::of_status(frame["api_error_status"].as_u64()));
            kind.ends_turn(Provider::Claude, &words)
        } else {
            TurnEnd::Completed
        };
        for id in frame["user_message_uuids"].list() {
            self.on_lifecycle(id.text().into(), "started", out);
        }
        self.retract_unfinished(out);
        self.in_turn = false;
        out.events.push(Event::TurnEnded(end));
    }

    fn on_control_request(&mut self, id: &str, request: &Value, out: &mut Output) {
        if request["subtype"] == "can_use_tool" {
            let (permission, card) = Permission::read(request);
            self.permissions.insert(id.into(), permission);
            out.events.push(Event::Asked { request: Item::new(id, Body::Permission(card)), waits: true });
        } else {
            let response = json!({"subtype": "error", "request_id": id, "error": "Tandem does not support this"});
            out.frames.push(json!({"type": "control_response", "response": response}));
        }
    }

    fn on_control_response(&mut self, response: &Value, out: &mut Output) {
        if response["request_id"] == INITIALIZE {
            out.events.extend([Event::Opened { conversation: self.session.clone() }, Event::Ready]);
        }
        for id in response["response"]["cancelled"].list() {
            self.on_lifecycle(id.text().into(), "cancelled", out);
        }
    }
}

impl Dialect for Claude {
    fn prepare(&self, command: &mut tokio::process::Command) {
        let mode = match self.profile.permissions {
            Permissions::Ask => "--permission-mode=default",
            Permissions::Auto => "--permission-mode=auto",
            Permissions::Yolo => "--permission-mode=bypassPermissions --allow-dangerously-skip-permissions",
        };
        let mut arguments: Vec<String> =
            [STREAM_JSON, mode].into_iter().flat_map(str::split_whitespace).map(String::from).collect();
        // Without this tool the agent puts its questions in words, which can be answered by voice.
        arguments.push("--disallowedTools=AskUserQuestion".into());
        arguments.push(format!("--{}={}", if self.resumed { "resume" } else { "session-id" }, self.session));
        arguments.extend(self.profile.model.iter().map(|model| format!("--model={model}")));
        arguments.extend(self.profile.effort.iter().map(|effort| format!("--effort={effort}")));
        command.args(arguments);
    }

    fn open(&mut self, out: &mut Output) {
        let request = json!({
            "subtype": "initialize",
            "appendSystemPrompt": prompt::BRIEFING,
            "askWhenAutoModeCannotCheck": true,
        });
        out.frames.push(control_request(INITIALIZE, request));
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Say(prompt) => {
                let message = json!({"role": "user", "content": prompt.for_model()});
                out.frames
                    .push(json!({"type": "user", "uuid": prompt.id, "parent_tool_use_id": null, "message": message}));
                self.unread.insert(prompt.id);
            }
            Request::Stop => {
                let request = json!({"subtype": "interrupt", "cancel_queued": true});
                out.frames.push(control_request(&ItemId::random().0, request));
            }
            Request::Configure(_)
            | Request::Rename(_)
            | Request::Answer(_, tandem_protocol::Response::Answers(_) | tandem_protocol::Response::Revise(_)) => {}
            Request::Answer(id, tandem_protocol::Response::Decide(decision)) => {
                if let Some(permission) = self.permissions.remove(&id) {
                    let response =
                        json!({"subtype": "success", "request_id": id, "response": permission.answer(decision)});
                    out.frames.push(json!({"type": "control_response", "response": response}));
                }
            }
        }
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        let from_subagent = frame["parent_tool_use_id"].is_string();
        match frame["type"].text() {
            "control_request" => self.on_control_request(frame["request_id"].text(), &frame["request"], out),
            "control_response" => self.on_control_response(&frame["response"], out),
            "control_cancel_request" => {
                let withdrawn = self.permissions.remove_entry(&frame["request_id"].text().into());
                out.events.extend(withdrawn.map(|(id, _)| Event::Retract(id)));
            }
            _ if from_subagent => {}
            "command_lifecycle" => self.on_lifecycle(frame["command_uuid"].text().into(), frame["state"].text(), out),
            "system" => self.on_system(frame, out),
            "stream_event" => self.on_stream(&frame["event"], out),
            "assistant" => self.on_assistant(frame, out),
            "user" => out.events.extend(self.items.read(frame).into_iter().map(Event::Item)),
            "result" => self.on_result(frame, out),
            _ => {}
        }
    }
}

fn control_request(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}

fn failure(error: &str, frame: &Value) -> Option<Failure> {
    match error {
        "authentication_failed" | "oauth_org_not_allowed" => Some(Failure::SignIn),
        "rate_limit" | "billing_error" => Some(Failure::Limit { resets_at: None }),
        "overloaded" => Some(Failure::Server),
        "model_not_found" => Some(Failure::Model),
        _ => (frame["api_error"] == "prompt_too_long").then_some(Failure::TooLong),
    }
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
    Ok(crate::records::History { items: history::history(&c.id).await?, ..Default::default() })
}
pub async fn account(p: &crate::Program) -> tandem_protocol::Outcome<tandem_protocol::Account> {
    Ok(tandem_protocol::Account::new(
        p.provider,
        if signed_in(p).await? {
            tandem_protocol::AccountState::Ready
        } else {
            tandem_protocol::AccountState::SignedOut
        },
    ))
}
pub fn dialect(l: &crate::Launch) -> Box<dyn crate::dialect::Dialect> {
    Box::new(Claude::new(l.profile.clone(), l.conversation.clone()))
}

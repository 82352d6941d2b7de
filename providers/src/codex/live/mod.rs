//! A running Codex with one thread open.

mod asking;
mod background;
mod commands;
mod ending;
mod goal;
mod hearing;
mod notices;
mod opening;
mod saved_prompts;
mod settings;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::VecDeque;

use serde_json::{Value, json};
use tandem_protocol::{Item, ItemId, Problem, Profile, Provider};

use self::asking::Requests;
use self::background::Background;
use self::opening::Step;
use self::saved_prompts::SavedPrompts;
use self::settings::Settings;
use self::turn::Turn;
use super::usage::Meter;
use crate::dialect::{Dialect, Loose, Output};
use crate::rpc::{Calls, Incoming};
use crate::writers::Claim;
use crate::{Event, Failure, Launch, Prompt, Request, TurnEnd};

pub fn dialect(launch: &Launch) -> Box<dyn Dialect> {
    Box::new(Codex::new(Settings::of(launch), launch.conversation.clone(), SavedPrompts::load()))
}

struct Codex {
    settings: Settings,
    saved_prompts: SavedPrompts,
    calls: Calls<Purpose>,
    to_resume: Option<String>,
    /// Answers that opening the thread waits for.
    awaited: usize,
    thread: Option<Claim>,
    /// Naming a thread makes a record of it, so a name waits until something has been said.
    recorded: bool,
    name: Option<String>,
    turn: Option<Turn>,
    /// Prompts that cannot be sent yet.
    held: VecDeque<Prompt>,
    unread: Vec<ItemId>,
    requests: Requests,
    background: Background,
    meter: Meter,
    /// The tokens in the context.
    size: Option<u64>,
}

enum Purpose {
    Open(Step),
    Turn,
    Steer(ItemId),
    /// A slash command that is answered with a note made from the result.
    Report(fn(&Value) -> String),
    /// The same, within a turn.
    Aside(fn(&Value) -> String),
    Skills,
    Terminals(String),
    /// Nothing depends on the answer.
    Tell,
}

impl Codex {
    fn new(settings: Settings, to_resume: Option<String>, saved_prompts: SavedPrompts) -> Self {
        Self {
            requests: Requests::new(&settings.profile.folder),
            settings,
            saved_prompts,
            calls: Calls::new(),
            to_resume,
            awaited: 0,
            thread: None,
            recorded: false,
            name: None,
            turn: None,
            held: VecDeque::new(),
            unread: Vec::new(),
            background: Background::default(),
            meter: Meter::default(),
            size: None,
        }
    }

    fn thread(&self) -> Option<&str> {
        self.thread.as_ref().map(Claim::conversation)
    }

    fn call(&mut self, purpose: Purpose, method: &str, params: Value, out: &mut Output) {
        out.frames.push(self.calls.call(purpose, method, params));
    }

    fn call_thread(&mut self, purpose: Purpose, method: &str, mut params: Value, out: &mut Output) {
        params["threadId"] = self.thread().into();
        self.call(purpose, method, params, out);
    }

    fn on_answer(&mut self, purpose: Purpose, result: Result<&Value, &str>, out: &mut Output) {
        match (purpose, result) {
            (Purpose::Open(step), result) => self.on_opening(step, result, out),
            (Purpose::Report(report), Ok(result)) => self.end_with_note(&report(result), out),
            (Purpose::Report(_), Err(error)) => self.end_with_note(&declined(error), out),
            (Purpose::Aside(report), result) => {
                out.events.push(Event::Item(Item::note(result.map_or_else(declined, report))));
            }
            (Purpose::Skills, result) => out.events.extend(result.into_iter().flat_map(notices::broken_skills)),
            (Purpose::Turn, Err(error)) => {
                let remedy = match error.contains("exceeds the maximum") {
                    true => "Put the text in a file, and send the file's path.",
                    false => "Mend what it reports, then send the message again.",
                };
                self.end_turn(TurnEnd::Failed(Failure::Other, Problem::new(declined(error), remedy)), out);
            }
            (Purpose::Steer(id), Err(_)) => out.events.extend(self.take_unread(&id).map(Event::Unread)),
            (Purpose::Terminals(thread), Ok(listing)) => self.background.keep_listed(&thread, listing),
            (Purpose::Tell | Purpose::Terminals(_), Err(error)) => tracing::info!("Codex refused a call: {error}"),
            (Purpose::Turn | Purpose::Steer(_) | Purpose::Tell, Ok(_)) => {}
        }
    }

    /// A turn that Codex starts by itself goes by the thread's settings.
    fn configure(&mut self, profile: Profile, out: &mut Output) {
        self.settings.profile = profile;
        if self.recorded {
            self.update_settings(out);
        }
    }

    fn update_settings(&mut self, out: &mut Output) {
        self.settings.in_force = Value::Null;
        self.call_thread(Purpose::Tell, "thread/settings/update", self.settings.for_turn(), out);
    }

    /// Does what has become possible.
    fn proceed(&mut self, out: &mut Output) {
        if let Some(name) = self.name.take_if(|_| self.recorded) {
            self.call_thread(Purpose::Tell, "thread/name/set", json!({"name": name}), out);
        }
        self.send_held(out);
        out.events.extend(self.background.change(self.turn.is_some()));
    }
}

fn declined(error: &str) -> String {
    format!("{} did not take that: {}.", Provider::Codex, error.trim().trim_end_matches('.'))
}

impl Dialect for Codex {
    fn prepare(&self, command: &mut tokio::process::Command) {
        command.args(self.settings.trust.arguments()).arg("app-server");
    }

    fn open(&mut self, out: &mut Output) {
        self.call(Purpose::Open(Step::Initialize), "initialize", super::initialize_params(), out);
    }

    fn request(&mut self, request: Request, out: &mut Output) {
        match request {
            Request::Say(prompt) => self.held.push_back(prompt),
            Request::Stop => self.stop(out),
            Request::Answer(id, response) => self.requests.answer(&id, response, out),
            Request::Configure(profile) => self.configure(profile, out),
            Request::Rename(name) => self.name = Some(name),
        }
        self.proceed(out);
    }

    fn receive(&mut self, frame: &Value, out: &mut Output) {
        match self.calls.sort(frame) {
            Some(Incoming::Answer(purpose, result)) => {
                self.on_answer(purpose, result.map_err(|error| error["message"].text()), out)
            }
            Some(Incoming::Request { id, method, params }) => self.requests.open(id, method, params, out),
            Some(Incoming::Notification { method, params }) => self.on_notification(method, params, out),
            None => {}
        }
        self.proceed(out);
    }
}

//! From a started process to an open session.

use std::path::PathBuf;

use serde_json::Value;
use tandem_protocol::{Problem, Profile};

use super::{Agent, Purpose};
use crate::acp::{advertises, failure, other_version, session_params};
use crate::dialect::Output;
use crate::{Event, Exit, Failure, program};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Starting,
    Started,
    Opening,
    Open,
}

/// Where agents differ in how a session is best opened.
pub struct Opening {
    pub folder: PathBuf,
    /// The `_meta` of the call.
    pub meta: Value,
    /// A new session is made before there is a prompt for it. Most agents would list the empty one.
    pub is_early: bool,
    /// Prompts wait for this even once the session is open.
    pub has_tools: bool,
    /// Whether an error in resuming means that the session is gone.
    pub is_lost: fn(&Value) -> bool,
}

impl Opening {
    /// ACP has a code for an unknown session, but agents do not use it.
    pub fn plain(profile: &Profile) -> Self {
        let is_lost = |error: &Value| failure::kind(error) != Failure::SignIn;
        Self { folder: profile.folder.clone(), meta: Value::Null, is_early: false, has_tools: true, is_lost }
    }
}

impl Agent {
    pub(super) fn on_hello(&mut self, answer: Result<&Value, &Value>, out: &mut Output) {
        match answer.map_err(failure::words).and_then(|hello| other_version(hello).map_or(Ok(hello), Err)) {
            Ok(hello) => (self.hello, self.stage) = (hello.clone(), Stage::Started),
            Err(why) => self.refuse(&why, program::reinstall_remedy(self.profile.provider), out),
        }
    }

    pub(super) fn open_if_due(&mut self, out: &mut Output) {
        if self.stage == Stage::Started {
            let resume = ["resume", "load"].into_iter().find(|method| advertises(&self.hello, method));
            self.session.take_if(|_| resume.is_none());
            if self.session.is_some() || self.opening.is_early || !self.held.is_empty() {
                let method = format!("session/{}", self.session.as_ref().and(resume).unwrap_or("new"));
                let mut params = session_params(&self.opening.folder, self.session.as_deref());
                if !self.opening.meta.is_null() {
                    params["_meta"] = self.opening.meta.clone();
                }
                out.frames.push(self.calls.call(Purpose::Open, &method, params));
                self.stage = Stage::Opening;
            }
        }
        let is_ready = self.stage == Stage::Started || self.is_open();
        if is_ready && !std::mem::replace(&mut self.told_ready, true) {
            out.events.push(Event::Ready);
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.stage == Stage::Open && self.opening.has_tools
    }

    pub(super) fn on_opened(&mut self, answer: Result<&Value, &Value>, out: &mut Output) {
        let provider = self.profile.provider;
        match answer.map(|opened| (opened, opened["sessionId"].as_str().or(self.session.as_deref()))) {
            Ok((opened, Some(session))) => {
                let conversation = session.to_owned();
                (self.session, self.stage) = (Some(conversation.clone()), Stage::Open);
                self.options.learn(opened);
                out.events.push(Event::Opened { conversation });
            }
            Ok((_, None)) => self.refuse("it gave its session no id", program::reinstall_remedy(provider), out),
            Err(error) if self.session.is_some() && (self.opening.is_lost)(error) => {
                tracing::info!("{provider} could not resume its session: {}", failure::words(error));
                (self.session, self.stage) = (None, Stage::Started);
            }
            Err(error) if failure::kind(error) == Failure::SignIn => {
                self.refuse(&failure::words(error), provider.sign_in_remedy(), out)
            }
            Err(error) => self.refuse(&failure::words(error), program::reinstall_remedy(provider), out),
        }
    }

    fn refuse(&self, why: &str, remedy: String, out: &mut Output) {
        let cause = format!("{} would not start: {}.", self.profile.provider, why.trim_end_matches('.'));
        out.events.push(Event::Exited(Exit::Refused(Problem::new(cause, remedy))));
    }
}

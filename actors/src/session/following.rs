//! Other programs write to a conversation too. A session shows what they add, and never writes beside them.

use std::time::Duration;

use actix::prelude::*;
use tandem_protocol::{ItemId, Problem, Provider};
use tandem_providers::records::{self, Conversation, Glance};

use super::Session;

/// How often a watched conversation is looked at: while another program has it open, and otherwise.
const FOLLOWING: Duration = Duration::from_millis(250);
const LOOKING_OUT: Duration = Duration::from_secs(1);

/// The provider's record as it was last seen.
#[derive(Default)]
pub struct Seen {
    pub elsewhere: bool,
    /// The thread has an error in place of its history.
    pub unreadable: bool,
    pub rereading: bool,
    outdated: bool,
    /// `None` once the thread has gone on from what our own process told it.
    stamp: Option<String>,
    last_prompt: Option<ItemId>,
    polling: bool,
}

impl Seen {
    /// The thread is about to be read from this record.
    pub fn reading(&mut self, glance: Glance) {
        (self.elsewhere, self.stamp, self.last_prompt) = (glance.elsewhere, Some(glance.stamp), glance.last_prompt);
        self.outdated = false;
    }
}

impl Session {
    pub(super) fn conversation(&self) -> Option<Conversation> {
        self.locate(self.conversations.last()?)
    }

    pub(super) fn locate(&self, id: &str) -> Option<Conversation> {
        Some(Conversation {
            program: self.kept.services.agent_program(self.provider()).ok()?,
            folder: self.kept.profile.folder.clone(),
            trusted: self.leave_to_load() == Ok(true),
            brain: self.kept.profile.brain.clone(),
            id: id.to_owned(),
        })
    }

    pub(super) fn glance(&self) -> Glance {
        self.conversation().as_ref().map(records::glance).unwrap_or_default()
    }

    pub(super) fn note_own_turn(&mut self) {
        (self.seen.stamp, self.seen.last_prompt) = (None, self.glance().last_prompt);
    }

    /// Returns whether the thread has to be read again. A process that has missed something is ended, since its next
    /// turn would branch off from before that.
    pub(super) fn look_for_others(&mut self) -> bool {
        if self.outbox.is_busy() {
            return false;
        }
        let now = self.glance();
        let is_ours = |id: &ItemId| {
            self.last_read.0.as_ref() == Some(id) || self.memory.hidden.contains(id) || self.thread.get(id).is_some()
        };
        let added = now.last_prompt != self.seen.last_prompt && now.last_prompt.as_ref().is_some_and(|id| !is_ours(id));
        let grew = self.process.is_none() && self.seen.stamp.as_ref().is_some_and(|stamp| *stamp != now.stamp);
        if added {
            self.drop_process();
        } else if now.elsewhere {
            self.put_away_if_idle();
        }
        let came_or_went = std::mem::replace(&mut self.seen.elsewhere, now.elsewhere) != now.elsewhere;
        self.seen.outdated |= added || grew || came_or_went;
        self.seen.outdated
    }

    /// Goes on for as long as the thread is watched.
    pub(super) fn follow(&mut self, ctx: &mut Context<Self>) {
        if !self.thread.is_watched() || std::mem::replace(&mut self.seen.polling, true) {
            return;
        }
        ctx.run_later(if self.seen.elsewhere { FOLLOWING } else { LOOKING_OUT }, |session, ctx| {
            session.seen.polling = false;
            session.follow(ctx);
            if session.archive.is_some() && session.look_for_others() {
                session.read_again(None, ctx);
            }
            session.proceed(ctx);
        });
    }

    pub(super) fn open_elsewhere(&self) -> Problem {
        let lingers =
            if self.provider() == Provider::Codex { " Codex lets go a minute after it is closed." } else { "" };
        Problem::new(
            format!("Another program has this {} session open, and two writers would split it.", self.provider()),
            format!("Close it there and send the message again, or fork the agent to go on beside it.{lingers}"),
        )
    }
}

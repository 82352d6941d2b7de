//! What a session does with each thing that its provider reports.

use actix::prelude::*;
use tandem_protocol::{Body, Event as Happening, Item, ItemId};
use tandem_providers::{Event, Exit, TurnEnd};
use tandem_storage::Write;

use super::{Headline, Session};

/// What is remembered of the running turn.
#[derive(Default)]
pub struct Turn {
    last_answer: Option<ItemId>,
    /// The note that says the provider is retrying. It goes when something else happens.
    retry_note: Option<ItemId>,
}

impl Session {
    pub(super) fn on_event(&mut self, event: Event, ctx: &mut Context<Self>) {
        if let Some(note) = self.turn.retry_note.take() {
            self.thread.remove(&note);
        }
        match event {
            Event::Spawned { pid } => self.kept.life.set_pid(Some(pid)),
            Event::Opened { conversation } => self.on_opened(conversation),
            Event::TurnStarted => self.outbox.turn_started(),
            Event::Read(wire) => {
                self.outbox.read(&wire);
                self.last_read = Some(wire);
            }
            Event::Unread(wire) => self.outbox.unread(&wire),
            Event::Item(item) => self.on_item(item),
            Event::Fragment(fragment) => self.thread.extend(fragment),
            Event::Retract(id) => {
                self.requests.retain(|open| *open != id);
                self.thread.remove(&id);
            }
            Event::Retrying(why) => {
                let note = Item::note(format!("{} is trying again: {why}", self.kept.profile.provider));
                self.turn.retry_note = Some(note.id.clone());
                self.thread.put(note);
            }
            Event::TurnEnded(end) => self.on_turn_ended(end),
            Event::Exited(Exit::Refused(problem)) => self.refuse(problem),
            Event::Exited(Exit::Crashed(reason)) => {
                self.drop_process();
                return self.kept.life.fail(reason, ctx);
            }
        }
        self.proceed(ctx);
    }

    fn on_opened(&mut self, conversation: String) {
        match self.conversations.last() {
            Some(earlier) if *earlier == conversation => return,
            Some(_) => {
                self.mark(Item::note("A new conversation starts here: the agent does not have the earlier one."))
            }
            None => {}
        }
        self.conversations.push(conversation);
        self.unsaved.push(Write::Conversations(self.id(), self.conversations.clone()));
    }

    fn on_item(&mut self, item: Item) {
        let agent = self.id();
        match &item.body {
            Body::Assistant { .. } => self.turn.last_answer = Some(item.id.clone()),
            Body::Tool(call) if self.thread.get(&item.id).is_none() => {
                self.record(Happening::ToolCall { agent, name: call.name.clone(), subject: call.subject.clone() });
            }
            Body::Permission(request) => {
                self.requests.push(item.id.clone());
                self.record(Happening::PermissionAsked { agent, action: request.action.clone() });
                self.announce(Headline::Asks { action: request.action.clone() });
            }
            _ => {}
        }
        self.thread.put(item);
    }

    fn on_turn_ended(&mut self, end: TurnEnd) {
        let (agent, turn) = (self.id(), std::mem::take(&mut self.turn));
        self.outbox.turn_ended(&end);
        self.thread.stop_tools();
        match end {
            TurnEnd::Completed => {
                self.set_failed(false);
                self.record(Happening::TurnCompleted { agent });
                let answer = turn.last_answer.and_then(|id| self.thread.get(&id));
                self.announce(Headline::Answered { markdown: answer.map(Item::text).unwrap_or_default() });
            }
            TurnEnd::Stopped => {
                self.record(Happening::TurnStopped { agent });
                self.mark(Item::note("Stopped."));
            }
            TurnEnd::Failed(problem) => self.fail(problem),
        }
    }

    pub(super) fn drop_process(&mut self) {
        self.process = None;
        self.kept.life.set_pid(None);
        for request in std::mem::take(&mut self.requests) {
            self.thread.remove(&request);
        }
    }

    /// For a process that does not obey a stop.
    pub(super) fn abandon_process(&mut self) {
        self.drop_process();
        self.outbox.return_handed();
        self.on_turn_ended(TurnEnd::Stopped);
    }
}

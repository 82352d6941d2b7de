//! What a session does with each thing that its provider reports.

use actix::prelude::*;
use tandem_protocol::{Body, ContextFill, Event as Happening, Item, ItemId};
use tandem_providers::{Event, Exit, Failure, TurnEnd};
use tandem_storage::Write;

use super::requests::Asker;
use super::{Headline, LastRead, Session};
use crate::accounts;

/// What is remembered of the running turn.
#[derive(Default)]
pub struct Turn {
    pub compacting: bool,
    pub unrecorded: Vec<ItemId>,
    compacted: bool,
    used_tools: bool,
    last_answer: Option<ItemId>,
    read_before: Option<LastRead>,
    /// The note that says the provider is retrying. It goes when something else happens.
    retry_note: Option<ItemId>,
}

impl Session {
    pub(super) fn on_event(&mut self, event: Event, ctx: &mut Context<Self>) {
        if let Some(note) = self.turn.retry_note.take() {
            self.thread.remove(&note);
        }
        let provider = self.provider();
        let process = self.process.as_mut().expect("only the present process is listened to");
        match event {
            Event::Spawned { pid } => self.kept.life.set_pid(Some(pid)),
            Event::Opened { conversation } => {
                process.opened = Some(conversation);
                self.adopt_conversation();
            }
            Event::Ready => process.warming.take().into_iter().flatten().for_each(|answer| answer.give(Ok(()))),
            Event::Background { commands, subagents } => (process.commands, process.subagents) = (commands, subagents),
            Event::TurnStarted => {
                if !self.outbox.is_busy() && self.background() > 0 {
                    let note = Item::note("Work in the background has set the agent going again.");
                    self.keep_among_steps(note.clone());
                    self.thread.put(note);
                }
                self.outbox.turn_started();
            }
            Event::Read(wire) => {
                self.turn.read_before = Some(self.last_read.clone());
                self.on_read(wire);
            }
            Event::TurnedAway => {
                if let Some(before) = self.turn.read_before.take() {
                    let (wire, _) = std::mem::replace(&mut self.last_read, before);
                    wire.iter().for_each(|wire| self.outbox.turned_away(wire));
                }
            }
            Event::Handled(wire) => self.on_handled(&wire),
            Event::Unread(wire) => self.outbox.unread(&wire),
            Event::Item(item) => self.on_item(item),
            Event::Unrecorded(id) => {
                self.thread.get(&id).cloned().into_iter().for_each(|item| self.keep_among_steps(item))
            }
            Event::Fragment(fragment) => self.thread.extend(fragment),
            Event::Asked { request, waits } => self.ask(request, if waits { Asker::Waiting } else { Asker::GoneOn }),
            Event::Retract(id) => {
                self.withdraw_requests(|request, _| request.id == id);
                self.thread.remove(&id);
            }
            Event::Retrying(why) => {
                let note = Item::note(format!("{provider} is trying again: {why}"));
                self.turn.retry_note = Some(note.id.clone());
                self.thread.put(note);
            }
            Event::Planning(plan) => self.set_planning(plan),
            Event::Context(fill) => self.memory.context = Some(fill),
            Event::Compacting => self.turn.compacting = true,
            Event::Compacted { before, after } => {
                (self.turn.compacting, self.turn.compacted) = (false, true);
                self.memory.context = self.memory.context.zip(after).map(|(fill, used)| ContextFill { used, ..fill });
                self.record(Happening::Compacted { agent: self.id(), before, after });
            }
            Event::Usage(usage) => self.kept.accounts.tell(accounts::Mail::Usage(provider, usage)),
            Event::Offers(offer) => self.kept.accounts.tell(accounts::Mail::Offers(provider, offer)),
            Event::Remember(memo) => self.remember(|memory| memory.memo = memo),
            Event::TurnEnded(end) => self.on_turn_ended(end, ctx),
            Event::Exited(Exit::Refused(problem)) => {
                process.warming.take().into_iter().flatten().for_each(|answer| answer.give(Err(problem.clone())));
                // Nothing has failed if it was only being warmed.
                if self.outbox.is_busy() { self.refuse(problem) } else { self.drop_process() }
            }
            Event::Exited(Exit::Crashed(reason)) => {
                self.drop_process();
                return self.kept.life.fail(reason, ctx);
            }
        }
        // The meter is saved once a turn, unless it moves between turns.
        if !self.outbox.is_busy() && self.published.as_ref().is_some_and(|last| last.1.context != self.memory.context) {
            self.remember(|_| {});
        }
        self.proceed(ctx);
    }

    /// A conversation becomes the agent's only when something is said in it, since a warm process may never be used.
    pub(super) fn adopt_conversation(&mut self) {
        let in_use = self.process.as_mut().filter(|_| self.outbox.is_busy());
        let Some(conversation) = in_use.and_then(|process| process.opened.take()) else { return };
        match self.conversations.last() {
            Some(earlier) if *earlier == conversation => return,
            Some(_) => {
                self.memory.context = None;
                self.mark(Item::note("A new conversation starts here: the agent does not have the earlier one."));
            }
            None => {}
        }
        self.conversations.push(conversation);
        self.unsaved.push(Write::Conversations(self.id(), self.conversations.clone()));
    }

    fn on_item(&mut self, item: Item) {
        match &item.body {
            Body::Assistant { .. } => self.turn.last_answer = Some(item.id.clone()),
            Body::Tool(call) if self.thread.get(&item.id).is_none() => {
                self.turn.used_tools = true;
                let (name, subject) = (call.name.clone(), call.subject.clone());
                self.record(Happening::ToolCall { agent: self.id(), name, subject });
            }
            _ => {}
        }
        if self.has_no_history() && super::thread::stopped(&item).is_none() {
            self.mark(item)
        } else {
            self.thread.put(item)
        }
    }

    fn on_turn_ended(&mut self, end: TurnEnd, ctx: &mut Context<Self>) {
        let (agent, turn) = (self.id(), std::mem::take(&mut self.turn));
        let asked_to_compact = self.outbox.is_compacting();
        self.thread.stop_tools();
        self.note_own_turn();
        self.remember(|_| {});
        if matches!(end, TurnEnd::Failed(Failure::TooLong, _)) && self.make_room_and_retry(turn.used_tools) {
            return;
        }
        self.outbox.turn_ended(&end);
        match end {
            TurnEnd::Completed => {
                self.set_failed(false);
                self.record(Happening::TurnCompleted { agent });
                if !asked_to_compact {
                    let answer = turn.last_answer.and_then(|id| self.thread.get(&id));
                    self.announce(Headline::Answered { markdown: answer.map(Item::text).unwrap_or_default() });
                }
                if !asked_to_compact && !turn.compacted {
                    self.compact_if_full();
                }
            }
            TurnEnd::Stopped => {
                self.record(Happening::TurnStopped { agent });
                self.mark(Item::note("Stopped."));
            }
            TurnEnd::Failed(failure, problem) => {
                self.fail(problem);
                if let Failure::Limit { resets_at } = failure {
                    self.continue_after_reset(resets_at, ctx);
                }
            }
        }
    }

    /// For a process that does not obey a stop.
    pub(super) fn abandon_process(&mut self, ctx: &mut Context<Self>) {
        self.drop_process();
        self.outbox.return_handed();
        self.on_turn_ended(TurnEnd::Stopped, ctx);
    }
}

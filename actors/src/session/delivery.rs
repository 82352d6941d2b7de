//! Carrying out what the outbox decides: to the provider, the thread, the database and the ledger.

use actix::prelude::*;
use tandem_protocol::{Body, Delivery, Event, Item, MAX_MESSAGE_BYTES, Outcome, Problem, Receipt};
use tandem_providers::{Connection, Launch, Prompt, Request};
use tandem_storage::{Letter, Write};
use tokio::sync::mpsc;

use super::outbox::{self, MAX_RETURNS, Move};
use super::{Outgoing, Session};
use crate::supervision::{Answer, Within};

pub fn check_message(text: &str) -> Outcome<()> {
    if text.trim().is_empty() {
        return Err(Problem::new("The message is empty.", "Give it some text."));
    }
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(tandem_protocol::message_too_long());
    }
    Ok(())
}

impl Session {
    /// The provider gets the message while the disk is still syncing it; only the receipt waits for the disk.
    pub(super) fn accept(&mut self, outgoing: Outgoing, answer: Answer<Receipt>, ctx: &mut Context<Self>) {
        let Outgoing { id, text, spoken, urgent } = outgoing;
        if let Err(problem) = check_message(&text) {
            return answer.give(Err(problem));
        }
        if outbox::possible_wire_ids(id).any(|wire| self.thread.get(&wire).is_some()) {
            return answer.give(Ok(Receipt { id, queued: false, problem: None }));
        }
        let event = Event::Message { agent: self.id(), id, text: text.clone(), spoken };
        let recorded = self.kept.services.store.record_and_sync(event);
        let queued = self.outbox.is_busy() && !urgent;
        self.outbox.accept(id, text, spoken, urgent);
        let problem = self.deliver(ctx);
        ctx.after(futures::future::try_join(recorded, self.commit()), move |stored, _, _| {
            let unsaved =
                |problem: Problem| problem.led_by("The agent is getting the message, but it is not safe on disk.");
            answer.give(Ok(Receipt { id, queued, problem: problem.or(stored.err().map(unsaved)) }));
        });
    }

    /// Returns why the provider could not be started, if that is what happened.
    pub(super) fn deliver(&mut self, ctx: &mut Context<Self>) -> Option<Problem> {
        let moves = self.outbox.moves();
        let mut handed = moves.iter().filter(|moved| moved.letter.message.state == Delivery::HandedOver);
        let sent = handed.try_for_each(|moved| self.send(&moved.letter, ctx));
        moves.into_iter().for_each(|moved| self.show(moved));
        let problem = sent.err()?;
        self.refuse(problem.clone());
        Some(problem)
    }

    /// Gives up on everything in the outbox. The messages stay in the thread, to be sent again.
    pub(super) fn refuse(&mut self, problem: Problem) {
        self.outbox.fail_all();
        self.drop_process();
        self.outbox.moves().into_iter().for_each(|moved| self.show(moved));
        self.fail(problem);
    }

    fn send(&mut self, letter: &Letter, ctx: &mut Context<Self>) -> Outcome<()> {
        // A process outlives its folder, and would fail in ways that do not name the cause.
        if !letter.message.steered {
            tandem_providers::check_folder(&self.kept.profile)?;
        }
        if self.process.is_none() {
            self.start_process(ctx)?;
        }
        let prompt =
            Prompt { id: outbox::wire_id(letter), text: letter.message.text.clone(), spoken: letter.message.spoken };
        self.request(Request::Say(prompt));
        self.set_failed(false);
        Ok(())
    }

    fn start_process(&mut self, ctx: &mut Context<Self>) -> Outcome<()> {
        let launch = Launch {
            profile: self.kept.profile.clone(),
            conversation: self.conversations.last().cloned(),
            keeper: self.kept.services.program.clone(),
            lock: self.lock_path(),
        };
        let (process, requests) = mpsc::unbounded_channel();
        let events = futures::stream::unfold(Connection::start(&launch, requests)?, |mut connection| async {
            Some((connection.next().await?, connection))
        });
        let this_process = process.downgrade();
        self.process = Some(process);
        ctx.on_each(events, move |event, session, ctx| {
            if this_process.upgrade().is_some() {
                session.on_event(event, ctx);
            }
        });
        Ok(())
    }

    fn show(&mut self, Move { letter, settled }: Move) {
        let (agent, id, state) = (self.id(), letter.id, letter.message.state);
        let item = Item::new(id.item(), Body::User(letter.message.clone()));
        self.record(Event::Delivery { agent: agent.clone(), id, state });
        match state {
            Delivery::Failed | Delivery::Withdrawn => self.mark(item),
            _ => self.thread.put(item),
        }
        if state == Delivery::Failed && letter.returns >= MAX_RETURNS {
            self.fail(Problem::new(
                format!("{} dropped the message each time it was handed over.", self.kept.profile.provider),
                "Run `tandem doctor`, then send it again.",
            ));
        }
        self.unsaved.push(if settled { Write::RemoveLetter(agent, id) } else { Write::Letter(agent, letter) });
    }
}

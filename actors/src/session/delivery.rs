//! Carrying out what the outbox decides: to the provider, the thread, the database and the ledger.

use std::path::PathBuf;
use std::time::Duration;

use actix::prelude::*;
use tandem_protocol::{
    Body, Delivery, Event, Explain, Item, MAX_MESSAGE_BYTES, Outcome, Problem, Receipt, UserMessage,
};
use tandem_providers::{Picture, Prompt, Request};
use tandem_storage::{Letter, Write};

use super::outbox::{self, Leave, MAX_RETURNS, Move};
use super::{Outgoing, Session};
use crate::services::off_thread;
use crate::supervision::{Answer, Within};

/// A provider that has not stopped by then is ended.
const STOP_DEADLINE: Duration = Duration::from_secs(5);

pub fn check_message(text: &str, images: &[PathBuf]) -> Outcome<()> {
    if text.trim().is_empty() && images.is_empty() {
        return Err(Problem::new("The message is empty.", "Give it some text."));
    }
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(tandem_protocol::message_too_long());
    }
    Ok(())
}

impl Session {
    pub(super) fn accept(&mut self, outgoing: Outgoing, answer: Answer<Receipt>, ctx: &mut Context<Self>) {
        if let Err(problem) = self.check(&outgoing.text, &outgoing.images) {
            return answer.give(Err(problem));
        }
        if outgoing.images.is_empty() {
            return self.take(outgoing, answer, ctx);
        }
        // Other mail waits, so that a later message cannot overtake this one.
        let (provider, accounts) = (self.provider(), self.kept.accounts.clone());
        let (known, copies) = (self.can(|can| can.images), self.keep_images(outgoing.images.clone()));
        let copies = async move {
            if !known && !accounts.recall(provider).await?.offer.abilities.images {
                return Err(Problem::new(format!("{provider} takes no images."), "Give it the file's path instead."));
            }
            copies.await
        };
        ctx.first(copies, move |copies, session, ctx| {
            match copies {
                Ok(images) => session.take(Outgoing { images, ..outgoing }, answer, ctx),
                Err(problem) => answer.give(Err(problem)),
            }
            session.proceed(ctx);
        });
    }

    pub(super) fn check(&self, text: &str, images: &[PathBuf]) -> Outcome<()> {
        let cannot_compact =
            |why: &str, remedy: &str| Err(Problem::new(format!("There is no compacting: {why}."), remedy));
        match outbox::compacts(text) {
            true if self.conversations.is_empty() && !self.outbox.is_busy() => {
                cannot_compact("nothing has been said yet", "Send a message first.")
            }
            true if self.process.is_some() && !self.can(|can| can.compact) => {
                cannot_compact(&format!("{} has no command for it", self.provider()), "Start a new agent instead.")
            }
            _ => check_message(text, images),
        }
    }

    pub(super) fn keep_images(&self, files: Vec<PathBuf>) -> impl Future<Output = Outcome<Vec<PathBuf>>> + use<> {
        let images = self.kept.services.images.clone();
        off_thread(move || images.keep_files(&files))
    }

    /// The provider gets the message while the disk is still syncing it; only the receipt waits for the disk.
    fn take(&mut self, outgoing: Outgoing, answer: Answer<Receipt>, ctx: &mut Context<Self>) {
        let id = outgoing.id;
        if outbox::possible_wire_ids(id).any(|wire| self.thread.get(&wire).is_some())
            || outgoing.spoken && self.answer_aloud(&outgoing.text)
        {
            return answer.give(Ok(Receipt { id, queued: false, problem: None }));
        }
        let recorded = self.enqueue(outgoing);
        let problem = self.deliver(ctx);
        let queued = self.outbox.is_busy() && self.outbox.queue().any(|letter| letter.id == id && !letter.urgent);
        ctx.after(futures::future::try_join(recorded, self.commit()), move |stored, _, _| {
            let unsaved =
                |problem: Problem| problem.led_by("The agent is getting the message, but it is not safe on disk.");
            answer.give(Ok(Receipt { id, queued, problem: problem.or(stored.err().map(unsaved)) }));
        });
    }

    /// The future ends when the words are in the ledger.
    pub(super) fn enqueue(&mut self, outgoing: Outgoing) -> impl Future<Output = Outcome<()>> + use<> {
        let Outgoing { id, text, images, spoken, urgent } = outgoing;
        let event = Event::Message { agent: self.id(), id, text: text.clone(), spoken };
        let message = UserMessage { spoken, images, ..outbox::unsent(text) };
        self.outbox.accept(id, message, urgent && self.provider().steers());
        self.stop_waiting_for_reset();
        self.kept.services.store.record_and_sync(event)
    }

    /// Returns why the provider could not be started, if that is what happened.
    pub(super) fn deliver(&mut self, ctx: &mut Context<Self>) -> Option<Problem> {
        let cleared = if self.outbox.wants_turn() { self.clear_for_turn(ctx) } else { Ok(false) };
        let moves = self.outbox.moves(Leave { to_open_turn: cleared == Ok(true), to_steer: self.provider().steers() });
        let mut handed = moves.iter().filter(|moved| moved.letter.message.state == Delivery::HandedOver);
        let sent = cleared.and_then(|_| handed.try_for_each(|moved| self.send(&moved.letter, ctx)));
        moves.into_iter().for_each(|moved| self.show(moved));
        let problem = sent.err();
        problem.clone().into_iter().for_each(|problem| self.refuse(problem));
        if !self.outbox.wants_turn() {
            self.withdraw_trust_question();
        }
        problem
    }

    /// Whether a turn can start now. If not, whatever is in the way goes on from here when it is done.
    fn clear_for_turn(&mut self, ctx: &mut Context<Self>) -> Outcome<bool> {
        if self.memory.continues_at.is_some() || self.seen.rereading {
            return Ok(false);
        }
        // A process outlives its folder, and would fail in ways that do not name the cause.
        tandem_providers::check_folder(&self.kept.profile)?;
        let outdated = self.look_for_others();
        if self.seen.elsewhere {
            return Err(self.open_elsewhere());
        }
        if outdated {
            self.read_again(None, ctx);
            return Ok(false);
        }
        self.reconcile(ctx);
        if self.process.is_none()
            && let Err(programs) = self.leave_to_load()
        {
            self.ask_for_trust(&programs);
            return Ok(false);
        }
        Ok(true)
    }

    /// Gives up on everything in the outbox. The messages stay in the thread, to be sent again.
    pub(super) fn refuse(&mut self, problem: Problem) {
        self.outbox.fail_all();
        self.drop_process();
        self.outbox.moves(Leave::NONE).into_iter().for_each(|moved| self.show(moved));
        self.fail(problem);
    }

    fn send(&mut self, letter: &Letter, ctx: &mut Context<Self>) -> Outcome<()> {
        let UserMessage { text, spoken, images, .. } = &letter.message;
        let images = images.iter().map(|copy| Picture::read(copy)).collect::<Result<_, _>>();
        let images = images.explain("Could not read an image of the message", "Attach it again.")?;
        if self.process.is_none() {
            self.start_process(ctx)?;
        }
        let id = outbox::wire_id(letter);
        self.request(Request::Say(Prompt { id: id.clone(), text: text.clone(), spoken: *spoken, images }));
        self.adopt_conversation();
        self.set_failed(false);
        match letter.errand {
            true => self.remember(|memory| memory.hidden.push(id)),
            false => self.withdraw_overtaken_requests(),
        }
        Ok(())
    }

    fn show(&mut self, Move { letter, settled }: Move) {
        if letter.errand {
            return;
        }
        let (agent, id, state) = (self.id(), letter.id, letter.message.state);
        self.record(Event::Delivery { agent: agent.clone(), id, state });
        match state {
            Delivery::Failed | Delivery::Withdrawn => self.mark(bubble(&letter)),
            _ => self.thread.put(bubble(&letter)),
        }
        if state == Delivery::Failed && letter.returns >= MAX_RETURNS {
            self.fail(Problem::new(
                format!("{} dropped the message each time it was handed over.", self.provider()),
                "Run `tandem doctor`, then send it again.",
            ));
        }
        self.unsaved.push(if settled { Write::RemoveLetter(agent, id) } else { Write::Letter(agent, letter) });
    }

    pub(super) fn stop(&mut self, ctx: &mut Context<Self>) {
        self.stop_waiting_for_reset();
        if self.withdraw_trust_question() {
            let held: Vec<_> = self.outbox.queue().map(|letter| letter.id).collect();
            held.into_iter().for_each(|id| self.outbox.withdraw(id));
        }
        // Background work runs, and can be asking, while no turn does.
        if self.is_idle() {
            return;
        }
        self.outbox.stop();
        self.request(Request::Stop);
        // The provider withdraws the turn's own requests a moment later, but not those of background work.
        self.deny_all();
        self.stops += 1;
        let stop = self.stops;
        ctx.run_later(STOP_DEADLINE, move |session, ctx| {
            let delegates = session.process.as_ref().is_some_and(|process| process.subagents > 0);
            if session.stops == stop && (session.outbox.is_stopping() || delegates && !session.outbox.is_busy()) {
                session.abandon_process(ctx);
                session.proceed(ctx);
            }
        });
    }
}

pub fn bubble(letter: &Letter) -> Item {
    Item::new(letter.id.item(), Body::User(letter.message.clone()))
}

//! The person's words before they leave: waiting messages, and the draft.

use actix::prelude::*;
use tandem_protocol::{Draft, Event, MAX_MESSAGE_BYTES, MessageId, Outcome, Page, Problem};
use tandem_storage::{Letter, Write};

use super::Session;
use super::delivery::bubble;
use crate::roster::MIN_ID_CHARS;
use crate::store;
use crate::supervision::{Answer, Within};

pub enum Change {
    Edit(String),
    Withdraw,
    Hurry,
}

impl Session {
    /// The answer waits for the disk.
    pub(super) fn change_queue(
        &mut self,
        change: Option<(String, Change)>,
        answer: Answer<Page>,
        ctx: &mut Context<Self>,
    ) {
        let Some((message, change)) = change else { return answer.give(Ok(self.queue())) };
        if let Err(problem) = self.change(&message, change) {
            return answer.give(Err(problem));
        }
        self.deliver(ctx);
        let queue = self.queue();
        ctx.after(self.commit(), |stored, _, _| answer.give(stored.map(|()| queue)));
    }

    fn queue(&self) -> Page {
        Page { items: self.outbox.queue().map(bubble).collect(), has_earlier: false }
    }

    fn change(&mut self, message: &str, change: Change) -> Outcome<()> {
        let letter = self.waiting_letter(message.trim())?;
        let id: MessageId = letter.id;
        match change {
            Change::Edit(text) => {
                self.check(&text, &letter.message.images)?;
                self.record(Event::MessageEdited { agent: self.id(), id, text: text.clone() });
                self.outbox.edit(id, text);
            }
            Change::Withdraw => self.outbox.withdraw(id),
            Change::Hurry if self.outbox.is_busy() && !self.provider().steers() => {
                let cause = format!("{} cannot take a message while it works.", self.provider());
                return Err(Problem::new(cause, "Let it wait, or stop the turn."));
            }
            Change::Hurry => {
                self.outbox.hurry(id);
                self.stop_waiting_for_reset();
            }
        }
        Ok(())
    }

    fn waiting_letter(&self, typed: &str) -> Outcome<&Letter> {
        let by_id = |letter: &&Letter| typed.len() >= MIN_ID_CHARS && letter.id.to_string().starts_with(typed);
        let by_number = || self.outbox.queue().nth(typed.parse::<usize>().ok()?.checked_sub(1)?);
        by_number().or_else(|| self.outbox.queue().find(by_id)).ok_or_else(|| {
            Problem::new(
                format!("No message \"{typed}\" is waiting for {}; it may have left already.", self.kept.profile.name),
                "Look at the queue again, or send the words as a new message.",
            )
        })
    }

    pub(super) fn draft(&mut self, draft: Option<Draft>, answer: Answer<Draft>, ctx: &mut Context<Self>) {
        let (agent, store) = (self.id(), self.kept.services.store.clone());
        let Some(Draft { text, images }) = draft else {
            return store.tell(store::Mail::LoadDraft(agent, answer));
        };
        if text.len() > MAX_MESSAGE_BYTES {
            return answer.give(Err(tandem_protocol::message_too_long()));
        }
        // Other mail waits, so that a later draft cannot overtake this one.
        ctx.first(self.keep_images(images), move |copies, _, ctx| match copies {
            Ok(images) => {
                let draft = Draft { text, images };
                let stored = store.write(vec![Write::Draft(agent, draft.clone())]);
                ctx.after(stored, |stored, _, _| answer.give(stored.map(|()| draft)));
            }
            Err(problem) => answer.give(Err(problem)),
        });
    }
}

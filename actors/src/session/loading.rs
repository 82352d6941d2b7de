//! Reading a session back, from its end. A crashed agent, a panic and a dead hub all recover through here.

use actix::prelude::*;
use tandem_protocol::{Body, Item, ItemId, Outcome, Page, Problem};
use tandem_storage::{Letter, Mark, SessionRecord, Write};

use super::archive::Archive;
use super::delivery::bubble;
use super::outbox::Outbox;
use super::thread::{self, Thread};
use super::{Mail, Session, recovery};
use crate::store;
use crate::supervision::{Answer, Within};

const PAGE_ITEMS: usize = 60;

/// The end of the provider's record, and the archive that is left.
type Reading = Outcome<(Archive, Vec<Item>)>;

impl Session {
    fn stored(&self) -> impl Future<Output = Outcome<SessionRecord>> + use<> {
        let id = self.id();
        self.kept.services.store.insist(move |answer| store::Mail::LoadSession(id.clone(), answer))
    }

    /// An agent with nothing left to do costs no more than this until somebody looks at it.
    pub(super) fn pick_up(&mut self, ctx: &mut Context<Self>) {
        self.with_record(ctx, |record, session, ctx| {
            (session.conversations, session.failed, session.memory) =
                (record.conversations, record.failed, record.memory);
            if record.letters.is_empty() && session.memory.continues_at.is_none() {
                return session.proceed(ctx);
            }
            // The conversation may have gone on elsewhere since, so a letter can be anywhere in it.
            let wanted = if record.letters.is_empty() { PAGE_ITEMS } else { usize::MAX };
            session.read_end(record.marks.clone(), wanted, ctx, |reading, session, ctx| {
                session.recover(record.letters, reading, record.marks);
                session.wait_for_reset(ctx);
                session.proceed(ctx);
            });
        });
    }

    /// Reads the thread's end, and then serves the mail.
    pub(super) fn read_again(&mut self, then: Option<Mail>, ctx: &mut Context<Self>) {
        self.seen.rereading = true;
        if !self.unsaved.is_empty() {
            drop(self.commit());
        }
        self.with_record(ctx, |record, session, ctx| {
            session.read_end(record.marks.clone(), PAGE_ITEMS, ctx, |reading, session, ctx| {
                session.seen.rereading = false;
                session.show_end(reading, record.marks);
                match then {
                    Some(mail) => session.serve(mail, ctx),
                    None => session.proceed(ctx),
                }
            });
        });
    }

    fn with_record(
        &self,
        ctx: &mut Context<Self>,
        then: impl FnOnce(SessionRecord, &mut Self, &mut Context<Self>) + 'static,
    ) {
        ctx.first(self.stored(), |record, session, ctx| match record {
            Ok(record) => then(record, session, ctx),
            Err(problem) => session.kept.life.fail(problem.cause.trim_end_matches('.').to_owned(), ctx),
        });
    }

    fn read_end(
        &mut self,
        marks: Vec<Mark>,
        wanted: usize,
        ctx: &mut Context<Self>,
        then: impl FnOnce(Reading, &mut Self, &mut Context<Self>) + 'static,
    ) {
        // The last process may still be writing its history.
        ctx.first(self.process_gone(), move |(), session, ctx| {
            let glance = session.glance();
            session.seen.reading(glance);
            let (services, provider) = (session.kept.services.clone(), session.provider());
            let conversations = session.conversations.iter().filter_map(|id| session.locate(id)).collect();
            let reading = async move {
                services.agent_program(provider)?;
                let mut archive = Archive::new(conversations, marks);
                let items = archive.take(wanted, &services.images).await?;
                Ok((archive, items))
            };
            ctx.first(reading, then);
        });
    }

    fn show_end(&mut self, reading: Reading, marks: Vec<Mark>) {
        let unreadable = reading.as_ref().err().cloned();
        if unreadable.is_some() && self.archive.is_some() {
            return;
        }
        let (mut archive, recorded) = reading.unwrap_or_else(|_| (Archive::new(Vec::new(), marks), Vec::new()));
        if let Some(last) = recovery::last_message(&recorded) {
            self.last_read = (Some(last), 0);
        }
        let mut items = archive.merge(recorded, &self.memory.hidden, true);
        if !self.seen.elsewhere {
            stop_tools(&mut items);
        }
        let was_unreadable = std::mem::replace(&mut self.seen.unreadable, unreadable.is_some());
        let lead = "The earlier conversation cannot be shown.";
        items.extend(unreadable.map(|problem| Item::new("history", Body::Error(problem.led_by(lead)))));
        items.extend(self.requests.items().cloned().chain(self.outbox.queue().map(bubble)));
        if let Err(items) =
            if was_unreadable || self.archive.is_none() { Err(items) } else { self.thread.end_with(items) }
        {
            (self.thread, self.archive) = (Thread::new(items), Some(archive));
        }
    }

    fn recover(&mut self, letters: Vec<Letter>, reading: Reading, marks: Vec<Mark>) {
        // The first try of a message that did not fit does not count as read.
        let recorded = reading.iter().flat_map(|(_, items)| items).filter(|item| recovery::is_message(item));
        let history: Vec<Item> = recorded.filter(|item| !self.memory.hidden.contains(&item.id)).cloned().collect();
        let letters = recovery::sort_letters(letters, &history, self.provider());
        self.show_end(reading, marks);
        for letter in &letters.unrecorded {
            if self.thread.get(&letter.id.item()).is_none() {
                self.mark(bubble(letter));
            }
        }
        let cut: Vec<_> = letters.recorded.iter().chain(&letters.unrecorded).collect();
        if !cut.is_empty() {
            self.fail(Problem::new(
                "The turn was cut short, because the agent's process or Tandem's hub ended.",
                "Check what it had done, and send a message to carry on.",
            ));
        }
        cut.iter().for_each(|letter| self.unsaved.push(Write::RemoveLetter(self.id(), letter.id)));
        self.outbox = Outbox::resume(letters.unread);
    }

    pub(super) fn unload_if_unused(&mut self) {
        let has_plans = self.outbox.wants_turn() || self.memory.continues_at.is_some();
        if self.is_idle() && !has_plans && !self.thread.is_watched() {
            (self.thread, self.archive) = (Thread::new(Vec::new()), None);
        }
    }

    pub(super) fn last_page(&self) -> Page {
        self.with_archive(self.thread.page(Some(PAGE_ITEMS), None).unwrap_or_default())
    }

    fn with_archive(&self, page: Page) -> Page {
        Page { has_earlier: page.has_earlier || self.archive.as_ref().is_some_and(|rest| !rest.is_empty()), ..page }
    }

    /// The agent works on while earlier pages are read.
    pub(super) fn read(
        &mut self,
        last: Option<usize>,
        before: Option<ItemId>,
        answer: Answer<Page>,
        ctx: &mut Context<Self>,
    ) {
        let page = self.thread.page(last, before.as_ref());
        let missing = match &page {
            Some(page) => last.unwrap_or(usize::MAX) - page.items.len(),
            None => self.thread.items().len().max(PAGE_ITEMS),
        };
        let Some(mut archive) = self.archive.clone().filter(|archive| missing > 0 && !archive.is_empty()) else {
            let absent =
                || Problem::new("The thread has no item with that id.", "`tandem agent read --json` shows the ids.");
            return answer.give(page.map(|page| self.with_archive(page)).ok_or_else(absent));
        };
        let (revision, images) = (archive.revision, self.kept.services.images.clone());
        let reading = async move { archive.take(missing, &images).await.map(|items| (archive, items)) };
        ctx.after(reading, move |reading: Reading, session, ctx| {
            match reading {
                Ok((mut archive, items)) if session.archive.as_ref().is_some_and(|now| now.revision == revision) => {
                    let mut items = archive.merge(items, &session.memory.hidden, false);
                    stop_tools(&mut items);
                    session.thread.prepend(items);
                    session.archive = Some(archive);
                }
                // Another reader came first.
                Ok(_) => {}
                Err(problem) => return answer.give(Err(problem)),
            }
            ctx.notify(Mail::Read { last, before, answer });
        });
    }
}

fn stop_tools(items: &mut [Item]) {
    for item in items {
        if let Some(stopped) = thread::stopped(item) {
            *item = stopped;
        }
    }
}

//! Reading a session back. A crashed agent, a panic and a dead hub all recover through here.

use std::path::PathBuf;

use actix::prelude::*;
use tandem_protocol::{Body, Item, Outcome, Problem};
use tandem_storage::{SessionRecord, Write};

use super::outbox::Outbox;
use super::thread::Thread;
use super::{Mail, Session, recovery};
use crate::store;
use crate::supervision::Within;

impl Session {
    pub(super) fn lock_path(&self) -> PathBuf {
        self.kept.services.home.session_locks().join(self.id().as_str())
    }

    fn stored(&self) -> impl Future<Output = Outcome<SessionRecord>> + use<> {
        let id = self.id();
        self.kept.services.store.insist(move |answer| store::Mail::LoadSession(id.clone(), answer))
    }

    /// An agent with nothing left to deliver costs no more than this until somebody looks at it.
    pub(super) fn pick_up(&mut self, ctx: &mut Context<Self>) {
        ctx.first(self.stored(), |record, session, ctx| match record {
            Ok(record) if record.letters.is_empty() => {
                session.failed = record.failed;
                session.proceed(ctx);
            }
            _ => session.load(None, ctx),
        });
    }

    pub(super) fn load(&mut self, then: Option<Mail>, ctx: &mut Context<Self>) {
        let (stored, lock, provider) = (self.stored(), self.lock_path(), self.kept.profile.provider);
        let loading = async move {
            let record = stored.await?;
            // The last process may still be writing its history. If the lock is unusable, the next launch says so.
            let _ = tokio::task::spawn_blocking(move || drop(tandem_providers::keeper::lock(&lock))).await;
            let histories = record.conversations.iter().map(|id| tandem_providers::history(provider, id));
            let history = futures::future::try_join_all(histories).await.map(|histories| histories.concat());
            Ok((record, history))
        };
        ctx.first(loading, |loaded: Outcome<_>, session, ctx| match loaded {
            Ok((record, history)) => {
                session.restore(record, history);
                session.proceed(ctx);
                if let Some(mail) = then {
                    session.serve(mail, ctx);
                }
            }
            Err(problem) => session.kept.life.fail(problem.cause.trim_end_matches('.').to_owned(), ctx),
        });
    }

    fn restore(&mut self, record: SessionRecord, history: Outcome<Vec<Item>>) {
        let (history, unavailable) = history.map_or_else(|problem| (Vec::new(), Some(problem)), |items| (items, None));
        let letters = recovery::sort_letters(record.letters, &history);
        (self.conversations, self.failed) = (record.conversations, record.failed);
        self.last_read = recovery::last_message(&history);
        self.loaded = unavailable.is_none();
        self.thread = Thread::new(recovery::merge(history, record.marks));
        self.thread.stop_tools();
        if let Some(problem) = unavailable {
            let problem = problem.led_by("The earlier conversation cannot be shown.");
            self.thread.put(Item::new("history", Body::Error(problem)));
        }

        for letter in &letters.unrecorded {
            self.mark(Item::new(letter.id.item(), Body::User(letter.message.clone())));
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
}

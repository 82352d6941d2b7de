//! The only user of the database and the ledger. Its mail is handled in order, off the hub's thread.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use actix::prelude::*;
use jiff::Timestamp;
use tandem_protocol::{AgentId, Draft, Entry, Event, OpenProblem, Outcome};
use tandem_storage::{AgentRecord, Database, FolderRecord, Ledger, SessionRecord, Write};
use tokio::sync::broadcast;

use crate::services::off_thread;
use crate::snapshot::{self, SnapshotActor};
use crate::supervision::{Answer, Handle, Within, supervised};

pub struct Store {
    kept: Kept,
}

/// sled is opened once: it may refuse a second opening in the same process.
#[derive(Clone)]
pub struct Kept {
    pub database: Database,
    pub ledger: Arc<Mutex<Ledger>>,
    pub entries: broadcast::Sender<Entry>,
    pub snapshot: Handle<SnapshotActor>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    Write(Vec<Write>, Answer<()>),
    Record(Entry),
    /// Records the entry and waits for the disk.
    RecordAndSync(Entry, Answer<()>),
    LoadRoster(Answer<(Vec<FolderRecord>, Vec<AgentRecord>)>),
    LoadSession(AgentId, Answer<SessionRecord>),
    LoadDraft(AgentId, Answer<Draft>),
    /// The agent that goes on with each conversation.
    LoadOwners(Answer<HashMap<String, AgentId>>),
}

impl Handle<Store> {
    /// The writes are made even if the future is dropped.
    pub fn write(&self, writes: Vec<Write>) -> impl Future<Output = Outcome<()>> + use<> {
        self.ask(|answer| Mail::Write(writes, answer))
    }

    pub fn record(&self, event: Event) {
        self.tell(Mail::Record(Entry { at: Timestamp::now(), event }));
    }

    pub fn record_and_sync(&self, event: Event) -> impl Future<Output = Outcome<()>> + use<> {
        self.ask(|answer| Mail::RecordAndSync(Entry { at: Timestamp::now(), event }, answer))
    }
}

impl Store {
    pub fn new(kept: Kept) -> Self {
        Self { kept }
    }

    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Kept) -> Outcome<T> + Send + 'static,
        answer: Option<Answer<T>>,
        ctx: &mut Context<Self>,
    ) {
        let kept = self.kept.clone();
        ctx.first(off_thread(move || work(&kept)), |outcome, store, _| {
            if let Err(problem) = &outcome {
                tracing::error!("{problem}");
                let open = OpenProblem { source: "storage".into(), problem: problem.clone(), fix: None };
                store.kept.snapshot.tell(snapshot::Mail::Raise(open));
            }
            if let Some(answer) = answer {
                answer.give(outcome);
            }
        });
    }
}

impl Kept {
    fn ledger(&self) -> std::sync::MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, entry: &Entry) -> Outcome<()> {
        // Having no follower is the usual case.
        let _ = self.entries.send(self.ledger().append(entry)?);
        Ok(())
    }
}

supervised!(Store);

impl Actor for Store {
    type Context = Context<Self>;
}

impl Handler<Mail> for Store {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::Write(writes, answer) => self.run(move |kept| kept.database.write(&writes), Some(answer), ctx),
            Mail::Record(entry) => self.run(move |kept| kept.record(&entry), None, ctx),
            Mail::RecordAndSync(entry, answer) => {
                self.run(move |kept| kept.record(&entry).and_then(|()| kept.ledger().sync()), Some(answer), ctx);
            }
            Mail::LoadRoster(answer) => {
                self.run(|kept| Ok((kept.database.folders()?, kept.database.agents()?)), Some(answer), ctx);
            }
            Mail::LoadSession(agent, answer) => self.run(move |kept| kept.database.session(&agent), Some(answer), ctx),
            Mail::LoadDraft(agent, answer) => self.run(move |kept| kept.database.draft(&agent), Some(answer), ctx),
            Mail::LoadOwners(answer) => self.run(|kept| kept.database.owners(), Some(answer), ctx),
        }
    }
}

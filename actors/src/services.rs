use std::path::PathBuf;

use futures::Stream;
use tandem_audio::models::Library;
use tandem_protocol::{Change, Command, Event, Home, OpenProblem, Outcome, Problem, Provider, Settings, Snapshot};
use tandem_providers::Program;
use tandem_storage::Images;
use tokio::sync::{broadcast, watch};

use crate::session::News;
use crate::snapshot::{self, SnapshotActor};
use crate::store::Store;
use crate::supervision::{Handle, Supervisor};

/// What every actor above the store and the snapshot may use.
#[derive(Clone)]
pub struct Services {
    pub home: Home,
    /// Tandem's own binary, for its child processes.
    pub program: PathBuf,
    pub images: Images,
    pub library: Library,
    pub supervisor: Supervisor,
    pub store: Handle<Store>,
    pub snapshot: Handle<SnapshotActor>,
    /// The snapshot as last published.
    pub view: watch::Receiver<Snapshot>,
    pub news: broadcast::Sender<News>,
}

impl Services {
    pub fn settings(&self) -> Settings {
        self.view.borrow().settings.clone()
    }

    pub fn agent_program(&self, provider: Provider) -> Outcome<Program> {
        Program::of(provider, &self.view.borrow().settings)
    }

    pub fn publish(&self, change: Change) {
        self.snapshot.tell(snapshot::Mail::Set(change));
    }

    /// Opens a problem, in place of any from the same source.
    pub fn raise(&self, source: &str, problem: Problem, fix: Option<Command>) {
        self.store.record(Event::Problem { source: source.to_owned(), problem: problem.clone() });
        self.snapshot.tell(snapshot::Mail::Raise(OpenProblem { source: source.to_owned(), problem, fix }));
    }

    pub fn clear(&self, source: &str) {
        self.snapshot.tell(snapshot::Mail::Clear(source.to_owned()));
    }

    /// Yields each time that this part of the snapshot has changed.
    pub fn changes<T: PartialEq + 'static>(&self, part: fn(&Snapshot) -> T) -> impl Stream<Item = ()> + use<T> {
        let seen = part(&self.view.borrow());
        futures::stream::unfold((self.view.clone(), seen), move |(mut view, seen)| async move {
            let now = part(&*view.wait_for(|snapshot| part(snapshot) != seen).await.ok()?);
            Some(((), (view, now)))
        })
    }
}

/// A broadcast as a stream. What a slow reader missed is skipped.
pub fn broadcasts<T: Clone>(receiver: broadcast::Receiver<T>) -> impl Stream<Item = T> {
    futures::stream::unfold(receiver, |mut receiver| async {
        loop {
            match receiver.recv().await {
                Ok(item) => return Some((item, receiver)),
                Err(broadcast::error::RecvError::Lagged(_)) => {}
                Err(broadcast::error::RecvError::Closed) => return None,
            }
        }
    })
}

/// For work on files, which would hold up every actor.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("a panic on that thread is the caller's own")
}

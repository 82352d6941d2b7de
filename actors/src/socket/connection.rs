//! One client. While it is slow to read, nothing is queued for it: its streams skip ahead instead.

use std::io;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::stream::{self, FuturesUnordered, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use tandem_protocol::wire::{self, FromHub, Hello, Request, Role};
use tandem_protocol::{
    AgentCommand, Command, HubCommand, SessionCommand, Snapshot, ThreadChange, Update, VoiceCommand,
};
use tokio::net::UnixStream;
use tokio::sync::watch;

use super::{Caller, ClientId};
use crate::dispatch::Hub;
use crate::services::broadcasts;
use crate::{session, snapshot, voice};

type Updates = LocalBoxStream<'static, Update>;

struct Connection {
    hub: Rc<Hub>,
    caller: Caller,
    /// Set if the client is a window.
    window: Option<ClientId>,
    replies: FuturesUnordered<LocalBoxFuture<'static, FromHub>>,
    thread: Updates,
    events: Updates,
}

pub async fn serve(stream: UnixStream, id: ClientId, hub: Rc<Hub>) {
    if let Err(error) = converse(stream, id, hub).await
        && error.kind() == io::ErrorKind::InvalidData
    {
        tracing::warn!("dropped a client: {error}");
    }
}

async fn converse(stream: UnixStream, id: ClientId, hub: Rc<Hub>) -> io::Result<()> {
    let peer = stream.peer_cred()?;
    if peer.uid() != nix::unistd::getuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it belongs to another user"));
    }
    let caller = Caller::of_process(peer.pid());
    let (mut reader, mut writer) = wire::split(stream, wire::MAX_REQUEST_BYTES);
    writer.write(&Hello { version: wire::VERSION, role: Role::Hub }).await?;
    let hello: Hello = reader.read().await?;
    if hello.version != wire::VERSION {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("it speaks protocol {}", hello.version)));
    }

    let mut shared = broadcasts(hub.clients.announcements.subscribe()).boxed_local();
    if matches!(hello.role, Role::Window | Role::Observer) {
        let view = hub.services.snapshot.insist(snapshot::Mail::Subscribe).await.map_err(io::Error::other)?;
        shared = stream::select(snapshots(view), shared).boxed_local();
    }
    let mut connection = Connection::new(hub, caller, (hello.role == Role::Window).then_some(id));
    loop {
        let frame = tokio::select! {
            // A long answer must not keep a Stop waiting.
            biased;
            Some(update) = shared.next() => FromHub::Update(update),
            Some(reply) = connection.replies.next() => reply,
            request = reader.read() => {
                connection.take(request?);
                continue;
            }
            Some(update) = connection.thread.next() => FromHub::Update(update),
            Some(update) = connection.events.next() => FromHub::Update(update),
        };
        writer.write(&frame).await?;
    }
}

impl Connection {
    fn new(hub: Rc<Hub>, caller: Caller, window: Option<ClientId>) -> Self {
        if window.is_some() {
            hub.clients.windows.update(|windows| windows + 1);
            drop(hub.accounts.check_all());
        }
        let (thread, events) = (stream::empty().boxed_local(), stream::empty().boxed_local());
        Self { hub, caller, window, replies: FuturesUnordered::new(), thread, events }
    }

    fn take(&mut self, Request { id, command }: Request) {
        let outcome = match self.caller.permit(&command) {
            Err(refusal) => std::future::ready(Err(refusal)).boxed_local(),
            Ok(()) => {
                match &command {
                    Command::Agent(AgentCommand::Watch { agent }) => {
                        self.thread = thread(self.hub.clone(), agent.clone())
                    }
                    Command::Hub(HubCommand::Events) => {
                        self.events = broadcasts(self.hub.entries.subscribe()).map(Update::Event).boxed_local();
                    }
                    _ => {}
                }
                let ends_with_client = matches!(
                    command,
                    Command::Agent(AgentCommand::Read { .. } | AgentCommand::Wait { .. })
                        | Command::Hub(HubCommand::Image { .. })
                        | Command::Session(SessionCommand::List { .. } | SessionCommand::Recent { .. })
                        | Command::Voice(VoiceCommand::Transcribe { .. } | VoiceCommand::Say { .. })
                );
                let running = self.hub.clone().run(id, command, self.window);
                if ends_with_client {
                    running.boxed_local()
                } else {
                    self.hub.clients.recent.borrow_mut().once(id, running).boxed_local()
                }
            }
        };
        self.replies.push(outcome.map(move |outcome| FromHub::Reply(id, outcome)).boxed_local());
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(window) = self.window {
            self.hub.clients.windows.update(|windows| windows - 1);
            self.hub.voice.tell(voice::Mail::ClientLeft(window));
        }
    }
}

/// The snapshot, then the sections that differ from what the client was last sent.
fn snapshots(mut view: watch::Receiver<Snapshot>) -> Updates {
    let first = view.borrow_and_update().clone();
    let changes = stream::unfold((view, first.clone()), |(mut view, mut sent)| async move {
        view.changed().await.ok()?;
        let changes = view.borrow_and_update().changes_since(&sent);
        changes.iter().for_each(|change| sent.apply(change.clone()));
        Some((stream::iter(changes).map(Update::Changed), (view, sent)))
    });
    stream::iter([Update::Snapshot(Box::new(first))]).chain(changes.flatten()).boxed_local()
}

/// A thread's last page and its changes, begun afresh whenever the client lags or the session restarts.
fn thread(hub: Rc<Hub>, agent: String) -> Updates {
    let rounds = stream::unfold((hub, agent), |(hub, agent)| async move {
        let (profile, session) = hub.roster.find(&agent).await.ok()?;
        let (page, changes) = session.insist(session::Mail::Watch).await.ok()?;
        let changes = stream::unfold(changes, |mut changes| async { Some((changes.recv().await.ok()?, changes)) });
        let agent = profile.id.to_string();
        let round = stream::iter([ThreadChange::Reset(page)]).chain(changes);
        Some((round.map(move |change| Update::Thread(profile.id.clone(), change)), (hub, agent)))
    });
    rounds.flatten().fuse().boxed_local()
}

//! The hub's life: one to a data folder, from taking the lock to the last flush.

use std::fs::{self, File};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use tandem_audio::models::Library;
use tandem_protocol::client::already_running;
use tandem_protocol::{
    AgentState, Command, Event, Explain, Home, HubCommand, Outcome, Snapshot, Update, Vitals, models_folder, remedy,
};
use tandem_storage::{Database, Images, Ledger};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, broadcast, mpsc, watch};

use crate::accounts::Accounts;
use crate::dispatch::Hub;
use crate::models::Models;
use crate::roster::{self, Roster};
use crate::services::Services;
use crate::session;
use crate::settings::SettingsActor;
use crate::snapshot::{self, SnapshotActor};
use crate::socket::{self, Clients};
use crate::store::{self, Store};
use crate::supervision::{Incident, Supervisor};
use crate::voice::{self, Speech, VoiceChannel};

/// How far a follower of the ledger, or the voice behind the sessions' news, may fall behind.
const BACKLOG: usize = 1024;

/// Runs the hub until it is told to quit. `listening` is called once clients can connect.
pub fn serve(home: &Home, listening: impl FnOnce()) -> Outcome<()> {
    let lock = File::create(home.hub_lock())
        .explain(format_args!("Could not write in {}", home.root().display()), remedy::DISK)?;
    lock.try_lock().map_err(|_| already_running(home))?;
    // It goes with the process, so that whoever gets it next also finds the database free.
    std::mem::forget(lock);
    tandem_storage::log::start(&home.log())?;
    let system = actix::System::new();
    let outcome = system.block_on(run(home, listening));
    // Dropping the runtime would wait for threads that are hashing a model or waiting for a lock.
    std::mem::forget(system);
    outcome
}

async fn run(home: &Home, listening: impl FnOnce()) -> Outcome<()> {
    let on = |kind| signal(kind).explain("Could not listen for signals", remedy::RETRY);
    let (mut interrupt, mut terminate) = (on(SignalKind::interrupt())?, on(SignalKind::terminate())?);
    let hub = Rc::new(start_tree(home)?);
    let Services { store, supervisor, .. } = &hub.services;
    store.record(Event::HubStarted { pid: std::process::id(), version: env!("CARGO_PKG_VERSION").into() });
    tracing::info!("hub {} started", env!("CARGO_PKG_VERSION"));
    hub.roster.insist(roster::Mail::Ready).await?;
    let listener = socket::bind(home)?;
    listening();

    tokio::select! {
        () = socket::accept(listener, hub.clone()) => {}
        () = hub.quit.notified() => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }

    let _ = fs::remove_file(home.socket());
    hub.clients.announce(Update::Quitting);
    supervisor.end_all(session::KIND);
    let locks = fs::read_dir(home.session_locks()).into_iter().flatten().flatten();
    let _ =
        tokio::task::spawn_blocking(|| locks.for_each(|lock| drop(tandem_providers::keeper::lock(&lock.path())))).await;
    store.record_and_sync(Event::HubStopped).await
}

fn start_tree(home: &Home) -> Outcome<Hub> {
    let database = Database::open(&home.database())?;
    // A damaged roster is refused here, not shown as an empty one.
    database.folders().and(database.agents())?;
    let (published, view) = watch::channel(Snapshot { settings: database.settings()?, ..Snapshot::default() });
    let entries = broadcast::Sender::new(BACKLOG);
    let (supervisor, incidents) = Supervisor::new();

    let snapshot = supervisor.start("snapshot", "snapshot", |_| SnapshotActor::new(published));
    let ledger = Arc::new(Mutex::new(Ledger::new(home.ledger())));
    let kept = store::Kept { database, ledger, entries: entries.clone(), snapshot: snapshot.clone() };
    let services = Services {
        home: home.clone(),
        program: std::env::current_exe().explain("Could not find Tandem's own program", "Reinstall Tandem.")?,
        images: Images::new(home.images()),
        library: Library::new(models_folder()?),
        store: supervisor.start("store", "store", |_| Store::new(kept)),
        supervisor: supervisor.clone(),
        snapshot,
        view,
        news: broadcast::Sender::new(BACKLOG),
    };
    actix::spawn(report(incidents, services.clone()));

    let settings = supervisor.start("settings", "settings", |_| SettingsActor::new(services.clone()));
    let accounts = supervisor.start("accounts", "accounts", |_| Accounts::new(services.clone()));
    let kept = roster::Kept {
        services: services.clone(),
        accounts: accounts.clone(),
        sessions: Rc::default(),
        warm: session::WarmFew::default(),
    };
    let roster = supervisor.start("roster", "roster", |_| Roster::new(kept));
    let speech = Speech::start(&services, supervisor.start("models", "models", |_| Models::new(services.clone())));
    let kept = voice::Kept {
        services: services.clone(),
        speech: speech.clone(),
        roster: roster.clone(),
        wanted: Rc::default(),
    };
    let voice = supervisor.start("voice", "voice", |_| VoiceChannel::new(kept));
    Ok(Hub {
        services,
        settings,
        accounts,
        roster,
        speech,
        voice,
        entries,
        clients: Clients::new(),
        quit: Notify::new(),
    })
}

async fn report(mut incidents: mpsc::UnboundedReceiver<Incident>, services: Services) {
    while let Some(incident) = incidents.recv().await {
        tracing::warn!("{incident:?}");
        match incident {
            Incident::Restarted { actor, reason } => {
                services.clear(&format!("actor {actor}"));
                services.store.record(Event::ActorRestarted { actor, reason });
            }
            Incident::GaveUp { actor, problem } => {
                // A session bears its agent's name, and can no longer say how that agent is.
                if let Some(agent) = services.view.borrow().agents.iter().find(|agent| agent.profile.name == actor) {
                    let vitals = Vitals { session: agent.vitals.session.clone(), ..Vitals::default() };
                    services.snapshot.tell(snapshot::Mail::State(agent.profile.id.clone(), AgentState::Failed, vitals));
                }
                services.raise(&format!("actor {actor}"), problem, Some(Command::Hub(HubCommand::Restart { actor })));
            }
        }
    }
}

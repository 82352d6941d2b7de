//! Takes each command to its actor.

mod agent;
mod choices;
mod sessions;
mod worktrees;

use std::rc::Rc;

use base64::prelude::*;
use tandem_protocol::{
    Command, CommandId, Entry, FolderCommand, HubCommand, ModelsCommand, Outcome, Reply, SettingsCommand, Snapshot,
    Status, Trust, Update, VoiceCommand,
};
use tokio::sync::{Notify, broadcast};

use crate::accounts::Accounts;
use crate::roster::{self, Roster};
use crate::services::{Services, off_thread};
use crate::session::Session;
use crate::settings::{self, SettingsActor};
use crate::socket::{ClientId, Clients};
use crate::supervision::Handle;
use crate::voice::{self, Speech, VoiceChannel, Wanted};
use crate::{doctor, models, snapshot};

/// The top of the tree, as the connections see it.
pub struct Hub {
    pub services: Services,
    pub settings: Handle<SettingsActor>,
    pub accounts: Handle<Accounts>,
    pub roster: Handle<Roster>,
    pub speech: Speech,
    pub voice: Handle<VoiceChannel>,
    pub entries: broadcast::Sender<Entry>,
    pub clients: Clients,
    pub quit: Notify,
}

impl Hub {
    pub async fn run(self: Rc<Self>, id: CommandId, command: Command, window: Option<ClientId>) -> Outcome<Reply> {
        // A path that is typed is meant. One that is clicked may be a fresh download.
        let named = if window.is_some() { Trust::Undecided } else { Trust::Trusted };
        match command {
            Command::Hub(command) => self.hub(command).await,
            Command::Folder(command) => self.folder(command, named).await,
            Command::Agent(command) => self.agent(id, command, named).await,
            Command::Queue(command) => self.queue(command).await,
            Command::Session(command) => self.sessions(command, named).await,
            Command::Voice(command) => self.voice(command, window).await,
            Command::Models(command) => self.models(command).await,
            Command::Settings(command) => self.settings(command).await,
        }
    }

    /// Part of the snapshot, with everything published so far in it.
    async fn current<T>(&self, part: impl FnOnce(&Snapshot) -> T) -> Outcome<T> {
        Ok(part(&self.services.snapshot.insist(snapshot::Mail::Subscribe).await?.borrow()))
    }

    async fn session(&self, agent: &str) -> Outcome<Handle<Session>> {
        Ok(self.roster.find(agent).await?.1)
    }

    async fn hub(&self, command: HubCommand) -> Outcome<Reply> {
        let Services { supervisor, home, view, .. } = &self.services;
        match command {
            HubCommand::Status => {
                return Ok(Reply::Status(Status {
                    pid: std::process::id(),
                    version: env!("CARGO_PKG_VERSION").into(),
                    home: home.root().to_owned(),
                    actors: supervisor.statuses(),
                    // Not through the snapshot actor: this has to work when that has failed.
                    problems: view.borrow().problems.clone(),
                    voice: view.borrow().voice.clone(),
                }));
            }
            HubCommand::Doctor => return doctor::examine(self).await.map(Reply::Checks),
            HubCommand::Accounts => return self.accounts.check_all().await.map(Reply::Accounts),
            HubCommand::Usage { provider } => return self.accounts.check(provider).await.map(Reply::Usage),
            HubCommand::Image { path } => {
                let images = self.services.images.clone();
                return off_thread(move || Ok(Reply::Image(BASE64_STANDARD.encode(images.fetch(&path)?)))).await;
            }
            HubCommand::RaiseWindow => {
                self.clients.announce(Update::Raise);
                return Ok(Reply::Raised(self.clients.has_window()));
            }
            // The connection has subscribed.
            HubCommand::Events => {}
            HubCommand::Quit => self.quit.notify_one(),
            HubCommand::Restart { actor } => supervisor.find(&actor)?.restart(),
            HubCommand::Crash { actor } => supervisor.find(&actor)?.panic(),
            HubCommand::Dismiss { source } => self.services.clear(&source),
        }
        Ok(Reply::Done)
    }

    async fn folder(&self, command: FolderCommand, named: Trust) -> Outcome<Reply> {
        match command {
            FolderCommand::Add { path } => {
                self.roster.ask(|answer| roster::Mail::AddFolder(path, named, answer)).await.map(Reply::Folder)
            }
            FolderCommand::Trust { path, revoke } => {
                let trust = if revoke { Trust::Refused } else { Trust::Trusted };
                self.roster.ask(|answer| roster::Mail::Trust(path, trust, Some(answer))).await.map(done)
            }
            FolderCommand::List => self.current(|snapshot| Reply::Folders(snapshot.folders.clone())).await,
            FolderCommand::Remove { path } => {
                self.roster.ask(|answer| roster::Mail::RemoveFolder(path, answer)).await.map(done)
            }
        }
    }

    async fn voice(&self, command: VoiceCommand, window: Option<ClientId>) -> Outcome<Reply> {
        match command {
            VoiceCommand::On { agent } => {
                let wanted = Wanted { agent: self.roster.find(&agent).await?.0.id, window };
                self.voice.insist(|answer| voice::Mail::On(wanted.clone(), answer)).await.map(done)
            }
            VoiceCommand::Off => self.voice.insist(voice::Mail::Off).await.map(done),
            VoiceCommand::Hush => {
                self.voice.tell(voice::Mail::Hush);
                Ok(Reply::Done)
            }
            VoiceCommand::Transcribe { files } => self.speech.transcribe(files).await.map(Reply::Transcripts),
            VoiceCommand::Say { text, out } => self.speech.say(&text, out.as_deref()).await.map(done),
        }
    }

    async fn models(&self, command: ModelsCommand) -> Outcome<Reply> {
        let models = &self.speech.models;
        if command == ModelsCommand::Fetch {
            futures::future::try_join_all(models::in_use(&self.services.settings()).map(|name| models.fetch(name)))
                .await?;
        }
        models.insist(models::Mail::List).await.map(Reply::Models)
    }

    async fn settings(&self, command: SettingsCommand) -> Outcome<Reply> {
        match command {
            SettingsCommand::Get { key: Some(key) } => self.services.settings().get(&key).map(Reply::Settings),
            SettingsCommand::Get { key: None } => Ok(Reply::Settings(self.services.settings().all().into())),
            SettingsCommand::Set { key, value } => {
                self.settings.ask(|answer| settings::Mail { key, value, answer }).await.map(done)
            }
        }
    }
}

fn done((): ()) -> Reply {
    Reply::Done
}

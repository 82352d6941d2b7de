//! Takes each command to its actor.

use std::rc::Rc;

use tandem_protocol::{
    Agent, AgentCommand, AgentState, Command, CommandId, Entry, FolderCommand, HubCommand, ModelsCommand, NewAgent,
    Outcome, Reply, SettingsCommand, Snapshot, Status, Update, VoiceCommand, Waited,
};
use tokio::sync::{Notify, broadcast};

use crate::accounts::{self, Accounts};
use crate::roster::{self, Roster};
use crate::services::Services;
use crate::session::{self, Outgoing, Session};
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
        match command {
            Command::Hub(command) => self.hub(command).await,
            Command::Folder(command) => self.folder(command).await,
            Command::Agent(command) => self.agent(id, command).await,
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
            HubCommand::Accounts => return self.accounts.insist(accounts::Mail).await.map(Reply::Accounts),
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

    async fn folder(&self, command: FolderCommand) -> Outcome<Reply> {
        match command {
            FolderCommand::Add { path } => {
                self.roster.ask(|answer| roster::Mail::AddFolder(path, answer)).await.map(Reply::Folder)
            }
            FolderCommand::List => self.current(|snapshot| Reply::Folders(snapshot.folders.clone())).await,
            FolderCommand::Remove { path } => {
                self.roster.ask(|answer| roster::Mail::RemoveFolder(path, answer)).await.map(done)
            }
        }
    }

    async fn agent(&self, id: CommandId, command: AgentCommand) -> Outcome<Reply> {
        match command {
            AgentCommand::New(new) => self.new_agent(id, new).await,
            AgentCommand::List => self.current(|snapshot| Reply::Agents(snapshot.agents.clone())).await,
            AgentCommand::Rename { agent, name } => {
                self.roster.ask(|answer| roster::Mail::Rename { agent, name, answer }).await.map(done)
            }
            AgentCommand::Remove { agent } => {
                self.roster.ask(|answer| roster::Mail::Remove(agent, answer)).await.map(done)
            }
            AgentCommand::Send { agent, text, now } => {
                let outgoing = Outgoing { id: id.into(), text, spoken: false, urgent: now };
                self.session(&agent).await?.send(outgoing).await.map(Reply::Sent)
            }
            AgentCommand::Wait { agent, timeout } => {
                let session = self.session(&agent).await?;
                // Loading is no part of the wait, or a timeout of zero could never see an idle agent.
                session.insist(|answer| session::Mail::Read { last: Some(0), before: None, answer }).await?;
                let waited = tokio::time::timeout(
                    timeout.unwrap_or(std::time::Duration::MAX),
                    session.insist(session::Mail::Wait),
                );
                waited.await.unwrap_or(Ok(Waited { state: AgentState::Working, detail: None })).map(Reply::Waited)
            }
            AgentCommand::Read { agent, last, before } => {
                let read = |answer| session::Mail::Read { last, before: before.clone(), answer };
                self.session(&agent).await?.insist(read).await.map(Reply::Page)
            }
            AgentCommand::Stop { agent } => self.session(&agent).await?.insist(session::Mail::Stop).await.map(done),
            AgentCommand::Answer { agent, decision, request } => self
                .session(&agent)
                .await?
                .ask(|answer| session::Mail::Decide { request, decision, answer })
                .await
                .map(done),
            // The connection has subscribed; this says whether there is such an agent.
            AgentCommand::Watch { agent } => self.session(&agent).await.map(|_| Reply::Done),
        }
    }

    async fn new_agent(&self, id: CommandId, mut new: NewAgent) -> Outcome<Reply> {
        let message = new.message.take();
        message.as_deref().map(session::check_message).transpose()?;
        let profile = self.roster.ask(|answer| roster::Mail::New(new, answer)).await?;
        let Some(text) = message else { return Ok(Reply::Agent(Agent { profile, state: AgentState::Idle })) };
        let outgoing = Outgoing { id: id.into(), text, spoken: false, urgent: false };
        match self.session(profile.id.as_str()).await?.send(outgoing).await?.problem {
            Some(problem) => Err(problem.led_by("The agent was made, but:")),
            None => Ok(Reply::Agent(Agent { profile, state: AgentState::Working })),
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

//! What the person asks of the window as a whole, from whichever button, menu or key.

use std::path::PathBuf;

use tandem_protocol::{AgentCommand, AgentId, Choices, Command, Folder, Profile};

use crate::menu::Topic;

#[derive(Clone, Debug)]
pub enum Intent {
    Select(AgentId),
    NewAgent(PathBuf),
    AddFolder,
    RemoveFolder(Folder),
    /// Browse a folder's recorded sessions, or those of all folders.
    Sessions(Option<PathBuf>),
    Settings,
    Menu(Topic),
    RenameAgent,
    RemoveAgent,
    ContinueInTerminal,
    Copy(String),
    /// A command whose effect shows in the snapshot.
    Run(Box<Command>),
    /// A command that makes an agent, which is then shown.
    Start(Box<Command>),
}

impl Intent {
    pub fn run(command: Command) -> Self {
        Self::Run(command.into())
    }

    pub fn set(profile: &Profile, choices: Choices) -> Self {
        Self::run(Command::Agent(AgentCommand::Set { agent: profile.id.to_string(), choices }))
    }

    pub fn compact(profile: &Profile) -> Self {
        Self::run(Command::Agent(AgentCommand::Compact { agent: profile.id.to_string() }))
    }

    pub fn fork(profile: &Profile) -> Self {
        Self::Start(Command::Agent(AgentCommand::Fork { agent: profile.id.to_string(), name: None }).into())
    }
}

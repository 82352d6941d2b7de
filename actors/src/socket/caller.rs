//! Who is calling, and what they may ask for. A guard rail, not a sandbox: agents run as the person's own user.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tandem_protocol::{
    AgentCommand, Command, FolderCommand, HubCommand, ModelsCommand, Outcome, Problem, SettingsCommand, VoiceCommand,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent,
}

impl Caller {
    /// Everything that descends from the hub was started by an agent: keepers let no orphan escape.
    pub fn of_process(pid: Option<i32>) -> Self {
        let (Some(pid), Ok(mut system)) = (pid, System::new()) else { return Self::Agent };
        let parent = |pid: &Pid| {
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&[*pid]),
                false,
                ProcessRefreshKind::nothing().without_tasks(),
            );
            system.process(*pid)?.parent()
        };
        let mut ancestry = std::iter::successors(Some(Pid::from_u32(pid.cast_unsigned())), parent);
        if ancestry.any(|pid| pid.as_u32() == std::process::id()) { Self::Agent } else { Self::Person }
    }

    pub fn permit(self, command: &Command) -> Outcome<()> {
        if self == Self::Person || agents_may(command) {
            return Ok(());
        }
        Err(Problem::new("An agent may not do that.", "Ask the person to do it."))
    }
}

/// An agent may look. It may not answer for the person, speak as them, or change what they set up.
fn agents_may(command: &Command) -> bool {
    match command {
        Command::Hub(command) => match command {
            HubCommand::Status
            | HubCommand::Doctor
            | HubCommand::Accounts
            | HubCommand::Events
            | HubCommand::RaiseWindow => true,
            HubCommand::Quit | HubCommand::Restart { .. } | HubCommand::Dismiss { .. } | HubCommand::Crash { .. } => {
                false
            }
        },
        Command::Folder(command) => match command {
            FolderCommand::List => true,
            FolderCommand::Add { .. } | FolderCommand::Remove { .. } => false,
        },
        Command::Agent(command) => match command {
            AgentCommand::List | AgentCommand::Read { .. } | AgentCommand::Watch { .. } | AgentCommand::Wait { .. } => {
                true
            }
            AgentCommand::New(_)
            | AgentCommand::Rename { .. }
            | AgentCommand::Remove { .. }
            | AgentCommand::Send { .. }
            | AgentCommand::Stop { .. }
            | AgentCommand::Answer { .. } => false,
        },
        Command::Voice(command) => match command {
            VoiceCommand::Hush => true,
            // These reach the microphone, the speaker and files with the hub's rights, not the agent's.
            VoiceCommand::On { .. }
            | VoiceCommand::Off
            | VoiceCommand::Transcribe { .. }
            | VoiceCommand::Say { .. } => false,
        },
        Command::Models(command) => match command {
            ModelsCommand::List => true,
            ModelsCommand::Fetch => false,
        },
        Command::Settings(command) => match command {
            SettingsCommand::Get { .. } => true,
            SettingsCommand::Set { .. } => false,
        },
    }
}

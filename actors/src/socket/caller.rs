//! Who is calling, and what they may ask for. A guard rail, not a sandbox: agents run as the person's own user.

use tandem_protocol::{
    AgentCommand, Command, FolderCommand, HubCommand, ModelsCommand, Outcome, Problem, QueueCommand, SessionCommand,
    SettingsCommand, VoiceCommand,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent,
}

impl Caller {
    /// Everything that descends from the hub was started by an agent.
    pub fn of_process(pid: Option<i32>) -> Self {
        match pid.and_then(|pid| tandem_providers::descends_from_this_process(pid.cast_unsigned())) {
            Some(false) => Self::Person,
            Some(true) | None => Self::Agent,
        }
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
            | HubCommand::Usage { .. }
            | HubCommand::Events
            | HubCommand::RaiseWindow => true,
            HubCommand::Quit
            | HubCommand::Image { .. }
            | HubCommand::Restart { .. }
            | HubCommand::Dismiss { .. }
            | HubCommand::Crash { .. } => false,
        },
        Command::Folder(command) => match command {
            FolderCommand::List => true,
            FolderCommand::Add { .. } | FolderCommand::Trust { .. } | FolderCommand::Remove { .. } => false,
        },
        Command::Agent(command) => match command {
            AgentCommand::List
            | AgentCommand::Show { .. }
            | AgentCommand::Models { .. }
            | AgentCommand::Read { .. }
            | AgentCommand::Watch { .. }
            | AgentCommand::Wait { .. } => true,
            AgentCommand::New(_)
            | AgentCommand::Rename { .. }
            | AgentCommand::Remove { .. }
            | AgentCommand::Send { .. }
            | AgentCommand::Stop { .. }
            | AgentCommand::Set { .. }
            | AgentCommand::Fork { .. }
            | AgentCommand::Draft { .. }
            | AgentCommand::Answer { .. }
            | AgentCommand::Reply { .. }
            | AgentCommand::Respond { .. }
            | AgentCommand::Compact { .. }
            | AgentCommand::Warm { .. }
            | AgentCommand::Release { .. } => false,
        },
        Command::Queue(command) => match command {
            QueueCommand::List { .. } => true,
            QueueCommand::Edit { .. } | QueueCommand::Withdraw { .. } | QueueCommand::Now { .. } => false,
        },
        Command::Session(command) => match command {
            SessionCommand::List { .. } | SessionCommand::Recent { .. } => true,
            SessionCommand::Import { .. } | SessionCommand::Fork { .. } | SessionCommand::Rename { .. } => false,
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

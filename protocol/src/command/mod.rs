//! Every action in Tandem. The CLI is derived from these types, so their doc comments are its help.

mod agent;
mod session;

use std::io;
use std::path::PathBuf;

use clap::Subcommand;
use serde::{Deserialize, Serialize};

pub use self::agent::*;
pub use self::session::*;
use crate::{Problem, Provider};

/// The longest message that the hub accepts.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;

pub fn message_too_long() -> Problem {
    let cause = format!("The message is longer than the limit of {} MiB.", MAX_MESSAGE_BYTES >> 20);
    Problem::new(cause, "Save it as a file, and tell the agent where.")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    #[command(flatten)]
    Hub(HubCommand),
    /// Add, list and remove the folders that agents work in
    #[command(subcommand)]
    Folder(FolderCommand),
    /// Start agents, send them messages and read their threads
    #[command(subcommand)]
    Agent(AgentCommand),
    /// Change the messages that wait behind an agent's turn
    #[command(subcommand)]
    Queue(QueueCommand),
    /// Find the conversations that the providers have recorded, and go on with them
    #[command(subcommand)]
    Session(SessionCommand),
    /// Talk to an agent, transcribe files and speak text
    #[command(subcommand)]
    Voice(VoiceCommand),
    /// Fetch and list the speech models
    #[command(subcommand)]
    Models(ModelsCommand),
    /// Read and change settings
    #[command(subcommand)]
    Settings(SettingsCommand),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum HubCommand {
    /// Show the hub's actors and its open problems
    Status,
    /// Check everything that Tandem needs, and say how to mend what is missing
    Doctor,
    /// Check which agents are installed and signed in, and as whom
    Accounts,
    /// Show how much of each plan's limits is used
    Usage { provider: Option<Provider> },
    /// Follow the ledger, a JSON object a line
    Events,
    /// Stop the hub, its agents and its window
    Quit,
    /// Restart an actor, by its name in `status`
    Restart { actor: String },
    /// Take a problem off the list, by its source in `status`
    Dismiss { source: String },
    /// Make an actor panic, to see it recover
    #[command(hide = true)]
    Crash { actor: String },
    /// Bring the open window forward, if there is one.
    #[command(skip)]
    RaiseWindow,
    /// Fetch an image of a message or a draft.
    #[command(skip)]
    Image { path: PathBuf },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum FolderCommand {
    /// Add a folder; naming it here trusts its hooks and MCP servers
    Add {
        #[arg(value_parser = absolute)]
        path: PathBuf,
    },
    /// Let agents load a folder's own hooks and MCP servers
    Trust {
        #[arg(value_parser = absolute)]
        path: PathBuf,
        /// Keep them from being loaded instead
        #[arg(long)]
        revoke: bool,
    },
    /// List the folders
    List,
    /// Take a folder and its agents off the list; adding it again brings them back
    Remove {
        #[arg(value_parser = absolute)]
        path: PathBuf,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum VoiceCommand {
    /// Start listening for an agent; returns once the models are warm
    On { agent: String },
    /// Stop listening and release the microphone
    Off,
    /// Stop speaking
    Hush,
    /// Transcribe WAV, FLAC, MP3, Ogg or M4A files
    Transcribe {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Speak text aloud, or into a file
    Say {
        /// The words, or - to read them from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[arg(long, value_name = "FILE.wav", value_parser = absolute)]
        out: Option<PathBuf>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum ModelsCommand {
    /// Get the speech models now, and replace any that are damaged
    Fetch,
    /// List the speech models
    List,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum SettingsCommand {
    /// Print one setting, or all
    Get { key: Option<String> },
    /// Change a setting
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

/// The hub has its own working directory, so paths leave the client absolute.
fn absolute(path: &str) -> io::Result<PathBuf> {
    std::path::absolute(path)
}

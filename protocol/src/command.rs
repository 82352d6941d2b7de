//! Every action in Tandem. The CLI is derived from these types, so their doc comments are its help.

use std::io;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use crate::{Decision, ItemId, Permissions, Problem, Provider};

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
    /// Check which agents are installed and signed in
    Accounts,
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum FolderCommand {
    /// Add a folder
    Add {
        #[arg(value_parser = absolute)]
        path: PathBuf,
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
pub enum AgentCommand {
    /// Start an agent in a folder
    New(NewAgent),
    /// List the agents and what they are doing
    List,
    /// Give an agent another name
    Rename { agent: String, name: String },
    /// Take an agent off the list; its conversation stays with its provider
    Remove { agent: String },
    /// Send a message; it waits for a running turn to end
    Send {
        agent: String,
        /// The message, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Hand it to the running turn instead of waiting
        #[arg(long)]
        now: bool,
    },
    /// Wait until the agent has nothing left to do. Exits 0 done, 10 needs you, 11 failed, 124 timed out
    Wait {
        agent: String,
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<std::time::Duration>,
    },
    /// Print the thread, oldest first
    Read {
        agent: String,
        /// Only the last N items
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        /// Only items older than this one.
        #[arg(skip)]
        before: Option<ItemId>,
    },
    /// Stop the running turn
    Stop { agent: String },
    /// Answer the agent's oldest permission request
    Answer {
        agent: String,
        decision: Decision,
        /// The request that is meant, so that a late click cannot answer its successor.
        #[arg(skip)]
        request: Option<ItemId>,
    },
    /// Follow this agent's thread on this connection, in place of any other.
    #[command(skip)]
    Watch { agent: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct NewAgent {
    pub name: String,
    #[arg(long)]
    pub provider: Provider,
    /// Where it works; added to the folders if need be
    #[arg(long, value_name = "PATH", value_parser = absolute)]
    pub folder: PathBuf,
    /// The provider's name for a model; by default, its own choice
    #[arg(long)]
    pub model: Option<String>,
    /// The provider's name for an effort level
    #[arg(long)]
    pub effort: Option<String>,
    #[arg(long, default_value = "ask")]
    pub permissions: Permissions,
    /// A first message, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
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

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

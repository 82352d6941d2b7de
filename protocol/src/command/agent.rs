use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::absolute;
use crate::{Brain, Decision, ItemId, Permissions, Provider, Response};

/// As a model or an effort, this leaves the choice to the provider.
pub const PROVIDERS_CHOICE: &str = "default";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum AgentCommand {
    /// Start an agent in a folder
    New(NewAgent),
    /// List the agents and what they are doing
    List,
    /// Show an agent's model, permissions, session and how full its context is
    Show { agent: String },
    /// List a provider's models, with their effort levels
    Models { provider: Provider },
    /// Change an agent's model, effort, permissions or plan mode, from its next message
    Set {
        agent: String,
        #[command(flatten)]
        choices: Choices,
    },
    /// Give an agent another name, in its provider's list of sessions too
    Rename { agent: String, name: String },
    /// Start an agent on a copy of this one's conversation
    Fork { agent: String, name: Option<String> },
    /// Take an agent off the list; its conversation stays with its provider
    Remove { agent: String },
    /// Send a message; it waits for a running turn to end
    Send {
        agent: String,
        /// The message, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// A PNG, JPEG, GIF or WebP file to send with it; may be repeated
        #[arg(long = "image", value_name = "FILE", value_parser = absolute)]
        images: Vec<PathBuf>,
        /// Hand it to the running turn instead of waiting
        #[arg(long)]
        now: bool,
    },
    /// Print what is typed for an agent and not sent yet, or replace it
    Draft {
        agent: String,
        /// The new draft, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// An image to keep with it; may be repeated
        #[arg(long = "image", value_name = "FILE", value_parser = absolute, requires = "text")]
        images: Vec<PathBuf>,
    },
    /// Wait until the agent has nothing left to do. Exits 0 done, 10 needs you, 11 failed, 124 timed out
    Wait {
        agent: String,
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// Print the thread, oldest first
    Read {
        agent: String,
        /// Only the last N items
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        /// Only items older than the one with this id
        #[arg(long, value_name = "ID")]
        before: Option<ItemId>,
    },
    /// Print the thread as it grows, also while another program runs the session
    #[command(name = "follow")]
    Watch { agent: String },
    /// Stop the running turn
    Stop { agent: String },
    /// Answer the agent's oldest request for a permission, or for approval of a plan
    Answer { agent: String, decision: Decision },
    /// Answer the agent's questions, or say what to change in its plan
    Reply {
        agent: String,
        /// One for each question: an option's number or label (several, with commas), or your own words
        #[arg(required = true, value_name = "ANSWER")]
        answers: Vec<String>,
    },
    /// Answer exactly this request, so that a late click cannot answer its successor.
    #[command(skip)]
    Respond { agent: String, request: ItemId, response: Response },
    /// Have the conversation summed up, to make room in the context
    Compact { agent: String },
    /// Start the agent's process ahead of its next message
    Warm { agent: String },
    /// End the agent's process, and print how to go on in the provider's own program
    Release { agent: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct NewAgent {
    pub name: String,
    /// claude, codex, grok, or the NAME of a setting acp.NAME
    #[arg(long)]
    pub provider: Provider,
    /// Where it works; added to the folders if need be, and trusted
    #[arg(long, value_name = "PATH", value_parser = absolute)]
    pub folder: PathBuf,
    #[command(flatten)]
    pub choices: Choices,
    #[command(flatten)]
    pub brain: Option<Brain>,
    /// A first message, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Choices {
    /// One of `tandem agent models`, another that the provider knows, or "default"
    #[arg(long)]
    pub model: Option<String>,
    /// One of the model's effort levels, or "default"
    #[arg(long)]
    pub effort: Option<String>,
    /// A new agent asks
    #[arg(long)]
    pub permissions: Option<Permissions>,
    /// Plan first, and change nothing until the plan is approved
    #[arg(long, value_name = "on|off", num_args = 0..=1, default_missing_value = "on", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub plan: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum QueueCommand {
    /// List the waiting messages, in the order in which they will leave
    List { agent: String },
    /// Change a waiting message's text; it keeps its place and its images
    Edit {
        agent: String,
        /// Its number in the queue, or its id
        message: String,
        /// The new text, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Take a waiting message back
    Withdraw {
        agent: String,
        /// Its number in the queue, or its id
        message: String,
    },
    /// Hand a waiting message to the running turn
    Now {
        agent: String,
        /// Its number in the queue, or its id
        message: String,
    },
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

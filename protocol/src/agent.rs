use std::fmt;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentId, Provider};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Permissions {
    /// Ask before anything that the provider's own rules do not allow
    #[default]
    Ask,
    /// Let the provider's reviewer decide, and ask only when it will not
    Auto,
    /// Never ask, and use no sandbox
    Yolo,
}

/// What the person chose for an agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub id: AgentId,
    pub name: String,
    pub provider: Provider,
    pub folder: PathBuf,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The setting `permissions.PROVIDER` outranks it.
    pub permissions: Permissions,
    /// It plans and changes nothing, until a plan is approved.
    #[serde(default)]
    pub plan: bool,
    #[serde(default)]
    pub brain: Option<Brain>,
}

/// A model server or an API key, in place of the provider's own account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Args)]
pub struct Brain {
    /// A model server to use in place of the account, such as http://127.0.0.1:11434; needs --model
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// The environment variable that holds an API key, for the endpoint or else the provider's own API
    #[arg(long, value_name = "NAME")]
    pub key_variable: Option<String>,
    /// The size of the model's context, if the provider does not know the model
    #[arg(long, value_name = "TOKENS")]
    pub context_window: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    #[serde(flatten)]
    pub profile: Profile,
    pub state: AgentState,
    #[serde(flatten)]
    pub vitals: Vitals,
}

/// What changes about an agent as it works.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vitals {
    /// The provider's id for the conversation, once there is one.
    pub session: Option<String>,
    pub context: Option<ContextFill>,
    pub compacting: bool,
    /// It has a process.
    pub awake: bool,
    /// Another program has the conversation open, so it can only be followed.
    pub elsewhere: bool,
    /// Commands and subagents that run on outside a turn.
    pub background: usize,
    /// It waits for a usage limit to reset, and will then carry on.
    pub continues_at: Option<Timestamp>,
}

/// In tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextFill {
    pub used: u64,
    pub window: u64,
}

impl ContextFill {
    pub fn percent(self) -> u32 {
        self.used.saturating_mul(100).checked_div(self.window).unwrap_or(0).min(100) as u32
    }
}

/// What is typed for an agent and not sent yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The hub's own copies.
    pub images: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentState {
    #[default]
    Idle,
    Working,
    NeedsYou,
    Failed,
}

impl AgentState {
    /// A turn is running.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Working | Self::NeedsYou)
    }
}

impl fmt::Display for AgentState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Idle => "idle",
            Self::Working => "working",
            Self::NeedsYou => "needs you",
            Self::Failed => "failed",
        })
    }
}

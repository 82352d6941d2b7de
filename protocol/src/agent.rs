use std::fmt;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::{AgentId, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    Claude,
    Codex,
}

impl Provider {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub fn install_command(self) -> &'static str {
        match self {
            Self::Claude => "npm install -g @anthropic-ai/claude-code",
            Self::Codex => "npm install -g @openai/codex",
        }
    }

    pub fn sign_in_command(self) -> &'static str {
        match self {
            Self::Claude => "claude auth login",
            Self::Codex => "codex login",
        }
    }

    pub fn not_installed(self) -> Problem {
        Problem::new(
            format!("{self} is not installed: there is no `{}` on the PATH.", self.program()),
            format!("Install it with `{}`.", self.install_command()),
        )
    }

    pub fn sign_in_remedy(self) -> String {
        format!("Sign in with `{}`.", self.sign_in_command())
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

/// Whether a provider can be used on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub provider: Provider,
    pub state: AccountState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AccountState {
    NotInstalled,
    SignedOut,
    Broken(Problem),
    Ready,
}

impl Account {
    pub fn problem(&self) -> Option<Problem> {
        let provider = self.provider;
        match &self.state {
            AccountState::NotInstalled => Some(provider.not_installed()),
            AccountState::SignedOut => {
                Some(Problem::new(format!("{provider} is not signed in."), provider.sign_in_remedy()))
            }
            AccountState::Broken(problem) => Some(problem.clone()),
            AccountState::Ready => None,
        }
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// Allow it this once
    Allow,
    /// Allow it, and the like of it while the agent's process runs
    Always,
    /// Refuse it; the agent carries on without
    Deny,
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
    pub permissions: Permissions,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    #[serde(flatten)]
    pub profile: Profile,
    pub state: AgentState,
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

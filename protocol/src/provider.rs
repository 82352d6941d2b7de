use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use crate::Problem;

const MAX_NAME_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Provider {
    Claude,
    Codex,
    Grok,
    /// Any other agent that speaks ACP, by the name that the setting `acp.NAME` gives it.
    Acp(ArrayString<MAX_NAME_BYTES>),
}

impl Provider {
    pub const BUILT_IN: [Self; 3] = [Self::Claude, Self::Codex, Self::Grok];

    /// As it is typed. For a built-in provider this is also its program.
    pub fn name(&self) -> &str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Grok => "grok",
            Self::Acp(name) => name,
        }
    }

    /// Whether a message can join a running turn. ACP itself has no way to.
    pub fn steers(self) -> bool {
        !matches!(self, Self::Acp(_))
    }

    /// Whether its history has a message under the id that we gave it.
    pub fn records_id(self, steered: bool) -> bool {
        match self {
            Self::Claude | Self::Codex => true,
            Self::Grok => !steered,
            Self::Acp(_) => false,
        }
    }

    pub fn install_command(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("npm install -g @anthropic-ai/claude-code"),
            Self::Codex => Some("npm install -g @openai/codex"),
            Self::Grok => Some("npm install -g @xai-official/grok"),
            Self::Acp(_) => None,
        }
    }

    pub fn sign_in_command(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("claude auth login"),
            Self::Codex => Some("codex login"),
            Self::Grok => Some("grok login"),
            Self::Acp(_) => None,
        }
    }

    pub fn not_installed(self) -> Problem {
        let name = self.name();
        match self.install_command() {
            Some(command) => Problem::new(
                format!("{self} is not installed: there is no `{name}` on the PATH."),
                format!("Install it with `{command}`."),
            ),
            None => Problem::new(
                format!("{self} is not installed: the program in the setting acp.{name} is not on the PATH."),
                "Install it, or correct the setting.",
            ),
        }
    }

    pub fn unknown(self) -> Problem {
        Problem::new(
            format!("There is no provider called \"{self}\"."),
            format!("Use claude, codex or grok, or add an ACP agent with `tandem settings set acp.{self} COMMAND`."),
        )
    }

    pub fn sign_in_remedy(self) -> String {
        match self.sign_in_command() {
            Some(command) => format!("Sign in with `{command}`."),
            None => format!("Run {self} in a terminal, and sign in there."),
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Grok => "Grok",
            Self::Acp(name) => name,
        })
    }
}

impl FromStr for Provider {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        let name = typed.trim().to_ascii_lowercase();
        let is_plain = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
        let other = || ArrayString::from(&name).ok().filter(|_| is_plain).map(Self::Acp);
        Self::BUILT_IN.into_iter().find(|provider| provider.name() == name).or_else(other).ok_or_else(|| {
            Problem::new(
                format!("\"{typed}\" cannot be a provider's name."),
                format!("Use up to {MAX_NAME_BYTES} letters, digits and hyphens."),
            )
        })
    }
}

impl TryFrom<String> for Provider {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self, Problem> {
        name.parse()
    }
}

impl From<Provider> for String {
    fn from(provider: Provider) -> Self {
        provider.name().to_owned()
    }
}

//! The small state that every client sees. Threads are not in it: they are paged and streamed apart.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Account, Agent, AgentId, Command, Problem, Provider, Settings};

macro_rules! sections {
    ($($field:ident: $type:ty => $variant:ident,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct Snapshot {
            $(pub $field: $type,)*
        }

        /// A new value for one section of the snapshot.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Change {
            $($variant($type),)*
        }

        impl Snapshot {
            pub fn apply(&mut self, change: Change) {
                match change {
                    $(Change::$variant(value) => self.$field = value,)*
                }
            }

            pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
                let sections = [$((self.$field != earlier.$field).then(|| Change::$variant(self.$field.clone())),)*];
                sections.into_iter().flatten().collect()
            }
        }
    };
}

sections! {
    folders: Vec<Folder> => Folders,
    agents: Vec<Agent> => Agents,
    accounts: Vec<Account> => Accounts,
    voice: Option<Voice> => Voice,
    models: Vec<Model> => Models,
    problems: Vec<OpenProblem> => Problems,
    settings: Settings => Settings,
}

impl Snapshot {
    pub fn agent(&self, id: &AgentId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.profile.id == *id)
    }

    pub fn account(&self, provider: Provider) -> Option<&Account> {
        self.accounts.iter().find(|account| account.provider == provider)
    }

    /// The models that the settings call for and that are not here yet.
    pub fn missing_models(&self) -> impl Iterator<Item = &Model> {
        self.models.iter().filter(|model| model.in_use && model.state != ModelState::Ready)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folder {
    pub path: PathBuf,
    pub name: String,
    pub trust: Trust,
}

/// Whether agents may load a folder's own hooks and MCP servers, which run as the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    /// The person is asked once the folder has any.
    Undecided,
    Trusted,
    Refused,
}

impl Folder {
    pub fn at(path: &Path, trust: Trust) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self { path: path.to_owned(), name, trust }
    }
}

/// The voice channel, while it is on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub agent: AgentId,
    pub phase: VoicePhase,
    /// What the person has said so far.
    pub words: String,
    /// The microphone's loudness while the person speaks, 0 to 100.
    pub level: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VoicePhase {
    Starting,
    Listening,
    Hearing,
    Transcribing,
    Speaking,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub kind: ModelKind,
    pub state: ModelState,
    /// The settings name it.
    pub in_use: bool,
    /// Zero for a file that the person put in the models folder.
    pub download_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    Whisper,
    Voice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelState {
    Missing,
    Waiting,
    Downloading { bytes: u64 },
    Converting,
    Ready,
}

impl Model {
    pub fn downloaded_bytes(&self) -> u64 {
        match self.state {
            ModelState::Missing | ModelState::Waiting => 0,
            ModelState::Downloading { bytes } => bytes,
            ModelState::Converting | ModelState::Ready => self.download_bytes,
        }
    }
}

/// A problem that lasts until it is mended or dismissed. Each source has at most one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenProblem {
    pub source: String,
    #[serde(flatten)]
    pub problem: Problem,
    /// What one click can try.
    pub fix: Option<Command>,
}

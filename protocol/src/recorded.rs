use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentId, Problem, Provider};

/// A conversation in a provider's own store, whichever program began it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedSession {
    pub id: String,
    pub provider: Provider,
    /// One line: its name if it has one, or else something that the person said in it.
    pub title: String,
    /// The start of it, on one line.
    pub first_prompt: Option<String>,
    pub folder: PathBuf,
    pub branch: Option<String>,
    pub bytes: Option<u64>,
    pub updated: Timestamp,
    /// Another program has it open.
    pub elsewhere: bool,
    /// The agent that goes on with it.
    pub agent: Option<AgentId>,
}

impl RecordedSession {
    /// Whether it has each of these words somewhere, in any letter case.
    pub fn matches(&self, words: &str) -> bool {
        let (prompt, branch) = (self.first_prompt.as_deref(), self.branch.as_deref());
        let folder = self.folder.file_name().and_then(|name| name.to_str());
        let fields = [Some(self.title.as_str()), Some(&self.id), prompt, branch, folder];
        let all = fields.into_iter().flatten().collect::<Vec<_>>().join("\n").to_lowercase();
        words.to_lowercase().split_whitespace().all(|word| all.contains(word))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// Newest first.
    pub sessions: Vec<RecordedSession>,
    /// Why a provider's sessions are missing.
    pub problems: Vec<Problem>,
}

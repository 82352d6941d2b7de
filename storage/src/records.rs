//! What the database holds. These types are the stored format: a change to one needs a migration.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tandem_protocol::{ContextFill, Item, ItemId, MessageId, Profile, Trust, UserMessage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderRecord {
    pub path: PathBuf,
    pub added: Timestamp,
    #[serde(default = "trust_in_format_1")]
    pub trust: Trust,
}

/// Its agents have loaded the folder's hooks all along.
fn trust_in_format_1() -> Trust {
    Trust::Trusted
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentRecord {
    pub profile: Profile,
    pub created: Timestamp,
}

/// A message that has not been answered yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub id: MessageId,
    /// Its place in the outbox.
    pub number: u64,
    pub message: UserMessage,
    /// It may join a running turn.
    pub urgent: bool,
    /// How many times it was handed over and came back unread.
    pub returns: u8,
    /// It is Tandem's own, and is neither shown nor stored.
    #[serde(skip)]
    pub errand: bool,
}

/// An item of a thread that its provider does not record: an error, a note, or a message that it never read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The last message that the model had read, by the provider's id for it.
    pub after: Option<ItemId>,
    /// How many more it had read, whose ids the provider does not record.
    #[serde(default)]
    pub further: usize,
    /// How many it had read in all, in case that id is not found.
    #[serde(default)]
    pub after_count: Option<usize>,
    /// How many answers and tool calls had followed that message. With `None` the mark comes after them all.
    #[serde(default)]
    pub steps: Option<usize>,
    pub item: Item,
}

impl Mark {
    pub fn new(after: Option<ItemId>, item: Item) -> Self {
        Self { after, further: 0, after_count: None, steps: None, item }
    }
}

/// What an agent's session needs to pick up where it was.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionRecord {
    /// The provider's ids for the agent's conversations. The last is the one that goes on.
    pub conversations: Vec<String>,
    pub failed: bool,
    pub memory: Memory,
    pub letters: Vec<Letter>,
    pub marks: Vec<Mark>,
}

/// What a session has learnt, and could not read back from its provider.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub context: Option<ContextFill>,
    pub continues_at: Option<Timestamp>,
    /// Prompts in the provider's history that get no bubble: errands, and the first try of a message sent twice.
    pub hidden: Vec<ItemId>,
    /// The provider's own.
    pub memo: Value,
}

//! What the database holds. These types are the stored format: a change to one needs a migration.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tandem_protocol::{Item, ItemId, MessageId, Profile, UserMessage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderRecord {
    pub path: PathBuf,
    pub added: Timestamp,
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
}

/// An item of a thread that its provider does not record: an error, a note, or a message that it never read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The last message that the model had read, by the provider's id for it.
    pub after: Option<ItemId>,
    pub item: Item,
}

/// What an agent's session needs to pick up where it was.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionRecord {
    /// The provider's ids for the agent's conversations. The last is the one that goes on.
    pub conversations: Vec<String>,
    pub failed: bool,
    pub letters: Vec<Letter>,
    pub marks: Vec<Mark>,
}

use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Names an agent for life. It is short enough to type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AgentId(String);

impl AgentId {
    pub fn random() -> Self {
        Self(format!("{:08x}", Uuid::new_v4().as_fields().0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Names one command, so that sending it again does not carry it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommandId(Uuid);

impl CommandId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

/// Names a message to an agent. It is the id of the command that sent it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MessageId(Uuid);

impl MessageId {
    /// The id that the provider sees on one attempt at delivery. Claude Code ignores an id that it has seen, so
    /// each attempt has its own. They are derived, so after a crash they can be looked for without a record.
    pub fn on_wire(self, attempt: u8) -> ItemId {
        let id = if attempt == 0 { self.0 } else { Uuid::new_v5(&self.0, &[attempt]) };
        ItemId(id.to_string())
    }

    /// The id of the message's bubble in the thread.
    pub fn item(self) -> ItemId {
        self.on_wire(0)
    }
}

impl From<CommandId> for MessageId {
    fn from(command: CommandId) -> Self {
        Self(command.0)
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names an item within a thread. Most are chosen by the provider.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemId(pub String);

impl ItemId {
    pub fn random() -> Self {
        Self(Uuid::new_v4().to_string())
    }
}

impl From<&str> for ItemId {
    fn from(id: &str) -> Self {
        Self(id.to_owned())
    }
}

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentId, Decision, Delivery, MessageId, Problem, Provider};

/// One line of the ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    HubStarted {
        pid: u32,
        version: String,
    },
    HubStopped,
    ActorRestarted {
        actor: String,
        reason: String,
    },
    Problem {
        source: String,
        problem: Problem,
    },
    AgentCreated {
        agent: AgentId,
        name: String,
        provider: Provider,
    },
    Message {
        agent: AgentId,
        id: MessageId,
        text: String,
        spoken: bool,
    },
    Delivery {
        agent: AgentId,
        id: MessageId,
        state: Delivery,
    },
    MessageEdited {
        agent: AgentId,
        id: MessageId,
        text: String,
    },
    ToolCall {
        agent: AgentId,
        name: String,
        subject: String,
    },
    PermissionAsked {
        agent: AgentId,
        action: String,
    },
    PermissionAnswered {
        agent: AgentId,
        decision: Decision,
    },
    /// The person's words in answer to a question or a plan.
    Replied {
        agent: AgentId,
        text: String,
    },
    Compacted {
        agent: AgentId,
        before: Option<u64>,
        after: Option<u64>,
    },
    PutAway {
        agent: AgentId,
    },
    TurnCompleted {
        agent: AgentId,
    },
    TurnStopped {
        agent: AgentId,
    },
    TurnFailed {
        agent: AgentId,
        problem: Problem,
    },
    VoiceOn {
        agent: AgentId,
    },
    VoiceOff,
    /// `ms` runs from the end of speech to the transcript.
    Heard {
        agent: AgentId,
        text: String,
        ms: u64,
    },
    /// A sound that was not taken as a message.
    Ignored {
        reason: String,
    },
    Said {
        text: String,
    },
    ModelFetched {
        name: String,
    },
}

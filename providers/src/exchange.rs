//! What a session and a running agent say to each other.

use serde_json::Value;
use tandem_protocol::{ContextFill, Item, ItemId, Offer, Problem, Profile, Response, Usage};

use crate::{Failure, Prompt};

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Starts a turn, or joins the running one if the provider steers. It is followed by `Read`, `Unread` or `Exited`.
    /// [`crate::COMPACT`] is a turn like any other, and never joins one.
    Say(Prompt),
    /// Ends the turn, its commands and the subagents, and gives back what was not read.
    Stop,
    /// To an `Asked` that waits. The response suits the request, and has an answer for each question.
    /// Approving a plan ends plan mode.
    Answer(ItemId, Response),
    /// Another model, effort, permission mode or plan mode: at once if it can be, and for the next `Say` at the latest.
    Configure(Profile),
    /// Names the conversation in the provider's store, if it keeps names.
    Rename(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Spawned {
        pid: u32,
    },
    /// A conversation that nothing is said in must not show in the provider's list.
    Opened {
        conversation: String,
    },
    /// The process will take a prompt with no further delay.
    Ready,
    /// Turns also start unasked, when a background job ends.
    TurnStarted,
    /// The prompt is in the model's context.
    Read(ItemId),
    /// In place of `Read`, for a command that is carried out and is not in the provider's record.
    Handled(ItemId),
    /// The prompt that was last reported as read was refused after all, by one of the person's hooks.
    TurnedAway,
    /// The prompt will never be read, and may be sent again under another id.
    Unread(ItemId),
    /// A new item, or the new form of one.
    Item(Item),
    /// An item, already given, that the provider's history will not have.
    Unrecorded(ItemId),
    /// More text for an item, which starts it if it is new.
    Fragment(Item),
    /// A permission, questions or a plan. If the provider does not wait for the answer, the session sends that as a
    /// message, and withdraws the request itself.
    Asked {
        request: Item,
        waits: bool,
    },
    /// A withdrawn request, or text that the provider took back.
    Retract(ItemId),
    /// The provider met an error and is trying again by itself.
    Retrying(String),
    /// The agent went into plan mode, or out of it, by itself.
    Planning(bool),
    Context(ContextFill),
    /// Lasts until `Compacted`, or the end of the turn.
    Compacting,
    /// Tokens before and after. The note for the thread comes as an `Item`, as it does in the history.
    Compacted {
        before: Option<u64>,
        after: Option<u64>,
    },
    /// What runs on by itself, each time that changes. A subagent counts until the turn that its end starts has begun.
    Background {
        commands: usize,
        subagents: usize,
    },
    Usage(Usage),
    /// From an agent that says what it offers only once a conversation is open.
    Offers(Offer),
    /// To be kept, and given back as [`crate::Launch::memo`].
    Remember(Value),
    TurnEnded(TurnEnd),
    /// The last event.
    Exited(Exit),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    Completed,
    Stopped,
    Failed(Failure, Problem),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    /// It would not start, and starting it again would change nothing.
    Refused(Problem),
    Crashed(String),
}

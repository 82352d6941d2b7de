use serde::{Deserialize, Serialize};

use crate::{ItemId, Problem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "kebab-case")]
pub enum Body {
    User(UserMessage),
    Assistant {
        text: String,
    },
    Thinking {
        text: String,
    },
    Tool(ToolCall),
    /// Leaves the thread once it is answered or withdrawn.
    Permission(PermissionRequest),
    Error(Problem),
    Note {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserMessage {
    pub text: String,
    pub state: Delivery,
    pub spoken: bool,
    /// It joined a turn that was already running.
    pub steered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    Queued,
    HandedOver,
    Read,
    Answered,
    /// The model never read it.
    Failed,
    /// The person stopped it before the model read it.
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub kind: ToolKind,
    pub name: String,
    /// What it acts on: the command, the path or the query.
    pub subject: String,
    pub output: String,
    pub state: ToolState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolKind {
    Command,
    Edit,
    Read,
    Search,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolState {
    Running,
    Done,
    Failed,
    /// The person refused it.
    Declined,
    /// Its turn ended first.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermissionRequest {
    /// Completes "The agent wants to …".
    pub action: String,
    /// Exactly what would be run or changed.
    pub detail: String,
    pub reason: Option<String>,
    /// What "always" would cover, where the provider offers it.
    pub always: Option<String>,
}

impl Item {
    pub fn new(id: impl Into<ItemId>, body: Body) -> Self {
        Self { id: id.into(), body }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::new(ItemId::random(), Body::Note { text: text.into() })
    }

    /// The item as plain text.
    pub fn text(&self) -> String {
        match &self.body {
            Body::User(UserMessage { text, .. })
            | Body::Assistant { text }
            | Body::Thinking { text }
            | Body::Note { text } => text.clone(),
            Body::Tool(call) => format!("{}: {}\n{}", call.name, call.subject, call.output).trim_end().to_owned(),
            Body::Permission(request) => format!("Wants to {}: {}", request.action, request.detail),
            Body::Error(problem) => problem.to_string(),
        }
    }
}

/// Consecutive items of a thread, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub items: Vec<Item>,
    pub has_earlier: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ThreadChange {
    /// Start over from this last page.
    Reset(Page),
    /// Add an item at the end.
    Push(Item),
    /// Replace the item with this id, where it is.
    Replace(Item),
    Append(ItemId, String),
    Remove(ItemId),
}

impl Page {
    /// Items that change are nearly always the newest, so the search runs backwards.
    pub fn position(&self, id: &ItemId) -> Option<usize> {
        self.items.iter().rposition(|item| item.id == *id)
    }

    /// A change to an item that is not on this page is ignored.
    pub fn apply(&mut self, change: ThreadChange) {
        match change {
            ThreadChange::Reset(page) => *self = page,
            ThreadChange::Push(item) => self.items.push(item),
            ThreadChange::Replace(item) => {
                if let Some(at) = self.position(&item.id) {
                    self.items[at] = item;
                }
            }
            ThreadChange::Append(id, more) => {
                if let Some(Body::Assistant { text } | Body::Thinking { text }) =
                    self.position(&id).map(|at| &mut self.items[at].body)
                {
                    text.push_str(&more);
                }
            }
            ThreadChange::Remove(id) => {
                if let Some(at) = self.position(&id) {
                    self.items.remove(at);
                }
            }
        }
    }
}

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{ItemId, PermissionRequest, Problem, Question};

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
    /// This and the next two leave the thread once they are answered or withdrawn.
    Permission(PermissionRequest),
    Question {
        questions: Vec<Question>,
    },
    /// Asks to approve a plan. The same text stands before it, as an answer that stays.
    Plan {
        text: String,
    },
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
    /// The hub's own copies.
    #[serde(default)]
    pub images: Vec<PathBuf>,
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
    /// The person took it back, or stopped it before the model read it.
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

impl ToolCall {
    /// The name of the row that questions leave behind. Its output is the answers, a line each.
    pub const QUESTION: &str = "Question";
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

impl Item {
    pub fn new(id: impl Into<ItemId>, body: Body) -> Self {
        Self { id: id.into(), body }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::new(ItemId::random(), Body::Note { text: text.into() })
    }

    /// A message that is still on its way to the model.
    pub fn is_unread(&self) -> bool {
        matches!(&self.body, Body::User(UserMessage { state: Delivery::Queued | Delivery::HandedOver, .. }))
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
            Body::Question { questions } => questions.iter().map(numbered).collect::<Vec<_>>().join("\n"),
            Body::Plan { text } => format!("Wants to carry out this plan:\n{text}"),
            Body::Error(problem) => problem.to_string(),
        }
    }
}

fn numbered(question: &Question) -> String {
    let options = question.options.iter().zip(1..).map(|(option, number)| {
        let colon = if option.description.is_empty() { "" } else { ": " };
        let preview: String = option.preview.lines().map(|line| format!("\n     | {line}")).collect();
        format!("\n  {number}. {}{colon}{}{preview}", option.label, option.description)
    });
    format!("{}{}{}", question.text, if question.multiple { " (one or more)" } else { "" }, options.collect::<String>())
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

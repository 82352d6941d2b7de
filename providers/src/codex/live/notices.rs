//! What Codex's own interface would tell the person on the side.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId};

use crate::dialect::Loose;
use crate::{Event, shown};

/// Words of the warnings that come as a matter of course, and call for nothing.
const ROUTINE: [&str; 5] = [
    "bundled bubblewrap",
    "Model metadata for",
    "multiple compactions",
    "was recorded with model",
    "until the project is trusted",
];

pub fn read(method: &str, params: &Value) -> Option<Event> {
    let text = match method {
        "warning" => params["message"].text().to_owned(),
        "configWarning" => format!("{} {}", params["summary"].text(), params["details"].text()),
        "mcpServer/startupStatus/updated" if params["status"] == "failed" => {
            let (name, why) = (params["name"].text(), shown::line(params["error"].text()));
            format!("The MCP server `{name}` did not start. {why}")
        }
        "model/rerouted" => {
            let (from, to) = (params["fromModel"].text(), params["toModel"].text());
            return Some(Event::Item(Item::note(format!("Codex gave this turn to {to} in place of {from}."))));
        }
        "item/autoApprovalReview/completed" if matches!(params["review"]["status"].text(), "denied" | "timedOut") => {
            let text = format!("Codex's reviewer did not allow this. {}", params["review"]["rationale"].text());
            return Some(Event::Item(Item::note(text.trim())));
        }
        _ => return None,
    };
    (!ROUTINE.iter().any(|words| text.contains(words))).then(|| once(text.trim()))
}

pub fn broken_skills(listing: &Value) -> impl Iterator<Item = Event> {
    let note = |error: &Value| format!("The skill {} did not load: {}", error["path"].text(), error["message"].text());
    listing["data"][0]["errors"].list().iter().map(move |error| once(&note(error)))
}

/// Each new process says the same again, which must not add a note.
fn once(text: &str) -> Event {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    Event::Item(Item::new(ItemId(format!("notice-{:x}", hasher.finish())), Body::Note { text: text.to_owned() }))
}

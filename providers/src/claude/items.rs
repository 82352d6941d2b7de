//! Claude Code's messages as thread items. Live frames and lines of a session file have the same shape.

use std::collections::HashMap;

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId, ToolCall, ToolKind, ToolState};

use super::permission::DECLINED;
use crate::dialect::{Loose, joined_text};
use crate::shown;

const SUBJECT_FIELDS: [&str; 8] =
    ["command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill"];

/// How Claude Code tells its model that a call was cut off.
const INTERRUPTED: [&str; 2] = ["The user doesn't want to proceed", "[Request interrupted by user"];

#[derive(Default)]
pub struct Items {
    running: HashMap<ItemId, ToolCall>,
}

impl Items {
    /// Everything in the message but the person's own words.
    pub fn read(&mut self, message: &Value) -> Vec<Item> {
        let uuid = message["uuid"].text();
        if message["subtype"] == "compact_boundary" {
            return vec![Item::new(uuid, shown::compacted(None, None))];
        }
        let from_assistant = message["type"] == "assistant";
        let blocks = message["message"]["content"].list().iter().enumerate();
        let items = blocks.filter_map(|(index, block)| {
            let id = ItemId(format!("{uuid}/{index}"));
            let text = |field: &str| Some(block[field].text().to_owned()).filter(|text| !text.trim().is_empty());
            match block["type"].text() {
                "text" if from_assistant => Some(Item::new(id, Body::Assistant { text: text("text")? })),
                "thinking" => Some(Item::new(id, Body::Thinking { text: text("thinking")? })),
                "tool_use" => Some(self.start(block)),
                "tool_result" => self.finish(block),
                _ => None,
            }
        });
        items.collect()
    }

    fn start(&mut self, block: &Value) -> Item {
        let (id, name, input) = (ItemId::from(block["id"].text()), block["name"].text(), &block["input"]);
        let subject = SUBJECT_FIELDS.iter().find_map(|field| input[field].as_str()).unwrap_or_default().to_owned();
        let call = ToolCall {
            kind: kind(name),
            name: name.to_owned(),
            subject,
            output: String::new(),
            state: ToolState::Running,
        };
        self.running.insert(id.clone(), call.clone());
        Item::new(id, Body::Tool(call))
    }

    fn finish(&mut self, block: &Value) -> Option<Item> {
        let (id, call) = self.running.remove_entry(&block["tool_use_id"].text().into())?;
        let mut output = shown::output(&joined_text(&block["content"]));
        let state = match block["is_error"].as_bool() {
            Some(true) if output == DECLINED => ToolState::Declined,
            Some(true) if INTERRUPTED.iter().any(|words| output.starts_with(words)) => {
                output.clear();
                ToolState::Stopped
            }
            Some(true) => ToolState::Failed,
            _ => ToolState::Done,
        };
        Some(Item::new(id, Body::Tool(ToolCall { output, state, ..call })))
    }
}

pub fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" => ToolKind::Command,
        "Edit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Read" | "WebFetch" => ToolKind::Read,
        "Grep" | "Glob" | "WebSearch" | "ToolSearch" => ToolKind::Search,
        _ => ToolKind::Other,
    }
}

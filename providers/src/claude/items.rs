//! The model's messages and its tools' results as thread items. Live frames and lines of a session file have the same
//! shape, but for the spelling of a few names.

use serde_json::Value;
use tandem_protocol::{Body, Item, ItemId, ToolCall, ToolKind, ToolState};

use crate::dialect::{Loose, joined_text};
use crate::shown;

pub const QUESTION_TOOL: &str = "AskUserQuestion";
pub const PLAN_TOOL: &str = "ExitPlanMode";
/// What the model reads of a refusal, and so what marks one in its history.
pub const DECLINED: &str = "The user declined this.";
/// Likewise, ahead of the changes that the person wants in a plan.
pub const REVISE: &str = "The user wants this changed in the plan: ";

const SUBJECT_FIELDS: [&str; 8] =
    ["command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill"];
/// How Claude Code tells its model that a call was cut off.
const INTERRUPTED: [&str; 2] = ["The user doesn't want to proceed", "[Request interrupted by user"];
/// Results that only instruct the model, by how they start, and what is shown in their place.
const FOR_THE_MODEL: [(&str, &str); 4] = [
    ("Async agent launched", "It runs in the background."),
    ("Command running in background", "It runs in the background."),
    ("Entered plan mode", ""),
    ("User has approved", "Approved."),
];

/// Answers, thoughts, and calls that have no result yet.
pub fn answers(entry: &Value) -> Vec<Item> {
    let mut items = Vec::new();
    for (index, block) in entry["message"]["content"].list().iter().enumerate() {
        let said = |text: &Value| Some(text.text().to_owned()).filter(|text| !text.trim().is_empty());
        let body = match block["type"].text() {
            "text" => said(&block["text"]).map(|text| Body::Assistant { text }),
            "thinking" => said(&block["thinking"]).map(|text| Body::Thinking { text }),
            "tool_use" if block["name"] == PLAN_TOOL => {
                said(&block["input"]["plan"]).map(|text| Body::Assistant { text })
            }
            _ => None,
        };
        items.extend(body.map(|body| Item { id: block_id(entry, index), body }));
        if block["type"] == "tool_use" {
            items.push(Item::new(block["id"].text(), Body::Tool(call(block["name"].text(), &block["input"]))));
        }
    }
    items
}

pub fn block_id(entry: &Value, index: usize) -> ItemId {
    ItemId(format!("{}/{index}", entry["uuid"].text()))
}

fn call(tool: &str, input: &Value) -> ToolCall {
    let (name, subject) = match tool {
        QUESTION_TOOL => (ToolCall::QUESTION, questions(input).collect::<Vec<_>>().join("\n")),
        PLAN_TOOL => ("Plan", String::new()),
        _ => {
            let subject = SUBJECT_FIELDS.iter().find_map(|field| input[field].as_str());
            (tool, subject.map_or_else(|| shown::line(&shown::arguments(input)), str::to_owned))
        }
    };
    ToolCall { kind: kind(tool), name: name.to_owned(), subject, output: String::new(), state: ToolState::Running }
}

pub fn questions(input: &Value) -> impl Iterator<Item = &str> {
    input["questions"].list().iter().map(|asked| asked["question"].text())
}

pub fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" | "Monitor" => ToolKind::Command,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Read" | "WebFetch" => ToolKind::Read,
        "Grep" | "Glob" | "WebSearch" | "ToolSearch" => ToolKind::Search,
        _ => ToolKind::Other,
    }
}

pub struct ToolResult {
    output: String,
    state: ToolState,
}

/// By the id of the call. `details` is the result in the tool's own terms.
pub fn results(entry: &Value, details: &Value) -> impl Iterator<Item = (ItemId, ToolResult)> {
    let blocks = entry["message"]["content"].list().iter().filter(|block| block["type"] == "tool_result");
    blocks.map(|block| (block["tool_use_id"].text().into(), ToolResult::read(block, details)))
}

impl ToolResult {
    fn read(block: &Value, details: &Value) -> Self {
        let text = shown::output(&joined_text(&block["content"]));
        let (output, state) = match block["is_error"] == true {
            true if text == DECLINED => (text, ToolState::Declined),
            true if let Some(changes) = text.strip_prefix(REVISE) => (changes.to_owned(), ToolState::Declined),
            true if INTERRUPTED.iter().any(|words| text.starts_with(words)) => (String::new(), ToolState::Stopped),
            true => (tagged(&text, "tool_use_error").unwrap_or(&text).to_owned(), ToolState::Failed),
            false if details["answers"].is_object() && details["questions"].is_array() => {
                let answers: Vec<_> = questions(details).map(|asked| details["answers"][asked].text()).collect();
                (answers.join("\n"), ToolState::Done)
            }
            false => {
                let instead = FOR_THE_MODEL.iter().find(|(start, _)| text.starts_with(start));
                (instead.map_or(text, |(_, shown)| (*shown).to_owned()), ToolState::Done)
            }
        };
        Self { output, state }
    }

    pub fn ends(self, call: &mut ToolCall) {
        (call.output, call.state) = (self.output, self.state);
    }
}

/// What Claude Code itself has to tell the person, if this `system` entry is such a thing.
pub fn remark(entry: &Value) -> Option<Item> {
    let body = match entry["subtype"].text() {
        "compact_boundary" => {
            let (before, after) = compacted(entry);
            shown::compacted(before, after)
        }
        "informational" if entry["level"] == "info" || turns_prompt_away(entry) => return None,
        "informational" | "local_command_output" | "model_refusal_fallback" => {
            Body::Note { text: Some(shown::output(entry["content"].text())).filter(|text| !text.is_empty())? }
        }
        _ => return None,
    };
    Some(Item::new(entry["uuid"].text(), body))
}

/// The tokens before and after.
pub fn compacted(boundary: &Value) -> (Option<u64>, Option<u64>) {
    let (live, recorded) = (&boundary["compact_metadata"], &boundary["compactMetadata"]);
    let tokens = |name: &str, recorded_name: &str| live[name].as_u64().or(recorded[recorded_name].as_u64());
    (tokens("pre_tokens", "preTokens"), tokens("post_tokens", "postTokens"))
}

/// One of the person's hooks has kept a message from the model.
pub fn turns_prompt_away(entry: &Value) -> bool {
    entry["prompt_hook_notice"]["kind"] == "blocked" || entry["promptHookNotice"]["kind"] == "blocked"
}

pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

//! What the person said, among all that Claude Code records in the person's role.

use memchr::memmem;
use serde_json::Value;
use tandem_protocol::Item;

use super::entry;
use crate::claude::items::tagged;
use crate::dialect::Loose;
use crate::prompt;

pub const FIELDS: [&str; 16] = [
    "type",
    "subtype",
    "uuid",
    "isSidechain",
    "isMeta",
    "isCompactSummary",
    "noCommandRan",
    "message",
    "attachment",
    "content",
    "origin",
    "promptSource",
    "mergedSendUuids",
    "submitUuid",
    "cwd",
    "gitBranch",
];

/// How Claude Code's own remarks start.
const PLUMBING: [&str; 10] = [
    "<local-command-",
    "<task-notification>",
    "<system-reminder>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<ide_",
    "<tick>",
    "<session-start-hook>",
    "<user-prompt-submit-hook>",
    "[Request interrupted by user",
];

pub struct Message {
    pub item: Item,
    /// In base64.
    pub images: Vec<String>,
    /// Claude Code carries it out by itself, without the model.
    pub is_local: bool,
}

/// A line's entry and the messages in it. Most lines are told to have none without being parsed.
pub fn in_line(line: &[u8]) -> Option<(Value, Vec<Message>)> {
    let has = |mark: &str| memmem::find(line, mark.as_bytes()).is_some();
    let may_have = [r#""user""#, r#""queued_command""#, r#""local_command""#].into_iter().any(has);
    let entry = (may_have && !has(r#""tool_result""#)).then(|| entry::read(line, &FIELDS))??;
    let messages = (entry["isSidechain"] != true).then(|| messages(&entry))?;
    Some((entry, messages))
}

pub fn messages(entry: &Value) -> Vec<Message> {
    let (source, content, id) = match (entry["type"].text(), &entry["attachment"]) {
        ("user", _) => (entry, &entry["message"]["content"], entry.get("uuid")),
        ("attachment", steer) if steer["type"] == "queued_command" => {
            (steer, &steer["prompt"], steer.get("source_uuid"))
        }
        ("system", _) if entry["subtype"] == "local_command" => (entry, &entry["content"], entry.get("submitUuid")),
        _ => return Vec::new(),
    };
    let is_persons = source["origin"]["kind"].as_str().is_none_or(|kind| kind == "human");
    // The last marks a change of model that was asked for over the pipe, and is recorded as if it had been typed.
    if !is_persons || ["isMeta", "isCompactSummary", "noCommandRan"].iter().any(|mark| source[mark] == true) {
        return Vec::new();
    }
    let id = id.and_then(Value::as_str).unwrap_or(entry["uuid"].text());
    // Messages that waited together are recorded as one.
    let ids: Vec<&str> = entry["mergedSendUuids"].list().iter().map(Loose::text).chain([id]).collect();
    let mut parts = parts(content, entry["promptSource"] == "sdk");
    if let [whole] = &parts[..]
        && whole.images.is_empty()
        && whole.text.split('\n').count() == ids.len()
    {
        parts = whole.text.split('\n').map(|text| Part { text, images: Vec::new() }).collect();
    }
    let steered = entry["type"] == "attachment" || ids.len() > 1;
    if parts.len() == ids.len() {
        let alone = |at: usize| Part { text: parts[at].text.trim_end_matches('\n'), images: parts[at].images.clone() };
        return ids.iter().enumerate().filter_map(|(at, id)| message(id, &[alone(at)], steered)).collect();
    }
    message(id, &parts, steered).into_iter().collect()
}

/// A text, with the images that come before it.
struct Part<'a> {
    text: &'a str,
    images: Vec<&'a str>,
}

/// What was sent through a pipe is the person's own, whatever it looks like.
fn parts(content: &Value, was_sent: bool) -> Vec<Part<'_>> {
    let (mut parts, mut images) = (Vec::new(), Vec::new());
    for block in std::iter::once(content).chain(content.list()) {
        images.extend(block["source"]["data"].as_str().filter(|_| block["type"] == "image"));
        let text = block.as_str().or(block["text"].as_str());
        let is_plumbing = |text: &&str| !was_sent && PLUMBING.iter().any(|start| text.trim_start().starts_with(start));
        if let Some(text) = text.filter(|text| !is_plumbing(text)) {
            parts.push(Part { text, images: std::mem::take(&mut images) });
        }
    }
    parts.extend((!images.is_empty()).then_some(Part { text: "", images }));
    parts
}

fn message(id: &str, parts: &[Part], steered: bool) -> Option<Message> {
    let text = parts.iter().map(|part| part.text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    let images: Vec<String> = parts.iter().flat_map(|part| &part.images).map(|image| (*image).to_owned()).collect();
    let is_local = text.starts_with("<command-name>") || text.starts_with("<bash-input>");
    let text = as_typed(&text).unwrap_or(text);
    let is_empty = text.trim().is_empty() && images.is_empty();
    (!is_empty).then(|| Message { item: prompt::recorded(id, &text, steered), images, is_local })
}

/// Commands are recorded in tags.
fn as_typed(text: &str) -> Option<String> {
    if text.starts_with("<bash-input>") {
        return Some(format!("!{}", tagged(text, "bash-input")?));
    }
    let name = text.starts_with("<command-").then(|| tagged(text, "command-name"))??;
    Some(format!("{name} {}", tagged(text, "command-args").unwrap_or_default()).trim_end().to_owned())
}

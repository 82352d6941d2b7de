//! A page of a conversation, read from the file's end. The entries form a tree, in which each names its parent; the
//! conversation is the path from the newest back to the first.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;

use serde_json::{Value, json};
use tandem_protocol::{Body, Item, ItemId};

use super::{entry, words};
use crate::claude::items::{self, ToolResult, tagged};
use crate::dialect::Loose;
use crate::lines::Backwards;
use crate::records::History;
use crate::{COMPACT, Prompt, prompt, shown};

const FIELDS: [&str; 7] = [
    "parentUuid",
    "logicalParentUuid",
    "isApiErrorMessage",
    "compactMetadata",
    "level",
    "promptHookNotice",
    entry::DETAILS,
];
const IN_CONVERSATION: [&str; 4] = ["user", "assistant", "attachment", "system"];

pub fn page(file: &File, before: Option<&Value>, wanted: usize) -> io::Result<History> {
    let length = file.metadata()?.len();
    let end = before.and_then(|before| before["end"].as_u64()).unwrap_or(length).min(length);
    let mut parent = before.and_then(|before| before["parent"].as_str()).map(str::to_owned);
    let (mut lines, mut scout, mut page) = (Backwards::new(file, end), Scout::default(), Page::default());
    let fields = [&words::FIELDS[..], &FIELDS].concat();
    while let Some((start, line)) = lines.next()? {
        let Some(entry) = entry::read(line, &fields).filter(|entry| entry["isSidechain"] != true) else { continue };
        let Some(uuid) = entry["uuid"].as_str() else { continue };
        let is_boundary = entry["subtype"] == "compact_boundary";
        let own_parent = entry["parentUuid"].as_str().or(entry["logicalParentUuid"].as_str());
        let is_on_path = match parent.as_deref() {
            Some(parent) if parent == uuid || is_boundary && Some(parent) == own_parent => true,
            _ if !IN_CONVERSATION.contains(&entry["type"].text()) => false,
            // A parent on a damaged line is stood in for by the entry before.
            Some(parent) => !scout.finds(file, parent, start)?,
            None => true,
        };
        if !is_on_path {
            page.pass(start, &entry);
            continue;
        }
        let can_end = page.take(start, &entry);
        if own_parent.is_none() && !is_boundary {
            break;
        }
        parent = own_parent.map(str::to_owned);
        if can_end && page.items.len() >= wanted {
            return Ok(page.finish(Some(json!({"end": start, "parent": parent}))));
        }
    }
    Ok(page.finish(None))
}

/// Looks further back for an entry. It goes over no line twice, however many entries are missing.
#[derive(Default)]
struct Scout<'a> {
    lines: Option<Backwards<'a>>,
    starts: HashMap<String, u64>,
}

impl<'a> Scout<'a> {
    fn finds(&mut self, file: &'a File, uuid: &str, before: u64) -> io::Result<bool> {
        let lines = self.lines.get_or_insert_with(|| Backwards::new(file, before));
        while self.starts.get(uuid).is_none_or(|start| *start >= before) {
            let Some((start, line)) = lines.next()? else { return Ok(false) };
            if let Some(entry) = entry::read(line, &["uuid", "isSidechain"]).filter(|it| it["isSidechain"] != true) {
                self.starts.insert(entry["uuid"].text().to_owned(), start);
            }
        }
        Ok(true)
    }
}

#[derive(Default)]
struct Page {
    /// Each with the start of its line.
    items: Vec<(u64, Item)>,
    images: HashMap<ItemId, Vec<String>>,
    /// Those whose calls are further back.
    results: HashMap<ItemId, ToolResult>,
    /// The id of the model's message that the path is in.
    message: Option<String>,
    /// Parallel calls branch off the path, but belong to a message that is on it.
    aside: Option<(String, Vec<(u64, Item)>)>,
}

impl Page {
    /// Takes an entry on the path. Returns whether a page can start with it.
    fn take(&mut self, start: u64, entry: &Value) -> bool {
        let messages = words::messages(entry);
        if entry["type"] == "user" && !messages.is_empty() && items::results(entry, &Value::Null).next().is_none() {
            // No call is answered across a prompt, so the calls of these were on damaged lines.
            (self.results, self.aside) = Default::default();
        }
        let mut items = self.read(entry);
        if let Some(id) = entry["message"]["id"].as_str() {
            self.message = Some(id.to_owned());
            self.items.extend(self.aside.take().filter(|(of, _)| of == id).into_iter().flat_map(|(_, calls)| calls));
        }
        for message in messages {
            self.images.extend((!message.images.is_empty()).then(|| (message.item.id.clone(), message.images)));
            items.push(message.item);
        }
        let is_whole = items.first().is_some_and(|first| !asks_to_compact(first));
        self.items.extend(items.into_iter().map(|item| (start, item)));
        is_whole && self.results.is_empty() && self.aside.is_none()
    }

    fn pass(&mut self, start: u64, entry: &Value) {
        let items = self.read(entry).into_iter().map(|item| (start, item));
        match (entry["message"]["id"].as_str(), &mut self.aside) {
            (None, _) => {}
            (id, _) if id == self.message.as_deref() => self.items.extend(items),
            (Some(id), Some((of, calls))) if of == id => calls.extend(items),
            (Some(id), aside) => *aside = Some((id.to_owned(), items.collect())),
        }
    }

    /// All that an entry shows but the person's own words.
    fn read(&mut self, entry: &Value) -> Vec<Item> {
        let mut items = match entry["type"].text() {
            "assistant" if entry["isApiErrorMessage"] != true && !is_filler(entry) => items::answers(entry),
            "system" => items::remark(entry).or_else(|| command_output(entry)).into_iter().collect(),
            _ => Vec::new(),
        };
        self.results.extend(items::results(entry, &entry[entry::DETAILS]));
        for Item { id, body } in &mut items {
            if let Body::Tool(call) = body
                && let Some(result) = self.results.remove(id)
            {
                result.ends(call);
            }
        }
        items
    }

    fn finish(mut self, earlier: Option<Value>) -> History {
        self.items.sort_by_key(|(start, _)| *start);
        let mut seen = HashSet::new();
        let mut items: Vec<Item> =
            self.items.into_iter().map(|(_, item)| item).filter(|item| seen.insert(item.id.clone())).collect();
        // The command is recorded after the compaction that it asked for.
        for at in 1..items.len() {
            let was_asked = at > 1 && asks_to_compact(&items[at - 2]);
            if asks_to_compact(&items[at]) && matches!(items[at - 1].body, Body::Note { .. }) && !was_asked {
                items.swap(at - 1, at);
            }
        }
        let decode = |id: ItemId, images: Vec<String>| {
            images.into_iter().filter_map(move |image| Some((id.clone(), prompt::recorded_image(&image)?)))
        };
        History { items, images: self.images.into_iter().flat_map(|(id, all)| decode(id, all)).collect(), earlier }
    }
}

fn asks_to_compact(item: &Item) -> bool {
    let Body::User(message) = &item.body else { return false };
    Prompt::command(&message.text).is_some_and(|(name, _)| name == COMPACT)
}

/// On resuming, Claude Code closes a cut turn with an answer that no model gave.
fn is_filler(entry: &Value) -> bool {
    entry["message"]["model"] == "<synthetic>" && entry["message"]["content"][0]["text"] == "No response requested."
}

/// It came as an answer when it was live.
fn command_output(entry: &Value) -> Option<Item> {
    let text = shown::output(tagged(entry["content"].text(), "local-command-stdout")?);
    (!text.is_empty()).then(|| Item { id: items::block_id(entry, 0), body: Body::Assistant { text } })
}

//! A thread's items, a page at a time from the end.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use tandem_protocol::{Explain, Item, Outcome, remedy};

use super::rollout::{self, Omissions};
use super::{Lifetime, copy, serve_for};
use crate::codex::{is_unknown_thread, items};
use crate::dialect::Loose;
use crate::records::{Conversation, History};
use crate::rpc::Server;
use crate::{prompt, shown};

/// The most that the server gives at once.
const MAX_PAGE: usize = 100;
/// A turn's prompt is among its first items: only a compaction or a hook's words come before it.
const TURN_OPENING: usize = 4;
const MAX_IMAGE_BYTES: u64 = 32 << 20;

/// Entries of a turn's id and an item, newest first.
#[derive(Default)]
struct Stretch {
    entries: Vec<Value>,
    /// The server's cursor.
    earlier: Value,
    /// The id of the prompt that opened the oldest turn, which may be on an earlier page.
    opener: Value,
}

pub async fn history(conversation: &Conversation, before: Option<Value>, wanted: usize) -> Outcome<History> {
    let thread = conversation.id.clone();
    if !rollout::exists(&thread) {
        return Ok(History::default());
    }
    let omissions = tokio::task::spawn_blocking(move || Omissions::of(&thread));
    let stretch = conversation.program.probe(async |command| {
        let mut server = serve_for(conversation, command).await?;
        match fetch(&mut server, conversation, before.unwrap_or_default(), wanted).await {
            Err(error) if is_unknown_thread(&error.to_string()) => Ok(Stretch::default()),
            stretch => stretch,
        }
    });
    let stretch = stretch.await.map_err(|problem| rollout::damage(&conversation.id).unwrap_or(problem))?;
    Ok(assemble(stretch, omissions.await.explain("Could not read the conversation", remedy::RETRY)?))
}

async fn fetch(server: &mut Server, conversation: &Conversation, from: Value, wanted: usize) -> io::Result<Stretch> {
    let thread = &conversation.id;
    match by_items(server, thread, from.clone(), wanted).await {
        Err(error) if error.to_string().contains("not supported") => by_turns(server, thread, from, wanted).await,
        Ok(stretch) if stretch.entries.is_empty() && from.is_null() => {
            // A file that was copied in is not indexed until it is loaded. A throwaway fork does that with no lock.
            let _ = copy(server, conversation, Lifetime::Ephemeral).await;
            by_items(server, thread, from, wanted).await
        }
        stretch => stretch,
    }
}

async fn by_items(server: &mut Server, thread: &str, from: Value, wanted: usize) -> io::Result<Stretch> {
    let params = json!({"threadId": thread, "limit": wanted.clamp(1, MAX_PAGE)});
    let mut stretch = backwards(server, "thread/items/list", params, from, wanted, |entry| vec![entry]).await?;
    if let Some(oldest) = stretch.entries.last().filter(|_| !stretch.earlier.is_null()) {
        let params = json!({"threadId": thread, "turnId": oldest["turnId"], "limit": TURN_OPENING});
        let opening = server.call("thread/items/list", params).await?;
        let opener = opening["data"].list().iter().find(|entry| entry["item"]["type"] == "userMessage");
        stretch.opener = opener.map_or(Value::Null, |entry| entry["item"]["id"].clone());
    }
    Ok(stretch)
}

/// Threads from older versions of Codex can be paged only by whole turns.
async fn by_turns(server: &mut Server, thread: &str, from: Value, wanted: usize) -> io::Result<Stretch> {
    let params = json!({"threadId": thread, "limit": (wanted / 2).clamp(1, MAX_PAGE), "itemsView": "full"});
    let entries = |turn: Value| {
        turn["items"].list().iter().rev().map(|item| json!({"turnId": turn["id"], "item": item})).collect()
    };
    backwards(server, "thread/turns/list", params, from, wanted, entries).await
}

async fn backwards(
    server: &mut Server,
    method: &str,
    mut params: Value,
    from: Value,
    wanted: usize,
    entries: impl Fn(Value) -> Vec<Value>,
) -> io::Result<Stretch> {
    let mut stretch = Stretch { earlier: from, ..Stretch::default() };
    params["sortDirection"] = "desc".into();
    loop {
        params["cursor"] = stretch.earlier;
        let mut page = server.call(method, params.clone()).await?;
        stretch.earlier = page["nextCursor"].clone();
        if let Some(Value::Array(data)) = page.get_mut("data") {
            stretch.entries.extend(data.drain(..).flat_map(&entries));
        }
        if stretch.earlier.is_null() || stretch.entries.len() >= wanted {
            return Ok(stretch);
        }
    }
}

fn assemble(stretch: Stretch, mut omissions: Omissions) -> History {
    let Stretch { entries, earlier, opener } = stretch;
    let mut history = History { earlier: Some(earlier).filter(|cursor| !cursor.is_null()), ..History::default() };
    let mut prompted_turn = entries.last().filter(|_| !opener.is_null()).map(|oldest| &oldest["turnId"]);
    let mut previous = "";
    for entry in entries.iter().rev() {
        let (item, id) = (&entry["item"], entry["item"]["id"].text());
        match item["type"].text() {
            // Codex's own words to the reviewer.
            "userMessage" if previous == "enteredReviewMode" => {}
            "userMessage" => {
                let steered = prompted_turn.replace(&entry["turnId"]) == Some(&entry["turnId"]) && item["id"] != opener;
                let (message, images) =
                    (items::message(item, steered), item["content"].list().iter().filter_map(image));
                history.images.extend(images.map(|bytes| (message.id.clone(), bytes)));
                history.items.push(message);
            }
            "contextCompaction" => {
                let (before, after) = omissions.compactions.remove(id).unwrap_or_default();
                history.items.push(Item::new(id, shown::compacted(before, after)));
            }
            _ => history.items.extend(items::read(item, true)),
        }
        history.items.extend(omissions.rows.remove(id).into_iter().flatten());
        previous = item["type"].text();
    }
    history
}

/// Codex's own interface records only the path of an image, which may be gone by now.
fn image(part: &Value) -> Option<Vec<u8>> {
    match part["type"].text() {
        "image" => prompt::recorded_image(part["url"].as_str()?),
        "localImage" => {
            let path = Path::new(part["path"].as_str()?);
            path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_IMAGE_BYTES)?;
            std::fs::read(path).ok()
        }
        _ => None,
    }
}

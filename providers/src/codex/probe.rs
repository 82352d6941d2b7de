//! Questions for Codex that need no thread of ours, put to a short-lived server.

use std::io;

use serde_json::{Value, json};
use tandem_protocol::{Item, Outcome};
use tokio::process::Command;

use super::{initialize_params, is_unknown_thread, items};
use crate::dialect::{Loose, joined_text};
use crate::rpc::Server;
use crate::{Program, prompt};

const PAGE_ITEMS: usize = 500;

pub async fn signed_in(program: &Program) -> Outcome<bool> {
    program
        .probe(async |command| {
            let answer = start(command).await?.call("account/read", json!({})).await?;
            // A custom model provider needs no account.
            Ok(answer["account"].is_object() || answer["requiresOpenaiAuth"] == false)
        })
        .await
}

pub async fn history(program: &Program, thread: &str) -> Outcome<Vec<Item>> {
    program
        .probe(async |command| {
            let mut server = start(command).await?;
            let mut thread_items = Vec::new();
            let mut last_prompts_turn = Value::Null;
            let mut cursor = Value::Null;
            loop {
                let params = json!({"threadId": thread, "limit": PAGE_ITEMS, "sortDirection": "asc", "cursor": cursor});
                let page = match server.call("thread/items/list", params).await {
                    Err(error) if is_unknown_thread(&error.to_string()) => return Ok(Vec::new()),
                    page => page?,
                };
                for entry in page["data"].list() {
                    let item = &entry["item"];
                    if item["type"] == "userMessage" {
                        let steered =
                            std::mem::replace(&mut last_prompts_turn, entry["turnId"].clone()) == entry["turnId"];
                        let id = item["clientId"].as_str().unwrap_or(item["id"].text());
                        thread_items.push(prompt::recorded(id, &joined_text(&item["content"]), steered));
                    }
                    thread_items.extend(items::read(item, true));
                }
                cursor = page["nextCursor"].clone();
                if cursor.is_null() {
                    return Ok(thread_items);
                }
            }
        })
        .await
}

async fn start(mut command: Command) -> io::Result<Server> {
    let mut server = Server::start(command.arg("app-server"))?;
    server.call("initialize", initialize_params()).await?;
    Ok(server)
}

//! Questions for Codex that need no thread of ours, put to a short-lived server.

use std::io;

use serde_json::{Value, json};
use tandem_protocol::{Item, Outcome, Provider};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{initialize_params, is_unknown_thread, items};
use crate::dialect::{Loose, joined_text};
use crate::rpc::{Calls, Incoming};
use crate::{program, prompt};

const PAGE_ITEMS: usize = 500;

pub async fn signed_in() -> Outcome<bool> {
    program::probe(Provider::Codex, async |command| {
        let answer = Server::start(command).await?.call("account/read", json!({})).await?;
        // A custom model provider needs no account.
        Ok(answer["account"].is_object() || answer["requiresOpenaiAuth"] == false)
    })
    .await
}

pub async fn history(thread: &str) -> Outcome<Vec<Item>> {
    program::probe(Provider::Codex, async |command| {
        let mut server = Server::start(command).await?;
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
                    let steered = std::mem::replace(&mut last_prompts_turn, entry["turnId"].clone()) == entry["turnId"];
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

struct Server {
    _process: Child,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
    calls: Calls<()>,
}

impl Server {
    async fn start(mut command: Command) -> io::Result<Self> {
        let mut process = command.arg("app-server").spawn()?;
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let mut server = Self { _process: process, stdin, stdout: BufReader::new(stdout).lines(), calls: Calls::new() };
        server.call("initialize", initialize_params()).await?;
        Ok(server)
    }

    async fn call(&mut self, method: &str, params: Value) -> io::Result<Value> {
        self.stdin.write_all(format!("{}\n", self.calls.call((), method, params)).as_bytes()).await?;
        while let Some(line) = self.stdout.next_line().await? {
            if let Ok(frame) = serde_json::from_str(&line)
                && let Some(Incoming::Answer((), result)) = self.calls.sort(&frame)
            {
                return result.cloned().map_err(io::Error::other);
            }
        }
        Err(io::Error::other("it exited"))
    }
}

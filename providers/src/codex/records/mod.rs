//! Codex's store of threads. A short-lived server reads and changes it, since its format is Codex's own; the files
//! are looked at only for what the server does not tell, or to spare starting one.

mod history;
mod rollout;
mod sessions;

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};
use tandem_protocol::{Outcome, Problem};
use tokio::process::Command;

pub use self::history::history;
pub use self::rollout::damage;
pub use self::sessions::sessions;
use super::trust::Trust;
use super::{brain, serve, writers};
use crate::dialect::Loose;
use crate::records::{Conversation, Glance};
use crate::rpc::Server;
use crate::writers::is_ours;

pub fn glance(conversation: &Conversation) -> Glance {
    let thread = &conversation.id;
    let elsewhere = writers::is_open_elsewhere(thread);
    let file = rollout::find(thread).and_then(|path| File::open(path).ok());
    let Some((facts, file)) = file.and_then(|file| Some((file.metadata().ok()?, file))) else {
        return Glance { elsewhere, ..Glance::default() };
    };
    let stamp = format!("{} {}.{}", facts.len(), facts.mtime(), facts.mtime_nsec());
    let last_prompt = (!is_ours(thread)).then(|| rollout::last_prompt(&file, facts.len())).flatten();
    Glance { elsewhere, stamp, last_prompt }
}

pub async fn rename(conversation: &Conversation, title: &str) -> Outcome<()> {
    let params = json!({"threadId": conversation.id, "name": title});
    let named =
        conversation.program.probe(async |command| Ok(serve(command).await?.call("thread/name/set", params).await));
    named.await?.map(drop).map_err(|error| refused("rename", &error))
}

pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    let forked = conversation.program.probe(async |command| {
        let mut server = serve_for(conversation, command).await?;
        Ok(copy(&mut server, conversation, Lifetime::Kept).await)
    });
    forked.await?.map_err(|error| refused("copy", &error))
}

fn refused(action: &str, error: &io::Error) -> Problem {
    let cause = format!("Codex could not {action} the conversation: {}.", error.to_string().trim_end_matches('.'));
    Problem::new(cause, "Codex records a conversation from its first message on. Check that it has had one.")
}

/// A server that may load this conversation, and will run nothing of its folder's.
async fn serve_for(conversation: &Conversation, mut command: Command) -> io::Result<Server> {
    command.args(Trust::of(&conversation.folder, false).arguments());
    serve(command).await
}

#[derive(PartialEq)]
enum Lifetime {
    Kept,
    Ephemeral,
}

/// Codex loads the copy that it makes, so hooks and MCP servers are turned off for that.
async fn copy(server: &mut Server, conversation: &Conversation, lifetime: Lifetime) -> io::Result<String> {
    let Conversation { id, folder, .. } = conversation;
    let source = server.call("thread/read", json!({"threadId": id})).await?;
    let settings = server.call("config/read", json!({"cwd": folder})).await?;
    let servers = settings["config"]["mcp_servers"].as_object().into_iter().flatten();
    let servers: Value = servers.map(|(name, _)| (name.as_str(), json!({"enabled": false}))).collect();
    let mut params = json!({
        "threadId": id,
        "cwd": folder,
        "excludeTurns": true,
        "ephemeral": lifetime == Lifetime::Ephemeral,
        "config": {"features.hooks": false, "features.plugins": false, "mcp_servers": servers},
    });
    let brain = conversation.brain.as_ref();
    brain::settings(brain).into_iter().for_each(|(key, value)| params["config"][key] = value);
    // Left alone, the copy goes to the person's usual provider. That is right only where its brain is not known.
    let is_known = source["thread"]["modelProvider"] != brain::PROVIDER || brain::provider(brain).is_some();
    if lifetime == Lifetime::Kept && is_known {
        params["modelProvider"] = source["thread"]["modelProvider"].clone();
        params["model"] = source["thread"]["model"].clone();
    }
    Ok(server.call("thread/fork", params).await?["thread"]["id"].text().to_owned())
}

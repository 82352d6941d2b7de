//! Grok's sessions. They are read from its files, and changed only by Grok itself.

mod history;
pub(super) mod store;
mod writers;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use serde_json::{Value, json};
use tandem_protocol::{Explain, Outcome, Problem, Provider, RecordedSession, remedy};

use self::store::Record;
use crate::acp::serve;
use crate::dialect::Loose;
use crate::records::{Conversation, Glance, History, Scope};
use crate::shown;

pub async fn sessions(scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    let (folders, enough) = match scope {
        Scope::Folders(folders) => (Some(folders.clone()), usize::MAX),
        Scope::Recent(enough) => (None, *enough),
    };
    read_files(move || {
        let dated = |record: Record| Some((record.updates().metadata().ok()?, record));
        let mut records: Vec<_> = store::all(folders.as_deref()).into_iter().filter_map(dated).collect();
        records.sort_by_key(|(file, _)| Reverse(file.modified().ok()));
        let open = if records.is_empty() { HashSet::new() } else { writers::open_elsewhere() };
        // A session whose folder has gone is copied under its own id.
        let mut seen = HashSet::new();
        let sessions = records.iter().filter_map(|(file, record)| recorded(record, file, &open));
        Ok(sessions.filter(|session| seen.insert(session.id.clone())).take(enough).collect())
    })
    .await
}

fn recorded(record: &Record, file: &std::fs::Metadata, open: &HashSet<String>) -> Option<RecordedSession> {
    let summary = record.summary();
    if summary["hidden"].as_bool().unwrap_or(summary["session_kind"].text().starts_with("subagent")) {
        return None;
    }
    let first_prompt = shown::line(&history::first_prompt(&record.updates())?);
    let titles = [summary["generated_title"].text(), summary["session_summary"].text(), &first_prompt].map(shown::line);
    let id = record.id();
    Some(RecordedSession {
        provider: Provider::Grok,
        title: titles.into_iter().find(|title| !title.is_empty()).unwrap_or_else(|| id.clone()),
        first_prompt: Some(first_prompt).filter(|prompt| !prompt.is_empty()),
        folder: record.folder()?,
        branch: summary["head_branch"].as_str().map(str::to_owned),
        bytes: Some(file.len()),
        updated: file.modified().ok()?.try_into().ok()?,
        elsewhere: open.contains(&id),
        agent: None,
        id,
    })
}

pub async fn history(conversation: &Conversation, before: Option<Value>, wanted: usize) -> Outcome<History> {
    let (folder, id) = (conversation.folder.clone(), conversation.id.clone());
    read_files(move || match store::find(&folder, &id).map(|record| std::fs::File::open(record.updates())) {
        Some(Ok(file)) => history::page(file, &id, before.as_ref().and_then(Value::as_u64), wanted),
        Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(History::default()),
    })
    .await
}

pub fn glance(conversation: &Conversation) -> Glance {
    let Some(record) = store::find(&conversation.folder, &conversation.id) else { return Glance::default() };
    let file = record.updates().metadata().map(|file| format!("{} {:?}", file.len(), file.modified().ok()));
    Glance {
        elsewhere: writers::is_open_elsewhere(&record),
        stamp: file.unwrap_or_default(),
        last_prompt: record.summary()["request_id"].as_str().map(Into::into),
    }
}

pub async fn rename(conversation: &Conversation, title: &str) -> Outcome<()> {
    let Some(folder) = recorded_folder(conversation) else { return Ok(()) };
    let params = json!({"sessionId": conversation.id, "cwd": folder, "title": title});
    change(conversation, "rename", params).await.map(drop)
}

pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    let absent = || Problem::new("Grok has no record of the session.", "Start a new agent instead.");
    let (from, to) = (recorded_folder(conversation).ok_or_else(absent)?, conversation.folder.to_string_lossy());
    let params = json!({"sourceSessionId": conversation.id, "sourceCwd": from, "newCwd": to});
    change(conversation, "fork", params).await?["newSessionId"].as_str().map(str::to_owned).ok_or_else(absent)
}

fn recorded_folder(conversation: &Conversation) -> Option<String> {
    Some(store::find(&conversation.folder, &conversation.id)?.folder()?.to_string_lossy().into_owned())
}

/// Neither change loads the session, so nothing in its folder is run.
async fn change(conversation: &Conversation, deed: &str, params: Value) -> Outcome<Value> {
    let changed = conversation.program.probe(async |mut command| {
        let (mut server, _) = serve(command.args(super::ARGUMENTS)).await?;
        Ok(server.call(&format!("_x.ai/session/{deed}"), params).await)
    });
    changed.await?.explain(format_args!("Grok could not {deed} the session"), remedy::RETRY).map_err(|problem| {
        let record = store::find(&conversation.folder, &conversation.id);
        record.filter(|record| !record.summary().is_object()).map_or(problem, |record| record.damaged())
    })
}

async fn read_files<T: Send + 'static>(read: impl FnOnce() -> io::Result<T> + Send + 'static) -> Outcome<T> {
    let read = tokio::task::spawn_blocking(read).await.unwrap_or_else(|panic| Err(panic.into()));
    read.explain("Could not read Grok's sessions", "Check that the files in Grok's folder are yours to read.")
}

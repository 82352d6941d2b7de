//! What any ACP agent can be asked outside a conversation, in a short-lived process of its own.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use tandem_protocol::{Abilities, Account, AccountState, Outcome, Problem, Provider, RecordedSession, remedy};
use tokio::process::Command;

use super::replay::Replay;
use super::{advertises, session_params, trust};
use crate::dialect::Loose;
use crate::records::{Conversation, History, Scope};
use crate::rpc::Server;
use crate::{Program, shown};

/// Those found to keep no list, so that each listing does not wait seconds for them to start and say so.
static LISTLESS: Mutex<Vec<Program>> = Mutex::new(Vec::new());

/// As far as they are known without a session.
pub fn abilities(hello: &Value) -> Abilities {
    let images = hello["agentCapabilities"]["promptCapabilities"]["image"] == true;
    Abilities { images, fork: advertises(hello, "fork"), history: advertises(hello, "load"), ..Abilities::default() }
}

/// ACP does not say who is signed in. An agent that nobody is signed in to says so when a session is opened.
pub async fn account(program: &Program) -> Outcome<Account> {
    let (_, hello) = program.probe(async |command| serve(program, command).await).await?;
    let mut account = Account::new(program.provider, AccountState::Ready);
    account.offer.abilities = abilities(&hello);
    account.usage.notes.push("ACP has no way to report an account or its limits.".to_owned());
    Ok(account)
}

pub async fn sessions(program: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    if LISTLESS.lock().unwrap_or_else(PoisonError::into_inner).contains(program) {
        return Ok(Vec::new());
    }
    let provider = program.provider;
    let listing = program.probe(async |command| {
        let (mut server, hello) = serve(program, command).await?;
        let mut found = Vec::new();
        match scope {
            _ if !advertises(&hello, "list") => {}
            Scope::Recent(enough) => found = list(&mut server, json!({}), *enough).await?,
            Scope::Folders(folders) => {
                for folder in folders.iter().filter(|folder| folder.is_dir()) {
                    let is_safe = trust::can_withhold(&hello) || trust::folder_programs(provider, folder).is_empty();
                    let filter = if is_safe { json!({"cwd": folder.to_string_lossy()}) } else { json!({}) };
                    found.extend(list(&mut server, filter, usize::MAX).await?);
                }
                let is_wanted = |path: &Path| folders.contains(&path.canonicalize().unwrap_or_else(|_| path.into()));
                found.retain(|session| is_wanted(session["cwd"].text().as_ref()));
            }
        }
        Ok(found)
    });
    let mut seen = HashSet::new();
    let sessions = listing.await?.into_iter().filter_map(|session| recorded(provider, &session));
    Ok(sessions.filter(|session| seen.insert(session.id.clone())).collect())
}

/// The whole of it, since an agent replays no less. Empty from one that cannot replay.
pub async fn history(conversation: &Conversation) -> Outcome<History> {
    let Conversation { program, folder, id, .. } = conversation;
    let replayed = in_folder(conversation, async |server, hello| {
        if !advertises(hello, "load") {
            return Ok(History::default());
        }
        let (mut replay, mut count) = (Replay::default(), 0);
        let hear = |method: &str, params: &Value| {
            if method == "session/update" && params["sessionId"] == *id {
                count += usize::from(!params["update"]["sessionUpdate"].text().ends_with("_update"));
                replay.update(&params["update"], &format!("{id}-{count}"));
            }
        };
        server.call_hearing("session/load", session_params(folder, Some(id)), hear).await?;
        Ok(replay.finish())
    });
    replayed.await?.map_err(|error| refused(program.provider, "replay", &error))
}

pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    let params = session_params(&conversation.folder, Some(&conversation.id));
    let copy = in_folder(conversation, async |server, _| {
        let copy = server.call("session/fork", params).await?;
        copy["sessionId"].as_str().map(str::to_owned).ok_or_else(|| io::Error::other("it gave the copy no id"))
    });
    copy.await?.map_err(|error| refused(conversation.program.provider, "fork", &error))
}

/// For a call that makes the agent open the conversation's folder. The inner error is the call's own.
async fn in_folder<T>(
    Conversation { program, folder, trusted, .. }: &Conversation,
    ask: impl AsyncFnOnce(&mut Server, &Value) -> io::Result<T>,
) -> Outcome<io::Result<T>> {
    let allowed = trust::check_trust(program.provider, folder, *trusted);
    let asked = program.probe(async |command| {
        let (mut server, hello) = serve(program, command).await?;
        Ok(match allowed {
            Err(problem) if !trust::can_withhold(&hello) => Err(problem),
            _ => Ok(ask(&mut server, &hello).await),
        })
    });
    asked.await?
}

fn refused(provider: Provider, deed: &str, error: &io::Error) -> Problem {
    Problem::new(format!("{provider} could not {deed} the session: {error}."), remedy::RETRY)
}

async fn serve(program: &Program, mut command: Command) -> io::Result<(Server, Value)> {
    let (server, hello) = super::serve(command.envs(trust::WITHHOLDING)).await?;
    let mut listless = LISTLESS.lock().unwrap_or_else(PoisonError::into_inner);
    listless.retain(|known| known.provider != program.provider);
    listless.extend((!advertises(&hello, "list")).then(|| program.clone()));
    Ok((server, hello))
}

async fn list(server: &mut Server, mut params: Value, enough: usize) -> io::Result<Vec<Value>> {
    let mut sessions = Vec::new();
    loop {
        let page = server.call("session/list", params.clone()).await?;
        sessions.extend_from_slice(page["sessions"].list());
        if page["nextCursor"].is_null() || page["nextCursor"] == params["cursor"] || sessions.len() >= enough {
            return Ok(sessions);
        }
        params["cursor"] = page["nextCursor"].clone();
    }
}

fn recorded(provider: Provider, session: &Value) -> Option<RecordedSession> {
    let id = session["sessionId"].as_str()?;
    Some(RecordedSession {
        id: id.to_owned(),
        provider,
        title: shown::line(session["title"].as_str().unwrap_or(id)),
        first_prompt: None,
        folder: PathBuf::from(session["cwd"].as_str()?),
        branch: None,
        bytes: None,
        updated: session["updatedAt"].text().parse().unwrap_or_default(),
        elsewhere: false,
        agent: None,
    })
}

//! Any agent that speaks the Agent Client Protocol. Grok's extensions are a layer on it, in [`grok`].

mod failure;
mod grok;
mod live;
mod options;
mod probes;
mod replay;
mod tool;
mod transcript;
mod trust;

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use tandem_protocol::{Account, Outcome, Profile, Provider, RecordedSession};
use tokio::process::Command;

pub use self::trust::check_trust;
use crate::dialect::Dialect;
use crate::records::{Conversation, Glance, History, Scope};
use crate::rpc::Server;
use crate::{Launch, Program};

const VERSION: u64 = 1;

pub fn dialect(launch: &Launch) -> Box<dyn Dialect> {
    let mut agent = live::Agent::new(launch.profile.clone(), launch.conversation.clone(), &launch.memo);
    if launch.profile.provider == Provider::Grok {
        return Box::new(grok::Grok::new(agent, launch));
    }
    agent.environment.push((trust::GRANTS, launch.trusted.to_string()));
    Box::new(agent)
}

pub fn needs_restart(launched: &Profile, wanted: &Profile) -> bool {
    // A brain's model is also named in the environment, for what Grok asks on the side.
    launched.folder != wanted.folder
        || launched.brain != wanted.brain
        || wanted.brain.is_some() && launched.model != wanted.model
}

pub fn folder_programs(provider: Provider, folder: &Path) -> Vec<String> {
    match provider {
        Provider::Grok => grok::folder_programs(folder),
        _ => trust::folder_programs(provider, folder),
    }
}

pub async fn account(program: &Program) -> Outcome<Account> {
    match program.provider {
        Provider::Grok => grok::account(program).await,
        _ => probes::account(program).await,
    }
}

pub async fn sessions(program: &Program, scope: &Scope) -> Outcome<Vec<RecordedSession>> {
    match program.provider {
        Provider::Grok => grok::records::sessions(scope).await,
        _ => probes::sessions(program, scope).await,
    }
}

pub async fn history(conversation: &Conversation, before: Option<Value>, wanted: usize) -> Outcome<History> {
    match conversation.program.provider {
        Provider::Grok => grok::records::history(conversation, before, wanted).await,
        _ => probes::history(conversation).await,
    }
}

pub fn glance(conversation: &Conversation) -> Glance {
    match conversation.program.provider {
        Provider::Grok => grok::records::glance(conversation),
        _ => Glance::default(),
    }
}

/// ACP itself has no way to name a session.
pub async fn rename(conversation: &Conversation, title: &str) -> Outcome<()> {
    match conversation.program.provider {
        Provider::Grok => grok::records::rename(conversation, title).await,
        _ => Ok(()),
    }
}

pub async fn fork(conversation: &Conversation) -> Outcome<String> {
    match conversation.program.provider {
        Provider::Grok => grok::records::fork(conversation).await,
        _ => probes::fork(conversation).await,
    }
}

/// The agent reads, writes and runs things itself, as it does in its own terminal.
fn initialize_params() -> Value {
    json!({
        "protocolVersion": VERSION,
        "clientCapabilities": {"fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false},
        "clientInfo": {"name": "tandem", "title": "Tandem", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// For the calls that make, load, resume and fork a session.
fn session_params(folder: &Path, session: Option<&str>) -> Value {
    let mut params = json!({"cwd": folder.to_string_lossy(), "mcpServers": []});
    if let Some(session) = session {
        params["sessionId"] = session.into();
    }
    params
}

/// A short-lived agent, and what it says of itself.
async fn serve(command: &mut Command) -> io::Result<(Server, Value)> {
    let mut server = Server::start(command)?;
    let hello = server.call("initialize", initialize_params()).await?;
    other_version(&hello).map_or(Ok((server, hello)), |why| Err(io::Error::other(why)))
}

fn other_version(hello: &Value) -> Option<String> {
    let version = &hello["protocolVersion"];
    (*version != VERSION).then(|| format!("it speaks version {version} of ACP, and Tandem version {VERSION}"))
}

/// Whether the agent has the call `session/METHOD`.
fn advertises(hello: &Value, method: &str) -> bool {
    let capabilities = &hello["agentCapabilities"];
    match method {
        "load" => capabilities["loadSession"] == true,
        _ => !matches!(capabilities["sessionCapabilities"][method], Value::Null | Value::Bool(false)),
    }
}

//! Codex, over `codex app-server`.

mod account;
mod brain;
mod items;
mod live;
mod records;
mod trust;
mod usage;
mod writers;

use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};
use tandem_protocol::Profile;
use tokio::process::Command;

pub use self::account::account;
pub use self::brain::resume_options;
pub use self::live::dialect;
pub use self::records::{fork, glance, history, rename, sessions};
pub use self::trust::folder_programs;
use crate::program;
use crate::rpc::Server;

/// Everything else goes with each turn.
pub fn needs_restart(launched: &Profile, wanted: &Profile) -> bool {
    launched.brain != wanted.brain || launched.folder != wanted.folder
}

fn home() -> PathBuf {
    program::config_folder("CODEX_HOME", ".codex")
}

fn initialize_params() -> Value {
    let client = json!({"name": "tandem", "title": "Tandem", "version": env!("CARGO_PKG_VERSION")});
    let unused = ["item/commandExecution/outputDelta", "turn/diff/updated"];
    json!({"clientInfo": client, "capabilities": {"experimentalApi": true, "optOutNotificationMethods": unused}})
}

/// A short-lived server, for questions that need no thread of ours.
async fn serve(mut command: Command) -> io::Result<Server> {
    let mut server = Server::start(command.arg("app-server"))?;
    server.call("initialize", initialize_params()).await?;
    Ok(server)
}

/// Follows a list's pages until there are `enough` entries, or no more.
async fn list(server: &mut Server, method: &str, mut params: Value, enough: usize) -> io::Result<Vec<Value>> {
    let mut entries = Vec::new();
    loop {
        let mut page = server.call(method, params.clone()).await?;
        if let Some(Value::Array(more)) = page.get_mut("data") {
            entries.append(more);
        }
        if page["nextCursor"].is_null() || entries.len() >= enough {
            return Ok(entries);
        }
        params["cursor"] = page["nextCursor"].take();
    }
}

/// Codex keeps no record of a thread until its first turn.
fn is_unknown_thread(error: &str) -> bool {
    ["no rollout found", "thread not found", "not loaded", "not materialized"].iter().any(|words| error.contains(words))
}

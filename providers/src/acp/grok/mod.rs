//! Grok Build: ACP, with xAI's extensions and its own files. An extension's name starts with `_x.ai/` on the wire.

mod account;
mod environment;
mod live;
pub mod records;
pub mod replies;
mod trust;

use std::path::PathBuf;

use serde_json::Value;

pub use self::account::account;
pub use self::live::Grok;
pub use self::trust::folder_programs;
use crate::program;

/// With a leader, the session would live in a shared process that outlasts its keeper.
const ARGUMENTS: [&str; 3] = ["agent", "--no-leader", "stdio"];

fn home() -> PathBuf {
    program::config_folder("GROK_HOME", ".grok")
}

/// Grok tells one answer of the model's from the next by when it began, where ACP has an id.
fn name_message(params: &mut Value) {
    let began = params["_meta"]["streamStartMs"].clone();
    if let Some(update) = params.get_mut("update").and_then(Value::as_object_mut) {
        update.entry("messageId").or_insert(began);
    }
}
